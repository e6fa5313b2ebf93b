"""The format of the Pet Shop's packs, and what makes one playable and winnable."""

from collections import Counter
from collections.abc import Iterable, Mapping
from math import ceil
from pathlib import Path

from attrs import evolve

from marketday_protocol.games import petshop
from marketday_protocol.games.petshop import Customer, PetShopPack
from marketday_protocol.model import Event, Scalar
from marketday_protocol.text import label, listed
from marketday_protocol.translation import N_, _
from marketday_server.engine.packs import schema
from marketday_server.engine.packs.schema import Finding, Mistakes, Number, Text, grouped
from marketday_server.games.petshop.customers import deal_customers

MAX_TILES = 40
MAX_OF_A_KIND = 4
_FULL_TABLE = petshop.SPEC.seats[-1]
_GOOD_ROUNDS = 15
"""A suggested deck aims at this many rounds, a little under the default pack's."""
_PICTURES = """
    fish_food bird_food hay cat_food dog_food goldfish mouse hamster budgie guinea_pig rabbit
    tortoise kitten puppy parrot cockatoo
    customer_1 customer_2 customer_3 customer_4 customer_5 customer_6
"""
_PRICE = Number(1, unit="money")
_TILE = schema.Table(
    petshop.Tile,
    {
        "name": Text(unique=True),
        "price": _PRICE,
        "stock": Number(1, 1000, usual=8),
        "picture": schema.Picture(),
    },
    defaults={"picture": ""},
    headings={
        "picture": N_("Picture"),
        "name": N_("Name"),
        "price": N_("Price"),
        "stock": N_("In stock"),
    },
)
_TILE_ID = schema.Reference("tiles", N_("there is no tile {word}."))
_CUSTOMER = schema.Table(
    Customer,
    {"wants": schema.List(_TILE_ID, 1, 2), "pays": _PRICE},
    headings={"wants": N_("Wants"), "pays": N_("Pays")},
)
_PACK = schema.Table(
    PetShopPack,
    {
        "tiles": schema.List(_TILE, 1, MAX_TILES, keyed=True, add=N_("Add a tile")),
        "start_money": Number(0, unit="money"),
        "start_tiles": schema.List(_TILE_ID, 0, MAX_TILES * MAX_OF_A_KIND),
        "buys_per_round": Number(1, 40),
        "max_of_a_kind": Number(1, MAX_OF_A_KIND),
        "winning_tile": _TILE_ID,
        "customers": schema.List(_CUSTOMER, 1, 300, add=N_("Add a customer")),
    },
    headings={
        "tiles": N_("Price list"),
        "winning_tile": N_("The tile that wins"),
        "customers": N_("Customers"),
        "start_money": N_("Money to start with"),
        "start_tiles": N_("Tiles to start with"),
        "buys_per_round": N_("Most in a round"),
        "max_of_a_kind": N_("Most of a kind"),
    },
)


def check(pack: PetShopPack, mistakes: Mistakes) -> None:
    for tile, count in Counter(pack.start_tiles).items():
        if count > pack.max_of_a_kind:
            text = _("it is less than the {count} of {tile} that a shop starts with.")
            mistakes.add(("max_of_a_kind",), text, count=count, tile=_name(pack, tile))
        if pack.tile(tile).stock < count * _FULL_TABLE:
            text = _("it must be at least {low}, so that {seats} shops can start with it.")
            mistakes.add(("tiles", tile, "stock"), text, low=count * _FULL_TABLE, seats=_FULL_TABLE)
    if not mistakes.found and (reason := _why_unwinnable(pack)):
        mistakes.add(("winning_tile",), reason)


def objection(pack: PetShopPack, options: Mapping[str, Scalar]) -> str | None:
    if options.get("cockatoos") != "one":
        return None
    winner = pack.winning_tile
    tiles = tuple(evolve(tile, stock=1) if tile.id == winner else tile for tile in pack.tiles)
    if winner in pack.start_tiles or _why_unwinnable(evolve(pack, tiles=tiles)):
        text = _("This pack needs more than one {tile}: play with cockatoos=enough.")
        return text.format(tile=_name(pack, winner))
    return None


