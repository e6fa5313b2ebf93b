"""One open page: the screen that it shows, and what has to be sent for it to show that."""

import asyncio
import logging
import re
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, ClassVar, Literal, TypeAlias, TypeVar
from weakref import WeakValueDictionary

from attrs import evolve, frozen

from marketday import language
from marketday.language import _
from marketday.link.address import Address
from marketday.presenter import editions, forms
from marketday.presenter.description import title_of
from marketday.presenter.forms import STAY, Cancelled, Choice, Form, LobbySetup, Question
from marketday.presenter.joining.joiner import Presenter
from marketday.presenter.services import Services
from marketday.presenter.table.messages import Message
from marketday.presenter.tasks import weakly
from marketday.screens.web.browser_store import BrowserStore
from marketday.screens.web.pictures import PictureQueue
from marketday.screens.web.templating import render
from marketday.screens.web.upload import Upload
from marketday_protocol.codec import to_json
from marketday_protocol.errors import MarketDayError
from marketday_protocol.model import Pack, Scalar

T = TypeVar("T")
Phase = Literal["home", "waiting", "playing", "over"]
Fields = Mapping[str, str]
"""The values of the page's named inputs."""
Target: TypeAlias = "str | NoticeScreen | Callable[[], Awaitable[Presenter]]"
"""Where to go next: a path, a notice, or a way into a table."""
PARTS = ("header", "main", "footer")
_TOAST_SECONDS = 7
_turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
log = logging.getLogger("marketday_server.web")


def picked(form: Form, key: str, fields: Fields) -> Scalar:
    """Return the value that a setting's list shows. Raises Cancelled if it is not on offer."""
    for value in (value for each in form.settings if each.key == key for value in each.values):
        if to_json(value) == fields.get(key):
            return value
    raise Cancelled


class Screen:
    """What a page shows. Its template has a macro for each of PARTS. Intent "x" calls `do_x`."""

    template: ClassVar[str]
    kind = "phone"
    """The class of the whole page in the style sheet: "phone" or "tv"."""

    def __init__(self, page: "Page") -> None:
        self.page = page

    @property
    def phase(self) -> Phase:
        return "home"

    @property
    def title(self) -> str:
        return "Market Day"

    @property
    def offline(self) -> str:
        """What the page says by itself if the server goes away. Empty to say nothing."""
        return _("Reconnecting…")

    @property
    def preferences(self) -> Form:
        return forms.preferences_form(self.page.store.preferences, "language", "bell", "careful")

    def dialog_closed(self) -> None:
        """The player has closed or answered a dialog."""

    def parts(self) -> dict[str, str]:
        return {name: render(self.template, name, self) for name in PARTS}


class NoticeScreen(Screen):
    """Says why the page cannot go on. Its button, or a return to the tab, tries the path again."""

    template = "notice.html"

    def __init__(self, page: "Page", text: str, button: str = "") -> None:
        super().__init__(page)
        self.text, self.button = text, button or _("Try again")

    def do_visible(self, _argument: str, _fields: Fields) -> None:
        self.page.go(self.page.path)


@frozen
class Dialog:
    """A macro of a template, and what it is given besides the screen."""

    name: str
    subject: Any = None
    template: str = "dialogs.html"

    def html(self, screen: Screen) -> str:
        return render(self.template, self.name, screen, self.subject)


@frozen
class Toast:
    """A message that stands for a few seconds."""

    text: str
    kind: str = "refusal"
    speaker: str = ""


