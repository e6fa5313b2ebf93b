"""Reading and checking the Pet Shop's packs."""

from collections.abc import Mapping
from typing import Any

from marketday_protocol.games.petshop import Customer, PetShopPack, Tile
from marketday_protocol.words import Scalar


def read(data: Any) -> PetShopPack:
    return PetShopPack(
        title={},
        currency={"en": "kr"},
        start_money=data["start_money"],
        start_tiles=tuple(data["start_tiles"]),
        buys_per_round=data["buys_per_round"],
        max_of_a_kind=data["max_of_a_kind"],
        winning_tile=data["winning_tile"],
        tiles=tuple(
            Tile(key, {"en": key.replace("_", " ")}, **tile) for key, tile in data["tiles"].items()
        ),
        customers=tuple(Customer(tuple(card["wants"]), card["pays"]) for card in data["customers"]),
    )


def faults(pack: PetShopPack) -> list[str]:
    return [] if pack.customers else ["There are no customers."]


def objection(pack: PetShopPack, options: Mapping[str, Scalar]) -> str | None:
    return None
