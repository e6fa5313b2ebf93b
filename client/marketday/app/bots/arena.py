"""Running a match and printing its result, for `arena`, `compare` and Python programs."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from json import dumps
from pathlib import Path
from statistics import fmean

from attrs import asdict, astuple

from marketday.link.files import home, make_folder, save_record
from marketday.link.join_options import shell_command
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import named_game
from marketday_protocol.model import Scalar
from marketday_protocol.record import file_name
from marketday_protocol.text import clean
from marketday_server.arena import compare
from marketday_server.arena.cluster import play_on_cluster, same_files
from marketday_server.arena.compare import FALSE_DIFFERENCE, FALSE_SAME, MARGIN, Comparison
from marketday_server.arena.competition.export import SheetFiles
from marketday_server.arena.match import (
    ArenaResult,
    BotStanding,
    Forfeit,
    GameReport,
    Match,
    copies,
    scheduled_games,
    summarise,
)
from marketday_server.arena.planning import MAX_GAMES, plan_match
from marketday_server.arena.play import play_locally
from marketday_server.arena.runners.specs import BotArgument, as_argument
from marketday_server.engine.referee import TABLE

__all__ = ["ArenaResult", "run_arena"]

_FORFEITS_SHOWN = 3
"""A bot's forfeits are explained up to this many, each of another cause. The rest are counted."""
_MOST_COLUMNS = 10
"""The head-to-head table has at most this many columns, so that it fits a terminal."""
_SWAMPING_RATIO = 20
_UNPLAYED = "The games were too few for it to play."
_RARELY = f"A bot that is not gets this verdict at most {FALSE_DIFFERENCE:.0%} of the time."
_VERDICTS = {
    "better": f"The new bot is better. {_RARELY}",
    "worse": f"The new bot is worse. {_RARELY}",
    "same": f"The bots are the same, to within {0.5 - MARGIN:.0%} to {0.5 + MARGIN:.0%} of the "
    f"wins. Bots further apart get this verdict at most {FALSE_SAME:.0%} of the time.",
    None: "It was stopped before there was a verdict.",
}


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
                if bot.games
            ]
            unranked = [(bot.name, _UNPLAYED) for bot in result.bots if not bot.games]
            unranked += map(astuple, result.skipped)
            sheets.save(match.names, [report.result for report in reports], ranked, unranked)
    return result


def run_comparison(
    match: Match, folder: Path | None, workers: int | None
) -> Generator[Comparison, None, None]:
    """Yield how the two bots compare after each deal, up to a verdict. Raises MarketDayError."""
    with closing(play_locally(match, compare.paired_games(match), workers)) as played:
        yield from compare.comparisons(_recorded(match, compare.in_order(played), folder))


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


@contextmanager
def showing_match(games: int, json: bool) -> Iterator[Callable[[Match, GameReport], None]]:
    """Give a function to call after each game, and print the result however the match ends."""
    match: Match | None = None
    reports: list[GameReport] = []

    def on_game(its_match: Match, report: GameReport) -> None:
        nonlocal match
        match = its_match
        reports.append(report)
        show(len(reports))

    try:
        with progress_bar(games) as show:
            yield on_game
    finally:
        if match and json:
            print(dumps(asdict(summarise(match, reports))))
        elif match:
            _print_table(match, reports)


def print_comparison(match: Match, comparison: Comparison, json: bool) -> None:
    old, new = comparison.forfeits
    if json:
        fields = {key: getattr(comparison, key) for key in ("verdict", "games", "share")}
        print(dumps(fields | {"seed": match.seed, "forfeits": {"old": old, "new": new}}))
        return
    print(_heading(match, comparison.games))
    print(f"The new bot took {comparison.share:.1%} of the wins.")
    if old or new:
        print(f"Games with a forfeit: {old} by the old bot, {new} by the new.")
    print(_VERDICTS[comparison.verdict])


def _print_table(match: Match, reports: Sequence[GameReport]) -> None:
    result = summarise(match, reports, pooled=True)
    ranked = sorted(result.bots, key=lambda bot: bot.rank)
    rows = [_cells(bot) for bot in ranked]
    hidden = [] if match.round_robin else ["Games", "Rating"]
    hidden += [] if any(bot.forfeits for bot in ranked) else ["Forfeits"]
    hidden += ["Mean total" if _a_win_swamps_the_totals(reports) else "Mean place"]
    headings = [heading for heading in rows[0] if heading not in hidden]
    print(_heading(match, result.games), end="\n\n")
    _print_columns([headings, *([row[heading] for heading in headings] for row in rows)])
    if match.round_robin:
        print("\nHead to head: games that the row's bot won, and games that the column's won.\n")
        _print_columns(_head_to_head(result.bots, [bot for bot in ranked if bot.games]))
    for remark in _remarks(match, result, reports):
        print(f"\n{remark}")


