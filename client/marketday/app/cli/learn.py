"""`marketday learn`."""

import click

from marketday.app.cli import flags


@click.command()
@flags.game
@flags.lang
@flags.plain
def learn(game: str, plain: bool) -> None:
    """Learn a game by playing a short one, in three minutes."""
    from marketday.app.cli.client import run_client
    from marketday.link.join_options import JoinOptions
    from marketday_protocol.games import game_spec

    run_client(JoinOptions(learn=True, game=game_spec(game).name), plain)
