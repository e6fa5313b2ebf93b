"""Routing each request to the code that handles it."""

from marketday_protocol import requests as r
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.notices import Receipt, Refused, TablePack, Tables
from marketday_server.live.tables import (
    host_requests,
    joining,
    player_requests,
    rematch,
    seat_changes,
)
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tables.player_requests import game_at, seat_of
from marketday_server.live.tables.table import Table

_ENDS_A_COVER = (r.Play, r.Once, r.Chat, r.Auto, r.Hint, r.Pause)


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
    if isinstance(request, r.Once):
        outbox = lobby.resources.outbox
        send = outbox.send if request.text is None else outbox.send_without_sync
        send((client,), Receipt(request.id[: r.ID_LENGTH]))
    return done


def _handle_in_lobby(lobby: Lobby, client: Client, request: r.Request) -> None:
    match request:
        case r.QuickMatch() | r.Open() | r.Join():
            joining.take_seat(lobby, client, request)
        case r.Rematch():
            rematch.take_seat(lobby, client, request)
        case r.Resume():
            joining.resume(lobby, client, request)
        case r.Watch():
            joining.watch(lobby, client, request)
        case r.AskSeat():
            seat_changes.ask(lobby, client, request)
        case r.HoldRematch():
            rematch.hold(lobby, _hosted_table(lobby, client))
        case r.AnswerSeat():
            seat_changes.answer(_hosted_table(lobby, client), request)
        case r.ListTables():
            lobby.resources.outbox.send((client,), Tables(lobby.listing()))
        case r.Hello():
            raise Refusal(Code.HELLO_FIRST, "Say hello only once.")
        case _ if not _is_empty(request):
            _handle_at_table(_table(lobby, client), client, request)


def _handle_at_table(table: Table, client: Client, request: r.Request) -> None:
    match request:
        case r.Play():
            player_requests.play_unprompted(table, client, request.move)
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
            player_requests.chat(table, client, request.text)
        case r.Once():
            player_requests.once(table, client, request)
        case r.Auto():
            table.check_allowed("auto")
            table.update_seat(seat_of(client), auto=request.moves)
        case r.Pause():
            player_requests.pause(table, client, request.paused)
        case r.StandIn():
            player_requests.stand_in(table, client, request.seat)
        case r.Nudge():
            player_requests.nudge(table, client, request.seat)
        case r.Configure() | r.AddBot() | r.Remove() | r.Start():
            host_requests.before_game(table, client, request)
        case r.Cover() | r.SetClock() | r.Adjourn():
            host_requests.during_game(table, client, request)
        case _:
            raise Refusal(Code.OTHER, "That cannot be done at a table.")


def _is_empty(request: r.Request) -> bool:
    """Whether the request only asks for a receipt."""
    return isinstance(request, r.Once) and request.text is None and request.move is None


def _table(lobby: Lobby, client: Client) -> Table:
    if client.table_id is None:
        raise Refusal(Code.NOT_SEATED, "You are not at a table.")
    return lobby.tables[client.table_id]


def _hosted_table(lobby: Lobby, client: Client) -> Table:
    table = _table(lobby, client)
    host_requests.check_host(table, client)
    return table
