"""The `marketday` command. Each command imports what it needs, so that the others start quickly."""

import errno
import gc
import sys

import click

from marketday.app.cli import (
    arena,
    ask,
    bot,
    compare,
    history,
    join,
    learn,
    new,
    pack,
    play,
    replay,
    review,
    rules,
    serve,
    streams,
    tournament,
    verify,
)
from marketday.app.cli.home import app
from marketday_protocol.errors import MarketDayError
from marketday_protocol.translation import _

_INTERRUPTED = 130

for command in (
    play.play,
    learn.learn,
    join.join,
    serve.serve,
    history.history,
    rules.rules,
    replay.replay,
    review.review,
    new.new_bot,
    bot.bot,
    tournament.tournament,
    arena.arena,
    compare.compare,
    ask.ask,
    verify.verify,
    pack.pack,
    new.new_game,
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
    """One line, where Click would print four."""
    message = error.format_message()
    if isinstance(error, click.exceptions.NoArgsIsHelpError):
        return message
    if type(error) is click.BadParameter and error.param:
        message = f"{error.param.opts[0]}: {error.message}"
    context = getattr(error, "ctx", None)
    command = context.command_path if context else "marketday"
    ending = "" if message.endswith((".", "?", ")")) else "."
    return f"{message}{ending} " + _("See `{command} --help`.").format(command=command)
