"""What a table's host may do. These raise Refusal."""

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.notices import Absence, Seated
from marketday_protocol.options import settle_options
from marketday_protocol.requests import AddBot, Adjourn, Configure, Cover, Remove, SetClock, Start
from marketday_server.engine.packs import check_pack
from marketday_server.engine.rules import rules_of
from marketday_server.live.tables import seating
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.joining import start_if_full
from marketday_server.live.tables.player_requests import check_awaited, check_playing, seat_of
from marketday_server.live.tables.table import Table


def check_host(table: Table, client: Client) -> None:
    if seat_of(client) != table.host:
        raise Refusal(Code.NOT_HOST, "Only the table's host can do that.")


def before_game(table: Table, client: Client, request: Configure | AddBot | Remove | Start) -> None:
    seat_of(client)
    if table.phase != "waiting":
        raise Refusal(Code.ALREADY_STARTED, "The game has started.")
    check_host(table, client)
    with table.batch():
        match request:
            case Start():
                table.start()
            case Configure():
                _configure(table, request)
            case AddBot():
                bot = seating.house_seat(request.bot)
                table.place(seating.free_seat(table.setup.seats), bot)
            case Remove():
                _remove(table, request.seat)
    start_if_full(table)


def during_game(table: Table, client: Client, request: Cover | SetClock | Adjourn) -> None:
    table.check_allowed(request.tag.name)
    check_playing(table, client)
    check_host(table, client)
    match request:
        case Cover():
            check_awaited(table, request.seat)
            if request.seat == client.seat:
                raise Refusal(Code.NOT_ABSENT, "To have a bot play your own seat, use auto.")
            absence: Absence = "idle" if table.client_at(request.seat) else "disconnected"
            table.set_stand_in(request.seat, True, absence)
        case SetClock():
            seats, options = len(table.setup.seats), table.setup.options
            clock = settle_options(table.rules.spec, seats, {"clock": request.seconds})["clock"]
            table.update(options=options | {"clock": clock})
        case Adjourn():
            table.update(paused=True, paused_by=client.name, adjourned=True, opener=client.seat)


def _configure(table: Table, request: Configure) -> None:
    table.check_allowed("configure")
    game = rules_of(request.game)
    pack = table.stored.pack if game is table.rules else table.resources.default_pack(game)
    if request.pack:
        check_pack(game, pack := request.pack)
    options = seating.checked_options(game, request.seats, request.options, pack)
    options.setdefault("forgiving", table.setup.forgiving)
    before, opener = table.setup.seats, table.setup.opener
    seats = seating.resized(before, request.seats)
    if opener is not None and opener >= len(seats):
        opener = seats.index(before[opener]) if before[opener] in seats else 0
    table.update(pack, seats=seats, options=options, opener=opener, rematch=False)
    for client in table.clients:
        if client.asks_for and seats != before:
            table.decline(client)
        if client.seat is not None and client.seat >= len(seats):
            client.seat = seats.index(before[client.seat])
            table.send(Seated(table.setup.id, table.setup.code, client.seat, None), client)


def _remove(table: Table, seat: int) -> None:
    if not table.occupant(seat).bot:
        table.check_allowed("configure")
    if seat == table.host:
        raise Refusal(Code.NOT_HOST, "The host cannot be removed, but can leave.")
    if client := table.client_at(seat):
        table.dismiss(client, Code.REMOVED, "The host has removed you from the table.")
    table.vacate(seat)
