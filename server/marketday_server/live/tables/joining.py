"""The requests that bring a client to a table or take it away. They raise Refusal."""

from attrs import evolve

from marketday_protocol import requests as r
from marketday_protocol.deal import commit
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.rights import REASONS
from marketday_protocol.text import name_key
from marketday_server.engine.packs import checked_options
from marketday_server.engine.rules import rules_of
from marketday_server.live.journal.stored import StoredSeat
from marketday_server.live.tables import policy, seating
from marketday_server.live.tables.client import Client, SeatRequest
from marketday_server.live.tables.limits import past_limit
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tables.table import Table
from marketday_server.live.tables.table_state import ShownResult


def arrive(
    lobby: Lobby, client: Client, request: r.QuickMatch | r.Open | r.Join | r.Rematch | r.AskSeat
) -> None:
    """Find a player a seat. Whoever has one at that table goes back to it, and gets no second."""
    token, newcomer = seating.claim(request.player, client.identity)
    table = lobby.by_key.get(commit(token))
    if table is None and isinstance(request, r.Join | r.AskSeat):
        table = lobby.by_code(request.table)
    elif table is None and isinstance(request, r.Rematch):
        table = lobby.table_of(client)
    seat = seating.seat_of(table.setup, newcomer.key, newcomer.person) if table else None
    is_here = table is lobby.table_of(client)
    if seat is None or not is_here:
        check_free(lobby, client)
    # A program may also `join` the rematch, with a new token, from the seat that waits for it.
    joins_again = (
        isinstance(request, r.Join) and is_here and seat is None and client.seat is not None
    )
    is_playing = table and seat is not None and not table.in_lobby
    if (isinstance(request, r.Rematch) or joins_again) and not is_playing:
        _get_ready(lobby, table, client, seat, newcomer, token)
    elif table and seat is not None:
        _return_to_seat(lobby, table, client, seat, newcomer, token)
    elif isinstance(request, r.QuickMatch | r.Open):
        bots = [seating.house_seat(bot) for bot in request.bots[: max(0, request.seats - 1)]]
        table = _quick_or_new(lobby, client, request)
        if (seat := seating.seat_of(table.setup, None, newcomer.person)) is None:
            _sit(lobby, table, client, newcomer, token, bots)
        else:
            _return_to_seat(lobby, table, client, seat, newcomer, token)
    elif table and isinstance(request, r.AskSeat):
        _ask_for_seat(lobby, table, client, SeatRequest(request.seat, newcomer, token))
    elif table:
        _sit(lobby, table, client, newcomer, token, [])


def resume(lobby: Lobby, client: Client, request: r.Resume) -> None:
    """Take a person to their seat as it is now, and a token to the game that it is for."""
    key, person = commit(request.token), client.identity.person if client.identity else None
    table = lobby.by_id(request.id, key, person)
    check_free(lobby, client)
    seat = seating.seat_of(table.setup, key, person) if table else None
    if table and seat is not None and (person or request.id == table.setup.id):
        _attach(lobby, table, client, seat, request.token)
        return
    game = lobby.finished_game(table, request.id) if table else None
    was = seating.seat_of(game.stored.setup, key, person) if game else None
    if table is None or game is None or was is None:
        raise Refusal(Code.BAD_TOKEN, "That seat is not yours, or its table is gone.")
    if seat is not None and table.occupant(seat).ready:
        seat = None
    _attach(lobby, table, client, seat, request.token, ShownResult(game, was))


def watch(lobby: Lobby, client: Client, request: r.Watch) -> None:
    check_free(lobby, client)
    name = client.identity.name if client.identity else seating.checked_name(request.name)
    _add_spectator(lobby, lobby.by_code(request.table), client, name)


def leave(table: Table, client: Client) -> None:
    """Let the client give up its place on purpose."""
    seat = client.seat
    with table.batch():
        table.detach(client)
        if seat is not None:
            give_up(table, seat)


