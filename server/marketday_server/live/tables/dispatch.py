"""Routing each request to the code that handles it."""

from marketday_protocol import requests as r
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import POLLS, Move, Propose, Vote
from marketday_protocol.notices import (
    Absence,
    Nudged,
    Receipt,
    Refused,
    Said,
    Seated,
    TablePack,
    Tables,
)
from marketday_protocol.options import settle_options
from marketday_protocol.requests import (
    CHAT_LENGTH,
    ID_LENGTH,
    AddBot,
    Adjourn,
    Configure,
    Idempotent,
    Remove,
    SetClock,
    StandInForIdle,
    Start,
)
from marketday_protocol.text import tidy
from marketday_server.engine.packs import check_pack
from marketday_server.engine.rules import rules_of
from marketday_server.live.tables import joining, seating
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.joining import start_if_full
from marketday_server.live.tables.limits import past_limit
from marketday_server.live.tables.live_game import LiveGame
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tables.table import Table

_ENDS_A_COVER = (r.Play, r.Idempotent, r.Chat, r.Auto, r.Hint, r.Pause)


def handle(lobby: Lobby, client: Client, request: r.Request) -> bool:
    """Carry out a request and return True, or else refuse it."""
    if client.covered and isinstance(request, _ENDS_A_COVER) and not _is_empty(request):
        _table(lobby, client).set_stand_in(seat_of(client), False)
    try:
        if type(request) is r.Play and request.move.prompted:
            game_at(_table(lobby, client)).submit(seat_of(client), request.move, request.prompt)
            return True
        _handle_in_lobby(lobby, client, request)
        done = True
    except Refusal as refusal:
        prompt = request.prompt if isinstance(request, r.Play) else None
        lobby.resources.outbox.send((client,), Refused(refusal.code, refusal.text, prompt))
        done = False
    if isinstance(request, r.Idempotent):
        outbox = lobby.resources.outbox
        send = outbox.send if request.text is None else outbox.send_without_sync
        send((client,), Receipt(request.id[: r.ID_LENGTH]))
    return done


def _handle_in_lobby(lobby: Lobby, client: Client, request: r.Request) -> None:
    match request:
        case r.QuickMatch() | r.Open() | r.Join():
            joining.take_seat(lobby, client, request)
        case r.Rematch():
            joining.take_rematch_seat(lobby, client, request)
        case r.Resume():
            joining.resume(lobby, client, request)
        case r.Watch():
            joining.watch(lobby, client, request)
        case r.AskSeat():
            joining.ask_for_seat(lobby, client, request)
        case r.HoldRematch():
            joining.hold_rematch(lobby, _hosted_table(lobby, client))
        case r.AnswerSeat():
            joining.answer_seat_request(_hosted_table(lobby, client), request)
        case r.ListTables():
            lobby.resources.outbox.send((client,), Tables(lobby.listing()))
        case r.Hello():
            raise Refusal(Code.HELLO_FIRST, "Say hello only once.")
        case _ if not _is_empty(request):
            _handle_at_table(_table(lobby, client), client, request)


def _handle_at_table(table: Table, client: Client, request: r.Request) -> None:
    match request:
        case r.Play():
            play_unprompted(table, client, request.move)
        case r.Reveal():
            table.reveal(seat_of(client), request.value)
        case r.GetRecord():
            game_at(table).send_record(client)
        case r.GetPack():
            table.send(TablePack(table.stored.pack), client)
        case r.Resync():
            game_at(table).catch_up(client)
        case r.Hint():
            table.check_allowed("hint")
            table.send(game_at(table).hint(seat_of(client)), client)
        case r.Leave():
            joining.leave(table, client)
        case r.Chat():
            chat(table, client, request.text)
        case r.Idempotent():
            once(table, client, request)
        case r.Auto():
            table.check_allowed("auto")
            table.update_seat(seat_of(client), auto=request.moves)
        case r.Pause():
            pause(table, client, request.paused)
        case r.StandIn():
            stand_in(table, client, request.seat)
        case r.Nudge():
            nudge(table, client, request.seat)
        case r.Configure() | r.AddBot() | r.Remove() | r.Start():
            before_game(table, client, request)
        case r.StandInForIdle() | r.SetClock() | r.Adjourn():
            during_game(table, client, request)
        case _:
            raise Refusal(Code.OTHER, "That cannot be done at a table.")


def _is_empty(request: r.Request) -> bool:
    """Whether the request only asks for a receipt."""
    return isinstance(request, r.Idempotent) and request.text is None and request.move is None


