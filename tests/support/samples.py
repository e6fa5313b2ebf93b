"""Samples of the protocol's types, made from the types alone, and ways to damage data."""

from enum import Enum
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import attrs
from hypothesis import strategies as st

from marketday_protocol.structure import FAMILIES

TAGGED = [(family, word) for family, words in FAMILIES.items() for word in words]
_SCALARS = {
    NoneType: [None],
    bool: [False, True],
    int: [0, 1, -25, 300, 1_000_000, 2**53 - 1],
    float: [0.0, 0.7, 3600.0],
    str: ["", "hay", "Søren", "猫 🐈", '"[/b]\\'],
    Any: [3, "hay", None],
}


def sample(kind, rng):
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is tuple:
        return tuple(sample(arguments[0], rng) for _ in range(rng.randrange(3)))
    if origin is dict:
        return {sample(str, rng): sample(arguments[1], rng) for _ in range(rng.randrange(3))}
    if origin in (Union, UnionType):
        return sample(rng.choice(arguments), rng)
    if origin is Literal:
        return rng.choice(arguments)
    if kind in _SCALARS:
        return rng.choice(_SCALARS[kind])
    if kind in FAMILIES:
        return sample(rng.choice(FAMILIES[kind]), rng)
    if issubclass(kind, Enum):
        return rng.choice(list(kind))
    return kind(**{field.name: sample(field.type, rng) for field in attrs.fields(kind)})


plain_data = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-3, 40)
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats()
    | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)
splices = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 6), st.binary(max_size=4)), min_size=1, max_size=3
)
"""Each is a place, as a share of the length; how much to cut there; and what to put in."""


def spliced(data, edits):
    for share, cut, patch in edits:
        at = int(share * len(data))
        data = data[:at] + patch + data[at + cut :]
    return data


def with_one_part_swapped(plain, new, rng):
    """A copy of plain data in which some part, at any depth, is `new`."""
    if not isinstance(plain, list | dict) or not plain or rng.random() < 0.1:
        return new
    key = rng.choice(list(plain) if isinstance(plain, dict) else range(len(plain)))
    copy = plain.copy()
    copy[key] = with_one_part_swapped(plain[key], new, rng)
    return copy
