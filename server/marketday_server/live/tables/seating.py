"""The checks of who may sit, under which name, and where. They only raise Refusal."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import count

from marketday_protocol.deal import commit, random_value
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.requests import NAME_LENGTH, Player
from marketday_protocol.text import tidy
from marketday_server.engine.house_bots import house_bot_name
from marketday_server.live.journal.stored import StoredSeat
from marketday_server.live.tables.limits import past_limit

Seats = tuple[StoredSeat | None, ...]
_TOKEN_LENGTHS = range(16, 129)
# Letters, signs and unassigned characters that are drawn as nothing.
_BLANKS = re.compile(
    "[\u115f\u1160\u2065\u2800\u3164\uffa0\ufff0-\ufff8\U0001d159\U000e0000-\U000e0fff]"
)
_JOINERS_AND_SELECTORS = re.compile("[\u034f\ufe00-\ufe0f]")


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """Return what can be seen of a name, whatever its case. Equal keys look alike."""
    shown = _JOINERS_AND_SELECTORS.sub("", _BLANKS.sub("", name))
    return tidy("".join(c for c in shown if unicodedata.category(c) != "Cf")).casefold()


def checked_name(name: str) -> str:
    name = tidy(name[: 10 * NAME_LENGTH])
    if len(name) > NAME_LENGTH:
        raise past_limit(NAME_LENGTH, "characters in a name")
    if all(c in " _-" or unicodedata.category(c)[0] == "M" for c in name_key(name)):
        raise Refusal(Code.BAD_NAME, "Choose a name with something to see in it.")
    return name


def token_key(token: str) -> str:
    """Return the hash under which a client's token is stored."""
    if len(token) not in _TOKEN_LENGTHS:
        least, most = _TOKEN_LENGTHS[0], _TOKEN_LENGTHS[-1]
        raise Refusal(Code.BAD_TOKEN, f"A token has {least} to {most} characters.")
    return commit(token)


def claim(player: Player) -> tuple[str, StoredSeat]:
    """Return a player's token, or a new one, and the seat to store for it."""
    token = player.token or random_value()
    key, commitment = token_key(token), player.commitment
    if commitment is not None and not re.fullmatch("[0-9a-f]{64}", commitment):
        raise Refusal(Code.BAD_REVEAL, "A commitment is a SHA-256 in lower-case hex.")
    name = checked_name(player.name)
    return token, StoredSeat(name, "person" if player.person else "bot", key, commitment)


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
