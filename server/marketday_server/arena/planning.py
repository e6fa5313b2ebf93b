"""Turning a command's arguments into a match that can be played."""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, count, takewhile
from os.path import abspath
from pathlib import Path
from random import randrange

from attrs import evolve

from marketday_protocol.bot_runner import BotRunner
from marketday_protocol.deal import utc_now
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Pack, Scalar
from marketday_protocol.options import house_rules, settle_options
from marketday_protocol.text import tidy
from marketday_server.arena.competition.schedule import MAX_ENTRANTS
from marketday_server.arena.match import Match
from marketday_server.arena.play import cores
from marketday_server.arena.runners.runner import check_time_limit, open_runner
from marketday_server.arena.runners.specs import (
    BotArgument,
    BotSpec,
    CommandSpec,
    FileSpec,
    HouseSpec,
    parse_bot,
    with_zip_names,
)
from marketday_server.arena.runners.submissions import Skipped, submissions_in
from marketday_server.engine.referee import checked_pack
from marketday_server.engine.rules import rules_of

MAX_GAMES = 1_000_000
_Parts = tuple[str, ...]


def plan_match(
    game: str,
    bots: Sequence[BotArgument | BotSpec],
    *,
    seats: int | None,
    games: int,
    seed: int | None,
    options: Mapping[str, Scalar],
    pack: Pack | Path | None,
    time_limit: float,
    records: bool,
    outputs: Collection[Path | None] = (),
) -> Match:
    """Check the arguments, and try to load each submission. Raises MarketDayError.

    `outputs` are the files and folders that the match will write, which are no submissions.
    """
    rules = rules_of(game)
    parsed = list(map(parse_bot, bots))
    if not 1 <= games <= MAX_GAMES:
        raise MarketDayError(f"Set --games to a number from 1 to {MAX_GAMES:,}, not {games}.")
    check_time_limit(time_limit)
    specs, from_folders, skipped = _entrants(parsed, time_limit, [*filter(None, outputs)])
    most = rules.spec.seats[-1]
    if len(specs) < 2:
        errors = [f"{entry.name} was skipped: {entry.error}" for entry in skipped]
        raise MarketDayError(
            "\n".join([*errors, "Name at least two bots, as in: mybot.py steady."])
        )
    if seats is None and len(specs) > most and not from_folders:
        raise MarketDayError(
            f"This game has at most {most} seats: for {len(specs)} bots, add --seats {most} "
            "to play a round robin."
        )
    if seats is None:
        seats = len(specs) if len(specs) <= most else rules.spec.seat_count()
    elif len(specs) + len(skipped) < seats <= most:
        raise MarketDayError(f"Name a bot for each of the {seats} seats, or leave out --seats.")
    elif seats <= most:
        seats = min(seats, len(specs))  # A skipped submission leaves no seat empty.
    return Match(
        game=rules.spec.name,
        bots=tuple(specs),
        from_folders=from_folders,
        skipped=skipped,
        seats=seats,
        games=games,
        seed=randrange(1_000_000) if seed is None else seed,
        options=house_rules(settle_options(rules.spec, seats, options)),
        pack=checked_pack(game, seats, options, pack),
        time_limit=time_limit,
        records=records,
        id=os.urandom(3).hex(),
        started=utc_now(),
    )


def _entrants(
    parsed: Sequence[BotSpec | Path], time_limit: float, outputs: Collection[Path]
) -> tuple[list[BotSpec], frozenset[int], tuple[Skipped, ...]]:
    """Return the bots that play, the indexes of those from folders, and those left out."""
    folders = [bot for bot in parsed if isinstance(bot, Path)]
    named = {*folders, *(bot.path for bot in parsed if isinstance(bot, FileSpec))}
    found: list[tuple[BotSpec | Skipped, Path | None, bool]] = []
    for bot in parsed:
        if isinstance(bot, Path):
            handed_in = submissions_in(bot, named, len(folders) > 1, outputs)
            found += [(entry, path, True) for path, entry in handed_in.items()]
        else:
            file = bot.path if isinstance(bot, FileSpec) else None
            found.append((bot, bot.script if isinstance(bot, CommandSpec) else file, False))
    own = sum(not isinstance(entry, HouseSpec | Skipped) for entry, *_ in found)
    if own > MAX_ENTRANTS:
        raise MarketDayError(f"A match takes at most {MAX_ENTRANTS} bots of your own, not {own}.")
    names = _unique_names([(entry.name, path) for entry, path, _ in found])
    tried = iter(_try_loading([entry for entry, _, in_folder in found if in_folder], time_limit))
    specs: list[BotSpec] = []
    from_folders, skipped = set(), []
    for name, (entry, _, in_folder) in zip(names, found, strict=True):
        entry = next(tried) if in_folder else entry
        if isinstance(entry, Skipped):
            skipped.append(Skipped(name, entry.error))
            continue
        if in_folder:
            from_folders.add(len(specs))
        specs.append(evolve(entry, name=name))
    return specs, frozenset(from_folders), tuple(skipped)


def _try_loading(found: Sequence[BotSpec | Skipped], time_limit: float) -> list[BotSpec | Skipped]:
    """Return the same entries, with a Skipped in place of each that fails to load."""
    runners: list[BotRunner] = []

    def load(entry: BotSpec | Skipped) -> BotSpec | Skipped:
        if isinstance(entry, Skipped):
            return entry
        runners.append(runner := open_runner(entry, time_limit))
        try:
            runner.load()
        except MarketDayError as error:
            return Skipped(entry.name, with_zip_names(str(error)))
        finally:
            runner.close()
        return entry

    threads = ThreadPoolExecutor(cores())
    try:
        return list(threads.map(load, found))
    finally:  # After Ctrl-C, an import that hangs must not be waited for.
        threads.shutdown(wait=False, cancel_futures=True)
        for runner in runners:
            runner.interrupt()


def _unique_names(bots: Sequence[tuple[str, Path | None]]) -> list[str]:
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
