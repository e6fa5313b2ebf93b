"""Users' bots at live tables."""

import asyncio
import errno
import json
import subprocess
import sys
import threading
from random import Random

import pytest
from attrs import evolve

from marketday import Bot, Event, MarketDayError, as_dict, load_record, play_bot
from marketday.app.bots.ask import ask
from marketday.app.bots.player import with_notes
from marketday.auction import Bid
from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.record import Turn, read_record
from marketday_server.arena.runners.submissions import one_bot
from marketday_server.engine.referee import deal_offline
from tests.support.arena import is_running, write_bot, write_program
from tests.support.command import COMMAND
from tests.support.raw import arrive, eventually, person
from tests.support.relay import Relay
from tests.support.server import ServerClock, kill, serving


class Hasty(Bot):
    def move(self, view, legal):
        return legal[0]


def duel(bot, server, rival="random", **options):
    table = {"game": "auction", "seats": 2} | options
    return asyncio.gather(play_bot(bot, server.url, **table), play_bot(rival, server.url, **table))


async def test_several_bots_share_one_event_loop(server, tmp_path):
    class Awaiting(Bot):
        async def move(self, view, legal):
            await asyncio.sleep(0)
            return legal[-1]

    bots = (Hasty, Awaiting, "steady")
    table = {"game": "auction", "seats": 3, "games": 2, "record": tmp_path / "out"}
    results = await asyncio.gather(*(play_bot(bot, server.url, **table) for bot in bots))
    for game_results in zip(*results, strict=True):
        assert sorted(result.seat for result in game_results) == [0, 1, 2]
        assert len({(r.table, r.winners, r.totals, r.record) for r in game_results}) == 1
    assert len(list((tmp_path / "out").iterdir())) == 2


async def test_each_game_has_a_new_bot_that_sees_each_event_once_across_cuts(server):
    bots = []

    class Witness(Hasty):
        def __init__(self):
            self.seen = []
            bots.append(self)

        async def saw(self, event):
            self.seen.append(event)
            if len(self.seen) == 20:
                relay.cut()

    async with Relay(server.port) as relay:
        results, _ = await duel(Witness, relay, games=2)
    for bot, result in zip(bots, results, strict=True):
        log = read_record(result.record.read_bytes()).log
        assert bot.seen == [item for item in log if isinstance(item, Event)]
        assert as_dict(bot.seen[-1])["event"] == "game_over"


async def test_a_bot_that_blocks_keeps_answering_pings(server, caplog):
    blocked, release = threading.Event(), threading.Event()

    class Ponderer(Hasty):
        def move(self, view, legal):
            blocked.set()
            release.wait()
            return legal[0]

    playing = asyncio.ensure_future(duel(Ponderer, server))
    await eventually(blocked.is_set)
    [table] = server.lobby.tables.values()
    for _ in range(3):
        for guest in table.clients:
            await (await guest._websocket.ping())
    release.set()
    [result], _ = await playing
    assert not result.forfeited
    assert not caplog.records


@pytest.mark.parametrize(
    ("mistake", "shown"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: sys.exit(3), "SystemExit"),
        (lambda: next(iter(())), "StopIteration"),
        (lambda: Bid(10_000), "returned Bid(amount=10000)"),
        (lambda: None, "returned None"),
    ],
)
async def test_a_failing_bot_is_shown_why_a_few_times_and_the_game_ends(
    server, caplog, mistake, shown
):
    class Clumsy(Bot):
        def move(self, view, legal):
            return mistake()

    [clumsy], [rival] = await duel(Clumsy, server)
    assert (clumsy.forfeited, rival.forfeited) == (True, False)
    assert sum(shown in record.getMessage() for record in caplog.records) == 3
    assert "returned" in shown or __file__ in caplog.text


async def test_a_bot_waits_out_a_pause_and_follows_a_rematch(server):
    anna = await arrive(server, r.Open(person(), "auction", 2, {"pace": 0, "first": 1}))
    playing = asyncio.create_task(play_bot(Hasty, server.url, table=anna.code.lower(), games=2))
    await anna.until(n.TableInfo, lambda table: table.seats[1])
    await anna.send(r.Start())
    await anna.until(n.Snapshot)
    for request in (r.Pause(), r.Auto(), r.Pause(False)):
        await anna.ask(request)
    await anna.until(n.TableInfo, lambda table: table.rematch)
    for request in (r.Rematch(person()), r.Auto()):
        await anna.send(request)
    assert [result.seat for result in await playing] == [1, 1]


