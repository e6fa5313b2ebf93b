import pytest

from marketday.link.session import Session


@pytest.fixture(autouse=True)
async def sessions(monkeypatch):
    """Close whatever a test leaves open."""
    opened, original = [], Session.open

    async def open_session(*arguments, **keywords):
        opened.append(await original(*arguments, **keywords))
        return opened[-1]

    monkeypatch.setattr(Session, "open", open_session)
    yield
    for session in opened:
        await session.close()
