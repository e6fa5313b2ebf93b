"""Checking each request, and carrying it out at its table. The private functions raise Refusal."""

import asyncio
from contextlib import suppress

from marketday_protocol import requests as r
from marketday_protocol.deal import commit
from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_protocol.model import POLLS, Move, Propose, Vote
from marketday_protocol.notices import Nudged, Receipt, Said, Seated, TablePack, Tables
from marketday_protocol.options import settle_options
from marketday_protocol.text import tidy
from marketday_server.engine.packs import checked_options
from marketday_server.engine.rules import rules_of
from marketday_server.live.tables import joining, seating
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.limits import past_limit
from marketday_server.live.tables.live_game import LiveGame
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tables.table import Table

_SIGNS_OF_LIFE = (r.Play, r.Idempotent, r.Chat, r.Auto, r.Hint, r.Pause)
"""An idle player takes the seat back from its stand-in with any of these requests."""
_MOST_RECEIPTS = 1_000
_MOST_STORED_RECEIPTS = 16
_NUDGE_SECONDS = 3
_SLOW_GAP = 0.005
"""The seconds between two slow requests, in which a move can be read, stored and sent."""
_LONG_LOG = 800
"""A game with more moves and events takes over a millisecond to encode."""


def handle(lobby: Lobby, client: Client, request: r.Request) -> bool:
    """Carry out a request and return True, or else refuse it."""
    outbox, table, seat = lobby.resources.outbox, lobby.table_of(client), client.seat
    try:
        if table and seat is not None:
            idle = table.occupant(seat).absence == "idle"
            if idle and isinstance(request, _SIGNS_OF_LIFE) and not _only_wants_receipt(request):
                table.set_stand_in(seat, False)
            if type(request) is r.Play and request.move.prompted:  # Nearly every request.
                _game(table).submit(seat, request.move, request.prompt)
                return True
        _handle_in_lobby(lobby, client, request)
        done = True
    except Refusal as refusal:
        outbox.refuse(client, refusal, request.prompt if isinstance(request, r.Play) else None)
        done = False
    if isinstance(request, r.Idempotent):
        send = outbox.send if request.text is None else outbox.send_without_sync
        send((client,), Receipt(request.id[: r.ID_LENGTH]))
    return done


def _handle_in_lobby(lobby: Lobby, client: Client, request: r.Request) -> None:
    match request:
        case r.QuickMatch() | r.Open() | r.Join() | r.Rematch() | r.AskSeat():
            joining.arrive(lobby, client, request)
        case r.Resume():
            joining.resume(lobby, client, request)
        case r.Watch():
            joining.watch(lobby, client, request)
        case r.ListTables():
            lobby.resources.outbox.send((client,), Tables(lobby.listing()))
        case r.Hello():
            raise Refusal(Code.HELLO_FIRST, "Say hello only once.")
        case _ if not _only_wants_receipt(request):
            if (table := lobby.table_of(client)) is None:
                raise Refusal(Code.NOT_SEATED, "You are not at a table.")
            _handle_at_table(lobby, table, client, request)


def _handle_at_table(lobby: Lobby, table: Table, client: Client, request: r.Request) -> None:
    match request:
        case r.Play():
            _play_unprompted(table, client, request.move)
        case r.Reveal():
            table.reveal(_seat(client), request.value)
        case r.GetRecord():
            _game(table).send_record(client)
        case r.GetPack():
            table.send(TablePack(table.stored.pack), client)
        case r.Resync():
            _game(table).catch_up(client)
        case r.Hint():
            table.check_allowed("hint")
            table.send(_game(table).hint(_seat(client)), client)
        case r.Leave():
            joining.leave(table, client)
        case r.Chat():
            _chat(table, client, request.text)
        case r.Idempotent():
            _do_once(table, client, request)
        case r.Auto():
            table.check_allowed("auto")
            table.update_seat(_seat(client), auto=request.moves)
        case r.Nudge():
            _nudge(table, client, request.seat)
        case r.Configure() | r.AddBot() | r.Remove() | r.Start():
            _prepare_table(table, client, request)
        case r.Pause() | r.StandIn() | r.StandInForIdle() | r.SetClock() | r.Adjourn():
            _control_game(table, client, request)
        case r.HoldRematch():
            _check_host(table, client)
            joining.hold_rematch(lobby, table)
        case r.AnswerSeat():
            _check_host(table, client)
            joining.answer_seat_request(table, request)
        case _:
            raise Refusal(Code.OTHER, "That cannot be done at a table.")


# Before the game


def _prepare_table(table: Table, client: Client, request: r.Request) -> None:
    _seat(client)
    if table.phase != "waiting":
        raise Refusal(Code.ALREADY_STARTED, "The game has started.")
    _check_host(table, client)
    with table.batch():
        match request:
            case r.Start():
                table.start()
            case r.Configure():
                _configure(table, request)
            case r.AddBot():
                bot = seating.house_seat(request.bot)
                table.place(seating.free_seat(table.setup.seats), bot)
            case r.Remove():
                _remove(table, request.seat)
    joining.start_if_full(table)


def _configure(table: Table, request: r.Configure) -> None:
    table.check_allowed("configure")
    rules, pack = rules_of(request.game), table.stored.pack
    if request.pack or rules is not table.rules:
        pack = table.resources.checked_pack(rules, request.pack)
    options = checked_options(rules, request.seats, request.options, pack)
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


# During the game


