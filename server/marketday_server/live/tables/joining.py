"""The requests that bring a client to a table or take it away. They raise Refusal."""

from marketday_protocol.deal import commit
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.requests import Join, Open, QuickMatch, Resume, Watch
from marketday_server.engine.packs import check_pack
from marketday_server.engine.rules import rules_of
from marketday_server.live.tables import seating
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.limits import past_limit
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tables.table import Table


def take_seat(lobby: Lobby, client: Client, request: QuickMatch | Open | Join) -> None:
    token, occupant = seating.claim(request.player)
    if is_repeat(lobby, client, token):
        return
    if isinstance(request, Join):
        table, bots = joinable(lobby.by_code(request.table)), []
    else:
        bots = [seating.house_seat(bot) for bot in request.bots[: max(0, request.seats - 1)]]
        table = _quick_or_new(lobby, client, request)
    with table.batch():
        if table.setup.quick:
            _vacate_absent(table)
        seat = seating.free_seat(table.setup.seats)
        _move_to(lobby, table, client)
        table.place(seat, occupant)
        for bot in bots[: table.setup.seats.count(None)]:
            table.place(seating.free_seat(table.setup.seats), bot)
        table.attach(client, seat, token)
    if bots and None not in table.setup.seats:
        table.start()
    start_if_full(table)


def is_repeat(lobby: Lobby, client: Client, token: str) -> bool:
    """If `token` has a seat already, move the client there. Refuses one that is not free to go."""
    table = lobby.by_key(commit(token))
    if table is None or table is not lobby.table_of(client):
        check_free(lobby, client)
    if table:
        return_to_seat(lobby, table, client, token)
    return table is not None


def resume(lobby: Lobby, client: Client, request: Resume) -> None:
    check_free(lobby, client)
    if client.table_id == request.id:
        raise _already_seated()
    table = lobby.by_ticket(request.id, commit(request.token))
    return_to_seat(lobby, table, client, request.token)


def return_to_seat(lobby: Lobby, table: Table, client: Client, token: str) -> None:
    """Move a client to the seat that `token` holds at `table`."""
    _move_to(lobby, table, client)
    keys = [seat and seat.key for seat in table.setup.seats]
    table.attach(client, keys.index(commit(token)), token)


def watch(lobby: Lobby, client: Client, request: Watch) -> None:
    check_free(lobby, client)
    name, table = seating.checked_name(request.name), lobby.by_code(request.table)
    if client.table_id == table.setup.id:
        raise _already_seated()
    add_spectator(lobby, table, client, name)


def add_spectator(lobby: Lobby, table: Table, client: Client, name: str) -> None:
    limit = lobby.resources.limits.spectators
    if sum(other.seat is None for other in table.clients) >= limit:
        raise past_limit(limit, "spectators at a table")
    disconnect(lobby, client)
    client.name = seating.unique_name(name, (seat.name for seat in table.setup.seats if seat))
    table.attach(client, None)


def disconnect(lobby: Lobby, client: Client) -> None:
    """Detach a client from its table, if it is at one. Its seat stays its own."""
    if table := lobby.table_of(client):
        table.detach(client)


def leave(table: Table, client: Client) -> None:
    """The client gives up its place on purpose."""
    seat = client.seat
    with table.batch():
        table.detach(client)
        if seat is not None and table.phase == "waiting":
            table.vacate(seat)
        elif seat is not None and table.phase != "over":
            table.set_stand_in(seat, True, "left")
            if seat == table.setup.opener:
                table.update(adjourned=False)
            if table.host is None and not (table.setup.tournament or table.setup.adjourned):
                table.update(paused=False)


def start_if_full(table: Table) -> None:
    """Start a full table that has no host to wait for."""
    setup = table.setup
    if table.phase == "waiting" and None not in setup.seats and not setup.tournament:
        hosted = any(seat and seat.kind == "person" for seat in setup.seats)
        if setup.quick or setup.rematch or not hosted:
            table.start()


def check_free(lobby: Lobby, client: Client) -> None:
    """Refuse a client that has a seat in an unfinished game."""
    table = lobby.table_of(client)
    if table and client.seat is not None and table.phase != "over":
        raise _already_seated()


def _move_to(lobby: Lobby, table: Table, client: Client) -> None:
    if client.table_id != table.setup.id:
        disconnect(lobby, client)


def _vacate_absent(table: Table) -> None:
    """Strangers in a quick match should not start a game with someone who may never return."""
    for at, seat in enumerate(table.setup.seats):
        if seat and seat.key and not table.client_at(at):
            table.vacate(at)


def _quick_or_new(lobby: Lobby, client: Client, request: QuickMatch | Open) -> Table:
    game, quick = rules_of(request.game), isinstance(request, QuickMatch)
    pack = lobby.resources.default_pack(game)
    if isinstance(request, Open) and request.pack:
        check_pack(game, pack := request.pack)
    options = seating.checked_options(game, request.seats, request.options, pack)
    if quick:
        options.pop("forgiving", None)
    else:
        options.setdefault("forgiving", request.player.person)
    for table in lobby.quick_matches() if quick else ():
        setup = table.setup
        if (len(setup.seats), setup.options, table.stored.pack) == (request.seats, options, pack):
            return table
    return lobby.open(
        pack, client.address, seats=(None,) * request.seats, options=options, quick=quick
    )


def joinable(table: Table) -> Table:
    if table.phase != "waiting":
        raise Refusal(
            Code.ALREADY_STARTED, "That table's game has started: watch it, or choose another."
        )
    return table


def _already_seated() -> Refusal:
    return Refusal(Code.ALREADY_SEATED, "You are at a table: leave it first.")
