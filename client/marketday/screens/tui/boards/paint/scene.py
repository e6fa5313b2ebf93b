"""All that a board shows at one instant, apart from what the player is pointing at."""

from collections.abc import Sequence
from math import ceil
from typing import Generic, TypeVar

from attrs import frozen

from marketday.language import _
from marketday_protocol.model import Event, Move, Prompt, View
from marketday_protocol.notices import Occupant

V = TypeVar("V", bound=View)


@frozen
class Act(Generic[V]):
    """An event that is being acted out."""

    event: Event
    progress: float
    step: Sequence[Event]
    """All the events of its step."""
    outcome: V
    """The view after that step."""


@frozen
class Scene(Generic[V]):
    view: V
    """During an act, the table as it was before the act's event."""
    names: Sequence[str]
    history: tuple[Event, ...] = ()
    prompt: Prompt | None = None
    occupants: Sequence[Occupant | None] = ()
    clock: Sequence[float | None] = ()
    act: Act[V] | None = None

    @property
    def event(self) -> Event | None:
        return self.act.event if self.act else None

    @property
    def progress(self) -> float:
        return self.act.progress if self.act else 1

    @property
    def outcome(self) -> V:
        return self.act.outcome if self.act else self.view

    def allows(self, move: Move) -> bool:
        return self.prompt is not None and self.prompt.allows(move)

    def badges(self, seat: int) -> list[tuple[str, str]]:
        """A word or two about who sits in a seat, each with its ink, the most pressing first."""
        badges = []
        seconds = self.clock[seat] if seat < len(self.clock) else None
        if seconds is not None and seat in self.view.to_move:
            minutes, rest = divmod(max(0, ceil(seconds)), 60)
            badges.append((f"{minutes}:{rest:02}", "bad bold" if seconds <= 10 else "gold"))
        match self.occupants[seat] if seat < len(self.occupants) else None:
            case Occupant(absence="left"):
                badges.append((_("has left"), "bad"))
            case Occupant(stand_in=True):
                badges.append((_("stand-in"), "bad"))
            case Occupant(connected=False, kind="person" | "bot"):
                badges.append((_("away"), "bad bold"))
            case Occupant(kind="bot" | "house"):
                badges.append((_("bot"), "muted"))
            case Occupant(auto="all"):
                badges.append((_("auto"), "gold"))
            case Occupant(auto="forced"):
                badges.append((_("forced moves"), "muted"))
        if seat == self.view.seat:
            badges.append((_("you"), f"seat-{seat}"))
        return badges
