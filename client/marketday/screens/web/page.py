"""One open page: the screen that it shows, and what has to be sent for it to show that."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, ClassVar, Literal

from attrs import frozen

from marketday import language
from marketday.language import _
from marketday.presenter.forms import STAY, Cancelled, Form, Question, preferences_form
from marketday.presenter.joining.joiner import Presenter
from marketday.presenter.services import Services
from marketday.screens.web.browser_store import BrowserStore
from marketday.screens.web.templating import render
from marketday_protocol.codec import to_json
from marketday_protocol.model import Scalar

Phase = Literal["home", "waiting", "playing", "over"]
Fields = Mapping[str, str]
"""The values of the page's named inputs."""
Target = str | Callable[[], Awaitable[list[Presenter]]]
"""Where to go next: a path, or a way to a table for each player on this device."""
PARTS = ("header", "main", "footer")
_TOAST_SECONDS = 7


def picked(form: Form, key: str, fields: Fields) -> Scalar:
    """Return the value that a setting's list shows. Raises Cancelled if it is not on offer."""
    for value in (value for each in form.settings if each.key == key for value in each.values):
        if to_json(value) == fields.get(key):
            return value
    raise Cancelled


class Screen:
    """Its template has a macro for each of PARTS, and its intent "x" is the method `do_x`."""

    template: ClassVar[str]
    kind = "phone"
    """For the style sheet: "phone" or "tv"."""

    def __init__(self, page: "Page") -> None:
        self.page = page

    @property
    def phase(self) -> Phase:
        return "home"

    @property
    def title(self) -> str:
        return "Market Day"

    @property
    def path(self) -> str:
        return "/"

    @property
    def offline(self) -> str:
        """What the page says by itself if the server goes away. Empty to say nothing."""
        return _("Reconnecting…")

    @property
    def preferences(self) -> Form:
        return preferences_form(self.page.store.preferences, "language", "bell", "careful")

    def dialog_closed(self) -> None:
        """The player has closed or answered a dialog."""

    def parts(self) -> dict[str, str]:
        return {name: render(self.template, name, self) for name in PARTS}


@frozen
class Dialog:
    """A macro of dialogs.html, and what it is given besides the screen."""

    name: str
    subject: Any = None


@frozen
class Toast:
    text: str
    kind: str = "refusal"
    speaker: str = ""


class Page:
    """It is also the presenter's `Asker`."""

    interactive = True

    def __init__(self, services: Services, store: BrowserStore, origin: str) -> None:
        self.services = services
        self.store = store
        self.origin = origin
        """Where other devices find this server's pages."""
        self.screen: Screen | None = None
        self.dialog: Dialog | None = None
        self.toast: Toast | None = None
        """A line that stands for a few seconds."""
        self.targets: asyncio.Queue[Target] = asyncio.Queue()
        self._changed = asyncio.Event()
        self._extras: dict[str, Any] = {}
        self._sent: dict[str, Any] = {}
        self._failure: Exception | None = None
        self._answer: asyncio.Future[str] | None = None
        self._toast_timer: asyncio.TimerHandle | None = None

    # For screens

    def redraw(self) -> None:
        self._changed.set()

    def show(self, screen: Screen) -> None:
        self.screen = screen
        self.open(None)

    def open(self, dialog: Dialog | None) -> None:
        """Put a dialog in place of the one that is open, whose question is then cancelled."""
        if self._answer and not self._answer.done():
            self._answer.set_exception(Cancelled())
        self.dialog = dialog
        self.redraw()

    def go(self, target: Target) -> None:
        self.targets.put_nowait(target)

    def go_home(self) -> None:
        """Go to the front page, and do not come back to the last table after a reload."""
        self.store.keep(at="", seats=())
        self.go("/")

    def notify(self, toast: Toast | None) -> None:
        if self._toast_timer:
            self._toast_timer.cancel()
        self.toast = toast
        if toast and toast.kind != "hint":
            loop = asyncio.get_running_loop()
            self._toast_timer = loop.call_later(_TOAST_SECONDS, self.notify, None)
        self.redraw()

    def announce(self, text: str) -> None:
        """For a screen reader."""
        self._extras["announce"] = f"{self._extras.get('announce', '')} {text}".strip()[-500:]

    def sound(self, name: str) -> None:
        if name and self.store.preferences.bell:
            self._extras["sound"] = name

    def download(self, name: str, text: str) -> None:
        self._extras["download"] = {"name": name, "text": text}
        self.redraw()

    def fail(self, error: Exception) -> None:
        """A bug: have the socket close, so that the page starts afresh."""
        self._failure = error
        self.redraw()

    # The presenter's questions

    def tell(self, text: str) -> None:
        self.notify(Toast(text, "table"))

    async def ask_name(self, suggestion: str) -> str:
        return _("Player")  # The suggestion is the name of the host's account.

    async def ask_password(self, text: str) -> str:
        password = await self.ask(Dialog("password", text))
        self.store.keep(password=password)
        return password

    async def choose(self, question: Question) -> str:
        answer = await self.ask(Dialog("question", question))
        if all(choice.id != answer for choice in question.choices):
            raise Cancelled
        return answer

    def answer(self, text: str | None) -> None:
        """Close the dialog with the player's answer, or with None to cancel it."""
        if text is not None:
            if self._answer is None or self._answer.done():
                return
            self._answer.set_result(text)
        self.open(None)
        if self.screen:
            self.screen.dialog_closed()

    async def confirm(self, question: Question, deed: Callable[[], None]) -> None:
        if await self.choose(question) != STAY:
            deed()

    async def ask(self, dialog: Dialog) -> str:
        """Open a dialog, and return its answer. Raises Cancelled."""
        self.open(dialog)
        self._answer = asyncio.get_running_loop().create_future()
        return await self._answer

    # For the socket

    async def next_message(self) -> dict[str, Any]:
        """What has changed since the last one. Changes that come while it is sent are merged."""
        await self._changed.wait()
        self._changed.clear()
        if self._failure:
            raise self._failure
        message, self._extras = self._extras, {}
        now = self._rendered(self.screen) if self.screen else {}
        message |= {key: value for key, value in now.items() if self._sent.get(key) != value}
        self._sent |= now
        if saved := self.store.take_changes():
            message["saved"] = saved
        return message

    def _rendered(self, screen: Screen) -> dict[str, Any]:
        dialog = self.dialog
        return screen.parts() | {
            "dialog": render("dialogs.html", dialog.name, screen, dialog.subject) if dialog else "",
            "phase": screen.phase,
            "kind": screen.kind,
            "title": screen.title,
            "path": screen.path,
            "lang": language.current(),
            "offline": screen.offline,
        }
