"""A tournament's standings, between the player's games."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from marketday.language import _
from marketday.presenter.tournament import TournamentPresenter
from marketday.screens.tui.widgets.bars import Key, KeyBar, TextBar, spread, text
from marketday.screens.tui.widgets.base_app import Page

_WIDTH = 64


class TournamentScreen(Page):
    BINDINGS = [("enter", "ready"), ("escape,q", "leave")]

    def __init__(self, presenter: TournamentPresenter) -> None:
        super().__init__()
        self._presenter = presenter

    def compose(self) -> ComposeResult:
        yield TextBar(id="title")
        yield VerticalScroll(Static(id="standings"), id="entrants", classes="panel")
        yield TextBar(id="latest")
        yield TextBar(id="status")
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one("#entrants").border_title = text(_("Standings"))
        self.redraw()

    def redraw(self) -> None:
        presenter = self._presenter
        title = self.query_one("#title", TextBar)
        own = f"{presenter.own_standing}  {presenter.time_left}".strip()
        title.show(text(presenter.title, "bold $gold"), text(own, "bold"))
        heading = _figures(_("Score") if presenter.info.par else "", _("Wins"), _("Games"))
        lines = [*(text(rule, "$muted") for rule in presenter.rules)]
        lines.append(spread(Content(), text(heading, "$muted"), _WIDTH))
        for row in presenter.standings():
            style = "bold $gold" if row.mine else ""
            name = text(f"{row.rank:>3} {row.name} ", style) + text(row.note, "$muted")
            figures = text(_figures(row.score, row.wins, str(row.games)), style)
            lines.append(spread(name, figures, _WIDTH))
        self.query_one("#standings", Static).update(Content("\n").join(lines))
        self.query_one("#latest", TextBar).show(text(presenter.last_game, "bold"))
        self.show_status(presenter.status())
        between = presenter.table or presenter.is_idle
        waiting = between and presenter.session.name and presenter.info.phase != "over"
        keys = [Key("Enter", _("next game"))] if waiting else []
        self.query_one(KeyBar).show([*keys, Key("↑↓", _("scroll"))], [Key("q", _("leave"))])

    def action_ready(self) -> None:
        if not self._presenter.playing:
            self._presenter.session.ready()

    def action_leave(self) -> None:
        self.app.leave(quit=False)


def _figures(*figures: str) -> str:
    return "".join(f"{figure:>9}" for figure in figures if figure)
