"""`marketday replay`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from marketday.cli import flags


def replay(
    file: Annotated[Path, Argument(metavar="FILE", help="A game's record.")],
    lang: flags.Language = None,
    plain: flags.Plain = False,
) -> None:
    """Step through a recorded game, or have it told with --plain."""
    from marketday import language
    from marketday.cli.wishing import wants_full_screen
    from marketday.local import LocalServices

    language.use(lang)
    recorded = LocalServices().replay(file)
    if wants_full_screen(plain):
        from marketday import tui

        tui.replay(recorded)
    else:
        from marketday.plain.retelling import retell

        retell(recorded)
