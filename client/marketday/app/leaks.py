"""Finds a secret in a game's public view or in its events.

A game's `imagine` states what a spectator does not know. So a public value that always agrees with
some place in the true hidden part, and often disagrees with that place in a guess, gives it away.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Event, View
from marketday_server.engine.rules import State

Path = tuple[str | int, ...]
_SURE = 20
"""An honest guess is as good as the truth, so the odds of losing this often in a row are 2**-20."""
_COMMON_FIELDS = View.__match_args__


class Leaks:
    """The evidence so far, from many positions of one game."""

    def __init__(self) -> None:
        self._suspects: dict[Path, set[Path]] = {}
        """By public value, the hidden places that it has always agreed with."""
        self._wrong_guesses: Counter[tuple[Path, Path]] = Counter()

    def look(
        self,
        before: State[Any, Any] | None,
        state: State[Any, Any],
        guess: State[Any, Any],
        events: Sequence[Event],
        mover: int | None,
    ) -> None:
        """Weigh what a move has just made public. Raises MarketDayError once a leak is sure."""
        old = set(_public_values(before.public)) if before else set()
        news = [(mover, [each for each in _public_values(state.public) if each not in old])]
        for event in events:
            news.append((getattr(event, "seat", mover), [*_values(event, (type(event).__name__,))]))
        for seat, values in news:
            true, guessed = _places(state.hidden, seat), _places(guess.hidden, seat)
            for path, value in values:
                suspects = self._suspects.setdefault(path, set(true[value]))
                suspects &= true[value]
                for place in sorted(suspects - guessed[value], key=lambda at: (-len(at), str(at))):
                    self._wrong_guesses[path, place] += 1
                    if self._wrong_guesses[path, place] == _SURE:
                        raise MarketDayError(
                            f"A secret leaks: everyone sees {_written(path)}, and it gives away "
                            f"{_written(place)}. If the players are meant to know that, "
                            "`imagine` must keep to it."
                        )


def _public_values(view: View) -> Iterator[tuple[Path, object]]:
    own = {name: value for name, value in vars(view).items() if name not in _COMMON_FIELDS}
    return _values(own, ("view",))


def _places(hidden: object, seat: int | None) -> defaultdict[object, set[Path]]:
    """Return, by value, the places in a hidden part that are that value or hold it."""
    places: defaultdict[object, set[Path]] = defaultdict(set)
    for path, value in _values(hidden, ("hidden",)):
        first_index = next((at for at, step in enumerate(path) if type(step) is int), 0)
        for end in range(1, len(path) + 1):
            places[value].add(path[:end])
            if end > first_index and path[first_index] == seat:
                places[value].add((*path[:first_index], "[seat]", *path[first_index + 1 : end]))
    return places


def _values(thing: Any, path: Path) -> Iterator[tuple[Path, object]]:
    """Yield the numbers and texts in a thing, with their paths. A 0 or "" often means nothing."""
    if isinstance(thing, int | float | str):
        if thing:
            yield path, thing
    elif isinstance(thing, tuple | list | set | frozenset):
        for at, item in enumerate(thing):
            yield from _values(item, (*path, at))
    elif isinstance(thing, Mapping):
        for key, item in thing.items():
            yield from _values(item, (*path, key if type(key) is int else f".{key}"))
    else:
        for name in getattr(thing, "__match_args__", ()):
            yield from _values(getattr(thing, name), (*path, f".{name}"))


def _written(path: Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else step for step in path)
