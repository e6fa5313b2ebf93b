import pytest

from tests.support.room import House


@pytest.fixture
def house(tmp_path):
    with House(tmp_path / "house") as house:
        yield house
