"""The `marketday` command. Each command imports what it needs, so that the others start quickly."""

import errno
import gc
import sys
from pathlib import Path

import click

from marketday.app.cli import bots, flags, hosting, new, playing, records, streams
from marketday_protocol.errors import MarketDayError
from marketday_protocol.translation import _

_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """List the commands in the order added, which has the players' first."""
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
    from marketday_protocol.games import GAMES

    for file in game_file:
        GAMES.add_file(file)
    if command := context.invoked_subcommand:
        context.default_map = {command: {"plain": plain}}
    elif sys.stdin.isatty():
        from marketday.app.client import run_client
        from marketday.link.join_options import JoinOptions

        flags.use_language(context)
        run_client(JoinOptions(), plain)
    else:
        print(context.get_help())


for command in (
    playing.play,
    playing.learn,
    playing.join,
    hosting.host,
    hosting.serve,
    records.history,
    playing.rules,
    records.replay,
    records.review,
    new.new_bot,
    bots.bot,
    hosting.tournament,
    bots.arena,
    bots.compare,
    bots.ask,
    records.verify,
    hosting.pack,
    new.new_game,
    new.check_game,
    new.manual,
):
    app.add_command(command)


def main() -> None:
    gc.set_threshold(20_000)  # At the usual 700, collecting is a tenth of the time to start.
    streams.prepare()
    try:
        status = app(prog_name="marketday", standalone_mode=False, windows_expand_args=False)
        sys.stdout.flush()
    except click.ClickException as error:
        print(_usage_mistake(error), file=sys.stderr)
        status = error.exit_code
    except click.Abort:
        status = _INTERRUPTED
    except MarketDayError as error:
        status = str(error)
    except OSError as error:
        if not streams.is_closed_pipe(error) and error.errno != errno.ENOSPC:
            raise
        streams.drop_output()
        full = error.errno == errno.ENOSPC
        status = _("The disk is full: make room, and try again.") if full else 1
    sys.exit(status)


def _usage_mistake(error: click.ClickException) -> str:
    """Describe a mistake in the command line in one line, where Click would print four."""
    message = error.format_message()
    if isinstance(error, click.exceptions.NoArgsIsHelpError):
        return message
    if type(error) is click.BadParameter and error.param:
        message = f"{error.param.opts[0]}: {error.message}"
    if isinstance(error, click.NoSuchOption) and error.option_name == "--game-file":
        message = "Put --game-file before the command."
    context = getattr(error, "ctx", None)
    command = context.command_path if context else "marketday"
    ending = "" if message.endswith((".", "?", ")")) else "."
    return f"{message}{ending} " + _("See `{command} --help`.").format(command=command)
