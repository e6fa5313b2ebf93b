"""What `arena` and `compare` print: their progress, and their results as text or JSON."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from json import dumps
from statistics import fmean

from attrs import asdict

from marketday_server.arena.bundle import same_files
from marketday_server.arena.compare import FALSE_DIFFERENCE, FALSE_SAME, MARGIN, Comparison
from marketday_server.arena.match import GameReport, Match
from marketday_server.arena.planning import MAX_GAMES
from marketday_server.arena.summary import ArenaResult, BotStanding, copies, summarise

_MOST_COLUMNS = 10
"""The head-to-head table has at most this many columns, so that it fits a terminal."""
_SWAMPING_RATIO = 20
_RARELY = f"A bot that is not gets this verdict at most {FALSE_DIFFERENCE:.0%} of the time."
_VERDICTS = {
    "better": f"The new bot is better. {_RARELY}",
    "worse": f"The new bot is worse. {_RARELY}",
    "same": f"The bots are the same, to within {0.5 - MARGIN:.0%} to {0.5 + MARGIN:.0%} of the "
    f"wins. Bots further apart get this verdict at most {FALSE_SAME:.0%} of the time.",
    None: "It was stopped before there was a verdict.",
}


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
        _print_columns(_head_to_head(result.bots, ranked))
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
