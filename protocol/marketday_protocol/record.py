"""A game's record: JSON Lines with a header, then each move followed by its events."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial
from io import StringIO
from typing import Any, Literal, TypeVar

from attrs import field, frozen

from marketday_protocol.codec import as_dict, from_plain, parse_json, to_json
from marketday_protocol.deal import Proof, Terms
from marketday_protocol.errors import Malformed
from marketday_protocol.games import GAMES, lacking
from marketday_protocol.model import ChangePlayer, Event, GameOver, GameSpec, Move, PlayerChanged
from marketday_protocol.result import Result
from marketday_protocol.text import decode_file, quoted

T = TypeVar("T")
FORMAT = 3
"""The format that is written. Each only adds to the one before, so all are read alike."""
MAX_BYTES = 32 * 2**20
_RANKS = ("places", "scores", "forfeited")
"""The last line has these fields of the result, beside those of its event."""
Automatic = Literal["stand_in", "auto", "forced", "bell"]


@frozen
class Turn:
    """A move as it was made. `timed_out` marks one that the clock made for the seat."""

    seat: int
    move: Move
    timed_out: bool = False
    note: str = field(default="", eq=False)
    """The note that the seat's bot left on the move. A server is never told it."""
    by: Automatic | None = None
    """The reason why a house bot made the move for the seat's owner, if one did."""


@frozen
class BotSeed:
    """The seed of the random numbers of the bot in one seat."""

    seat: int
    seed: str


@frozen
class Record:
    terms: Terms
    proof: Proof
    log: tuple[Turn | Event, ...]
    ranking: Result | None = field(default=None, eq=False)
    """The last line carries the result, so that it takes no replay. Formats 1 and 2 lack it."""
    line_numbers: tuple[int, ...] = field(default=(), eq=False)
    """The lines of the header and then of each item of the log, if this was read from a file."""
    bot_seed: BotSeed | None = field(default=None, eq=False)
    """The seed of a live bot, which only the copy that holds its notes has."""
    format: int = field(default=FORMAT, eq=False)
    """The format of the file that this was read from."""

    @property
    def result(self) -> GameOver | None:
        last = self.log[-1] if self.log else None
        return last if isinstance(last, GameOver) else None

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each seat's last holder. `terms.seats` has the names at the deal."""
        later = {item.seat: item.name for item in self.log if isinstance(item, PlayerChanged)}
        return tuple([later.get(seat, name) for seat, name in enumerate(self.terms.seats)])

    def turns(self) -> Iterator[Turn]:
        return (item for item in self.log if isinstance(item, Turn))

    def bot_share(self, seat: int) -> float:
        """Return the part of a seat's decisions, from 0 to 1, that a bot made for its last holder.

        That is a stand-in, `auto`, the clock, the bell, or a bot that had the seat before a person.
        Forced moves that were made automatically count as the holder's own.
        """
        made = by_bots = 0
        held_by_bot = seat not in self.terms.people
        for turn in (turn for turn in self.turns() if turn.seat == seat):
            if turn.move.prompted:
                made += 1
                by_bots += turn.timed_out or turn.by in ("stand_in", "auto", "bell")
            elif held_by_bot and isinstance(turn.move, ChangePlayer):
                by_bots, held_by_bot = made, False
        return by_bots / made if made else 0.0

    def line_of(self, at: int) -> int:
        """Return the number of the line that holds `log[at]`, or for -1 the header."""
        return self.line_numbers[at + 1] if self.line_numbers else at + 2

    def lines(self) -> Iterator[str]:
        header = {"format": FORMAT, **as_dict(self.terms), **as_dict(self.proof)}
        if self.bot_seed:
            header["bot_seed"] = as_dict(self.bot_seed)
        header["pack"] = header.pop("pack")  # Last, so that the rest can be read at a glance.
        yield to_json(header)
        line_of = cache(record_line)  # Most lines recur. Turns are equal whatever their notes.
        for item in self.log:
            if isinstance(item, GameOver) and self.ranking:
                yield to_json(as_dict(item) | {key: getattr(self.ranking, key) for key in _RANKS})
            else:
                yield record_line(item) if isinstance(item, Turn) and item.note else line_of(item)

    def to_bytes(self) -> bytes:
        return "".join(f"{line}\n" for line in self.lines()).encode()


