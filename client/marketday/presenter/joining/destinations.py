"""The places that a player can go to from a home screen or a menu."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Literal

from attrs import frozen

from marketday.language import _, all_of
from marketday.link.address import Address
from marketday.link.discovery import Host
from marketday.link.join_options import JoinOptions
from marketday.link.store import Store, Ticket
from marketday.presenter.description import description_of, title_of
from marketday.presenter.forms import Choice
from marketday.presenter.joining.invitation import as_typed
from marketday.presenter.names import names_at
from marketday_protocol.notices import TableInfo
from marketday_protocol.room import Place
from marketday_protocol.tournaments import TournamentInfo, is_tournament_code

MOST_LISTED = 100
OLD = timedelta(days=30)
"""The age from which unfinished games are offered for removal."""


@frozen
class Destination:
    kind: Literal[
        "resume", "join", "watch", "enter", "server", "open", "solo", "host", "learn", "tidy"
    ]
    id: str
    label: str
    detail: str = ""
    game: str = ""
    address: Address | None = None
    table: TableInfo | None = None
    ticket: Ticket | None = None
    code: str = ""

    def as_choice(self) -> Choice:
        opens = self.kind in ("open", "solo")
        aliases = description_of(self.game).aliases(self.game) if opens else (self.code,)
        return Choice(self.id, self.label, self.detail, tuple(filter(None, aliases)))


def unfinished_games(store: Store, options: JoinOptions) -> list[Destination]:
    """Return the player's own seats that fit the command line, the newest first."""
    tickets = [] if options.watch or options.new else store.free_tickets()
    return [
        _resuming(ticket)
        for ticket in tickets[:MOST_LISTED]
        if options.name in (None, ticket.name)
        if bool(ticket.solo) == options.solo or not (options.solo or options.join)
    ]


def at_server(host: Host, options: JoinOptions, own: Iterable[Destination]) -> list[Destination]:
    """Return the tables that fit the command line, those with room first, or else the server."""
    mine = {each.ticket.table for each in own if each.ticket and each.ticket.server == host.id}
    tables = [t for t in host.tables if _fits(t, options) and (t.has_room or t.table not in mine)]
    events = [_entering(host, each) for each in host.tournaments]
    if tables or mine or events:
        tables.sort(key=lambda table: not table.has_room)
        return events + [at_table(host, t, watch=options.watch or not t.has_room) for t in tables]
    state = _("needs a password") if host.locked else _("no table yet")
    return [Destination("server", host.id, host.name, state, address=host.address)]


def at_table(host: Host, table: TableInfo, *, watch: bool) -> Destination:
    text = _("Watch {title} at table {code}") if watch else _("Join {title} at table {code}")
    return Destination(
        "watch" if watch else "join",
        f"{host.id} {table.table}",
        text.format(title=title_of(table.game, table.pack), code=table.table),
        all_of(filter(None, names_at(table))),
        table.game,
        host.address,
        table,
        code=table.table,
    )


def at_place(place: Place, address: Address | None = None) -> Destination:
    """Return the way to one of the room's places: back to it, into it, or to watch it."""
    kind: Literal["resume", "enter", "join", "watch"]
    if is_tournament_code(place.code):
        kind, text = "enter", _("Tournament {code}: {title}")
    elif place.mine and place.against_bots:
        kind, text = "resume", _("Go back to {title} against bots")
    elif place.mine:
        kind, text = "resume", _("Go back to {title} at table {code}")
    elif place.has_room:
        kind, text = "join", _("Join {title} at table {code}")
    else:
        kind, text = "watch", _("Watch {title} at table {code}")
    label = text.format(title=title_of(place.game, place.pack), code=place.code)
    return Destination(
        kind, place.code, label, all_of(place.names), place.game, address, code=place.code
    )


def last_server(store: Store, found: Iterable[Host]) -> list[Destination]:
    """Return the server that was last joined by its address, unless it has been found anyway."""
    url = store.preferences.address
    if url is None or any(host.address.url == url for host in found):
        return []
    return [Destination("server", url, as_typed(url), _("last time"), address=Address(url))]


def new_games(
    kind: Literal["open", "solo", "host", "learn"], options: JoinOptions, at: Address | None = None
) -> Iterator[Destination]:
    """Return a way to start each game that the command line's seats and options fit."""
    text = {
        "open": _("Open a table for {title}"),
        "solo": _("Play {title} against bots"),
        "host": _("Host {title} for others on this network"),
        "learn": _("Learn {title} in three minutes"),
    }[kind]
    for game in options.fitting_games():
        label = text.format(title=description_of(game).title)
        if kind != "learn" or description_of(game).lesson:
            yield Destination(kind, f"{kind} {game}", label, game=game, address=at)


def is_old(ticket: Ticket) -> bool:
    return ticket.taken < f"{datetime.now(UTC) - OLD:%Y-%m-%dT%H:%M:%SZ}"


def local_time(utc: str) -> str:
    try:
        return f"{datetime.fromisoformat(utc).astimezone():%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError, OSError):
        return utc


def _fits(table: TableInfo, options: JoinOptions) -> bool:
    is_on = table.phase != "over" and not options.new
    return (
        is_on and options.game in (None, table.game) and options.seats in (None, len(table.seats))
    )


def _entering(host: Host, info: TournamentInfo) -> Destination:
    code, title = info.tournament, title_of(info.game, info.pack)
    label = _("Tournament {code}: {title}").format(code=code, title=title)
    return Destination("enter", f"{host.id} {code}", label, "", info.game, host.address, code=code)


def _resuming(ticket: Ticket) -> Destination:
    text = (
        _("Go back to {title} against bots")
        if ticket.solo
        else _("Go back to {title} at table {code}")
    )
    return Destination(
        "resume",
        f"seat {ticket.id} {ticket.name}",
        text.format(title=title_of(ticket.game), code=ticket.table),
        f"{ticket.name}, {local_time(ticket.taken)}",
        ticket.game,
        ticket=ticket,
        code=ticket.table,
    )