def _heading(match: Match, games: int) -> str:
    return f"{match.game}, {match.seats} seats, {_count_games(games)}, seed {match.seed}"


def _count_games(games: int) -> str:
    return "1 game" if games == 1 else f"{games:,} games"


def _a_win_swamps_the_totals(reports: Sequence[GameReport]) -> bool:
    """Tell whether winners score so far above the rest that a mean would repeat the win rate."""
    won: list[int] = []
    lost: list[int] = []
    for game in (report.result for report in reports):
        for seat, total in enumerate(game.scores):
            (won if seat in game.winners else lost).append(abs(total))
    return bool(won and lost) and fmean(won) > _SWAMPING_RATIO * fmean(lost)


def _print_columns(lines: Sequence[Sequence[str]]) -> None:
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for name, *figures in lines:
        padding = " " * (widths[0] - cell_len(name))
        print("  ".join([name + padding, *map(str.rjust, figures, widths[1:])]).rstrip())


def _cells(bot: BotStanding) -> dict[str, str]:
    def figure(value: float | None, style: str) -> str:
        return "-" if value is None or not bot.games else format(value, style)

    reach = (bot.rating_high or 0) - (bot.rating or 0)
    return {
        "Bot": bot.name,
        "Games": f"{bot.games:,}",
        "Wins": figure(bot.win_rate, ".1%"),
        "95% interval": f"{bot.low:.1%} - {bot.high:5.1%}",
        "Rating": f"{figure(bot.rating, '.1f')} +/-{reach:.1f}" if bot.games else "-",
        "Mean total": figure(bot.mean_total, ",.0f"),
        "Mean place": figure(bot.mean_place, ".2f"),
        "ms a move": figure(bot.ms_per_move, ",.3f"),
        "Forfeits": f"{bot.forfeits:,}",
    }


def _head_to_head(bots: Sequence[BotStanding], ranked: Sequence[BotStanding]) -> list[list[str]]:
    index = {bot.name: at for at, bot in enumerate(bots)}
    columns = ranked[:_MOST_COLUMNS]

    def score(one: BotStanding, other: BotStanding) -> str:
        return (
            "" if one is other else f"{one.beat[index[other.name]]}-{other.beat[index[one.name]]}"
        )

    return [
        ["", *(str(bot.rank) for bot in columns)],
        *(
            [f"{bot.rank:2} {bot.name}", *(score(bot, other) for other in columns)]
            for bot in ranked
        ),
    ]


def _remarks(match: Match, result: ArenaResult, reports: Sequence[GameReport]) -> Iterator[str]:
    if result.skipped:
        yield "\n".join(f"{entry.name} was skipped: {entry.error}" for entry in result.skipped)
    if result.games < match.games:
        yield f"The match was stopped after {result.games:,} of {_count_games(match.games)}."
    if unwon := sum(not report.result.winners for report in reports):
        yield f"Nobody won {_count_games(unwon)}."
    advice = ": raise --games." if result.games == match.games < MAX_GAMES else "."
    if unplayed := sum(not bot.games for bot in result.bots):
        yield f"The games were too few for {unplayed} of the bots to play{advice}"
        return
    ranked = sorted(zip(result.bots, copies(match), strict=True), key=lambda pair: pair[0].rank)
    rivals = [(bot, group[0]) for bot, group in ranked if bot.forfeits < bot.games]
    if result.leader_is_clear or len(rivals) < 2 or unwon == result.games:
        return
    (first, one), (second, other) = rivals[:2]
    if same_files(match.bots[one], match.bots[other]):
        yield f"{first.name} and {second.name} are the same program."
    elif _level_on_every_deal(reports, one, other):
        yield f"{first.name} and {second.name} play alike: they scored the same on every deal."
    else:
        yield f"The games are too few to tell {first.name} and {second.name} apart{advice}"


def _level_on_every_deal(reports: Sequence[GameReport], one: int, other: int) -> bool:
    """Tell whether two bots got the same scores from the same seats, on a few deals or more."""
    scores: dict[int | None, Counter[tuple[int, ...]]] = {one: Counter(), other: Counter()}
    for game in (report.result for report in reports):
        for seat, bot in enumerate(game.lineup):
            if bot in scores:
                scores[bot][game.deal, seat, game.scores[seat], seat in game.winners] += 1
    return scores[one] == scores[other] and len({key[0] for key in scores[one]}) > 2


@contextmanager
def progress_bar(games: int | None) -> Iterator[Callable[[int], None]]:
    """Give a function that shows how many games have been played. Only a terminal gets a bar."""
    if not sys.stderr.isatty():
        yield lambda played: None
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    console = Console(stderr=True, soft_wrap=True)
    with progress.Progress("Games", *columns, console=console, transient=True) as bar:
        task = bar.add_task("", total=games)
        yield lambda played: bar.update(task, completed=played)