async def test_a_cancelled_bot_gives_up_its_seat(server, home):
    waiting = asyncio.create_task(play_bot(Hasty, server.url, game="auction", seats=2))
    await eventually(lambda: list(home.glob("seats/*.json")))
    waiting.cancel()
    await eventually(lambda: not server.lobby.tables)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({}, "--table CODE"),
        ({"table": "ZZZZ", "new": True}, "--table CODE"),
        ({"table": "ZZZZ"}, "no table"),
        ({"table": "ZZZZ", "enter": "TZZZZ"}, "leave out --table"),
        ({"enter": "TZZZZ", "games": 2}, "The organiser chooses"),
        ({"game": "auction", "seats": 2, "bots": 2}, "0 to 1 bots"),
        ({"game": "auction", "seats": 7}, "2 to 6"),
        ({"game": "auction", "games": 0}, "1 game or more"),
        ({"game": "auction", "options": {"pase": 0}}, "did you mean pace"),
    ],
)
async def test_a_mistake_gets_a_plain_message(server, arguments, advice):
    with pytest.raises(MarketDayError, match=advice):
        await play_bot(Hasty, server.url, **arguments)


def bot_command(bot, server, *arguments):
    table = ["--game", "auction", "--seats", "2", "--json"]
    return subprocess.Popen(
        [*COMMAND, "bot", str(bot), server.url, *table, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def test_the_command_prints_only_json_and_a_killed_bot_gets_its_seat_back(marketday, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import os, pathlib, marketday\n"
        "class Mine(marketday.Bot):\n"
        "    def move(self, view, legal):\n"
        "        print('thinking')\n"
        "        once = pathlib.Path(__file__ + '.died')\n"
        "        if view.round == 3 and not once.exists():\n"
        "            once.touch()\n"
        "            os._exit(9)\n"
        "        return legal[0]\n"
    )
    with serving() as server:
        rival = bot_command("steady", server)
        bot_command(tmp_path / "mine.py", server).communicate()
        mine = bot_command(tmp_path / "mine.py", server, "--record", tmp_path / "out")
        lines = [json.loads(process.communicate()[0]) for process in (mine, rival)]
        history = [json.loads(line) for line in marketday("history", "--json").stdout.splitlines()]
        kill(server)
    assert (mine.returncode, rival.returncode) == (0, 0)
    assert list(lines[0]) == [
        "game",
        "table",
        "seat",
        "winners",
        "totals",
        "forfeited",
        "timed_out",
    ]
    assert lines[0] == lines[1] | {"seat": 1 - lines[1]["seat"]}
    [record], [game] = (tmp_path / "out").iterdir(), history
    assert game["totals"] == lines[0]["totals"]
    assert marketday("verify", record).returncode == 0
    with pytest.raises(MarketDayError, match="No server answers"):
        asyncio.run(play_bot("random", server.url, game="auction"))


async def test_a_note_is_in_the_bots_own_record_and_in_no_other(server, tmp_path, home):
    program = write_program(tmp_path / "p.py", "answer['note'] = 'secret ' + json.dumps(answer)")
    [mine], [rival] = await duel(program, server, record=tmp_path / "out")
    for move in load_record(mine.record).moves:
        noted = f"secret {json.dumps(as_dict(move.move))}" if move.seat == mine.seat else ""
        assert move.note == noted
    others = [rival.record, *home.glob("records/*/*"), *(tmp_path / "served").glob("server.db*")]
    assert not any(b"secret {" in path.read_bytes() for path in others)


async def test_files_of_one_name_keep_their_own_modules_in_one_program(server, tmp_path):
    for folder in ("old", "new"):
        write_bot(tmp_path / folder / "bot.py", "import model; self.note(model.NAME)")
        (tmp_path / folder / "model.py").write_text(f"NAME = {folder!r}")
    results = await duel(tmp_path / "old", server, tmp_path / "new" / "bot.py")
    notes = [{move.note for move in load_record(result.record).moves} for [result] in results]
    assert notes == [{"", "old"}, {"", "new"}]


async def test_a_factorys_bot_opens_a_table_and_keeps_its_company(server):
    table = {"game": "auction", "seats": 3, "new": True, "bots": 1, "games": 3}
    hosting = asyncio.create_task(play_bot(lambda: Hasty(), server.url, **table))
    await eventually(lambda: server.lobby.tables)
    [table] = server.lobby.tables.values()
    guest = await play_bot("random", server.url, table=table.setup.code, games=3)
    assert [result.table for result in await hosting] == [result.table for result in guest]
    assert len({load_record(result.record).names for result in guest}) == 1


async def test_a_program_that_hangs_forfeits_and_is_ended(server, tmp_path, caplog):
    pid = tmp_path / "pid"
    step = f"if not ask['first']: open({str(pid)!r}, 'w').write(str(os.getpid())); time.sleep(999)"
    table = {"game": "auction", "seats": 2, "bots": 1, "time_limit": 0.3, "options": {"pace": 0}}
    [result] = await play_bot(write_program(tmp_path / "p.py", step), server.url, **table)
    assert result.forfeited
    assert "time limit of 0.3 s" in caplog.text
    assert not is_running(int(pid.read_text()))


async def test_a_bot_that_is_stuck_in_one_game_plays_the_next(server, monkeypatch):
    for wait in ("_CATCH_UP_TIMEOUT", "_INTERRUPT_TIMEOUT"):
        monkeypatch.setattr(f"marketday.app.bots.player.{wait}", 0.05)
    release = threading.Event()

    class Stuck(Hasty):
        games = 0

        def move(self, view, legal):
            if view.cheques and len(legal) == 1 and not Stuck.games:
                Stuck.games += 1
                release.wait()
            return legal[0]

    table = {"game": "auction", "seats": 2, "bots": 1, "options": {"pace": 0, "clock": 60}}
    playing = asyncio.create_task(play_bot(Stuck, server.url, games=2, **table))
    await eventually(lambda: Stuck.games)
    await ServerClock(server).stay_awake(60)
    first, second = await playing
    release.set()
    assert (first.timed_out, first.forfeited, second.timed_out) == (1, False, 0)


async def test_seating_bots_raises_the_limit_on_open_files(server):
    resource = pytest.importorskip("resource")
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, hard))
    try:
        await duel(Hasty, server)
        assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 256
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


