"""What a release offered still works, and what it stored still opens. See tests/released."""

import shutil
from pathlib import Path

import pytest

from marketday.app.history import past_games
from marketday.app.records import read_record_file
from marketday.link.events import DealCheck
from marketday.link.session import Session
from marketday.link.store import FolderStore, Preferences
from marketday_server.engine.packs import load_pack
from marketday_server.engine.verify import verify
from marketday_server.live.tables.limits import Limits
from tests.support.server import running
from tests.support.sessions import my_turn, play_on
from tests.support.surface import layout, surface

RELEASED = Path(__file__).parent / "released"
V1 = RELEASED / "v1"


@pytest.fixture
async def restored(home):
    shutil.copytree(V1 / "home", home)
    async with running(home, limits=Limits(messages=10_000, reveal=600)) as server:
        yield server


def test_the_names_and_flags_that_the_user_docs_show_are_still_there():
    assert not set((RELEASED / "surface.txt").read_text().splitlines()) - surface()


@pytest.mark.parametrize("game", ["auction", "petshop"])
def test_a_record_verifies_and_a_pack_reads_as_it_did(game):
    record = read_record_file(V1 / f"{game}.jsonl")
    assert verify(record) == record.result
    assert load_pack(V1 / f"{game}.toml") == record.terms.pack


async def test_a_journal_opens_whole(restored):
    phases = sorted(table.phase for table in restored.lobby.tables.values())
    assert phases == ["dealing", "playing", "playing", "waiting"]
    records = {game.game: read_record_file(game.record) for game in past_games()}
    assert records == {
        game: read_record_file(V1 / f"{game}.jsonl") for game in ("auction", "petshop")
    }


async def test_a_ticket_gets_its_seat_and_the_preferences_hold(restored):
    [ticket] = FolderStore().free_tickets()
    session = await Session.open(restored.address, ticket)
    assert (await my_turn(session)).view.round == 3
    assert (await play_on(session)).deal is DealCheck.FAIR
    await session.close()
    assert FolderStore().preferences == Preferences("Søren", "da", bell=False)


def test_every_tag_and_the_order_of_fields_stay():
    """The journal stores objects as arrays, so a field may only be added at the end."""
    now = layout()
    for line in (RELEASED / "layout.txt").read_text().splitlines():
        name, _, fields = line.partition(":")
        assert now[name][: len(fields.split())] == fields.split(), name
