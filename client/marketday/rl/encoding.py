"""Views as numbers and moves as indexes, for training a policy and for playing it as a bot."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from operator import index
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from marketday.rl.survey import SurveyedLayout, in_order
from marketday_protocol.bot import Bot
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import GAMES, OWN_GAMES, Part, named_game
from marketday_protocol.model import Event, Move, Pack, View
from marketday_protocol.text import quoted
from marketday_server.engine.referee import checked_pack
from marketday_server.engine.rules import clockwise

Observation = dict[str, NDArray[Any]]
_LAYOUT = Part[Callable[[Pack], Any]]("marketday.games.{}.training", "TRAINING")
"""A game's own class in place of `SurveyedLayout`, with the same attributes and methods."""
SPARE_ACTIONS = 16


class Encoding:
    """One pack's actions and features. They are alike at every seat count, as a policy needs."""

    def __init__(self, pack: Pack) -> None:
        spec, self._pack = GAMES[pack.tag.name], pack
        self._layout = layout = (_LAYOUT.of(spec.name) or SurveyedLayout)(pack)
        self._most_seats = spec.seats[-1]
        self.actions: dict[Move, int] = {move: at for at, move in enumerate(layout.actions)}
        self.size = len(self.actions) + (0 if spec in OWN_GAMES else SPARE_ACTIONS)
        of_a_seat = ["taken", "to_move", *layout.seat_names]
        self.feature_names: list[str] = [
            *layout.table_names,
            *(f"seat+{gap}.{name}" for gap in range(self._most_seats) for name in of_a_seat),
        ]

    def __reduce__(self) -> tuple[object, ...]:
        return Encoding, (self._pack,)

    def observe(self, view: View, events: Sequence[Event], legal: Sequence[Move]) -> Observation:
        """Return the mask, and the features: the table's, then each seat's clockwise from this."""
        seats = [
            [1, seat in view.to_move, *self._layout.seat(view, seat)]
            for seat in clockwise(view.me, view.seats)
        ]
        empty = [0] * len(seats[0]) * (self._most_seats - view.seats)
        features = np.concatenate([self._layout.table(view, events), *seats, empty])
        observation = features.clip(0, 1).astype(np.float32)
        return {"observation": observation, "action_mask": self.mask(legal)}

    def mask(self, legal: Sequence[Move]) -> NDArray[np.int8]:
        mask = np.zeros(self.size, np.int8)
        mask[list(self._numbered(legal))] = 1
        return mask

    def moves(self, action: object, legal: Sequence[Move]) -> list[Move]:
        """Return the move that an action stands for, or those to choose among next.

        Raises MarketDayError.
        """
        number, allowed = action_number(action), self._numbered(legal)
        if number not in allowed:
            raise MarketDayError(
                f"Action {number} is not legal now: choose an index at which action_mask is 1."
            )
        return allowed[number]

    def _numbered(self, legal: Sequence[Move]) -> dict[int, list[Move]]:
        """Unforeseen moves take the spare actions in order. The last stands for all the rest."""
        numbered = {self.actions[move]: [move] for move in legal if move in self.actions}
        unforeseen = {move for move in legal if move not in self.actions}
        for number, move in enumerate(sorted(unforeseen, key=in_order), len(self.actions)):
            numbered.setdefault(min(number, self.size - 1), []).append(move)
        return numbered


encoding = lru_cache(maxsize=8)(Encoding)


class PolicyBot(Bot):
    """A trained policy as a bot. Write `act`, which is shown just what it was in training."""

    __events: tuple[Event, ...] = ()  # Set here, so that a subclass need not call our __init__.

    def act(self, observation: Observation) -> object:
        """Return an action at which `observation["action_mask"]` is 1."""
        raise NotImplementedError(f"{type(self).__name__} needs a method act(self, observation).")

    def saw(self, event: Event) -> None:
        self.__events += (event,)

    def move(self, view: View, legal: list[Move]) -> Move:
        code = encoding(view.pack)
        while True:
            legal = code.moves(self.act(code.observe(view, self.__events, legal)), legal)
            if len(legal) == 1:
                return legal[0]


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


def feature_names(game: str | PathLike[str], pack: str | PathLike[str] | None = None) -> list[str]:
    """Return the name of each number in an observation, in order. Raises MarketDayError."""
    spec = named_game(game)
    cards = checked_pack(spec.name, spec.seats[0], {}, None if pack is None else Path(pack))
    return list(encoding(cards).feature_names)