def _table(lobby: Lobby, client: Client) -> Table:
    if client.table_id is None:
        raise Refusal(Code.NOT_SEATED, "You are not at a table.")
    return lobby.tables[client.table_id]


def _hosted_table(lobby: Lobby, client: Client) -> Table:
    table = _table(lobby, client)
    check_host(table, client)
    return table


_MOST_IDS = 1_000
_MOST_STORED_IDS = 16
_NUDGE_SECONDS = 3


def play_unprompted(table: Table, client: Client, move: Move) -> None:
    game, seat = game_at(table), seat_of(client)
    if move.tag.name in POLLS:
        table.check_allowed(move.tag.name)
    elif isinstance(move, Propose | Vote):
        table.check_allowed("vote")
    game.submit(seat, move, None)


def chat(table: Table, client: Client, text: str) -> None:
    if len(text) > CHAT_LENGTH:
        raise past_limit(CHAT_LENGTH, "characters in a chat message")
    if text := tidy(text):
        said = Said(client.name, client.seat, text)
        table.resources.outbox.send_without_sync(table.clients, said)


def once(table: Table, client: Client, request: Idempotent) -> None:
    """Say the line or make the move, unless that has been done under this id."""
    if len(request.id) > ID_LENGTH:
        raise past_limit(ID_LENGTH, "characters in an id")
    if request.move and (request.move.prompted or request.text is not None):
        raise Refusal(Code.MALFORMED, "Send either a text, or a move that needs no prompt.")
    stored = () if client.seat is None else table.occupant(client.seat).receipts
    if request.id in table.receipts or request.id in stored:
        return
    if request.move:
        play_unprompted(table, client, request.move)
        # In the same commit as the move, so that a crash keeps both or neither.
        table.update_seat(seat_of(client), receipts=(*stored, request.id)[-_MOST_STORED_IDS:])
    else:
        chat(table, client, request.text or "")
    table.receipts.append(request.id)
    del table.receipts[:-_MOST_IDS]


def pause(table: Table, client: Client, paused: bool) -> None:
    table.check_allowed("pause")
    check_playing(table, client)
    if not paused:
        table.update(paused=False, adjourned=False)
    else:
        table.update(paused=True, paused_by=client.name)


def stand_in(table: Table, client: Client, seat: int) -> None:
    table.check_allowed("stand_in")
    check_playing(table, client)
    if table.occupant(seat).bot or table.client_at(seat):
        raise Refusal(Code.NOT_ABSENT, "Only an absent player's seat can be handed to a bot.")
    if not table.occupant(seat).stand_in:
        table.set_stand_in(seat, True)


def nudge(table: Table, client: Client, seat: int) -> None:
    check_awaited(table, seat)
    now, last = table.resources.timers.now(), table.nudged_at.get(seat)
    if last is not None and now - last < _NUDGE_SECONDS:
        raise Refusal(Code.LIMIT, "That player has only just been reminded.")
    table.nudged_at[seat] = now
    table.send(Nudged(client.name, seat))


def check_playing(table: Table, client: Client) -> None:
    """Refuse all but a player in a running game, and at an adjourned table all but its host."""
    seat = seat_of(client)
    if game_at(table).referee.public.result:
        raise Refusal(Code.GAME_OVER, "The game is over.")
    if table.setup.adjourned and seat != table.setup.opener:
        raise Refusal(Code.ADJOURNED, "The table is closed for the night, and waits for its host.")


def check_awaited(table: Table, seat: int) -> None:
    """Refuse a seat whose owner the game is not waiting for."""
    occupant = table.occupant(seat)
    if occupant.bot or occupant.stand_in or seat not in game_at(table).referee.public.to_move:
        raise Refusal(Code.NOT_ABSENT, "The table is not waiting for that player.")


def seat_of(client: Client) -> int:
    if client.seat is None:
        raise Refusal(Code.NOT_SEATED, "Spectators have no seat.")
    return client.seat


def game_at(table: Table) -> LiveGame:
    if table.game is None:
        raise Refusal(Code.NOT_STARTED, "The game has not started.")
    return table.game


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


def during_game(table: Table, client: Client, request: StandInForIdle | SetClock | Adjourn) -> None:
    table.check_allowed(request.tag.name)
    check_playing(table, client)
    check_host(table, client)
    match request:
        case StandInForIdle():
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
        if client.seat_request and seats != before:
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
