"""The commands for hosts and organisers: `host`, `serve`, `tournament` and `pack`."""

import gc
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from marketday.app.cli import flags, streams
from marketday_protocol.errors import MarketDayError
from marketday_protocol.translation import _

if TYPE_CHECKING:
    from marketday_server.live.network.server import Server


@click.command()
@click.option(
    "--host",
    metavar="ADDRESS",
    default="",
    envvar="MARKETDAY_HOST",
    show_envvar=True,
    help="Listen here only, and not on every interface.",
)
@click.option("--port", metavar="N", default=7117, show_default=True, help="0 picks a free one.")
@flags.password
@click.option(
    "--pack",
    metavar="FILE",
    type=flags.PATH,
    multiple=True,
    help="Play a game with these cards and prices. Repeatable.",
)
@click.option(
    "--cert", metavar="FILE", type=flags.PATH, help="Serve wss:// with this PEM certificate."
)
@click.option(
    "--key",
    metavar="FILE",
    type=flags.PATH,
    help="The certificate's key, if it is in a file of its own.",
)
@click.option(
    "--origin", metavar="URL", multiple=True, help="Let in web pages from this origin. Repeatable."
)
@click.option(
    "--limit",
    metavar="NAME=N",
    multiple=True,
    help="Change a limit, such as tables=10000. Repeatable.",
)
@click.option(
    "--durable/--no-durable",
    default=True,
    help="Sync each move to the disk before anyone hears of it (the default), "
    "or do not wait for the disk, on a throwaway server.",
)
@click.option("--no-web", is_flag=True, help="Serve no page for phones and the TV.")
@click.option("--verbose", is_flag=True, help="Say when games start and end.")
def serve(
    host: str,
    port: int,
    password: str,
    pack: tuple[Path, ...],
    cert: Path | None,
    key: Path | None,
    origin: tuple[str, ...],
    limit: tuple[str, ...],
    durable: bool,
    no_web: bool,
    verbose: bool,
) -> None:
    """Run a server for the LAN."""
    gc.disable()  # Imports leave no garbage, and looking for it delays the start.
    from marketday.app.hosting import serving
    from marketday.app.packs import load_pack
    from marketday.link.files import lan_journal, last_port
    from marketday_server.live.network.listening import tls_context
    from marketday_server.live.network.server import Settings
    from marketday_server.live.tables.limits import parse_limits

    gc.freeze()
    gc.enable()
    if not 0 <= port < 2**16:
        raise MarketDayError(f"Give --port a number from 0 to 65535, not {port}.")
    if key and not cert:
        raise MarketDayError("--key needs its certificate: add --cert FILE.")
    packs = {each.tag.name: each for each in map(load_pack, pack)}
    if len(packs) < len(pack):
        raise MarketDayError("Two of those packs are for the same game: give one for each.")
    streams.log_to_stderr("marketday_server", verbose=verbose)
    settings = Settings(
        journal=lan_journal(),
        host=host.strip("[] "),
        ports=(port,) if port else (*last_port(), 0),
        password=password,
        origins=tuple(url.rstrip("/") for url in origin),
        tls=tls_context(cert, key) if cert else None,
        packs=packs,
        limits=parse_limits(limit),
        durable=durable,
    )
    serving.run(settings, partial(_open_for_ever, web=not no_web), web=not no_web)


@click.command()
@click.option("--link", is_flag=True, help="Print the page's link, and open no browser.")
def host(link: bool) -> None:
    """Open the host's page, and run a server if none is running."""
    import asyncio
    import webbrowser

    from marketday.app.hosting import serving
    from marketday.link.address import page_link
    from marketday.link.files import new_invitation, read_server_file
    from marketday_server.live.journal.journal import InUse

    def invite(url: str) -> None:
        page = f"{page_link(url)}/host/{new_invitation()}"
        if link or not webbrowser.open(page):
            print(page, flush=True)

    async def invite_and_serve(server: "Server") -> None:
        # A browser in the terminal keeps its call until it is closed.
        await asyncio.to_thread(invite, server.urls[-1])
        await _open_for_ever(server, web=True)

    streams.log_to_stderr("marketday_server", verbose=False)
    try:
        serving.run(serving.lan_settings(), invite_and_serve, web=True)
    except InUse:
        running = read_server_file()
        if not running.get("web"):
            text = "The running server has no page: stop it, and run this command again."
            raise MarketDayError(text) from None
        invite(running["url"])


