"""`marketday history`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from marketday.app.cli import flags
from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import clean

if TYPE_CHECKING:
    from marketday.presenter.services import PastGame

_SHOWN = 20


@click.command()
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(min=1),
    help=f"The newest N. Without it: {_SHOWN}, or all with --json.",
)
@click.option("--totals", is_flag=True, help="Only each name's games and wins, over all games.")
@flags.json
def history(limit: int | None, totals: bool, json: bool) -> None:
    """List the games finished on this machine, the newest first, and each name's totals."""
    from itertools import islice

    from marketday.app.history import past_games

    games = past_games()
    chosen = islice(games, limit or (None if json or totals else _SHOWN))
    if json:
        for line in _totals_as_json(chosen) if totals else map(_as_json, chosen):
            print(line)
    elif not (listed := list(chosen)):
        print("No game has been finished here yet. `marketday play` starts one.")
    else:
        if not totals:
            print(*map(_in_words, listed), "", sep="\n")
        print(*_totals_in_words(listed), sep="\n")
        if next(games, None):
            print("There are older ones: --limit N shows more, and --totals counts them all.")


def _totals_as_json(games: Iterable["PastGame"]) -> Iterator[str]:
    from json import dumps

    from attrs import asdict

    from marketday.presenter.history import name_totals

    return (dumps(asdict(total)) for total in name_totals(games))


def _totals_in_words(games: list["PastGame"]) -> Iterator[str]:
    from marketday.presenter.history import name_totals
    from marketday_protocol.text import clean

    yield f"Wins in {len(games):,} game{'s' * (len(games) > 1)}:"
    for total in name_totals(games):
        yield f"  {clean(total.name)}: {total.wins:,} of {total.games:,}"


def _as_json(game: "PastGame") -> str:
    from json import dumps

    from attrs import asdict

    fields = {key: getattr(game, key) for key in ("game", "table", "started", "seats", "totals")}
    return dumps(fields | asdict(game.result) | {"record": str(game.record)})


def _in_words(game: "PastGame") -> str:
    from datetime import datetime

    from marketday.presenter.table.result import bot_shares, scores_line
    from marketday_protocol.text import listed

    when = datetime.fromisoformat(game.started).astimezone()
    winners = listed([game.seats[seat] for seat in game.result.winners] or ["Nobody"], "and")
    scores = scores_line(game.game, game.seats, game.result)
    lines = (
        f"{when:%Y-%m-%d %H:%M}  {game.game} at {game.table}: {winners} won. {scores}",
        bot_shares(game.seats, game.bot_shares),
        str(game.record),
    )
    return "\n  ".join(filter(None, lines))


@click.command()
@flags.record_file
@flags.lang
@flags.plain
@click.option(
    "--html", metavar="OUT", type=flags.PATH, help="Write it as one page that any browser opens."
)
def replay(file: Path, plain: bool, html: Path | None) -> None:
    """Step through a recorded game, or have it told with --plain."""
    from marketday.app.cli.playing import wants_full_screen
    from marketday.app.services import LocalServices

    recorded = LocalServices().replay(file)
    if html:
        from marketday.link.storage.files import write_file
        from marketday.screens.web.replay import replay_page

        if html.exists() and html.samefile(file):
            raise MarketDayError("That is the record itself: give --html another file.")
        try:
            write_file(html, replay_page(recorded).encode())
        except OSError as error:
            raise MarketDayError(f"Cannot write {html}: {error.strerror}.") from None
    elif wants_full_screen(plain):
        from marketday.screens import tui

        tui.run_replay(recorded)
    else:
        from marketday.screens.plain.output import write
        from marketday.screens.plain.telling import replay_lines

        write(*replay_lines(recorded))


if TYPE_CHECKING:
    from marketday_protocol.analysis import Review


@click.command()
@click.argument("file", metavar="RECORD", type=flags.PATH, help="A game's record.")
@flags.json
@flags.lang
def review(file: Path, json: bool) -> None:
    """Find each player's costliest moves in a recorded game, and how much was luck."""
    import sys

    from marketday.app.services import LocalServices
    from marketday.screens.plain.output import write
    from marketday.screens.plain.telling import review_lines
    from marketday_protocol.analysis import Progress, Review
    from marketday_protocol.codec import to_json
    from marketday_server.engine import review as analysis

    replay = LocalServices().replay(file)
    shown = sys.stderr.isatty()
    with click.progressbar(length=len(replay.steps), file=sys.stderr, hidden=not shown) as bar:
        for step in analysis.review(replay.record):
            bar.update((step.done if isinstance(step, Progress) else len(replay.steps)) - bar.pos)
    assert isinstance(step, Review)
    if json:
        print(to_json(step))
        return
    write(*review_lines(step, replay))
    if not replay.record.terms.people:  # Only a bot's author has a use for the lines.
        _print_how_to_ask(step, file)


def _print_how_to_ask(review: "Review", file: Path) -> None:
    from marketday.app.bots.arena import shell_command

    if seats := [seat for seat in review.seats if seat.mistakes]:
        command = clean(shell_command("ask", "BOT", str(file)))
        print(f"\nTo ask a bot again: {command} --line N\nThe lines of the moves above:")
        for seat in seats:
            print(clean(f"  {seat.name}: {', '.join(str(each.line) for each in seat.mistakes)}"))


@click.command()
@flags.record_file
def verify(file: Path) -> None:
    """Check a record: its deal, its moves and every event."""
    from marketday.app.records import read_record_file
    from marketday.presenter.table.result import scores_line
    from marketday_protocol.record import Turn
    from marketday_protocol.text import listed
    from marketday_server.engine.referee import verify as checks

    record = read_record_file(file)
    checks.verify(record)
    terms, names, result = record.terms, record.names, checks.recorded_result(record)
    moves = sum(isinstance(item, Turn) for item in record.log)
    print(
        f"Verified: the deal matches its commitments, and all {moves} moves "
        f"and {len(record.log) - moves} events follow the rules of {terms.game}."
    )
    winners = [names[seat] for seat in result.winners]
    print(f"Won by {listed(winners or ['nobody'], 'and')}.", scores_line(terms.game, names, result))
    added = [name for name, value in zip(terms.seats, record.proof.values, strict=True) if value]
    print(f"The deal's randomness came from {listed(['the server', *added], 'and')}.")
