"""The home screen: what to play, the tables nearby, and the games that wait to be finished."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from functools import partial
from typing import ClassVar

from attrs import evolve
from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from marketday.language import _
from marketday.link.address import read_invitation
from marketday.link.discovery import Host, watch_hosts
from marketday.link.join_options import JoinOptions
from marketday.presenter.description import description_of
from marketday.presenter.joining import destinations, leaving
from marketday.presenter.joining.destinations import Destination
from marketday.presenter.joining.joiner import Joiner, Presenter
from marketday.presenter.lobby.setup import LobbySetup
from marketday.presenter.questions import Cancelled
from marketday.screens.tui.home.banner import Banner
from marketday.screens.tui.home.past_games import PastGames
from marketday.screens.tui.home.rows import destination_row
from marketday.screens.tui.home.solo_form import SoloForm
from marketday.screens.tui.shared.help import help_page
from marketday.screens.tui.shared.preferences import Settings
from marketday.screens.tui.shared.table_page import Leaving
from marketday.screens.tui.widgets.bars import Key, KeyBar, TextBar, menu_keys, text
from marketday.screens.tui.widgets.base_app import Page
from marketday.screens.tui.widgets.dialogs import Ask, Choose, TextField
from marketday.screens.tui.widgets.menu import Menu, Row, caption
from marketday_protocol.games import GAMES


class HomeScreen(Page):
    AUTO_FOCUS = "#actions"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark", "rules"),
        Binding("q", "quit"),
    ]

    class Going(Message):
        """The player has chosen where to go, and `join` gets there."""

        def __init__(self, join: Callable[[], Awaitable[Presenter]]) -> None:
            super().__init__()
            self.join = join

    def __init__(self, joiner: Joiner) -> None:
        super().__init__()
        self._joiner = joiner
        self._hosts: list[Host] | None = None
        """None until the first search is over."""
        self._own: list[Destination] = []
        self._listed: dict[str, Destination] = {}
        self._touched = False
        self._lesson_offer = joiner.lesson_offer()

    def compose(self) -> ComposeResult:
        with Vertical(id="stall"):
            yield Banner()
            with Horizontal(id="games"):
                yield from (Static(id=f"about-{game}", classes="panel") for game in GAMES)
            with Horizontal(id="panels"):
                yield Menu(id="actions")
                yield Menu(id="tables")
            yield TextBar(id="latest")
        yield KeyBar()

    def on_mount(self) -> None:
        self._search()

    def on_screen_resume(self) -> None:
        self._own = destinations.unfinished_games(self._joiner.store, self._joiner.options)
        for game in GAMES:
            card = self.query_one(f"#about-{game}", Static)
            card.border_title = text(description_of(game).title)
            card.update(text(description_of(game).summary))
        self.query_one("#actions", Menu).show(self._action_rows())
        self.query_one("#actions").border_title = text(_("Welcome"))
        self.query_one("#tables").border_title = text(_("Tables"))
        self.query_one(KeyBar).show(menu_keys(), [Key("q", _("quit")), Key("?", _("rules"))])
        self._list_tables()

    def on_menu_moved(self, moved: Menu.Moved) -> None:
        self.query_one("#latest", TextBar).show(text(moved.row.help))

    def on_mouse_down(self) -> None:
        self._touched = True

    def on_key(self, key: events.Key) -> None:
        self._touched = True
        row = self.focused.row if isinstance(self.focused, Menu) else None
        pointed = self._listed.get(row.id) if row else None
        if pointed and pointed.table and key.key == "w":
            self._go(self._joiner.go, evolve(pointed, kind="watch"))
        elif pointed and pointed.ticket and key.key == "x":
            self._ask(leaving.forget_game(self._joiner, pointed.ticket))

    def action_rules(self) -> None:
        def read(game: str) -> None:
            self.app.push_screen(help_page(self._joiner.services.default_pack(game)))

        rows = [Row(game, description_of(game).title, partial(read, game)) for game in GAMES]
        self.app.push_screen(Choose(_("Rules"), rows))

    def action_quit(self) -> None:
        self.app.post_message(Leaving(quit=True))

    def play_against_bots(self) -> None:
        joiner = self._joiner
        start = partial(self._go, joiner.play_bots)
        self.app.push_screen(SoloForm(joiner.services, joiner.options, start))

    def _go(self, join: Callable[..., Awaitable[Presenter]], *arguments: object) -> None:
        self.app.post_message(self.Going(partial(join, *arguments)))

    @work
    async def _ask(self, question: Awaitable[None]) -> None:
        with suppress(Cancelled):
            await question
            self.on_screen_resume()

    @work
    async def _search(self) -> None:
        await self.wait_for_refresh()  # The first screen does not wait for the network.
        async with aclosing(watch_hosts()) as sightings:
            async for self._hosts in sightings:
                self._list_tables()

    def _action_rows(self) -> list[Row]:
        def settings() -> None:
            self.app.push_screen(Settings())

        solo = _("Start at once, on this computer alone.")
        host = _("Open a table. Everyone on your network will see it.")
        join = _("For a table that does not show up by itself.")
        return [
            Row("solo", _("Play against bots"), self.play_against_bots, help=solo),
            Row("host", _("Host a table"), self._host, help=host),
            Row("join", _("Join by address"), self._ask_address, help=join),
            Row("learn", _("Learn"), self._learn, help=_("A short game that shows you how.")),
            Row("past", _("Past games"), self._past_games, help=_("Watch a finished game again.")),
            Row(
                "rules", _("Rules"), self.action_rules, help=_("Each game takes a minute to learn.")
            ),
            Row("settings", _("Settings"), settings, help=_("Name, language, bell and colours.")),
            Row("quit", _("Quit"), self.action_quit),
        ]

    def _learn(self) -> None:
        rows = self._rows(list(destinations.new_games("learn", JoinOptions())))
        self.app.push_screen(Choose(_("Learn"), rows))

    def _host(self) -> None:
        self._go(self._joiner.host, LobbySetup.from_options(self._joiner.options))

    def _list_tables(self) -> None:
        options, own = self._joiner.options, self._own
        found = (destinations.at_server(host, options, own) for host in self._hosts or ())
        nearby = [each for at_host in found for each in at_host][: destinations.MOST_LISTED]
        nearby += destinations.last_server(self._joiner.store, self._hosts or ())
        self._listed = {each.id: each for each in (*own, *nearby)}
        rows = [
            _heading(_("On this network")),
            *(self._rows(nearby) or [caption(self._none_found())]),
        ]
        mine = self._rows(own)
        if offer := leaving.removal_offer(self._joiner):
            mine.append(
                Row("old", offer, lambda: self._ask(leaving.remove_old_games(self._joiner)))
            )
        if mine:
            unfinished = [_heading(_("Unfinished games")), *mine]
            rows = [*rows, caption(), *unfinished] if nearby else [*unfinished, caption(), *rows]
        if self._lesson_offer:
            rows += [caption(), Row("", text(self._lesson_offer, "bold $ink"))]
        menu = self.query_one("#tables", Menu)
        menu.show(rows)
        if not menu.can_focus:
            self.query_one("#actions").focus()
        elif not self._touched and self.is_active:
            menu.focus().action_first()  # So that a guest only has to press Enter.

    def _none_found(self) -> str:
        if self._hosts is None:
            return _("Looking for tables…")
        return _(
            "No table yet. One shows up here as soon as a friend hosts it. If it does not, "
            "choose “Join by address” and type what the host's screen shows."
        )

    def _rows(self, listed: list[Destination]) -> list[Row]:
        return [destination_row(each, partial(self._go, self._joiner.go, each)) for each in listed]

    def _ask_address(self) -> None:
        def go(typed: str | None) -> None:
            if typed:
                self._go(self._joiner.by_invitation, typed)

        words = _("Type the table's code, or the address that the host's screen shows.")
        self.app.push_screen(
            Ask(_("Join by address"), words, TextField(max_length=300), read_invitation), go
        )

    def _past_games(self) -> None:
        self.app.push_screen(PastGames(self._joiner.services))


def _heading(words: str) -> Row:
    return Row("", Content.styled(words, "bold $gold"))
