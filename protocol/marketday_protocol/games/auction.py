"""The Auction's moves, events, view and pack. A product is its worth: 1 is the poorest."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, cast

from attrs import field, frozen

from marketday_protocol import model
from marketday_protocol.deal import Proof, Terms, first_seat, shuffled
from marketday_protocol.model import Event, Label, Move, Tag


@frozen
class Challenge:
    """A gain or a cost: a fixed amount, or a percentage of the player's cheques."""

    id: str
    text: Label = field(hash=False)
    amount: int = 0
    percent: int = 0


@frozen(cache_hash=True)
class AuctionPack(model.Pack):
    tag = Tag(0, "auction")
    title: Label = field(hash=False)
    currency: Label = field(hash=False)
    start_money: int
    products: tuple[Label, ...] = field(hash=False)
    """The products' names. The first product is worth 1."""
    cheques: tuple[int, ...]
    challenges: tuple[Challenge, ...]
    pictures: tuple[str, ...] = model.omitted(())
    """The products' pictures, if any has one. See the Pet Shop's `Tile.picture`."""

    def picture(self, product: int) -> str:
        return self.pictures[product - 1] if product <= len(self.pictures) else ""


@frozen
class AuctionOptions(model.Options):
    raise_over: Literal["any", "highest"] = "any"
    cheques: Literal["per_player", "per_seller"] = "per_player"
    challenges: bool = False


@frozen
class Bid(Move):
    tag = Tag(16, "bid")
    amount: int


@frozen
class Bids(Move):
    """An entry in a prompt that stands for every bid from `low` to `high`, both included."""

    tag = Tag(17, "bids")
    low: int
    high: int

    def expand(self) -> Sequence[Move]:
        return _bids_up_to(1 << self.high.bit_length())[self.low : self.high + 1]

    def allows(self, move: Move) -> bool:
        return (
            type(move) is Bid and type(move.amount) is int and self.low <= move.amount <= self.high
        )


@lru_cache(maxsize=16)
def _bids_up_to(limit: int) -> tuple[Bid, ...]:
    return tuple(Bid(amount) for amount in range(limit))


@frozen
class Pick(Move):
    """Put a product face down."""

    tag = Tag(18, "pick")
    product: int

    def allows(self, move: Move) -> bool:
        # Pick(3.0) equals Pick(3), but a record that held it could not be read.
        return type(move) is Pick and type(move.product) is int and move.product == self.product


@frozen
class ProductsLaid(Event):
    tag = Tag(16, "products_laid")
    products: tuple[int, ...]
    opener: int


@frozen
class BidMade(Event):
    tag = Tag(17, "bid")
    seat: int
    amount: int


@frozen
class Passed(Event):
    tag = Tag(18, "passed")
    seat: int


@frozen
class SatOut(Event):
    tag = Tag(19, "sat_out")
    seat: int


@frozen
class ProductBought(Event):
    tag = Tag(20, "product_bought")
    seat: int
    product: int
    price: int


@frozen
class ChequesLaid(Event):
    tag = Tag(21, "cheques_laid")
    cheques: tuple[int, ...]


@frozen
class Picked(Event):
    tag = Tag(22, "picked")
    seat: int


@frozen
class Sale:
    seat: int
    product: int
    cheque: int


@frozen
class Revealed(Event):
    tag = Tag(23, "revealed")
    sales: tuple[Sale, ...]
    """The sales, the best product first."""


@frozen
class ChallengeDrawn(Event):
    tag = Tag(24, "challenge_drawn")
    seat: int
    card: str
    amount: int


@frozen
class Entry:
    """A product on the score sheet."""

    product: int
    price: int
    cheque: int | None = None


