"""Whatever people type or send stays text, and stays inside its place."""

import re

import pytest
from attrs import evolve
from rich.cells import cell_len
from textual import events

from marketday.app.services import LocalServices
from marketday.link.address import Address
from marketday.link.discovery import Host
from marketday.screens.tui.lobby import LobbyScreen
from marketday.screens.tui.replay import ReplayApp
from marketday.screens.tui.results import ResultsScreen
from marketday.screens.tui.table import TableScreen
from marketday_protocol.errors import Code
from marketday_protocol.notices import Occupant, Refused, Said, Stalled, TableInfo
from marketday_protocol.requests import Auto, Chat, Join
from marketday_server.engine.referee import deal_offline
from tests.support.playing import played_out
from tests.support.screens import friend, laptop, opened, person, with_soren
from tests.support.tournaments import short_pack

MARKUP = "[/[b[a=b[0]]"
STEERING = "a\x1b[2J\x9b\r\n\u202eb"
WIDE = "María 山田太郎 e\u0301 🦜 Ødegård"


def assert_sound(me):
    assert not re.search("[\x00-\x1f\x7f-\x9f\u202e]", "".join(me.lines))
    assert {cell_len(line) for line in me.lines} == {80}
    assert len(me.lines) == 24


@pytest.mark.parametrize(("name", "shown"), [(MARKUP, MARKUP), (WIDE, "María 山田")])
async def test_names_and_chat_show_as_typed_on_every_screen(server, name, shown):
    async def sees(words):
        await me.sees(words)
        assert_sound(me)

    async with laptop(
        server, join=True, new=True, game="auction", seats=2, pack=short_pack(), options={"pace": 0}
    ) as me:
        await me.reaches(LobbyScreen)
        async with friend(server, Join(person(name), me.app.presenter.state.table.table)) as guest:
            guest.send(Chat("[@click=app.quit]x[/]"))
            await sees("[@click=app.quit]x[/]")
            await me.click(f"● {name[:5]}")
            await sees(f"  Remove {shown}")
            await me.press("escape")
            await me.click("Start the game")
            await me.reaches(TableScreen)
            guest.send(Auto())
            guest.send(Chat(name * 10))
            await sees(f": {shown}")
            await me.auto()
            await me.reaches(ResultsScreen)
            await sees(shown)
            await me.press("escape", "l")
            await sees(shown)


async def test_a_servers_words_cannot_steer_the_terminal(server):
    async with laptop(server, join=True, new=True, game="auction") as me:
        await me.reaches(LobbyScreen)
        state, hostile = me.app.presenter.state, MARKUP + STEERING
        seats = (evolve(state.me, name=hostile), *state.table.seats[1:])
        me.receive(evolve(state.table, table=hostile, seats=seats, pack={"en": hostile}))
        me.receive(Said(hostile, None, hostile))
        me.receive(Refused(Code.LIMIT, f"Toast {hostile}"))
        await me.sees(f"Toast {MARKUP}")
        assert_sound(me)


async def test_a_paste_or_a_servers_reason_cannot_steer_the_terminal(server):
    async with with_soren(server) as (me, _):
        me.receive(Stalled(MARKUP + STEERING))
        await me.sees(MARKUP)
        assert_sound(me)
        await me.press("c")
        me.app.post_message(events.Paste("x\x1b[2J\u202ey" + "z" * 400))
        await me.sees("zzz")
        assert me.screen.chat_field.value == ("x[2Jy" + "z" * 400)[:300]


async def test_an_announcement_on_the_lan_stays_text(server, monkeypatch):
    hostile = MARKUP + STEERING
    seats = (Occupant(hostile, "person", True, "off", False, False), None)
    table = TableInfo(hostile, "auction", "waiting", seats, 0, {}, {}, False, False, 0, None)

    async def watch_hosts():
        yield [
            Host(Address(hostile), "1", hostile, True, ()),
            Host(server.address, "2", WIDE, False, (table, evolve(table, game="chess"))),
        ]

    monkeypatch.setattr("marketday.screens.tui.home.watch_hosts", watch_hosts)
    async with laptop(server) as me:
        await me.until(lambda: me.text.count(MARKUP) == 6)
        assert_sound(me)


async def test_a_records_names_stay_text(tmp_path):
    referee = played_out(deal_offline("auction", [MARKUP + STEERING, WIDE], "seed"))
    (path := tmp_path / "game.jsonl").write_bytes(referee.record().to_bytes())
    async with opened(ReplayApp(LocalServices().replay(path))) as me:
        await me.press("end", "l")
        await me.sees(MARKUP)
        assert_sound(me)


async def test_a_crash_prints_no_local_variables(server, capfd, monkeypatch):
    async def watch_hosts():
        token = "open " + "sesame".upper()
        raise RuntimeError(f"It broke after {len(token)} steps")
        yield

    monkeypatch.setattr("marketday.screens.tui.home.watch_hosts", watch_hosts)
    with pytest.raises(Exception, match="It broke"):
        async with laptop(server) as me:
            await me.until(lambda: me.app.return_code)
    printed = "".join(capfd.readouterr())
    assert "It broke after 11 steps" in printed
    assert "locals" not in printed
    assert "SESAME" not in printed
