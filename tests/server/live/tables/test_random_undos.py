"""Random games with undos, polls and changes of seat."""

from collections import Counter
from random import Random

import pytest

from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.errors import Code
from marketday_protocol.games import GAMES
from marketday_protocol.games.petshop import Rearrange
from marketday_protocol.model import POLLS, Abandon, Event, Finish, Propose, Undo, Undone, Vote
from marketday_server.engine.rules import rules_of
from marketday_server.engine.verify import replay, verify
from marketday_server.live.tables import table
from tests.support.fake import arrive, family
from tests.support.raw import cheaply, person

_RULES = {"may_decline": True, "reshuffle": True, "raise_over": "highest", "cheques": "per_seller"}
EVENINGS = [
    ("auction", 2, {}),
    ("auction", 3, {"challenges": True}),
    ("auction", 5, {}),
    ("petshop", 2, {}),
    ("petshop", 3, {"cockatoos": "one"}),
    ("petshop", 4, {"may_decline": True}),
]


@pytest.fixture(autouse=True)
def _same_deal(monkeypatch):
    monkeypatch.setattr(table, "random_value", lambda: "a fixed secret")


def act(lobby, people, rng):
    """One random request."""
    player, chance = rng.choice(people), rng.random()
    if chance < 0.6:
        player = rng.choice([each for each in people if each.prompt])
        assert (
            player.play(rng.choice([*player.prompt.moves()[:4], cheaply(player.prompt.moves())]))
            is None
        )
    elif chance < 0.75:
        status, polls = player.polls.undo[player.seat], player.polls.open
        refusal, last = player.play(Undo()), player.events[-1]
        assert (refusal == Code.NO_UNDO) == (status in ("no_move", "card_shown"))
        assert status != "free" or (refusal, type(last)) == (None, Undone)
        assert status != "vote" or polls or player.polls.open
    elif chance < 0.9:
        player.play(Vote(rng.choice([*POLLS, "undo", "undo", *_RULES]), rng.random() < 0.7))
    elif chance < 0.99:
        rearrange = Rearrange(rng.randrange(4), rng.randrange(6))
        player.play(rng.choice([rearrange, rearrange, Propose(*rng.choice(list(_RULES.items())))]))
    elif seat := player.seat:
        player.close()
        name = f"Guest {rng.randrange(1000)}"
        people[seat] = arrive(lobby, r.AskSeat(person(name), player.code, seat))
        assert people[0].ask(r.AnswerSeat(seat, name, True)) is None


def evening(lobby, game, seats, options, seed):
    """Play a game to its end, and return the people."""
    rng = Random(seed)
    people = family(lobby, game, [f"P{seat}" for seat in range(seats)], **options)
    while not people[0].view.result:
        act(lobby, people, rng)
        if people[0].view.round > 8 and game == "petshop":
            rng.choice(people).play(Abandon() if seats == 3 else Finish())
    return people


def standing_views(record, cards):
    """Yield the view after each undo and at the end, with the events that still stand."""
    (opening, view), *steps = replay(record)
    moves = []
    for turn, (events, view) in zip(record.turns(), steps, strict=True):
        if turn.move.prompted:
            moves.append((turn.seat, events))
        for undone in (event for event in events if isinstance(event, Undone)):
            at = max(at for at, (seat, _) in enumerate(moves) if seat == undone.seat)
            gone, moves[at : at + undone.moves] = moves[at : at + undone.moves], []
            assert not any(isinstance(event, cards) for _, each in gone for event in each)
        if view.result or any(isinstance(event, Undone) for event in events):
            yield view, [*opening, *(event for _, each in moves for event in each)]


def check_conserved(view, standing):
    """Hold a view against the events that stand."""
    money, tiles = Counter(), Counter()
    for event in standing:
        if event.tag.name in ("product_bought", "tile_bought"):
            money[event.seat] -= event.price
        elif event.tag.name == "sold":
            money[event.seat] += event.amount
    assert view.money == tuple(view.pack.start_money + money[seat] for seat in range(view.seats))
    if view.tag.name == "petshop":
        tiles.update(tile for seat in range(view.seats) for tile in view.tiles(seat))
        return [
            tiles[tile.id] + left for tile, left in zip(view.pack.tiles, view.stock, strict=True)
        ]
    return None


@pytest.mark.parametrize(("game", "seats", "options"), EVENINGS)
@pytest.mark.parametrize("seed", [1, 2])
async def test_undos_conserve_everything_and_never_touch_a_card(lobby, game, seats, options, seed):
    people = evening(lobby, game, seats, options, seed)
    record, cards = people[0].record(), rules_of(game).reveals
    verify(record)
    events = [item for item in record.log if isinstance(item, Event)]
    assert events == people[0].events
    assert sum(isinstance(event, Undone) for event in events) > 3
    assert GAMES[game].dealt_fairly(record.proof, record.terms, events)
    totals = [check_conserved(*each) for each in standing_views(record, cards)]
    assert totals == totals[:1] * len(totals)
    for player in people:
        ids = [each.prompt.id for each in player.heard(n.Update) if each.prompt]
        assert ids == sorted(set(ids))
