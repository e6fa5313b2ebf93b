"""A recorded game, told move by move."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from marketday.language import _, all_of
from marketday.presenter.beats import Beat, beats
from marketday.presenter.description import Table, description_of
from marketday.presenter.names import names_at_deal, names_in
from marketday.presenter.services import Replay
from marketday.presenter.table.messages import Message, told_in
from marketday_protocol.model import Event
from marketday_protocol.record import Turn


def heading(replay: Replay) -> str:
    terms = replay.record.terms
    return _("{title}, played by {names} on {day}.").format(
        title=description_of(terms.game).title,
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


def messages_by_step(replay: Replay) -> Iterator[list[Message]]:
    """Return each step's events in words, with any note that a bot left on the move."""
    names, history = names_at_deal(replay.record.terms), tuple[Event, ...]()
    turns = [None, *(item for item in replay.record.log if isinstance(item, Turn))]
    for turn, (events, view) in zip(turns, replay.steps, strict=False):
        history += events
        told = told_in(*beats(None, events, Table(view, names, history)))
        if turn and turn.note:
            note = _("{name}'s note: {note}").format(name=names[turn.seat], note=turn.note)
            told.append(Message(note, "hint", turn.seat))
        yield told
