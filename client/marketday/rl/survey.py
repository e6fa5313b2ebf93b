"""The actions and features of a game that brings none, derived from seeded random games."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, islice
from random import Random
from typing import Any, TypeVar

import attrs

from marketday.app.simulation import Simulation
from marketday_protocol.games import GAMES
from marketday_protocol.model import Event, Move, Pack, View

T = TypeVar("T")
_POSITIONS, _MOVES_A_GAME = 2000, 250
_MOST = 5000
"""Of more actions or features than this, only the commonest are kept."""
_NOT_FEATURES = attrs.fields_dict(View).keys() - {"seat", "round"}


class SurveyedLayout:
    """Has an action for each move that was legal, and a feature for each thing that was seen."""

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
