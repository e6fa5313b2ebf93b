"""A board on its own, with a referee behind it and a clock that only the test moves."""

from contextlib import asynccontextmanager
from random import Random
from unittest.mock import patch

from attrs import evolve
from textual import events

from marketday.presenter.beats import Beat, beats
from marketday.presenter.description import Table, description_of
from marketday.screens.tui.boards.board import Board
from marketday.screens.tui.widgets.base_app import BaseApp
from marketday_protocol.record import Turn
from marketday_server.engine.rules import State
from tests.support.playing import steady_turn


def set_up(referee, **fields):
    """Put the game in a position that would take long to play to."""
    referee.state = State(evolve(referee.public, **fields), referee.state.hidden)
    return referee


def played_until(referee, holds):
    rng = Random(0)
    while not holds(referee.public):
        referee.play(steady_turn(referee, rng))
    return referee


def known(referee, seat=0, names=None):
    """Return what a seat knows of the referee's game, as a description is given it."""
    prompt = None if seat is None else referee.prompt(seat)
    names = tuple(names or referee.terms.seats)[: referee.public.seats]
    return Table(referee.view(seat), names, tuple(referee.events()), prompt)


def beats_of(referee, turn, seat=0, names=None):
    """Make a move, and return the beats in which `seat` is shown it."""
    before = referee.view(seat)
    return beats(before, referee.play(turn), known(referee, seat, names))


def place_of(words, lines):
    """The column and the row at which `words` first stand."""
    for y, line in enumerate(lines):
        if words in line:
            return line.index(words), y
    raise AssertionError(f"{words!r} is not shown:\n" + "\n".join(lines))


def shows(words, lines):
    return any(words in line for line in lines)


class Source:
    """Stands in for the presenter's board, with a progress that the test sets."""

    def __init__(self, beat):
        self.show(beat)

    def show(self, beat):
        self.beat, self.scene, self.progress = beat, beat.scene(), 1

    def select(self, move):
        view, choice = self.beat.table.view, self.scene.choice
        chosen = description_of(view.tag.name).option(move, self.beat.table)
        self.scene = evolve(self.scene, choice=evolve(choice, chosen=chosen))


class Bench(BaseApp):
    CSS_PATH = None  # The board needs none of the screens' styles, which are slow to load.
    moving = True

    def __init__(self, referee, seat, names):
        super().__init__()
        self.referee, self.seat, self.names = referee, seat, names
        self.source = Source(Beat(known(referee, seat, names)))
        self.board = Board(self.source, self._take)
        self.now = 1000.0
        self.moves = []
        self.unused = []
        """The keys that the board left to the screen."""

    def compose(self):
        yield self.board

    def on_key(self, event):
        self.unused.append(event.key)

    def _take(self, move):
        self.moves.append(move)
        if move.prompted:
            self.source.scene = evolve(self.source.scene, choice=None)

    @property
    def lines(self):
        return [self.board.render_line(y).text for y in range(self.board.size.height)]

    async def press(self, *keys, after=1.0):
        """`after` is the seconds that pass before each key."""
        for key in keys:
            self.now += after
            event = events.Key(key, key if len(key) == 1 else None)
            event.time = self.now
            self.post_message(event)
        for _ in range(3):  # Down to the board, and what it leaves back up.
            await self.pilot._wait_for_screen()

    async def click(self, words, after=1.0, top=0):
        """On the first place that shows `words`, from row `top` down."""
        x, y = place_of(words, self.lines[top:])
        self.now += after
        with patch("textual._time.get_time", lambda: self.now):
            await self.pilot.click(offset=(x, y + top))

    def play(self, seat, move, frames=0):
        """Make a move, and return this many frames of each of its beats."""
        shown = []
        for beat in beats_of(self.referee, Turn(seat, move), self.seat, self.names):
            self.board.canvas  # noqa: B018 - pieces set out from where they were last drawn
            self.source.show(beat)
            for frame in range(1, frames + 1):
                self.source.progress = frame / frames
                self.board.update()
                shown.append(self.lines)
            self.board.update()
        return shown

    def play_chosen(self):
        self.play(self.seat, self.moves[-1])


@asynccontextmanager
async def bench(referee, seat=0, size=(80, 20), names=None):
    app = Bench(referee, seat, names)
    with patch("marketday.screens.tui.boards.board.monotonic", lambda: app.now):
        async with app.run_test(size=size) as app.pilot:
            yield app
