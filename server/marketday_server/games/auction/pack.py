"""The format of the Auction's packs, and what makes one playable."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from marketday_protocol.games.auction import SPEC, AuctionPack, Challenge, ProductBought, Revealed
from marketday_protocol.model import Event, Scalar
from marketday_protocol.translation import _
from marketday_server.engine.packs import schema
from marketday_server.engine.packs.schema import Mistakes, Number, Text, grouped

MAX_CARDS = 100
_FULL_TABLE = SPEC.seats[-1]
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
)
_PACK = schema.pack_table(
    AuctionPack,
    "A$",
    {
        "start_money": Number(1, 10_000, "money"),  # A bot is handed every legal bid, one by one.
        "products": schema.List(Text(unique=True), _FULL_TABLE, MAX_CARDS),
        "cheques": schema.List(Number(1, unit="money"), _FULL_TABLE, MAX_CARDS),
        "challenges": schema.List(_CHALLENGE, _FULL_TABLE, MAX_CARDS),
    },
    challenges=(),
)


def check(pack: AuctionPack, mistakes: Mistakes) -> None:
    if len(pack.cheques) < len(pack.products):
        text = _("there are {cheques} for {products} products, and every product needs one.")
        mistakes.add(("cheques",), text, cheques=len(pack.cheques), products=len(pack.products))
    for number, card in enumerate(pack.challenges, 1):
        if card.amount and card.percent:
            mistakes.add(("challenges", number), _("give it an amount or a percent, not both."))


def objection(pack: AuctionPack, options: Mapping[str, Scalar]) -> str | None:
    if options.get("challenges") and not pack.challenges:
        return _("This pack has no challenges: add some, or play with challenges=false.")
    return None


def findings(pack: AuctionPack, events: Iterable[Event]) -> list[str]:
    prices: list[int] = []
    cheques: list[int] = []
    for event in events:
        if isinstance(event, ProductBought):
            prices.append(event.price)
        elif isinstance(event, Revealed):
            cheques += [sale.cheque for sale in event.sales]
    price, cheque = (grouped(round(sum(each) / len(each))) for each in (prices, cheques))
    text = _("On average a product was bought for {price} and sold for {cheque}.")
    lines = [text.format(price=price, cheque=cheque)]
    if spare := len(pack.cheques) - len(pack.products):
        text = _("Cheques outnumber products by {count}, so some stay unseen in each game.")
        lines.append(text.format(count=spare))
    return lines


FORMAT = schema.PackFormat(_PACK, Path(__file__).with_suffix(".toml"), check, objection, findings)