def record_line(item: Turn | Event) -> str:
    if isinstance(item, Event):
        return to_json(item)
    line = {"move": item.move.tag.name, "seat": item.seat, **as_dict(item.move)}
    marks = {"timed_out": item.timed_out, "by": item.by, "note": item.note}
    return to_json(line | {key: value for key, value in marks.items() if value})


def file_name(started: str, game: str, table: str, game_id: str) -> str:
    """Return a record's name, which is the same on every machine and sorts by time."""
    # The parts may come from someone else's server, and must not lead out of a folder.
    parts = (started[:10], started[11:19].replace(":", ""), game, table, game_id)
    return "-".join(re.sub(r"[^A-Za-z0-9-]", "", part)[:32] for part in parts) + ".jsonl"


def read_record(data: bytes) -> Record:
    """Read a record, however an editor has saved it. Raises Malformed, naming the line."""
    if len(data) > MAX_BYTES:
        raise Malformed(f"The file is over the limit of {MAX_BYTES // 2**20} MiB for a record.")
    numbered = enumerate(StringIO(decode_file(data).removesuffix("\x1a")), 1)
    lines = ((number, line) for number, line in numbered if line.strip())
    first = next(lines, None)
    if first is None:
        raise Malformed("The file is empty, so it is not a record.")
    terms, proof, bot_seed, version = _read_line(*first, _header)
    log: dict[int, Turn | Event] = {}
    read_item, ranking = partial(_item, GAMES[terms.game]), None
    for number, line in lines:
        log[number], ranking = _read_line(number, line, read_item)
    return Record(terms, proof, tuple(log.values()), ranking, (first[0], *log), bot_seed, version)


def _read_line(number: int, line: str, read: Callable[[str], T]) -> T:
    try:
        return read(line)
    except Malformed as error:
        if line.startswith("{") and not line.endswith(("\n", "}")):
            raise Malformed(f"The record is unfinished: it breaks off in line {number}.") from None
        raise Malformed(f"Line {number} cannot be read as part of a record: {error}.") from None


def _object(line: str) -> dict[str, Any]:
    with suppress(Malformed):
        if isinstance(plain := parse_json(line.strip()), dict):
            return plain
    raise Malformed("each line must be one whole JSON object, with nothing round it")


def _header(line: str) -> tuple[Terms, Proof, BotSeed | None, int]:
    plain = _object(line)
    version = plain.pop("format", None)
    if type(version) is not int or version < 1:
        raise Malformed(f'the first line must have "format", a whole number from 1 to {FORMAT}')
    if version > FORMAT:
        raise Malformed(f"format {quoted(version)} needs a newer Market Day")
    if isinstance(game := plain.get("game"), str) and game not in GAMES:
        raise Malformed(lacking(game))
    proof = {key: plain.pop(key) for key in ("secret", "values") if key in plain}
    bot_seed = (
        from_plain(plain.pop("bot_seed"), BotSeed, named=True) if "bot_seed" in plain else None
    )
    terms = from_plain(plain, Terms, named=True)
    return terms, from_plain(proof, Proof, named=True), bot_seed, version


@lru_cache(maxsize=16_384)  # Most lines recur, within a game and from game to game.
def _item(spec: GameSpec, line: str) -> tuple[Turn | Event, Result | None]:
    """Return a line's move or event, and the result if the line carries it."""
    plain, game = _object(line), spec.name
    if "move" in plain:
        turn = {key: plain.pop(key) for key in ("seat", "timed_out", "by", "note") if key in plain}
        return from_plain(turn | {"move": plain}, Turn, game, named=True), None
    ranking = None
    if plain.get("event") == GameOver.tag.name and "places" in plain:
        ranks = {key: plain.pop(key, None) for key in _RANKS}
        ranking = from_plain(ranks | {"winners": plain.get("winners")}, Result, named=True)
    return from_plain(plain, Event, game, named=True), ranking
