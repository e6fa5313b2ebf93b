"""Two people on one phone."""

import json
import re

from marketday_protocol import requests as r
from marketday_protocol.games import GAMES
from marketday_protocol.games.auction import Bid
from tests.support.browser import with_pages
from tests.support.own_games import game_file
from tests.support.page_socket import PageSocket, guest, host
from tests.support.raw import arrive, person
from tests.support.tournaments import short_pack


async def on_the_guests_turn(server):
    """The page of Anna, who hosts and has bid, and Cy."""
    page = await host(server)
    await page.do("set first", first="0")
    await page.share_with("Cy")
    await page.press()
    await page.press()
    await page.until("must bid, higher or lower")
    return page


async def test_a_shared_device_covers_each_pick_until_its_player_has_it(server):
    opener = await arrive(server, r.Open(person(), "auction", 3, {"pace": 0}, pack=short_pack()))
    page = await guest(server, opener.code, "Bo")
    await page.share_with("Cy")
    await opener.ask(r.Leave())
    await page.until(lambda page: page.primary == "act 1 start")
    while "Pass the device to" not in page.html:
        await page.press()
        await page.until(lambda page: page.primary)
    assert 'class="piece' not in page.html
    await page.play_to_the_end()
    assert all(name in page.shown["main"] for name in ("Bo", "Cy"))


async def test_a_secret_hand_shows_only_once_its_player_has_the_device(server, tmp_path):
    def hand(page):
        mine = re.search(r'<section class="[^"]* mine".*?</section>', page.shown["main"], re.DOTALL)
        return re.findall(r'data-key="card (\d+)"', mine[0] if mine else "")

    page = await host(server, GAMES.add_file(game_file(tmp_path)).name)
    await page.do("set seats", seats="2")
    await page.do("set pace", pace="0")
    await page.share_with("Cy")
    await page.press()
    await page.until("Pass the device to")
    assert not any('"card ' in json.loads(frame).get("main", "") for frame in page.frames)
    await page.press()
    first = hand(page)
    assert len(first) == 5

    page = await PageSocket.open(server, saved=page.shown["saved"])
    await page.until("Pass the device to")
    await page.press()
    assert hand(page) == first
    await page.press()
    await page.until(lambda page: hand(page) or "Pass the device to" in page.html)
    assert hand(page) == []
    await page.press()
    assert len(set(hand(page)) - set(first)) == 5


async def test_a_shared_device_turns_to_the_next_player_once_a_dialog_closes(server):
    options = {"pace": 0, "first": 0}
    opener = await arrive(server, r.Open(person(), "auction", 3, options))
    page = await guest(server, opener.code, "Bo")
    await page.share_with("Cy")
    await opener.ask(r.Start())
    await page.in_phase("playing")
    await page.do("player 1")
    await page.act("chat")
    await page.until('class="log"')
    await opener.settle()
    await opener.play(Bid(1))
    await page.until("Anna bids")
    await page.do("close")
    await page.until(lambda page: page.primary and page.primary.startswith("play"))
    assert "Bo" in page.shown["footer"]


async def test_each_event_is_announced_once(server):
    page = await on_the_guests_turn(server)
    await page.press()
    await page.act("chat")
    await page.until("Cy bids")
    announced = " ".join(json.loads(frame).get("announce", "") for frame in page.frames)
    assert announced.count("Anna bids") == announced.count("Cy bids") == 1


async def test_the_host_closes_for_the_night_and_plays_on_whoever_has_the_turn(tmp_path):
    async with with_pages(tmp_path) as server:
        page = await on_the_guests_turn(server)
        await page.act("changes")
        await page.until('"act 0 adjourn"')
        await page.do("act 0 adjourn")
        await page.until(lambda page: "is saved" in page.shown["offline"])
    async with with_pages(tmp_path) as server:
        page = await PageSocket.open(server, saved=page.shown["saved"])
        await page.until(lambda page: page.primary == "act 1 resume")
        await page.press()
        await page.until("must bid, higher or lower")
        assert "Cy" in page.shown["footer"]


async def test_a_hint_is_only_ever_drawn_for_the_player_who_asked(server):
    page = await on_the_guests_turn(server)
    await page.act("hint")
    await page.until("Hint:")
    await page.do("player 0")
    await page.until(lambda page: "Anna" in page.shown["footer"] and "Hint:" not in page.html)
    assert not any("Hint:" in json.loads(frame).get("announce", "") for frame in page.frames)
