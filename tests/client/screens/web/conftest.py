import pytest

from tests.support.browser import with_pages


@pytest.fixture(autouse=True)
def _no_page_fails(caplog):
    yield
    assert [r.exc_text for r in caplog.get_records("call") if r.levelname == "ERROR"] == []


@pytest.fixture(autouse=True)
def _the_tv_looks_often(monkeypatch):
    monkeypatch.setattr("marketday.screens.web.tv.LOOK", 0.1)


@pytest.fixture
async def server(tmp_path):
    async with with_pages(tmp_path / "served") as server:
        yield server
