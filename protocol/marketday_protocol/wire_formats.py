"""The two subprotocols, as a server speaks them: requests in, notices out."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import msgpack
from attrs import frozen

from marketday_protocol import codec
from marketday_protocol.errors import Malformed
from marketday_protocol.model import Event, Prompt
from marketday_protocol.notices import Notice
from marketday_protocol.requests import Request

Frame = bytes | str
_SHORT = 24
"""Bytes in which every usual move fits. The same few come again and again, from every table."""


@frozen(eq=False)
class WireFormat:
    subprotocol: str
    decode: Callable[[Frame, str], Request]
    """Given a frame and the game at the client's table, if any. Raises Malformed."""
    encode: Callable[[Notice], Frame]
    add_prompt: Callable[[Any, Prompt], Frame]
    """Fill in an encoded update's last field, so that the rest is encoded once for all seats."""
    encode_events: Callable[[Sequence[Event]], Frame]
    """Encode one event or more, as a part of a list."""
    add_events: Callable[[Any, Sequence[Any], int], Frame]
    """Fill in the empty events of an encoded snapshot, from such parts and the number of events."""


def _from_msgpack(frame: Frame, game: str) -> Request:
    if isinstance(frame, str):
        raise Malformed(f"{codec.MSGPACK} uses binary frames")
    return (
        _from_short_msgpack(frame, game)
        if len(frame) <= _SHORT
        else codec.unpack(frame, Request, game)
    )


@lru_cache(maxsize=4096)
def _from_short_msgpack(frame: bytes, game: str) -> Request:
    return codec.unpack(frame, Request, game)


def _from_json(frame: Frame, game: str) -> Request:
    if not isinstance(frame, str):
        raise Malformed(f"{codec.JSON} uses text frames")
    return codec.from_json(frame, Request, game)


def _add_msgpack_prompt(update: bytes, prompt: Prompt) -> bytes:
    return update.removesuffix(b"\xc0") + codec.pack(prompt)


def _add_json_prompt(update: str, prompt: Prompt) -> str:
    return f"{update.removesuffix('null}')}{codec.to_json(prompt)}}}"


def _msgpack_events(events: Sequence[Event]) -> bytes:
    return codec.pack(events)[len(_array_header(len(events))) :]


def _add_msgpack_events(snapshot: bytes, parts: Sequence[bytes], count: int) -> bytes:
    reader = msgpack.Unpacker(read_size=16)
    reader.feed(snapshot[:16])
    reader.read_array_header()
    for _field in ("tag", "step"):
        reader.skip()
    at = reader.tell()
    return b"".join([snapshot[:at], _array_header(count), *parts, snapshot[at + 1 :]])


def _json_events(events: Sequence[Event]) -> str:
    return codec.to_json(events)[1:-1]


def _add_json_events(snapshot: str, parts: Sequence[str], _count: int) -> str:
    return snapshot.replace('"events": []', f'"events": [{", ".join(parts)}]', 1)


_array_header: Callable[[int], bytes] = msgpack.Packer().pack_array_header
WIRE_FORMATS = {
    wire.subprotocol: wire
    for wire in (
        WireFormat(
            codec.MSGPACK,
            _from_msgpack,
            codec.pack,
            _add_msgpack_prompt,
            _msgpack_events,
            _add_msgpack_events,
        ),
        WireFormat(
            codec.JSON, _from_json, codec.to_json, _add_json_prompt, _json_events, _add_json_events
        ),
    )
}
