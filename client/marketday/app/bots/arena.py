"""Running a match, for `marketday arena`, `marketday compare` and Python programs."""

import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from attrs import astuple

from marketday.link.join_options import shell_command
from marketday.link.storage.files import home
from marketday.link.storage.records import make_folder, save_record
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import named_game
from marketday_protocol.model import Scalar
from marketday_protocol.record import file_name
from marketday_protocol.text import clean
from marketday_server.arena.cluster import play_on_cluster
from marketday_server.arena.compare import Comparison, comparisons, in_order, paired_games
from marketday_server.arena.competition.export import (
    SheetFiles,
)
from marketday_server.arena.match import Forfeit, GameReport, Match, scheduled_games
from marketday_server.arena.planning import plan_match
from marketday_server.arena.pool import play_locally
from marketday_server.arena.runners.specs import BotArgument, as_argument
from marketday_server.arena.summary import ArenaResult, summarise
from marketday_server.engine.referee import TABLE

__all__ = ["ArenaResult", "run_arena", "run_comparison"]

_FORFEITS_SHOWN = 3
"""A bot's forfeits are explained up to this many, each of another cause. The rest are counted."""


def run_arena(
    game: str | os.PathLike[str],
    bots: Sequence[BotArgument],
    *,
    seats: int | None = None,
    games: int = 200,
    seed: int | None = None,
    options: Mapping[str, Scalar] | None = None,
    pack: str | os.PathLike[str] | None = None,
    record: str | os.PathLike[str] | None = None,
    csv: str | os.PathLike[str] | None = None,
    standings: str | os.PathLike[str] | None = None,
    time_limit: float = 5,
    workers: int | None = None,
    scheduler: str | None = None,
    _on_game: Callable[[Match, GameReport], None] = lambda match, report: None,
) -> ArenaResult:
    """Do what `marketday arena` does. Forfeits are explained on stderr. Raises MarketDayError.

    A bot may also be a subclass of Bot or a function that makes one. The match is then played in
    this process, on one core, and such a bot is not stopped if it never answers.
    """
    if isinstance(bots, str | os.PathLike):
        raise MarketDayError('Give the bots as a list, as in ["mybot.py", "steady"].')
    if scheduler is not None and workers is not None:
        raise MarketDayError("Leave out --workers: with --scheduler, the cluster's own are used.")
    folder, *files = [None if path is None else Path(path) for path in (record, csv, standings)]
    match = plan_match(
        named_game(game).name,
        bots,
        seats=seats,
        games=games,
        seed=seed,
        options=options or {},
        pack=None if pack is None else Path(pack),
        time_limit=time_limit,
        records=record is not None,
        outputs=[folder, *files],
    )
    sheets, reports = SheetFiles(*files), []
    if scheduler is None:
        played = play_locally(match, scheduled_games(match), workers)
    else:
        played = play_on_cluster(match, scheduled_games(match), scheduler)
    try:
        with closing(played):
            for report in _recorded(match, played, folder):
                reports.append(report)
                _on_game(match, report)
    finally:
        if reports:  # A match that was cut short still tells something.
            result = summarise(match, reports)
            ranked = [
                (bot.rank, bot.name, bot.games, bot.win_rate * bot.games, bot.forfeits)
                for bot in result.bots
            ]
            sheets.save(
                match.names,
                [report.result for report in reports],
                ranked,
                map(astuple, result.skipped),
            )
    return result


def run_comparison(
    match: Match, folder: Path | None, workers: int | None
) -> Generator[Comparison, None, None]:
    """Yield how the two bots compare after each deal, up to a verdict. Raises MarketDayError."""
    with closing(play_locally(match, paired_games(match), workers)) as played:
        yield from comparisons(_recorded(match, in_order(played), folder))


def _recorded(
    match: Match, reports: Iterable[GameReport], folder: Path | None
) -> Iterator[GameReport]:
    """Pass reports on, after saving their records and explaining forfeits on stderr."""
    if folder:
        make_folder(folder)
    explained: dict[str | None, set[str]] = {}
    for report in reports:
        path = _save_record(match, report, folder) if folder else None
        for forfeit in report.forfeits:
            bot = match.bots[report.bot_in(forfeit.seat)]
            faults = explained.setdefault(as_argument(bot) or bot.name, set())
            if (fault := _cause(forfeit)) not in faults and (
                len(faults) < _FORFEITS_SHOWN or forfeit.dropped
            ):
                faults.add(fault)
                lines = _explanation(match, report, forfeit, path)
                print(*map(clean, lines), "", sep="\n", file=sys.stderr)
        yield report._replace(record=None) if report.record else report


def _cause(forfeit: Forfeit) -> str:
    """Return a key that is the same for forfeits that probably have one cause."""
    places = [line for line in forfeit.traceback.splitlines() if line.startswith("  File ")]
    return "dropped" if forfeit.dropped else [forfeit.reason.partition(" ")[0], *places][-1]


def _explanation(
    match: Match, report: GameReport, forfeit: Forfeit, path: Path | None
) -> list[str]:
    bot, number = match.bots[report.bot_in(forfeit.seat)], report.result.number + 1
    if forfeit.dropped:
        return [f"{bot.name} forfeits the rest of its games: it {forfeit.reason}."]
    lines = [
        f"{bot.name} forfeits game {number}, in seat {forfeit.seat} "
        f"at move {forfeit.moves + 1}: it {forfeit.reason}.",
        *forfeit.traceback.splitlines(),
    ]
    try:
        file = str(path or _save_record(match, report, home() / "forfeits"))
    except MarketDayError as error:
        return [*lines, str(error)]
    if forfeit.line and (argument := as_argument(bot)):
        lines.append(f"Ask it again: {shell_command('ask', argument, file)} --line {forfeit.line}")
    return [*lines, f"Watch it: {shell_command('replay', file)}"]


def _save_record(match: Match, report: GameReport, folder: Path) -> Path:
    name = file_name(match.started, match.game, TABLE, match.game_id(report.result.number))
    assert report.record is not None
    return save_record(folder, name, report.record)
