"""A session checks the deal, and keeps the record."""

from attrs import evolve

from marketday.link.events import (
    DealCheck,
    Finished,
)
from marketday.link.session import Session
from marketday.link.store import FolderStore
from marketday_protocol.deal import Proof
from marketday_protocol.model import Event
from marketday_protocol.notices import TableInfo
from marketday_protocol.record import read_record
from marketday_protocol.requests import Auto, Watch
from marketday_server.live.journal.stored import StoredTable
from marketday_server.live.tables.limits import Limits
from tests.support.server import running
from tests.support.sessions import against_a_bot, my_turn, play_on, until


async def test_a_finished_game_is_checked_recorded_and_not_offered_again(server):
    session, heard = await against_a_bot(server.address), []
    end = await play_on(session, heard=heard)
    assert end.deal is DealCheck.FAIR
    assert [
        item for item in read_record(end.path.read_bytes()).log if isinstance(item, Event)
    ] == heard
    await session.close()
    assert FolderStore().free_tickets() == []


async def test_a_stacked_deal_is_found_out(server, monkeypatch):
    def replay(saved, turns):
        referee = honest(saved, turns)
        if referee:
            other = type(referee)(referee.terms, Proof("stacked", referee.proof.values))
            referee.state, referee.log = other.state, other.log
        return referee

    honest = StoredTable.replay
    monkeypatch.setattr(StoredTable, "replay", replay)
    assert (await play_on(await against_a_bot(server.address))).deal is DealCheck.UNFAIR


async def test_a_spectator_checks_the_deal_without_a_value_of_its_own(server):
    anna = await against_a_bot(server.address)
    watcher = await Session.open(server.address, Watch("Wim", anna.table.table))
    anna.send(Auto())
    assert (await until(watcher, Finished)).deal is DealCheck.WITHOUT_US


async def test_a_value_is_never_revealed_under_second_terms(tmp_path):
    async with running(tmp_path) as server:
        session = await against_a_bot(server.address)
        await my_turn(session)
        [table] = server.lobby.tables.values()
        cheat = evolve(table.setup.deal, secret="chosen after seeing the value", values=None)
        table.update(deal=cheat)
    async with running(tmp_path, ports=(server.port,), limits=Limits(reveal=0.2)):
        await until(session, TableInfo, lambda table: table.seats[0].left_out)
        session.send(Auto())
        assert (await until(session, Finished)).deal is DealCheck.UNFAIR


async def test_a_home_that_takes_no_files_keeps_nobody_from_playing(server, home):
    home.write_text("a file where the folder should be")
    assert (await play_on(await against_a_bot(server.address))).path is None