async def _open_for_ever(server: "Server", *, web: bool) -> None:
    import asyncio

    from marketday_protocol.lan import for_shell

    commands = [f"  marketday join {for_shell(url)}" for url in server.urls]
    lines = ["Market Day is open. Join with:", *commands]
    lines += _page_links(server.urls) if web else []
    if restored := len(server.lobby.tables):
        lines.append(f"Unfinished tables restored: {restored}.")
    print(*lines, "Ctrl-C stops the server, and keeps every game.", sep="\n", flush=True)
    await asyncio.Event().wait()


def _page_links(urls: Sequence[str]) -> list[str]:
    from marketday.link.address import page_link
    from marketday.presenter.joining.invitation import is_loopback, local_name_url, qr_for_terminal

    links = [page_link(url) for url in (*urls, local_name_url(urls[0])) if url]
    lines = [
        "Or in a browser, on a phone too:",
        *(f"  {link}" for link in links),
        f"On the TV: {links[0]}/tv",
    ]
    if sys.stdout.isatty() and not is_loopback(urls[0]):
        lines.append(qr_for_terminal(links[0]))
    return lines


@click.command()
@flags.game
@click.argument(
    "address", required=False, help="A server to run it on. Without it, this computer hosts it."
)
@flags.seats
@click.option("--games", metavar="K", type=int, help="For each entrant. Without it: 10.")
@click.option("--minutes", metavar="M", type=float, help="Run by the clock, in place of --games.")
@click.option("--entrants", metavar="N", type=int, help="Start by itself when N have entered.")
@click.option("--final", is_flag=True, help="End with one slow game among the best.")
@flags.option
@flags.pack
@flags.record
@flags.csv
@flags.standings
@flags.json
@click.option("--plain", is_flag=True, help="End with the tournament, and do not wait for quit.")
@flags.password
def tournament(
    game: str,
    seats: int | None,
    games: int | None,
    minutes: float | None,
    entrants: int | None,
    final: bool,
    options: dict[str, Any],
    pack: Path | None,
    **settings: Any,
) -> None:
    """Run a live tournament that bots and people enter with a code."""
    import asyncio

    from marketday.app.client import checked_table
    from marketday.app.hosting.tournament import organise
    from marketday.screens.organiser import Quit
    from marketday_protocol.tournaments import DEFAULT_GAMES, MAX_MINUTES, Organise

    if minutes is not None and games is not None:
        raise MarketDayError("Give either --games or --minutes.")
    if minutes is not None and not 0 < minutes <= MAX_MINUTES:
        raise MarketDayError(f"Give --minutes more than 0, and at most {MAX_MINUTES}.")
    games = DEFAULT_GAMES if games is None else games
    table = checked_table(game, seats, options, pack)
    seats = table.seat_count
    request = Organise("", game, seats, games, options, entrants, final, table.pack, minutes)
    kept = "The tournament is kept: run the same command to go on with it."
    try:
        asyncio.run(organise(request, **settings))
    except Quit:
        click.echo(kept, err=True)
    except KeyboardInterrupt:
        raise MarketDayError(kept) from None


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
@click.argument("file", type=flags.PATH, help="The pack: a TOML file, or a zip with pictures.")
@click.option(
    "--games",
    metavar="N",
    type=click.IntRange(min=1),
    help="Play this many. Without it: 300, or fewer if they are long.",
)
@flags.lang
def check(file: Path, games: int | None) -> None:
    """List a pack's mistakes, or else try it in quick games."""
    from marketday.app.packs import load_pack
    from marketday_server.arena.pack_trial import table, try_out, verdict

    pack = load_pack(file)
    text = _("This {game} pack is sound. Games between steady bots went like this:")
    print(text.format(game=pack.tag.name), end="\n\n", flush=True)
    trial = try_out(pack, games)
    print(*table(trial), "", *(finding.text for finding in verdict(trial)), sep="\n")