def give_up(table: Table, seat: int) -> None:
    """Free a seat in the lobby, or hand it to a house bot for the rest of the game."""
    with table.batch():
        if table.in_lobby:
            table.vacate(seat)
            start_if_due(table)
            return
        table.set_stand_in(seat, "left")
        is_deserted = table.game and not table.game.referee.public.people and table.host is None
        if is_deserted and not table.setup.tournament:
            table.update(paused=False, adjourned=False)  # Nobody is left to end a pause.


def start_if_due(table: Table) -> None:
    """Start a full table that has no host to wait for, once nobody would be left out."""
    setup = table.setup
    if not table.in_lobby or None in setup.seats or setup.tournament or not setup.players:
        return
    hosted = any(seat.kind == "person" for seat in setup.players)
    if setup.quick or ((setup.rematch or not hosted) and not table.not_ready):
        table.start()


def check_free(lobby: Lobby, client: Client) -> None:
    """Refuse a client that has a seat in a game that is still to be played."""
    table = lobby.table_of(client)
    if table and client.seat is not None and client not in table.at_result:
        raise Refusal(Code.ALREADY_SEATED, "You are at a table: leave it first.")


def _return_to_seat(
    lobby: Lobby, table: Table, client: Client, seat: int, player: StoredSeat, token: str
) -> None:
    with table.batch():
        if table.in_lobby:
            table.update_seat(seat, commitment=player.commitment)
        _attach(lobby, table, client, seat, token)


def _sit(
    lobby: Lobby,
    table: Table,
    client: Client,
    newcomer: StoredSeat,
    token: str,
    bots: list[StoredSeat],
) -> None:
    if not table.in_lobby or table.setup.tournament:
        text = "That table's game has started: watch it, or choose another."
        raise Refusal(Code.ALREADY_STARTED, text)
    with table.batch():
        table.free_unclaimed()
        seats = seating.with_room(table.stored, for_person=newcomer.kind == "person")
        wanted = seating.free_seat(seats, newcomer.came_from or 0)
        if seats != table.setup.seats:
            table.resize(seats)
        table.place(wanted, newcomer)
        for bot in bots[: table.setup.seats.count(None)]:
            table.place(seating.free_seat(table.setup.seats), bot)
        if newcomer.person and newcomer.came_from is None and table.setup.rematch:
            table.update(rematch=False)  # More may be on their way.
        _attach(lobby, table, client, wanted, token)
    if bots and None not in table.setup.seats:
        table.start()
    start_if_due(table)


def _quick_or_new(lobby: Lobby, client: Client, request: r.QuickMatch | r.Open) -> Table:
    rules, quick = rules_of(request.game), isinstance(request, r.QuickMatch)
    pack = lobby.resources.checked_pack(rules, getattr(request, "pack", None))
    options = checked_options(rules, request.seats, request.options, pack)
    if quick:
        options.pop("forgiving", None)
    else:
        options.setdefault("forgiving", request.player.person)
    for table in lobby.quick_matches if quick else ():
        setup = table.setup
        if (len(setup.seats), setup.options, table.stored.pack) == (request.seats, options, pack):
            return table
    return lobby.open(
        pack,
        client.address,
        seats=(None,) * request.seats,
        options=options,
        quick=quick,
        grows=getattr(request, "grows", False),
        against_bots=request.player.person and len(request.bots) + 1 >= request.seats,
    )


def _get_ready(
    lobby: Lobby,
    table: Table | None,
    client: Client,
    seat: int | None,
    player: StoredSeat,
    token: str,
) -> None:
    """Take a player from a game's result to their seat for the next game."""
    if table is None:
        raise Refusal(*REASONS["no_seat"])
    result, seat = table.at_result.get(client), client.seat if seat is None else seat
    was = result.seat if result and result.game is table.last else None
    if seat is None and was is not None:  # The same player has asked on another connection.
        came_from = [each and each.came_from for each in table.setup.seats]
        seat = came_from.index(was) if was in came_from else None
    if seat is None or client.seat is not None:
        policy.check(table, client, "rematch")
    if seat is None:
        _sit(lobby, table, client, evolve(player, came_from=was), token, [])
        return
    with table.batch():
        table.update_seat(seat, ready=True, key=player.key, commitment=player.commitment)
        if not table.occupant(seat).person:  # A program may come back under another name.
            others = (s.name for at, s in enumerate(table.setup.seats) if s and at != seat)
            name = seating.unique_name(player.name, others)
            table.update_seat(seat, name=name, kind=player.kind, person=player.person)
        _attach(lobby, table, client, seat, token)
    start_if_due(table)


