"""Turns plain data into our types, and refuses anything that is not exactly of its type.

An object is a map of names in JSON and an array in msgpack, so each type has two readers.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import attrs

from marketday_protocol import editions, notices, requests, room, sums, tournaments
from marketday_protocol.errors import Code, Malformed, UnknownTag
from marketday_protocol.games import GAMES, OWN_GAMES, lacking
from marketday_protocol.model import COMMON_TYPES, Event, Move, Pack, Prompt, Tagged, View, types_in
from marketday_protocol.notices import Notice, Occupant
from marketday_protocol.requests import Hello, Request
from marketday_protocol.text import clean, listed, quoted
from marketday_protocol.tournaments import Entrant, PlayedGame

_TYPES = (
    *types_in(requests.__name__, Request),
    *types_in(notices.__name__, Notice),
    *types_in(tournaments.__name__, Request, Notice),
    *types_in(room.__name__, Request, Notice),
    *types_in(sums.__name__, Request, Notice),
    *types_in(editions.__name__, Request, Notice),
    *COMMON_TYPES,
    *(kind for game in OWN_GAMES for kind in (game.pack, game.view, *game.types)),
)
FAMILIES: dict[type[Tagged], tuple[type[Tagged], ...]] = {
    family: tuple(cls for cls in _TYPES if issubclass(cls, family))
    for family in (Request, Notice, Move, Event, View, Pack)
}
"""The tagged types of the protocol and of our own games, by family."""
EXTENSIBLE = (Hello, Notice, Occupant, Entrant, PlayedGame, room.Place, View, Prompt)
"""A later release may add fields to these types, at the end. Readers pass over them."""
Reader = Callable[[Any], Any]
_NOUNS: dict[type, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a decimal number",
    str: "text",
    list: "a list",
    dict: "a map",
    NoneType: "null",
}
_TAGS = (int, str)
LARGEST = 2**53  # Beyond this, JSON readers in other languages lose digits.


@cache
def reader(kind: Any, named: bool, game: str = "") -> Reader:
    """Return a function that makes a `kind` of plain data, or raises Malformed.

    `named` says that objects are maps, as in JSON, and not arrays. Moves and events are read as
    those of `game`. Raises TypeError for a `kind` that cannot be sent.
    """
    if kind in FAMILIES:
        return _family(kind, named, game)
    if attrs.has(kind):
        return _object_from_map(kind, game) if named else _object_from_array(kind, game)
    if kind == tuple[Event, ...]:
        return _known_events(reader(Event, named, game))
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is tuple and arguments[1:] == (...,):
        return _tuple(reader(arguments[0], named, game))
    if origin is dict and arguments[0] is str:
        return _dict(reader(arguments[1], named, game))
    if origin in (Union, UnionType):
        return _union(arguments, named, game)
    if origin is Literal and all(type(value) is str for value in arguments):
        return _literal(arguments)
    if kind not in _SCALARS:
        raise _cannot_send(kind)
    return _SCALARS[kind]


def _cannot_send(kind: object) -> TypeError:
    return TypeError(
        f"has the type {getattr(kind, '__name__', kind)}, which cannot be sent. "
        "Use int, float, bool, str, tuple[X, ...], a frozen class or X | None."
    )


def _expected(wanted: str, value: object) -> Malformed:
    return Malformed(f"expected {wanted}, not {_NOUNS.get(type(value), 'that kind of value')}")


def _bool(value: Any) -> bool:
    if type(value) is not bool:
        raise _expected(_NOUNS[bool], value)
    return value


def _int(value: Any) -> int:
    if type(value) is not int:
        raise _expected(_NOUNS[int], value)
    if not -LARGEST < value < LARGEST:
        raise Malformed("the number is too large")
    return value


def _float(value: Any) -> float:
    if type(value) is int:
        return float(_int(value))
    if type(value) is not float or not math.isfinite(value):
        raise _expected("a finite number", value)
    return value


def _str(value: Any) -> str:
    if type(value) is not str:
        raise _expected(_NOUNS[str], value)
    # All text from outside passes here, so none of it can steer a terminal or a log.
    return clean(value)


def _code(value: Any) -> Code:
    try:
        return Code(_str(value))
    except ValueError:
        return Code.OTHER


_SCALARS: dict[Any, Reader] = {
    bool: _bool,
    int: _int,
    float: _float,
    str: _str,
    Code: _code,
    Any: lambda value: value,
}


def _tuple(read_item: Reader) -> Reader:
    def read(value: Any) -> tuple[Any, ...]:
        if type(value) is not list:
            raise _expected(_NOUNS[list], value)
        return tuple([read_item(each) for each in value])

    return read


def _known_events(read_event: Reader) -> Reader:
    """Return a reader of a list of events, which skips those with an unknown tag."""

    def read(value: Any) -> tuple[Event, ...]:
        if type(value) is not list:
            raise _expected(_NOUNS[list], value)
        events = []
        for each in value:
            with suppress(UnknownTag):
                events.append(read_event(each))
        return tuple(events)

    return read


def _dict(read_item: Reader) -> Reader:
    def read(value: Any) -> dict[str, Any]:
        if type(value) is not dict:
            raise _expected(_NOUNS[dict], value)
        return {_str(key): read_item(each) for key, each in value.items()}

    return read


def _union(members: tuple[Any, ...], named: bool, game: str) -> Reader:
    optional = NoneType in members
    readers = {member: reader(member, named, game) for member in members if member is not NoneType}
    only = next(iter(readers)) if len(readers) == 1 else None
    if only is None and not readers.keys() <= _NOUNS.keys():
        raise _cannot_send(" | ".join(getattr(each, "__name__", "") for each in members))

    def read(value: Any) -> Any:
        if value is None and optional:
            return None
        member = only or type(value)
        if member not in readers:
            raise _expected(listed(_NOUNS[t] for t in readers), value)
        return readers[member](value)

    return read


def _literal(values: tuple[str, ...]) -> Reader:
    choices = {choice: choice for choice in values}

    def read(value: Any) -> Any:
        if type(value) is not str or value not in choices:
            raise Malformed(f"expected {listed(choices)}")
        return choices[value]

    return read


def _fields(cls: type, named: bool, game: str) -> list[tuple[str, Reader]]:
    return [(field.name, reader(field.type, named, game)) for field in attrs.fields(cls)]


def _required(cls: type) -> list[str]:
    return [f.name for f in attrs.fields(cls) if f.default is attrs.NOTHING]


def _object_from_array(cls: type, game: str) -> Reader:
    fields, fewest = _fields(cls, False, game), len(_required(cls))
    names, by_name = [name for name, _ in fields], any(f.kw_only for f in attrs.fields(cls))
    tagged, most = issubclass(cls, Tagged), math.inf if issubclass(cls, EXTENSIBLE) else len(fields)

    def read(value: Any) -> Any:
        if type(value) is not list:
            raise _expected(_NOUNS[list], value)
        items = value[1:] if tagged else value
        if not fewest <= len(items) <= most:
            raise Malformed(f"expected {len(fields)} fields, not {len(items)}")
        arguments = []
        for (name, read_field), item in zip(fields, items, strict=False):
            try:
                arguments.append(read_field(item))
            except Malformed as error:
                raise Malformed(f"{name}: {error}") from None
        return cls(**dict(zip(names, arguments, strict=False))) if by_name else cls(*arguments)

    return read


def _object_from_map(cls: type, game: str) -> Reader:
    fields, required = _fields(cls, True, game), _required(cls)
    known = {name for name, _ in fields} | ({cls.family} if issubclass(cls, Tagged) else set())

    def read(value: Any) -> Any:
        if type(value) is not dict:
            raise _expected(_NOUNS[dict], value)
        if (unknown := value.keys() - known) and not issubclass(cls, EXTENSIBLE):
            raise Malformed(f"there is no field {quoted(min(unknown))}")
        if missing := [name for name in required if name not in value]:
            raise Malformed(f"{missing[0]} is missing")
        arguments = {}
        for name, read_field in fields:
            try:
                if name in value:
                    arguments[name] = read_field(value[name])
            except Malformed as error:
                raise Malformed(f"{name}: {error}") from None
        return cls(**arguments)

    return read


def _family(family: type[Tagged], named: bool, game: str) -> Reader:
    """Return a reader of a tagged union. The game's own types come before those of our games."""
    own = [cls for cls in (GAMES[game].types if game else ()) if issubclass(cls, family)]
    members: list[Any] = [*FAMILIES[family], *own]
    readers = {(cls.tag.name if named else cls.tag): reader(cls, named, game) for cls in members}

    def read(value: Any) -> Any:
        if named and (type(value) is not dict or type(tag := value.get(family.family)) is not str):
            raise Malformed(f'expected a map with the key "{family.family}"')
        if not named and (
            type(value) is not list or not value or type(tag := value[0]) not in _TAGS
        ):
            raise Malformed("expected a list that begins with a tag")
        if tag in readers:
            return readers[tag](value)
        if family in (View, Pack) and type(tag) is str:
            if tag not in GAMES:
                raise UnknownTag(lacking(tag))
            kind: Any = GAMES[tag].view if family is View else GAMES[tag].pack
            return reader(kind, named, tag)(value)
        raise UnknownTag(f"there is no {family.family} {quoted(tag) if type(tag) is str else tag}")

    return read
