"""The two subprotocols, as a server speaks them: requests in, notices out."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Protocol, cast

import msgpack

from marketday_protocol import codec
from marketday_protocol.errors import Malformed
from marketday_protocol.model import Event, Prompt
from marketday_protocol.notices import Notice, Snapshot
from marketday_protocol.requests import Request

Frame = bytes | str
_SHORT = 24
"""Every usual move fits in this many bytes. The same few come again and again, from every table."""


class WireFormat(Protocol):
    subprotocol: str

    def decode(self, frame: Frame, game: str) -> Request:
        """Decode a request, given the game at the client's table, if any. Raises Malformed."""

    def encode(self, notice: Notice, /) -> Frame: ...

    def add_prompt(self, update: Any, prompt: Prompt) -> Frame:
        """Fill in an encoded update's last field, so that the rest is encoded once for all."""

    def encode_events(self, events: Sequence[Event]) -> Frame:
        """Encode one event or more, as a part of a list."""

    def encode_snapshot(self, empty: Snapshot, parts: Sequence[Any], count: int) -> Frame:
        """Encode a snapshot, with such parts of `count` events in place of its own."""


class _Msgpack:
    subprotocol = codec.MSGPACK
    encode = staticmethod(codec.pack)

    def decode(self, frame: Frame, game: str) -> Request:
        if isinstance(frame, str):
            raise Malformed(f"{codec.MSGPACK} uses binary frames")
        unpack = _cached_unpack if len(frame) <= _SHORT else codec.unpack
        return cast(Request, unpack(frame, Request, game))

    def add_prompt(self, update: bytes, prompt: Prompt) -> bytes:
        return update.removesuffix(b"\xc0") + codec.pack(prompt)

    def encode_events(self, events: Sequence[Event]) -> bytes:
        return codec.pack(events)[len(_array_header(len(events))) :]

    def encode_snapshot(self, empty: Snapshot, parts: Sequence[bytes], count: int) -> bytes:
        frame, at = codec.pack(empty), len(codec.pack((empty.tag, empty.step)))
        return b"".join([frame[:at], _array_header(count), *parts, frame[at + 1 :]])


class _Json:
    subprotocol = codec.JSON
    encode = staticmethod(codec.to_json)

    def decode(self, frame: Frame, game: str) -> Request:
        if not isinstance(frame, str):
            raise Malformed(f"{codec.JSON} uses text frames")
        return codec.from_json(frame, Request, game)

    def add_prompt(self, update: str, prompt: Prompt) -> str:
        return f"{update.removesuffix('null}')}{codec.to_json(prompt)}}}"

    def encode_events(self, events: Sequence[Event]) -> str:
        return codec.to_json(events)[1:-1]

    def encode_snapshot(self, empty: Snapshot, parts: Sequence[str], count: int) -> str:
        return codec.to_json(empty).replace('"events": []', f'"events": [{", ".join(parts)}]', 1)


_cached_unpack: Any = lru_cache(maxsize=4096)(codec.unpack)
_array_header = msgpack.Packer().pack_array_header
WIRE_FORMATS: dict[str, WireFormat] = {codec.MSGPACK: _Msgpack(), codec.JSON: _Json()}
