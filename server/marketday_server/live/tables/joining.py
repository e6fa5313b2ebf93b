"""The requests that bring a client to a table or take it away. They raise Refusal."""

from attrs import evolve

from marketday_protocol import requests as r
from marketday_protocol.deal import commit
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import ChangePlayer
from marketday_protocol.record import Turn
from marketday_server.engine.packs import checked_options
from marketday_server.engine.rules import rules_of
from marketday_server.live.journal.stored import StoredSeat
from marketday_server.live.tables import seating
from marketday_server.live.tables.client import Client, SeatRequest
from marketday_server.live.tables.limits import past_limit
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tables.table import Table

_NewSeat = r.QuickMatch | r.Open | r.Join


def arrive(lobby: Lobby, client: Client, request: _NewSeat | r.Rematch | r.AskSeat) -> None:
    """Find a player a seat. A request that is repeated leads back to the seat that it got."""
    token, newcomer = seating.claim(request.player)
    table = lobby.by_key.get(commit(token))
    if table is None or table is not lobby.table_of(client):
        check_free(lobby, client)
    if table:
        _return_to_seat(lobby, table, client, token)
    elif isinstance(request, r.Rematch):
        _take_rematch_seat(lobby, client, newcomer, token)
    elif isinstance(request, r.AskSeat):
        asked = SeatRequest(request.seat, newcomer, token)
        _ask_for_seat(lobby, lobby.by_code(request.table), client, asked)
    else:
        _take_seat(lobby, client, request, newcomer, token)


def resume(lobby: Lobby, client: Client, request: r.Resume) -> None:
    check_free(lobby, client, request.id)
    if (table := lobby.by_id(request.id, commit(request.token))) is None:
        raise Refusal(Code.BAD_TOKEN, "That seat is not yours, or its table is gone.")
    _return_to_seat(lobby, table, client, request.token)


def watch(lobby: Lobby, client: Client, request: r.Watch) -> None:
    check_free(lobby, client)
    name, table = seating.checked_name(request.name), lobby.by_code(request.table)
    check_free(lobby, client, table.setup.id)
    _add_spectator(lobby, table, client, name)


def leave(table: Table, client: Client) -> None:
    """Let the client give up its place on purpose."""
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


def check_free(lobby: Lobby, client: Client, wanted: str | None = None) -> None:
    """Refuse a client that has a seat in an unfinished game, or is at the `wanted` table id."""
    table = lobby.table_of(client)
    if table and (table.setup.id == wanted or (client.seat is not None and table.phase != "over")):
        raise Refusal(Code.ALREADY_SEATED, "You are at a table: leave it first.")


def _take_seat(
    lobby: Lobby, client: Client, request: _NewSeat, newcomer: StoredSeat, token: str
) -> None:
    if isinstance(request, r.Join):
        table, bots = _joinable(lobby.by_code(request.table)), []
    else:
        bots = [seating.house_seat(bot) for bot in request.bots[: max(0, request.seats - 1)]]
        table = _quick_or_new(lobby, client, request)
    with table.batch():
        # Strangers in a quick match should not start a game with someone who may never return.
        for at, occupant in enumerate(table.setup.seats if table.setup.quick else ()):
            if occupant and occupant.key and not table.client_at(at):
                table.vacate(at)
        seat = seating.free_seat(table.setup.seats)
        _leave_other_table(lobby, table, client)
        table.place(seat, newcomer)
        for bot in bots[: table.setup.seats.count(None)]:
            table.place(seating.free_seat(table.setup.seats), bot)
        table.attach(client, seat, token)
    if bots and None not in table.setup.seats:
        table.start()
    start_if_full(table)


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
    seats = (None,) * request.seats
    return lobby.open(pack, client.address, seats=seats, options=options, quick=quick)


def _return_to_seat(lobby: Lobby, table: Table, client: Client, token: str) -> None:
    _leave_other_table(lobby, table, client)
    keys = [seat and seat.key for seat in table.setup.seats]
    table.attach(client, keys.index(commit(token)), token)


def _add_spectator(lobby: Lobby, table: Table, client: Client, name: str) -> None:
    limit = lobby.resources.limits.spectators
    if sum(other.seat is None for other in table.clients) >= limit:
        raise past_limit(limit, "spectators at a table")
    lobby.detach(client)
    client.name = seating.unique_name(name, (seat.name for seat in table.setup.seats if seat))
    table.attach(client, None)


def _leave_other_table(lobby: Lobby, table: Table, client: Client) -> None:
    if client.table_id != table.setup.id:
        lobby.detach(client)


def _joinable(table: Table) -> Table:
    if table.phase != "waiting":
        text = "That table's game has started: watch it, or choose another."
        raise Refusal(Code.ALREADY_STARTED, text)
    return table


# Rematches


def hold_rematch(lobby: Lobby, old: Table) -> None:
    """Have the rematch wait for its host to start it."""
    old.check_allowed("rematch")
    if old.phase != "over":
        raise Refusal(Code.NOT_FINISHED, "A rematch follows a game that is over.")
    if table := lobby.rematch_of(old):
        _joinable(table).update(rematch=False)
    old.update(hold_rematch=True)


