"""Reading a record's file, and stepping through it from a Python program."""

import os
from collections import deque
from pathlib import Path
from random import Random

from attrs import frozen

from marketday.app.simulation import Simulation, simulation_of
from marketday_protocol.analysis import Moment, Review
from marketday_protocol.codec import as_dict
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import GameOver, Move
from marketday_protocol.record import MAX_BYTES, Record, Turn, read_record
from marketday_protocol.text import listed, read_file
from marketday_server.engine.referee import Referee
from marketday_server.engine.verify import replay, with_forfeits


@frozen(kw_only=True)
class RecordedMove:
    """A decision that a seat made."""

    line: int
    """The move is on this line of the record's file, counted from 1."""
    seat: int
    move: Move
    note: str
    """This is what the bot said of the move, or ""."""


class GameRecord:
    """A recorded game. Get one from `load_record`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._record = read_checked_record(Path(path))

    def __repr__(self) -> str:
        return f"<GameRecord of {self.game} with {listed(self.names, 'and')}>"

    @property
    def game(self) -> str:
        return self._record.terms.game

    @property
    def names(self) -> tuple[str, ...]:
        """The players' names are listed by seat."""
        return self._record.names

    @property
    def result(self) -> GameOver | None:
        """The game's last event is here, or None if the record stops before it."""
        return self._record.result

    @property
    def moves(self) -> list[RecordedMove]:
        """Return every decision of the game, in order."""
        return [
            RecordedMove(line=line, seat=turn.seat, move=turn.move, note=turn.note)
            for line, (_, turn) in _decisions(self._record).items()
        ]

    def before(self, line: int) -> Simulation:
        """Return the true position just before the move on `line`. Raises MarketDayError."""
        return simulation_of(referee_before(line, self._record)[0], Random(line))


def load_record(path: str | os.PathLike[str]) -> GameRecord:
    """Read a record, and check that it follows the rules. Raises MarketDayError."""
    return GameRecord(path)


def decision_on(line: int, record: Record) -> int:
    """Return the place in the record's log of the decision on `line`. Raises MarketDayError."""
    decisions = _decisions(record)
    if line not in decisions:
        nearest = sorted(sorted(decisions, key=lambda other: abs(other - line))[:2])
        advice = f"the nearest are on line {listed(nearest, 'and')}" if nearest else "it has none"
        raise MarketDayError(f"Line {line} of the record is not a seat's decision: {advice}.")
    return decisions[line][0]


def referee_before(line: int, record: Record) -> tuple[Referee, Turn]:
    """Return the game just before the decision on `line`, and that one. Raises MarketDayError."""
    referee = Referee(record.terms, record.proof)
    items = record.log[: decision_on(line, record) + 1]
    *earlier, decision = (item for item in items if isinstance(item, Turn))
    for turn in earlier:
        referee.play(turn)
    return referee, decision


def _decisions(record: Record) -> dict[int, tuple[int, Turn]]:
    """Return each decision, with its place in the log, by its line."""
    return {
        record.line_of(at): (at, item)
        for at, item in enumerate(record.log)
        if isinstance(item, Turn) and item.move.prompted
    }


def read_record_file(path: Path) -> Record:
    """Read a record, whose moves may not follow the rules. Raises MarketDayError."""
    return with_forfeits(read_record(read_file(path, MAX_BYTES)))


def read_checked_record(path: Path) -> Record:
    """Read a record, perhaps an unfinished one, that follows the rules. Raises MarketDayError."""
    record = read_record_file(path)
    deque(replay(record), maxlen=0)
    return record


def review_as_dict(review: Review, record: Record) -> dict[str, object]:
    """Return what `marketday review --json` prints."""
    from marketday_server.engine.review import luck

    def mistake(moment: Moment) -> dict[str, object]:
        place = {"line": moment.line, "step": moment.step, "round": moment.view.round}
        moves = {"played": as_dict(moment.played), "better": as_dict(moment.other)}
        return {**place, **moves, "loss": moment.margin, "reason": as_dict(moment.reason)}

    seats = [
        {"name": name, "loss": seat.loss, "luck": gain, "mistakes": [*map(mistake, seat.mistakes)]}
        for name, seat, gain in zip(record.names, review.seats, luck(record), strict=True)
    ]
    return {"seats": seats, "chances": review.chances}
