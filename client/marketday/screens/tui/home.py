"""The home screen: what to play, the tables nearby, and the games that wait to be finished."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from functools import partial
from itertools import islice

from attrs import evolve
from textual import events, work
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from marketday.language import _, all_of, error_text
from marketday.link.address import read_invitation
from marketday.link.discovery import Host, watch_hosts
from marketday.link.join_options import JoinOptions
from marketday.presenter.description import description_of, title_of
from marketday.presenter.forms import Cancelled, LobbySetup
from marketday.presenter.joining import destinations, leaving
from marketday.presenter.joining.destinations import Destination
from marketday.presenter.joining.finder import Finder
from marketday.presenter.joining.joiner import Presenter
from marketday.presenter.services import PastGame, Services
from marketday.presenter.table.result import bot_shares, name_totals, wins_line
from marketday.screens.tui.forms import PreferencesDialog, SoloDialog
from marketday.screens.tui.frame import help_page
from marketday.screens.tui.replay import open_replay
from marketday.screens.tui.widgets.bars import Key, KeyBar, TextBar, menu_keys, text
from marketday.screens.tui.widgets.base_app import Page
from marketday.screens.tui.widgets.dialogs import Ask, Choose, FormDialog, TextField
from marketday.screens.tui.widgets.menu import Menu, Row, caption
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import GAMES

_MOST_NAMES = 8


class HomeScreen(Page):
    AUTO_FOCUS = "#actions"
    BINDINGS = [("question_mark", "rules"), ("q", "quit")]

    def __init__(
        self, joiner: Finder, go: Callable[[Callable[[], Awaitable[Presenter]]], object]
    ) -> None:
        """`go` is given the way to the table that the player has chosen."""
        super().__init__()
        self._joiner, self._set_off = joiner, go
        self._hosts: list[Host] | None = None
        """The servers nearby, once the first search is over."""
        self._own: list[Destination] = []
        self._listed: dict[str, Destination] = {}
        self._touched = False
        self._lesson_offer = joiner.lesson_offer()

    def compose(self) -> ComposeResult:
        with Vertical(id="stall"):
            yield Banner()
            with Horizontal(id="games"):
                yield from (Static(classes="panel") for _game in GAMES)
            with Horizontal(id="panels"):
                yield Menu(id="actions")
                yield Menu(id="tables")
            yield TextBar(id="latest")
        yield KeyBar()

    def on_mount(self) -> None:
        self._search()

    def on_screen_resume(self) -> None:
        self._own = destinations.unfinished_games(self._joiner.store, self._joiner.options)
        for game, card in zip(GAMES, self.query("#games Static").results(Static), strict=True):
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
            self._go(partial(self._joiner.go, watch=True), pointed)
        elif pointed and pointed.ticket and key.key == "x":
            self._ask(leaving.forget_game(self._joiner, pointed.ticket))

    def action_rules(self) -> None:
        def read(game: str) -> None:
            self.app.push_screen(help_page(self._joiner.services.default_pack(game)))

        rows = [Row(game, description_of(game).title, partial(read, game)) for game in GAMES]
        self.app.push_screen(Choose(_("Rules"), rows))

    def action_quit(self) -> None:
        self.app.leave(quit=True)

    def play_against_bots(self) -> None:
        joiner = self._joiner
        start = partial(self._go, joiner.play_bots)
        self.app.push_screen(
            SoloDialog(joiner.services, LobbySetup.from_options(joiner.options), start)
        )

    def _go(self, join: Callable[..., Awaitable[Presenter]], *arguments: object) -> None:
        if self.is_active:  # A second Enter may already be on its way.
            self._set_off(partial(join, *arguments))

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
        solo = _("Start at once, on this computer alone.")
        host = _("Open a table. Everyone on your network will see it.")
        join = _("For a table that does not show up by itself.")
        rules = _("Each game takes a minute to learn.")
        settings = _("Name, language, bell and colours.")
        return [
            Row("solo", _("Play against bots"), self.play_against_bots, help=solo),
            Row("host", _("Host a table"), self._host, help=host),
            Row("join", _("Join by address"), self._ask_address, help=join),
            Row("learn", _("Learn"), self._learn, help=_("A short game that shows you how.")),
            Row("past", _("Past games"), self._past_games, help=_("Watch a finished game again.")),
            Row("rules", _("Rules"), self.action_rules, help=rules),
            Row("settings", _("Settings"), self._preferences, help=settings),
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
        return [_destination_row(each, partial(self._go, self._joiner.go, each)) for each in listed]

    def _ask_address(self) -> None:
        def go(typed: str | None) -> None:
            if typed:
                self._go(self._joiner.by_invitation, typed)

        words = _("Type the table's code, or the address that the host's screen shows.")
        self.app.push_screen(
            Ask(_("Join by address"), words, TextField(max_length=300), read_invitation), go
        )

    def _preferences(self) -> None:
        self.app.push_screen(PreferencesDialog())

    def _past_games(self) -> None:
        self.app.push_screen(PastGames(self._joiner.services))


def _heading(words: str) -> Row:
    return Row("", Content.styled(words, "bold $gold"))


class PastGames(FormDialog):
    """The games that were finished on this computer, to watch again."""

    def __init__(self, services: Services) -> None:
        super().__init__(_("Past games"))
        self._services = services

    def rows(self) -> Sequence[Row]:
        games, nothing = [], _("No game has been finished on this computer yet.")
        try:
            newest = islice(self._services.history(), destinations.MOST_LISTED)
            games = [game for game in newest if game.game in GAMES]
        except MarketDayError as error:
            nothing = error_text(error)
        replay = partial(open_replay, self.app, self._services)
        rows = [_past_row(game, partial(replay, game.record)) for game in games]
        if len(games) > 1:
            totals = name_totals(evolve(game, seats=game.shown_names) for game in games)
            wins = {total.name: total.wins for total in totals[:_MOST_NAMES]}
            rows[:0] = [caption(wins_line(len(games), wins.items())), caption()]
        return [*(rows or [caption(nothing)]), caption(), Row("done", _("Done"), self.action_close)]


def _destination_row(destination: Destination, act: Callable[[], object]) -> Row:
    if table := destination.table:
        joining = destination.kind == "join"
        seats = "".join("●" if occupant else "○" for occupant in table.seats)
        return Row(
            destination.id,
            Content.assemble(
                text(table.table, "bold $gold"), "  ", title_of(table.game, table.pack)
            ),
            act,
            value=f"{seats} " + (_("join") if joining else _("watch")),
            detail=destination.detail,
            help=_("Enter takes a seat, and w only watches.") if joining else _("Watch this game."),
        )
    row = Row(destination.id, destination.label, act)
    if destination.ticket:
        help = _("Enter takes your seat again, and x forgets this game.")
        return evolve(row, detail=destination.detail, help=help)
    return evolve(row, value=destination.detail, help=str(destination.address or ""))


def _past_row(game: PastGame, act: Callable[[], object]) -> Row:
    winners = all_of(game.shown_names[seat] for seat in game.result.winners)
    return Row(
        str(game.record),
        f"{destinations.local_time(game.started)}  {title_of(game.game)}",
        act,
        value=f"★ {winners}" if winners else "",
        detail=", ".join(game.shown_names),
        help=bot_shares(game.shown_names, game.bot_shares) or _("Watch a finished game again."),
    )


# A picture keeps its own colours in both themes: a white bird needs a dark wall.
_PAINTS = {
    ".": "#1f3a30",
    "r": "#c8503f",
    "w": "#f6efdd",
    "s": "#c9c2b0",
    "y": "#f2b950",
    "o": "#c98a2b",
    "b": "#a9744a",
    "d": "#6e4a2e",
    "k": "#1c1815",
    "g": "#8d8d8d",
}
_COCKATOO = """
.y..y.......
..y.yy......
..yyywww....
....wwwww...
....wwkwgg..
....wwwwgg..
...wwwww.g..
..wsswwww...
.wsswwwww...
.wswwwww....
wwwwwww.....
ww..g.g.....
"""
_GAVEL = """
............
....b.......
...bbb......
..bybbb.....
.bbbybbb....
..bbbyb.....
...bbbdd....
....b..dd...
........dd..
.yyy.....dd.
.ooo.yyy..d.
.yyy.ooo....
"""
_NAME = """
.................................................
.................................................
.................................................
y...y..yy..yyy..y..y.yyyy.yyyyy...yyy...yy..y...y
yy.yy.y..y.y..y.y.y..y......y.....y..y.y..y.y...y
y.y.y.y..y.y..y.yy...yyy....y.....y..y.y..y..y.y.
y...y.yyyy.yyy..y.y..y......y.....y..y.yyyy...y..
y...y.y..y.y.y..y..y.y......y.....y..y.y..y...y..
y...y.y..y.y..y.y..y.yyyy...y.....yyy..y..y...y..
.................................................
.................................................
.................................................
"""
_STRIPE = 6


class Banner(Widget):
    """The market stall over the home screen, drawn in half-cell pixels."""

    def render(self) -> Content:
        rows = _stall(self.size.width)
        pairs = zip(rows[::2], rows[1::2], strict=True)
        return Content("\n").join(Content.assemble(*map(_cell, *pair)).simplify() for pair in pairs)


def _stall(width: int) -> list[str]:
    """Return the rows of pixels: an awning, the name between two wares, and the counter."""
    stripes = ("r" * _STRIPE + "w" * _STRIPE) * (width // _STRIPE + 1)
    scallops = "".join(f".{paint * (_STRIPE - 2)}." for paint in stripes[::_STRIPE])
    gap = "." * max(1, (width - 72) // 6)
    wares = [
        f"{bird}{gap}{name}{gap}{gavel}".center(width, ".")
        for bird, name, gavel in zip(_COCKATOO.split(), _NAME.split(), _GAVEL.split(), strict=True)
    ]
    rows = [stripes, stripes, stripes, scallops, *wares, "b" * width, "d" * width]
    return [row[:width] for row in rows]


def _cell(top: str, bottom: str) -> tuple[str, str]:
    """Return the character and style of two pixels. The wall is blank, to read without colours."""
    if top == bottom:
        return " " if top == "." else "█", f"{_PAINTS[top]} on {_PAINTS[top]}"
    if bottom == ".":
        return "▀", f"{_PAINTS[top]} on {_PAINTS[bottom]}"
    return "▄", f"{_PAINTS[bottom]} on {_PAINTS[top]}"