class Page:
    """One open page. It is also the `Asker` through which the presenter asks its questions."""

    interactive = True

    def __init__(self, services: Services, store: BrowserStore, origin: str) -> None:
        self.services = services
        self.store = store
        self.origin = origin
        """Where other devices find this server's pages."""
        self.path = "/"
        """The path in the browser's address bar, which leads back here after a reload."""
        self.typed_code = ""
        """The last code that led nowhere. The front page shows it again, to be mended."""
        self.handled = ""
        """The serial of the last intent. The page shows its own choices until it hears this."""
        self.left_behind: tuple[str, Sequence[Message]] = ("", ())
        """The code and the log of the table at which the language was last changed."""
        self.screen: Screen | None = None
        self.dialog: Dialog | None = None
        self.toast: Toast | None = None
        self.targets: asyncio.Queue[Target] = asyncio.Queue()
        self.pictures = PictureQueue()
        self.upload = Upload(weakly(self._ask_for_part))
        self._changed = asyncio.Event()
        self._extras: dict[str, Any] = {}
        self._sent: dict[str, Any] = {}
        self._answer: asyncio.Future[str] | None = None
        self._toast_timer: asyncio.TimerHandle | None = None

    # For screens

    def redraw(self) -> None:
        self._changed.set()

    def show(self, screen: Screen) -> None:
        self.typed_code *= screen.phase == "home"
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

    @property
    def home(self) -> str:
        """The path to go back to: the host's page for the host's visits, or else the front page."""
        return "/host" if self.path.startswith("/host/") else "/"

    def go_home(self) -> None:
        """Go to the front page, and do not come back to the last table after a reload."""
        self.store.keep(at="", names=())
        self.go(self.home)

    def notify(self, toast: Toast | None) -> None:
        if self._toast_timer:
            self._toast_timer.cancel()
        self.toast = toast
        if toast:
            self._ensure_screen()
            loop = asyncio.get_running_loop()
            self._toast_timer = loop.call_later(_TOAST_SECONDS, self.notify, None)
        self.redraw()

    def _ensure_screen(self) -> None:
        """Give a message or a dialog something to stand on, before the first screen is there."""
        self.screen = self.screen or NoticeScreen(self, "")

    def announce(self, text: str) -> None:
        """Have a screen reader say something. It stays in the page, so it must be no secret."""
        self._extras["announce"] = f"{self._extras.get('announce', '')} {text}".strip()[-500:]

    def sound(self, name: str) -> None:
        if name and self.store.preferences.bell:
            self._extras["sound"] = name

    def download(self, name: str, data: bytes) -> None:
        self._extras["download"] = {"name": name, "data": b64encode(data).decode()}
        self.redraw()

    async def download_pack(self, pack: Pack) -> None:
        name = "-".join(re.findall(r"\w+", title_of(pack.tag.name, pack.title))) or pack.tag.name
        self.download(f"{name}.zip", await asyncio.to_thread(self.services.editing.to_file, pack))

    async def uploaded_pack(self, fields: Fields, off: str = "") -> Pack | None:
        """Take a part of a file, and return its pack once it is whole and sound."""
        try:
            if file := self.upload.add(fields, self.services.pack_bytes, off):
                return await asyncio.to_thread(self.services.read_pack, *file)
        except MarketDayError as error:
            await self.choose(Question(_("Sorry"), (Choice(STAY, _("OK")),), str(error)))
        return None

    async def address(self) -> Address:
        """Return the address of the page's server, with the password that the player gave."""
        return evolve((await self.services.host()).address, password=self.store.saved.password)

    def _ask_for_part(self, at: int | None) -> None:
        self._extras["upload"] = at
        self.redraw()

    def fail(self, error: Exception) -> None:
        """Log a bug, ours or a game's, and say so once. Starting afresh could meet it for ever."""
        log.error("A page failed.", exc_info=error)
        self.screen = None
        self.go(NoticeScreen(self, _("Something went wrong. The server's log says what.")))

    # The presenter's questions

    async def wait(self, text: str, work: Awaitable[T]) -> T:
        return await self.wait_behind(Dialog("waiting", text), work)

    async def wait_behind(self, dialog: Dialog, work: Awaitable[T]) -> T:
        """Show a dialog until the work is done. Closing it stops the work, and raises Cancelled."""
        working, closed = asyncio.ensure_future(work), self.ask(dialog)
        try:
            await asyncio.wait((working, closed), return_when=asyncio.FIRST_COMPLETED)
            if closed.done():
                raise Cancelled from closed.exception()
            closed.cancel()
            self.open(None)
            return working.result()
        finally:
            working.cancel()
            closed.cancel()

    async def ask_name(self) -> str:
        return ""  # The page has a field for it, and who leaves that empty stays nameless.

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

    async def confirm(self, question: Question, go_on: Callable[[], None]) -> None:
        if await self.choose(question) != STAY:
            go_on()

    def ask(self, dialog: Dialog) -> "asyncio.Future[str]":
        """Open a dialog, and return its answer, which may raise Cancelled."""
        self._ensure_screen()
        self.open(dialog)
        self._answer = asyncio.get_running_loop().create_future()
        return self._answer

    # For the socket

    def close(self) -> None:
        """Let go of all that refers back to the page, so that it is freed at once."""
        self.notify(None)
        self.screen = self.dialog = self._answer = None
        self.targets = asyncio.Queue()

    async def next_message(self) -> dict[str, Any]:
        """Return what has changed since the last message. A slow page gets changes merged."""
        await self._changed.wait()
        # The pages at one path draw in turn, so that other tables' moves go in between.
        async with _turns.setdefault(self.path, asyncio.Lock()):
            await asyncio.sleep(0)
        self._changed.clear()
        message, self._extras = self._extras, {}
        try:
            now = self._rendered(self.screen) if self.screen else {}
        except Exception as error:
            self.fail(error)
            return {}
        message |= {key: value for key, value in now.items() if self._sent.get(key) != value}
        self._sent |= now
        if symbol := self.pictures.next_for(message.values()):
            message["picture"] = symbol
        if self.pictures:  # One goes with each message, so that the game does not wait for them.
            self.redraw()
        if saved := self.store.take_changes():
            message["saved"] = saved
        return message

    def _rendered(self, screen: Screen) -> dict[str, Any]:
        dialog, parts = self.dialog, screen.parts()
        if parts:
            parts = parts | {"handled": self.handled}
        return parts | {
            "dialog": dialog.html(screen) if dialog else "",
            "toast": render("parts.html", "toast", self.toast) if self.toast else "",
            "phase": screen.phase,
            "kind": screen.kind,
            "title": screen.title,
            "path": self.path,
            "lang": language.current(),
            "offline": screen.offline,
        }


class SetupScreen(Screen, ABC):
    _beneath: Dialog | None = None
    """The dialog that the list of editions was opened from, if any."""

    @property
    @abstractmethod
    def setup(self) -> LobbySetup: ...

    @property
    @abstractmethod
    def form(self) -> Form: ...

    @abstractmethod
    def set_up(self, setup: LobbySetup) -> None:
        """Make this the screen's set-up. Raises MarketDayError."""

    def do_set(self, key: str, fields: Fields) -> None:
        self.set_up(forms.changed(self.setup, key, picked(self.form, key, fields)))

    async def do_pack(self, _argument: str, fields: Fields) -> None:
        if pack := await self.page.uploaded_pack(fields, self.form.off):
            self._take(pack)

    async def do_edition(self, _argument: str, _fields: Fields) -> None:
        page, self._beneath = self.page, self.page.dialog
        offers = await editions.on_offer(page.services, self.setup.game, await page.address())
        answer = await page.ask(Dialog("choice", offers, "editions.html"))
        self._take(await editions.chosen(offers, answer).pack())

    def _take(self, pack: Pack) -> None:
        self.set_up(self.setup.with_pack(pack))
        self.page.open(self._beneath)
