"""A table on a player's own device: its lobby, its game and its result.

Two or more people may share the device. Each has a seat and a presenter, and one is shown.
"""

import asyncio
from collections.abc import Awaitable, Sequence
from functools import partial
from typing import TypeVar

from attrs import evolve

from marketday.language import _, error_text
from marketday.link.events import NewTable
from marketday.link.files import record_name
from marketday.link.join_options import JoinOptions
from marketday.presenter.forms import STAY, Choice, Form, LobbySetup, Question, confirmation
from marketday.presenter.joining import leaving
from marketday.presenter.joining.joiner import Joiner
from marketday.presenter.table import menu, status
from marketday.presenter.table.actions import Action, action, find
from marketday.presenter.table.presenter import TablePresenter, TableUpdate
from marketday.presenter.table.state import TableState
from marketday.presenter.tasks import weakly
from marketday.screens.web.game_view import GameView
from marketday.screens.web.home import join_by_code
from marketday.screens.web.page import Dialog, Fields, Page, Phase, SetupScreen, Toast
from marketday.screens.web.review import open_review, show_moment
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import POLLS, Move
from marketday_protocol.text import name_key, tidy

T = TypeVar("T")


class TableScreen(SetupScreen):
    template = "table.html"

    def __init__(self, page: Page, joiner: Joiner, presenters: list[TablePresenter]) -> None:
        super().__init__(page)
        self.views = [GameView(page, each, weakly(self._pass_device)) for each in presenters]
        self.game = self.views[0]
        """The view of the player whom the device shows."""
        self._holder: GameView | None = None
        """The player who has said that they have the device, until their turn is over."""
        self._moved_last = self.game
        self._joiner = joiner
        self._leaving: set[GameView] = set()
        self._following = asyncio.TaskGroup()
        self._lost: MarketDayError | None = None

    @property
    def state(self) -> TableState:
        return self.game.state

    @property
    def host(self) -> TableState:
        """The host's state if they share this device, and else that of the player who has it."""
        return next((view.state for view in self.views if view.state.hosting), self.state)

    @property
    def phase(self) -> Phase:
        return self.game.phase

    @property
    def title(self) -> str:
        return self.state.game.title

    @property
    def offline(self) -> str:
        return self.game.offline or super().offline

    @property
    def setup(self) -> LobbySetup:
        return self.game.presenter.setup

    @property
    def form(self) -> Form:
        return menu.lobby_form(self.state, self.setup)

    def set_up(self, setup: LobbySetup) -> None:
        self.game.presenter.perform(action(self.state, "configure", setup))

    def parts(self) -> dict[str, str]:
        state = self.state
        if state.answered and not state.halted and state.connected:
            return {}  # The server's answer to the move is on its way, and would undo the work.
        return super().parts()

    async def run(self) -> None:
        """Follow the device's seats until none is left. Raises MarketDayError if one was lost."""
        self.page.show(self)
        self._seats_changed()
        try:
            async with self._following:
                for view in self.views:
                    self._following.create_task(self._follow(view))
        finally:
            for view in self.views:
                view.board.beside = []
                await view.presenter.close(give_up=False)
        if self._lost:
            raise self._lost
        self.page.go_home()

    async def receive(self, view: GameView, update: TableUpdate) -> None:
        if isinstance(update.event, NewTable) or bool(update.before.view) != bool(view.state.view):
            self.page.open(None)
        if view.state.lesson and (prompt := view.state.prompt):
            # Only the path keeps a lesson's progress over a broken link.
            self.page.path = f"/learn/{view.state.table.game}/{prompt.id - 1}"
        elif view.state.lesson and view.state.finished:
            self.page.path = "/"
        view.speaks = view is self.views[0]
        await view.follow(update)
        self._pass_device()

    # Moves

    def do_select(self, text: str, _fields: Fields) -> None:
        if move := self.game.move_for(text):
            self._select(move)

    def do_play(self, argument: str, _fields: Fields) -> Awaitable[None] | None:
        """Play "SEAT.PROMPT MOVE". The seat is named, as two on a device may have equal prompts."""
        seen, _space, text = argument.partition(" ")
        move, prompt = self.game.move_for(text), self.game.board.prompt
        if not (move and prompt) or seen != f"{self.state.seat}.{prompt.id}" or self.covered:
            return None  # It was tapped twice, or just as the table moved on.
        self.page.notify(None)
        play, self._moved_last = partial(self.game.presenter.play, move, prompt.id), self.game
        if doubt := self.game.presenter.doubt(move):
            # The move comes first, so that the main button alone plays a game to its end.
            go_on = Choice("yes", self.state.game.name_move(move, self.state.view))
            question = Question(_("Are you sure?"), (go_on, Choice(STAY, _("Cancel"))), doubt)
            return self.page.confirm(question, play)
        return play()

    def do_why(self, key: str, _fields: Fields) -> None:
        self.game.board.ask_why_not(key)
        self.page.redraw()

    def do_arrange(self, place: str, _fields: Fields) -> None:
        """Touch a place in the player's own zone, or else "open" or "close" the zone."""
        board = self.game.board
        if board.beat is None or self.covered:
            return
        if (number := _item(range(10**8), place)) is None:
            board.arrange(on=place == "open")
        elif move := board.touch(number):
            self.game.presenter.play(move)
        self.page.redraw()

    def do_sum(self, key: str, _fields: Fields) -> None:
        """Press a key of the sum's keypad, or one of its buttons."""
        pad = self.game.sums
        if self.covered or not pad.is_due:
            return
        match key:
            case "erase":
                pad.type(pad.typed[:-1])
            case "check" if pad.typed:
                pad.answer(int(pad.typed))
            case "show":
                pad.answer(None)
            case "open":
                pad.take_up()
            case "on":
                pad.go_on()
                self._pass_device()
            case _ if _item(range(10), key) is not None:
                pad.type(pad.typed + str(int(key)))
        self.page.redraw()

    def _select(self, move: Move) -> None:
        if self.game.board.prompt:
            why_not = self.state.game.refusal(move, self.game.presenter.known)
            self.page.notify(Toast(why_not) if why_not else None)
            if not why_not:
                self.game.board.select(move)

    # Everything else at a table

    def do_act(self, argument: str, _fields: Fields) -> Awaitable[None] | None:
        """Do the action "SEAT ID". An unknown seat means the player who has the device."""
        seat, _space, id = argument.partition(" ")
        actor = next((view for view in self.views if str(view.state.seat) == seat), self.game)
        chosen = find(actor.state, id)
        self.page.open(None)
        if chosen is None or chosen.sends is None:
            return self._open(chosen) if chosen else None
        perform = partial(self._perform, actor, chosen)
        if chosen.question and not chosen.off:
            question = confirmation(chosen.label, chosen.question)
            if chosen.kind == "start":  # It comes first, so that the main button alone gets there.
                question = evolve(question, choices=question.choices[::-1])
            return self.page.confirm(question, perform)
        return perform()

    def do_chat(self, _argument: str, fields: Fields) -> None:
        if text := tidy(fields.get("text", "")):
            self.game.presenter.perform(action(self.state, "chat", text))

    async def leave(self) -> None:
        going = list(self.views)
        if len(going) > 1:
            names = (view.state.own_name for view in going)
            each = (Choice(str(at), _("Only {name}").format(name=n)) for at, n in enumerate(names))
            choices = (Choice(STAY, _("Stay")), *each, Choice("all", _("All of us")))
            if (answer := await self.page.choose(Question(_("Who is leaving?"), choices))) == STAY:
                return
            going = going if answer == "all" else [going[int(answer)]]
        give_up = await leaving.gives_up_seat(self.page, going[0].state)
        self._leaving.update(going)
        for view in going:
            await view.presenter.close(give_up=give_up or None)

    def _perform(self, actor: GameView, chosen: Action) -> None:
        actor.presenter.perform(chosen)
        if chosen.kind in ("rematch", "change_game"):
            for view in self.views:
                if view is not actor and not (again := action(view.state, "rematch")).off:
                    view.presenter.perform(again)

    def _open(self, chosen: Action) -> Awaitable[None] | None:
        """Open what an action leads to: a menu, or one of the page's own views."""
        page, record = self.page, self.state.record
        match chosen.kind:
            case "leave":
                return self.leave()
            case "review" if record:
                return open_review(page, record, self.state.seat)
            case "record" if record:
                page.download(record_name(record), record.to_bytes())
            case "sheet" if self.game.board.beat:
                page.open(Dialog("sheet", self.state.game.pages[int(chosen.target)]))
            case "rules":
                page.open(Dialog("rules", self.state.pack))
            case "chat" | "invite" | "preferences":
                page.notify(None)
                page.open(Dialog(chosen.kind))
            case kind if menu.opened_by(self.state, kind) is not None:
                page.open(Dialog("table_menu", kind))
        return None

    def do_moment(self, argument: str, _fields: Fields) -> None:
        """Show the moment "SEAT LETTER" in the open review."""
        seat, _space, mark = argument.partition(" ")
        show_moment(self.page, seat, mark)

    # Sharing the device

    @property
    def can_share(self) -> bool:
        return self.state.me is not None and self.state.in_lobby and self.state.table.has_room

    @property
    def covered(self) -> bool:
        """Whether the board is hidden until a shared device has been passed to its player."""
        board = self.game.board
        choice = board.scene.choice if board.shared and board.beat else None
        return bool(choice and choice.secret and self._holder is not self.game)

    @property
    def away(self) -> list[str]:
        """The names of the people who are away, and could take their seats on this device."""
        seats = (self.state.table.seats[seat] for seat in self.state.absent_seats)
        people = [who.name for who in seats if who and who.kind == "person"]
        return people if self.state.me and self.state.table.kind == "family" else []

    def own_action(self, kind: str) -> Action:
        """Return a header's action, which says whose it is. An undo is for whoever moved last."""
        if len(self.views) == 1:
            return action(self.state, kind)
        undoes = kind == "undo" and self._moved_last in self.views
        state = self._moved_last.state if undoes else self.state
        own = action(state, kind)
        return evolve(own, label=f"{state.own_name}: {own.label}")

    async def do_share(self, name: str, _fields: Fields) -> None:
        """Seat another person on this device, or bring back the one of this name."""
        page, code = self.page, self.state.table.table
        name = name or tidy(await page.ask(Dialog("share"))) or _("Player")
        if name_key(name) in (name_key(view.state.own_name) for view in self.views):
            raise MarketDayError(_("Someone here already has that name."))
        is_back = name_key(name) in map(name_key, self.away)
        if not (self.can_share or is_back):
            raise MarketDayError(_("The table is full."))
        options = JoinOptions(name=name, password=page.store.saved.password)
        joiner = Joiner(options, page.services, page.store, page)
        joiner.claimed = name * is_back
        presenter = await join_by_code(joiner, code)
        assert isinstance(presenter, TablePresenter)
        self.views.append(GameView(page, presenter, weakly(self._pass_device)))
        self._following.create_task(self._follow(self.views[-1]))
        self._seats_changed()

    def do_player(self, number: str, _fields: Fields) -> None:
        """One of the device's players says that they have it."""
        self.game = self._holder = _item(self.views, number) or self.game
        self.game.board.shared = len(self.views) > 1
        self.page.open(None)
        self.page.notify(None)

    def dialog_closed(self) -> None:
        self._pass_device()

    def _pass_device(self) -> None:
        """Turn to whoever is needed most. The player who has the device keeps it in a tie."""
        if len(self.views) > 1 and not self.page.dialog:
            needed = max((self.game, *self.views), key=_need)
            if needed is not self.game and self.page.toast and self.page.toast.kind == "refusal":
                self.page.notify(None)  # It may name a secret card.
            self.game = needed
        beat = self.game.board.beat
        if self._holder is not self.game or not (beat and beat.table.prompt):
            self._holder = None

    async def _follow(self, view: GameView) -> None:
        """Show a seat's updates until its player leaves, or is sent away."""
        lost = None
        try:
            async for event in view.presenter.session:
                if not (update := view.presenter.receive(event)):
                    continue
                await self.receive(view, update)
                # A lost seat is forgotten only as play goes on here: a second tab takes them all.
                lost_one = len(self.views) < len(self.page.store.saved.names)
                if lost_one or update.before.table is not view.state.table:
                    self._seats_changed()
        except MarketDayError as error:
            lost = None if view in self._leaving else error
        if len(self.views) == 1:
            self._lost = lost
            return
        self.views.remove(view)
        self.game, self._holder = self.views[0], None
        self.page.notify(Toast(error_text(lost)) if lost else None)
        if not lost:
            self._seats_changed()

    def _seats_changed(self) -> None:
        """Save the seats, so that the page comes back here after a reload or a sleep."""
        for view in self.views:
            view.board.shared |= len(self.views) > 1  # It ends when the last player has the device.
            view.board.beside = [other.board for other in self.views if other is not view]
        states = [view.state for view in self.views]
        names = tuple(state.own_name for state in states if state.me or state.late)
        if not (self.state.lesson or self.page.home == "/host"):
            self.page.path = f"/t/{self.state.table.table}"
            self.page.store.keep(at=self.state.table.table, names=names, watching=not names)


def _item(items: Sequence[T], index: str) -> T | None:
    """Return the item whose index a browser has sent, if there is one."""
    known = index.isdecimal() and len(index) < 9 and int(index) < len(items)
    return items[int(index)] if known else None


def _need(view: GameView) -> tuple[bool, ...]:
    """Rank how much a player is needed. A poll may lapse with the next move, so it is first."""
    state = view.state
    polled = any(not action(state, "vote_yes", poll).off for poll in POLLS)
    asked = any(question.calls for question in status.open_questions(state))
    return (
        polled,
        bool(state.decision),
        view.sums.holds_result,
        asked or (state.in_lobby and state.hosting),
    )
