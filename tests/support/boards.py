"""A board on its own, with a referee behind it and a clock that only the test moves."""

from contextlib import asynccontextmanager
from random import Random
from unittest.mock import patch

from attrs import evolve
from textual import events
from textual.app import App

from marketday.screens.tui.boards import board_for
from marketday.screens.tui.widgets.theme import DARK, LIGHT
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


def place_of(words, lines):
    """The column and the row at which `words` first stand."""
    for y, line in enumerate(lines):
        if words in line:
            return line.index(words), y
    raise AssertionError(f"{words!r} is not shown:\n" + "\n".join(lines))


def shows(words, lines):
    return any(words in line for line in lines)


class Bench(App):
    def __init__(self, referee, seat, names):
        super().__init__()
        self.referee, self.seat = referee, seat
        names = names or referee.terms.seats
        self.board = board_for(referee.terms.game)(referee.view(seat), names, [*referee.events()])
        self.now = 1000.0
        self.chosen = []
        """Each move that the board has sent, with its prompt's id."""
        self.unused = []
        """The keys that the board left to the screen."""
        self.frames = []
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = DARK.name

    def compose(self):
        yield self.board

    def on_board_move_chosen(self, chosen):
        self.chosen.append((chosen.move, chosen.prompt))

    def on_key(self, event):
        self.unused.append(event.key)

    @property
    def moves(self):
        return [move for move, _prompt in self.chosen]

    @property
    def lines(self):
        return [self.board.render_line(y).text for y in range(self.board.size.height)]

    def offer(self):
        self.board.offer(None if self.seat is None else self.referee.prompt(self.seat))

    async def press(self, *keys, after=1.0):
        """`after` is the seconds that pass before each key."""
        for key in keys:
            self.now += after
            event = events.Key(key, key if len(key) == 1 else None)
            event.time = self.now
            self.post_message(event)
        for _ in range(3):  # Down to the board, and what it says back up.
            await self.pilot._wait_for_screen()

    async def click(self, words, after=1.0, top=0):
        """On the first place that shows `words`, from row `top` down."""
        x, y = place_of(words, self.lines[top:])
        await self.click_at(x, y + top, after)

    async def click_at(self, x, y, after=1.0):
        self.now += after
        with patch("textual._time.get_time", lambda: self.now):
            await self.pilot.click(offset=(x, y))

    async def play(self, seat, move, seconds=0):
        """Make a move, and return the frames in which the board acts it out."""
        self.frames = []
        step = self.referee.play(Turn(seat, move))
        await self.board.play_step(step, self.referee.view(self.seat), seconds)
        self.offer()
        return self.frames

    async def play_chosen(self):
        await self.play(self.seat, self.moves[-1])

    async def next_frame(self, seconds):
        self.frames.append(self.lines)
        self.now += seconds + 1e-9


@asynccontextmanager
async def bench(referee, seat=0, size=(80, 20), names=None):
    app = Bench(referee, seat, names)
    with (
        patch("marketday.screens.tui.boards.board.monotonic", lambda: app.now),
        patch("marketday.screens.tui.boards.board.sleep", app.next_frame),
    ):
        async with app.run_test(size=size) as app.pilot:
            app.offer()
            yield app
