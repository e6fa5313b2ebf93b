"""What pages share, and what they leave behind."""

import gc
from contextlib import contextmanager
from contextvars import copy_context

import pytest

from marketday import language
from marketday.presenter.beats import Beat
from marketday.screens.web.page import Page
from marketday.screens.web.templating import skin
from marketday_protocol.games.auction import Pick
from marketday_protocol.record import Turn
from tests.support.boards import known
from tests.support.page_socket import PageSocket, host
from tests.support.positions import selling
from tests.support.raw import eventually, seated


@contextmanager
def collector_off():
    gc.collect()
    gc.disable()
    try:
        yield
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
        gc.enable()


def ours_in_cycles():
    """Return the names of our classes whose objects only the collector could free."""
    gc.set_debug(gc.DEBUG_SAVEALL)
    gc.collect()
    kinds = set(map(type, gc.garbage))
    return {kind.__name__ for kind in kinds if str(kind.__module__).startswith("marketday")}


async def visit_every_screen(server):
    code = (await seated(server))[0].code
    paths = ("/", "/tv", "/host", "/learn/petshop", "/t/NOPE", f"/t/{code}")
    pages = [await PageSocket.open(server, path) for path in paths]
    saved = {"format": 2, "at": code, "watching": True}
    pages += await PageSocket.open(server, f"/t/{code}", saved=saved), await host(server)
    await pages[-1].share_with("Bo")
    await pages[-1].until(lambda page: (page.primary or "").endswith("start"))
    await pages[-1].press()
    for page in pages:
        await page.until(lambda page: page.html)
    for page in pages[-2:]:
        await page.in_phase("playing")
    return pages


@pytest.mark.parametrize("politely", [True, False])
async def test_a_closed_page_is_freed_without_the_collector(server, politely):
    with collector_off():
        before = sum(type(each) is Page for each in gc.get_objects())
        for page in await visit_every_screen(server):
            await page.websocket.close() if politely else page.websocket.transport.abort()
        await eventually(lambda: sum(type(each) is Page for each in gc.get_objects()) == before)
        assert ours_in_cycles() == set()


def board_of(referee, seat, code="en"):
    def drawn():
        language.use(code)
        return skin("auction").board(Beat(known(referee, seat)).scene())

    return copy_context().run(drawn)


def test_what_was_drawn_for_a_player_is_reused_for_nobody_who_may_not_see_it():
    referee = selling()
    referee.play(Turn(3, Pick(4)))
    face = 'data-from="product 4"'
    assert face in board_of(referee, 3)
    assert not any(face in board_of(referee, seat) for seat in (None, 0, 4))


def test_what_was_drawn_in_one_language_is_not_reused_in_another():
    referee = selling()
    assert "Cheque" in board_of(referee, 0)
    assert "Cheque" not in board_of(referee, 0, "da")
