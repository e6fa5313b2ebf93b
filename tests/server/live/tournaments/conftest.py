import pytest

from tests.support.tournaments import Event, hurry


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    hurry(monkeypatch)


@pytest.fixture
async def event(server):
    async with Event(server.address) as event:
        yield event
