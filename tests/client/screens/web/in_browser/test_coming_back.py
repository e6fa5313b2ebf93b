"""A phone gets its seat back with no tap."""

import asyncio
import ssl

import trustme
from playwright.async_api import expect

from tests.support.browser import IN_BROWSER, NAME, PRIMARY, move, with_pages
from tests.support.relay import Relay
from tests.support.server import kill, serving

pytestmark = IN_BROWSER
NO_STORAGE = "Object.defineProperty(window, 'localStorage', {get() { throw new Error('blocked') }})"


async def at_a_prompt(room, port, **options):
    phone, code = await room.host(port, "Anna", "auction", 2, {"first": 0}, **options)
    await move(phone)
    await expect(phone.locator(PRIMARY)).to_contain_text("Bid")
    return phone, code


async def plays_on(phone):
    await expect(phone.locator("#offline")).to_be_hidden()
    await expect(phone.locator(".mine .name")).to_have_text("Anna")
    await move(phone)


async def test_after_a_reload_back_and_a_second_tab(server, room):
    phone, _code = await at_a_prompt(room, server.port)
    await phone.reload()
    await plays_on(phone)
    await phone.goto("about:blank")
    await phone.go_back()
    await plays_on(phone)
    second = await room.tab(phone.context, phone.url.partition("/t/")[0])
    await plays_on(second)
    await expect(phone.locator(PRIMARY)).to_have_text("Play here")
    await move(phone)
    await plays_on(phone)


async def test_over_tls_and_with_storage_blocked(room, tmp_path):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert(NAME).configure_cert(tls)
    async with with_pages(tmp_path, tls=tls) as server:
        phone, _code = await at_a_prompt(
            room, server.port, script=NO_STORAGE, scheme="https", ignore_https_errors=True
        )
        await phone.reload()
        await plays_on(phone)


async def test_after_a_socket_that_died_in_silence(server, room):
    async with Relay(server.port) as relay:
        phone, _code = await at_a_prompt(room, int(relay.url.rpartition(":")[2]))
        await phone.clock.install()
        await phone.reload()
        await expect(phone.locator(PRIMARY)).to_contain_text("Bid")
        relay.down = True
        for link in relay.links:
            link.freeze()
        await phone.clock.run_for(4000)
        await expect(phone.locator("#offline")).to_be_visible()
        relay.down = False
        await plays_on(phone)


async def test_after_the_server_is_killed(room):
    with serving() as first:
        phone, _code = await at_a_prompt(room, first.port)
        await asyncio.to_thread(kill, first)
    await expect(phone.locator("#offline")).to_be_visible()
    with serving(port=first.port):
        await plays_on(phone)
