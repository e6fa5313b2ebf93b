"""What a page is sent for what it sends, with no browser."""

import asyncio
import json
import re
from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from marketday.screens.web import site, tv
from marketday_protocol import requests as r
from marketday_protocol.codec import to_json
from marketday_protocol.errors import Code
from marketday_protocol.games.auction import Bid
from marketday_protocol.games.petshop import Buy
from marketday_protocol.tournaments import ControlTournament
from marketday_server.live.tables.limits import Limits
from tests.support.browser import with_pages
from tests.support.odd_packs import ODD_PACKS
from tests.support.page_socket import PageSocket, alone_with_a_bot, guest, host
from tests.support.raw import Raw, arrive, eventually, person, seated
from tests.support.tournaments import Event, hurry, short_pack


async def test_a_page_of_another_origin_is_refused(server):
    with pytest.raises(InvalidStatus, match="403"):
        await PageSocket.open(server, origin="http://elsewhere.example")


async def test_a_page_from_before_an_upgrade_is_told_to_reload(server):
    page = await PageSocket.open(server, version="older")
    assert json.loads(await page.websocket.recv()) == {"reload": True}


@pytest.mark.parametrize("frames", [["[1]"], ["{"], [b"\x00"]])
async def test_nonsense_closes_only_that_socket(server, frames):
    other, page = await host(server), await PageSocket.open(server)

    async def send_and_listen():
        for frame in frames:
            await page.websocket.send(frame)
        await page.until(lambda page: False)

    with pytest.raises(ConnectionClosed, match="1008"):
        await send_and_listen()
    await other.press()
    await other.in_phase("playing")


async def test_intents_that_make_no_sense_change_nothing(server):
    page = await alone_with_a_bot(server)
    await page.until(lambda page: page.primary)
    before = page.primary
    for verb in (
        "play",
        "select",
        "act",
        "dialog",
        "sheet",
        "arrange",
        "player",
        "set",
        "x",
    ):
        for argument in ("²", "9" * 5000, '1 {"type": "bid", "amount": []}'):
            await page.do(f"{verb} {argument}")
    await page.act("sheet 0")
    await page.until("Money left")
    await page.do("close")
    await page.until(lambda page: page.primary == before)


@pytest.mark.parametrize("saved", [7, {"format": 2}, {"format": 1, "tickets": [{"id": 1}]}])
async def test_storage_that_cannot_be_read_is_as_none(server, saved):
    page = await PageSocket.open(server, saved=saved)
    await page.until(lambda page: page.primary == "next")


async def test_the_limits_cover_pages(tmp_path):
    async with with_pages(tmp_path, limits=Limits(tables_per_address=1)) as server:
        await host(server)
        page = await PageSocket.open(server)
        await page.until(lambda page: page.primary)
        await page.do("open")
        await page.until('class="toast refusal"')
        assert len(server.lobby.tables) == 1


async def refusal_of(page):
    """Return what a page is told before the server closes it, for a while."""
    with pytest.raises(ConnectionClosed, match="1013"):
        await page.until(lambda page: False)
    return page.shown["offline"]


@pytest.mark.parametrize("path", ["/", "/tv", "/learn/auction"])
async def test_a_page_is_one_connection_whatever_it_shows(tmp_path, path):
    async with with_pages(tmp_path, limits=Limits(connections=2)) as server:
        shared = await host(server)
        await shared.share_with("Bo")
        await (await PageSocket.open(server, path)).until(lambda page: page.html)
        third = PageSocket(await PageSocket.connect(server))
        assert "limit of 2 connections" in await refusal_of(third)
        assert (await (await Raw.connect(server, hello=False)).next()).code == Code.LIMIT


@pytest.mark.parametrize("path", ["/", "/learn/auction"])
async def test_a_page_that_floods_is_told_the_limit(tmp_path, path):
    async with with_pages(tmp_path, limits=Limits(messages=15)) as server:
        page = await PageSocket.open(server, path)
        await page.until(lambda page: page.primary)
        with suppress(ConnectionClosed):
            for _ in range(300):
                await page.do("dismiss")
        assert "limit of 15 messages a second" in await refusal_of(page)


async def test_a_page_that_says_nothing_is_told_the_limit(tmp_path):
    async with with_pages(tmp_path, limits=Limits(hello=0.5)) as server:
        page = PageSocket(await PageSocket.connect(server))
        assert "limit of 0.5 seconds to say hello" in await refusal_of(page)


async def test_a_page_that_finds_too_many_spectators_keeps_its_place(tmp_path, monkeypatch):
    monkeypatch.setattr(site, "RETRY", 0.05)
    async with with_pages(tmp_path, limits=Limits(spectators=1)) as server:
        code = (await seated(server))[0].code
        other = await arrive(server, r.Watch("Cy", code))
        saved = {"format": 2, "at": code, "watching": True}
        page = await PageSocket.open(server, f"/t/{code}", saved=saved)
        await page.until("limit of 1 spectators")
        await other.close()
        await page.in_phase("playing")


