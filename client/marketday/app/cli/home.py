"""`marketday` itself: the group of commands, and the home screen when none is named."""

import sys

import click

from marketday.app.cli import flags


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
@click.version_option(package_name="marketday", message="marketday %(version)s")
@click.pass_context
def app(context: click.Context, plain: bool) -> None:
    """Two family trading games, the Pet Shop and the Auction, played live over a LAN."""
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
