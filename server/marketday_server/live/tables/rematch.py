"""From a finished table to the next one like it. These raise Refusal."""

from attrs import evolve

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.requests import Rematch
from marketday_server.live.journal.saved import StoredSeat
from marketday_server.live.tables import joining, seating
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.lobby import Lobby
from marketday_server.live.tables.table import Table


def take_seat(lobby: Lobby, client: Client, request: Rematch) -> None:
    token, occupant = seating.claim(request.player)
    if joining.is_repeat(lobby, client, token):
        return
    old, was = lobby.table_of(client), client.seat
    if old is None or was is None:
        raise Refusal(Code.NOT_SEATED, "A rematch follows a game in which you had a seat.")
    old.check_allowed("rematch")
    table = joining.joinable(lobby.rematch_of(old) or _open(lobby, old, client.address))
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
    joining.start_if_full(table)


def hold(lobby: Lobby, old: Table) -> None:
    """Have the rematch wait for its host to start it."""
    old.check_allowed("rematch")
    if old.phase != "over":
        raise Refusal(Code.NOT_FINISHED, "A rematch follows a game that is over.")
    if table := lobby.rematch_of(old):
        joining.joinable(table).update(rematch=False)
    old.update(hold_rematch=True)


def _open(lobby: Lobby, old: Table, address: str) -> Table:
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