@pytest.mark.usefixtures("quick_guesses")
async def test_the_password_is_asked_for_until_it_is_right_and_then_kept(tmp_path):
    async with with_pages(tmp_path, password="sesame") as server:
        page = await PageSocket.open(server)
        await page.until("This server has a password")
        await page.do("answer", answer="barley")
        await page.until("That is not the password")
        await page.do("answer", answer="sesame")
        await page.until(lambda page: page.primary == "next")
        await page.do("open")
        await page.in_phase("waiting")
        again = await PageSocket.open(server, saved=page.shown["saved"])
        await again.in_phase("waiting")


async def test_the_same_move_sent_twice_is_made_once(server):
    page = await alone_with_a_bot(server, "petshop")
    await page.until(lambda page: page.primary)
    await page.do(f"select {to_json(Buy('hay'))}")
    await page.until(lambda page: "hay" in page.primary)
    for _ in range(2):
        await page.do(page.primary)
    await page.until(lambda page: page.primary and "done" in page.primary)
    await page.act("chat")
    await page.until('class="log"')
    assert page.shown["dialog"].count("Bo buys") == 1


async def test_a_request_is_told_once_and_clears_the_last_outcome(server):
    anna = await host(server)
    bo = await guest(server, anna.shown["path"].rpartition("/")[2])
    await anna.press()
    await bo.in_phase("playing")
    await anna.act("propose raise_over highest")
    await bo.until("calls a vote")
    assert bo.html.count("calls a vote") == 1
    await anna.act("withdraw raise_over")
    await bo.until(lambda page: "is withdrawn" in page.shown["toast"])
    await anna.act("propose cheques per_seller")
    await bo.until("one per seller")
    assert bo.shown["toast"] == ""


async def test_a_likely_slip_is_asked_about_and_can_be_taken_back(server):
    opener = await arrive(server, r.Open(person(), "auction", 2, {"first": 1}))
    page = await guest(server, opener.code)
    await opener.ask(r.Start())
    await page.until(lambda page: page.primary)
    await page.do(f"select {to_json(Bid(55))}")
    await page.until("Bid A$ 55")
    await page.press()
    await page.until("far more than you need")
    await page.press()
    await page.until("Bo bids A$ 55")
    await page.act("undo")
    await page.until("open the bidding")


@pytest.mark.parametrize("name", ODD_PACKS)
async def test_an_odd_pack_is_drawn_and_played(server, name):
    pack = ODD_PACKS[name]
    page = await alone_with_a_bot(server, pack.tag.name, pack)
    for _ in range(4):
        await page.press()
    await page.act("sheet 0")
    await page.until('class="sheet')


async def test_a_tab_saves_only_what_it_changed(server):
    page = await PageSocket.open(server)
    await page.until("Host a table")
    await page.do("prefer bell", bell="false")
    await page.until(lambda page: page.shown["saved"].get("preferences", {}).get("bell") is False)
    assert set(page.shown["saved"]) == {"format", "preferences", "device"}


@pytest.mark.parametrize("game", ["petshop", "auction"])
async def test_the_main_button_alone_takes_a_lesson_to_its_end(server, quick_lessons, game):
    page = await PageSocket.open(server)
    await page.until("New here?")
    await page.do(f"learn {game}")
    await page.until('data-key="tip"')
    await page.play_to_the_end()
    assert "You win!" in page.html


async def test_a_learner_must_choose_a_tile_before_the_main_button_buys(server, quick_lessons):
    page = await PageSocket.open(server, "/learn/petshop")
    await page.until("Choose for me")
    assert re.findall(r'taught" data-key="(.*?)"', page.html) == ["offer rabbit"]
    await page.do(f"select {to_json(Buy('rabbit'))}")
    await page.until(lambda page: page.primary.startswith("play") and "rabbit" in page.primary)
    assert "taught" not in page.html


async def test_a_lesson_goes_on_from_its_step_over_a_new_socket(server, quick_lessons):
    page = await PageSocket.open(server, "/learn/petshop")
    while "A new round." not in page.html:
        await page.press()
        await page.until(lambda page: page.primary)
    again = await PageSocket.open(server, page.shown["path"])
    await again.until("A new round.")
    await again.play_to_the_end()
    assert "You win!" in again.html


async def test_the_front_pages_button_leads_back_to_a_kept_seat(server):
    page = await alone_with_a_bot(server)
    table = page.shown["path"]
    await page.do("home")
    await page.until(lambda page: page.primary == "next" and "Go back to" in page.shown["footer"])
    await page.press()
    await page.until(lambda page: page.shown["path"] == table)


async def test_leaving_a_lobby_frees_the_seat_and_is_not_undone_by_a_reload(server):
    opener = await arrive(server, r.Open(person(), "auction", 2))
    page = await guest(server, opener.code)
    await page.act("leave")
    await page.in_phase("home")
    await opener.settle()
    assert opener.table.has_room
    assert "refusal" not in page.html
    again = await PageSocket.open(server, saved=page.shown["saved"])
    await again.until(lambda page: page.primary == "next")


