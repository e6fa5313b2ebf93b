"""The `marketday` command. Each command imports what it needs, so that the others start quickly."""

import gc
import io
import os
import sys

import typer

from marketday.cli import arena, bot, history, home, join, pack, play, replay, rules, serve, verify
from marketday_protocol.errors import MarketDayError

app = typer.Typer(
    help="Two family trading games, the Pet Shop and the Auction, played live over a LAN.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # They print local variables, and so secrets.
)
app.callback(invoke_without_command=True)(home.home)
app.command()(play.play)
app.command()(join.join)
app.command()(serve.serve)
app.command()(history.history)
app.command()(rules.rules)
app.command()(replay.replay)
app.command()(bot.bot)
app.command()(arena.arena)
app.command()(verify.verify)
app.add_typer(pack.app, name="pack")


def main() -> None:
    gc.set_threshold(20_000)  # At the usual 700, collecting is a tenth of the time to start.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="marketday")
    except MarketDayError as error:
        sys.exit(str(error))
    except BrokenPipeError:
        # The reader has gone, as after `| head`. Python would complain again as it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
