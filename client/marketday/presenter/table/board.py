"""The board as one player sees it just now: the beat that is on show, and the move that is chosen.

A move's beats wait here for their turn, so that showing them never holds up the network, and so
that every screen shows the same thing at the same moment.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable
from time import monotonic

from attrs import evolve

from marketday.language import _
from marketday.presenter.beats import Beat
from marketday.presenter.scene import Presence, Scene, Seat
from marketday.presenter.table.state import TableState
from marketday_protocol.model import Move, Prompt
from marketday_protocol.notices import Occupant

_FAR_BEHIND = 8
"""The number of waiting beats at which the board skips them."""
_SLOWEST = 1.5
"""However slow the table's pace, a beat takes at most this many times its usual seconds."""


class Playhead:
    """Shows beats in turn, each for its seconds. A replay's board is one with no choice on it."""

    def __init__(self, tell: Callable[[Beat], None]) -> None:
        """`tell` is given each beat once, as it is shown or passed over."""
        self.beat: Beat | None = None
        """The beat on show. There is none before the deal."""
        self._tell = tell
        self._changed: Callable[[Beat | None], None] | None = None
        self._waiting: deque[Beat] = deque()
        self._timer: asyncio.TimerHandle | None = None
        self._began = self._seconds = 0.0

    def watch(self, changed: Callable[[Beat | None], None]) -> None:
        """Show beats at the table's pace. A board that nobody watches is always up to date.

        `changed` is called with each beat as it begins, and with None when the last has settled.
        """
        self._changed = changed

    @property
    def settled(self) -> bool:
        """Return whether the board has caught up with the game, and nothing on it moves."""
        return self._timer is None

    @property
    def progress(self) -> float:
        """Return how far the beat on show has come, from 0 to 1."""
        return min(1.0, (monotonic() - self._began) / self._seconds) if self._timer else 1.0

    @property
    def scene(self) -> Scene:
        assert self.beat is not None, "there is no board before the deal"
        return self.beat.scene()

    def select(self, move: Move) -> None:
        """Choose a move, where there is a choice."""

    def add(self, beats: Iterable[Beat], *, live: bool = True) -> None:
        """Queue a step's beats. One that is not `live` is shown at once."""
        may_cut_short = not (self._waiting or (self.beat and self.beat.holds))
        self._waiting.extend(beats)
        if self.settled or may_cut_short or not live:
            self._show_next(hurry=not live)

    def hurry(self) -> None:
        """Show the game as it stands, and pass over the beats that wait."""
        if not self.settled:
            self._show_next(hurry=True)

    def clear(self) -> None:
        """Forget the game, as on leaving its table."""
        if self._timer:
            self._timer.cancel()
        self._waiting.clear()
        self.beat = self._timer = None

    def _show_next(self, *, hurry: bool = False) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer, shown = None, None
        while self._waiting and self.settled:
            shown = self.beat = self._waiting.popleft()
            self._tell(shown)
            if not hurry and (seconds := self._seconds_for(shown)):
                self._began, self._seconds = monotonic(), seconds
                self._timer = asyncio.get_running_loop().call_later(seconds, self._show_next)
        if self._changed and shown:
            self._changed(shown)
        if self._changed and self.settled:
            self._changed(None)

    def _seconds_for(self, beat: Beat) -> float:
        """Return how long to show the beat, which is less the more moves the board is behind."""
        if self._changed is None or len(self._waiting) >= _FAR_BEHIND:
            return 0
        moves_behind = sum(not waiting.holds for waiting in self._waiting) - beat.holds
        return beat.seconds / (1 + moves_behind)


class Board(Playhead):
    """A player's board, with their choice and with who is present."""

    def __init__(self, state: Callable[[], TableState], tell: Callable[[Beat], None]) -> None:
        super().__init__(tell)
        self.shared = False
        """Others look at this device too, so secrets are shown only while the player decides."""
        self._state = state
        self._selected: tuple[int, Move] | None = None
        """The chosen move and its prompt's id, which others' moves do not change."""
        self._described: tuple[Beat, object, Scene] | None = None

    @property
    def prompt(self) -> Prompt | None:
        """The decision that the player can make, once the board has caught up with it."""
        state, shown = self._state(), self.beat and self.beat.table.prompt
        return shown if shown == state.decision and not state.halted else None

    @property
    def scene(self) -> Scene:
        state, beat, prompt = self._state(), self.beat, self.prompt
        assert beat is not None, "there is no board before the deal"
        hidden = self.shared and prompt is None
        key = prompt is None, hidden, state.names
        if self._described is None or self._described[0] is not beat or self._described[1] != key:
            view = beat.table.view.without_secrets() if hidden else beat.table.view
            table = evolve(beat.table, view=view, names=state.names, prompt=prompt)
            self._described = beat, key, evolve(beat, table=table).scene()
        scene, choice = self._described[2], self._described[2].choice
        if choice and self._selected and self._selected[0] == choice.prompt.id:
            chosen = state.game.option(self._selected[1], beat.table)
            choice = evolve(choice, chosen=chosen)
        seats = [_with_presence(seat, state, at) for at, seat in enumerate(scene.seats)]
        return evolve(scene, seats=tuple(seats), choice=choice)

    def select(self, move: Move) -> None:
        """Choose a move for the open prompt, without making it. It need not be legal."""
        if prompt := self._state().prompt:
            self._selected = prompt.id, move

    def clear(self) -> None:
        super().clear()
        self._selected = None

    def _seconds_for(self, beat: Beat) -> float:
        return super()._seconds_for(beat) * min(self._state().pace, _SLOWEST)


def _with_presence(seat: Seat, state: TableState, at: int) -> Seat:
    presence, note = _presence(state.table.seats[at])
    seconds, runs = state.clock.left_for(at), state.clock.since is not None
    if seat.presence or (not presence and seconds is None):
        return seat
    return evolve(seat, presence=presence, note=note, seconds=seconds, clock_runs=runs)


def _presence(occupant: Occupant | None) -> tuple[Presence, str]:
    match occupant:
        case Occupant(absence="left"):
            return "left", _("has left")
        case Occupant(stand_in=True):
            return "stand_in", _("stand-in")
        case Occupant(connected=False, kind="person" | "bot"):
            return "away", _("away")
        case Occupant(kind="bot" | "house"):
            return "bot", _("bot")
        case Occupant(auto="all"):
            return "auto", _("auto")
        case Occupant(auto="forced"):
            return "forced", _("forced moves")
    return "", ""
