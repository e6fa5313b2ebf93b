import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import attrs
import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marketday_protocol import codec
from marketday_protocol.errors import Malformed
from marketday_protocol.games.auction import Bid, BidMade, Revealed, Sale
from marketday_protocol.model import Event, Tagged
from marketday_protocol.notices import Notice
from marketday_protocol.requests import Chat, Hello, Join, Play, Player, Request
from marketday_protocol.structure import FAMILIES
from tests.support.samples import (
    TAGGED,
    plain_data,
    sample,
    spliced,
    splices,
    with_one_part_swapped,
)

messages = st.tuples(st.sampled_from([Request, Notice]), st.integers(0, 10**6).map(Random))


def descendants(cls):
    return {kin for child in cls.__subclasses__() for kin in (child, *descendants(child))}


@pytest.mark.parametrize(("family", "word"), TAGGED, ids=lambda cls: cls.__name__)
def test_every_word_round_trips_through_real_bytes(family, word):
    for seed in range(8):
        sent = sample(word, Random(seed))
        from_msgpack = codec.unpack(codec.pack(sent), family)
        from_json = codec.from_json(codec.to_json(sent).encode().decode(), family)
        assert from_msgpack == from_json == sent
        # Equality takes 1 for True, and the bytes do not.
        assert codec.pack(from_msgpack) == codec.pack(from_json) == codec.pack(sent)


def test_every_word_that_is_defined_can_travel():
    ours = [cls for cls in descendants(Tagged) if cls.__module__.startswith("marketday_protocol")]
    assert {cls.__name__ for cls in ours if isinstance(cls.tag, int)} == {
        w.__name__ for _, w in TAGGED
    }


@pytest.mark.parametrize("words", FAMILIES.values(), ids=[cls.__name__ for cls in FAMILIES])
def test_no_two_words_of_a_family_share_a_tag(words):
    assert len({int(w.tag) for w in words}) == len({w.tag.name for w in words}) == len(words)


def test_a_word_is_an_array_in_msgpack_and_a_flat_map_in_json():
    assert msgpack.unpackb(codec.pack(Play(Bid(7), prompt=3))) == [1, [16, 7], 3]
    assert codec.as_dict(BidMade(2, 7)) == {"event": "bid", "seat": 2, "amount": 7}
    assert codec.as_dict(Revealed((Sale(0, 9, 50),))) == {
        "event": "revealed",
        "sales": [{"seat": 0, "product": 9, "cheque": 50}],
    }


def test_as_dict_names_what_it_cannot_take():
    with pytest.raises(TypeError, match="not set"):
        codec.as_dict({1})


def test_fields_with_defaults_may_be_left_out():
    assert codec.unpack(msgpack.packb([0]), Request) == Hello()
    assert codec.from_json('{"type": "hello"}', Request) == Hello()


@pytest.mark.parametrize("amount", ["3", 3.9, 3.0, True, None, [3], 2**53])
def test_a_bid_must_be_exactly_a_whole_number(amount):
    with pytest.raises(Malformed, match="move: amount: "):
        codec.unpack(msgpack.packb([1, [16, amount]]), Request)
    with pytest.raises(Malformed, match="move: amount: "):
        codec.from_json(codec.to_json(Play(Bid(amount))), Request)


@pytest.mark.parametrize(
    ("word", "family", "complaint"),
    [
        (Join(Player(None), "ABCD"), Request, "player: name: expected text, not null"),
        (Join(Player(7), "ABCD"), Request, "player: name: expected text, not a whole number"),
        (Join(Player("Ana", person=1), "ABCD"), Request, "person: expected true or false"),
        (Revealed("abc"), Event, "sales: expected a list, not text"),
    ],
)
def test_nothing_is_converted_to_fit(word, family, complaint):
    with pytest.raises(Malformed, match=complaint):
        codec.unpack(codec.pack(word), family)
    with pytest.raises(Malformed, match=complaint):
        codec.from_json(codec.to_json(word), family)


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "not msgpack"),
        (msgpack.packb([0]) + b"\0", "not msgpack"),
        (b"\xdd\xff\xff\xff\xff", "not msgpack"),
        (msgpack.packb([18, "é"])[:-1] + b"(", "not msgpack"),
        (msgpack.packb([]), "begins with a tag"),
        (msgpack.packb([True]), "begins with a tag"),
        (msgpack.packb([999]), "there is no type 999"),
        (msgpack.packb([18]), "expected 1 fields, not 0"),
        (msgpack.packb([18, "a", "b"]), "expected 1 fields, not 2"),
        (msgpack.packb([18, b"bytes"]), "expected text"),
        (b"\x91" * 20 + b"\0", "limit of 16"),
        (b"\x91" * 5000 + b"\0", "limit of 16"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_msgpack_is_refused_with_its_cause(data, complaint):
    with pytest.raises(Malformed, match=complaint):
        codec.unpack(data, Request)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("hello", "not JSON"),
        ("9" * 5000, "not JSON"),
        ("[]", 'the key "type"'),
        ('{"type": "dance"}', 'there is no type "dance"'),
        ('{"type": "chat"}', "text is missing"),
        ('{"type": "chat", "text": "", "colour": 1}', 'there is no field "colour"'),
        ('{"type": "auto", "moves": "some"}', "expected off, forced or all"),
        ('{"type": "configure", "game": "", "seats": 2, "options": {"pace": NaN}}', "finite"),
        ("[" * 100_000, "limit of 16"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_json_is_refused_with_its_cause(text, complaint):
    with pytest.raises(Malformed, match=complaint):
        codec.from_json(text, Request)


def test_no_text_from_outside_can_steer_a_terminal():
    text = json.dumps({"type": "chat", "text": "a\x1b[2J\x9b\u202e\ud800\r\nb"})
    assert codec.from_json(text, Request) == Chat("a[2J  b")


def assert_refused_or_sound(decode, data, family):
    """Whatever gets through must be a true word, fit to be sent on."""
    word = None
    with suppress(Malformed):
        word = decode(data, family)
    if word is not None:
        assert type(word) in FAMILIES[family]
        assert type(codec.unpack(codec.pack(word), family)) is type(word)


@settings(max_examples=150)
@given(messages, splices)
def test_damaged_bytes_are_refused_or_sound(message, edits):
    family, word = message[0], sample(*message)
    assert_refused_or_sound(codec.unpack, spliced(codec.pack(word), edits), family)
    text = spliced(codec.to_json(word).encode(), edits).decode(errors="replace")
    assert_refused_or_sound(codec.from_json, text, family)


@settings(max_examples=150)
@given(messages, plain_data)
def test_a_wrong_value_anywhere_is_refused_or_sound(message, value):
    (family, rng), word = message, sample(*message)
    array = with_one_part_swapped(msgpack.unpackb(codec.pack(word)), value, rng)
    assert_refused_or_sound(codec.unpack, msgpack.packb(array), family)
    named = with_one_part_swapped(codec.as_dict(word), value, rng)
    assert_refused_or_sound(codec.from_json, json.dumps(named), family)


def test_a_thread_that_packs_does_not_disturb_another_in_the_middle_of_a_value():
    @attrs.define
    class Interrupted:
        value: int

        def __getattribute__(self, name):
            with ThreadPoolExecutor(1) as other_thread:
                packed.append(other_thread.submit(codec.pack, "inner").result())
            return 7

    packed = []
    assert msgpack.unpackb(codec.pack(["outer", Interrupted(7)])) == ["outer", [7]]
    assert set(packed) == {msgpack.packb("inner")}
