"""Who may sit, under which name, and where. These functions change nothing, and raise Refusal."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

from attrs import evolve

from marketday_protocol.deal import commit, random_value
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.games import GAMES
from marketday_protocol.model import GameOver, changed
from marketday_protocol.requests import NAME_LENGTH, Player
from marketday_protocol.text import name_key, tidy
from marketday_server.engine.house_bots import house_bot_name
from marketday_server.engine.rules import replaced
from marketday_server.live.journal.stored import StoredSeat, StoredTable, TableSetup
from marketday_server.live.tables.client import Identity
from marketday_server.live.tables.limits import past_limit

Seats = tuple[StoredSeat | None, ...]
_TOKEN_LENGTHS = range(16, 129)
_MOST_FORMER = 50
"""A scoreboard keeps this many of those who have left it."""


def checked_name(name: str) -> str:
    name = tidy(name[: 10 * NAME_LENGTH])
    if len(name) > NAME_LENGTH:
        raise past_limit(NAME_LENGTH, "characters in a name")
    if all(unicodedata.category(c)[0] == "M" for c in name_key(name)):
        raise Refusal(Code.BAD_NAME, "Choose a name with something to see in it.")
    return name


def token_key(token: str) -> str:
    """Return the hash under which a client's token is stored."""
    if len(token) not in _TOKEN_LENGTHS:
        least, most = _TOKEN_LENGTHS[0], _TOKEN_LENGTHS[-1]
        raise Refusal(Code.BAD_TOKEN, f"A token has {least} to {most} characters.")
    return commit(token)


def claim(player: Player, identity: Identity | None) -> tuple[str, StoredSeat]:
    """Return a player's token, or a new one, and the seat to store for it."""
    token = player.token or random_value()
    key, commitment = token_key(token), player.commitment
    if commitment is not None and not re.fullmatch("[0-9a-f]{64}", commitment):
        raise Refusal(Code.BAD_REVEAL, "A commitment is a SHA-256 in lower-case hex.")
    if who := player.person and identity:
        seat = StoredSeat(who.name, "person", key, commitment, person=who.person, circle=who.circle)
        return token, seat
    name = checked_name(player.name)
    return token, StoredSeat(name, "person" if player.person else "bot", key, commitment)


def taken_by(seat: StoredSeat, who: Identity, token: str | None, *, in_game: bool) -> StoredSeat:
    """Return a seat once a device has sat down in it. In a game, its secrets stay another's."""
    circle, key, returned = seat.circle if in_game else who.circle, seat.key, seat.returned
    if seat.person and token:
        key = commit(token) if circle == who.circle else None  # A token alone shows the secrets.
    if who.standing == "unvouched" and who.circle != seat.circle:
        returned = "unvouched"
    elif who.standing != "unvouched" and returned == "unvouched":
        returned = "retaken"
    return evolve(seat, circle=circle, key=key, returned=returned)


def house_seat(bot: str) -> StoredSeat:
    bot = house_bot_name(bot)
    return StoredSeat(bot.title(), "house", bot=bot)


def unique_name(name: str, taken: Iterable[str]) -> str:
    """Return `name`, with a number after it if someone has it already."""
    used = {name_key(other) for other in taken}
    numbered = (f"{name[: NAME_LENGTH - len(str(n)) - 1]} {n}" for n in count(2))
    if name_key(name) in used:
        return next(other for other in numbered if name_key(other) not in used)
    return name


def seat_of(setup: TableSetup, key: str | None, person: str | None) -> int | None:
    """Return the seat of this person, or else of the token with this hash."""
    for at, seat in enumerate(setup.seats):
        if seat and (seat.person == person if person and seat.person else key and seat.key == key):
            return at
    return None


def with_room(table: StoredTable, *, for_person: bool) -> Seats:
    """Return the seats, with a free one if the table can grow or a house bot can give way."""
    seats = table.setup.seats
    if None in seats or not table.setup.grows:
        return seats
    if larger := [size for size in GAMES[table.pack.tag.name].seats if size > len(seats)]:
        return resized(seats, larger[0])
    bots = [at for at, seat in enumerate(seats) if seat and seat.bot and for_person]
    return replaced(seats, bots[-1], None) if bots else seats