def _control_game(table: Table, client: Client, request: r.Request) -> None:
    table.check_allowed(request.tag.name)
    seat, setup = _seat(client), table.setup
    if _game(table).referee.public.result:
        raise Refusal(Code.GAME_OVER, "The game is over.")
    if setup.adjourned and seat != setup.opener:
        raise Refusal(Code.ADJOURNED, "The table is closed for the night, and waits for its host.")
    if not isinstance(request, r.Pause | r.StandIn):
        _check_host(table, client)
    match request:
        case r.Pause(paused=True):
            table.update(paused=True, paused_by=client.name)
        case r.Pause():
            table.update(paused=False, adjourned=False)
        case r.Adjourn():
            table.update(paused=True, paused_by=client.name, adjourned=True, opener=seat)
        case r.StandIn(other):
            if table.occupant(other).bot or table.client_at(other):
                raise Refusal(
                    Code.NOT_ABSENT, "Only an absent player's seat can be handed to a bot."
                )
            if not table.occupant(other).stand_in:
                table.set_stand_in(other, True)
        case r.StandInForIdle(other):
            _check_awaited(table, other)
            if other == seat:
                raise Refusal(Code.NOT_ABSENT, "To have a bot play your own seat, use auto.")
            table.set_stand_in(other, True, "idle" if table.client_at(other) else "disconnected")
        case r.SetClock(seconds):
            checked = settle_options(table.rules.spec, len(setup.seats), {"clock": seconds})
            table.update(options=setup.options | {"clock": checked["clock"]})


def _play_unprompted(table: Table, client: Client, move: Move) -> None:
    game, seat = _game(table), _seat(client)
    if move.tag.name in POLLS:
        table.check_allowed(move.tag.name)
    elif isinstance(move, Propose | Vote):
        table.check_allowed("vote")
    game.submit(seat, move, None)


def _nudge(table: Table, client: Client, seat: int) -> None:
    _check_awaited(table, seat)
    now, last = table.resources.timers.now(), table.nudged_at.get(seat)
    if last is not None and now - last < _NUDGE_SECONDS:
        raise Refusal(Code.LIMIT, "That player has only just been reminded.")
    table.nudged_at[seat] = now
    table.send(Nudged(client.name, seat))


# At any time


def _chat(table: Table, client: Client, text: str) -> None:
    if len(text) > r.CHAT_LENGTH:
        raise past_limit(r.CHAT_LENGTH, "characters in a chat message")
    if text := tidy(text):
        said = Said(client.name, client.seat, text)
        table.resources.outbox.send_without_sync(table.clients, said)


def _do_once(table: Table, client: Client, request: r.Idempotent) -> None:
    """Say the line or make the move, unless that has been done under this id."""
    if len(request.id) > r.ID_LENGTH:
        raise past_limit(r.ID_LENGTH, "characters in an id")
    if request.move and (request.move.prompted or request.text is not None):
        raise Refusal(Code.MALFORMED, "Send either a text, or a move that needs no prompt.")
    stored = () if client.seat is None else table.occupant(client.seat).receipts
    if request.id in table.receipts or request.id in stored:
        return
    if request.move:
        _play_unprompted(table, client, request.move)
        # In the same commit as the move, so that a crash keeps both or neither.
        table.update_seat(_seat(client), receipts=(*stored, request.id)[-_MOST_STORED_RECEIPTS:])
    else:
        _chat(table, client, request.text or "")
    table.receipts.append(request.id)
    del table.receipts[:-_MOST_RECEIPTS]


def _only_wants_receipt(request: r.Request) -> bool:
    return isinstance(request, r.Idempotent) and request.text is None and request.move is None


def _check_host(table: Table, client: Client) -> None:
    if _seat(client) != table.host:
        raise Refusal(Code.NOT_HOST, "Only the table's host can do that.")


def _check_awaited(table: Table, seat: int) -> None:
    """Refuse a seat whose owner the game is not waiting for."""
    occupant = table.occupant(seat)
    if occupant.bot or occupant.stand_in or seat not in _game(table).referee.public.to_move:
        raise Refusal(Code.NOT_ABSENT, "The table is not waiting for that player.")


def _seat(client: Client) -> int:
    if client.seat is None:
        raise Refusal(Code.NOT_SEATED, "Spectators have no seat.")
    return client.seat


def _game(table: Table) -> LiveGame:
    if table.game is None:
        raise Refusal(Code.NOT_STARTED, "The game has not started.")
    return table.game


# Slow requests


def is_slow(lobby: Lobby, client: Client, request: r.Request) -> bool:
    """Return whether to await `prepare` before handling the request."""
    if not isinstance(request, r.Resume | r.Resync | r.GetRecord):
        return isinstance(request, r.Hint | r.Watch | r.AskSeat)
    table_id = request.id if isinstance(request, r.Resume) else client.table_id
    if table := lobby.tables.get(table_id or ""):
        return table.game is not None and len(table.game.referee.log) > _LONG_LOG
    return isinstance(request, r.Resume)


async def prepare(lobby: Lobby, client: Client, request: r.Request) -> None:
    """Work out a hint, or load a game in slices. Slow requests take turns, and moves go between.

    `handle` gives the same answers without this, except that its hints are `steady`'s.
    """
    if isinstance(request, r.Hint):
        table = lobby.table_of(client)
        if table and table.game and client.seat is not None and "hint" not in table.setup.off:
            await table.game.prepare_hint(client.seat)
        return
    async with lobby.slow_work:
        if isinstance(request, r.Resume):
            with suppress(MarketDayError):  # It fails again in `handle`, which answers it.
                for _ in lobby.load(request.id, commit(request.token)):
                    await asyncio.sleep(0)
        await asyncio.sleep(_SLOW_GAP)
