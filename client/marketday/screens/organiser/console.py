"""The organiser's display as lines of text, with commands read from standard input."""

import asyncio
import signal
import sys
import time
from typing import TextIO

from marketday.link.address import page_link
from marketday.link.tournament import TournamentSession
from marketday.presenter.joining.invitation import qr_for_terminal
from marketday.presenter.tasks import run_until_first_ends
from marketday.screens.organiser import text
from marketday.screens.organiser.control import COMMANDS, Work, obey
from marketday.screens.plain.console import Console
from marketday_protocol.tournaments import TournamentInfo

_STANDINGS_EVERY = 10
"""Seconds, while games are being played."""


class LineDisplay:
    """A `Display` that prints what has changed."""

    def __init__(self, out: TextIO) -> None:
        self._out = out
        self._last: TournamentInfo | None = None
        self._shown_at = time.monotonic()

    def say(self, text: str) -> None:
        print(text, file=self._out, flush=True)

    def show(self, info: TournamentInfo) -> None:
        last, self._last = self._last, info
        before = dict.fromkeys(each.name for each in last.entrants) if last else {}
        now = dict.fromkeys(each.name for each in info.entrants)
        for name in now:
            if name not in before and (last or info.phase == "waiting"):
                self.say(f"{name} has entered.")
        for name in before:
            if name not in now:
                self.say(f"{name} is out.")
        if info.phase == "over":
            return  # The command prints the last standings.
        if not last or _stage(last) != _stage(info):
            self.say(text.status(info))
        elif info.played and time.monotonic() - self._shown_at > _STANDINGS_EVERY:
            self._shown_at = time.monotonic()
            self.say("\n".join([text.status(info), *text.standings(info)]))


async def run(session: TournamentSession, url: str, work: Work, out: TextIO) -> None:
    """Show the tournament until `work` is done. Raises what `work` does, or Quit."""
    display, code = LineDisplay(out), session.tournament.tournament
    lines = [text.heading(session.tournament), *text.invitation(code, url)]
    if out.isatty():
        lines.append(qr_for_terminal(page_link(url, code)))
    display.say("\n".join([*lines, f"Commands: {COMMANDS}."]))

    if sys.platform != "win32":
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)  # Or reading would stop a background job.

    async def take_commands() -> None:
        async with Console(scripted=True).opened() as typed:
            while (line := await typed.read()) is not None:
                if problem := obey(session, line):
                    display.say(problem)
        await asyncio.Event().wait()  # The tournament goes on without input.

    await run_until_first_ends(work(display), take_commands())


def _stage(info: TournamentInfo) -> object:
    """Return the part of the tournament whose every change is announced."""
    return info.phase, info.paused, info.holdup
