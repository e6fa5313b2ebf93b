"""The requests that bring a client to a table or take it away. They raise Refusal."""

from attrs import evolve

from marketday_protocol.deal import commit
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import ChangePlayer
from marketday_protocol.record import Turn
from marketday_protocol.requests import (
    AnswerSeat,
    AskSeat,
    Join,
    Open,
    QuickMatch,
    Rematch,
    Resume,
    Watch,
)
from marketday_server.engine.packs import check_pack
from marketday_server.engine.rules import rules_of
from marketday_server.live.journal.stored import StoredSeat
from marketday_server.live.tables import seating
from marketday_server.live.tables.client import Client, SeatRequest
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


def take_rematch_seat(lobby: Lobby, client: Client, request: Rematch) -> None:
    token, occupant = seating.claim(request.player)
    if is_repeat(lobby, client, token):
        return
    old, was = lobby.table_of(client), client.seat
    if old is None or was is None:
        raise Refusal(Code.NOT_SEATED, "A rematch follows a game in which you had a seat.")
    old.check_allowed("rematch")
    table = joinable(lobby.rematch_of(old) or _open_rematch(lobby, old, client.address))
    # A player who asks again with a new token gets the same seat, and not a second one.
    came_from = [seat and seat.came_from for seat in table.setup.seats]
    seat = came_from.index(was) if was in came_from else seating.free_seat(table.setup.seats, was)
    with table.batch():
        with old.batch():
            old.update(next_id=table.setup.id, next_code=table.setup.code)
            if old.setup.opener is None or old.occupant(old.setup.opener).stand_in:
                old.update(opener=old.host)
            old.detach(client)
        table.place(
            seat, evolve(occupant, earlier_wins=old.setup.wins(was, old.result), came_from=was)
        )
        if was == old.setup.opener:
            table.update(opener=seat)
        if was == old.setup.options["first"] and table.setup.options["first"] is None:
            table.update(options=table.setup.options | {"first": seat})
        table.attach(client, seat, token)
    start_if_full(table)


def hold_rematch(lobby: Lobby, old: Table) -> None:
    """Have the rematch wait for its host to start it."""
    old.check_allowed("rematch")
    if old.phase != "over":
        raise Refusal(Code.NOT_FINISHED, "A rematch follows a game that is over.")
    if table := lobby.rematch_of(old):
        joinable(table).update(rematch=False)
    old.update(hold_rematch=True)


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


def ask_for_seat(lobby: Lobby, client: Client, request: AskSeat) -> None:
    token, newcomer = seating.claim(request.player)
    if is_repeat(lobby, client, token):
        return
    table = lobby.by_code(request.table)
    table.check_allowed("ask_seat")
    if not request.player.person:
        raise Refusal(Code.NOT_SEATED, "Only a person can ask for a seat that is taken.")
    _check_available(table, request.seat, newcomer)
    earlier = table.asker_of(request.seat)
    if (
        earlier
        and earlier.seat_request
        and earlier.seat_request.token != token
        and earlier is not client
    ):
        raise Refusal(Code.NOT_ABSENT, "Someone else is already asking for that seat.")
    if client.table_id != table.setup.id:
        add_spectator(lobby, table, client, newcomer.name)
    with table.batch():
        if earlier:
            table.set_request(earlier, None)
        table.set_request(client, SeatRequest(request.seat, newcomer, token))


def answer_seat_request(table: Table, request: AnswerSeat) -> None:
    """The host's answer."""
    asker = table.asker_of(request.seat)
    asked = asker and asker.seat_request
    if not (asker and asked and asked.name == request.name):
        raise Refusal(Code.NOT_SEATED, "Nobody of that name is asking for that seat.")
    if not request.yes:
        table.decline(asker)
        return
    _check_available(table, asked.seat, asked.newcomer)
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


def _change_player(table: Table, seat: int, newcomer: StoredSeat) -> None:
    deal = table.setup.deal
    if deal is None or table.game is None:
        table.place(seat, newcomer)
        return
    terms = table.stored.terms()
    table.update(deal=evolve(deal, names=terms.seats, people=terms.people))
    table.place(seat, evolve(newcomer, commitment=terms.commitments[seat]))
    table.game.play(Turn(seat, ChangePlayer(table.occupant(seat).name)))


def _check_available(table: Table, seat: int, newcomer: StoredSeat) -> None:
    if table.phase == "over":
        raise Refusal(Code.GAME_OVER, "The game is over.")
    if table.phase == "dealing":
        raise Refusal(Code.NOT_STARTED, "The cards are being dealt: try again in a moment.")
    occupant = table.occupant(seat)
    if table.client_at(seat) and not (occupant.stand_in or _is_same_person(occupant, newcomer)):
        raise Refusal(Code.NOT_ABSENT, "That player is at the table: ask for another seat.")


def _is_same_person(occupant: StoredSeat, newcomer: StoredSeat) -> bool:
    same_name = seating.name_key(occupant.name) == seating.name_key(newcomer.name)
    return same_name and occupant.kind == "person"
