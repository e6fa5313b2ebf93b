"""The routes on the server's port: the files, each open page's websocket, and its screen."""

import asyncio
import inspect
import json
import re
from collections.abc import AsyncIterator, Coroutine, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from contextvars import copy_context
from functools import cache
from http import HTTPStatus
from ipaddress import ip_address
from traceback import clear_frames
from typing import Any
from urllib.parse import urlsplit

from websockets.asyncio.server import ServerConnection
from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response

from marketday import language
from marketday.language import _, error_text
from marketday.link.join_options import JoinOptions
from marketday.presenter.forms import Cancelled
from marketday.presenter.joining.joiner import Joiner, Presenter
from marketday.presenter.services import Services
from marketday.presenter.table.presenter import TablePresenter
from marketday.presenter.tasks import run_until_first_ends
from marketday.presenter.tournament import TournamentPresenter
from marketday.screens.web import editions, organising
from marketday.screens.web.assets import Asset, assets, version
from marketday.screens.web.browser_store import BrowserStore
from marketday.screens.web.home import EntryScreen, HomeScreen, following_room, join_by_code
from marketday.screens.web.host import HostScreen
from marketday.screens.web.page import Dialog, Fields, NoticeScreen, Page, Target, Toast, picked
from marketday.screens.web.table import TableScreen
from marketday.screens.web.templating import environment
from marketday.screens.web.tournament import TournamentScreen
from marketday.screens.web.tv import TvScreen
from marketday_protocol.codec import Frame, parse_json
from marketday_protocol.errors import Code, Malformed, MarketDayError, Refusal, ServerRefusal
from marketday_protocol.text import clean, quoted
from marketday_protocol.tournaments import is_tournament_code, normal_code

ROUTE = re.compile(
    r"/learn/(?P<lesson>\w{1,24})(?:/(?P<done>\d{1,2}))?"
    r"|/editions(?P<edition>(?:/[\w%.~-]{1,500}){0,4})/?"
    r"|/(?P<host>host)(?:/t/(?P<visited>\w{1,16})|/(?P<invitation>\w{1,64}))?/?"
    r"|/(?:(?P<tv>tv)|t(?=/\w))?(?:/(?P<code>\w{1,16}))?/?",
    re.ASCII,
)
_MOST_AT_ONCE = 4
"""How many slow intents, such as a review, a page may have under way."""
_SECURITY = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
}
# Older Safaris do not count a websocket as 'self', so its address is given too.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self' ws://{host} wss://{host}; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HOST = re.compile(r"[\w.-]+(:\d+)?", re.ASCII)
_to_json = json.JSONEncoder(ensure_ascii=False).encode
HEARTBEAT = "{}"
RETRY = 1.5
"""Seconds before a page tries again to reach a server that is too busy."""


