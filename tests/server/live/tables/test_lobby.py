"""Opening, finding, arranging and leaving tables."""

import asyncio
import gc
import re

import pytest
from attrs import evolve

from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.errors import Code
from marketday_server.engine.packs import default_pack
from marketday_server.live.tables.limits import Limits
from marketday_server.live.tables.table import Table
from tests.support.raw import Raw, arrive, eventually, person, seated, settle
from tests.support.server import running

RICH = evolve(default_pack("auction"), start_money=99, title={"en": "Rich"})


def names(client):
    return [seat and seat.name for seat in client.table.seats]


async def finish(players):
    for player in players:
        await player.send(r.Auto())
    for player in players:
        await player.until(n.Ended)


async def test_a_code_is_four_letters_and_accepted_in_any_case(server):
    anna = await arrive(server, r.Open(person(), "Pet Shop", 3))
    assert re.fullmatch("[A-Z]{4}", anna.code)
    bo = await arrive(server, r.Join(person("Bo"), f" {anna.code.lower()} "))
    assert names(bo) == ["Anna", "Bo", None]


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        (r.Open(person(), "chess", 2), Code.UNKNOWN_GAME),
        (r.Open(person(), "petshop", 5), Code.BAD_SEATS),
        (r.QuickMatch(person(), "auction", -1), Code.BAD_SEATS),
        (r.Open(person(), "auction", 2, {"colour": "red"}), Code.BAD_OPTION),
        (r.Open(person(), "auction", 2, {"first": 2}), Code.BAD_OPTION),
        (r.Open(person(), "auction", 2, bots=("genius",)), Code.UNKNOWN_BOT),
        (r.Open(person(), "petshop", 2, pack=RICH), Code.BAD_PACK),
        (r.Open(person(), "auction", 2, pack=evolve(RICH, cheques=())), Code.BAD_PACK),
        (r.Open(person(" \x1b "), "auction", 2), Code.BAD_NAME),
        (r.Open(person("x" * 25), "auction", 2), Code.LIMIT),
        (r.Open(person(token="short"), "auction", 2), Code.BAD_TOKEN),
        (r.Join(person(), "ZZZZ"), Code.UNKNOWN_TABLE),
        (r.Start(), Code.NOT_SEATED),
    ],
)
async def test_a_bad_request_opens_no_table(server, request_, code):
    assert await (await Raw.connect(server)).ask(request_) == code
    assert not server.lobby.tables


async def test_a_quick_match_fills_the_oldest_table_of_its_kind_and_starts(server):
    first = await arrive(server, r.QuickMatch(person(), "auction", 2))
    others = [
        await arrive(server, request)
        for request in (
            r.QuickMatch(person(), "auction", 3),
            r.QuickMatch(person(), "petshop", 2),
            r.QuickMatch(person(), "auction", 2, {"challenges": True}),
            r.Open(person(), "auction", 2),
        )
    ]
    assert len({client.code for client in (first, *others)}) == 5
    second = await arrive(server, r.QuickMatch(person(), "auction", 2, {"challenges": False}))
    assert (second.code, second.table.phase) == (first.code, "playing")
    assert names(second) == ["Anna", "Anna 2"]


async def test_a_quick_match_does_not_start_with_someone_who_is_gone(server):
    ghost = await arrive(server, r.QuickMatch(person("Ghost"), "auction", 2))
    await ghost.close()
    await eventually(lambda: not any(table.clients for table in server.lobby.tables.values()))
    anna = await arrive(server, r.QuickMatch(person(), "auction", 2))
    assert names(anna) == ["Anna", None]


async def test_a_repeated_request_gives_the_same_seat(server):
    request = r.QuickMatch(person(token="t" * 16), "auction", 2)
    first, second = await arrive(server, request), await arrive(server, request)
    assert (second.seated, names(second)) == (first.seated, ["Anna", None])


async def test_the_host_arranges_the_table_and_bots_fill_the_rest(server):
    anna = await arrive(server, r.Open(person(), "petshop", 2))
    assert await anna.ask(r.Configure("auction", 4, {"first": 2}, RICH)) is None
    assert await anna.ask(r.AddBot("random")) is None
    assert await anna.ask(r.Start()) is None
    assert names(anna) == ["Anna", "Random", "Steady", "Steady 2"]
    assert (anna.view.first, anna.view.pack, anna.table.pack) == (2, RICH, {"en": "Rich"})


async def test_only_the_host_arranges_the_table_and_only_before_the_game(server):
    anna, bo = await seated(server, seats=2, start=False)
    for request in (r.Start(), r.AddBot(), r.Remove(0), r.Configure("auction", 3)):
        assert await bo.ask(request) == Code.NOT_HOST
    assert await anna.ask(r.AddBot()) == Code.TABLE_FULL
    assert await anna.ask(r.Start()) is None
    assert await anna.ask(r.Remove(1)) == Code.ALREADY_STARTED
    late = await Raw.connect(server)
    assert await late.ask(r.Join(person(), anna.code)) == Code.ALREADY_STARTED


