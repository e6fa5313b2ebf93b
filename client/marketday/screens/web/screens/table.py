"""A table on a player's own device: its lobby, its game and its result.

Two or more people may share the device. Each has a seat and a presenter, and one is shown.
"""

import asyncio
import base64
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypeVar

from marketday.language import _, current, error_text
from marketday.link.events import NewTable
from marketday.link.join_options import JoinOptions
from marketday.link.storage.records import record_name
from marketday.presenter.joining import leaving
from marketday.presenter.joining.joiner import Joiner
from marketday.presenter.table import actions, menu, status, votes
from marketday.presenter.table.actions import Action
from marketday.presenter.table.presenter import TablePresenter, TableUpdate
from marketday.presenter.table.state import TableState
from marketday.presenter.table.status import Status
from marketday.screens.web.page import Dialog, Fields, Page, Phase, Screen, Toast
from marketday.screens.web.screens.game import GameView
from marketday.screens.web.screens.home import join_by_code
from marketday.screens.web.screens.settings_form import with_choice
from marketday_protocol.analysis import Review
from marketday_protocol.codec import from_json
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Move
from marketday_protocol.text import tidy

T = TypeVar("T")
_DIALOGS = ("table_menu", "log", "house_rules", "clock", "add_bot", "share", "invite")
_MAIN_ACTIONS = ("start", "resume", "rematch", "ask_seat")
"""Those for the big button. None of them takes anything from another player."""
_last_watched: dict[str, tuple[object, dict[str, str]]] = {}
"""By language: what a spectator was last shown, and its HTML."""


