"""The organiser's full-screen display."""

from typing import ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.events import Key
from textual.widgets import Input, Static

from marketday.link.address import page_link
from marketday.link.tournament import TournamentSession
from marketday.presenter.joining.invitation import qr_lines
from marketday.screens.organiser import text
from marketday.screens.organiser.control import COMMANDS, Quit, Work, obey
from marketday_protocol.errors import MarketDayError
from marketday_protocol.tournaments import TournamentInfo


class _CommandLine(Input):
    def on_key(self, event: Key) -> None:
        """Input's own Enter is a binding, which runs late and lets fast typing join two lines."""
        if event.key == "enter":
            event.stop()
            self.post_message(self.Submitted(self, self.value))
            self.clear()


class OrganiserApp(App[None]):
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "quit", priority=True),
        Binding("pageup", "page(-1)", priority=True),
        Binding("pagedown", "page(1)", priority=True),
    ]
    CSS = """
    #heading { text-style: bold reverse; padding: 0 1; }
    #status { text-style: bold; }
    #left { width: 1fr; padding: 0 1; }
    #invitation { margin-bottom: 1; }
    #standings { text-wrap: nowrap; }
    #qr { width: auto; color: #000; background: #fff; }
    #message { color: $text-warning; }
    """

    def __init__(self, session: TournamentSession, url: str, work: Work) -> None:
        super().__init__()
        self.outcome: Exception | None = Quit()
        """What `work` raised, None if it finished, or Quit if the organiser left before that."""
        self._session = session
        self._url = url
        self._work = work

    def compose(self) -> ComposeResult:
        info = self._session.tournament
        yield Static(Text(text.heading(info)), id="heading")
        with Horizontal():
            with VerticalScroll(id="left", can_focus=False):
                invitation = "\n".join(text.invitation(info.tournament, self._url))
                yield Static(Text(invitation), id="invitation")
                yield Static(id="standings")
            code = "\n".join(qr_lines(page_link(self._url, info.tournament)))
            yield Static(Text(code), id="qr")
        yield Static(id="status")
        yield Static(id="message")
        yield _CommandLine(placeholder=COMMANDS, compact=True)

    def on_mount(self) -> None:
        self.run_worker(self._run_work())

    def show(self, info: TournamentInfo) -> None:
        heading, *rows = text.standings(info)
        table = Text.assemble((heading, "bold"), *(f"\n{row}" for row in rows))
        self.query_one("#standings", Static).update(table)
        self.query_one("#status", Static).update(Text(text.status(info)))
        for part in self.query("#qr, #invitation"):
            part.display = info.phase == "waiting"

    def say(self, text: str) -> None:
        self.query_one("#message", Static).update(Text(text))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            self.say(obey(self._session, event.value))
        except Quit:
            self.exit()

    def action_page(self, direction: int) -> None:
        left = self.query_one("#left")
        left.scroll_relative(y=direction * left.size.height, animate=False)

    async def _run_work(self) -> None:
        try:
            await self._work(self)
        except MarketDayError as error:
            self.outcome = error
            self.exit()
        else:
            # The server stays up meanwhile, so that phones and the TV can show the podium.
            self.outcome = None
            self.say("Type quit to leave.")


async def run(session: TournamentSession, url: str, work: Work) -> None:
    """Show the tournament until the organiser quits. Raises what `work` does, or Quit."""
    app = OrganiserApp(session, url, work)
    await app.run_async()
    if app.outcome:
        raise app.outcome