class App:
    """Takes one page from screen to screen, and passes its intents on."""

    def __init__(self, page: Page, path: str) -> None:
        self.page = page
        self._joiner = Joiner(JoinOptions(), page.services, page.store, page)
        self._tasks: set[asyncio.Task[None]] = set()
        page.go(path)

    async def run(self) -> None:
        """Go to each of the page's targets in turn, and stay until the next."""
        targets = self.page.targets
        try:
            target = await targets.get()
            while True:
                self._start(self._visit(target))
                target = await targets.get()
                await self._stop_all()
        finally:
            await self._stop_all()
            self.page.close()

    def do(self, intent: str, fields: Fields) -> None:
        """Carry out "verb argument". One that the screen no longer offers is dropped."""
        verb, _space, argument = intent.partition(" ")
        method = getattr(self.page.screen, f"do_{verb}", None) or getattr(self, f"do_{verb}", None)
        with self._reported():
            if method and inspect.iscoroutine(working := method(argument, fields)):
                if len(self._tasks) > _MOST_AT_ONCE:
                    working.close()
                    raise MarketDayError(_("The page is busy. Try again in a moment."))
                self._start(working)

    # What every screen offers

    def do_close(self, _argument: str, _fields: Fields) -> None:
        self.page.answer(None)

    def do_answer(self, argument: str, fields: Fields) -> None:
        self.page.answer(argument or fields.get("answer", ""))

    def do_dismiss(self, _argument: str, _fields: Fields) -> None:
        self.page.notify(None)

    def do_home(self, _argument: str, _fields: Fields) -> None:
        self.page.go_home()

    def do_preferences(self, _argument: str, _fields: Fields) -> None:
        self.page.open(Dialog("preferences"))

    def do_prefer(self, key: str, fields: Fields) -> None:
        if screen := self.page.screen:
            value = picked(screen.preferences, key, fields)
            self.page.store.remember(**{key: value})
            if key == "language":
                language.switch(str(value))
                if isinstance(screen, TableScreen):
                    self.page.left_behind = screen.state.table.table, screen.game.presenter.log
                # Come back in, so that the log and a lesson are told anew.
                if self.page.store.saved.at or isinstance(screen, TableScreen):
                    self.page.go(self.page.path)

    # Going places

    async def _visit(self, target: Target) -> None:
        page, joiner = self.page, self._joiner
        joiner.options = JoinOptions(password=page.store.saved.password)
        came_from = page.path if page.screen else "/"
        if isinstance(target, NoticeScreen):
            page.show(target)
            return
        try:
            presenters = await self._route(target) if isinstance(target, str) else [await target()]
            came_from = "/"
            if tables := [each for each in presenters if isinstance(each, TablePresenter)]:
                await TableScreen(page, joiner, tables).run()
            elif presenters and isinstance(presenters[0], TournamentPresenter):
                await TournamentScreen(page, joiner, presenters[0]).run()
        except Cancelled:
            page.go(came_from)
        except MarketDayError as error:
            code = error.code if isinstance(error, Refusal) else None
            if code == Code.UNKNOWN_GAME and isinstance(target, str):
                text = _("The server was started without this game's file. Your seat is kept.")
                page.show(NoticeScreen(page, text))
                return
            if code in (Code.REPLACED, Code.NAME_TAKEN) and page.screen:
                moved = _("Your seat is open in another tab, or on another device.")
                page.show(NoticeScreen(page, moved, _("Play here")))
                return
            page.notify(Toast(error_text(error)))
            if target == "/" or (isinstance(target, str) and code == Code.LIMIT):
                # There is nowhere better to go, so keep the player's place and try it again.
                await asyncio.sleep(RETRY)
                page.go(target)
                return
            page.store.keep(at="", names=())
            page.go(page.home if isinstance(target, str) else came_from)

    async def _route(self, path: str) -> list[Presenter]:
        """Show a screen that has no seat, or else return the seats that the path leads back to."""
        page, joiner, route = self.page, self._joiner, ROUTE.fullmatch(path)
        code = normal_code(route["code"] or "") if route else ""
        page.path = path if route else "/"
        saved = page.store.saved
        if route and route["lesson"]:
            return [await joiner.learn(route["lesson"], int(route["done"] or 0))]
        if route and route["host"]:
            return await self._host(route["visited"] or "", route["invitation"] or "")
        if route and route["edition"] is not None:
            async with following_room(page, joiner) as room:
                await editions.show(page, joiner, room, route["edition"])
            return []
        is_tv = bool(route and route["tv"])
        if code and code == saved.at and not is_tv and (saved.names or saved.watching):
            return await self._come_back(code, saved.names)
        async with following_room(page, joiner, code) as room:
            place = room.place(code or saved.at)
            mine = place.mine if place else ()
            if is_tv:
                await TvScreen(page, joiner, room, code).run()
            elif not (code or (mine and room.info.destination == saved.at)):
                await HomeScreen(page, joiner, room).run()
            elif place is None:
                page.typed_code = code
                raise Refusal(Code.UNKNOWN_TABLE, f"There is no table {quoted(code)}.")
            elif not mine:
                await EntryScreen(page, joiner, room, code).run()
        return await self._come_back(code or saved.at, mine if code else saved.names or mine)

    async def _host(self, code: str, invitation: str) -> list[Presenter]:
        """Show the host's page, or return the host's view of the table with this code."""
        page, joiner = self.page, self._joiner
        page.path = f"/host/t/{code}" if code else "/host"  # The link's secret leaves the screen.
        with suppress(ServerRefusal) if invitation else nullcontext():
            async with following_room(page, joiner, invitation=invitation) as room:
                if room.info.is_host and not code:
                    await HostScreen(page, joiner, room).run()
                elif room.info.is_host and (code == organising.NEW or is_tournament_code(code)):
                    await organising.organise(page, joiner, room, code)
            if room.info.is_host:
                address = (await page.services.host()).address
                return [await joiner.watch_unnamed(address, code, _("Host"), room.server)]
        text = _("This page is for the host. Run “marketday host” for a link, which works once.")
        page.show(NoticeScreen(page, text))
        return []

    async def _come_back(self, code: str, names: tuple[str, ...]) -> list[Presenter]:
        """Return the places of these people, or with no names a place to watch."""
        page, presenters = self.page, []
        for name in names[:1] if is_tournament_code(code) else names:
            options = JoinOptions(name=name, password=page.store.saved.password)
            joiner = Joiner(options, page.services, page.store, page)
            presenters.append(await join_by_code(joiner, code))
        return presenters or [await join_by_code(self._joiner, code, watch=True)]

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(self._guarded(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _task: work.close())  # It may be cancelled before it starts.

    async def _guarded(self, work: Coroutine[Any, Any, None]) -> None:
        try:
            with self._reported():
                await work
        except asyncio.CancelledError as cancelled:
            # A TaskGroup's frame holds the error, and with it the screen, in a cycle.
            clear_frames(cancelled.__traceback__)
            raise

    @contextmanager
    def _reported(self) -> Iterator[None]:
        """Show a player's mistake in a toast, and a bug in place of the screen."""
        try:
            with suppress(Cancelled):
                yield
        except MarketDayError as error:
            self.page.notify(Toast(error_text(error)))
        except Exception as error:
            self.page.fail(error)
        self.page.redraw()

    async def _stop_all(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


def respond(request: Request, by_name: str) -> Response:
    """Return a file. No request changes anything, so a link's preview takes no seat.

    `by_name` is the server's .local link, for a browser that opens no socket to a bare address.
    """

    def header(name: str) -> str:
        return ",".join(request.headers.get_all(name))

    path = request.path.partition("?")[0]
    prefix, _slash, name = path.rpartition("/")
    status, cache_control = HTTPStatus.OK, "no-store"
    if prefix == f"/static/{version()}" and name in assets():
        asset, cache_control = assets()[name], "max-age=31536000, immutable"
    elif ROUTE.fullmatch(path):
        link = by_name if _is_lan_address(header("Host")) else ""
        asset = _shell(_language_asked_for(request), link)
    else:
        status, asset = HTTPStatus.NOT_FOUND, Asset("text/plain", b"There is no such page.\n")
    zipped = "gzip" in header("Accept-Encoding")
    body = asset.compressed if zipped else asset.data
    host = header("Host") if _HOST.fullmatch(header("Host")) else "localhost"
    headers = _SECURITY | {
        "Content-Type": asset.content_type,
        "Content-Length": str(len(body)),
        "Content-Security-Policy": _POLICY.format(host=host),
        "Cache-Control": cache_control,
        "Vary": "Accept-Encoding",
        "Connection": "close",
        **({"Content-Encoding": "gzip"} if zipped else {}),
    }
    return Response(status.value, status.phrase, Headers(headers), body)


async def handle(
    websocket: ServerConnection, frames: AsyncIterator[Frame], services: Services, origin: str
) -> None:
    """Serve one page until its socket closes. `origin` is where other devices find the pages."""
    try:
        opening = _read(await anext(frames))
        if opening.get("version") != version():
            await websocket.send(_to_json({"reload": True}))
            return
        store = BrowserStore(opening.get("saved"))
        wanted = [store.preferences.language or "", *_text(opening, "languages").split(",")]
        language.use(language.best_of(wanted))
        app = App(Page(services, store, origin), _text(opening, "path"))
        app.page.pictures.hold(_text(opening, "pictures").split(","))
        talk = _send(websocket, app.page), _receive(websocket, frames, app)
        await run_until_first_ends(app.run(), *talk)
    except Malformed:
        await websocket.close(CloseCode.POLICY_VIOLATION)
    except ConnectionClosed:
        pass


async def refuse(websocket: ServerConnection, refusal: Refusal) -> None:
    """Give a page the sentence that it shows until it is let back in."""
    assert websocket.request is not None
    language.use(_language_asked_for(websocket.request))
    with suppress(ConnectionClosed):
        await websocket.send(_to_json({"offline": error_text(refusal)}))


def _language_asked_for(request: Request) -> str:
    wanted = ",".join(request.headers.get_all("Accept-Language"))
    return language.best_of(re.split("[,;]", wanted[:200]))


def warm_up(by_name: str) -> None:
    """Do what is slow the first time. Call it in a thread, so that no table waits for it."""
    for name in environment().list_templates(["html"]):
        environment().get_template(name)
    for asset in (*(_shell(code, by_name) for code in language.LANGUAGES), *assets().values()):
        assert asset.compressed


async def _send(websocket: ServerConnection, page: Page) -> None:
    """Send one message at a time, so a slow page costs no memory: it gets later states."""
    while True:
        if message := await page.next_message():
            await websocket.send(_to_json(message))


async def _receive(websocket: ServerConnection, frames: AsyncIterator[Frame], app: App) -> None:
    async for frame in frames:
        message = _read(frame)
        if "do" not in message:
            await websocket.send(HEARTBEAT)  # The page has woken, and asks if its socket lives.
            continue
        fields = message.get("fields")
        fields = fields if isinstance(fields, dict) else {}
        app.page.handled = _text(message, "serial")[:16]
        app.do(_text(message, "do"), {name: _text(fields, name) for name in fields})


def _read(frame: Frame) -> dict[str, Any]:
    with suppress(UnicodeError):
        if isinstance(frame, str) and isinstance(message := parse_json(frame), dict):
            return message
    raise Malformed("it is not a JSON object")


def _text(message: Mapping[str, Any], key: str) -> str:
    return clean(value) if isinstance(value := message.get(key), str) else ""


def _is_lan_address(host: str) -> bool:
    try:
        return ip_address(urlsplit(f"//{host}").hostname or "").is_private
    except ValueError:
        return False


@cache
def _shell(code: str, by_name: str) -> Asset:
    def rendered() -> str:
        language.use(code)
        return environment().get_template("shell.html").render(version=version(), by_name=by_name)

    return Asset("text/html; charset=utf-8", copy_context().run(rendered).encode())
