"""Views as numbers and moves as indexes, for training a policy and for playing it as a bot."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import cycle, islice
from operator import index
from os import PathLike
from pathlib import Path
from random import Random
from typing import Any, TypeVar

import attrs
import numpy as np
from numpy.typing import NDArray

from marketday.app.simulation import Simulation
from marketday_protocol.bot import Bot
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import GAMES, OWN_GAMES, Part, named_game
from marketday_protocol.model import Event, Move, Pack, View
from marketday_protocol.text import quoted
from marketday_server.engine.referee import checked_pack
from marketday_server.engine.rules import clockwise

T = TypeVar("T")
_POSITIONS, _MOVES_A_GAME = 2000, 250
_MOST = 5000
"""The most actions or features that a game gets. Past it, only the commonest are kept."""
_NOT_FEATURES = attrs.fields_dict(View).keys() - {"seat", "round"}
Observation = dict[str, NDArray[Any]]
_LAYOUT = Part[Callable[[Pack], Any]]("marketday.games.{}.training", "TRAINING")
"""A game's own class in place of `SurveyedLayout`, with the same attributes and methods."""
SPARE_ACTIONS = 16


class SurveyedLayout:
    """The actions and features of a game that brings none, derived from seeded random games.

    There is an action for each move that was legal, and a feature for each thing that was seen.
    """

    def __init__(self, pack: Pack) -> None:
        positions = list(islice(_random_positions(pack.tag.name), _POSITIONS))
        views = [view for view, _, _ in positions]
        self.actions = _commonest(legal for _, _, legal in positions)
        sizes: dict[str, list[int]] = {
            name: [len(v) if isinstance(v := getattr(view, name), tuple) else -1 for view in views]
            for name in attrs.fields_dict(type(views[0])).keys() - _NOT_FEATURES
        }
        self._by_seat = {name for name in sizes if sizes[name] == [view.seats for view in views]}
        self._shared = sizes.keys() - self._by_seat
        self._boards = {name for name in self._shared if len(set(sizes[name])) == 1}
        self._table = _ranges([self._of_table(view, events) for view, events, _ in positions])
        self._seat = _ranges([self._of_seat(v, seat) for v in views for seat in range(v.seats)])
        self.table_names, self.seat_names = list(self._table), list(self._seat)

    def table(self, view: View, events: Sequence[Event]) -> list[float]:
        return _scaled(self._of_table(view, events), self._table)

    def seat(self, view: View, seat: int) -> list[float]:
        return _scaled(self._of_seat(view, seat), self._seat)

    def _of_table(self, view: View, events: Sequence[Event]) -> Counter[str]:
        found = Counter[str]()
        for name in sorted(self._shared):
            _count(found, name, getattr(view, name), by_place=name in self._boards)
        for event in events:
            _count(found, f"seen.{event.tag.name}", event, in_pile=True)
        return found

    def _of_seat(self, view: View, seat: int) -> Counter[str]:
        found = Counter[str]()
        for name in sorted(self._by_seat):
            _count(found, name, getattr(view, name)[seat])
        return found


def in_order(thing: object) -> list[Any]:
    """Return a key that sorts moves or names alike in every process, with 9 before 10."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", str(thing)))]


def _commonest(samples: Iterable[Iterable[T]]) -> list[T]:
    counts = Counter(thing for sample in samples for thing in sample)
    return sorted([thing for thing, _ in counts.most_common(_MOST)], key=in_order)


def _random_positions(game: str) -> Iterator[tuple[View, tuple[Event, ...], list[Move]]]:
    """Yield the view, the events and the legal moves of each decision, at every table size."""
    for seed, seats in zip(range(_POSITIONS), cycle(GAMES[game].seats)):
        table, rng = Simulation.new(game, seats, seed), Random(seed)
        events = table.earlier_events
        for _ in range(_MOVES_A_GAME):
            if table.result:
                break
            seat = table.to_move[0]
            legal = sorted(table.legal(seat), key=str)
            yield table.view(seat), events, legal
            events += table.play(seat, rng.choice(legal))


def _count(
    found: Counter[str], name: str, value: Any, *, by_place: bool = False, in_pile: bool = False
) -> None:
    """Add a value's features. A tuple is a board with places, or a pile whose items are counted."""
    if isinstance(value, tuple):
        for at, item in enumerate(value):
            place = f"{name}.{at}" if by_place else name
            _count(found, place, item, by_place=by_place, in_pile=not by_place)
    elif attrs.has(type(value)):
        for key, item in attrs.asdict(value, recurse=False).items():
            _count(found, f"{name}.{key}", item, in_pile=in_pile)
    elif type(value) is int and not in_pile:
        found[name] += value
    elif value is not None and value is not False:
        found[name if value is True else f"{name}={value}"] += 1


def _ranges(samples: list[Counter[str]]) -> dict[str, tuple[int, int]]:
    """Return each feature's least and greatest value, taking in 0, which stands for nothing."""
    values: dict[str, set[int]] = defaultdict(lambda: {0})
    for sample in samples:
        for name, value in sample.items():
            values[name].add(value)
    return {name: (min(values[name]), max(values[name])) for name in _commonest(samples)}


def _scaled(found: Counter[str], ranges: dict[str, tuple[int, int]]) -> list[float]:
    return [(found[name] - low) / (high - low or 1) for name, (low, high) in ranges.items()]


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
