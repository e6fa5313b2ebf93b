import json
from pathlib import Path
from random import Random

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from marketday_protocol.errors import Malformed
from marketday_protocol.games.auction import Bid
from marketday_protocol.model import Event, Move
from marketday_protocol.record import MAX_BYTES, Turn, file_name, read_record, record_line
from marketday_protocol.structure import FAMILIES
from marketday_server.engine.verify import verify
from tests.support.playing import deal, played_out
from tests.support.samples import plain_data, sample, spliced, splices, with_one_part_swapped

WHOLE = played_out(deal("auction")).record()
RECORD = evolve(WHOLE, log=WHOLE.log[:8])
TEXT = RECORD.to_bytes().decode()


def test_the_first_line_says_what_was_played_and_each_other_is_a_move_or_an_event():
    header, *lines = map(json.loads, WHOLE.to_bytes().splitlines())
    assert (header["format"], header["game"], header["seats"]) == (3, "auction", ["Ana", "Søren"])
    assert header["options"]["first"] is None
    assert {"pack", "secret", "commitment"} <= header.keys()
    assert all(("move" in line) != ("event" in line) for line in lines)
    assert lines[-1]["event"] == "game_over"


def test_a_move_is_one_flat_line():
    assert record_line(Turn(1, Bid(7))) == '{"move": "bid", "seat": 1, "amount": 7}'
    assert record_line(Turn(1, Bid(7), timed_out=True)).endswith('7, "timed_out": true}')


def test_every_move_and_event_can_stand_in_a_record():
    rng = Random(0)
    turns = [Turn(1, sample(move, rng), rng.random() < 0.5) for move in FAMILIES[Move]]
    record = evolve(RECORD, log=(*turns, *(sample(event, rng) for event in FAMILIES[Event])))
    assert read_record(record.to_bytes()) == record


def test_only_a_finished_record_has_a_result():
    assert WHOLE.result == WHOLE.log[-1]
    assert RECORD.result is evolve(RECORD, log=()).result is None


SAVED = {
    "byte order mark": TEXT.encode("utf-8-sig"),
    "UTF-16 and CRLF": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": TEXT.encode("cp1252"),
    "blank lines and indents": ("\n" + TEXT.replace("\n", " \n\n\t")).encode(),
    "no last newline": TEXT.rstrip().encode(),
    "end-of-file mark": TEXT.encode() + b"\x1a",
    "sorted keys and escapes": "\n".join(
        json.dumps(json.loads(line), sort_keys=True) for line in TEXT.splitlines()
    ).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_record_that_was_saved_again_reads_the_same(form):
    assert read_record(SAVED[form]) == RECORD


def test_lines_keep_the_numbers_that_an_editor_shows():
    record = read_record(SAVED["blank lines and indents"])
    assert [record.line_of(at) for at in (-1, 0, 1)] == [2, 4, 6]
    assert [RECORD.line_of(at) for at in (-1, 0, 1)] == [1, 2, 3]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (" \n", "empty"),
        ("start_money = 60\n", "Line 1 .* one whole JSON object"),
        ('{\n  "format": 1\n}\n', "Line 1 .* one whole JSON object"),
        ("{}\n", 'Line 1 .* "format", a whole number from 1 to 3'),
        (TEXT.replace('"format": 3', '"format": 4'), "needs a newer Market Day"),
        (TEXT.replace('"secret": "seed", ', ""), "Line 1 .* secret is missing"),
        (TEXT + '\n{"move": "bid", "seat": 0, "amount": "3"}\n', "Line 11 .* amount: expected"),
        (TEXT + '{"move": "pass"}\n', "Line 10 .* seat is missing"),
        (TEXT + '{"event": "dance"}', 'Line 10 .* no event "dance"'),
        (TEXT + "[" * 100_000 + "\n", "Line 10"),
        (TEXT[:-10], "unfinished: it breaks off in line 9"),
    ],
    ids=lambda text: text[-20:],
)
def test_what_is_not_a_record_is_refused_by_line_and_cause(text, complaint):
    with pytest.raises(Malformed, match=complaint):
        read_record(text.encode())


def test_a_file_over_the_limit_is_refused():
    with pytest.raises(Malformed, match="limit of 32 MiB"):
        read_record(bytes(MAX_BYTES + 1))


def test_a_file_name_sorts_by_time_and_stays_in_its_folder():
    name = file_name("2026-12-24T19:30:00Z", "auction", "../..", "C:\\a/b")
    assert name == "2026-12-24-193000-auction--Cab.jsonl"


def assert_refused_or_sound(data):
    try:
        record = read_record(data)
    except Malformed:
        return
    assert read_record(record.to_bytes()) == record


@settings(max_examples=120)
@given(st.sampled_from(list(SAVED)), splices)
def test_damaged_bytes_are_refused_or_sound(form, edits):
    assert_refused_or_sound(spliced(SAVED[form], edits))


@settings(max_examples=120)
@given(plain_data, st.integers(0, 10**6).map(Random))
def test_a_wrong_value_anywhere_is_refused_or_sound(value, rng):
    lines = [json.loads(line) for line in TEXT.splitlines()]
    at = rng.choice([0, rng.randrange(len(lines))])
    lines[at] = with_one_part_swapped(lines[at], value, rng)
    assert_refused_or_sound("\n".join(map(json.dumps, lines)).encode())


def test_a_note_stays_with_its_move_and_cannot_steer_a_terminal():
    lines = (Path(__file__).parents[1] / "released/v1/auction.jsonl").read_bytes().splitlines()
    at = next(at for at, line in enumerate(lines) if line.startswith(b'{"move"'))
    lines[at] = lines[at][:-1] + b', "note": "\\u001b[2Jcheap"}'
    record = read_record(read_record(b"\n".join(lines)).to_bytes())
    assert record.log[at - 1].note == "[2Jcheap"
    assert record.to_bytes().count(b'"note"') == 1
    assert verify(record) == record.result
