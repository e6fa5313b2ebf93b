"""Checking a record: its moves, played again from its seed, must give exactly its events."""

from collections import deque
from collections.abc import Iterator

from attrs import evolve

from marketday_protocol import model
from marketday_protocol.codec import to_json
from marketday_protocol.deal import Terms, commit
from marketday_protocol.errors import MarketDayError, Refusal
from marketday_protocol.model import Event, GameOver, View
from marketday_protocol.options import house_rules
from marketday_protocol.record import Record, Turn, record_line
from marketday_protocol.result import Result, result_of
from marketday_protocol.text import listed, quoted
from marketday_server.engine.packs import check_pack, checked_options
from marketday_server.engine.referee import Referee
from marketday_server.engine.rules import rules_of

Step = tuple[tuple[Event, ...], View]
_HEADER = -1
_LONGEST_QUOTE = 300


def verify(record: Record) -> GameOver:
    """Return the last event of a whole and true record. Raises MarketDayError, naming the line."""
    referee = _deal(record)
    _check_commitments(record)
    deque(_steps(record, referee), maxlen=0)
    if record.result is None:
        last = record.line_of(len(record.log) - 1)
        raise MarketDayError(
            f"The record is unfinished: it is true as far as it goes, but it stops at line {last}, "
            "before the game is over."
        )
    return record.result


def recorded_result(record: Record) -> Result:
    """Return the result that a record carries, or else replay it. Raises MarketDayError."""
    if record.ranking:
        return record.ranking
    [(_, view)] = deque(replay(record), maxlen=1)
    if record.result is None:
        raise MarketDayError("The record stops before the game is over.")
    return result_of(view)


def replay(record: Record) -> Iterator[Step]:
    """Yield the events and the spectator's view after the deal, and then after each move.

    The record may be unfinished. Raises MarketDayError, naming the first line that differs.
    """
    return _steps(record, _deal(record))


def with_forfeits(record: Record) -> Record:
    """Return a record of any format as format 3 tells it. Raises MarketDayError.

    Before that, a forfeit in the arena or a tournament was written as a `HandOver`. Such a game
    has no seat with a commitment, which all our clients send, and nobody gets a seat back in it.
    """
    moves = {type(turn.move) for turn in record.turns()}
    ordinary = any(record.terms.commitments) or moves & {model.TakeBack, model.ChangePlayer}
    if record.format >= 3 or ordinary or model.HandOver not in moves:
        return record
    referee, lines = _deal(record), [record.line_of(_HEADER)]
    deque(replay(record), maxlen=0)
    for at, item in enumerate(record.log):
        forfeit = isinstance(item, Turn) and isinstance(item.move, model.HandOver)
        lines += [record.line_of(at)] * (2 if forfeit else 1)  # A forfeit has one more event.
        if isinstance(item, Turn):
            referee.play(Turn(item.seat, model.ForfeitSeat()) if forfeit else item)
    return evolve(record, log=tuple(referee.log[: len(lines) - 1]), line_numbers=tuple(lines))


def _deal(record: Record) -> Referee:
    try:
        _check_terms(record.terms)
        return Referee(record.terms, record.proof)
    except MarketDayError as error:
        raise _fault(record, _HEADER, f"does not describe a game to play. {error}") from None


def _check_terms(terms: Terms) -> None:
    """Check the terms, which the rules trust and anyone can have written."""
    rules, seats = rules_of(terms.game, terms.rules), len(terms.seats)
    check_pack(rules, terms.pack)
    settled = house_rules(checked_options(rules, seats, terms.options, terms.pack))
    if terms.options != settled:
        raise MarketDayError(f"Its options must be exactly {listed(settled, 'and')}.")
    if sorted(terms.people) != [seat for seat in range(seats) if seat in terms.people]:
        raise MarketDayError(f"Its people must be different seats from 0 to {seats - 1}.")


def _check_commitments(record: Record) -> None:
    terms, proof = record.terms, record.proof
    if proof.matches(terms):
        return
    if commit(proof.secret) != terms.commitment:
        problem = "the server's secret does not match its commitment"
    else:
        problem = "the seats' random values do not match their commitments"
    raise _fault(record, _HEADER, f"differs: {problem}.")


def _steps(record: Record, referee: Referee) -> Iterator[Step]:
    events = tuple(referee.events())
    due = deque(events)
    for at, item in enumerate(record.log):
        if due:
            if item != (event := due.popleft()):
                raise _differs(record, at, f"the rules give {to_json(event)}")
        elif isinstance(item, Turn):
            yield events, referee.public
            events = _play(record, at, item, referee)
            due = deque(events)
        else:
            expected = "the game is over" if referee.public.result else "a move is due"
            raise _differs(record, at, expected)
    if record.result and record.ranking and record.ranking != (true := result_of(referee.public)):
        raise _fault(record, at, f"differs: the rules give the result {to_json(true)}")
    yield events, referee.public


def _play(record: Record, at: int, turn: Turn, referee: Referee) -> tuple[Event, ...]:
    try:
        return referee.play(turn)
    except Refusal as refusal:
        raise _differs(record, at, f"the rules answer {quoted(refusal, _LONGEST_QUOTE)}") from None


def _differs(record: Record, at: int, expected: str) -> MarketDayError:
    found = record_line(record.log[at])[:_LONGEST_QUOTE]
    return _fault(record, at, f"differs: it has {found}, but {expected}")


def _fault(record: Record, at: int, problem: str) -> MarketDayError:
    return MarketDayError(f"Line {record.line_of(at)} {problem}")
