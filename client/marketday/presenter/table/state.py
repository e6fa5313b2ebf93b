"""A table as one player knows it, and how each of a session's events changes that."""

from collections.abc import Sequence
from time import monotonic
from typing import Any

from attrs import Factory, evolve, frozen

from marketday.link.events import (
    Disconnected,
    Finished,
    LastRecord,
    Reconnected,
    SessionEvent,
    Step,
)
from marketday.presenter.description import Description, Lesson, LessonStep, Table, description_of
from marketday.presenter.forms import LobbySetup
from marketday.presenter.names import names_at
from marketday_protocol import notices
from marketday_protocol.model import Event, Motion, Move, Pack, Prompt, View, changed
from marketday_protocol.notices import Occupant, Polls, TableInfo
from marketday_protocol.options import DEFAULT_PACE
from marketday_protocol.record import Record
from marketday_protocol.requests import Autoplay
from marketday_protocol.room import VouchRequest, VouchRequests


@frozen
class TimeLeft:
    """A table's clock, counted down here between the server's notices."""

    seconds: tuple[float | None, ...] = ()
    """The seconds that each seat had left at `since`. A table with no clock has none."""
    since: float | None = None
    """The monotonic time at which the clock was started, or None while it stands still."""

    def left(self) -> tuple[float | None, ...]:
        passed = 0 if self.since is None else monotonic() - self.since
        return tuple(None if had is None else max(0, had - passed) for had in self.seconds)

    def left_for(self, seat: int | None) -> float | None:
        return self.left()[seat] if seat is not None and seat < len(self.seconds) else None

    def updated(self, seconds: Sequence[float | None] | None, *, running: bool) -> "TimeLeft":
        """Return the clock started or stopped, with the server's new figures if there are any."""
        if seconds is None and (not self.seconds or running == (self.since is not None)):
            return self
        now = monotonic() if running else None
        return TimeLeft(self.left() if seconds is None else tuple(seconds), now)


_NO_POLLS = Polls((), ())


