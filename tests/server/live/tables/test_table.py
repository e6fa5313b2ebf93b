"""A table stores and announces its own changes, and can be run by something other than a host."""

from attrs import evolve

from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.errors import Code
from marketday_protocol.games.auction import SPEC, Bid
from marketday_protocol.model import ClockRanOut
from marketday_protocol.options import settle_options
from marketday_server.engine.packs import default_pack
from marketday_server.live.tables import seating
from tests.support.fake import arrive, fake_server, family
from tests.support.raw import eventually, person


async def test_a_change_is_stored_sent_and_reported_without_being_asked(lobby):
    anna, bo = family(lobby, names=("Anna", "Bo"), start=False)
    table, reported = lobby.by_code(anna.code), []
    table.listeners.append(reported.append)
    table.update_seat(1, auto="forced")
    lobby.resources.outbox.flush()
    assert anna.table.seats[1].auto == bo.table.seats[1].auto == "forced"
    assert lobby.resources.journal.read.table(anna.seated.id) == table.stored
    assert reported == [table]


async def test_a_batch_of_changes_is_announced_once(lobby):
    anna, _ = family(lobby, names=("Anna", "Bo"), start=False)
    table, before = lobby.by_code(anna.code), len(anna.notices)
    with table.batch():
        table.update_seat(0, auto="all")
        table.update_seat(1, auto="forced")
    lobby.resources.outbox.flush()
    [info] = anna.notices[before:]
    assert [seat.auto for seat in info.seats] == ["all", "forced"]


async def test_a_newcomer_hears_of_its_seat_the_table_the_terms_and_the_game_in_order(lobby):
    anna, *_ = family(lobby, "auction")
    anna.play(Bid(3))
    again = anna.reconnected(lobby)
    order = [n.Seated, n.Rights, n.TableInfo, n.Dealing, n.Snapshot, n.Polls]
    assert list(map(type, again.notices)) == order
    assert again.view == anna.view


def open_for_tournament(lobby, clocks):
    seats = [
        evolve(seating.claim(person(f"P{at}", token=f"{at}" * 16), None)[1], clock=clock)
        for at, clock in enumerate(clocks)
    ]
    options = settle_options(SPEC, len(seats), {"first": 0, "pace": 0})
    pack = default_pack("auction")
    table = lobby.open(pack, seats=tuple(seats), options=options, tournament="cup")
    table.start()
    return table


async def test_a_tournaments_table_has_no_host_and_keeps_its_features_off_over_a_restart(tmp_path):
    with fake_server(tmp_path) as lobby:
        table_id = open_for_tournament(lobby, [60, 5]).setup.id
    with fake_server(tmp_path) as lobby:
        player = arrive(lobby, r.Resume(table_id, "0" * 16))
        assert player.table.host is None
        assert player.heard(n.Countdown)[-1].seconds[0] > 5
        assert player.ask(r.Hint()) == Code.SWITCHED_OFF
        assert player.table.off["hint"] == player.table.off["undo"] == "tournament"


async def test_a_tournaments_clock_plays_for_the_absent_and_its_end_is_reported(lobby):
    ended = []
    table = open_for_tournament(lobby, [0.001, 0.001])
    table.listeners.append(lambda table: table.phase == "over" and ended.append(table))
    await eventually(lambda: ended)
    assert ended == [table]
    assert ClockRanOut(1) in table.last.referee.log
    assert not lobby.tables
