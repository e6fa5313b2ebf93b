"""Setting and marking a table's sums. A sum is stored with its seat, and no move waits for it."""

from collections.abc import Mapping
from typing import cast

from attrs import evolve

from marketday_protocol.model import View
from marketday_protocol.sums import AnswerSum, Sum
from marketday_server.engine.referee import Referee
from marketday_server.live.journal.stored import StoredSeat, StoredTable, TableSetup


def set_by_move(setup: TableSetup, before: View, referee: Referee) -> dict[int, StoredSeat]:
    """Return the seats that get a new sum from the last move.

    An open sum stays until it is answered or the game ends, so a slow player is asked fewer.
    """
    after, changed = referee.public, {}
    ended = after.result is not None
    for at, seat in enumerate(cast(tuple[StoredSeat, ...], setup.seats)):
        if seat.kind != "person" or seat.stand_in or seat.auto == "all":
            continue
        last = seat.sum
        is_open = last is not None and last.right is None
        had_one = last is not None and last.round == before.round and not last.final
        may_ask = not had_one and (ended or not is_open)
        amounts = tuple(referee.rules.sums(before, after, at)) if may_ask else ()
        if len(amounts) > 1 and sum(amounts) >= 0:  # A keypad has no minus.
            changed[at] = evolve(seat, sum=Sum(before.round, amounts, final=ended))
    return changed


def marked(seat: StoredSeat, given: AnswerSum) -> StoredSeat:
    """Return the seat after an answer. One that is not the first to its open sum is ignored."""
    asked = seat.sum
    if asked is None or asked.round != given.round or asked.right is not None:
        return seat
    right = given.answer == asked.answer
    return evolve(
        seat,
        sum=evolve(asked, right=right),
        sums_right=seat.sums_right + right,
        sums_done=seat.sums_done + 1,
    )


def with_seats(stored: StoredTable, changed: Mapping[int, StoredSeat]) -> StoredTable:
    seats = tuple([changed.get(at, seat) for at, seat in enumerate(stored.setup.seats)])
    return evolve(stored, setup=evolve(stored.setup, seats=seats))
