"""`marketday` with no command."""

import sys
from typing import Annotated

import typer

from marketday.cli import flags
from marketday_protocol.errors import MarketDayError


def home(
    context: typer.Context,
    lang: flags.Language = None,
    plain: flags.Plain = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        from importlib import metadata

        print(f"marketday {metadata.version('marketday')}")
        raise typer.Exit
    if command := context.invoked_subcommand:
        if plain or lang:
            raise MarketDayError(f"Put the flags after the command: marketday {command} ...")
    elif sys.stdin.isatty():
        from marketday import language
        from marketday.cli.wishing import run_client
        from marketday.wish import Wish

        language.use(lang)
        run_client(Wish(), plain)
    else:
        print(context.get_help())
