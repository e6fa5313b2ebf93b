"""Print Market Day's tags and field orders as JSON, so that the driver needs no copy of them."""

import json

import attrs

from marketday_protocol import codec
from marketday_protocol.games import auction
from marketday_protocol.model import Pass, Prompt, Tagged
from marketday_protocol.notices import Notice
from marketday_protocol.requests import Player, Request
from marketday_protocol.structure import FAMILIES


def layout(cls):
    tag = cls.tag if issubclass(cls, Tagged) else None
    return {"tag": tag, "fields": [field.name for field in attrs.fields(cls)]}


parts = (Player, Prompt, Pass, auction.Bid, auction.Bids, auction.Pick, auction.AuctionView)
types = {cls.__name__: layout(cls) for cls in (*FAMILIES[Request], *FAMILIES[Notice], *parts)}
print(json.dumps({"subprotocol": codec.MSGPACK, "types": types}))