async def test_running_out_of_files_is_named(server, monkeypatch):
    async def connect(*arguments, **settings):
        raise OSError(errno.EMFILE, "Too many open files")

    monkeypatch.setattr(asyncio.get_running_loop(), "create_connection", connect)
    with pytest.raises(MarketDayError, match="ulimit -n"):
        await play_bot(Hasty, server.url, game="auction")


async def test_a_file_that_loops_is_started_again_once_the_clock_has_moved_for_it(server, tmp_path):
    saw = f"""
        def saw(self, event):
            if event.tag.name == "cheques_laid" and not os.path.exists({str(tmp_path / "once")!r}):
                os.mkdir({str(tmp_path / "once")!r})
                while True: time.sleep(1)
    """
    bot = write_bot(
        tmp_path / "b.py", "self.note(os.getpid()); return legal[-bool(view.bids[view.me])]", saw
    )
    table = {"game": "auction", "seats": 2, "bots": 1, "options": {"pace": 0, "clock": 60}}
    playing = asyncio.create_task(play_bot(bot, server.url, **table))
    await eventually((tmp_path / "once").exists)
    await ServerClock(server).stay_awake(60)
    [result] = await playing
    pids = {int(move.note) for move in load_record(result.record).moves if move.note}
    assert (result.timed_out > 0, result.forfeited, len(pids) > 1) == (True, False, True)
    assert not any(map(is_running, pids))


async def test_ask_repeats_a_live_move_with_its_random_numbers(server, tmp_path):
    move = "self.note((self.rng.random(), random.random()))\nreturn self.rng.choice(legal[:2])"
    bot = write_bot(tmp_path / "b.py", move)
    table = {"game": "auction", "seats": 2, "new": True, "bots": 1, "record": tmp_path / "r"}
    [result] = await play_bot(bot, server.url, **table)
    made = [move for move in load_record(result.record).moves if move.note][-1]
    record = read_record(result.record.read_bytes())
    for copy in (record, evolve(record, bot_seed=None)):
        answer = ask(one_bot(bot), copy, made.line)
        assert (answer.decision[:2], answer.warning) == ((made.move, made.note), "")


def test_without_a_value_in_the_deal_the_seed_comes_from_the_bots_own_copy(tmp_path):
    bot = one_bot(write_bot(tmp_path / "b.py", "self.note(self.rng.random())"))
    referee = deal_offline("auction", ["a", "b"], "secret", {"first": 0})
    referee.play(Turn(0, Bid(1)))
    shared = evolve(referee.record(), terms=evolve(referee.terms, table="ABCD"))
    own = read_record(with_notes(shared, 0, [], "mine").to_bytes())
    assert ask(bot, own, 3).decision.note == str(Random("mine").random())
    assert "does not hold this seat's random numbers" in ask(bot, shared, 3).warning
