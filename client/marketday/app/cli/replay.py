"""`marketday replay`."""

from pathlib import Path

import click

from marketday.app.cli import flags
from marketday_protocol.errors import MarketDayError


@click.command()
@flags.record_file
@flags.lang
@flags.plain
@click.option(
    "--html", metavar="OUT", type=flags.PATH, help="Write it as one page that any browser opens."
)
def replay(file: Path, plain: bool, html: Path | None) -> None:
    """Step through a recorded game, or have it told with --plain."""
    from marketday.app.cli.client import wants_full_screen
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
        from marketday.screens.plain.replay import print_replay

        print_replay(recorded)
