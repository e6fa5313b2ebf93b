"""The evening around the games has no dead end. Devices press the main button where they can."""

import asyncio

from playwright.async_api import expect

from marketday.link.files import accept_invitation, new_invitation
from marketday_protocol import requests as r
from marketday_protocol.tournaments import Entered, Organise
from marketday_server.live.tables.limits import Limits
from tests.support.browser import IN_BROWSER, PRIMARY, TV, phase, with_pages
from tests.support.raw import Raw, eventually, person
from tests.support.server import ServerClock
from tests.support.tournaments import short_pack

pytestmark = IN_BROWSER


async def main_button(page, label):
    await expect(page.locator(PRIMARY)).to_contain_text(label)
    await page.press(PRIMARY, "Enter")


async def choose(page, label):
    await page.get_by_role("button", name=label).last.press("Enter")


async def come(room, server, name, path="/"):
    page = await room.device(server.port, path)
    await page.fill("[name=name]", name)
    await page.press(PRIMARY, "Enter")
    return page


async def family(room, server, *names):
    """Phones in one lobby of the Auction, and its code. The first hosts and starts."""
    host, code = await room.host(server.port, names[0], "auction", 2, {"first": 0})
    return [host, *[await room.guest(server.port, code, name) for name in names[1:]]], code


async def act(page, *path):
    for label in ("Menu", *path):
        await choose(page, label)


async def play_out(*pages):
    for page in pages:
        await phase(page, "playing")
        await act(page, "Automatic moves", "Let a bot play for me", "Let a bot play for me")
    for page in pages:
        await phase(page, "over")


def seats(server, code):
    return [seat and seat.name for seat in server.lobby.by_code(code).setup.seats]


async def test_all_who_press_at_once_sit_together_and_pass_a_parked_game_and_event(room, server):
    parked = await room.device(server.port)
    await parked.fill("[name=name]", "Pia")
    await choose(parked, "Play against bots")
    await main_button(parked, "Start the game")
    await phase(parked, "playing")
    organiser = await Raw.connect(server)
    await organiser.send(Organise("t" * 16, "auction", 2, 1))
    await organiser.until(Entered)
    tv = await room.device(server.port, "/tv")
    await expect(tv.locator(".code")).to_be_visible()
    await organiser.close()
    await expect(tv.locator("main")).to_contain_text("Scan the code, and open a table.")
    phones = [await room.device(server.port) for _ in range(5)]
    for number, phone in enumerate(phones):
        await phone.fill("[name=name]", f"Kid {number}")
        await expect(phone.locator(PRIMARY)).to_have_text("Play with the others")
    await asyncio.gather(*(phone.press(PRIMARY, "Enter") for phone in phones))
    for phone in phones:
        await phase(phone, "waiting")
    [code] = {phone.url.rpartition("/")[2] for phone in phones}
    assert len(seats(server, code)) == 4
    await expect(tv.locator(".code")).to_have_text(code)
    [fifth] = [p for at, p in enumerate(phones) if f"Kid {at}" not in seats(server, code)]
    await main_button(fifth, "Go to a second table")
    await expect(fifth.locator(PRIMARY)).to_have_text("Start the game")
    assert not fifth.url.endswith(code)


async def test_after_a_night_all_come_back_by_name_and_a_guest_plays_on(room, tmp_path):
    async with with_pages(tmp_path) as server:
        (anna, bo, cy), _code = await family(room, server, "Anna", "Bo", "Cy")
        await main_button(anna, "Start the game")
        await phase(anna, "playing")
        await act(anna, "Change or end the game", "Close for the night")
        await expect(bo.locator(".status")).to_contain_text("Anna has closed for the night")
        for phone in (anna, bo, cy):
            await phone.context.close()
    async with with_pages(tmp_path) as server:  # Another port, so no device has its storage.
        bo = await come(room, server, "bo")
        await main_button(bo, "Yes, that is me")
        await phase(bo, "playing")
        cy = await room.device(server.port)
        await expect(cy.locator(PRIMARY)).to_have_text("Play with the others")
        await expect(cy.locator("[data-do='iam Cy']")).to_have_text("I am Cy")
        await choose(cy, "I am Cy")
        await expect(cy.locator("dialog")).to_contain_text("Ask Bo")
        await main_button(bo, "Yes, that is Cy")
        await expect(cy.locator("#toast")).to_contain_text("Bo came back on a new device")
        await main_button(cy, "Play on")
        await choose(bo, "Let a bot play for Anna")
        await expect(bo.locator(PRIMARY)).to_contain_text("Bid")


