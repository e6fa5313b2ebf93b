"""The Pet Shop's moves, events, view and pack. A tile is its id, such as "fish_food"."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, cast

from attrs import field, frozen

from marketday_protocol import model
from marketday_protocol.deal import Proof, Terms, first_seat, shuffled
from marketday_protocol.model import Event, Label, Move, Tag

LAST_ROUND = 500
"""A game that is still running after this round ends without a winner."""


@frozen
class Tile:
    """A line of the price list."""

    id: str
    name: Label = field(hash=False)
    price: int
    stock: int
    picture: str = model.omitted("")
    """An emoji, the name of one of our pictures, or a `model.OWN_PICTURE`."""


@frozen
class Customer:
    wants: tuple[str, ...]
    pays: int


@frozen(cache_hash=True)
class PetShopPack(model.Pack):
    tag = Tag(1, "petshop")
    title: Label = field(hash=False)
    currency: Label = field(hash=False)
    start_money: int
    start_tiles: tuple[str, ...]
    buys_per_round: int
    max_of_a_kind: int
    winning_tile: str
    tiles: tuple[Tile, ...]
    customers: tuple[Customer, ...]

    @cached_property
    def places(self) -> dict[str, int]:
        """Return each tile's place in the price list, and so in a view's `stock`."""
        return {tile.id: place for place, tile in enumerate(self.tiles)}

    @property
    def fields(self) -> int:
        """The size of a shop's board, which always has room."""
        return len(self.tiles) * self.max_of_a_kind

    def tile(self, tile: str) -> Tile:
        return self.tiles[self.places[tile]]


@frozen
class PetShopOptions(model.Options):
    cockatoos: Literal["enough", "one"] = "enough"
    may_decline: bool = False
    reshuffle: bool = False


@frozen
class Buy(Move):
    tag = Tag(32, "buy")
    tile: str


@frozen
class Done(Move):
    """Buy no more this round."""

    tag = Tag(33, "done")


@frozen
class Sell(Move):
    tag = Tag(34, "sell")


@frozen
class Rearrange(Move):
    """Move the tile in one field of one's own board to another, swapping if that one is taken."""

    tag = Tag(35, "rearrange")
    prompted = False
    field: int
    to: int


@frozen
class RoundStarted(Event):
    tag = Tag(32, "round_started")
    round: int
    starter: int


@frozen
class TileBought(Event):
    tag = Tag(33, "tile_bought")
    seat: int
    tile: str
    price: int


@frozen
class BuyingDone(Event):
    tag = Tag(34, "buying_done")
    seat: int


@frozen
class CustomerDrawn(Event):
    tag = Tag(35, "customer_drawn")
    seat: int
    wants: tuple[str, ...]
    pays: int


@frozen
class CardPassed(Event):
    tag = Tag(36, "card_passed")
    seat: int


@frozen
class Sold(Event):
    tag = Tag(37, "sold")
    seat: int
    tiles: tuple[str, ...]
    amount: int


@frozen
class CustomerLeft(Event):
    tag = Tag(38, "customer_left")


@frozen
class Rearranged(Event):
    tag = Tag(39, "rearranged")
    seat: int
    field: int
    to: int


@frozen(slots=False)
class PetShopView(model.View):
    tag = Tag(1, "petshop")
    options: PetShopOptions
    pack: PetShopPack = field(repr=False)
    stage: Literal["buying", "customers", "over"]
    starter: int
    money: tuple[int, ...]
    """Each seat's money."""
    shops: tuple[tuple[str | None, ...], ...]
    """The fields of each seat's board, up to the last one in use. None is a free field."""
    stock: tuple[int, ...]
    """The common stock, in the order of `pack.tiles`."""
    in_turn: bool
    """True if players buy one after another, because the stock could run short."""
    bought: tuple[int, ...]
    """The number of tiles that each seat has bought this round."""
    customer: Customer | None
    """The card that is going round. Its holder is the seat in `to_move`."""
    drawer: int | None
    drawn: int
    """The number of cards that have been drawn in this game."""
    last_round: bool = False
    """True if the table has voted to finish when this round ends."""
    forfeited: tuple[int, ...] = ()

    def tiles(self, seat: int) -> tuple[str, ...]:
        """Return the tiles that `seat`'s shop holds."""
        return tuple(filter(None, self.shops[seat]))

    def worth(self, seat: int) -> int:
        """Return `seat`'s money plus its tiles at list price."""
        return self.money[seat] + sum(self.pack.tile(tile).price for tile in self.tiles(seat))


def customer_deck(seed: bytes, pack: PetShopPack, drawn: int) -> tuple[Customer, ...]:
    """Return the deck, top first, as it is shuffled once `drawn` cards have been drawn."""
    return shuffled(seed, f"customers {drawn}", pack.customers)


def known_deck(view: PetShopView, events: Sequence[Event]) -> list[Customer | None]:
    """Return the deck as a ring with its top at `view.drawn`, and None for each unseen card."""
    size = len(view.pack.customers)
    deck: list[Customer | None] = [None] * size
    drawn, reshuffle = view.drawn, view.options.reshuffle
    # Walk back in time until the ring is full or the last shuffle is reached.
    for event in reversed(events):
        if isinstance(event, model.RuleChanged) and event.rule == "reshuffle":
            reshuffle = not event.value
        elif isinstance(event, CustomerDrawn):
            drawn -= 1
            deck[drawn % size] = Customer(event.wants, event.pays)
            if view.drawn - drawn == size or (reshuffle and drawn % size == 0):
                break
    return deck


def unseen(view: PetShopView, known: Sequence[Customer | None]) -> list[Customer]:
    """Return the pack's cards that are not among the `known`."""
    return list((Counter(view.pack.customers) - Counter(filter(None, known))).elements())


def _dealt_fairly(proof: Proof, terms: Terms, log: Sequence[object]) -> bool:
    seed = proof.seed
    pack = cast(PetShopPack, terms.pack)
    reshuffle = terms.options.get("reshuffle")
    deck, drawn = customer_deck(seed, pack, 0), 0
    for event in log:
        match event:
            case RoundStarted(round=1) if event.starter != first_seat(seed, terms):
                return False
            case model.RuleChanged(rule="reshuffle"):
                reshuffle = event.value
            case CustomerDrawn():
                if reshuffle and drawn % len(deck) == 0:
                    deck = customer_deck(seed, pack, drawn)
                if deck[drawn % len(deck)] != Customer(event.wants, event.pays):
                    return False
                drawn += 1
    return True


REASONS = {
    "winner_due": (),
    "winner_may_come": ("count", "cards"),
    "winner_later": ("rounds",),
    "saving": ("short",),
    "customer_due": ("pays",),
    "customers_to_come": ("count", "cards"),
    "no_customer_soon": ("rounds",),
    "rival_sells_first": (),
    "nothing_pays": (),
    "sale_wins": (),
    "sale_pays": ("pays",),
    "better_customer": ("pays",),
}
"""The codes of a `Reason`, each with the names of its numbers. Its items are tiles."""

SPEC = model.GameSpec(
    name="petshop",
    folder="petshop",
    seats=range(2, 5),
    view=PetShopView,
    pack=PetShopPack,
    options=PetShopOptions,
    house_rules={
        "cockatoos": ("enough", "one"),
        "may_decline": (False, True),
        "reshuffle": (False, True),
    },
    votable=("may_decline", "reshuffle"),
    types=model.types_in(__name__, Move, Event),
    dealt_fairly=_dealt_fairly,
    score=PetShopView.worth,
)
