"""Sound packs from the edges of what is allowed."""

from random import Random

from attrs import evolve

from marketday_protocol.games.petshop import Customer, Tile
from marketday_server.engine.packs import default_pack


def _auction(money, products, cheques):
    names = tuple({"en": f"thing {number}"} for number in range(products))
    return evolve(default_pack("auction"), start_money=money, products=names, cheques=cheques)


def _big_shop():
    rng = Random(1)
    wares = [Tile(f"t{n}", {"en": f"t{n}"}, rng.randint(5, 60), 16) for n in range(39)]
    orders = [rng.choices(wares, k=rng.randint(1, 2)) for _ in range(290)]
    cards = [Customer(tuple(t.id for t in o), 3 * sum(t.price for t in o)) for o in orders]
    return evolve(
        default_pack("petshop"),
        tiles=(*wares, Tile("cockatoo", {"en": "cockatoo"}, 500, 16)),
        customers=(*cards, *[Customer(("cockatoo",), 9999)] * 10),
        start_tiles=(),
        buys_per_round=40,
        max_of_a_kind=4,
    )


def _tiny_shop():
    """Fewer cards than seats, a short stock, and a winning card that wants a pair."""
    return evolve(
        default_pack("petshop"),
        tiles=(Tile("hay", {"en": "hay"}, 10, 5), Tile("cockatoo", {"en": "cockatoo"}, 90, 3)),
        customers=(
            Customer(("hay",), 25),
            Customer(("hay",), 9),
            Customer(("hay", "cockatoo"), 99),
        ),
        start_tiles=(),
        buys_per_round=1,
    )


def _lean_shop():
    pack = default_pack("petshop")
    costs = [sum(pack.tile(tile).price for tile in card.wants) for card in pack.customers]
    cards = [evolve(c, pays=cost * 4 // 3) for c, cost in zip(pack.customers, costs, strict=True)]
    return evolve(pack, customers=tuple(cards), start_money=300)


ODD_PACKS = {
    "one coin": _auction(1, 6, (7,) * 6),
    "rich": _auction(10_000, 24, tuple(range(1000, 25_000, 1000))),
    "long auction": _auction(200, 100, tuple(range(1, 101))),
    "money to burn": _auction(10_000, 7, (1, 2, 3, 4, 5, 6, 7, 900)),
    "big shop": _big_shop(),
    "tiny shop": _tiny_shop(),
    "lean shop": _lean_shop(),
}