def free_seat(seats: Seats, wanted: int = 0) -> int:
    if wanted < len(seats) and seats[wanted] is None:
        return wanted
    if None not in seats:
        raise Refusal(Code.TABLE_FULL, "That table is full: watch it, or choose another.")
    return seats.index(None)


def resized(seats: Seats, size: int) -> Seats:
    """Return the same people at a table of another size. House bots give way."""
    kept = list(seats[:size]) + [None] * (size - len(seats))
    for displaced in seats[size:]:
        if displaced and displaced.kind != "house":
            room = [at for at, seat in enumerate(kept) if seat is None] or [
                at for at, seat in enumerate(kept) if seat and seat.kind == "house"
            ]
            if not room:
                raise Refusal(Code.BAD_SEATS, f"More than {size} are seated: remove someone first.")
            kept[room[0]] = displaced
    return tuple(kept)


def moved(before: Seats, after: Seats, seat: int) -> int | None:
    """Return the seat that the owner of an earlier one has now, if any."""
    was = before[seat] if seat < len(before) else None
    now = after[seat] if seat < len(after) else None
    # A tournament's seat has no person, so only its key shows that a new name is the same owner's.
    if was and now and (now is was or (was.key and now.key == was.key)):
        return seat
    owners = [each and each.owner for each in after]
    return owners.index(was.owner) if was and was.owner in owners else None


def rearranged(setup: TableSetup, seats: Seats) -> TableSetup:
    """Return a setup with other seats. The host and whoever starts stay the same people."""
    owners, first = {seat.owner for seat in seats if seat}, setup.options["first"]
    gone = [seat for seat in setup.seats if seat and seat.owner not in owners]
    played = (seat for seat in gone if seat.earlier_wins or seat.came_from is not None)
    former = (*setup.former, *(evolve(seat, key=None) for seat in played))
    if isinstance(first, int) and not setup.deal:
        is_free = first < len(seats) and setup.seats[first] is None
        first = first if is_free else moved(setup.seats, seats, first)
    opener = setup.opener
    if opener is not None and setup.seats[opener] and not setup.deal:
        players = [at for at, seat in enumerate(seats) if seat and not seat.bot]
        heirs = sorted(players, key=lambda at: getattr(seats[at], "kind", "") != "person")
        opener = next(at for at in (moved(setup.seats, seats, opener), *heirs, 0) if at is not None)
    return changed(
        setup,
        seats=seats,
        former=tuple(seat for seat in former if seat.owner not in owners)[-_MOST_FORMER:],
        options=setup.options | {"first": first},
        opener=opener,
    )


def seated(setup: TableSetup, seat: int, occupant: StoredSeat) -> TableSetup:
    """Return a setup with a seat filled. A name that is taken gets a number, and wins come back."""
    names = (other.name for at, other in enumerate(setup.seats) if other and at != seat)
    if (name := unique_name(occupant.name, names)) != occupant.name:
        occupant = evolve(occupant, name=name)
    for earlier in setup.former:
        if earlier.owner == occupant.owner:
            occupant = evolve(occupant, earlier_wins=earlier.earlier_wins)
    return rearranged(setup, replaced(setup.seats, seat, occupant))


def vacated(table: StoredTable, seat: int) -> TableSetup:
    """Return the setup without a seat's owner. A table that grows shrinks again."""
    setup, seats = table.setup, table.setup.seats
    if setup.grows and len(seats) - 1 in GAMES[table.pack.tag.name].seats:
        return rearranged(setup, seats[:seat] + seats[seat + 1 :])
    return rearranged(setup, replaced(seats, seat, None))


def next_game(table: StoredTable, result: GameOver | None, number: int) -> StoredTable:
    """Return a finished table set for another game, without those who had gone by the end."""
    last = table.setup
    seats = tuple(
        seat and seat.for_next_game(at, last.wins(at, result)) for at, seat in enumerate(last.seats)
    )
    setup = changed(
        last,
        id=commit(last.id)[:16],  # It is the same each time that the finished game is loaded.
        last_id=last.id,
        seats=seats,
        options=last.options | {"forgiving": last.forgiving},
        earlier_games=last.games(result),
        rematch=not last.hold_rematch,
        quick=False,
        hold_rematch=False,
        deal=None,
    )
    for at, seat in reversed(list(enumerate(last.seats))):
        if seat and seat.stand_in and seat.absence != "idle":
            setup = vacated(evolve(table, setup=setup), at)
    return StoredTable(number, setup, table.pack)
