"""The app that every screen counts on: the themes, the preferences, and a way to change screens."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from textual import events, getters
from textual.app import App
from textual.binding import Binding
from textual.driver import Driver
from textual.filter import LineFilter
from textual.messages import Prune
from textual.screen import Screen
from textual.widgets import Input

from marketday.link.store import FolderStore
from marketday.presenter.table.status import Status
from marketday.screens.tui.widgets.bars import TextBar, text
from marketday.screens.tui.widgets.theme import DARK, LIGHT, filters_for
from marketday_protocol.errors import MarketDayError

_MARKS = {"turn": "▶ ", "trouble": "! ", "calm": ""}


class BaseApp(App[MarketDayError]):
    """An app that exits with the error that ended it, if one did."""

    TITLE = "Market Day"
    CSS_PATH = Path(__file__).with_name("screens.tcss")
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (144, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (36, "-tall")]
    BINDINGS = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(self) -> None:
        super().__init__()
        self.store = FolderStore()
        self.chat_draft: str | None = None
        """A message that is being typed. It follows the player from screen to screen."""
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self._apply_theme()

    def run_to_the_end(self) -> None:
        if error := self.run():
            raise error
        if self.return_code:
            raise SystemExit(self.return_code)

    @property
    def moving(self) -> bool:
        """Return whether things may move on the screen."""
        return self.store.preferences.motion and self.animation_level != "none"

    def prefer(self, **changes: Any) -> None:
        self.store.remember(**changes)
        self._apply_theme()

    def leave(self, *, quit: bool) -> object:
        """Get up from the table, and perhaps `quit` altogether."""
        raise NotImplementedError

    def ring(self) -> None:
        if self.store.preferences.bell:
            self.bell()

    async def show(self, screen: Screen[Any]) -> None:
        """Put `screen` in place of all that is open."""
        with self.batch_update():
            while len(self.screen_stack) > 1:
                self.pop_screen()
            await self.push_screen(screen)

    def get_driver_class(self) -> type[Driver]:
        usual = super().get_driver_class()
        if usual.__name__ != "LinuxDriver":
            return usual
        from marketday.screens.tui.widgets.posix_driver import PosixDriver

        return PosixDriver

    async def on_event(self, event: events.Event) -> None:
        """Pass on an event, so that a letter presses its key with Caps Lock on too."""
        typing = self.is_running and self.screen_stack and isinstance(self.focused, Input)
        if isinstance(event, events.Key) and not typing and (event.character or "").isupper():
            event.key = event.character = (event.character or "").lower()
        await super().on_event(event)

    def get_line_filters(self) -> Sequence[LineFilter]:
        depth = None if self.no_color else self.console.color_system
        return [*super().get_line_filters(), *filters_for(depth, dark=self.current_theme.dark)]

    def _apply_theme(self) -> None:
        light = self.store.preferences.light
        if light is None:
            # Some terminals name their background here. 7 and 15 are the whites.
            light = os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
        self.theme = (LIGHT if light else DARK).name

    def panic(self, *renderables: Any) -> None:
        self._return_code = 1  # Textual sets it only for a crash in the event loop.
        super().panic(*renderables)

    def _fatal_error(self) -> None:
        # Textual's own report prints local variables, and so tokens and passwords.
        from rich.traceback import Traceback

        self.panic(Traceback(show_locals=False, width=None))


class Page(Screen[None]):
    """A screen that fills the terminal."""

    ALLOW_SELECT = False
    app = getters.app(BaseApp)

    def show_status(self, status: Status) -> None:
        """Fill the screen's TextBar called "status"."""
        line = self.query_one("#status", TextBar)
        line.set_classes(f"-{status.mood}")
        line.show(text(_MARKS[status.mood] + status.text))

    async def on_prune(self, event: Prune) -> None:
        # Textual would let them run until Unmount, when the widgets that they draw on are gone.
        self.workers.cancel_node(self)