async def test_a_table_keeps_its_link_and_its_wins_and_deals_in_whoever_reads_on(room, tmp_path):
    settings = {"packs": {"auction": short_pack()}, "limits": Limits(abandoned=1)}
    async with with_pages(tmp_path, **settings) as server:
        (anna, bo), code = await family(room, server, "Anna", "Bo")
        await main_button(anna, "Start the game")
        await play_out(anna, bo)
        await main_button(anna, "Play again")
        await expect(bo.locator("main")).to_contain_text("Anna is ready to play again.")
        wins = await anna.inner_text(".scoreboard")
        for phone in (anna, bo):
            await phone.goto("about:blank")
        await eventually(lambda: not server.lobby.resources.outbox.connected)
        await ServerClock(server).stay_awake(2)
        await eventually(lambda: not server.lobby.tables)
        for phone in (anna, bo):
            await phone.go_back()
        await expect(anna.locator(".scoreboard")).to_have_text(wins)
        await expect(anna.get_by_role("button", name="Save the record")).to_be_visible()
        dea = await room.device(server.port, f"/t/{code}")
        await dea.fill("[name=name]", "Dea")
        await choose(dea, "Watch")
        await choose(bo, "Review")
        await main_button(anna, "Start the game")
        await expect(anna.locator("dialog")).to_contain_text("Bo and Dea are not ready yet.")
        await main_button(dea, "Sit down")
        await phase(dea, "waiting")
        await main_button(anna, "Start the game")
        await phase(bo, "playing")
        assert (seats(server, code), bo.url[-4:]) == (["Anna", "Bo", "Dea"], code)


async def test_a_name_is_one_seat_unless_it_is_another_person(room, server):
    (anna, bo), code = await family(room, server, "Anna", "Bo")
    await bo.context.close()
    again = await come(room, server, " bó", f"/t/{code}")
    await main_button(again, "Yes, that is me")
    await main_button(anna, "Yes, that is Bo")
    await phase(again, "waiting")
    namesake = await come(room, server, "anna")
    await choose(namesake, "No, I am another anna")
    await phase(namesake, "waiting")
    assert seats(server, code) == ["Anna", "Bo", "anna 2"]


async def test_the_buttons_for_an_absent_player_never_crowd_the_main_button(room, server):
    (anna, bo), _code = await family(room, server, "Anna", "Bo")
    await main_button(anna, "Start the game")
    await main_button(anna, "Bid")
    await bo.context.close()
    await expect(anna.locator("footer")).to_contain_text("Bo plays on this device")
    assert (await anna.locator("footer .primary").bounding_box())["width"] > 100
    await main_button(await come(room, server, "Bo"), "Yes, that is me")
    await expect(anna.locator("footer .buttons button")).to_have_text(["Yes, that is Bo"])


async def test_a_reload_leaves_a_seat_that_has_moved_to_its_own_phone(room, server):
    (tablet,), _code = await family(room, server, "Anna")
    await choose(tablet, "Share this device")
    await expect(tablet.locator("[name=answer]")).to_be_focused()
    await tablet.keyboard.type("Bo")
    await main_button(tablet, "Join")
    await expect(tablet.locator(".seats")).to_contain_text("Bo")
    await main_button(tablet, "Start the game")
    await main_button(tablet, "Bid")
    bo = await come(room, server, "Bo")
    await main_button(bo, "Yes, that is me")
    await main_button(tablet, "Yes, that is Bo")
    await main_button(bo, "Bid")
    await expect(tablet.locator(".status")).to_contain_text("Your turn")
    await tablet.reload()
    await expect(tablet.locator(".status")).to_contain_text("Your turn")
    await expect(tablet.locator(".status.named")).to_have_count(0)
    await phase(bo, "playing")


async def test_the_main_button_takes_a_typed_code_and_a_wrong_one_can_be_mended(room, server):
    _, code = await family(room, server, "Anna")
    quiet = await Raw.connect(server)
    await quiet.ask(r.Open(person("Bo"), "auction", 2))
    phones = []
    for path in ("/", "/t/XXXXX"):
        phones.append(phone := await room.device(server.port, path))
        await phone.fill("[name=name]", "Cy")
        if path == "/":
            await phone.fill("[name=code]", "xxxxx")
            await phone.press(PRIMARY, "Enter")
        await expect(phone.locator("#toast")).to_contain_text('There is no table "XXXXX"')
        assert (await phone.input_value("[name=code]")).upper() == "XXXXX"
        await expect(phone.locator("[name=code]")).to_be_in_viewport(ratio=1)
    await phone.fill("[name=name]", "Dea")
    await phone.fill("[name=code]", quiet.code.lower())
    await phone.press(PRIMARY, "Enter")
    await phase(phone, "waiting")
    assert seats(server, quiet.code) == ["Bo", "Dea"]
    await phones[0].press(PRIMARY, "Enter")  # The wrong code is not tried again.
    await phase(phones[0], "waiting")
    assert phones[0].url[-4:] in (code, quiet.code)


