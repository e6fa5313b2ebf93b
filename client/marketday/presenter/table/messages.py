"""The sentences that tell what just happened at a table."""

from collections.abc import Iterable, Iterator
from typing import Literal

from attrs import evolve, frozen

from marketday.language import _, refusal_text
from marketday.link.events import Disconnected, Reconnected, SessionEvent, Step
from marketday.presenter.beats import Beat, narrate
from marketday.presenter.forms import pack_name, settings
from marketday.presenter.table import status
from marketday.presenter.table.actions import Action, action, allowed
from marketday.presenter.table.result import readiness
from marketday.presenter.table.state import TableState
from marketday_protocol.errors import Code
from marketday_protocol.model import Move, RuleChanged, VoteClosed
from marketday_protocol.notices import (
    Nudged,
    Occupant,
    Refused,
    Said,
    Stalled,
    Suggestion,
    TableInfo,
)


@frozen
class Message:
    text: str
    kind: Literal["event", "chat", "hint", "refusal", "nudge", "table", "status"] = "table"
    """A "status" message tells what the status line shows too."""
    seat: int | None = None
    """The seat that acted or spoke."""
    speaker: str = ""
    offers: tuple[Action, ...] = ()
    move: Move | None = None
    """The move that a hint suggests."""


def messages(before: TableState, now: TableState, event: SessionEvent) -> Iterator[Message]:
    match event:
        case Step(rewound=True):
            yield Message(_("The server lost its last moves, so the game goes back a little."))
        case TableInfo():
            yield from _table_changes(before, now)
        case Said(name, seat, text):
            yield Message(text, "chat", seat, name)
        case Suggestion() if now.view and now.prompt and now.prompt.id == event.prompt:
            hint = _("Hint: {move}.").format(move=now.game.name_move(event.move, now.view))
            why = now.game.explain(event.reason, now.view) if event.reason else ""
            yield Message(f"{hint} {why}".rstrip(), "hint", move=event.move)
        case Nudged(name, seat) if seat == now.seat:
            yield Message(_("{name} nudges you: it is your turn.").format(name=name), "nudge")
        case Nudged(name, seat):
            text = _("{name} nudges {other}.").format(name=name, other=now.names[seat])
            yield Message(text)
        case Refused() if now.lesson:  # A lesson speaks the player's language itself.
            yield Message(event.text, "refusal")
        case Refused():
            yield Message(refusal_text(event.code, event.text), "refusal")
        case Disconnected() if not now.table.adjourned:
            yield _as_message(status.status(now))
        case Stalled(str(reason)):
            yield _as_message(status.status(now))
            yield Message(refusal_text(Code.STALLED, reason), "refusal")
        case Reconnected():
            yield Message(_("The link is back."), "status")
        case Stalled():
            yield Message(_("The host can save moves again, and play goes on."), "status")


def told_in(beat: Beat) -> list[Message]:
    return [Message(sentence.text, "event", sentence.seat) for sentence in beat.sentences]


def news_in(shown: Iterable[Beat], step: Step, state: TableState) -> Iterator[Message]:
    """Return a step's sentences. A vote's outcome is announced, or the next move would hide it."""
    decided = (event for event in step.events if isinstance(event, VoteClosed | RuleChanged))
    outcomes = {narrate(event, step.view, state.names) for event in decided if step.live}
    for message in (message for beat in shown for message in told_in(beat)):
        yield evolve(message, kind="table") if message.text in outcomes else message


def _as_message(now: status.Status) -> Message:
    return Message(now.text, "status", offers=now.offers)


def _table_changes(before: TableState, now: TableState) -> Iterator[Message]:
    old, new = before.table, now.table
    if old.phase == "waiting":
        yield from (Message(text, "status") for text in _lobby_changes(before, now))
    if new.phase != "over":
        yield from _comings_and_goings(before, now)
    if old.phase == new.phase == "playing" and not now.hosting:
        for seat in range(len(new.seats)):
            asked = status.seat_request(now, seat)
            if asked and asked != status.seat_request(before, seat):
                yield _as_message(asked)
    if new.spectators > old.spectators:
        yield Message(status.spectators(now), "table" if now.playing else "status")
    if new.options.get("clock") != old.options.get("clock") and now.playing:
        yield Message(action(now, "clock", new.options.get("clock") or 0).label + ".")
    if before.seat is None and now.seat is not None:
        yield Message(_("The seat is yours."))
    if (new.paused, new.adjourned) != (old.paused, old.adjourned) and now.playing:
        yield _as_message(status.status(now)) if new.paused else Message(_("Play goes on."))
    if now.finished and (ready := readiness(new)) not in ("", readiness(old)):
        yield Message(ready, "status", offers=allowed(action(now, "rematch")))


def _lobby_changes(before: TableState, now: TableState) -> Iterator[str]:
    were, are = set(before.names), set(now.names)
    for name in filter(None, before.names):
        if name not in are:
            yield _("{name} leaves the table.").format(name=name)
    for name in filter(None, now.names):
        if name not in were:
            yield _("{name} sits down.").format(name=name)
    old, new = (settings(s.setup, status.seat_names(s)) for s in (before, now))
    told = set(map(str, old))
    yield from (f"{setting}." for setting in new if str(setting) not in told)
    if now.table.pack != before.table.pack:
        yield f"{_('Pack')}: {pack_name(now.table.pack)}."
    if now.table.host not in (before.table.host, None):
        yield _("{name} is now the host.").format(name=now.names[now.table.host or 0])


def _comings_and_goings(before: TableState, now: TableState) -> Iterator[Message]:
    were = {occupant.name: occupant for occupant in before.table.seats if occupant}
    for seat, occupant in enumerate(now.table.seats):
        if occupant is None or (was := were.get(occupant.name)) is None:
            continue
        if occupant.returned != was.returned:
            yield from _return_of(occupant, seat)
        if occupant.left_out and not was.left_out:
            text = _("{name} answered too late to take part in the shuffle.")
            yield Message(text.format(name=now.names[seat]), seat=seat)
        if occupant.absence == "left" and was.absence != "left":
            yield Message(
                _("{name} has given up the seat.").format(name=now.names[seat]), seat=seat
            )
        if occupant.connected == was.connected or seat == now.seat or occupant.absence == "left":
            continue
        if occupant.connected:
            yield Message(_("{name} is back.").format(name=now.names[seat]), seat=seat)
        elif not now.table.adjourned:
            yield _as_message(status.away(now, [seat]))


def returns(state: TableState) -> tuple[Message, ...]:
    """Return what a player who has just come must hear of seats that changed devices."""
    seats = enumerate(state.table.seats)
    return tuple(message for seat, who in seats if who for message in _return_of(who, seat))


def _return_of(occupant: Occupant, seat: int) -> Iterator[Message]:
    if occupant.returned:
        text = (
            _("{name} came back on a new device, with nobody there to vouch for it.")
            if occupant.returned == "unvouched"
            else _("Another device had {name}'s seat for a while. The first one has it again.")
        )
        yield Message(text.format(name=occupant.name), seat=seat)
