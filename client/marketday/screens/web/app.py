"""Which screen a page shows: by its path, what its browser has saved, and where it is sent."""

import asyncio
import inspect
import re
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from attrs import evolve

from marketday import language
from marketday.language import error_text
from marketday.link.join_options import JoinOptions
from marketday.presenter.forms import Cancelled
from marketday.presenter.joining.joiner import Joiner, Presenter
from marketday.presenter.table.presenter import TablePresenter
from marketday.presenter.tournament import TournamentPresenter
from marketday.screens.web.page import Dialog, Fields, Page, Target, Toast, picked
from marketday.screens.web.screens.home import (
    REFRESH,
    EntryScreen,
    HomeScreen,
    MovedScreen,
    join_by_code,
)
from marketday.screens.web.screens.table import TableScreen
from marketday.screens.web.screens.tournament import TournamentScreen
from marketday.screens.web.screens.tv import TvScreen
from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_protocol.tournaments import is_tournament_code, normal_code

ROUTE = re.compile(
    r"/learn/(?P<lesson>\w{1,24})(?:/(?P<done>\d{1,2}))?"
    r"|/(?:(?P<tv>tv)|t(?=/\w))?(?:/(?P<code>\w{1,16}))?/?",
    re.ASCII,
)
_MOST_AT_ONCE = 4
"""Intents that take a while, such as a review."""


class App:
    def __init__(self, page: Page, path: str) -> None:
        self.page = page
        self._joiner = Joiner(JoinOptions(), page.services, page.store, page)
        self._tasks: set[asyncio.Task[None]] = set()
        saved = page.store.saved
        unfinished = any(ticket.table == saved.at for ticket in saved.tickets)
        page.go(f"/t/{saved.at}" if path == "/" and unfinished else path)

    async def run(self) -> None:
        """Go to each of the page's targets in turn, and stay until the next."""
        targets = self.page.targets
        try:
            target = await targets.get()
            while True:
                self._start(self._visit(target))
                target = await targets.get()
                await self._stop_all()
        finally:
            await self._stop_all()

    def do(self, intent: str, fields: Fields) -> None:
        """Carry out "verb argument". One that the screen no longer offers is dropped."""
        verb, _space, argument = intent.partition(" ")
        method = getattr(self.page.screen, f"do_{verb}", None) or getattr(self, f"do_{verb}", None)
        with self._reported():
            if method and inspect.iscoroutine(working := method(argument, fields)):
                self._start(working) if len(self._tasks) <= _MOST_AT_ONCE else working.close()

    # What every screen offers

    def do_close(self, _argument: str, _fields: Fields) -> None:
        self.page.answer(None)

    def do_answer(self, argument: str, fields: Fields) -> None:
        self.page.answer(argument or fields.get("answer", ""))

    def do_home(self, _argument: str, _fields: Fields) -> None:
        self.page.go_home()

    def do_preferences(self, _argument: str, _fields: Fields) -> None:
        self.page.open(Dialog("preferences"))

    def do_prefer(self, key: str, fields: Fields) -> None:
        if screen := self.page.screen:
            value = picked(screen.preferences, key, fields)
            self.page.store.remember(**{key: value})
            if key == "language":
                language.switch(str(value))
                # Come back in, so that the log and a lesson are told anew.
                if self.page.store.saved.at or isinstance(screen, TableScreen):
                    self.page.go(screen.path)

    # Going places

    async def _visit(self, target: Target) -> None:
        page, joiner = self.page, self._joiner
        joiner.options = JoinOptions(password=page.store.saved.password)
        came_from = page.screen.path if page.screen else "/"
        try:
            presenters = await (self._route(target) if isinstance(target, str) else target())
            came_from = "/"
            if presenters:
                await self._stay(presenters)
        except Cancelled:
            page.go(came_from)
        except MarketDayError as error:
            code = error.code if isinstance(error, Refusal) else None
            if code == Code.REPLACED and page.screen:
                page.show(MovedScreen(page, page.screen.path))
                return
            page.notify(Toast(error_text(error)))
            if target == "/" or (isinstance(target, str) and code == Code.LIMIT):
                # There is nowhere better to go, so keep the player's place and try it again.
                await asyncio.sleep(REFRESH)
                page.go(target)
                return
            page.store.keep(at="", seats=())
            page.go("/" if isinstance(target, str) else came_from)

    async def _route(self, path: str) -> list[Presenter]:
        """Show a screen that has no seat, or else return the seats that the path leads back to."""
        page, joiner, route = self.page, self._joiner, ROUTE.fullmatch(path)
        code = normal_code(route["code"] or "") if route else ""
        if route and route["lesson"]:
            return [await joiner.learn(route["lesson"], int(route["done"] or 0))]
        if route and route["tv"]:
            await TvScreen(page, joiner, code).run()
        elif code and (presenters := await self._come_back(code)):
            return presenters
        else:
            await (EntryScreen(page, joiner, code) if code else HomeScreen(page, joiner)).run()
        return []

    async def _come_back(self, code: str) -> list[Presenter]:
        saved, presenters = self.page.store.saved, []
        if saved.at == code and (saved.watching or is_tournament_code(code)):
            with suppress(Refusal):
                return await join_by_code(self._joiner, code, watch=saved.watching)
        tickets = {
            each.token: each for each in (*saved.seats, *saved.tickets) if each.table == code
        }
        for ticket in tickets.values():
            with suppress(MarketDayError):  # That seat is gone, or has been given to someone.
                presenters.append(await self._joiner.resume(evolve(ticket, solo=None)))
        return [*presenters]

    async def _stay(self, presenters: list[Presenter]) -> None:
        first = presenters[0]
        try:
            if isinstance(first, TournamentPresenter):
                await TournamentScreen(self.page, self._joiner, first).run()
            else:
                tables = [each for each in presenters if isinstance(each, TablePresenter)]
                await TableScreen(self.page, self._joiner, tables).run()
        finally:
            for presenter in presenters:
                await presenter.close(give_up=False)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(self._guarded(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _guarded(self, work: Coroutine[Any, Any, None]) -> None:
        with self._reported():
            await work

    @contextmanager
    def _reported(self) -> Iterator[None]:
        """Show a player's mistake. A bug closes the socket."""
        try:
            with suppress(Cancelled):
                yield
        except MarketDayError as error:
            self.page.notify(Toast(error_text(error)))
        except Exception as error:
            self.page.fail(error)
        self.page.redraw()

    async def _stop_all(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
