import json
from functools import cache
from random import Random

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from marketday.app.records import read_record_file
from marketday_protocol.codec import as_dict
from marketday_protocol.deal import Proof, commit
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import GAMES
from marketday_protocol.games.auction import Bid
from marketday_protocol.model import Event
from marketday_protocol.record import MAX_BYTES, Turn, read_record
from marketday_server.engine.packs import default_pack
from marketday_server.engine.referee import Referee
from marketday_server.engine.verify import replay, verify
from tests.support.command import refusal
from tests.support.playing import deal, played_out
from tests.support.samples import plain_data, with_one_part_swapped


@cache
def finished(game="auction"):
    """A game of two, to whose deal the second seat has added a value."""
    terms = evolve(deal(game, first=0).terms, commitments=(None, commit("mine")))
    return played_out(Referee(terms, Proof("seed", (None, "mine")))).record()


def lines_of(game="auction"):
    return [json.loads(line) for line in finished(game).lines()]


def complaint(lines):
    with pytest.raises(MarketDayError) as error:
        verify(read_record("\n".join(map(json.dumps, lines)).encode()))
    return str(error.value)


@pytest.mark.parametrize("game", GAMES)
def test_a_true_record_verifies(game):
    assert verify(read_record(finished(game).to_bytes())) == finished(game).log[-1]


@pytest.mark.parametrize("game", GAMES)
def test_a_changed_dropped_or_added_event_is_named_by_its_line(game):
    record = finished(game)
    events = [at for at, item in enumerate(record.log) if isinstance(item, Event)]
    for at in Random(0).sample(events[:-1], 8):
        before, event, after = record.log[:at], record.log[at], record.log[at + 1 :]
        other = next(record.log[n] for n in events if record.log[n] != event)
        for middle, line in [((other,), at + 2), ((), at + 2), ((event, event), at + 3)]:
            with pytest.raises(MarketDayError, match=f"^Line {line} differs"):
                verify(evolve(record, log=before + middle + after))


def test_a_changed_result_is_shown_beside_the_true_one():
    *lines, result = lines_of()
    message = complaint([*lines, result | {"totals": [1, 2]}])
    assert message.startswith(f"Line {len(lines) + 1} differs")
    assert '"totals": [1, 2]' in message
    assert f'"totals": {result["totals"]}' in message


@pytest.mark.parametrize(
    ("change", "answer"),
    [({"amount": 61}, "legal moves"), ({"seat": 1}, "not your turn"), ({"seat": 9}, "no seat 9")],
)
def test_an_illegal_move_is_named_by_its_line(change, answer):
    lines = lines_of()
    lines[2] |= change
    assert complaint(lines).startswith("Line 3 differs")
    assert answer in complaint(lines)


@pytest.mark.parametrize("at", [2, -1])
def test_nothing_may_follow_the_end(at):
    lines = lines_of()
    message = complaint([*lines, lines[at]])
    assert message.startswith(f"Line {len(lines) + 1} differs")
    assert "game is over" in message


def test_a_deal_from_another_seed_differs_at_its_first_cards():
    header, *lines = lines_of()
    header |= {"secret": "other", "commitment": commit("other")}
    assert complaint([header, *lines]).startswith("Line 2 differs")


@pytest.mark.parametrize("kept", [1, 2, 3, 40, -1])
def test_a_record_that_stops_early_is_unfinished(kept):
    lines = lines_of()[:kept]
    assert "unfinished" in complaint(lines)
    assert f"line {len(lines)}," in complaint(lines)


OPTIONS = finished().terms.options
PACK = as_dict(default_pack("auction"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"secret": "other"}, "server's secret does not match"),
        ({"values": [None, "other"]}, "values do not match"),
        ({"values": []}, "values do not match"),
        ({"commitments": [None]}, "values do not match"),
        ({"game": "chess"}, 'no game called "chess"'),
        ({"game": "petshop", "options": finished("petshop").terms.options}, "pack is for auction"),
        ({"rules": 2}, "newer Market Day"),
        ({"seats": []}, "2 to 6 seats"),
        ({"seats": ["Ana"] * 7}, "2 to 6 seats"),
        ({"people": [2]}, "seats from 0 to 1"),
        ({"people": [0, 0]}, "different seats"),
        ({"options": {}}, "options must be exactly"),
        ({"options": OPTIONS | {"pace": 1}}, "options must be exactly"),
        ({"options": OPTIONS | {"jokers": True}}, 'no option "jokers"'),
        ({"options": OPTIONS | {"first": 2}}, "seat number from 0 to 1"),
        ({"pack": PACK | {"cheques": []}}, "cheques: there must be from 6 to 100"),
        ({"pack": PACK | {"start_money": 10**12}}, "start_money"),
        (
            {"pack": PACK | {"challenges": []}, "options": OPTIONS | {"challenges": True}},
            "no challenges",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_false_or_impossible_header_is_named_with_its_cause(change, cause):
    header, *lines = lines_of()
    message = complaint([header | change, *lines])
    assert message.startswith("Line 1 ")
    assert cause in message


@settings(max_examples=40)
@given(st.sampled_from(list(GAMES)), plain_data, st.integers(0, 10**6).map(Random))
def test_no_header_gets_more_than_a_plain_message(game, value, rng):
    header, *lines = map(json.loads, evolve(finished(game), log=finished(game).log[:30]).lines())
    key = rng.choice(["pack", rng.choice(list(header))])
    header[key] = with_one_part_swapped(header[key], value, rng)
    assert complaint([header, *lines]).isprintable()


def test_a_replay_has_a_step_for_the_deal_and_one_for_each_move():
    record = finished()
    referee = Referee(record.terms, record.proof)
    expected = [(tuple(referee.events()), referee.public)]
    expected += [(referee.play(t), referee.public) for t in record.log if isinstance(t, Turn)]
    assert list(replay(record)) == expected


def test_an_unfinished_record_replays_as_far_as_it_goes():
    record = finished()
    assert list(replay(evolve(record, log=record.log[:3]))) == list(replay(record))[:2]


def test_a_replay_names_the_line_that_it_cannot_follow():
    record = finished()
    with pytest.raises(MarketDayError, match=r"^Line 3 differs"):
        list(replay(evolve(record, log=(record.log[0], Turn(0, Bid(0))))))


def test_a_file_that_cannot_be_a_record_gets_a_plain_message(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    (tmp_path / "zipped").write_bytes(b"PK\x03\x04...")
    causes = {"missing": "Cannot read", ".": "Cannot read", "huge": "32 MiB", "zipped": "archive"}
    for name, cause in causes.items():
        with pytest.raises(MarketDayError, match=cause):
            read_record_file(tmp_path / name)


def test_the_command_says_who_won_and_who_added_to_the_deal(marketday, tmp_path):
    record, path = finished(), tmp_path / "game.jsonl"
    path.write_bytes(record.to_bytes())
    result = marketday("verify", path)
    assert (result.returncode, result.stdout.startswith("Verified")) == (0, True)
    assert f"Won by {record.terms.seats[record.result.winners[0]]}" in result.stdout
    assert "from the server and Søren." in result.stdout


def test_the_command_names_the_line_that_an_editor_shows_and_fails(marketday, tmp_path):
    header, _, *lines = finished().lines()
    path = tmp_path / "game.jsonl"
    path.write_bytes("\r\n\r\n".join([header, *lines]).encode("utf-16"))
    assert refusal(marketday("verify", path)).startswith("Line 3 differs")
