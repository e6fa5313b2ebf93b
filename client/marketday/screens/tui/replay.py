"""A recorded game on its own board, forward and back."""

import asyncio
from bisect import bisect_left, bisect_right
from pathlib import Path

from textual import events, work
from textual.app import App, ComposeResult
from textual.content import Content
from textual.widget import Widget

from marketday.language import _, number
from marketday.presenter.beats import Beat
from marketday.presenter.description import description_of
from marketday.presenter.names import names_at_deal
from marketday.presenter.replay import beats_at, messages_by_step
from marketday.presenter.services import Replay, Services
from marketday.presenter.table.board import Playhead
from marketday.screens.tui.boards.board import Board
from marketday.screens.tui.frame import BoardArea, LastLines, help_page, log_page, styled
from marketday.screens.tui.widgets.bars import NOTHING, Key, KeyBar, TextBar, text
from marketday.screens.tui.widgets.base_app import BaseApp, Page
from marketday.screens.tui.widgets.dialogs import explained, notice
from marketday_protocol.errors import MarketDayError
from marketday_protocol.options import DEFAULT_PACE
from marketday_protocol.record import Record

_BREATH = 0.2


class Slider(Widget):
    """A bar that shows how far the replay has come. A click goes there."""

    share = 0.0

    def render(self) -> Content:
        done = round(self.share * (self.size.width - 1))
        rest = "─" * (self.size.width - 1 - done)
        return Content.assemble(("━" * done + "●", "$gold"), (rest, "$faint"))

    async def on_click(self, click: events.Click) -> None:
        share = (click.x - self.gutter.left) / max(1, self.size.width - 1)
        await self.run_action(f"screen.leap({share})")


class ReplayScreen(Page):
    AUTO_FOCUS = "Board"
    BINDINGS = [
        ("right", "forward"),
        ("left", "back"),
        ("down,pagedown", "next_round"),
        ("up,pageup", "earlier_round"),
        ("home", "leap(0)"),
        ("end", "leap(1)"),
        ("enter,space", "play"),
        ("l", "log"),
        ("question_mark", "help"),
        ("escape,q", "dismiss"),
    ]

    def __init__(self, replay: Replay) -> None:
        super().__init__()
        self.at = 0
        self._replay, self._terms, self._steps = replay, replay.record.terms, replay.steps
        self._rounds = [view.round for _events, view in replay.steps]
        self._story: list[Content] = []
        self._playing = False
        self._told = 0
        """The number of this step's sentences that belong to beats that have begun."""
        self._playhead = Playhead(self._count_told)
        self._playhead.add(beats_at(replay, 0))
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
        self._playhead.watch(self._changed)
        self._redraw()

    def on_unmount(self) -> None:
        self._playhead.clear()

    def on_screen_suspend(self) -> None:
        self._go_to(self.at)

    def action_forward(self) -> None:
        self._go_to(self.at)
        self._advance()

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
            self._advance()

    def action_log(self) -> None:
        self.app.push_screen(log_page(self._story))

    def action_help(self) -> None:
        self.app.push_screen(help_page(self._terms.pack, self._terms.options))

    def _go_to(self, step: int) -> None:
        self.workers.cancel_node(self)
        self.at, self._playing = max(0, min(step, len(self._steps) - 1)), False
        self._playhead.add(beats_at(self._replay, self.at), live=False)

    def _advance(self) -> None:
        """Act out the next step, if there is one."""
        if self.at < len(self._steps) - 1:
            self.at, self._told = self.at + 1, 0
            self._playhead.add(beats_at(self._replay, self.at))

    def _count_told(self, beat: Beat) -> None:
        self._told += len(beat.sentences)

    def _changed(self, beat: Beat | None) -> None:
        self._playing &= self.at < len(self._steps) - 1
        if beat is None and self._playing:
            self._play_on()
        self.board.update()
        self._redraw()

    @work
    async def _play_on(self) -> None:
        await asyncio.sleep(max(_BREATH, DEFAULT_PACE - self.board.beat.seconds))
        self._advance()

    def _redraw(self) -> None:
        terms, last = self._terms, len(self._steps) - 1
        self._story[:] = (line for lines in self._lines[: self.at] for line in lines)
        self._story += self._lines[self.at][: self._told if self.board.beat.holds else None]
        title = text(description_of(terms.game, terms.pack).title, "bold $gold")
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
