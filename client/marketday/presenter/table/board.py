"""The board as one player sees it just now: the beat that is on show, and the move that is chosen.

A move's beats wait here for their turn, so that showing them never holds up the network, and so
that every screen shows the same thing at the same moment.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable
from time import monotonic
from typing import Any

from attrs import evolve

from marketday.language import _
from marketday.presenter.beats import Beat
from marketday.presenter.description import Table
from marketday.presenter.scene import Choice, Presence, Scene, Seat, Zone
from marketday.presenter.sums import Unsolved
from marketday.presenter.table.state import TableState
from marketday_protocol.model import Move, Prompt, changed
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

    def __init__(self, state: TableState, tell: Callable[[Beat], None]) -> None:
        super().__init__(tell)
        self.state = state
        self.shared = False
        """Others look at this device too, so secrets are shown only while the player decides."""
        self.beside: list[Board] = []
        """The boards of the others who play on this device."""
        self.unsolved: int | None = None
        """The answer to the player's open sum, which the board hides."""
        self._selected: tuple[int, Move] | None = None
        """The chosen move and its prompt's id, which others' moves do not change."""
        self._asked: tuple[int, str] | None = None
        """The key of the piece out of reach that the player has tried, and the prompt's id."""
        self._arranging: int | None = None
        """The round in which the player opened their zone. The next round closes it."""
        self._lifted: str | None = None
        """The key of the piece that the player has picked up."""
        self._described: tuple[Beat, object, Scene] | None = None
        self._last: tuple[TableState, Beat | None, object, Scene | None] = state, None, None, None

    @property
    def answers(self) -> Unsolved:
        """The answers that this device must not show."""
        every = ((board.state.seat, board.unsolved) for board in (self, *self.beside))
        return tuple([(at, it) for at, it in every if at is not None and it is not None])

    @property
    def table(self) -> Table[Any]:
        """The table of the beat on show."""
        assert self.beat is not None, "there is no board before the deal"
        return changed(self.beat.table, unsolved=self.answers)

    @property
    def prompt(self) -> Prompt | None:
        """The decision that the player can make, once the board has caught up with it."""
        state, shown = self.state, self.beat and self.beat.table.prompt
        return shown if shown == state.decision and not state.halted else None

    @property
    def scene(self) -> Scene:
        """The scene on show. A screen asks several times a frame, so it is kept while it holds."""
        state, (was, beat, own, scene) = self.state, self._last
        now = self._selected, self._asked, self._arranging, self._lifted, self.shared, self.answers
        if not (scene and was is state and beat is self.beat and own == now) or state.clock.seconds:
            scene = self._present_scene()
            self._last = state, self.beat, now, scene
        return scene

    def _present_scene(self) -> Scene:
        state, beat, prompt = self.state, self.beat, self.prompt
        assert beat is not None, "there is no board before the deal"
        hidden = self.shared and prompt is None
        key = prompt is None, hidden, state.names, self.answers
        if self._described is None or self._described[0] is not beat or self._described[1] != key:
            view = beat.table.view.without_secrets() if hidden else beat.table.view
            table = changed(self.table, view=view, names=state.names, prompt=prompt)
            self._described = beat, key, Beat(table, beat.sentences).scene()
        scene = self._described[2]
        choice = scene.choice and self._as_chosen(scene, scene.choice)
        tried = choice.asked if choice and not state.lesson else None
        seats = [_with_presence(seat, state, at) for at, seat in enumerate(scene.seats)]
        return changed(
            scene,
            status=tried.why_not if tried else scene.status,
            seats=tuple(seats),
            choice=choice,
            arranging=self._arranging == beat.table.view.round,
            lifted=self._lifted_place(scene),
        )

    def select(self, move: Move) -> None:
        """Choose a move for the open prompt, without making it. It need not be legal."""
        if prompt := self.state.prompt:
            self._selected, self._asked = (prompt.id, move), None

    def ask_why_not(self, key: str) -> None:
        """Point out what keeps a piece out of reach, until the player chooses or moves."""
        if prompt := self.prompt:
            self._asked = prompt.id, key

    def arrange(self, *, on: bool) -> None:
        """Open or close the zone that the player may rearrange."""
        self._arranging = self.beat.table.view.round if on and self.beat else None
        self._lifted = None

    def touch(self, place: int) -> Move | None:
        """Pick up the piece at a place, or return the move that puts the lifted one there."""
        scene = self.scene
        zone, lifted, self._lifted = _rearranged(scene), scene.lifted, None
        if not (zone and zone.rearrange and 0 <= place < max(zone.size, len(zone.pieces))):
            return None
        if lifted is None:
            self._lifted = next((p.key for p in zone.pieces[place : place + 1] if p), None)
        return None if lifted is None or lifted == place else zone.rearrange(lifted, place)

    def clear(self) -> None:
        super().clear()
        self.arrange(on=False)
        self._selected = self._asked = None

    def _as_chosen(self, scene: Scene, choice: Choice) -> Choice:
        """Return the choice with what the player has chosen or tried, and what a lesson wants."""
        state, prompt, step = self.state, choice.prompt.id, self.state.lesson_step
        if self._selected and self._selected[0] == prompt:
            choice = evolve(choice, chosen=state.game.option(self._selected[1], self.table))
        key = self._asked[1] if self._asked and self._asked[0] == prompt else step and step.shows
        if not (key or step):
            return choice
        asked = next((p for p in scene.pieces() if p.key == key and p.why_not), None)
        return evolve(choice, asked=asked, taught=step.moves if step else ())

    def _lifted_place(self, scene: Scene) -> int | None:
        """Return the place of the lifted piece, unless it has left the zone, as by a sale."""
        zone = _rearranged(scene) if self._lifted else None
        keys = [piece and piece.key for piece in zone.pieces] if zone else []
        return keys.index(self._lifted) if self._lifted in keys else None

    def _seconds_for(self, beat: Beat) -> float:
        return super()._seconds_for(beat) * min(self.state.pace, _SLOWEST)


def _rearranged(scene: Scene) -> Zone | None:
    return next((zone for zone in scene.zones if zone.rearrange), None)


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
