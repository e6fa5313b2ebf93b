import copy
import importlib
import os
import pickle
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from marketday import Bot, MarketDayError
from marketday.auction import Bid, Pass, Pick
from marketday.petshop import Buy, Done, Sell
from marketday.rl import PolicyBot, env, feature_names, gym_env
from marketday.rl.encoding import encoding
from marketday_protocol.bot import ask_new_bot
from marketday_protocol.games import named_game
from marketday_server.engine.packs import default_pack, default_text
from tests.support.arena import write_bot, write_program
from tests.support.own_games import game_file
from tests.support.playing import deal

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


@pytest.mark.parametrize("action", [0, -1, 9999])
def test_an_illegal_action_is_refused_and_changes_nothing(action):
    table = env("auction", render_mode="ansi")
    before = table.render()
    with pytest.raises(MarketDayError, match="action_mask"):
        table.step(action)
    assert table.render() == before


def test_the_layout_that_policies_are_trained_on_stays_as_documented():
    auction, petshop = ([*encoding(default_pack(game)).actions] for game in ("auction", "petshop"))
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
    referee, shown = table._table.referee, []

    class Last(PolicyBot):
        def act(self, observation):
            shown.append(observation)
            return legal_actions(observation)[-1]

    for _ in range(20):
        seat = referee.public.to_move[0]
        legal = referee.legal(seat)
        move = ask_new_bot(Last, Random(), referee.events(), referee.view(seat), legal)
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


class Last(Bot):
    def move(self, view, legal):
        return legal[-1]


def played_out(table, steps=10**6):
    """The last step of a game of first legal actions."""
    for _ in range(steps):
        step = table.step(table.action_masks().argmax())
        if step[2] or step[3]:
            break
    return step


@pytest.mark.parametrize("game", ["auction", "petshop"])
def test_gymnasiums_own_checker_passes(game):
    check_env(gym_env(game, ["steady", "random"], skip_forced=True), skip_render_check=True)


def test_any_bot_may_be_an_opponent_and_a_copy_plays_on_alike(tmp_path):
    bots = [
        Last,
        write_bot(tmp_path / "b.py"),
        write_program(tmp_path / "p.py"),
        "expert",
        "random",
    ]
    table = gym_env("auction", bots)
    table.reset(seed=1)
    played_out(table, steps=3)
    tables = [table, copy.deepcopy(table), pickle.loads(pickle.dumps(table))]
    first, *others = map(played_out, tables)
    np.testing.assert_equal(others, [first, first])
    assert first[2:4] == (True, False)
    for table in tables:
        table.close()


def test_a_pettingzoo_environment_takes_a_class_and_can_be_pickled():
    table = env("petshop", seats=3, opponents=[Last, "expert"])
    np.testing.assert_equal(pickle.loads(pickle.dumps(table)).last(), table.last())


def test_the_seat_rotates_unless_it_is_set():
    rotating, fixed = gym_env("auction", [Last] * 2), gym_env("auction", [Last] * 2, seat=1)
    assert [rotating.reset()[1]["seat"] for _ in range(4)] == [0, 1, 2, 0]
    assert [fixed.reset()[1]["seat"] for _ in range(2)] == [1, 1]


@pytest.mark.parametrize("skip", [False, True])
def test_forced_moves_are_skipped_on_request(skip):
    table, choices = gym_env("petshop", ["steady"], skip_forced=skip), set()
    table.reset(seed=1)
    for _ in range(15):
        choices.add(table.action_masks().sum())
        played_out(table, steps=1)
    assert (1 in choices) != skip


def test_the_cap_on_rounds_truncates():
    table = gym_env("petshop", [Last], skip_forced=True)
    table.reset(seed=1)
    while not any((step := table.step(2))[2:4]):
        pass
    assert (step[1:4], "total" in step[4]) == ((0, False, True), True)


class Tensor:
    """Like a PyTorch tensor on a GPU, it gives its one number and will not become an array."""

    def __init__(self, *numbers):
        self.numbers = numbers

    def item(self):
        if len(self.numbers) != 1:
            raise RuntimeError("cannot be converted to Scalar")
        return self.numbers[0]

    def __array__(self, *args, **kwargs):
        raise TypeError("can't convert cuda:0 device type tensor to numpy")


def both_environments():
    tables = gym_env("auction", ["steady"]), env("auction", seats=2)
    for table in tables:
        table.reset(seed=1)
    return tables


def features_after(action, single, multi):
    multi.step(action)
    return single.step(action)[0].tolist(), multi.last()[0]["observation"].tolist()


