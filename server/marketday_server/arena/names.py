"""A different name for each bot of a match."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count, takewhile
from os.path import abspath
from pathlib import Path

from marketday_protocol.text import tidy

_Parts = tuple[str, ...]


def told_apart(bots: Sequence[tuple[str, Path | None]]) -> list[str]:
    """Return the names of these (name, path) pairs, changed where two are the same.

    Namesakes get the part of their paths that differs. Copies get a number: steady, steady 2.
    """
    parts = [Path(abspath(path)).parts if path else () for _, path in bots]  # noqa: PTH100
    namesakes: dict[str, set[_Parts]] = defaultdict(set)
    for (name, _), own in zip(bots, parts, strict=True):
        namesakes[name].add(own)
    names: dict[str, None] = {}
    for (name, _), own in zip(bots, parts, strict=True):
        if own and len(namesakes[name]) > 1:
            name = _by_path(name, own, [path for path in namesakes[name] if path])
        choices = chain([name], (f"{name} {number}" for number in count(2)))
        names[next(choice for choice in choices if choice not in names)] = None
    return list(names)


def _by_path(name: str, own: _Parts, paths: Sequence[_Parts]) -> str:
    spare = min(map(len, paths)) - 1  # Each path keeps at least one part.
    start = min(_shared_start(paths), spare)
    shared_end = min(_shared_start([path[::-1] for path in paths]), spare - start)
    kept = own[start : len(own) - shared_end]
    # "bot" says nothing of whose it is, but 7a/ana needs its "ana".
    return tidy("/".join((*kept, name) if shared_end and name.lower() != "bot" else kept))


def _shared_start(paths: Sequence[_Parts]) -> int:
    """Return how many parts the paths have in common at their start."""
    return len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))))
