"""`marketday rules`."""

import click

from marketday.app.cli import flags


@click.command()
@flags.game
@flags.lang
def rules(game: str) -> None:
    """Read a game's rules."""
    from marketday.app.services import LocalServices
    from marketday.screens.plain.output import write
    from marketday.screens.plain.replay import rules_lines
    from marketday_protocol.games import game_spec

    write(*rules_lines(LocalServices().default_pack(game_spec(game).name)))
