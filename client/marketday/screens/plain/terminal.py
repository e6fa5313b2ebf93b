"""Lines in and out on a terminal, where what is said goes above what is being typed."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Self

from prompt_toolkit import PromptSession
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import FormattedText
from prompt_toolkit.input import create_input
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.keys import Keys
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.renderer import print_formatted_text
from prompt_toolkit.styles import Style
from prompt_toolkit.utils import get_cwidth, is_dumb_terminal

from marketday.presenter.joining.invitation import qr_lines
from marketday.screens.plain.console import CURSOR, Console, writable, write


def terminal() -> Console:
    return _DumbTerminal() if is_dumb_terminal() else _EditingTerminal()


class _Terminal(Console):
    def __init__(self) -> None:
        super().__init__(scripted=False)
        self._owner = asyncio.current_task()

    def ring(self) -> None:
        print("\a", end="", flush=True)

    def _enter(self, line: str) -> None:
        self.say(CURSOR + ("" if self._hidden else line))
        self._lines.put_nowait(line)

    def _end_input(self) -> None:
        self._lines.put_nowait(None)

    def _interrupt(self) -> None:
        """Ctrl-C is a key here, and does what asyncio does for the signal."""
        if self._owner:
            self._owner.cancel()


class _EditingTerminal(_Terminal):
    """One prompt stays open throughout, so that no key falls between two."""

    def __init__(self) -> None:
        super().__init__()
        self.has_qr = writable("▀▄█") == "▀▄█"
        # Asking where the cursor is would only add a warning on terminals that do not answer.
        os.environ["PROMPT_TOOLKIT_NO_CPR"] = "1"
        keys = KeyBindings()
        self._session: PromptSession[str] = PromptSession(
            CURSOR,
            key_bindings=keys,
            is_password=Condition(lambda: self._hidden),
            erase_when_done=True,
            enable_suspend=True,
        )
        typed = self._session.default_buffer
        keys.add("enter")(lambda _: self._accept(typed))
        keys.add("c-j")(lambda _: self._accept(typed))
        keys.add("c-c")(lambda _: self._interrupt())
        keys.add("c-d", filter=Condition(lambda: not typed.text))(lambda _: self._end_input())

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[Self]:
        app, ready = self._session.app, asyncio.Event()
        editing = asyncio.create_task(self._edit(ready.set))
        await ready.wait()
        try:
            yield self
        finally:
            if app.is_running and not app.is_done:
                app.exit(result="")
            await editing

    def say(self, *lines: str) -> None:
        self._session.app.renderer.erase()
        write(*lines)
        self._session.app.invalidate()

    def draw_qr(self, link: str) -> None:
        if not self.has_qr:
            return
        app = self._session.app
        # In colour even under NO_COLOR: a phone cannot read light on dark.
        few = app.color_depth in (ColorDepth.MONOCHROME, ColorDepth.ANSI_COLORS_ONLY)
        depth = ColorDepth.ANSI_COLORS_ONLY if few else app.color_depth
        ink = "fg:ansiblack bg:ansiwhite" if few else "fg:#000000 bg:#ffffff"
        rows = [part for line in qr_lines(link) for part in ((ink, line), ("", "\n"))]
        app.renderer.erase()
        print_formatted_text(app.output, FormattedText(rows), Style([]), color_depth=depth)
        app.invalidate()

    async def _edit(self, ready: Callable[[], None]) -> None:
        try:
            with suppress(EOFError):  # The terminal has been closed.
                await self._session.app.run_async(
                    ready, set_exception_handler=False, handle_sigint=False
                )
        finally:
            ready()
            self._end_input()

    def _accept(self, typed: Buffer) -> None:
        pasted = typed.text.splitlines() or [""]
        typed.reset(append_to_history=not self._hidden)
        for line in pasted:
            self._enter(line)


class _DumbTerminal(_Terminal):
    """It cannot move its cursor, so the typed text is wiped with spaces and written again."""

    def __init__(self) -> None:
        super().__init__()
        self._input = create_input()
        self._typed = ""
        self._shown = ""

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[Self]:
        with self._input.raw_mode(), self._input.attach(self._take_keys):
            try:
                yield self
            finally:
                self._show("")

    def say(self, *lines: str) -> None:
        self._show("")
        write(*lines)
        self._show_typed()

    def _take_keys(self) -> None:
        for press in self._input.read_keys():
            match press.key:
                case Keys.ControlM | Keys.ControlJ:
                    line, self._typed = self._typed, ""
                    self._enter(line)
                case Keys.ControlH:
                    self._typed = self._typed[:-1]
                case Keys.ControlU:
                    self._typed = ""
                case Keys.ControlC:
                    self._interrupt()
                case Keys.ControlD if not self._typed:
                    self._end_input()
                case _ if press.data.isprintable():
                    self._typed += press.data
        if self._input.closed:
            self._end_input()
        else:
            self._show_typed()

    def _show_typed(self) -> None:
        self._show(CURSOR + ("*" * len(self._typed) if self._hidden else writable(self._typed)))

    def _show(self, text: str) -> None:
        if text.startswith(self._shown):
            print(text.removeprefix(self._shown), end="", flush=True)
        else:
            print(f"\r{' ' * get_cwidth(self._shown)}\r{text}", end="", flush=True)
        self._shown = text