class TableScreen(Screen):
    template = "table.html"
    PACK_BYTES = 129 * 2**10
    """The most that a page sends of a pack's file: a little over what a pack may have."""

    def __init__(self, page: Page, joiner: Joiner, presenters: list[TablePresenter]) -> None:
        super().__init__(page)
        self.views = [GameView(page, each, self._pass_device) for each in presenters]
        self.game = self.views[0]
        """That of the player who has the device."""
        self._holder: GameView | None = None
        """The player who has said that they have the device, until their turn is over."""
        self._joiner = joiner
        self._lesson_done = 0
        self._leaving: set[GameView] = set()
        self._joining: asyncio.Queue[GameView] = asyncio.Queue()

    @property
    def state(self) -> TableState:
        return self.game.state

    @property
    def host(self) -> GameView:
        """The table's host if they share this device, and else the player who has it."""
        return next((view for view in self.views if view.state.hosting), self.game)

    @property
    def questions(self) -> list[Status]:
        return status.open_questions(self.state, self.host.state)

    @property
    def phase(self) -> Phase:
        return self.game.phase

    @property
    def title(self) -> str:
        return self.state.game.title

    @property
    def path(self) -> str:
        """A lesson's has its progress, which nothing else keeps over a broken link."""
        state = self.state
        if state.lesson:
            return "/" if state.finished else f"/learn/{state.table.game}/{self._lesson_done}"
        return f"/t/{state.table.table}"

    @property
    def offline(self) -> str:
        return self.game.offline or super().offline

    @property
    def covered(self) -> bool:
        """Whether the board is hidden until a shared device has been passed to its player."""
        board = self.game.board
        choice = board.scene.choice if board.shared and board.beat else None
        return bool(choice and choice.secret and self._holder is not self.game)

    @property
    def status(self) -> Status:
        return self.game.status

    @property
    def main_action(self) -> Action | None:
        asked = (self.status, *self.questions)
        offers = (action for each in asked for action in each.offers)
        return next((action for action in offers if action.kind in _MAIN_ACTIONS), None)

    @property
    def can_share(self) -> bool:
        return self.state.me is not None and self.state.in_lobby and not self.state.full

    def parts(self) -> dict[str, str]:
        """A game is drawn once for all who only watch it."""
        state, page = self.state, self.page
        if state.seat is not None or state.late or self.phase != "playing":
            return super().parts()
        shown, last = (self.game.shown, page.toast), _last_watched.get(current())
        if last is None or last[0] != shown:
            last = _last_watched[current()] = shown, super().parts()
        return last[1]

    async def run(self) -> None:
        """Raises MarketDayError when the device has no seat left."""
        self.page.show(self)
        self._share()
        self._save_seats()
        tasks = {asyncio.create_task(self._follow(view)): view for view in self.views}
        joining = asyncio.create_task(self._joining.get())
        try:
            while tasks:
                done, _pending = await asyncio.wait(
                    [*tasks, joining], return_when="FIRST_COMPLETED"
                )
                if joining in done:
                    tasks[asyncio.create_task(self._follow(joining.result()))] = joining.result()
                    joining = asyncio.create_task(self._joining.get())
                for task in [task for task in tasks if task.done()]:
                    self._drop(tasks.pop(task), task.exception())
        finally:
            joining.cancel()
            for task in tasks:
                task.cancel()
            for view in self.views:
                await view.presenter.close(give_up=False)

    async def receive(self, view: GameView, update: TableUpdate) -> None:
        if isinstance(update.event, NewTable) or bool(update.before.view) != bool(view.state.view):
            self.page.open(None)
        if prompt := view.state.prompt:
            self._lesson_done = prompt.id - 1
        await view.follow(update)
        self._pass_device()

    def offered(self) -> Iterator[Action]:
        """Every action that some part of the screen may show."""
        state, host = self.state, self.host.state
        for asked in (status.status(state), *self.questions):
            yield from asked.offers
        yield from (*menu.game_menu(state, host), *votes.proposals(state), votes.undo(state))
        yield from (*actions.clock_choices(host), actions.rematch_with_changes(host))
        yield actions.rematch(state)
        yield from (actions.add_bot(state, bot) for bot in self.game.presenter.session.house_bots)
        yield from (actions.remove(state, seat) for seat, name in enumerate(state.names) if name)

    # Moves

    def do_select(self, move: str, _fields: Fields) -> None:
        self._select(from_json(move, Move, self.state.table.game))

    def do_slide(self, _argument: str, fields: Fields) -> None:
        """The slider's value is a place among the dial's amounts."""
        choice = self.game.board.prompt and self.game.scene.choice
        dial = choice.dial if choice else None
        if dial and (amount := _item(dial.amounts, fields.get("slider", ""))) is not None:
            self._select(dial.move(amount))

    def do_play(self, argument: str, _fields: Fields, *, sure: bool = False) -> None:
        """The argument is the id of the prompt that the player saw, and the move."""
        prompt, _space, text = argument.partition(" ")
        move, decision = from_json(text, Move, self.state.table.game), self.game.board.prompt
        if decision is None or str(decision.id) != prompt or self.covered:
            self.page.open(None)  # It was tapped twice, or just as the table moved on.
        elif not sure and (doubt := self.game.presenter.doubt(move)):
            self.page.open(Dialog("doubt", (doubt, move, argument)))
        else:
            self.page.open(None)
            self.page.notify(None)
            self.game.presenter.play(move)

    def do_really(self, argument: str, fields: Fields) -> None:
        self.do_play(argument, fields, sure=True)

    def do_sheet(self, number: str, _fields: Fields) -> None:
        if self.game.board.beat and (page := _item(self.state.game.pages, number)):
            self.page.open(Dialog("sheet", page))

    def do_arrange(self, number: str, _fields: Fields) -> None:
        """Lift the piece at a place, or put the lifted one there. With no place, begin."""
        zone, dialog = self.game.arranged, self.page.dialog
        if zone is None or zone.rearrange is None:
            return
        lifted = dialog.subject if dialog and dialog.name == "arrange" else None
        place = _item(range(max(zone.size, len(zone.pieces))), number)
        self.page.open(Dialog("arrange", place if lifted is None else None))
        if lifted is not None and place is not None and place != lifted:
            self.game.presenter.play(zone.rearrange(lifted, place))

    # Everything else at a table

    def do_act(self, id: str, _fields: Fields, *, sure: bool = False) -> None:
        action = next((each for each in self.offered() if each.id == id), None)
        if action and action.question and not (sure or action.off):
            self.page.open(Dialog("confirm", action))
            return
        self.page.open(None)
        if action is None:
            return
        actor = self.host if action.kind in (*menu.HOSTS, "stand_in") else self.game
        actor.presenter.perform(action)
        if action.kind in ("rematch", "change_game"):
            for view in self.views:
                if view is not actor and not (again := actions.rematch(view.state)).off:
                    view.presenter.perform(again)

    def do_confirm(self, id: str, fields: Fields) -> None:
        self.do_act(id, fields, sure=True)

    def do_dialog(self, name: str, _fields: Fields) -> None:
        if name in _DIALOGS:
            self.page.open(Dialog(name))

    def do_rules(self, _argument: str, _fields: Fields) -> None:
        pack = self.state.pack or self.page.services.default_pack(self.state.table.game)
        self.page.open(Dialog("rules", (pack, self.state.setup.options)))

    def do_chat(self, _argument: str, fields: Fields) -> None:
        if text := tidy(fields.get("text", "")):
            self.game.presenter.perform(actions.chat(text))

    def do_set(self, key: str, fields: Fields) -> None:
        presenter = self.game.presenter
        presenter.perform(actions.configure(self.state, with_choice(presenter.setup, key, fields)))

    async def do_pack(self, _argument: str, fields: Fields) -> None:
        presenter = self.game.presenter
        if reason := actions.configure(self.state, presenter.setup).off:
            raise MarketDayError(reason)
        try:
            data, name = base64.b64decode(fields.get("data", "")), fields.get("file", "")[:80]
            pack = await asyncio.to_thread(self.page.services.read_pack, data, name)
        except (ValueError, MarketDayError) as error:
            self.page.open(Dialog("problem", str(error)))
        else:
            presenter.perform(actions.configure(self.state, presenter.setup.with_pack(pack)))

    def do_record(self, _argument: str, _fields: Fields) -> None:
        if finished := self.state.finished:
            self.page.download(record_name(finished.record), finished.record.to_bytes().decode())

    async def do_review(self, _argument: str, _fields: Fields) -> None:
        page, finished = self.page, self.state.finished
        if finished is None:
            return
        page.open(Dialog("reviewing"))
        async for step in page.services.review(finished.record):
            if not (page.dialog and page.dialog.name == "reviewing"):
                return
            if isinstance(step, Review):
                replay = await asyncio.to_thread(page.services.replay, finished.record)
                page.open(Dialog("reviewed", (step, replay)))
            else:
                page.open(Dialog("reviewing", step))

    def do_follow(self, _argument: str, _fields: Fields) -> None:
        """Watch the rematch. Someone who came too late for it can ask for a seat from there."""
        if code := self.state.table.rematch:
            self.page.go(partial(join_by_code, self._joiner, code, watch=True))

    async def do_leave(self, _argument: str, _fields: Fields) -> None:
        give_up = await leaving.gives_up_seat(self.page, self.state)
        going = [self.game] if give_up else self.views
        self._leaving.update(going)
        for view in list(going):
            await view.presenter.close(give_up=give_up or None)

    # Sharing the device

    async def do_share(self, _argument: str, fields: Fields) -> None:
        if not self.can_share:
            raise MarketDayError(_("The table is full."))
        name = tidy(fields.get("other", "")) or _("Player")
        options = JoinOptions(
            name=name, table=self.state.table.table, password=self.page.store.saved.password
        )
        joiner = Joiner(options, self.page.services, self.page.store, self.page)
        self.page.open(None)
        presenter = await joiner.at_server((await joiner.services.host()).address, options)
        assert isinstance(presenter, TablePresenter)
        self.views.append(view := GameView(self.page, presenter, self._pass_device))
        self._joining.put_nowait(view)
        self._share()
        self._save_seats()
        self._pass_device()

    def do_player(self, number: str, _fields: Fields) -> None:
        """Show another of the device's players."""
        self.game = self._holder = _item(self.views, number) or self.game
        self._share()
        self.page.open(None)
        self.page.notify(None)

    def do_close(self, _argument: str, _fields: Fields) -> None:
        self.page.open(None)
        self._pass_device()

    def _share(self) -> None:
        for view in self.views:
            view.board.shared, view.speaks = len(self.views) > 1, view is self.views[0]

    def _pass_device(self) -> None:
        """Turn to whoever is needed most. The player who has the device keeps it in a tie."""
        if len(self.views) > 1 and not self.page.dialog:
            self.game = max((self.game, *self.views), key=lambda view: _need(view.state))
        beat = self.game.board.beat
        if self._holder is not self.game or not (beat and beat.table.prompt):
            self._holder = None

    def _select(self, move: Move) -> None:
        board = self.game.board
        if board.prompt and not self.covered:
            why_not = self.state.game.option(move, self.state.view, board.prompt).why_not
            self.page.notify(Toast(why_not) if why_not else None)
            if not why_not:
                board.select(move)

    async def _follow(self, view: GameView) -> None:
        async for update in view.presenter:
            await self.receive(view, update)
            if update.before.table is not view.state.table:
                self._save_seats()

    def _drop(self, view: GameView, error: BaseException | None) -> None:
        """A session has ended: its player left, or was sent away."""
        error = None if view in self._leaving else error
        if len(self.views) > 1:
            self.views.remove(view)
            self.game, self._holder = self.views[0], None
            self.game.speaks = True
            self.page.notify(
                Toast(error_text(error)) if isinstance(error, MarketDayError) else None
            )
            if error is None:
                self._save_seats()
        elif error:
            raise error
        else:
            self.page.store.keep(at="", seats=())
            self.page.go("/")

    def _save_seats(self) -> None:
        """So that the page comes back here after a reload or a sleep."""
        held = tuple(filter(None, (view.presenter.session.ticket for view in self.views)))
        if not self.state.lesson:
            self.page.store.keep(at=self.state.table.table, seats=held, watching=not held)


def _item(items: Sequence[T], index: str) -> T | None:
    """Return the item whose index a browser has sent, if there is one."""
    known = index.isdecimal() and len(index) < 9 and int(index) < len(items)
    return items[int(index)] if known else None


def _need(state: TableState) -> tuple[bool, ...]:
    """A poll may lapse with the next move, so it comes before a turn. Other questions can wait."""
    if state.table.adjourned:
        return (not actions.resume(state).off,)
    polled = any(votes.answers(state, poll) for poll in state.polls.open if state.playing)
    asked = any(question.calls for question in status.open_questions(state))
    return polled, bool(state.decision), asked or (state.in_lobby and state.hosting)
