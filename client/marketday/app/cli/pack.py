"""`marketday pack`."""

from pathlib import Path

import click

from marketday.app.cli import flags
from marketday_protocol.translation import _


@click.group()
def pack() -> None:
    """Print or check a pack of cards and prices."""


@pack.command()
@flags.game
def show(game: str) -> None:
    """Print a game's pack as TOML, to start your own from."""
    from marketday_server.engine.packs import default_text

    print(default_text(game), end="")


@pack.command()
@click.argument("file", type=flags.PATH, help="The pack.")
@click.option(
    "--games",
    metavar="N",
    type=click.IntRange(min=1),
    help="Play this many. Without it: 300, or fewer if they are long.",
)
@flags.lang
def check(file: Path, games: int | None) -> None:
    """List a pack's mistakes, or else try it in quick games."""
    from marketday_server.arena.pack_trial import report
    from marketday_server.engine.packs import load_pack

    pack = load_pack(file)
    text = _("This {game} pack is sound. Games between steady bots went like this:")
    print(text.format(game=pack.tag.name), end="\n\n")
    for line in report(pack, games):
        print(line, flush=True)
