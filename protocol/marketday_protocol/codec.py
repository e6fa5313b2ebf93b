"""Our types as bytes: compact arrays in msgpack, named fields in JSON, and the two subprotocols."""

import json
import threading
from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter
from typing import Any, TypeVar, cast

import attrs
import msgpack

from marketday_protocol.errors import Malformed
from marketday_protocol.model import Prompt, Tag, Tagged
from marketday_protocol.notices import Dealing, Notice, Snapshot
from marketday_protocol.requests import Request
from marketday_protocol.structure import reader

T = TypeVar("T")
MSGPACK = "marketday.v1.msgpack"
JSON = "marketday.v1.json"
DEFAULT_PORT = 7117
MAX_NESTING = 16
_TOO_DEEP = f"it is nested deeper than the limit of {MAX_NESTING}"
Frame = bytes | str
_SHORT = 24
"""Every usual move fits in this many bytes. The same few come again and again, from every table."""


def as_dict(value: object) -> Any:
    """Turn a view, a move or an event into plain JSON data."""
    if isinstance(value, Tag):
        return value.name
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, tuple | list):
        return [as_dict(item) for item in value]
    if isinstance(value, dict):
        return {key: as_dict(item) for key, item in value.items()}
    return {key: as_dict(item) for key, item in named_fields(value).items()}


def named_fields(value: object) -> dict[str, Any]:
    """Return the keys that an object has in JSON, with their values as they are."""
    cls = type(value)
    if not attrs.has(cls):
        raise TypeError(f"as_dict takes a view, a move or an event, not {cls.__name__}.")
    head = {value.family: value.tag.name} if isinstance(value, Tagged) else {}
    fields = {field.name: getattr(value, field.name) for field in attrs.fields(cls)}
    if (last := _omitted(cls)) and fields[last.name] == last.default:
        del fields[last.name]
    return head | fields


def _omitted(cls: type) -> "attrs.Attribute[Any] | None":
    """Return the class's field that was declared with `model.omitted`, if it has one."""
    fields = attrs.fields(cls)
    return fields[-1] if fields and "omitted" in fields[-1].metadata else None


def to_json(value: object) -> str:
    """Encode as JSON, on one line."""
    return json.dumps(as_dict(value), ensure_ascii=False)


def pack(value: object) -> bytes:
    """Encode as msgpack."""
    return _packer.pack(value)


def unpack(data: bytes, kind: Callable[..., T], game: str = "") -> T:
    """Decode msgpack as a `kind`, whose moves and events are those of `game`. Raises Malformed."""
    try:
        plain = msgpack.unpackb(data)
    except msgpack.StackError:
        raise Malformed(_TOO_DEEP) from None
    except (ValueError, TypeError, OverflowError, msgpack.UnpackException):
        raise Malformed("it is not msgpack") from None
    return from_plain(plain, kind, game, named=False)


def from_json(text: str, kind: Callable[..., T], game: str = "") -> T:
    """Decode JSON as a `kind`, whose moves and events are those of `game`. Raises Malformed."""
    return from_plain(parse_json(text), kind, game, named=True)


def parse_json(text: str) -> Any:
    """Parse JSON into plain data. Raises Malformed."""
    try:
        return json.loads(text)
    except RecursionError:
        raise Malformed(_TOO_DEEP) from None
    except ValueError:
        raise Malformed("it is not JSON") from None


def from_plain(plain: Any, kind: Callable[..., T], game: str = "", *, named: bool) -> T:
    """Make a `kind` of plain data, whose objects are maps if `named`. Raises Malformed."""
    try:
        value: T = reader(kind, named, game)(plain)
    except Malformed:
        # No type nests that deep, so only data that has already failed needs measuring.
        if _nests_past(MAX_NESTING, plain):
            raise Malformed(_TOO_DEEP) from None
        raise
    return value


class NoticeReader:
    """Decodes one connection's notices, each within the game that was last dealt there."""

    def __init__(self, unpack: Callable[[bytes, type[Notice], str], Notice] = unpack) -> None:
        self._unpack, self._game = unpack, ""

    def unpack(self, frame: bytes) -> Notice:
        """Decode the next notice. Raises Malformed."""
        notice = self._unpack(frame, Notice, self._game)
        if type(notice) is Dealing:
            self._game = notice.terms.game
        return notice


def _nests_past(limit: int, plain: Any) -> bool:
    if not isinstance(plain, list | dict):
        return False
    items = plain.values() if isinstance(plain, dict) else plain
    return limit == 0 or any(_nests_past(limit - 1, item) for item in items)


class _Flatteners(dict[type, Callable[[Any], Any]]):
    """The functions that give an object's tag and fields as a tuple, by class."""

    def __missing__(self, cls: type) -> Callable[[Any], Any]:
        names = ["tag"] * issubclass(cls, Tagged) + [field.name for field in attrs.fields(cls)]
        if not names:
            return self.setdefault(cls, lambda value: ())
        get = attrgetter(*names)
        if last := _omitted(cls):
            get_rest, get_last = attrgetter(*names[:-1]), attrgetter(last.name)
            return self.setdefault(
                cls, lambda value: (get_rest if get_last(value) == last.default else get)(value)
            )
        return self.setdefault(cls, get if len(names) > 1 else lambda value: (get(value),))


class _Packer(threading.local):
    """Each thread has a packer of its own, because two that shared one would mix their bytes."""

    def __init__(self) -> None:
        packer = msgpack.Packer(default=lambda value: _flatteners[type(value)](value))
        self.pack: Callable[[object], bytes] = packer.pack


@attrs.frozen(eq=False)
class WireFormat:
    """One of the two subprotocols, as a server speaks it: requests in, notices out."""

    subprotocol: str
    decode: Callable[[Frame, str], Request]
    """Decodes a request, given the game at the client's table, if any. Raises Malformed."""
    encode: Callable[[Notice], Frame]
    add_prompt: Callable[[Any, Prompt], Frame]
    """Fills in an encoded update's last field, so that the rest is encoded once for all."""


def _msgpack_request(frame: Frame, game: str) -> Request:
    if isinstance(frame, str):
        raise Malformed(f"{MSGPACK} uses binary frames")
    read = _cached_unpack if len(frame) <= _SHORT else unpack
    return cast(Request, read(frame, Request, game))


def _json_request(frame: Frame, game: str) -> Request:
    if not isinstance(frame, str):
        raise Malformed(f"{JSON} uses text frames")
    return from_json(frame, Request, game)


def _json_notice(notice: Notice) -> str:
    if not isinstance(notice, Snapshot):
        return to_json(notice)
    # A long game has thousands of events, and most are the same few objects.
    distinct = {id(event): event for event in notice.events}
    plain = {key: as_dict(event) for key, event in distinct.items()}
    events = [plain[id(event)] for event in notice.events]
    whole = as_dict(attrs.evolve(notice, events=())) | {"events": events}
    return json.dumps(whole, ensure_ascii=False)


def _add_msgpack_prompt(update: bytes, prompt: Prompt) -> bytes:
    return update.removesuffix(b"\xc0") + pack(prompt)


def _add_json_prompt(update: str, prompt: Prompt) -> str:
    return f"{update.removesuffix('null}')}{to_json(prompt)}}}"


_flatteners = _Flatteners()
_packer = _Packer()
_cached_unpack: Any = lru_cache(maxsize=4096)(unpack)
WIRE_FORMATS = {
    MSGPACK: WireFormat(MSGPACK, _msgpack_request, pack, _add_msgpack_prompt),
    JSON: WireFormat(JSON, _json_request, _json_notice, _add_json_prompt),
}
