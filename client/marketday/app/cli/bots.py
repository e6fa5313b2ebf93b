"""`marketday bot`."""

import os
import sys
from contextlib import closing, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import click

from marketday.app.cli import flags
from marketday_protocol.errors import MarketDayError

if TYPE_CHECKING:
    from marketday.app.bots.player import Result


@click.command()
@click.argument("bot", help=flags.BOT_HELP)
@flags.where_to_play
@click.option("--games", metavar="K", default=1, help="Play this many games.")
@flags.name
@flags.password
@flags.record
@click.option(
    "--time-limit",
    metavar="SECONDS",
    type=float,
    help="Forfeit a game after a move this slow. By default 10 for run:COMMAND, and else none.",
)
@flags.json
def bot(
    bot: str,
    address: str | None,
    table: str | None,
    enter: str | None,
    game: str | None,
    seats: int | None,
    new: bool,
    bots: int | None,
    games: int,
    option: tuple[str, ...],
    name: str | None,
    password: str,
    record: Path | None,
    time_limit: float | None,
    json: bool,
) -> None:
    """Seat a bot at a live table."""
    import asyncio
    import sys
    from contextlib import aclosing, redirect_stdout

    from marketday.app.bots.live import house_bots, play_games, running_bot, table_name
    from marketday.app.cli.streams import log_to_stderr
    from marketday.link.join_options import JoinOptions
    from marketday_protocol.games import game_spec
    from marketday_protocol.options import parse_options
    from marketday_protocol.tournaments import Forfeited
    from marketday_server.arena.runners.opening import in_this_process
    from marketday_server.arena.runners.submissions import one_bot

    if enter is not None and table is not None:
        raise MarketDayError("A tournament has its own tables: leave out --table.")
    log_to_stderr("marketday.bot", verbose=True)
    where = JoinOptions(
        address=address,
        password=password,
        table=table if enter is None else enter,
        enter=enter is not None,
        game=game and game_spec(game).name,
        seats=seats,
        new=new,
        bots=house_bots(bots or 0, seats),
        options=parse_options(option),
    )
    out = sys.stdout
    record = record and record.absolute()  # A submission runs in its own folder.

    async def play() -> list[bool]:
        """For each game, whether the bot forfeited it."""
        spec = one_bot(bot)
        if not time_limit:  # Only a bot that may have to be stopped needs a second process.
            spec = in_this_process(spec)
        forfeits, shown_name = [], name or table_name(spec)
        async with (
            running_bot(spec, time_limit) as runner,
            aclosing(play_games(runner, shown_name, where, games, record)) as results,
        ):
            async for result in results:
                forfeits.append(isinstance(result, Forfeited) or result.forfeited)
                if not isinstance(result, Forfeited):
                    print(
                        _result_as_json(result) if json else _result_in_words(result),
                        file=out,
                        flush=True,
                    )
        return forfeits

    # What the bot itself prints must not get in among the JSON.
    with redirect_stdout(sys.stderr if json else out):
        if any(forfeits := asyncio.run(play())):
            raise MarketDayError(
                f"The bot forfeited {sum(forfeits)} of {len(forfeits)}: mend what is shown above."
            )


def _result_as_json(result: "Result") -> str:
    from json import dumps

    keys = ("game", "table", "seat", "winners", "totals", "forfeited", "timed_out")
    return dumps({key: getattr(result, key) for key in keys})


def _result_in_words(result: "Result") -> str:
    outcome = "won" if result.seat in result.winners else "lost" if result.winners else "drew"
    if result.forfeited:
        outcome = "forfeited, and a house bot finished the game"
    elif result.timed_out:
        outcome += f", and the clock made {result.timed_out} of its moves"
    totals = " / ".join(f"{total:,}" for total in result.totals)
    return f"{result.game} at {result.table}: seat {result.seat} {outcome}. Totals: {totals}."