@pytest.mark.parametrize("fixed", [True, False])
async def test_the_tv_follows_a_rematch(server, monkeypatch, fixed):
    monkeypatch.setattr(tv, "PODIUM", 0)
    page = await alone_with_a_bot(server, pack=short_pack())
    first = page.shown["path"]
    screen = await PageSocket.open(server, first.replace("/t/", "/tv/") if fixed else "/tv")
    await screen.in_phase("playing")
    await page.play_to_the_end()
    await screen.in_phase("over")
    await page.press()
    await screen.in_phase("playing")
    assert page.shown["path"] == first


async def test_a_finished_game_is_reviewed(server):
    page = await alone_with_a_bot(server, pack=short_pack())
    await page.act("auto")
    await page.answer("yes")
    await page.in_phase("over")
    await page.act("review")
    await page.until("Only their own moves are judged: a bot made")
    await page.do("moment 0 Z")  # An unknown letter means the first.
    await page.until("Steady chose")
    assert 'class="board auction' in page.shown["dialog"]


async def test_a_cancelled_review_stops_and_holds_nothing_up(server, monkeypatch):
    running = set()

    async def endless(_services, _record):
        running.add(asyncio.current_task())
        try:
            yield await asyncio.Future()
        finally:
            running.remove(asyncio.current_task())

    monkeypatch.setattr("marketday.app.web_services.WebServices.review", endless)
    page = await alone_with_a_bot(server, pack=short_pack())
    await page.act("auto")
    await page.answer("yes")
    await page.in_phase("over")
    for _ in range(5):
        await page.act("review")
        await eventually(lambda: running)
        await page.do("close")
        await eventually(lambda: not running)
    await page.act("leave")
    await page.in_phase("home")


async def test_spectators_who_share_a_drawing_see_each_move_in_their_own_language(server):
    players = await seated(server, seats=2)
    saved = {"format": 1, "at": players[0].code, "watching": True}
    pages = [
        await PageSocket.open(server, f"/t/{players[0].code}", saved=saved, languages=language)
        for language in ("en", "en", "da")
    ]
    for page in pages:
        await page.in_phase("playing")
    await players[0].play(Bid(7))
    for page, text in zip(pages, ("P0 bids A$ 7", "P0 bids A$ 7", "P0 byder 7 A$"), strict=True):
        await page.until(text)
        assert 'data-key="bid 0"' in page.html


async def test_the_language_is_switched_in_a_game_and_kept_and_so_is_the_chat(server):
    page = await alone_with_a_bot(server, "petshop")
    await page.do("chat", text="Mine is the rabbit")
    await page.act("chat")
    await page.until(lambda page: "Mine is the rabbit" in page.shown["dialog"])
    await page.do("prefer language", language='"da"')
    await page.until(lambda page: "Runde 1" in page.shown["header"] and not page.shown["dialog"])
    await page.act("chat")
    await page.until(lambda page: page.shown["dialog"])
    assert page.shown["dialog"].count("Mine is the rabbit") == 1
    again = await PageSocket.open(server, saved=page.shown["saved"])
    await again.until("Runde 1")


async def test_the_tv_of_a_tournament_shows_who_won_a_forfeited_game(server, monkeypatch):
    hurry(monkeypatch, grace=0)
    monkeypatch.setattr("marketday_server.live.tournaments.attendance.BREAK", 60)
    async with Event(server.address) as event:
        await event.open(games=2)
        anna, bo = [await guest(server, event.code, name) for name in ("Anna", "Bo")]
        screen = await PageSocket.open(server, f"/tv/{event.code}")
        event.organiser.send(ControlTournament("start"))
        await screen.until('class="board auction')
        await bo.websocket.close()
        playing = asyncio.create_task(anna.play_to_the_end())
        await screen.until("Anna wins!")
        await screen.until("<small>forfeited</small>")
        playing.cancel()


async def test_two_pages_play_a_tournament_under_the_tv(server, monkeypatch):
    hurry(monkeypatch)
    async with Event(server.address) as event:
        await event.open(games=2)
        anna, bo = [await guest(server, event.code, name) for name in ("Anna", "Bo")]
        screen = await PageSocket.open(server, f"/tv/{event.code}")
        await screen.until("entrant Bo")
        event.organiser.send(ControlTournament("start"))
        await screen.until('class="board auction')
        await anna.in_phase("playing")
        await anna.websocket.close()
        anna = await PageSocket.open(server, anna.shown["path"], saved=anna.shown["saved"])
        await anna.in_phase("playing")
        await asyncio.gather(anna.play_to_the_end(), bo.play_to_the_end())
        standings, _games = await event.outcome()
    assert [(row.games, row.forfeits) for row in standings.values()] == [(2, 0), (2, 0)]
    await screen.until("wins the tournament")
    await anna.until("wins the tournament")
    assert anna.html.count("wins the tournament") == 1
    assert (anna.shown["offline"], screen.shown["offline"]) == ("", "")
