"""A recorded game, told move by move."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from marketday.language import _, all_of
from marketday.presenter.beats import Beat, beats
from marketday.presenter.description import Table, description_of
from marketday.presenter.names import names_at_deal, names_in
from marketday.presenter.services import Replay, Step
from marketday.presenter.table.messages import Message, told_in
from marketday_protocol.deal import Terms
from marketday_protocol.model import Event
from marketday_protocol.record import Record, Turn


def heading(terms: Terms) -> str:
    return _("{title}, played by {names} on {day}.").format(
        title=description_of(terms.game, terms.pack).title,
        names=all_of(names_at_deal(terms)),
        day=terms.started[:10],
    )


def table_at(replay: Replay, step: int) -> Table[Any]:
    """Return the table as a spectator knew it after one step."""
    history = chain.from_iterable(events for events, _view in replay.steps[: step + 1])
    return Table(replay.steps[step][1], names_in(replay.record), tuple(history))


def beats_at(replay: Replay, step: int) -> list[Beat]:
    """Return the beats of one step. The last shows the table as it then stood."""
    before = replay.steps[step - 1][1] if step else None
    return beats(before, replay.steps[step][0], table_at(replay, step))


def beats_by_step(
    record: Record, steps: Iterable[Step]
) -> Iterator[tuple[list[Beat], Turn | None]]:
    """Yield each step's beats with the move that made it, and keep no view but the last."""
    names, history, before = names_at_deal(record.terms), tuple[Event, ...](), None
    for turn, (events, view) in zip(chain([None], record.turns()), steps, strict=True):
        history += events
        yield beats(before, events, Table(view, names, history)), turn
        before = view


def note_on(turn: Turn | None, names: Sequence[str]) -> list[Message]:
    """Return the note that a bot left on its move, if it left one."""
    if not (turn and turn.note):
        return []
    note = _("{name}'s note: {note}").format(name=names[turn.seat], note=turn.note)
    return [Message(note, "hint", turn.seat)]


def messages_by_step(replay: Replay) -> Iterator[list[Message]]:
    """Yield each step's events in words, with any note that a bot left on the move."""
    for shown, turn in beats_by_step(replay.record, replay.steps):
        told = chain.from_iterable(map(told_in, shown))
        yield [*told, *note_on(turn, shown[-1].table.names)]
