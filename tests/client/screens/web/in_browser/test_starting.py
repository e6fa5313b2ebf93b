"""The page starts on an old TV, and says so where it cannot start."""

from playwright.async_api import expect

from tests.support.browser import IN_BROWSER, NAME, PRIMARY

pytestmark = IN_BROWSER
NO_SOCKET_BY_NUMBER = """
  if (location.hostname === "127.0.0.1") WebSocket = class { static OPEN = 1; close() {} }
"""


async def test_a_browser_that_cannot_run_the_script_gets_a_sentence(server, room):
    page = await room.device(server.port, script="delete window.ResizeObserver")
    await expect(page.get_by_text("could not start")).to_be_visible()
    assert "ResizeObserver" in room.errors.pop()


async def test_a_tv_with_no_flex_gap_gets_margins(server, room):
    page = await room.device(server.port, user_agent="Mozilla/5.0 (Web0S) Chrome/79.0.3945.79")
    await expect(page.locator("header h1")).not_to_have_css("margin-left", "0px")


async def test_a_socket_that_never_opens_leads_to_the_local_name(server, room, monkeypatch):
    by_name = "marketday.presenter.joining.invitation.local_name_url"
    monkeypatch.setattr(by_name, lambda _url: f"ws://{NAME}:{server.port}")
    page = await room.device(server.port, script=NO_SOCKET_BY_NUMBER)
    await page.clock.install()
    await page.goto(f"http://127.0.0.1:{server.port}/learn/auction")
    await page.clock.run_for(5000)
    await expect(page.get_by_text("cannot connect")).to_be_visible()
    await page.get_by_role("link").click()
    await expect(page.locator(PRIMARY)).to_be_visible()
    await expect(page.locator(".alarm:visible")).to_have_count(0)
    assert page.url.startswith(f"http://{NAME}:{server.port}/learn/auction")
