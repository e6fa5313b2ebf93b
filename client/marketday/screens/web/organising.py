"""The host's page for a tournament: the form that opens one, and the screen that runs it."""

import asyncio
from collections import deque
from typing import get_args

from attrs import evolve

from marketday.language import _, refusal_text
from marketday.link.events import Dismissed
from marketday.link.room import Person, RoomSession
from marketday.link.tournament import TournamentSession
from marketday.presenter import organising
from marketday.presenter.forms import Form, LobbySetup
from marketday.presenter.joining.joiner import Joiner
from marketday.presenter.organising import Plan
from marketday.presenter.tasks import run_until_first_ends
from marketday.presenter.tournament import TournamentPresenter
from marketday.screens.web.host import HostScreen
from marketday.screens.web.page import Fields, Page, Phase, SetupScreen, Toast, picked
from marketday_protocol import tournaments as wire
from marketday_protocol.notices import Refused

NEW = "new"
"""This stands in the form's path where a tournament's code would."""
_MOST_LINES = 200


async def organise(page: Page, joiner: Joiner, room: RoomSession, code: str) -> None:
    """Show the form, or run the tournament with this code. Raises MarketDayError."""
    if code == NEW:
        await PlanScreen(page, joiner, room).run()
    else:
        session = await _as_host(page, room, wire.Oversee(code))
        await OrganiserScreen(page, joiner, room, session).run()


async def _as_host(
    page: Page, room: RoomSession, request: wire.Organise | wire.Oversee
) -> TournamentSession:
    address, device = await page.address(), Person.on(page.store, room.server)
    return await TournamentSession.enter(address, request, page.store, device)


class PlanScreen(HostScreen, SetupScreen):
    template = "plan.html"
    plan = Plan()
    _is_opening = False

    @property
    def setup(self) -> LobbySetup:
        return self.plan.setup

    @property
    def form(self) -> Form:
        return self.plan.form()

    def set_up(self, setup: LobbySetup) -> None:
        self.plan = evolve(self.plan, setup=setup)

    def do_set(self, key: str, fields: Fields) -> None:
        self.plan = self.plan.changed(key, picked(self.form, key, fields))

    def do_back(self, _argument: str, _fields: Fields) -> None:
        self.page.go("/host")

    async def do_open(self, _argument: str, _fields: Fields) -> None:
        if self._is_opening:
            return  # A second tap would open a second tournament.
        self._is_opening = True
        try:
            session = await _as_host(self.page, self.room, self.plan.request())
            await session.close()
        finally:
            self._is_opening = False
        self.page.go(f"/host/t/{session.tournament.tournament}")


class OrganiserScreen(HostScreen):
    template = "organiser.html"

    def __init__(
        self, page: Page, joiner: Joiner, room: RoomSession, session: TournamentSession
    ) -> None:
        super().__init__(page, joiner, room)
        self.presenter = TournamentPresenter(session, page.store)
        self.waits: tuple[wire.Awaited, ...] = ()
        self.chat: deque[wire.Overheard] = deque(maxlen=_MOST_LINES)
        """The latest lines of chat, the newest first."""
        self._session = session

    @property
    def info(self) -> wire.TournamentInfo:
        return self.presenter.info

    @property
    def phase(self) -> Phase:
        return "playing" if self.info.phase == "final" else self.info.phase

    @property
    def title(self) -> str:
        return self.presenter.title

    async def run(self) -> None:
        try:
            await run_until_first_ends(super().run(), self._follow())
        finally:
            await self._session.close()

    async def _follow(self) -> None:
        async for event in self._session:
            match event:
                case wire.TournamentInfo():
                    self.presenter.info = event
                case wire.Waits():
                    self.waits = event.awaited
                case wire.Overheard():
                    self.chat.appendleft(event)
                case wire.Results(games):
                    sheets = organising.marks(self.info, games)
                    workbook = await asyncio.to_thread(self.page.services.workbook, sheets)
                    self.page.download(f"{self.info.tournament}.xlsx", workbook)
                case Refused():
                    self.page.notify(Toast(refusal_text(event.code, event.text)))
                case Dismissed():
                    raise event.error
            self.page.redraw()

    def do_back(self, _argument: str, _fields: Fields) -> None:
        self.page.go("/host")

    def do_visit(self, code: str, _fields: Fields) -> None:
        if any(each.table == code for each in self.info.entrants):
            self.page.go(f"/host/t/{code}")

    def do_control(self, action: str, _fields: Fields) -> None:
        for control in get_args(wire.Control):
            if control == action != "end":
                self._session.send(wire.ControlTournament(control))

    async def do_end(self, _argument: str, _fields: Fields) -> None:
        text = _("Bots finish the games that are running, and those count.")
        if await self._confirmed(_("End the tournament"), text):
            self._session.send(wire.ControlTournament("end"))

    def do_add(self, _argument: str, _fields: Fields) -> None:
        self._session.send(wire.AddHouseEntrant())

    async def do_remove(self, name: str, _fields: Fields) -> None:
        text = _("{name} leaves the tournament, and gets no place in it.").format(name=name)
        if await self._confirmed(_("Remove {name}").format(name=name), text):
            self._session.send(wire.RemoveEntrant(name))

    def do_marks(self, _argument: str, _fields: Fields) -> None:
        self._session.send(wire.GetResults())
