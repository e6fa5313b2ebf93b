"""Wire transcripts: a line a frame, `from` or `to` a named client, as JSON or as msgpack in hex."""

import json

import msgpack
from websockets.asyncio.client import connect

from marketday_protocol.codec import JSON


def plain(frame):
    return msgpack.unpackb(bytes.fromhex(frame)) if isinstance(frame, str) else frame


async def converse(server, subprotocol, requests):
    """Send the `from` lines, using none of our own codec, and return the whole transcript."""
    clients, lines = {}, []
    for line in requests:
        name = line["from"]
        if name not in clients:
            clients[name] = await connect(server.url, subprotocols=[subprotocol], proxy=None)
        await _send(clients[name], line["frame"])
        lines.append(line)
        for other in dict.fromkeys([name, *clients]):
            lines += [{"to": other, "frame": frame} async for frame in _unread(clients[other])]
    for client in clients.values():
        await client.close()
    return lines


async def _send(client, frame):
    await client.send(json.dumps(frame) if client.subprotocol == JSON else bytes.fromhex(frame))


async def _unread(client):
    """The refusal of a second hello marks the end of what has been sent so far."""
    await _send(client, {"type": "hello"} if client.subprotocol == JSON else "9100")
    async for data in client:
        if "hello_first" in str(data):
            return
        yield json.loads(data) if client.subprotocol == JSON else data.hex()