@frozen(slots=False)
class AuctionView(model.View):
    tag = Tag(0, "auction")
    options: AuctionOptions
    pack: AuctionPack = field(repr=False)
    stage: Literal["buying", "selling", "over"]
    first: int
    """The seat that opened round 1."""
    money: tuple[int, ...]
    """Each seat's money. A standing bid is not paid until its round ends."""
    products: tuple[int, ...]
    """The products that lie face up for bidding, the best first."""
    bids: tuple[int, ...]
    """Each seat's standing bid, or 0."""
    out: tuple[bool, ...]
    """True for each seat that has passed, sits this round out, or has no money."""
    cheques: tuple[int, ...]
    """The cheques that lie face up for selling, the best first."""
    sheet: tuple[tuple[Entry, ...], ...]
    """The score sheet, by seat."""
    challenges: tuple[ChallengeDrawn, ...]
    pick: int | None = model.secret(None)
    """This seat's own face-down product."""
    forfeited: tuple[int, ...] = ()

    def hand(self, seat: int) -> tuple[int, ...]:
        """Return the products that `seat` has not sold, the poorest first."""
        return tuple(sorted([entry.product for entry in self.sheet[seat] if entry.cheque is None]))

    def earned(self, seat: int) -> int:
        """Return the sum of `seat`'s cheques."""
        return sum(entry.cheque or 0 for entry in self.sheet[seat])

    def total(self, seat: int) -> int:
        """Return `seat`'s money and cheques, with its challenge once that is turned up."""
        challenge = sum(drawn.amount for drawn in self.challenges if drawn.seat == seat)
        return self.money[seat] + self.earned(seat) + challenge


def piles(seed: bytes, pack: AuctionPack, seats: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Return the products and the cheques, top first, less those that make no whole round."""
    taken_out = len(pack.products) % seats
    return (
        shuffled(seed, "products", range(1, len(pack.products) + 1))[taken_out:],
        shuffled(seed, "cheques", pack.cheques)[taken_out:],
    )


def challenge_pile(seed: bytes, pack: AuctionPack) -> tuple[Challenge, ...]:
    return shuffled(seed, "challenges", pack.challenges)


def unseen(view: AuctionView, events: Sequence[Event]) -> tuple[list[int], list[int]]:
    """Return the products and the cheques that have not lain face up."""
    products = set(range(1, len(view.pack.products) + 1)).difference(
        view.products,
        (entry.product for entries in view.sheet for entry in entries),
        *(event.products for event in events if isinstance(event, ProductsLaid)),
    )
    on_show = Counter(view.cheques)
    on_show.update(entry.cheque for entries in view.sheet for entry in entries if entry.cheque)
    laid = Counter(c for event in events if isinstance(event, ChequesLaid) for c in event.cheques)
    return sorted(products), sorted((Counter(view.pack.cheques) - (on_show | laid)).elements())


def _dealt_fairly(proof: Proof, terms: Terms, log: Sequence[object]) -> bool:
    seed = proof.seed
    pack, seats = cast(AuctionPack, terms.pack), len(terms.seats)
    products, cheques = piles(seed, pack, seats)
    seen: list[object] = []
    due: list[object] = []
    for event in log:
        match event:
            case ProductsLaid():
                if not seen and event.opener != first_seat(seed, terms):
                    return False
                seen.append(sorted(event.products))
                due.append(sorted(products[: len(event.products)]))
                products = products[seats:]
            case ChequesLaid():
                seen.append(sorted(event.cheques))
                due.append(sorted(cheques[: len(event.cheques)]))
                cheques = cheques[len(event.cheques) :]
            case ChallengeDrawn():
                seen.append([event.card])
                due.append([card.id for card in challenge_pile(seed, pack)[event.seat :][:1]])
    return seen == due


REASONS = {
    "open_low": (),
    "small_gap": ("gain",),
    "worth_bidding": ("product", "gain"),
    "cannot_be_outbid": ("product",),
    "make_them_pay": ("product", "cost"),
    "too_dear": ("product", "gain", "cost"),
    "rivals_will_raise": ("product",),
    "over_budget": ("cost", "money", "rounds"),
    "keep_for_later_rounds": ("rounds", "worth"),
    "bid_is_enough": ("product",),
    "sure_cheque": ("cheque",),
    "just_enough": ("product",),
    "high_stakes": ("high", "low"),
    "low_stakes": ("high", "low"),
    "outmatched": (),
}
"""The codes of a `Reason`, each with the names of its numbers."""

SPEC = model.GameSpec(
    name="auction",
    folder="auction",
    seats=range(2, 7),
    view=AuctionView,
    pack=AuctionPack,
    options=AuctionOptions,
    house_rules={
        "raise_over": ("any", "highest"),
        "cheques": ("per_player", "per_seller"),
        "challenges": (False, True),
    },
    votable=("raise_over", "cheques"),
    types=model.types_in(__name__, Move, Event),
    dealt_fairly=_dealt_fairly,
    score=AuctionView.total,
)
