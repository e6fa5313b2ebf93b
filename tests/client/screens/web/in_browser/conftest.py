import pytest_asyncio

from tests.support.browser import Room, with_pages


@pytest_asyncio.fixture(loop_scope="session")
async def server(tmp_path):
    async with with_pages(tmp_path / "served") as server:
        yield server


@pytest_asyncio.fixture(loop_scope="session")
async def room(browser):
    async with Room(browser) as room:
        yield room