def findings(pack: PetShopPack, events: Iterable[Event]) -> list[Finding]:
    bought: set[str] = set()
    sold: set[str] = set()
    for event in events:
        if isinstance(event, petshop.TileBought):
            bought.add(event.tile)
        elif isinstance(event, petshop.Sold):
            sold.update(event.tiles)
    cards = [card for card in pack.customers if _can_be_served(pack, card)]
    wanted = {tile for card in cards for tile in card.wants}
    paying = {tile for card in cards if card.pays > _cost(pack, card.wants) for tile in card.wants}
    paying.update(*(card.wants for card in cards if pack.winning_tile in card.wants))
    unwanted, unbought, unsold = pack.places.keys() - wanted, paying - bought, paying - sold
    faults = {
        _("Tiles that never pay, as no customer takes them: {tiles}."): unwanted,
        _("Tiles that never pay, as no customer gives more than they cost: {tiles}."): (
            wanted - paying
        ),
    }
    doubts = {
        _("Tiles that could pay, but that no bot found worth buying: {tiles}."): unsold & unbought,
        _("Tiles that could pay, but that were bought and never sold: {tiles}."): unsold & bought,
    }
    found = [] if any(faults.values()) else [Finding(_("Tiles that never pay: none."))]
    for text, ids in (faults | doubts).items():
        if tiles := [tile for tile in pack.tiles if tile.id in ids]:
            names = listed((label(tile.name) for tile in tiles), _("and"))
            paths = tuple(("tiles", tile.id) for tile in tiles)
            found.append(Finding(text.format(tiles=names), paths, text in faults))
    if idle := [n for n, card in enumerate(pack.customers, 1) if card not in cards]:
        text = _("Customers who want more of a kind than a shop can have: {numbers}.")
        text = text.format(numbers=", ".join(f"#{n}" for n in idle))
        found.append(Finding(text, tuple(("customers", n) for n in idle), fault=True))
    if pack.tile(goal := pack.winning_tile).price <= pack.start_money:
        text = _("A shop can afford {tile} from the start, so nobody has to save. Raise its price.")
        found.append(Finding(text.format(tile=_name(pack, goal)), (("tiles", goal),), fault=True))
    return found


def _name(pack: PetShopPack, tile: str) -> str:
    return label(pack.tile(tile).name)


def _cost(pack: PetShopPack, tiles: Iterable[str]) -> int:
    return sum(pack.tile(tile).price for tile in tiles)


def _can_be_served(pack: PetShopPack, card: Customer) -> bool:
    return all(
        card.wants.count(tile) <= min(pack.max_of_a_kind, pack.tile(tile).stock)
        for tile in card.wants
    )


def _why_unwinnable(pack: PetShopPack) -> str | None:
    """Return why even the best of luck cannot win. Every doubt is settled in the shop's favour."""
    winner, name = pack.winning_tile, _name(pack, pack.winning_tile)
    if not any(winner in card.wants for card in pack.customers):
        return _("the game cannot be won, because no customer wants {tile}.").format(tile=name)
    cards = [card for card in pack.customers if _can_be_served(pack, card)]
    winning = [Counter(card.wants) for card in cards if winner in card.wants]
    if not winning:
        return _(
            "the game cannot be won, because every customer for {tile} wants two, "
            "and a shop can have only one."
        ).format(tile=name)
    needed = min(_cost(pack, (wants - Counter(pack.start_tiles)).elements()) for wants in winning)
    most = _most_money(pack, [card for card in cards if winner not in card.wants])
    if most < needed:
        return _(
            "the game cannot be won, because a shop needs {needed} to serve a customer for {tile}, "
            "and can never afford it: {rounds} rounds of these prices and customers leave it "
            "{most} at most."
        ).format(needed=grouped(needed), tile=name, rounds=petshop.LAST_ROUND, most=grouped(most))
    return None


def _most_money(pack: PetShopPack, cards: list[Customer]) -> int:
    """Make every trade that the money so far can pay for, the cheapest first."""
    times_drawn = ceil(petshop.LAST_ROUND * petshop.SPEC.seats[-1] / len(pack.customers))
    held = Counter(pack.start_tiles)
    # Each trade is its outlay, its gain, and the start tile that it uses up, if any.
    trades: list[tuple[int, int, str]] = []
    for card in cards:
        price = _cost(pack, card.wants)
        trades.append((price, max(0, card.pays - price) * times_drawn, ""))
        for tile in held.keys() & card.wants:
            outlay = price - pack.tile(tile).price
            trades.append((outlay, card.pays - outlay, tile))
            if Counter(card.wants) <= held:
                trades.append((0, ceil(card.pays / len(card.wants)), tile))

    money = pack.start_money
    fetches = dict.fromkeys(held, 0)
    for outlay, gain, tile in sorted(trades):
        if outlay > money:
            break
        if not tile:
            money += gain
        elif gain > fetches[tile]:
            money += (gain - fetches[tile]) * held[tile]
            fetches[tile] = gain
    return money


FORMAT = schema.PackFormat(
    schema.pack_table(_PACK, "kr"),
    {"default": Path(__file__).with_suffix(".toml"), "easy": Path(__file__).with_name("easy.toml")},
    _PICTURES.split(),
    check,
    objection,
    findings,
    {"customers": schema.Suggester(N_("Suggest customers"), deal_customers, _GOOD_ROUNDS)},
)
