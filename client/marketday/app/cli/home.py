"""`marketday` itself: the group of commands, and the home screen when none is named."""

import sys
from pathlib import Path

import click

from marketday.app.cli import flags
from marketday_protocol.games import GAMES


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order added, which has the players' commands first."""
        return list(self.commands)


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@flags.lang
@flags.plain
@click.option(
    "--game-file",
    metavar="FILE",
    type=flags.PATH,
    multiple=True,
    help="Make this file's game known to the command. Repeatable.",
)
@click.version_option(package_name="marketday", message="marketday %(version)s")
@click.pass_context
def app(context: click.Context, plain: bool, game_file: tuple[Path, ...]) -> None:
    """Family trading games, played live over a LAN."""
    for file in game_file:
        GAMES.add_file(file)
    if command := context.invoked_subcommand:
        context.default_map = {command: {"plain": plain}}
    elif sys.stdin.isatty():
        from marketday import language
        from marketday.app.cli.client import run_client
        from marketday.link.join_options import JoinOptions

        if not context.meta.get("language"):
            language.use(None)
        run_client(JoinOptions(), plain)
    else:
        print(context.get_help())
