"""What a later release may add to the wire does not trouble this one."""

import json
from random import Random

import attrs
import msgpack
import pytest
from websockets.asyncio.server import serve

from marketday.link.address import Address
from marketday.link.connection import Connection
from marketday_protocol import codec
from marketday_protocol.diff import patch
from marketday_protocol.errors import Code, Malformed
from marketday_protocol.games.auction import AuctionView
from marketday_protocol.model import Prompt, Undone
from marketday_protocol.notices import Notice, Occupant, Refused, Said, TableInfo, Update, Welcome
from marketday_protocol.requests import Hello
from tests.support.samples import sample


@pytest.mark.parametrize("kind", [Hello, Welcome, TableInfo, Occupant, Prompt, AuctionView])
def test_a_new_field_is_passed_over(kind):
    word = sample(kind, Random(1))
    assert codec.unpack(msgpack.packb([*msgpack.unpackb(codec.pack(word)), [1]]), kind) == word
    assert codec.from_json(json.dumps(codec.as_dict(word) | {"new": [1]}), kind) == word


def test_a_change_to_a_new_field_is_passed_over():
    view = sample(AuctionView, Random(1))
    changes = [[len(attrs.fields(AuctionView)), 0, "new"], [2, 77]]
    assert patch(view, changes) == attrs.evolve(view, round=77)


def test_a_new_code_is_a_refusal_like_any_other():
    frame = msgpack.packb([Refused.tag, "too_loud", "Hush.", None])
    assert codec.unpack(frame, Notice) == Refused(Code.OTHER, "Hush.")


def test_a_new_event_is_skipped_and_a_damaged_one_is_not():
    update = Update(5, (Undone(0, 1),), ())
    assert codec.unpack(msgpack.packb([1, 5, [[999, "new"], [8, 0, 1]], []]), Notice) == update
    plain = codec.as_dict(update)
    plain["events"].append({"event": "new"})
    assert codec.from_json(json.dumps(plain), Notice) == update
    with pytest.raises(Malformed, match="seat"):
        codec.unpack(msgpack.packb([1, 5, [[8, "Anna", 1]], []]), Notice)


async def test_a_client_passes_over_a_new_notice():
    said = Said("Anna", 0, "Hi")

    async def later_server(websocket):
        await websocket.recv()
        for frame in (codec.pack(Welcome("id", ())), msgpack.packb([99, "new"]), codec.pack(said)):
            await websocket.send(frame)

    async with serve(later_server, "127.0.0.1", 0, subprotocols=[codec.MSGPACK]) as server:
        address = Address(f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}")
        async with await Connection.open(address) as connection:
            assert [notice async for notice in connection] == [said]
