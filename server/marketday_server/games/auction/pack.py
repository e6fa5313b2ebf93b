"""Reading and checking the Auction's packs."""

from collections.abc import Mapping
from typing import Any

from marketday_protocol.games.auction import AuctionPack, Challenge
from marketday_protocol.words import Scalar


def read(data: Any) -> AuctionPack:
    return AuctionPack(
        title={},
        currency={"en": "A$"},
        start_money=data["start_money"],
        products=tuple({"en": name} for name in data["products"]),
        cheques=tuple(data["cheques"]),
        challenges=tuple(
            Challenge(**card | {"text": {"en": card["text"]}}) for card in data["challenges"]
        ),
    )


def faults(pack: AuctionPack) -> list[str]:
    return [] if len(pack.cheques) >= len(pack.products) else ["There are too few cheques."]


def objection(pack: AuctionPack, options: Mapping[str, Scalar]) -> str | None:
    if options.get("challenges") and not pack.challenges:
        return "This pack has no challenges: add some, or play with challenges=false."
    return None