async def test_a_smaller_table_keeps_its_people_and_loses_its_bots(server):
    anna = await arrive(server, r.Open(person(), "auction", 5, bots=("steady", "steady")))
    bo = await arrive(server, r.Join(person("Bo"), anna.code))
    await arrive(server, r.Join(person("Cy"), anna.code))
    assert await anna.ask(r.Configure("auction", 2)) == Code.BAD_SEATS
    assert await anna.ask(r.Configure("auction", 3)) is None
    await bo.settle()
    assert (names(bo), bo.seat) == (["Anna", "Bo", "Cy"], 1)


async def test_a_removed_player_is_told_and_its_token_is_void(server):
    anna, bo = await seated(server, seats=2, start=False)
    assert await anna.ask(r.Remove(1)) is None
    assert (await bo.until(n.Refused)).code == Code.REMOVED
    assert await bo.ask(r.Resume(bo.seated.id, bo.seated.token)) == Code.BAD_TOKEN


async def test_when_the_host_leaves_another_person_hosts(server):
    anna, bo, _ = await seated(server, start=False)
    await anna.ask(r.Leave())
    await arrive(server, r.Join(person("Newcomer"), anna.code))
    assert await bo.ask(r.Start()) is None
    assert bo.table.host == 1


async def test_when_the_host_leaves_a_running_game_goes_on(server):
    anna, bo = await seated(server, seats=2)
    await anna.send(r.Leave())
    await finish([bo])
    assert bo.table.host == 1
    assert bo.table.seats[0].stand_in


async def test_a_host_who_drops_out_is_host_again_on_return(server):
    anna, bo = await seated(server, seats=2, start=False)
    await anna.close()
    assert not (await bo.until(n.TableInfo, lambda table: table.host == 1)).seats[0].connected
    assert (await anna.reconnected(server)).table.host == 0


async def test_chat_reaches_the_table_as_clean_text(server):
    anna, bo = await seated(server, seats=2)
    watcher = await arrive(server, r.Watch("Wim", anna.code))
    await watcher.ask(r.Chat("[b]hej\x1b[2J\nmed\u202e dig"))
    assert await bo.until(n.Said) == n.Said("Wim", None, "[b]hej[2J med dig")
    assert bo.table.spectators == 1
    assert await anna.ask(r.Chat("x" * 301)) == Code.LIMIT


async def test_a_rematch_has_the_same_seats_and_starts_when_all_are_back(server):
    anna = await arrive(server, r.Open(person(), "auction", 3, {"pace": 0}, ("random",), RICH))
    bo = await arrive(server, r.Join(person("Bo"), anna.code))
    await anna.ask(r.Start())
    assert await bo.ask(r.Rematch(person("Bo"))) == Code.ALREADY_SEATED
    await finish([anna, bo])
    await bo.ask(r.Rematch(person("Bo")))
    await anna.settle()
    assert anna.table.rematch == bo.code == anna.code
    await anna.ask(r.Rematch(person()))
    assert (names(anna), anna.table.phase) == (["Anna", "Random", "Bo"], "playing")
    assert anna.view.pack == RICH


async def test_the_servers_own_pack_is_the_default(tmp_path):
    async with running(tmp_path, packs={"auction": RICH}) as server:
        anna, _ = await seated(server, seats=2)
        assert anna.view.money == (99, 99)


async def test_the_list_shows_waiting_tables_first(server):
    waiting = await arrive(server, r.Open(person(), "petshop", 2))
    playing, _ = await seated(server, seats=2)
    await playing.send(r.ListTables())
    listed = await playing.until(n.Tables)
    assert [table.table for table in listed.tables] == [waiting.code, playing.code]


async def test_finished_abandoned_and_never_joined_tables_leave_nothing_behind(tmp_path):
    small = evolve(RICH, products=RICH.products[:6])

    async def visit(number):
        anna = await Raw.connect(server)
        bots = ("steady",) * 5 if number % 3 else ()
        await anna.send(r.Open(person(), "auction", 6, {"pace": 0, "clock": 60}, bots, small))
        await (finish([anna]) if number % 3 == 1 else settle(anna))
        await anna.close()

    async with running(tmp_path, limits=Limits(abandoned=0.05)) as server:
        tasks, lobby = asyncio.all_tasks(), server.lobby
        for batch in range(0, 60, 20):
            await asyncio.gather(*map(visit, range(batch, batch + 20)))
        await eventually(lambda: not lobby.tables and asyncio.all_tasks() <= tasks)
        assert not lobby.resources.timers.pending
        assert not any(index for index in vars(lobby).values() if isinstance(index, dict))
        gc.collect()
        assert not [
            t for t in gc.get_objects() if type(t) is Table and t.resources is lobby.resources
        ]
