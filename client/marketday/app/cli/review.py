"""`marketday review`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from marketday.app.cli import flags
from marketday_protocol.text import clean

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
    from marketday.screens.plain.replay import review_lines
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
    from marketday.app.arena import shell_command

    if seats := [seat for seat in review.seats if seat.mistakes]:
        command = clean(shell_command("ask", "BOT", str(file)))
        print(f"\nTo ask a bot again: {command} --line N\nThe lines of the moves above:")
        for seat in seats:
            print(clean(f"  {seat.name}: {', '.join(str(each.line) for each in seat.mistakes)}"))
