"""Views as numbers and moves as indexes. Trained policies depend on both, so neither may change."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from operator import index
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from marketday.games.auction import training as auction
from marketday.games.petshop import training as petshop
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import GAMES, game_spec
from marketday_protocol.model import Event, Move, Pack, View
from marketday_protocol.text import quoted
from marketday_server.engine.referee.offline import checked_pack
from marketday_server.engine.rules import clockwise

Observation = dict[str, NDArray[Any]]
_GAMES: dict[str, Any] = {"auction": auction, "petshop": petshop}


class Encoding:
    """For one pack. Sizes are the same at every seat count, so one policy fits every table."""

    def __init__(self, pack: Pack) -> None:
        self._game = _GAMES[pack.tag.name]
        self._most_seats = GAMES[pack.tag.name].seats[-1]
        self.actions: list[Move] = self._game.actions(pack)
        self._numbers = {move: number for number, move in enumerate(self.actions)}
        self._pack = pack
        of_a_seat = ["taken", "to_move", *self._game.seat_feature_names(pack)]
        self.feature_names: list[str] = [
            *self._game.table_feature_names(pack),
            *(f"seat+{gap}.{name}" for gap in range(self._most_seats) for name in of_a_seat),
        ]

    def __reduce__(self) -> tuple[object, ...]:
        return Encoding, (self._pack,)

    def observe(self, view: View, events: Sequence[Event], legal: Iterable[Move]) -> Observation:
        """The table, and then each seat, clockwise from this one."""
        seats = [
            [1, seat in view.to_move, *self._game.seat_features(view, seat)]
            for seat in clockwise(view.me, view.seats)
        ]
        empty = [0] * len(seats[0]) * (self._most_seats - view.seats)
        features = np.concatenate([self._game.table_features(view, events), *seats, empty])
        observation = features.clip(0, 1).astype(np.float32)
        return {"observation": observation, "action_mask": self.mask(legal)}

    def mask(self, legal: Iterable[Move]) -> NDArray[np.int8]:
        mask = np.zeros(len(self.actions), np.int8)
        mask[[self._numbers[move] for move in legal]] = 1
        return mask

    def move(self, action: object, legal: Sequence[Move]) -> Move:
        """Return the legal move that an action stands for. Raises MarketDayError."""
        number, allowed = action_number(action), {self._numbers[move]: move for move in legal}
        if number not in allowed:
            raise MarketDayError(
                f"Action {number} is not legal now: choose an index at which action_mask is 1."
            )
        return allowed[number]


encoding = lru_cache(maxsize=8)(Encoding)


def action_number(action: object) -> int:
    """Return the one whole number in a scalar, array, tensor or list. Raises MarketDayError."""
    value: Any = action
    with suppress(TypeError, ValueError, RuntimeError):  # The last is PyTorch's, for many numbers.
        while isinstance(value, list | tuple):
            (value,) = value
        # NumPy cannot convert a tensor that is on a GPU or has a gradient, but its item() works.
        value = (value if hasattr(value, "item") else np.asarray(value)).item()
        if isinstance(value, float) and value.is_integer():
            return int(value)
        if not isinstance(value, bool):
            return index(value)
    raise MarketDayError(
        f"An action must be one whole number, not the {type(action).__name__} {quoted(action)}."
    )


def feature_names(game: str, pack: str | PathLike[str] | None = None) -> list[str]:
    """The name of each number in an observation, in order. Raises MarketDayError."""
    cards = checked_pack(game, game_spec(game).seats[0], {}, None if pack is None else Path(pack))
    return list(encoding(cards).feature_names)
