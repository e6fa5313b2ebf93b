"""The commands for finished games: `history`, `replay`, `review` and `verify`."""

import sys
from pathlib import Path

import click

from marketday.app.cli import flags
from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import clean, listed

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
    from json import dumps

    from attrs import asdict

    from marketday.app.history import game_as_dict, game_in_words, past_games
    from marketday.presenter.table.result import name_totals

    games = past_games()
    chosen = islice(games, limit or (None if json or totals else _SHOWN))
    if json:
        for fields in map(asdict, name_totals(chosen)) if totals else map(game_as_dict, chosen):
            print(dumps(fields))
    elif not (shown := list(chosen)):
        print("No game has been finished here yet. `marketday play` starts one.")
    else:
        if not totals:
            print(*map(game_in_words, shown), "", sep="\n")
        print(f"Wins in {len(shown):,} game{'s' * (len(shown) > 1)}:")
        for total in name_totals(shown):
            print(f"  {clean(total.name)}: {total.wins:,} of {total.games:,}")
        if next(games, None):
            print("There are older ones: --limit N shows more, and --totals counts them all.")


@click.command()
@flags.record_file
@flags.lang
@flags.plain
@click.option(
    "--html", metavar="OUT", type=flags.PATH, help="Write it as one page that any browser opens."
)
def replay(file: Path, plain: bool, html: Path | None) -> None:
    """Step through a recorded game, or have it told with --plain."""
    from marketday.app.client import wants_full_screen
    from marketday.app.services import LocalServices

    if html:
        _write_page(file, html)
    elif wants_full_screen(plain):
        from marketday.screens import tui

        tui.run_replay(LocalServices().replay(file))
    else:
        from marketday.screens.plain.console import write
        from marketday.screens.plain.telling import replay_lines

        write(*replay_lines(LocalServices().replay(file)))


def _write_page(file: Path, html: Path) -> None:
    from marketday.app.records import read_checked_record
    from marketday.link.files import write_file
    from marketday.screens.web.replay import replay_page
    from marketday_server.engine import verify

    record = read_checked_record(file)
    if html.exists() and html.samefile(file):
        raise MarketDayError("That is the record itself: give --html another file.")
    try:
        write_file(html, (part.encode() for part in replay_page(record, verify.replay(record))))
    except OSError as error:
        raise MarketDayError(f"Cannot write {html}: {error.strerror}.") from None


@click.command()
@click.argument("file", metavar="RECORD", type=flags.PATH, help="A game's record.")
@flags.json
@flags.lang
def review(file: Path, json: bool) -> None:
    """Show the moments that mattered to each player of a recorded game, and what was better."""
    from marketday.app.records import review_as_dict
    from marketday.app.services import LocalServices
    from marketday.link.join_options import shell_command
    from marketday.screens.plain.console import write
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
        print(to_json(review_as_dict(step, replay.record)))
        return
    write(*review_lines(step, replay))
    if not replay.record.terms.people:  # Only a bot's author has a use for the lines.
        command = clean(shell_command("ask", "BOT", str(file)))
        print(f"\nTo ask a bot again: {command} --line N\nThe lines of the moments above:")
        for name, seat in zip(replay.record.names, step.seats, strict=True):
            lines = ", ".join(str(moment.line) for moment in seat.moments)
            print(clean(f"  {name}: {lines or 'none'}"))


@click.command()
@flags.record_file
def verify(file: Path) -> None:
    """Check a record: its deal, its moves and every event."""
    from marketday.app.records import read_record_file
    from marketday.presenter.table.result import scores_line
    from marketday_protocol.record import Turn
    from marketday_server.engine import verify as checks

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
