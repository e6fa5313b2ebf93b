"""docs/protocol.md and its schema say what the types say."""

import hashlib
import json
import re
from pathlib import Path
from random import Random

import msgpack
import pytest

from docs.protocol_schema import wire_schema
from docs.protocol_tables import with_tables
from marketday_protocol import codec
from marketday_protocol.deal import Proof, shuffled
from marketday_protocol.errors import Code, Malformed
from marketday_protocol.model import Move, Pack
from marketday_protocol.notices import Notice
from marketday_protocol.requests import Request
from tests.support.samples import TAGGED, sample, with_one_part_swapped
from tests.support.schema import SCHEMA, validator

MANUAL = (Path(__file__).parents[2] / "docs" / "protocol.md").read_text("utf-8")
TABLES = [
    [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]
    for table in re.findall(r"(?:^\|.*\n)+", MANUAL, re.MULTILINE)
]


def rows(*heading):
    return [row for t in TABLES if tuple(t[0][: len(heading)]) == heading for row in t[2:]]


def names(text):
    return re.findall(r"`([\w?]+)`", text)


def test_the_committed_schema_is_current():
    assert wire_schema() == SCHEMA, "Run: python -m docs.protocol_tables"
    validator(Request).check_schema(SCHEMA)


def test_the_manuals_tables_are_current():
    assert with_tables(MANUAL, SCHEMA) == MANUAL, "Run: python -m docs.protocol_tables"


def test_a_tables_rows_follow_the_schema_and_keep_their_explanations():
    stale = MANUAL.replace("| 33 | `done` | | |\n", "").replace("| Sale | `seat`, ", "| Sale | ")
    stale = stale.replace("| 18 | `chat` | `text` |", "| 99 | `dance` | | |\n| 17 | `chat` | |")
    assert stale != MANUAL
    assert with_tables(stale, SCHEMA) == MANUAL


def test_the_manual_lists_every_code():
    assert sorted(code for row in rows("Code") for code in names(row[0])) == sorted(Code)


def test_the_manuals_frames_can_be_read():
    whole = [line for line in re.findall(r"^[<>] \{.*", MANUAL, re.MULTILINE) if "..." not in line]
    read = [codec.from_json(line[2:], Request if line[0] == ">" else Notice) for line in whole]
    array = json.loads(rows("Subprotocol")[1][-1].strip("`"))
    assert codec.unpack(msgpack.packb(array), Request) == read[-1]


def test_the_manuals_recipe_for_a_shuffle_gives_its_example_and_ours():
    hashes = [hashlib.sha256(text).hexdigest() for text in (b"red", b"green", b"")]
    seed = hashlib.sha256("".join(hashes).encode()).digest()
    stream = hashlib.shake_256(seed + b"products").digest(16 * 6)
    pile = sorted(range(1, 7), key=lambda card: stream[16 * (card - 1) : 16 * card])
    assert f"`{seed.hex()[:8]}`" in MANUAL
    assert f"`{' '.join(map(str, pile))}`" in MANUAL
    assert list(shuffled(Proof("red", ("green", None)).seed, "products", range(1, 7))) == pile


def test_the_schema_and_the_decoder_agree_on_what_a_client_may_send():
    rng, verdicts = Random(1), []
    for family, word in [pair for pair in TAGGED if pair[0] in (Request, Move, Pack)]:
        # The schema bounds whole numbers, and not decimal ones.
        large = 2**40 if '"number"' in json.dumps(SCHEMA["$defs"][word.__name__]) else 2**53
        for new in ("7", 7, 0.5, True, None, [], {}, large):
            plain = with_one_part_swapped(codec.as_dict(sample(word, rng)), new, rng)
            try:
                readable = bool(codec.from_json(json.dumps(plain), family))
            except Malformed:
                readable = False
            assert validator(family).is_valid(plain) == readable, plain
            verdicts.append(readable)
    assert 10 < sum(verdicts) < len(verdicts) / 2


@pytest.mark.parametrize(
    ("family", "frame"),
    [
        (Request, {"type": "dance"}),
        (Request, {"type": "welcome", "server": "", "bots": []}),
        (Request, {"type": "chat"}),
        (Request, {"type": "chat", "text": "", "colour": "red"}),
        (Request, {"type": "play", "move": {"move": "bid", "amount": "3"}}),
        (Request, {"type": "play", "move": {"event": "passed", "seat": 0}}),
        (Notice, {"type": "update", "step": 1, "events": [], "changes": [[3, 1]]}),
        (Notice, {"type": "update", "step": 1, "events": [], "changes": [["round"]]}),
    ],
)
def test_the_schema_refuses_bad_frames(family, frame):
    assert not validator(family).is_valid(frame)
