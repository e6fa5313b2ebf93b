"""A recorded game on its own board, forward and back."""

import asyncio
from bisect import bisect_left, bisect_right
from pathlib import Path
from time import monotonic
from typing import ClassVar

from textual import events, work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from marketday.language import _, number
from marketday.presenter.beats import Beat
from marketday.presenter.description import description_of
from marketday.presenter.names import names_at_deal
from marketday.presenter.replay import beats_at, messages_by_step
from marketday.presenter.scene import Scene
from marketday.presenter.services import Replay, Services
from marketday.screens.tui.boards.board import Board
from marketday.screens.tui.frame import BoardArea, LastLines, help_page, log_page, styled
from marketday.screens.tui.widgets.bars import NOTHING, Key, KeyBar, TextBar, text
from marketday.screens.tui.widgets.base_app import BaseApp, Page
from marketday.screens.tui.widgets.dialogs import explained, notice
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Move
from marketday_protocol.options import DEFAULT_PACE
from marketday_protocol.record import Record

_BREATH = 0.2


class Slider(Widget):
    """How far the replay has come. A click goes there."""

    class Slid(Message):
        def __init__(self, share: float) -> None:
            super().__init__()
            self.share = share

    share = 0.0

    def render(self) -> Content:
        done = round(self.share * (self.size.width - 1))
        rest = "─" * (self.size.width - 1 - done)
        return Content.assemble(("━" * done + "●", "$gold"), (rest, "$faint"))

    def on_click(self, click: events.Click) -> None:
        self.post_message(self.Slid((click.x - self.gutter.left) / max(1, self.size.width - 1)))


class _Playhead:
    """The beat that a replay shows, as the source of its board."""

    def __init__(self, beat: Beat) -> None:
        self.beat: Beat | None
        self.show(beat)

    def show(self, beat: Beat, seconds: float = 0) -> None:
        self.beat, self._began, self._seconds = beat, monotonic(), seconds
        self.scene: Scene = beat.scene()

    @property
    def progress(self) -> float:
        return min(1.0, (monotonic() - self._began) / self._seconds) if self._seconds else 1.0

    def select(self, move: Move) -> None:
        """Do nothing, since a replay offers no choice."""


class ReplayScreen(Page):
    AUTO_FOCUS = "Board"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "forward"),
        Binding("left", "back"),
        Binding("down,pagedown", "next_round"),
        Binding("up,pageup", "earlier_round"),
        Binding("home", "leap(0)"),
        Binding("end", "leap(1)"),
        Binding("enter,space", "play"),
        Binding("l", "log"),
        Binding("question_mark", "help"),
        Binding("escape,q", "dismiss"),
    ]

    def __init__(self, replay: Replay) -> None:
        super().__init__()
        self.at = 0
        self._replay, self._terms, self._steps = replay, replay.record.terms, replay.steps
        self._rounds = [view.round for _events, view in replay.steps]
        self._story: list[Content] = []
        self._playing = False
        self._untold = 0
        """How many lines of this step belong to beats that are still to come."""
        self._playhead = _Playhead(beats_at(replay, 0)[-1])
        self.board = Board(self._playhead)
        names = names_at_deal(self._terms)
        self._lines = [[styled(each, names) for each in step] for step in messages_by_step(replay)]

    def compose(self) -> ComposeResult:
        yield TextBar(id="title")
        yield BoardArea(self.board, LastLines(self._story, _("Log"), id="log"))
        yield TextBar(id="latest")
        yield Slider()
        yield KeyBar()

    def on_mount(self) -> None:
        self._redraw()

    def on_screen_suspend(self) -> None:
        self._go_to(self.at)

    def on_slider_slid(self, slid: Slider.Slid) -> None:
        self.action_leap(slid.share)

    def action_forward(self) -> None:
        self._go_to(self.at)
        if self._advance():
            self._act_once()

    def action_back(self) -> None:
        self._go_to(self.at - 1)

    def action_next_round(self) -> None:
        self._go_to(bisect_right(self._rounds, self._rounds[self.at]))

    def action_earlier_round(self) -> None:
        self._go_to(bisect_left(self._rounds, self._rounds[max(0, self.at - 1)]))

    def action_leap(self, share: float) -> None:
        self._go_to(round(share * (len(self._steps) - 1)))

    def action_play(self) -> None:
        was_playing = self._playing
        self._go_to(self.at if was_playing or self.at < len(self._steps) - 1 else 0)
        if not was_playing:
            self._playing = True
            self._play_on()

    def action_log(self) -> None:
        self.app.push_screen(log_page(self._story))

    def action_help(self) -> None:
        self.app.push_screen(help_page(self._terms.pack, self._terms.options))

    def _go_to(self, step: int) -> None:
        self.workers.cancel_group(self, "acting")
        self.at, self._playing = max(0, min(step, len(self._steps) - 1)), False
        self._show(beats_at(self._replay, self.at)[-1])

    def _advance(self) -> bool:
        more = self.at < len(self._steps) - 1
        self.at += more
        self._playing &= more
        if not more:
            self._redraw()
        return more

    def _show(self, beat: Beat, seconds: float = 0, untold: int = 0) -> None:
        self._playhead.show(beat, seconds)
        self._untold = untold
        self.board.update()
        self._redraw()

    async def _act_out(self) -> float:
        """Show the beats of the step, and return the seconds that they took."""
        beats, told = beats_at(self._replay, self.at), 0
        for beat in beats:
            told += len(beat.sentences)
            self._show(beat, beat.seconds, len(self._lines[self.at]) - told if beat.holds else 0)
            await asyncio.sleep(beat.seconds)
        return sum(beat.seconds for beat in beats)

    @work(group="acting")
    async def _act_once(self) -> None:
        await self._act_out()

    @work(group="acting")
    async def _play_on(self) -> None:
        while self._advance():
            acted = await self._act_out()
            await asyncio.sleep(max(_BREATH, DEFAULT_PACE - acted))

    def _redraw(self) -> None:
        terms, last = self._terms, len(self._steps) - 1
        earlier = [line for lines in self._lines[: self.at] for line in lines]
        now = self._lines[self.at]
        self._story[:] = earlier + (now[: -self._untold] if self._untold else now)
        title = text(description_of(terms.game).title, "bold $gold")
        move = _("move {number} of {moves}").format(number=number(self.at), moves=number(last))
        self.query_one("#title", TextBar).show(
            title + text("  " + _("Replay"), "$muted"), text(move)
        )
        self.query_one("#latest", TextBar).show(self._story[-1] if self._story else NOTHING)
        self.query_one("#log").refresh()
        slider = self.query_one(Slider)
        slider.share = self.at / max(1, last)
        slider.refresh()
        keys = [
            Key("←→", _("step")),
            Key("↑↓", _("round")),
            Key("Enter", _("pause") if self._playing else _("play")),
            *self.board.side_keys,
            Key("l", _("log")),
        ]
        self.query_one(KeyBar).show(keys, [Key("Esc", _("back"))])


class ReplayApp(BaseApp):
    def __init__(self, replay: Replay) -> None:
        super().__init__()
        self._replay = replay

    def on_mount(self) -> None:
        self.push_screen(ReplayScreen(self._replay), lambda _result: self.exit())


def open_replay(app: App[MarketDayError], services: Services, record: Path | Record) -> None:
    try:
        app.push_screen(ReplayScreen(services.replay(record)))
    except MarketDayError as error:
        app.push_screen(notice(_("Replay"), explained(error)))
