"""The league's simulation, search and fitting, on which the expert's bidding rests."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from marketday_protocol.games.auction import unseen
from marketday_protocol.record import Turn
from marketday_server.games.auction.analysis.position import features, options, position_of
from tests.support.playing import deal

BY_HAND = [0.6, 0.2, 0.2, 0.5, 1 / 3, 1 / 3, 0.7, 0.25, 0.5, 0.5]
"""Open at the least, concede a gap under 8, and else overtake by one up to 60% of the money."""


@pytest.fixture
def league(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "bench/league")
    return import_module


@pytest.mark.parametrize(("seats", "raise_over"), [(2, "any"), (4, "any"), (6, "highest")])
def test_the_simulation_follows_the_referee_and_offers_only_its_legal_bids(
    league, seats, raise_over
):
    referee, rng = deal("auction", seats, first=0, raise_over=raise_over), np.random.default_rng(0)
    tables = league("simulation").Tables(seats, [referee.public.pack], [raise_over != "any"], rng)
    tables.opener[0] = tables.bidder[0] = 0
    while (view := referee.public).stage == "buying":
        at = position_of(view, unseen(view, list(referee.events()))[0])
        assert np.count_nonzero(tables.products) == len(view.products)
        tables.products[:, 0], tables.variety[0] = at.products, at.variety
        assert np.ravel(features(tables.position())) == pytest.approx(
            np.array(features(at)), abs=1e-4
        )
        legal = {getattr(move, "amount", 0): move for move in referee.legal(view.to_move[0])}
        offered = [amount for amount, allowed in options(at) if allowed]
        assert {*offered} <= {*legal}
        amount = rng.choice(offered)
        _, [ended] = tables.play(np.array([amount]))
        referee.play(Turn(view.to_move[0], legal[amount]))
        assert ended == (referee.public.stage == "selling")
    assert not all(view.money), "Somebody should have had to sit out."


def test_the_rule_that_once_farmed_the_expert_loses_to_it(league):
    actor = league("exploits").stored_actor(2)
    [lead] = league("simulation").leads(actor, 2, [BY_HAND], 300, np.random.default_rng(0))
    assert lead < -10


def test_fitting_gains_on_that_rule_and_the_search_finds_a_better_one(league, monkeypatch):
    fitting, simulation, rng = league("fitting"), league("simulation"), np.random.default_rng(0)
    monkeypatch.setattr(fitting, "TABLES", 256)
    learner = fitting.Learner(2, rng)
    [before] = simulation.leads(learner.actor, 2, [BY_HAND], 100, rng)
    for _ in range(10):
        learner.update(0)
    found = simulation.best_rule(learner.actor, 2, rng, generations=5, games=10)
    after, best = simulation.leads(learner.actor, 2, [BY_HAND, found], 200, rng)
    assert after < before - 100
    assert best > after