@click.command()
@flags.game
@click.argument(
    "bots",
    nargs=-1,
    required=True,
    metavar="BOT...",
    help=f"Two or more, or a folder or a zip of them. {flags.BOT_HELP}",
)
@flags.seats
@click.option(
    "--games", metavar="K", default=200, show_default=True, help="How many games to play."
)
@flags.seed
@flags.option
@flags.pack
@flags.record
@flags.csv
@flags.standings
@flags.time_limit
@flags.workers
@click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")
@flags.json
def arena(
    game: str,
    bots: tuple[str, ...],
    seats: int | None,
    games: int,
    seed: int | None,
    option: tuple[str, ...],
    pack: Path | None,
    record: Path | None,
    csv: Path | None,
    standings: Path | None,
    time_limit: float,
    workers: int | None,
    scheduler: str | None,
    json: bool,
) -> None:
    """Play a match between bots, without a network.

    Each bot has a seat. With fewer --seats than bots, they play a round robin and are rated.
    """
    from marketday.app.bots.arena import export, logged, play
    from marketday.app.bots.arena_output import print_json, print_table, progress
    from marketday_protocol.options import parse_options
    from marketday_protocol.text import listed
    from marketday_server.arena.competition.export import check_sheet_files
    from marketday_server.arena.match import scheduled_games
    from marketday_server.arena.planning import plan_match
    from marketday_server.arena.summary import summarise

    match = plan_match(
        game,
        bots,
        seats=seats,
        games=games,
        seed=seed,
        options=parse_options(option),
        pack=pack,
        time_limit=time_limit,
        records=record is not None,
        outputs=[record, csv, standings],
    )
    check_sheet_files(csv, standings)
    reports = []
    try:
        with (
            closing(play(match, scheduled_games(match), workers, scheduler)) as played,
            progress(match.games) as advance,
        ):
            for report in logged(match, played, record):
                reports.append(report)
                advance()
    except KeyboardInterrupt:
        raise click.Abort from None
    finally:
        if reports:  # A match that was cut short still tells something.
            result = summarise(match, reports)
            try:
                export(match, reports, result, csv, standings)
            finally:
                if json:
                    print_json(result)
                else:
                    print_table(match, reports)
    if failed := [bot.name for bot in result.bots if 0 < bot.games == bot.forfeits]:
        raise MarketDayError(f"{listed(failed, 'and')} forfeited every game.")


if TYPE_CHECKING:
    from marketday_server.arena.compare import Comparison
    from marketday_server.arena.match import Match


@click.command()
@flags.game
@click.argument("old", help=flags.BOT_HELP)
@click.argument("new", help="The bot to judge, named in the same way.")
@flags.seats
@flags.seed
@flags.option
@flags.pack
@flags.record
@flags.time_limit
@flags.workers
@flags.json
def compare(
    game: str,
    old: str,
    new: str,
    seats: int | None,
    seed: int | None,
    option: tuple[str, ...],
    pack: Path | None,
    record: Path | None,
    time_limit: float,
    workers: int | None,
    json: bool,
) -> None:
    """Tell whether a new bot is better than an old one.

    They share a table, of four seats by default, and play each deal from both sides until the
    verdict is sure: better, worse or same.
    """
    from marketday.app.bots.arena import logged, play
    from marketday.app.bots.arena_output import progress
    from marketday_protocol.options import parse_options
    from marketday_server.arena import compare as comparing
    from marketday_server.arena.runners.submissions import one_bot

    match = comparing.plan_comparison(
        game,
        one_bot(old),
        one_bot(new),
        seats=seats,
        seed=seed,
        options=parse_options(option),
        pack=pack,
        time_limit=time_limit,
        records=record is not None,
    )
    latest = comparing.Comparison()
    try:
        with (
            closing(play(match, comparing.paired_games(match), workers)) as played,
            progress(None) as advance,
        ):
            reports = logged(match, comparing.in_order(played), record)
            for comparison in comparing.comparisons(reports):
                latest = comparison
                advance()
                advance()
    except KeyboardInterrupt:
        raise click.Abort from None
    finally:
        if latest.games:
            print(
                _comparison_as_json(match, latest) if json else _comparison_in_words(match, latest)
            )
    for side, forfeits in zip(("old", "new"), latest.forfeits, strict=True):
        if forfeits == latest.games:
            raise MarketDayError(f"The {side} bot forfeited every game.")


