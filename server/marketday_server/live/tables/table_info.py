"""Building the `table` notice."""

from collections.abc import Sequence

from marketday_protocol.model import GameOver, interned
from marketday_protocol.notices import Occupant, Phase, TableInfo
from marketday_server.engine.packs import default_pack
from marketday_server.live.journal.saved import StoredSeat, StoredTable
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.features import switched_off

_MOST_NAMED = 20
_occupant = interned(Occupant)


def table_info(
    stored: StoredTable,
    clients: Sequence[Client],
    phase: Phase,
    host: int | None,
    result: GameOver | None,
) -> TableInfo:
    setup, pack = stored.setup, stored.pack
    here = {client.seat for client in clients}
    spectators = [client for client in clients if client.seat is None]
    askers = {
        client.asks_for.seat: client.asks_for.name for client in spectators if client.asks_for
    }
    values = setup.deal and setup.deal.values

    def occupant(at: int, seat: StoredSeat) -> Occupant:
        connected = seat.kind == "house" or at in here
        left_out = bool(seat.commitment and values and values[at] is None)
        absence = (seat.absence or "disconnected") if seat.stand_in else None
        shown = (connected, seat.auto, seat.stand_in, left_out, absence)
        return _occupant(seat.name, seat.kind, *shown, setup.wins(at, result), askers.get(at))

    return TableInfo(
        table=setup.code,
        game=pack.tag.name,
        phase=phase,
        seats=tuple([occupant(at, seat) if seat else None for at, seat in enumerate(setup.seats)]),
        host=host,
        options=setup.options,
        pack=pack.title,
        quick=setup.quick or setup.rematch,
        paused=setup.paused,
        spectators=len(spectators),
        rematch=setup.next_code,
        watching=tuple([client.name for client in spectators[:_MOST_NAMED]]),
        paused_by=setup.paused_by if setup.paused else None,
        adjourned=setup.adjourned,
        games=setup.games(result),
        off=switched_off(stored),
        custom_pack=pack is not (usual := default_pack(pack.tag.name)) and pack != usual,
    )