def _take_rematch_seat(lobby: Lobby, client: Client, player: StoredSeat, token: str) -> None:
    old, was = lobby.table_of(client), client.seat
    if old is None or was is None:
        raise Refusal(Code.NOT_SEATED, "A rematch follows a game in which you had a seat.")
    old.check_allowed("rematch")
    table = _joinable(lobby.rematch_of(old) or _open_rematch(lobby, old, client.address))
    # A player who asks again with a new token gets the same seat, and not a second one.
    came_from = [seat and seat.came_from for seat in table.setup.seats]
    seat = came_from.index(was) if was in came_from else seating.free_seat(table.setup.seats, was)
    with table.batch():
        with old.batch():
            old.update(next_id=table.setup.id, next_code=table.setup.code)
            if old.setup.opener is None or old.occupant(old.setup.opener).stand_in:
                old.update(opener=old.host)
            old.detach(client)
        wins = old.setup.wins(was, old.result)
        table.place(seat, evolve(player, earlier_wins=wins, came_from=was))
        if was == old.setup.opener:
            table.update(opener=seat)
        if was == old.setup.options["first"] and table.setup.options["first"] is None:
            table.update(options=table.setup.options | {"first": seat})
        table.attach(client, seat, token)
    start_if_full(table)


def _open_rematch(lobby: Lobby, old: Table, address: str) -> Table:
    setup, first = old.setup, old.setup.options["first"]
    bots: list[StoredSeat | None] = [
        evolve(seat, earlier_wins=setup.wins(at, old.result)) if seat and seat.bot else None
        for at, seat in enumerate(setup.seats)
    ]
    is_bot = isinstance(first, int) and bots[first] is not None
    return lobby.open(
        old.stored.pack,
        address,
        seats=tuple(bots),
        # The host and whoever starts are people, and get their seats when they come.
        options=setup.options | {"first": first if is_bot else None, "forgiving": setup.forgiving},
        opener=None,
        rematch=not setup.hold_rematch,
        earlier_games=setup.games(old.result),
    )


# Seats that change hands


def answer_seat_request(table: Table, request: r.AnswerSeat) -> None:
    """Give the seat to whoever asked the host for it, or decline."""
    asker = table.asker_of(request.seat)
    asked = asker and asker.seat_request
    if not (asker and asked and asked.newcomer.name == request.name):
        raise Refusal(Code.NOT_SEATED, "Nobody of that name is asking for that seat.")
    if not request.yes:
        table.decline(asker)
        return
    _check_available(table, asked)
    with table.batch():
        host, before = table.host, table.occupant(asked.seat)
        if owner := table.client_at(asked.seat):
            table.dismiss(owner, Code.REMOVED, "The host has given your seat to another device.")
        if _is_same_person(before, asked.newcomer):
            # The commitment is part of the terms once the game has begun.
            commitment = (before if table.game else asked.newcomer).commitment
            table.update_seat(asked.seat, key=asked.newcomer.key, commitment=commitment)
        else:
            _change_player(table, asked.seat, asked.newcomer)
            if asked.seat == table.setup.opener:
                table.update(opener=host)
        table.attach(asker, asked.seat, asked.token)


def _ask_for_seat(lobby: Lobby, table: Table, client: Client, asked: SeatRequest) -> None:
    table.check_allowed("ask_seat")
    if asked.newcomer.kind != "person":
        raise Refusal(Code.NOT_SEATED, "Only a person can ask for a seat that is taken.")
    _check_available(table, asked)
    earlier = table.asker_of(asked.seat)
    rival = earlier.seat_request if earlier and earlier is not client else None
    if rival and rival.token != asked.token:
        raise Refusal(Code.NOT_ABSENT, "Someone else is already asking for that seat.")
    if client.table_id != table.setup.id:
        _add_spectator(lobby, table, client, asked.newcomer.name)
    with table.batch():
        if earlier:
            table.set_request(earlier, None)
        table.set_request(client, asked)


def _change_player(table: Table, seat: int, newcomer: StoredSeat) -> None:
    deal = table.setup.deal
    if deal is None or table.game is None:
        table.place(seat, newcomer)
        return
    terms = table.stored.terms()
    table.update(deal=evolve(deal, names=terms.seats, people=terms.people))
    table.place(seat, evolve(newcomer, commitment=terms.commitments[seat]))
    table.game.play(Turn(seat, ChangePlayer(table.occupant(seat).name)))


def _check_available(table: Table, asked: SeatRequest) -> None:
    if table.phase == "over":
        raise Refusal(Code.GAME_OVER, "The game is over.")
    if table.phase == "dealing":
        raise Refusal(Code.NOT_STARTED, "The cards are being dealt: try again in a moment.")
    occupant = table.occupant(asked.seat)
    is_playing = table.client_at(asked.seat) and not occupant.stand_in
    if is_playing and not _is_same_person(occupant, asked.newcomer):
        raise Refusal(Code.NOT_ABSENT, "That player is at the table: ask for another seat.")


def _is_same_person(occupant: StoredSeat, newcomer: StoredSeat) -> bool:
    same_name = seating.name_key(occupant.name) == seating.name_key(newcomer.name)
    return same_name and occupant.kind == "person"