def _comparison_as_json(match: "Match", comparison: "Comparison") -> str:
    from json import dumps

    old, new = comparison.forfeits
    fields = {key: getattr(comparison, key) for key in ("verdict", "games", "share")}
    return dumps(fields | {"seed": match.seed, "forfeits": {"old": old, "new": new}})


def _comparison_in_words(match: "Match", comparison: "Comparison") -> str:
    from marketday.app.bots.arena_output import count_games
    from marketday_server.arena.compare import FALSE_DIFFERENCE, FALSE_SAME, MARGIN

    rarely = f"A bot that is not gets this verdict at most {FALSE_DIFFERENCE:.0%} of the time."
    verdicts = {
        "better": f"The new bot is better. {rarely}",
        "worse": f"The new bot is worse. {rarely}",
        "same": f"The bots are the same, to within {0.5 - MARGIN:.0%} to {0.5 + MARGIN:.0%} of the "
        f"wins. Bots further apart get this verdict at most {FALSE_SAME:.0%} of the time.",
        None: "It was stopped before there was a verdict.",
    }
    old, new = comparison.forfeits
    games = count_games(comparison.games)
    return "\n".join(
        [
            f"{match.game}, {match.seats} seats, {games}, seed {match.seed}",
            f"The new bot took {comparison.share:.1%} of the wins.",
            *(
                [f"Games with a forfeit: {old} by the old bot, {new} by the new."]
                if old or new
                else []
            ),
            verdicts[comparison.verdict],
        ]
    )


@click.command()
@click.argument("bot", help=flags.BOT_HELP)
@click.argument("record", type=flags.PATH, help="A game's record.")
@click.option(
    "--line", metavar="N", type=int, required=True, help="The line of the move, counted from 1."
)
@flags.json
def ask(bot: str, record: Path, line: int, json: bool) -> None:
    """Ask a bot what it would play in place of a recorded move.

    It is first taken through its earlier moves, with the random numbers that it had. It runs in
    the foreground, where breakpoint() works.
    """
    if os.environ.get("PYTHONHASHSEED") != "0":
        sys.exit(_run_with_the_arenas_hashes())

    from json import dumps

    from marketday.app.bots import ask as asking
    from marketday.app.records import read_record_file, replay_steps
    from marketday_protocol.bot_runner import BotFailure
    from marketday_protocol.codec import as_dict
    from marketday_protocol.text import clean
    from marketday_server.arena.runners.opening import in_this_process
    from marketday_server.arena.runners.submissions import one_bot

    spec, game = one_bot(bot), read_record_file(record)
    replay_steps(game)
    # What the bot itself prints must not get in among the JSON.
    with redirect_stdout(sys.stderr if json else sys.stdout):
        answer = asking.ask(in_this_process(spec), game, line)
    played, decision = answer.played, answer.decision
    if answer.doubt:
        print(clean(answer.doubt), file=sys.stderr)
    if isinstance(decision, BotFailure):
        raise MarketDayError("\n".join(map(clean, f"{spec.name} {decision}".splitlines())))
    if json:
        print(dumps({"move": as_dict(decision.move), "note": decision.note or None}))
        return
    player = f"{game.names[played.seat]} (seat {played.seat})"
    if played.timed_out or played.by in ("stand_in", "auto"):
        player = f"{'the clock' if played.timed_out else 'a house bot'}, for {player},"
    for who, move, note in (
        (f"On line {line}, {player} played", played.move, played.note),
        (f"{spec.name} would play", decision.move, decision.note),
    ):
        print(f"{who} {move!r}{f', and noted: {note}' if note else '.'}")


def _run_with_the_arenas_hashes() -> int:
    """Run this command anew, so that a bot walks through a set in the order that it did there."""
    import signal
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the bot's debugger.
    command = [sys.executable, "-P", "-m", "marketday", *sys.argv[1:]]
    return subprocess.call(command, env=os.environ | {"PYTHONHASHSEED": "0"})
