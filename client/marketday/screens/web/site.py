"""The routes on the server's port, and the websocket of each open page."""

import asyncio
import json
import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from contextvars import copy_context
from functools import cache
from http import HTTPStatus
from time import monotonic
from typing import Any

from websockets.asyncio.server import ServerConnection
from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response

from marketday import language
from marketday.presenter.services import Services
from marketday.presenter.tasks import run_until_first_ends
from marketday.screens.web.app import ROUTE, App
from marketday.screens.web.artwork import sprite
from marketday.screens.web.assets import Asset, assets, version
from marketday.screens.web.browser_store import BrowserStore
from marketday.screens.web.page import Page
from marketday.screens.web.templating import environment
from marketday_protocol.codec import parse_json
from marketday_protocol.errors import Malformed
from marketday_protocol.text import clean

_SECURITY = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
}
# Older Safaris do not count a websocket as 'self', so its address is given too.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self' ws://{host} wss://{host}; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HOST = re.compile(r"[\w.-]+(:\d+)?", re.ASCII)
_MESSAGES_A_SECOND = 40
_OPEN_SECONDS = 10
log = logging.getLogger("marketday_server.web")


def respond(request: Request) -> Response:
    """No request changes anything, so a link's preview or a prefetch takes no seat."""

    def header(name: str) -> str:
        return ",".join(request.headers.get_all(name))

    path = request.path.partition("?")[0]
    prefix, _slash, name = path.rpartition("/")
    status, cache_control = HTTPStatus.OK, "no-store"
    if prefix == f"/static/{version()}" and name in assets():
        asset, cache_control = assets()[name], "max-age=31536000, immutable"
    elif ROUTE.fullmatch(path):
        asset = _shell(language.best_of(re.split("[,;]", header("Accept-Language")[:200])))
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


async def handle(websocket: ServerConnection, services: Services, origin: str) -> None:
    """Serve one page until its socket closes. `origin` is where other devices find the pages."""
    try:
        async with asyncio.timeout(_OPEN_SECONDS):
            opening = _read(await websocket.recv())
        if opening.get("version") != version():
            await websocket.send(json.dumps({"reload": True}))
            return
        store = BrowserStore(opening.get("saved"))
        wanted = [store.preferences.language or "", *_text(opening, "languages").split(",")]
        language.use(language.best_of(wanted))
        app = App(Page(services, store, origin), _text(opening, "path"))
        await run_until_first_ends(app.run(), _send(websocket, app.page), _receive(websocket, app))
    except (Malformed, TimeoutError):
        await websocket.close(CloseCode.POLICY_VIOLATION)
    except ConnectionClosed:
        pass
    except Exception:
        log.exception("A page failed, and its connection was closed.")


def warm_up() -> None:
    """Do what is slow the first time. Call it in a thread, so that no table waits for it."""
    for name in environment().list_templates(["html"]):
        environment().get_template(name)
    for code in language.LANGUAGES:
        for asset in (_shell(code), *assets().values()):
            assert asset.compressed


async def _send(websocket: ServerConnection, page: Page) -> None:
    """One message at a time, so a slow page costs no memory: it gets fewer, later states."""
    while True:
        if message := await page.next_message():
            await websocket.send(json.dumps(message, ensure_ascii=False))


async def _receive(websocket: ServerConnection, app: App) -> None:
    second, count = 0, 0
    async for frame in websocket:
        now = int(monotonic())
        second, count = now, count * (now == second) + 1
        if count > _MESSAGES_A_SECOND:
            raise Malformed("too many messages")
        message = _read(frame)
        if "do" not in message:
            await websocket.send("{}")  # The answer to a heartbeat.
            continue
        fields = message.get("fields")
        fields = fields if isinstance(fields, dict) else {}
        app.do(_text(message, "do"), {name: _text(fields, name) for name in fields})


def _read(frame: str | bytes) -> dict[str, Any]:
    with suppress(UnicodeError):
        if isinstance(frame, str) and isinstance(message := parse_json(frame), dict):
            return message
    raise Malformed("it is not a JSON object")


def _text(message: Mapping[str, Any], key: str) -> str:
    return clean(value) if isinstance(value := message.get(key), str) else ""


@cache
def _shell(code: str) -> Asset:
    def rendered() -> str:
        language.use(code)
        template = environment().get_template("shell.html")
        return template.render(version=version(), sprite=sprite())

    return Asset("text/html; charset=utf-8", copy_context().run(rendered).encode())
