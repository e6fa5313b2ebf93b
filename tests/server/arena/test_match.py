from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

from marketday_protocol.errors import MarketDayError
from marketday_server.arena.match import scheduled_games
from marketday_server.engine.packs import default_pack
from tests.support.arena import plan, write_bot


def lineups(bots, **settings):
    return [game.lineup for game in scheduled_games(plan(*["random"] * bots, **settings))]


@pytest.mark.parametrize("games", [1, 7, 12])
def test_there_are_exactly_as_many_games_as_were_asked_for(games):
    assert len(lineups(4, games=games)) == games


def test_each_bot_has_each_seat_once_in_a_deal():
    games = lineups(4, games=40)
    for start in range(0, 40, 4):
        for seat in zip(*games[start : start + 4], strict=True):
            assert sorted(seat) == [0, 1, 2, 3]


def test_a_bot_does_not_always_sit_behind_the_same_rival():
    assert {game[1] for game in lineups(4, games=80) if game[0] == 0} == {1, 2, 3}


def test_a_round_robin_seats_every_group_before_it_repeats_one():
    groups = Counter(tuple(sorted(game)) for game in lineups(6, seats=3, games=60))
    assert groups == dict.fromkeys(combinations(range(6), 3), 3)


def test_a_round_robin_too_short_for_every_group_gives_each_bot_as_many_games():
    played = Counter(bot for game in lineups(40, seats=4, games=40) for bot in game)
    assert played == dict.fromkeys(range(40), 4)


LONG = "assignment_3_the_auction_handed_in_on_time_and_in_its_final_version_by_"


@pytest.mark.parametrize(
    ("bots", "names"),
    [
        (["steady", "steady 2.py", "Steady"], ["steady", "steady 2", "steady 3"]),
        (["random.py", "random"], ["random.py", "random"]),
        (["a.py", "./a.py"], ["a", "a 2"]),
        (["class/ana/bot.py", "class/bo/bot.py"], ["ana", "bo"]),
        (["ana/src/bot.py", "bo/src/bot.py", "cy/v2/src/bot.py"], ["ana", "bo", "cy/v2"]),
        (["7a/ana.py", "7b/ana.py", "7b/bo.py"], ["7a/ana", "7b/ana", "bo"]),
        (["bot.py", "old/bot.py"], ["bot.py", "old/bot.py"]),
        ([f"{LONG}ana.py", f"{LONG}bo.py"], [f"{LONG}ana", f"{LONG}bo"]),
        ([f"{LONG}ana/bot.py", f"{LONG}bo/bot.py"], [f"{LONG}ana", f"{LONG}bo"]),
    ],
)
def test_a_name_keeps_the_part_of_its_path_that_tells_it_apart(tmp_path, monkeypatch, bots, names):
    monkeypatch.chdir(tmp_path)
    for bot in bots:
        if bot.endswith(".py"):
            write_bot(tmp_path / bot)
    assert plan(*bots).names == names


@pytest.mark.parametrize(
    ("bots", "settings", "message"),
    [
        (1, {}, "at least two bots"),
        (7, {}, "add --seats 6"),
        (2, {"seats": 3}, "a bot for each of the 3 seats"),
        (2, {"seats": 1}, "2 to 6 seats"),
        (2, {"seats": 9}, "2 to 6 seats"),
        (2, {"games": 0}, "--games"),
        (2, {"games": 10**9}, "1,000,000"),
        (2, {"time_limit": -1}, "--time-limit"),
        (2, {"time_limit": float("nan")}, "--time-limit"),
        (2, {"options": {"reshuffle": True}}, "no option"),
        (2, {"pack": default_pack("petshop")}, "pack is for petshop"),
        (2, {"game": "chess"}, "no game"),
    ],
)
def test_a_match_that_cannot_be_played_is_refused(bots, settings, message):
    with pytest.raises(MarketDayError, match=message):
        plan(*["random"] * bots, **settings)


@pytest.fixture
def hand_in(tmp_path, monkeypatch):
    """Write bot files, which are taken to load without a process being started for each."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("marketday_server.arena.planning._try_loading", lambda found, limit: found)
    return lambda *files: [write_bot(Path(file)) for file in files]


@pytest.mark.parametrize("others", [["bo/bot.py"], ["bo.py", "cy.py"], ["bo/x.py", "cy.py"]])
def test_a_pupil_with_two_bots_has_one_row_however_the_class_is_named(hand_in, others):
    hand_in("class/ana/new.py", "class/ana/old.py", *(f"class/{file}" for file in others))
    whole, expanded = (
        plan(*bots, "steady") for bots in (["class"], sorted(Path().glob("class/*")))
    )
    assert (expanded.names, expanded.skipped) == (whole.names, whole.skipped)
    [ana] = expanded.skipped
    assert (ana.name, "holds 2 bots" in ana.error) == ("ana", True)


@pytest.mark.parametrize("bots", [["school/7a", "school/7b"], ["school/7a", "school/mine.py"]])
def test_a_class_that_is_named_beside_others_is_still_a_class(hand_in, bots):
    hand_in(*(f"school/{bot}.py" for bot in ("7a/ana", "7a/bo", "7b/cy", "7b/dan", "mine")))
    assert plan(*bots).names[:2] == ["ana", "bo"]
