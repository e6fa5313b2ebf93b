"""Carrying out each request at its table, if the policy allows it."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from marketday_protocol import requests as r
from marketday_protocol.deal import commit
from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_protocol.model import POLLS, Move, Propose, Vote
from marketday_protocol.notices import Nudged, Receipt, Said, TablePack, Tables
from marketday_protocol.options import settle_options, spell
from marketday_protocol.rights import REASONS
from marketday_protocol.sums import AnswerSum
from marketday_protocol.text import tidy
from marketday_server.engine.packs import checked_options
from marketday_server.engine.rules import rules_of
from marketday_server.live.tables import joining, policy, seating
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
        if table and table.game and seat is not None:
            occupant = table.occupant(seat)
            idle = occupant.absence == "idle"
            if idle and isinstance(request, _SIGNS_OF_LIFE) and not _only_wants_receipt(request):
                table.set_stand_in(seat, None)
            if type(request) is r.Play and request.move.prompted:  # Nearly every request.
                if seat in table.game.veiled and table.game.referee.prompt(seat):
                    key = None if occupant.person else occupant.key
                    table.update_seat(seat, circle=client.circle, key=key)
                table.game.submit(seat, request.move, request.prompt)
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
            lobby.resources.outbox.send((client,), Tables(tuple(t.info() for t in lobby.listed())))
        case r.Hello():
            raise Refusal(Code.HELLO_FIRST, "Say hello only once.")
        case _ if not _only_wants_receipt(request):
            if (table := lobby.table_of(client)) is None:
                raise Refusal(Code.NOT_SEATED, "You are not at a table.")
            _handle_at_table(table, client, request)


def _handle_at_table(table: Table, client: Client, request: r.Request) -> None:
    """Carry out a request at the client's table. Raises Refusal, as the functions below do."""
    result = table.at_result.get(client)
    match request:
        case r.Play() if result and result.seat is not None and request.move.prompted:
            result.game.submit(result.seat, request.move, request.prompt)  # It says why not.
        case r.Play():
            _play_unprompted(table, client, request.move)
        case r.Reveal() | r.Auto() if result:
            pass  # It was on its way when the game ended.
        case r.Reveal():
            table.reveal(_seat(client), request.value)
        case r.GetRecord():
            (result.game if result else table.last or _game(table)).send_record(client)
        case r.GetPack():
            table.send(TablePack((result.game if result else table).stored.pack), client)
        case r.Resync():
            game, seat = result or (_game(table), client.seat)
            game.catch_up(client, seat)
        case AnswerSum():
            game, seat = result or (_game(table), client.seat)
            if seat is None:
                raise Refusal(*REASONS["no_seat"])
            table.answer_sum(game, seat, request)
        case r.Leave():
            joining.leave(table, client)
        case r.Chat():
            _chat(table, client, request.text)
        case r.Idempotent():
            _do_once(table, client, request)
        case _:
            policy.check(table, client, request.tag.name, getattr(request, "seat", None))
            with table.batch():
                _carry_out(table, client, request)
                if isinstance(request, r.Configure | r.AddBot):
                    joining.start_if_due(table)


def _carry_out(table: Table, client: Client, request: r.Request) -> None:
    """Carry out a request that the policy has allowed."""
    setup = table.setup
    match request:
        case r.Start():
            table.start()
        case r.Configure():
            _configure(table, request)
        case r.AddBot(level):
            bot = seating.house_seat(level)
            if not setup.quick:
                table.free_unclaimed()
            table.resize(seating.with_room(table.stored, for_person=False))
            table.place(seating.free_seat(table.setup.seats), bot)
        case r.Remove(seat):
            if removed := table.seated.get(seat):
                table.dismiss(removed, Code.REMOVED, "The host has removed you from the table.")
            table.vacate(seat)
        case r.HoldRematch():
            table.update(rematch=False)
        case r.AnswerSeat():
            joining.answer_seat_request(table, request)
        case r.Hint():
            table.send(_game(table).hint(_seat(client)), client)
        case r.Auto(moves):
            table.update_seat(_seat(client), auto=moves)
        case r.Pause(paused=True) | r.Adjourn():
            adjourned = setup.adjourned or isinstance(request, r.Adjourn)
            table.update(paused=True, paused_by=client.name, adjourned=adjourned)
        case r.Pause():
            table.update(paused=False, adjourned=False)
        case r.StandIn(seat) | r.StandInForIdle(seat):
            table.set_stand_in(seat, "idle" if table.seated.get(seat) else "disconnected")
        case r.SetClock(seconds):
            checked = settle_options(table.rules.spec, len(setup.seats), {"clock": seconds})
            table.update(options=setup.options | {"clock": checked["clock"]})
        case r.Nudge(seat):
            now = table.resources.timers.now()
            if now >= table.nudged_at.get(seat, -_NUDGE_SECONDS) + _NUDGE_SECONDS:
                table.nudged_at[seat] = now
                table.send(Nudged(client.name, seat))
        case _:
            raise Refusal(Code.OTHER, "That cannot be done at a table.")