def _attach(
    lobby: Lobby,
    table: Table,
    client: Client,
    seat: int | None,
    token: str | None,
    result: ShownResult | None = None,
) -> None:
    """Move a client to a table. A person gives up the seats that wait for them in other lobbies."""
    if client.table_id != table.id:
        lobby.detach(client)
    table.attach(client, seat, token, result)
    person = client.identity.person if client.identity and seat is not None else None
    for other in list(lobby.by_person.get(person or "", ())):
        at = seating.seat_of(other.setup, None, person)
        if at is not None and other is not table and other.in_lobby and not other.seated.get(at):
            give_up(other, at)


def _add_spectator(lobby: Lobby, table: Table, client: Client, name: str) -> None:
    limit = lobby.resources.limits.spectators
    if len(table.spectators) >= limit:
        raise past_limit(limit, "spectators at a table")
    seated = (seat.name for seat in table.setup.seats if seat and not client.identity)
    client.name = seating.unique_name(name, seated)
    _attach(lobby, table, client, None, None)


# Seats that change hands


def answer_seat_request(table: Table, request: r.AnswerSeat) -> None:
    """Give the seat to whoever asked the host for it, or decline."""
    asker = table.askers.get(request.seat)
    asked = asker and asker.seat_request
    if not (asker and asked and asked.newcomer.name == request.name):
        raise Refusal(*REASONS["not_asked"])
    if not request.yes:
        table.decline(asker)
        return
    with table.batch():
        host, before, newcomer = table.host, table.occupant(asked.seat), asked.newcomer
        table.set_request(asker, None)
        if owner := table.seated.get(asked.seat):
            table.dismiss(owner, Code.REMOVED, "The host has given your seat to another device.")
        # No circle has this name, so the new device is not shown a pick that is face down.
        circle = "-" if table.game else newcomer.circle
        newcomer = evolve(newcomer, key=None) if table.game and newcomer.person else newcomer
        if _is_own_seat(before, newcomer):
            # The commitment is part of the terms once the game has begun.
            commitment = (before if table.setup.deal else newcomer).commitment
            owned = {"key": newcomer.key, "person": newcomer.person, "ready": True}
            table.update_seat(asked.seat, commitment=commitment, circle=circle, **owned)
        else:
            table.change_player(asked.seat, evolve(newcomer, circle=circle))
            if asked.seat == table.setup.opener:
                table.update(opener=host)
        table.attach(asker, asked.seat, asked.token)


def _ask_for_seat(lobby: Lobby, table: Table, client: Client, asked: SeatRequest) -> None:
    if asked.newcomer.kind != "person":
        raise Refusal(Code.NOT_SEATED, "Only a person can ask for a seat that is taken.")
    earlier = table.askers.get(asked.seat)
    with table.batch():
        if earlier and earlier.seat_request and earlier.seat_request.token == asked.token:
            table.set_request(earlier, None)  # The request is being repeated on a new link.
        name, client.name = client.name, asked.newcomer.name
        try:
            policy.check(table, client, "ask_seat", asked.seat)
        finally:
            client.name = name
        if client.table_id != table.id:
            _add_spectator(lobby, table, client, asked.newcomer.name)
        table.set_request(client, asked)


def _is_own_seat(occupant: StoredSeat, newcomer: StoredSeat) -> bool:
    return name_key(occupant.name) == name_key(newcomer.name) and occupant.kind == "person"
