import importlib
import sys
from random import Random

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from marketday import MarketDayError
from marketday.auction import Bid, Pass, Pick
from marketday.petshop import Buy, Done, Sell
from marketday.rl import PolicyBot, env
from marketday.rl.encoding import encoding
from marketday_protocol.bot import ask_afresh
from marketday_server.packs import default_pack, default_text

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
TABLES = [
    ("auction", {}),
    ("auction", {"seats": 5, "options": {"challenges": True}, "opponents": ["expert", "random"]}),
    ("petshop", {"seats": 2, "opponents": ["steady"], "options": {"may_decline": True}}),
    ("petshop", {}),
]


def legal_actions(observation):
    return np.flatnonzero(observation["action_mask"])


@pytest.mark.parametrize(("game", "settings"), TABLES)
def test_pettingzoos_own_tests_pass(game, settings):
    table = env(game, **settings)
    for agent in table.possible_agents:
        table.action_space(agent).seed(1)
    api_test(table, num_cycles=60)
    seed_test(lambda: env(game, **settings), num_cycles=30)


def test_the_winner_is_rewarded_and_everyone_is_told_their_total():
    table, ends = env("auction", seats=3), []
    table.reset(seed=1)
    for _ in table.agent_iter():
        observation, reward, over, _, info = table.last()
        ends += [(info["total"], reward)] if over else []
        table.step(None if over else legal_actions(observation)[0])
    assert [reward for _, reward in sorted(ends)] == [0, 0, 1]


def test_what_a_seat_observes_does_not_depend_on_a_rivals_pick():
    def after_picking(place):
        table = env("auction", seats=2)
        table.reset(seed=1)
        while (actions := legal_actions(table.last()[0]))[0] <= 60:
            table.step(actions[0])
        table.step(actions[place])
        return [table.observe(agent)["observation"].tolist() for agent in table.agents]

    (own, rival), (other_own, other_rival) = after_picking(0), after_picking(-1)
    assert own != other_own
    assert rival == other_rival


@pytest.mark.parametrize("action", [0, -1, 9999, None, 1.0])
def test_an_illegal_action_is_refused_and_changes_nothing(action):
    table = env("auction", render_mode="ansi")
    before = table.render()
    with pytest.raises(MarketDayError, match="action_mask"):
        table.step(action)
    assert table.render() == before


def test_the_layout_that_policies_are_trained_on_stays_as_documented():
    auction, petshop = (encoding(default_pack(game)).actions for game in ("auction", "petshop"))
    assert [auction[n] for n in (0, 1, 60, 61, 84)] == [Pass(), Bid(1), Bid(60), Pick(1), Pick(24)]
    assert petshop[:4] == [Pass(), Sell(), Done(), Buy("fish_food")]
    for game, size in [("auction", 306), ("petshop", 305)]:
        for seats in (2, 4):
            assert env(game, seats=seats).observe("player_0")["observation"].shape == (size,)


def test_a_pack_sets_the_actions(tmp_path):
    (tmp_path / "p.toml").write_text(default_text("auction").replace("money = 60", "money = 9"))
    assert env("auction", pack=tmp_path / "p.toml").action_space("player_0").n == 1 + 9 + 24


@pytest.mark.parametrize("game", ["auction", "petshop"])
def test_a_policy_bot_is_shown_what_the_environment_shows(game):
    table = env(game, seats=2)
    table.reset(seed=1)
    referee, shown = table._referee, []

    class Last(PolicyBot):
        def act(self, observation):
            shown.append(observation)
            return legal_actions(observation)[-1]

    for _ in range(20):
        seat = referee.public.to_move[0]
        legal = referee.legal(seat)
        move = ask_afresh(Last, Random(), referee.events(), referee.view(seat), legal)
        np.testing.assert_equal(shown[-1], table.last()[0])
        assert move in legal
        table.step(legal_actions(shown[-1])[0])


@pytest.mark.parametrize(
    "settings",
    [{"seats": 9}, {"opponents": ["steady"] * 4}, {"opponents": ["x"]}, {"options": {"x": 1}}],
)
def test_a_table_that_cannot_be_set_is_refused(settings):
    with pytest.raises(MarketDayError):
        env("auction", **settings)


def test_without_pettingzoo_the_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "marketday.rl")
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[rl\]"'):
        importlib.import_module("marketday.rl")