@frozen(slots=False)
class TableState:
    table: TableInfo
    seat: int | None
    """The player's seat. A spectator has none."""
    own_name: str = ""
    """The name as the player gave it. The table may have added a number."""
    late: bool = False
    """The player came for a seat, found none, and watches."""
    starts_itself: bool = False
    """The server deals once the table is full, though it is no quick match."""
    view: View | None = None
    events: tuple[Event, ...] = ()
    prompt: Prompt | None = None
    answered: bool = False
    """A move for `prompt` is on its way."""
    hinted: Move | None = None
    """The move that a hint has suggested for `prompt`."""
    lesson: Lesson | None = None
    autoplay: Autoplay = "off"
    autoplay_after: Autoplay = "off"
    """The setting that `autoplay` goes back to after "all". It lasts over a rematch."""
    connected: bool = True
    stalled: str | None = None
    """The reason why the server cannot store moves, or None while it can."""
    clock: TimeLeft = Factory(TimeLeft)
    polls: Polls = _NO_POLLS
    table_pack: Pack | None = None
    """The table's pack before the deal, if it is not the default."""
    stopped: bool = False
    """The link ended because the host stopped the server."""
    finished: Finished | None = None
    standstill: str = ""
    """The reason why the table's tournament stands still, if it does."""
    banner: str = ""
    """A few words on the table's tournament, such as its time left."""
    rights: dict[str, str] = Factory(dict)
    """What the server says that the player may do. See `permissions`."""
    vouch_requests: tuple[VouchRequest, ...] = ()
    last_record: Record | None = None
    """The record of the table's last game, once the player is in the lobby for the next."""

    @property
    def solo(self) -> bool:
        """Return whether the player is alone with bots, or with a lesson."""
        return self.table.kind in ("solo", "lesson")

    @property
    def record(self) -> Record | None:
        """The record of the game that has just ended, which can be reviewed and saved."""
        return self.finished.record if self.finished else None if self.view else self.last_record

    @property
    def game(self) -> Description[Any]:
        return description_of(self.table.game, self.pack)

    @property
    def names(self) -> tuple[str, ...]:
        """The names to show, by seat. A free seat's is empty, and a house bot's is translated."""
        return names_at(self.table)

    @property
    def setup(self) -> LobbySetup:
        """The table's set-up, with the house rules as votes have left them."""
        setup = LobbySetup.of(self.table)
        rules = self.game.house_rules if self.view else ()
        voted = {key: getattr(self.view and self.view.options, key) for key in rules}
        competitive = self.table.kind in ("quick_match", "tournament")
        strict = {"forgiving": False} if competitive else {}
        return evolve(setup, options=strict | setup.options | voted)

    @property
    def pack(self) -> Pack | None:
        return self.view.pack if self.view else self.table_pack if self.table.custom_pack else None

    @property
    def known(self) -> Table[Any]:
        """Return what the player knows of the game, for its description. There must be a view."""
        return Table(self.view, self.names, self.events, self.prompt)

    @property
    def me(self) -> Occupant | None:
        seat, seats = self.seat, self.table.seats
        return seats[seat] if seat is not None and seat < len(seats) else None

    @property
    def hosting(self) -> bool:
        return self.seat is not None and self.table.host == self.seat

    @property
    def full(self) -> bool:
        return None not in self.table.seats

    @property
    def in_lobby(self) -> bool:
        starts = self.starts_itself or (self.table.quick and not self.table.not_ready)
        about_to_deal = self.full and starts
        return self.table.phase == "waiting" and not about_to_deal

    @property
    def playing(self) -> bool:
        return self.view is not None and self.view.result is None

    @property
    def last_round(self) -> bool:
        """Return whether the table has voted to finish when the round in play ends."""
        return self.playing and self.game.is_last_round(self.view)

    @property
    def absent_seats(self) -> list[int]:
        """The seats whose players are away, with no bot in their place."""
        return [
            seat
            for seat, who in enumerate(self.table.seats)
            if who and not (who.connected or who.stand_in or who.kind == "house")
        ]

    @property
    def open_votes(self) -> dict[str, Motion]:
        """The open polls and then the open votes on house rules, by what each is about."""
        motions = (*self.polls.open, *self.view.motions) if self.view and self.playing else ()
        return {motion.rule: motion for motion in motions if motion.status == "open"}

    @property
    def undo(self) -> str:
        """Return what asking for an undo would do: one of the values of `Polls.undo`."""
        seat, by_seat = self.seat, self.polls.undo
        return by_seat[seat] if seat is not None and seat < len(by_seat) else "no_move"

    @property
    def on_auto(self) -> bool:
        """Return whether a bot makes all the player's moves."""
        return self.autoplay == "all" or self.covered

    @property
    def pace(self) -> float:
        """Return the factor for how long things are shown: 1 at the usual pace, 0 for no waits."""
        return float(self.table.options.get("pace") or 0) / DEFAULT_PACE

    @property
    def halted(self) -> bool:
        return self.table.paused or self.stalled is not None

    @property
    def covered(self) -> bool:
        """Return whether the host has had a bot play for this player, who is connected."""
        return self.me is not None and self.me.stand_in

    @property
    def automatic(self) -> bool:
        """Return whether a house bot answers the open prompt for the player."""
        if self.prompt is None or self.autoplay == "off":
            return False
        return self.autoplay == "all" or len(self.prompt.moves()) == 1

    @property
    def decision(self) -> Prompt | None:
        """The prompt that is the player's to answer."""
        return None if self.answered or self.automatic else self.prompt

    @property
    def lesson_step(self) -> LessonStep | None:
        """The lesson's step for the open prompt, with only those of its moves that are legal."""
        if self.lesson is None or self.prompt is None:
            return None
        step = self.lesson.steps[self.prompt.id - 1]
        return evolve(step, moves=tuple(filter(self.prompt.allows, step.moves)))

    @property
    def tip(self) -> str:
        """Return the idea that a lesson's open decision teaches, or the lesson's last words."""
        if self.lesson and self.view and self.view.result:
            return self.lesson.ending
        return step.tip if (step := self.lesson_step) else ""

    def after(self, event: SessionEvent) -> "TableState":
        """Return the state after an event. Raises Refusal for a game that this computer lacks."""
        state = self._with(event)
        running = state.connected and not state.halted
        seconds = event.seconds if isinstance(event, notices.Countdown) else None
        if state.clock.seconds and state.view and state.view.result:
            seconds = ()  # The server sends no countdown after the last move.
        clock = state.clock.updated(seconds, running=running)
        return state if clock is state.clock else changed(state, clock=clock)

    def _with(self, event: SessionEvent) -> "TableState":
        match event:
            case TableInfo():
                description_of(event.game)
                return changed(self, table=event)
            case notices.Suggestion() if self.prompt and event.prompt == self.prompt.id:
                return changed(self, hinted=event.move)
            case Step():
                same_prompt = not is_new_prompt(self, event)
                return changed(
                    self,
                    view=event.view,
                    events=event.events if event.rewound else self.events + event.events,
                    prompt=event.prompt,
                    answered=self.answered and same_prompt,
                    hinted=self.hinted if same_prompt else None,
                    finished=None if event.rewound else self.finished,
                )
            case notices.Refused() if self.prompt and event.prompt == self.prompt.id:
                return changed(self, answered=False)
            case Disconnected() | Reconnected():
                # A server that is still stalled says so again.
                back = isinstance(event, Reconnected)
                return changed(
                    self,
                    connected=back,
                    stalled=None,
                    vouch_requests=self.vouch_requests if back else (),
                    stopped=self.stopped and not back,
                )
            case notices.Stopping():
                return changed(self, stopped=True)
            case notices.Rights(actions):
                return changed(self, rights=actions)
            case VouchRequests(requests):
                return changed(self, vouch_requests=requests)
            case LastRecord(record):
                return changed(self, last_record=record)
            case Polls():
                return changed(self, polls=event)
            case notices.TablePack(pack):
                return changed(self, table_pack=pack)
            case notices.Stalled(reason):
                return changed(self, stalled=reason)
            case Finished():
                return changed(self, finished=event)
        return self


def is_new_prompt(before: TableState, step: Step) -> bool:
    return step.rewound or (step.prompt and step.prompt.id) != (before.prompt and before.prompt.id)
