import pytest

from tests.support.fake import fake_server


@pytest.fixture
async def lobby(tmp_path):
    with fake_server(tmp_path / "lobby") as lobby:
        yield lobby