def _configure(table: Table, request: r.Configure) -> None:
    rules, pack = rules_of(request.game), table.stored.pack
    if request.pack or rules is not table.rules:
        pack = table.resources.checked_pack(rules, request.pack)
    options = checked_options(rules, request.seats, request.options, pack)
    options.setdefault("forgiving", table.setup.forgiving)
    table.resize(seating.resized(table.setup.seats, request.seats))
    table.update(pack, options=options, rematch=False)


def _play_unprompted(table: Table, client: Client, move: Move) -> None:
    if isinstance(move, Propose):
        policy.check(table, client, "propose", f"{move.rule} {spell(move.value)}")
    elif isinstance(move, Vote):
        withdraws = not move.yes and policy.has_asked(table, client, move.rule)
        policy.check(table, client, "withdraw" if withdraws else "vote", move.rule)
    else:
        policy.check(table, client, move.tag.name if move.tag.name in POLLS else "play")
    _game(table).submit(_seat(client), move, None)


def _chat(table: Table, client: Client, text: str) -> None:
    policy.check(table, client, "chat")
    if len(text) > r.CHAT_LENGTH:
        raise past_limit(r.CHAT_LENGTH, "characters in a chat message")
    if text := tidy(text):
        send, result = table.resources.outbox.send_without_sync, table.at_result.get(client)
        send(table.audience, said := Said(client.name, client.seat, text))
        if table.at_result:  # They know the speaker by the seat that it had in the last game.
            was = None if client.seat is None else table.occupant(client.seat).came_from
            send(tuple(table.at_result), Said(client.name, result.seat if result else was, text))
        if table.on_chat:
            table.on_chat(said)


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
        if table.game:
            receipts = (*stored, request.id)[-_MOST_STORED_RECEIPTS:]
            table.update_seat(_seat(client), receipts=receipts)
    else:
        _chat(table, client, request.text or "")
    table.receipts.append(request.id)
    del table.receipts[:-_MOST_RECEIPTS]


def _only_wants_receipt(request: r.Request) -> bool:
    return isinstance(request, r.Idempotent) and request.text is None and request.move is None


def _seat(client: Client) -> int:
    if client.seat is None:
        raise Refusal(*REASONS["no_seat"])
    return client.seat


def _game(table: Table) -> LiveGame:
    if table.game is None:
        raise Refusal(*REASONS["not_started"])
    return table.game


# Slow requests


def is_slow(lobby: Lobby, client: Client, request: r.Request) -> bool:
    """Return whether to await `prepare` before handling the request."""
    if isinstance(request, r.Join | r.Resume):
        table = lobby.in_memory(request.table if isinstance(request, r.Join) else request.id)
        if table is None:
            return True
    elif isinstance(request, r.Resync | r.GetRecord):
        table = lobby.table_of(client)
    else:
        return isinstance(request, r.Hint | r.Watch | r.AskSeat)
    game = (table.game or table.last) if table else None
    return game is not None and len(game.referee.log) > _LONG_LOG


async def prepare(lobby: Lobby, client: Client, request: r.Request) -> None:
    """Work out a hint, or load a game in slices. Slow requests take turns, and moves go between.

    `handle` gives the same answers without this, except that its hints are `steady`'s.
    """
    if isinstance(request, r.Hint):
        table = lobby.table_of(client)
        if table and table.game and client.seat is not None and not table.setup.tournament:
            await table.game.prepare_hint(client.seat)
        return
    async with lobby.slow_work:
        with suppress(MarketDayError):  # It fails again in `handle`, which answers it.
            for _ in _loading(lobby, client, request):
                await asyncio.sleep(0)
        await asyncio.sleep(_SLOW_GAP)


def _loading(lobby: Lobby, client: Client, request: r.Request) -> Iterable[None]:
    if isinstance(request, r.Resume):
        person = client.identity.person if client.identity else None
        return lobby.load(request.id, commit(request.token), person)
    if isinstance(request, r.Join | r.Watch | r.AskSeat):
        return lobby.load(lobby.id_at(request.table))
    return ()