@pytest.mark.parametrize(
    "action",
    [
        *(np.int64(30), np.uint64(30), np.array(30), np.array([30]), np.array([[30]])),
        *(30.0, np.float32(30), np.array([30.0]), [30], (30,), Tensor(30), [Tensor(30.0)]),
    ],
)
def test_both_environments_play_one_whole_number_in_any_form(action):
    played, as_int, another = (features_after(a, *both_environments()) for a in (action, 30, 31))
    assert played == as_int
    assert all(ours != other for ours, other in zip(played, another, strict=True))


@pytest.mark.parametrize(
    "action",
    [None, "1", 1.5, np.nan, np.inf, True, np.True_, [], [1, 2], {1}, np.ones(2), Tensor(1, 2)],
)
def test_anything_else_is_refused_by_its_type_and_the_game_goes_on(action):
    tables = both_environments()
    for table in tables:
        with pytest.raises(MarketDayError, match=f"number, not the {type(action).__name__} "):
            table.step(action)
    assert features_after(30, *tables) == features_after(30, *both_environments())


def test_an_action_outside_the_mask_forfeits_and_an_opponents_fault_is_named():
    table = gym_env("auction", [Last])
    table.reset(seed=1)
    _, *outcome, info = table.step(84)
    assert (outcome, info["forfeited"]) == ([0, True, False], True)
    with pytest.raises(MarketDayError, match="opponent Bot raised NotImplementedError"):
        env("auction", seats=2, opponents=[Bot], options={"first": 1})


@pytest.mark.parametrize(
    ("game", "values"),
    [
        ("auction", {"buying": 1, "pick.24": 0, "seat+1.money": 1, "seat+2.taken": 0}),
        ("petshop", {"unseen.0": 1, "seat+0.starter": 1, "seat+1.shop.fish_food": 0.5}),
    ],
)
def test_each_feature_has_its_own_documented_name(game, values):
    features, _ = gym_env(game, [Last], seat=0, options={"first": 0}).reset()
    named = dict(zip(feature_names(game), features, strict=True))
    assert len(named) == len(features)
    assert {name: named[name] for name in values} == values


def test_a_game_from_a_file_passes_both_libraries_checks(tmp_path):
    starter = game_file(tmp_path)
    for file in (starter, game_file(tmp_path, "half_back"), game_file(tmp_path, "lowball")):
        api_test(env(file), num_cycles=30)
    seed_test(lambda: env(str(starter)), num_cycles=10)
    check_env(gym_env(starter, ["random"]), skip_render_check=True)


def test_derived_features_hold_the_hand_the_seats_and_the_cards_gone_by(tmp_path):
    file = game_file(tmp_path)
    table = env(file, seats=2, options={"first": 0})
    table.reset(seed=1)
    card, *kept = table._table.referee.view(0).hand
    table.step(card - 1)
    seen = dict(zip(feature_names(file), table.observe("player_0")["observation"], strict=True))
    assert [n for n in range(1, 31) if seen[f"hand={n}"]] == kept
    assert seen[f"seen.thrown.card={card}"] == 1
    assert (seen["seat+0.thrown"], seen["seat+1.thrown"]) == (pytest.approx(card / 30), 0)


def test_another_process_loads_a_pickled_environment_with_the_same_layout(tmp_path):
    table = gym_env(game_file(tmp_path), ["random"])
    table.reset(seed=1)
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).step(int(sys.argv[1])))"
    action = table.action_masks().argmax()
    printed = subprocess.check_output(
        [sys.executable, "-c", code, str(action)],
        input=pickle.dumps(table),
        env=os.environ | {"PYTHONHASHSEED": "7"},
    )
    assert printed.decode().split() == str(table.step(action)).split()


def test_spare_actions_reach_every_move_that_was_not_foreseen(monkeypatch, tmp_path):
    class Furthest(PolicyBot):
        def act(self, observation):
            return legal_actions(observation)[-1]

    monkeypatch.setattr("marketday.rl.encoding._POSITIONS", 4)
    monkeypatch.setattr("marketday.rl.encoding._MOST", 3)
    file = game_file(tmp_path, "darts")
    table = env(file)
    assert (len(table.agents), table.action_space("player_0").n) == (3, 3 + 16)
    while table.agent_selection == "player_0":
        table.step(legal_actions(table.last()[0])[-1])
    assert [turn.move.at for turn in table._table.referee.record().turns()] == [299]
    referee = deal(named_game(file).name)
    assert Furthest().move(referee.view(0), referee.legal(0)).at == 299
