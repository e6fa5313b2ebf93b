"""What a release stored opens whole, and plays on to its end.

The samples in tests/released/v2 come from real games. These tests reach them only as users do:
through the commands, the public names, the wire and a browser. So they outlast any redesign.
"""

import asyncio
import json
import re
import shutil
from pathlib import Path

import pytest

from marketday import load_record
from marketday_protocol.notices import Tables
from marketday_protocol.requests import ListTables
from tests.support import command
from tests.support.browser import IN_BROWSER, Room, phase, play_to_the_end, with_pages
from tests.support.raw import Raw

V2 = Path(__file__).parent / "released" / "v2"
RECORDS = {
    "undo-and-auto": (("Eva", "Steady"), (754, 783)),
    "finished-early": (("Eva", "Steady"), (50, 140)),
    "before-the-rematch": (("Carl", "Dora"), (956, 601)),
    "forfeit": (("Bo", "Robo", "Anna"), (338, 612, 657)),
    "notes": (("steady", "noting"), (862, 395)),
}
TOURNAMENT = "TSFXL"
ORGANISED_WITH = "--seats 3 --games 2 --entrants 3 --option pace=0 --option clock=600"
ANY_MOVE = "".join(f"pass\n{number}\n" for number in range(61))
"""One of these lines is legal at each of the Auction's prompts. A tournament has no `auto`."""


def stored_server(home):
    shutil.copytree(V2 / "home", home)
    return with_pages(home)


@pytest.fixture
async def server(home):
    async with stored_server(home) as server:
        yield server


async def run(*arguments, typed=""):
    """Run a command that must succeed, and return its output."""
    done = await asyncio.to_thread(command.marketday, *arguments, typed=typed)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


async def come_back(server, table, name, typed="auto"):
    """Take the seat that a stored ticket holds, play to the end, and return the record's lines."""
    told = await run("join", server.url, "--table", table, "--name", name, typed=typed)
    return saved_record(told)


def saved_record(told):
    path = Path(re.search("saved as (.*)", told)[1])
    assert load_record(path).result
    return lines_of(path)


def lines_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


async def phone_with(room, server, store, path="/"):
    """Open the page in a browser whose localStorage holds what a release left there."""
    stored = json.dumps((V2 / "browser" / store).read_text("utf-8"))
    return await room.device(
        server.port, path, script=f"if (!localStorage.length) localStorage.marketday = {stored}"
    )


async def listed_table(server, code):
    client = await Raw.connect(server)
    await client.send(ListTables())
    tables = (await client.until(Tables)).tables
    await client.close()
    return next(table for table in tables if table.table == code)


def history(marketday):
    """Return the finished games by their table's code."""
    games = map(json.loads, marketday("history", "--json").stdout.splitlines())
    return {game["table"]: game for game in games}


@pytest.mark.parametrize("name", RECORDS)
def test_a_record_follows_the_rules_to_its_result(name):
    record = load_record(V2 / "records" / f"{name}.jsonl")
    assert (record.names, record.result.totals) == RECORDS[name]


def test_a_record_verifies_and_is_retold_with_its_notes(marketday):
    path = V2 / "records" / "notes.jsonl"
    assert marketday("verify", path).stdout.startswith("Verified")
    assert "Første træk på listen" in marketday("replay", path, "--plain").stdout


def test_the_journal_gives_each_finished_game_as_its_players_saved_it(marketday, home):
    shutil.copytree(V2 / "home", home)
    games = history(marketday)
    for name in RECORDS.keys() - {"notes"}:
        header, *log = lines_of(V2 / "records" / f"{name}.jsonl")
        again, *log_again = lines_of(Path(games.pop(header["table"])["record"]))
        if name == "forfeit":  # Only the journal knew that this stand-in meant a forfeit.
            log[1:2] = {"move": "forfeit_seat", "seat": 2}, {"event": "seat_forfeited", "seat": 2}
            log[-1]["winners"] = [1]
        log[-1] |= {key: log_again[-1][key] for key in ("places", "scores", "forfeited")}
        assert (log_again, again["secret"]) == (log, header["secret"])
    assert not games


async def test_a_game_with_an_undo_plays_on(server):
    log = await come_back(server, "WFXF", "Søren")
    assert [line["seat"] for line in log if line.get("event") == "undone"] == [0]


async def test_a_table_closed_for_the_night_plays_on_when_its_host_says_so(server):
    table = await listed_table(server, "RWFH")
    assert (table.adjourned, table.paused_by) == (True, "María")
    guest, host = await asyncio.gather(
        come_back(server, "RWFH", "Ib"), come_back(server, "RWFH", "María", "resume\nauto")
    )
    assert guest == host
    assert sum("move" in line and "by" not in line for line in host) == 9


async def test_a_rematch_keeps_its_scoreboard_and_plays_on(server):
    table = await listed_table(server, "JZCL")
    assert table.games == 1
    assert [(seat.name, seat.wins) for seat in table.seats] == [("Carl", 1), ("Dora", 0)]
    carl, dora = await asyncio.gather(*(come_back(server, "JZCL", n) for n in ("Carl", "Dora")))
    assert carl == dora
    assert sum("move" in line and "by" not in line for line in carl) == 6


async def test_a_solo_game_plays_on(home):
    shutil.copytree(V2 / "solo", home)
    header, *log = saved_record(await run("play", typed="auto"))
    assert (header["table"], header["seats"]) == ("JRFF", ["Åse", "Steady"])
    assert next(line for line in log if "move" in line).items() >= {"amount": 3}.items()


@IN_BROWSER
async def test_a_browser_gets_its_seat_with_no_tap_and_plays_on(marketday, home, browser):
    async with stored_server(home) as server, Room(browser) as room:
        phone = await phone_with(room, server, "at-a-table.json")
        await phase(phone, "playing")
        await play_to_the_end(phone)
    assert history(marketday)["MRJK"]["seats"] == ["Lúa", "Steady"]


@IN_BROWSER
async def test_a_tournament_goes_on_with_the_tokens_of_its_organiser_and_entrants(home, browser):
    """Only a token gives an entrant's place back: without one, the event has already begun."""
    async with stored_server(home) as server, Room(browser) as room:
        # The bot is first, because a tournament waits only briefly for a bot.
        bot = asyncio.create_task(
            run("bot", "steady", server.url, "--enter", TOURNAMENT, "--name", "Robo")
        )
        await connected(server, "LQHQ", "Robo")
        phone = await phone_with(room, server, "in-a-tournament.json", f"/t/{TOURNAMENT}")
        pressing = asyncio.create_task(play_to_the_end(phone))
        results, *_ = await asyncio.gather(
            run("tournament", "auction", server.url, *ORGANISED_WITH.split(), "--json"),
            run("join", server.url, "--enter", TOURNAMENT, "--name", "Anna", typed=ANY_MOVE * 50),
            bot,
        )
        pressing.cancel()
    opening, outcome = map(json.loads, results.splitlines())
    assert opening["tournament"] == TOURNAMENT
    first, second = outcome["games"]
    assert (first["totals"], first["forfeited"], first["winners"]) == ([338, 612, 657], [2], [1])
    assert (sorted(second["seats"]), second["forfeited"]) == (["Anna", "Bo", "Robo"], [])


async def connected(server, code, name):
    while True:
        table = await listed_table(server, code)
        if any(seat.name == name and seat.connected for seat in table.seats):
            return
        await asyncio.sleep(0.1)
