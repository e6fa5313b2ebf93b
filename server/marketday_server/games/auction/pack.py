"""The format of the Auction's packs, and what makes one playable."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from attrs import asdict

from marketday_protocol.games.auction import SPEC, AuctionPack, Challenge, ProductBought, Revealed
from marketday_protocol.model import Event, Scalar
from marketday_protocol.translation import N_, _
from marketday_server.engine.packs import schema
from marketday_server.engine.packs.schema import Finding, Mistakes, Number, Text, grouped

MAX_CARDS = 100
_FULL_TABLE = SPEC.seats[-1]
_PICTURES = """
    paper_clip pencil shoelaces postcard notebook mug umbrella football backpack desk_lamp trainers
    skateboard headphones watch guitar camera bicycle phone laptop piano motorbike car sailing_boat
    house gavel cheque challenge
"""


def _joined(products: Sequence[Mapping[str, Any]], **others: Any) -> AuctionPack:
    """Make a pack, which holds its products' names and their pictures apart."""
    names, pictures = (tuple(each[key] for each in products) for key in ("name", "picture"))
    return AuctionPack(products=names, pictures=pictures if any(pictures) else (), **others)


def _split(pack: AuctionPack) -> dict[str, Any]:
    keys = asdict(pack, recurse=False)
    pairs = zip_longest(keys["products"], keys.pop("pictures"), fillvalue="")
    return keys | {"products": [{"name": name, "picture": picture} for name, picture in pairs]}


_PRODUCT = schema.Table(
    dict,
    {"name": Text(unique=True), "picture": schema.Picture()},
    defaults={"picture": ""},
    short="name",
    split=dict,
    headings={"picture": N_("Picture"), "name": N_("Name")},
)
_CHALLENGE = schema.Table(
    Challenge,
    {
        "id": schema.Id(),
        "text": Text(longest=200),
        "amount": Number(-schema.MAX_AMOUNT, unit="money"),
        "percent": Number(-100, 100, "%"),
    },
    defaults={"amount": 0, "percent": 0},
    amount_or_percent=True,
    headings={
        "text": N_("What happens"),
        "amount": N_("Gain, or with a minus a cost"),
        "percent": N_("Or a percentage of the cheques"),
    },
)
_PACK = schema.Table(
    _joined,
    {
        "start_money": Number(1, 10_000, "money"),  # A bot is handed every legal bid, one by one.
        "products": schema.List(_PRODUCT, _FULL_TABLE, MAX_CARDS, add=N_("Add a product")),
        "cheques": schema.List(
            Number(1, unit="money"), _FULL_TABLE, MAX_CARDS, add=N_("Add a cheque")
        ),
        "challenges": schema.List(_CHALLENGE, _FULL_TABLE, MAX_CARDS, add=N_("Add a challenge")),
    },
    defaults={"challenges": ()},
    split=_split,
    headings={
        "products": N_("Products, the poorest first"),
        "cheques": N_("Cheques"),
        "start_money": N_("Money to start with"),
        "challenges": N_("Challenges"),
    },
)


def check(pack: AuctionPack, mistakes: Mistakes) -> None:
    if len(pack.cheques) < len(pack.products):
        text = _("the {products} products need a cheque each, but there are only {cheques}.")
        mistakes.add(("cheques",), text, cheques=len(pack.cheques), products=len(pack.products))
    for number, card in enumerate(pack.challenges, 1):
        if card.amount and card.percent:
            mistakes.add(("challenges", number), _("give it an amount or a percent, not both."))


def objection(pack: AuctionPack, options: Mapping[str, Scalar]) -> str | None:
    if options.get("challenges") and not pack.challenges:
        return _("This pack has no challenges: add some, or play with challenges=false.")
    return None


def findings(pack: AuctionPack, events: Counter[Event]) -> list[Finding]:
    prices: Counter[int] = Counter()
    cheques: Counter[int] = Counter()
    for event, times in events.items():
        if isinstance(event, ProductBought):
            prices[event.price] += times
        elif isinstance(event, Revealed):
            for sale in event.sales:
                cheques[sale.cheque] += times
    price, cheque = (grouped(round(fmean(each, list(each.values())))) for each in (prices, cheques))
    text = _("On average a product was bought for {price} and sold for {cheque}.")
    found = [Finding(text.format(price=price, cheque=cheque))]
    if spare := len(pack.cheques) - len(pack.products):
        text = _("Cheques outnumber products by {count}, so some stay unseen in each game.")
        found.append(Finding(text.format(count=spare), (("cheques",),)))
    return found


def _cheques(pack: AuctionPack, _generosity: float, _rng: Random) -> tuple[int, ...]:
    """Return a cheque for each product, rising evenly to twice the start money, as printed."""
    count, best = len(pack.products), 2 * pack.start_money
    return tuple(max(1, round(best * rank / count)) for rank in range(1, count + 1))


FORMAT = schema.PackFormat(
    schema.pack_table(_PACK, "A$"),
    {"default": Path(__file__).with_suffix(".toml"), "easy": Path(__file__).with_name("easy.toml")},
    _PICTURES.split(),
    check,
    objection,
    findings,
    {"cheques": schema.Suggester(N_("Suggest cheques"), _cheques)},
)