async def test_a_phone_with_a_seat_is_asked_for_a_new_password(room, tmp_path):
    async with with_pages(tmp_path) as server:
        (anna,), _code = await family(room, server, "Anna")
    async with with_pages(tmp_path, ports=(server.port,), password="new"):
        await anna.fill("[type=password]", "new")
        await main_button(anna, "Join")
        await expect(anna.locator(PRIMARY)).to_have_text("Start the game")


async def test_two_on_a_tablet_each_undo_leave_and_come_back(room, server):
    (tablet,), code = await family(room, server, "Anna")
    await choose(tablet, "Share this device")
    await tablet.fill("[name=answer]", "Bo")
    await main_button(tablet, "Join")
    await expect(tablet.locator(".seats")).to_contain_text("Bo")
    await main_button(tablet, "Start the game")
    await main_button(tablet, "Bid")
    await expect(tablet.locator(".status")).to_contain_text("Bo")
    await choose(tablet, "Anna: Take back my move")
    await expect(tablet.locator(".status")).to_contain_text("Anna")
    await tablet.context.close()
    tablet = await come(room, server, "Bo")
    await main_button(tablet, "Yes, that is me")
    await choose(tablet, "Anna plays on this device")
    await expect(tablet.locator(PRIMARY)).to_contain_text("Bid")
    await act(tablet, "Leave the table", "Only Bo", "give my seat to a bot")
    table = server.lobby.by_code(code)
    await eventually(lambda: [seat.stand_in for seat in table.setup.seats] == [False, True])


async def test_the_hosts_link_works_once_and_the_page_runs_the_room(room, tmp_path):
    async with with_pages(tmp_path, accept_invitation=accept_invitation) as server:
        (anna, bo), code = await family(room, server, "Anna", "Poo")
        link = f"/host/{new_invitation()}"
        host = await room.device(server.port, link)
        await choose(host, "Rename Poo")
        assert host.url.endswith("/host")
        pupil = await room.device(server.port, link)
        await expect(pupil.locator("main")).to_contain_text("This page is for the host")
        await host.fill("[name=answer]", "Bo")
        await main_button(host, "Done")
        await expect(anna.locator(".seats")).to_contain_text("Bo")
        await bo.reload()
        await phase(bo, "waiting")
        phone = await come(room, server, "Bo")
        await main_button(phone, "Yes, that is me")
        await main_button(host, "Yes, that is Bo")
        await phase(phone, "waiting")
        await choose(host, f"Table {code}")
        await main_button(host, "Start the game")
        await phase(anna, "playing")
        await act(host, "Leave the table")
        await choose(host, "Remove Bo")
        await expect(host.locator("dialog")).to_contain_text("loses every seat")
        await choose(host, "Remove Bo")
        await phase(phone, "home")
        await choose(host, f"End {code}")
        await expect(host.locator("dialog")).to_contain_text("sent away")
        await choose(host, f"End {code}")
        await phase(anna, "home")
        await expect(host.locator("main")).to_contain_text("Nobody has opened a table yet.")


async def test_the_hosts_page_tells_of_someone_who_asks_for_a_bots_seat(room, tmp_path):
    async with with_pages(tmp_path, accept_invitation=accept_invitation) as server:
        anna, code = await room.host(server.port, "Anna", "auction", 2)
        await main_button(anna, "Start the game")
        await phase(anna, "playing")
        host = await room.device(server.port, f"/host/{new_invitation()}")
        bo = await come(room, server, "Bo", f"/t/{code}")
        await main_button(bo, "Ask for")
        await expect(host.locator("footer")).to_contain_text(f"Bo asks for a seat at table {code}.")
        await main_button(host, "Answer")
        await choose(host, "Let Bo have it")
        await eventually(lambda: seats(server, code) == ["Anna", "Bo"])


async def test_the_tv_says_that_its_code_is_wrong_and_shows_the_way_back_in(room, server):
    (anna, bo), code = await family(room, server, "Anna", "Bo")
    tv = await room.device(server.port, "/tv/XXXX", TV)
    await expect(tv.locator("main")).to_contain_text("There is no table XXXX.")
    await tv.goto(tv.url.replace("XXXX", code))
    await main_button(anna, "Start the game")
    await phase(tv, "playing")
    await expect(tv.locator(".qr")).to_have_count(0)
    await bo.context.close()
    await expect(tv.locator(".qr")).to_be_in_viewport(ratio=1)
    assert (await tv.locator(".board").bounding_box())["width"] > 0.7 * TV[0]
