"""The difference between two views, and how to apply it.

A change is `(field, *indexes, value)`. An index one past the end of a tuple adds an item.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import compress
from operator import is_not
from typing import Any, TypeVar, get_args

import attrs

from marketday_protocol.errors import Malformed
from marketday_protocol.games import GAMES
from marketday_protocol.model import Tag, View, changed
from marketday_protocol.notices import Change
from marketday_protocol.structure import reader

V = TypeVar("V", bound=View)
_ABSENT = object()


def diff(old: V, new: V) -> tuple[Change, ...]:
    before, after = [*old.__dict__.values()], [*new.__dict__.values()]  # In the fields' order.
    changes: list[Change] = []
    # Rules reuse what they do not change, so most fields are settled by identity.
    for tag in compress(_tags(new.tag.name).values(), map(is_not, before, after)):
        _describe((tag,), before[tag], after[tag], changes)
    return tuple(changes)


def assignments(view: View, values: Mapping[str, object]) -> tuple[Change, ...]:
    """Return the changes that set these fields of a view like `view`."""
    tags = _tags(view.tag.name)
    return tuple([(tags[name], value) for name, value in values.items()])


def patch(view: V, changes: Iterable[Change]) -> V:
    """Apply changes as they were unpacked from msgpack. Raises Malformed."""
    fields, game = attrs.fields(type(view)), view.tag.name
    values: dict[str, Any] = {}
    try:
        for number, *indexes, value in changes:
            if type(number) is int and number >= len(fields):
                continue  # A later release's field.
            field = fields[_index(number, len(fields) - 1)]
            name, kind = field.name, field.type
            values[name] = _put(values.get(name, getattr(view, name)), kind, indexes, value, game)
    except (ValueError, IndexError):
        raise Malformed("a change does not fit the view") from None
    return changed(view, **values)


@cache
def _tags(game: str) -> dict[str, Tag]:
    fields = attrs.fields(GAMES[game].view)
    return {field.name: Tag(number, field.name) for number, field in enumerate(fields)}


def _describe(path: tuple[int, ...], old: Any, new: Any, changes: list[Change]) -> None:
    if type(new) is tuple and type(old) is tuple and (size := len(new)) > 1 and size >= len(old):
        old += (_ABSENT,) * (size - len(old))
        places = [*compress(range(size), map(is_not, old, new))]
        if len(places) == 1 or type(new[0]) is tuple:
            for at in places:
                _describe((*path, at), old[at], new[at], changes)
            return
    if old != new:
        changes.append((*path, new))


def _put(old: Any, kind: Any, indexes: list[int], value: Any, game: str) -> Any:
    if not indexes:
        return reader(kind, False, game)(value)
    if type(old) is not tuple:
        raise IndexError(indexes)
    at, deeper = _index(indexes[0], len(old)), indexes[1:]
    item = _put(old[at] if deeper else None, get_args(kind)[0], deeper, value, game)
    return (*old[:at], item, *old[at + 1 :])


def _index(at: object, last: int) -> int:
    if not isinstance(at, int) or not 0 <= at <= last:
        raise IndexError(at)
    return at
