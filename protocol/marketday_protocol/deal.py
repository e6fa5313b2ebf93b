"""A deal that can be checked: everyone commits to a random value, and the shuffles follow.

This shows that the cards were not stacked. It cannot show that the host did not look at them.
"""

import hashlib
import os
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

from attrs import frozen

from marketday_protocol.model import Pack, Scalar

T = TypeVar("T")
_KEY_BYTES = 16


@frozen
class Terms:
    """All that is settled, and announced, before anyone reveals a random value."""

    game: str
    rules: int
    """The version of the rules, so that a later release still replays this game."""
    id: str
    table: str
    started: str
    """The time of the start in UTC, as 2026-12-24T19:30:00Z."""
    seats: tuple[str, ...]
    people: tuple[int, ...]
    options: dict[str, Scalar]
    commitment: str
    """The server's commitment."""
    commitments: tuple[str | None, ...]
    """Each seat's commitment, or None for a seat that adds no value."""
    pack: Pack


@frozen
class Proof:
    """The random values behind a deal. It is secret until the game is over."""

    secret: str
    """The server's value."""
    values: tuple[str | None, ...]
    """Each seat's value, or None if it added none or was too slow to reveal it."""

    @property
    def seed(self) -> bytes:
        parts = [commit(value or "") for value in (self.secret, *self.values)]
        return hashlib.sha256("".join(parts).encode()).digest()

    def matches(self, terms: Terms) -> bool:
        """Return whether each value is the one that was committed to."""
        return (
            commit(self.secret) == terms.commitment
            and len(self.values) == len(terms.commitments) == len(terms.seats)
            and all(
                value is None or commit(value) == commitment
                for value, commitment in zip(self.values, terms.commitments, strict=True)
            )
        )


def utc_now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def random_value() -> str:
    return os.urandom(16).hex()


def commit(value: str) -> str:
    return hashlib.sha256(value.encode()).hexdigest()


def shuffled(seed: bytes, pile: str, cards: Sequence[T]) -> tuple[T, ...]:
    """Sort `cards` by keys from a hash stream, which gives the same order in any language."""
    return tuple([cards[index] for index in _order(seed, pile, len(cards))])


@lru_cache(maxsize=16)  # The arena plays each deal once for every seat.
def _order(seed: bytes, pile: str, count: int) -> tuple[int, ...]:
    stream = hashlib.shake_256(seed + pile.encode()).digest(_KEY_BYTES * count)
    keys = [stream[at : at + _KEY_BYTES] for at in range(0, len(stream), _KEY_BYTES)]
    return tuple(sorted(range(count), key=keys.__getitem__))


def first_seat(seed: bytes, terms: Terms) -> int:
    """Return the seat that the host named, or else the one that the seed draws."""
    named = terms.options.get("first")
    return named if isinstance(named, int) else shuffled(seed, "first", range(len(terms.seats)))[0]
