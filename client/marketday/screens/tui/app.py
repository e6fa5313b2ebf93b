"""The app. It owns the presenter, and shows the screen that the table's state calls for."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from textual import work
from textual.binding import Binding
from textual.widgets import Static
from textual.worker import get_current_worker

from marketday.language import _
from marketday.link.events import NewTable, Step
from marketday.link.join_options import JoinOptions
from marketday.presenter.forms import Cancelled, Question
from marketday.presenter.joining import leaving
from marketday.presenter.joining.finder import Finder
from marketday.presenter.joining.joiner import Presenter
from marketday.presenter.services import Services
from marketday.presenter.table.actions import action
from marketday.presenter.table.presenter import TablePresenter, TableUpdate
from marketday.presenter.tournament import TournamentPresenter
from marketday.screens.tui.home import HomeScreen
from marketday.screens.tui.lobby import LobbyScreen
from marketday.screens.tui.table import TableScreen
from marketday.screens.tui.table_page import TablePage
from marketday.screens.tui.tournament import TournamentScreen
from marketday.screens.tui.widgets import dialogs
from marketday.screens.tui.widgets.bars import paragraph
from marketday.screens.tui.widgets.base_app import BaseApp
from marketday_protocol.errors import MarketDayError
from marketday_protocol.text import tidy

T = TypeVar("T")


class MarketDay(BaseApp):
    BINDINGS = [Binding("ctrl+q", "leave", priority=True)]

    def __init__(self, options: JoinOptions, services: Services) -> None:
        super().__init__()
        self.presenter: Presenter | None = None
        self._joiner = Finder(options, services, self.store, DialogAsker(self))

    async def on_mount(self) -> None:
        for problem in self.store.damaged_files():
            self.notify(problem, severity="warning", timeout=20, markup=False)
        if self._joiner.has_target:
            self._go(self._joiner.follow_options, commanded=True)
            return
        await self.show(home := HomeScreen(self._joiner, self._go))
        if self._joiner.options.solo:
            home.play_against_bots()

    async def on_unmount(self) -> None:
        """However the app ends, seats are kept and other people's games go on."""
        await self._close_table()
        await leaving.close_server(self._joiner, stop=False)

    def action_leave(self) -> None:
        self.leave(quit=True)

    @work(group="table", exclusive=True)
    async def _go(
        self, join: Callable[[], Awaitable[Presenter]], *, commanded: bool = False
    ) -> None:
        """Get to a table and stay there. If the command line named it, a failure ends the app."""
        worker = get_current_worker()

        def turn_back() -> None:
            worker.cancel()
            self.run_worker(self._go_home())

        await self.push_screen(dialogs.Waiting(_("Going to the table…"), turn_back))
        try:
            presenter = self.presenter = await join()
            commanded = False
            if isinstance(presenter, TournamentPresenter):
                await self._follow_tournament(presenter)
            else:
                await self._follow_table(presenter)
        except Cancelled:
            await self._go_home()
        except MarketDayError as error:
            if commanded:
                self.exit(error)
            else:
                await self._go_home()
                await self.push_screen(dialogs.notice(_("Sorry"), dialogs.explained(error)))

    async def _follow_table(self, presenter: TablePresenter) -> None:
        if presenter.state.in_lobby:
            await self.show(LobbyScreen(presenter, self._joiner.services))
        async for update in presenter:
            if isinstance(update.event, NewTable):
                await self.show(LobbyScreen(presenter, self._joiner.services))
            else:
                await self._pass_on(presenter, update)

    async def _follow_tournament(self, presenter: TournamentPresenter) -> None:
        await self.show(standings := TournamentScreen(presenter))
        async for update in presenter:
            if update and presenter.table and presenter.playing:
                await self._pass_on(presenter.table, update)
            elif standings in self.screen_stack:
                standings.redraw()
            elif not presenter.playing:
                await self.show(standings := TournamentScreen(presenter))

    async def _pass_on(self, presenter: TablePresenter, update: TableUpdate) -> None:
        if isinstance(update.event, Step) and update.before.view is None:
            await self.show(TableScreen(presenter, self._joiner.services))
        else:
            for screen in self.screen_stack:
                if isinstance(screen, TablePage) and screen.is_mounted and self.is_running:
                    screen.updated(update)
            # In a game, the board has a line for the question. The lobby and the results have none.
            state, top = presenter.state, self.screen
            if update.calls_player and not state.playing and isinstance(top, TablePage):
                top.choose(action(state, "votes"))

    @work(group="leaving", exclusive=True)
    async def leave(self, *, quit: bool) -> None:
        joiner, table = self._joiner, self.presenter
        with suppress(Cancelled):
            if isinstance(table, TournamentPresenter):
                if not await table.ask_to_leave(joiner.asker):
                    return
                give_up, table, state = table.info.phase != "over", None, None
            else:
                state = table.state if table else None
                give_up = bool(state and await leaving.gives_up_seat(joiner.asker, state))
            stop = quit and await leaving.stops_server(joiner, state)
            if stop:
                await leaving.say_good_night(joiner, None if give_up else table)
            self.workers.cancel_group(self, "table")
            if give_up and not quit:  # With the link down, this takes until it is back.
                self.run_worker(self._close_table(give_up=True, patience=None))
                await self.show(HomeScreen(joiner, self._go))
                return
            await self._close_table(give_up=give_up or None)
            if quit:
                await leaving.close_server(joiner, stop=stop)
                self.exit()
            else:
                await self._go_home()

    async def _close_table(
        self, *, give_up: bool | None = None, patience: float | None = 1
    ) -> None:
        presenter, self.presenter = self.presenter, None
        if presenter:
            await presenter.close(give_up=give_up, patience=patience)

    async def _go_home(self) -> None:
        await self._close_table()
        await self.show(HomeScreen(self._joiner, self._go))


class DialogAsker:
    """The presenter's `Asker`, which asks in dialogs. Call it from a worker."""

    interactive = True

    def __init__(self, app: BaseApp) -> None:
        self._app = app

    async def wait(self, text: str, work: Awaitable[T]) -> T:
        if isinstance(screen := self._app.screen, dialogs.Waiting):
            screen.query_one("#words Static", Static).update(paragraph(text))
        return await work

    async def ask_name(self) -> str:
        return tidy(await self._answer(dialogs.name_dialog("")))

    async def ask_password(self, text: str) -> str:
        return await self._answer(
            dialogs.Ask(_("Password"), text, dialogs.TextField(password=True))
        )

    async def choose(self, question: Question) -> str:
        return await self._answer(dialogs.question_dialog(question))

    async def _answer(self, dialog: dialogs.Dialog) -> str:
        answer: str | None = await self._app.push_screen_wait(dialog)
        if answer is None:
            raise Cancelled
        return answer
