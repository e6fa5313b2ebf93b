"""The arguments and flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

GAME_HELP = "petshop or auction."
_ADDRESS_HELP = "host, host:port or a ws:// URL. Without it, the server is looked for on the LAN."


def _text(value: str | None) -> str | None:
    """Python lets undecodable bytes through from the command line, and the wire takes none."""
    try:
        (value or "").encode()
    except UnicodeEncodeError:
        raise BadParameter("it is not text in this terminal's encoding.") from None
    return value


Game = Annotated[str, Argument(metavar="GAME", help=GAME_HELP)]
Address = Annotated[str | None, Argument(metavar="ADDRESS", help=_ADDRESS_HELP)]
Table = Annotated[
    str | None,
    Option("--table", metavar="CODE", callback=_text, help="Go to the table with this code."),
]
QuickGame = Annotated[
    str | None, Option("--game", metavar="GAME", help=f"A quick match of {GAME_HELP}")
]
Options = Annotated[
    list[str] | None,
    Option("--option", metavar="KEY=VALUE", help="A house rule, pace or clock. Repeatable."),
]
Seats = Annotated[int | None, Option("--seats", metavar="N", help="The number of seats.")]
PackFile = Annotated[
    Path | None, Option("--pack", metavar="FILE", help="Play with these cards and prices.")
]
RecordDir = Annotated[
    Path | None, Option("--record", metavar="DIR", help="Save each game's record in this folder.")
]
Json = Annotated[bool, Option("--json", help="Print JSON, for scripts.")]
PlayerName = Annotated[
    str | None, Option("--name", metavar="NAME", callback=_text, help="Your name at the table.")
]
Language = Annotated[
    str | None,
    Option("--lang", metavar="LANG", help="en, da or es. The translations are machine-made."),
]
Plain = Annotated[
    bool, Option("--plain", help="Lines of text, for screen readers and simple terminals.")
]
Password = Annotated[
    str,
    Option(
        "--password",
        metavar="TEXT",
        envvar="MARKETDAY_PASSWORD",
        show_default=False,
        callback=_text,
        help="The server's password.",
    ),
]
