"""A draft: a pack as it is typed into a form, which several people may change at once.

It has every key of the pack's format, and each value is text. Each list is a map, so that an item
keeps its path while others come and go. A draft is never changed in place.
"""

from collections.abc import Sequence
from typing import Any

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import Pack
from marketday_protocol.text import clean
from marketday_server.engine.packs import format_of, schema
from marketday_server.engine.packs.schema import Document, KeyPath, Kind, List, Table
from marketday_server.engine.packs.writing import plain

Values = dict[str, Any]
_LONGEST = 400


def to_draft(pack: Pack) -> Values:
    table = format_of(pack.tag.name).table
    values: Values = drafted(table, plain(table, pack))
    return values


def drafted(kind: Kind, value: Any = None) -> Any:
    """Return a document's value as a draft holds it. With no value, return an empty one."""
    match kind:
        case Table(keys=keys):
            return {key: drafted(inner, (value or {}).get(key)) for key, inner in keys.items()}
        case List(inner, keyed=True):
            return {key: drafted(inner, item) for key, item in (value or {}).items()}
        case List(inner):
            return {f"n{n}": drafted(inner, item) for n, item in enumerate(value or (), 1)}
    return "" if value is None else str(value) if isinstance(value, int) else value


def to_document(game: str, values: Values) -> Document:
    return {"game": game, **_written(format_of(game).table, values)}


def _written(kind: Kind, value: Any) -> Any:
    match kind:
        case Table(keys=keys, defaults=defaults):
            given = (key for key in keys if key not in defaults or _is_filled(value[key]))
            return {key: _written(keys[key], value[key]) for key in given}
        case List(inner, keyed=True):
            return {key: _written(inner, item) for key, item in value.items()}
        case List(inner):
            return [_written(inner, item) for item in value.values()]
        case schema.Number() | schema.Reference() if not _is_filled(value):
            return None
    return value


def _is_filled(value: Any) -> bool:
    return bool(value.strip() if isinstance(value, str) else value)


def path_in(values: Any, path: KeyPath) -> tuple[str, ...]:
    """Return the path in a draft of the value that has this path in the draft's document."""
    if not (path and isinstance(values, dict)):
        return ()
    key = [*values][path[0] - 1] if isinstance(path[0], int) else path[0]
    return (key, *path_in(values[key], path[1:])) if key in values else ()


def changed(game: str, values: Values, path: Sequence[str], value: Any) -> Values:
    """Return a draft with one value set, or with None an item removed. Raises Refusal.

    The items that name a removed one go with it, and any other key that names it is emptied.
    A change within a removed item is passed over.
    """
    table = format_of(game).table
    after: Values = _with(table, values, path, value)
    if value is None and len(path) == 2:
        for key, kind in table.keys.items():
            if isinstance(kind, List):
                items = after[key].items()
                after[key] = {k: item for k, item in items if not _names(kind.item, item, *path)}
            elif _names(kind, after[key], *path):
                after[key] = ""
    return after


def moved(game: str, values: Values, path: Sequence[str], place: int) -> Values:
    """Return a draft with an item of one of the pack's own lists elsewhere. Raises Refusal."""
    if len(path) != 2 or not isinstance(format_of(game).table.keys.get(path[0]), List):
        raise _misfit()
    items = values[path[0]]
    keys = [key for key in items if key != path[1]]
    keys.insert(place, path[1])
    return values | {path[0]: {key: items[key] for key in keys if key in items}}


def _with(kind: Kind, old: Any, path: Sequence[str], value: Any) -> Any:
    if not path:
        return _checked(kind, value)
    key, rest = path[0], path[1:]
    if isinstance(kind, Table) and key in kind.keys:
        return old | {key: _with(kind.keys[key], old[key], rest, value)}
    if not isinstance(kind, List):
        raise _misfit()
    if not rest and value is None:
        return {other: item for other, item in old.items() if other != key}
    if rest and key not in old:
        return old
    return _within(kind, old | {_text(key): _with(kind.item, old.get(key), rest, value)})


def _checked(kind: Kind, value: Any) -> Any:
    """Return a value that came from a client, if it has the shape of its kind."""
    match kind, value:
        case Table(keys=keys), dict() if value.keys() == keys.keys():
            return {key: _checked(inner, value[key]) for key, inner in keys.items()}
        case List(inner) as items, dict():
            return {_text(k): _checked(inner, item) for k, item in _within(items, value).items()}
        case Table() | List(), _:
            raise _misfit()
    return _text(value)


def _within(kind: List, items: Values) -> Values:
    if len(items) > kind.most:
        raise Refusal(Code.LIMIT, f"That list holds {kind.most} at most.")
    return items


def _text(value: object) -> str:
    if not isinstance(value, str) or len(value) > _LONGEST:
        raise _misfit()
    return clean(value)


def _misfit() -> Refusal:
    return Refusal(Code.MALFORMED, "That change does not fit the pack's format.")


def _names(kind: Kind, value: Any, to: str, key: str) -> bool:
    """Return whether a value refers to the item with this key in the list `to`."""
    match kind:
        case Table(keys=keys):
            return any(_names(inner, value[each], to, key) for each, inner in keys.items())
        case List(inner):
            return any(_names(inner, item, to, key) for item in value.values())
    return isinstance(kind, schema.Reference) and (kind.to, value) == (to, key)
