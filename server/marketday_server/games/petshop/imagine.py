"""Guessing the order of the Pet Shop's customer deck."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from marketday_protocol.games.petshop import Customer, CustomerDrawn, PetShopView
from marketday_protocol.model import Event, RuleChanged, changed
from marketday_server.engine.rules import State
from marketday_server.games.petshop.rules import Hidden, Position


def known_deck(view: PetShopView, events: Sequence[Event]) -> list[Customer | None]:
    """The deck as a ring whose top card is at `view.drawn`, with None for a card not yet seen."""
    size = len(view.pack.customers)
    deck: list[Customer | None] = [None] * size
    drawn, reshuffle = view.drawn, view.options.reshuffle
    # Walk back in time until the ring is full or the last shuffle is reached.
    for event in reversed(events):
        if isinstance(event, RuleChanged) and event.rule == "reshuffle":
            reshuffle = not event.value
        elif isinstance(event, CustomerDrawn):
            drawn -= 1
            deck[drawn % size] = Customer(event.wants, event.pays)
            if view.drawn - drawn == size or (reshuffle and drawn % size == 0):
                break
    return deck


def unseen(view: PetShopView, known: Sequence[Customer | None]) -> list[Customer]:
    """The pack's cards that are not among the `known`."""
    return list((Counter(view.pack.customers) - Counter(filter(None, known))).elements())


def imagine(view: PetShopView, events: Sequence[Event], rng: Random) -> Position:
    known = known_deck(view, events)
    cards = unseen(view, known)
    rng.shuffle(cards)
    deck = tuple(card or cards.pop() for card in known)
    return State(changed(view, seat=None), Hidden(deck, rng.randbytes(32)))
