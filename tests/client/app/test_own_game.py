"""A game in a file gets the server, the arena and the commands, with no edit to Market Day."""

import asyncio
import json
import os
import re

import pytest
from websockets.asyncio.client import connect

from marketday import Simulation, play_bot, run_arena
from marketday.app.services import LocalServices
from marketday.link.address import Address
from marketday.link.events import DealCheck, Finished, Step
from marketday.link.join_options import JoinOptions
from marketday.link.session import Session
from marketday.link.store import Store
from marketday.presenter.joining import destinations
from marketday.presenter.joining.finder import Finder
from marketday_protocol import codec
from marketday_protocol.errors import Code, MarketDayError
from marketday_protocol.games import GAME_FILES, GAMES, named_game
from marketday_protocol.model import Abandon, Undo, Undone
from marketday_protocol.notices import Refused
from marketday_protocol.requests import Open, Player
from marketday_protocol.tournaments import Organise
from marketday_server.engine.packs import default_text
from tests.support.command import COMMAND, marketday, refusal
from tests.support.own_games import game_file
from tests.support.server import kill, running, serving
from tests.support.sessions import against_a_bot, my_turn, play_on, two_people, until
from tests.support.tournaments import Event, hurry

POINTS = "view.points[winner] + view.target"


def loaded(folder, shape="starter", edits=None):
    return named_game(game_file(folder, shape, edits)).name


def serving_with(file, **options):
    return serving(command=[*COMMAND, "--game-file", str(file)], **options)


@pytest.fixture
def forget_in_children(monkeypatch):
    """Return a function after which the processes that the test starts know no game file."""
    return lambda: monkeypatch.setenv(GAME_FILES, "")


# Away from a table


def test_the_arena_takes_a_path_and_a_bot_imports_the_types(tmp_path, forget_in_children):
    file, bot = game_file(tmp_path, "lowball"), tmp_path / "low.py"
    bot.write_text(
        f"from marketday import Bot\nfrom {file.stem} import Choose\n"
        "class Low(Bot):\n    def move(self, view, legal): return Choose(1)\n"
    )
    script = tmp_path / "high.py"
    script.write_text(
        "import json, sys\n"
        "for line in sys.stdin: print(json.dumps(json.loads(line)['legal'][-1]), flush=True)\n"
    )
    high = f'run:"{COMMAND[0]}" "{script}"'
    result = run_arena(file, [bot, high], games=2, workers=1, record=tmp_path / "records")
    assert [(each.win_rate, each.mean_total) for each in result.bots] == [(1, 3), (0, 24)]

    forget_in_children()
    record = next((tmp_path / "records").iterdir())
    assert "--game-file FILE" in refusal(marketday("verify", record))
    assert "Won by low." in marketday("--game-file", file, "verify", record).stdout
    assert "All show." in marketday("--game-file", file, "replay", "--plain", record).stdout


def test_a_cluster_is_refused_since_code_never_travels(tmp_path):
    with pytest.raises(MarketDayError, match="never sent to another computer"):
        run_arena(game_file(tmp_path), ["random"] * 2, scheduler="tcp://127.0.0.1:1")


def test_a_variant_plays_with_a_pack_of_its_base_game(tmp_path):
    pack = tmp_path / "rich.toml"
    pack.write_text(re.sub(r"start_money = \d+", "start_money = 99", default_text("auction")))
    game = Simulation.new(game_file(tmp_path, "half_back"), 2, 1, pack=pack, options={"first": 0})
    for seat, amount in enumerate((11, 20)):
        game.play(seat, next(m for m in game.legal(seat) if getattr(m, "amount", 0) == amount))
    game.play(0, next(move for move in game.legal(0) if move.tag.name == "pass"))
    assert game.view(None).money == (99 - 11 + 5, 99 - 20)


def test_an_installed_game_needs_no_flag(tmp_path):
    file, info = game_file(tmp_path, "nim"), tmp_path / "sticks-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: sticks\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        f"[marketday.games]\nbroken = nowhere:GAME\nnim = {file.stem}:GAME\n"
    )
    env = {"PYTHONPATH": os.fspath(tmp_path)}
    result = marketday("arena", file.stem, "random", "random", "--games", 2, env=env)
    assert result.stdout.startswith(f"{file.stem}, 2 seats, 2 games")


# At a table


async def test_a_solo_server_learns_of_the_game_and_seats_as_many_as_it_takes(tmp_path):
    request = JoinOptions(solo=True, game=loaded(tmp_path, "nim"), options={"pace": 0})
    hosted = await LocalServices().solo()
    try:
        results = await play_bot(
            "random", hosted.address.url, game=request.game, bots=1, options=request.options
        )
    finally:
        await hosted.stop()
    assert len(results) == 1
    assert request.request(Player("Ana")).seats == 2


def test_the_command_to_come_back_names_the_game_file(tmp_path):
    file = game_file(tmp_path, "nim")
    left = marketday("play", file, "--plain", "--name", "Ana", typed="quit\n")
    assert re.search(f"run: marketday --game-file .*{file.name}.? play", left.stdout)


async def test_a_server_that_runs_without_the_game_says_what_to_do(tmp_path):
    with serving() as server, pytest.raises(MarketDayError, match=r"started without.*--game-file"):
        await against_a_bot(Address(server.url), loaded(tmp_path))


async def test_a_name_from_the_wire_is_never_a_path(server, tmp_path):
    with pytest.raises(MarketDayError):
        await against_a_bot(server.address, str(file := game_file(tmp_path)))
    assert file.stem not in GAMES


async def test_a_move_is_undone_and_a_game_abandoned(server, tmp_path):
    anna, bo = await two_people(server.address, game=loaded(tmp_path))
    hand = anna.game.view.hand
    anna.play(anna.prompt.legal[0], anna.prompt.id)
    anna.play(Undo())
    await until(anna, Step, lambda step: Undone(0, 1) in step.events)
    assert anna.game.view.hand == hand
    for session in (anna, bo):
        session.play(Abandon())
    assert (await until(bo, Finished)).result.winners == ()
    await asyncio.gather(anna.close(), bo.close())


async def test_a_game_outlasts_a_kill_and_a_restart_without_its_file(tmp_path, forget_in_children):
    game = named_game(file := game_file(tmp_path)).name
    forget_in_children()
    with serving_with(file) as server:
        anna = await against_a_bot(Address(server.url), game)
        await my_turn(anna)
        await play_on(anna, lambda step: step.view.round == 3)
        ticket, view = anna.ticket, anna.game.view
        await anna.close()
    with serving() as server:
        with pytest.raises(MarketDayError, match="--game-file FILE"):
            await Session.open(Address(server.url), ticket)
        log = kill(server)[1]
    assert "--game-file FILE" in log
    assert "damaged" not in log
    with serving_with(file) as server:
        anna = await Session.open(Address(server.url), ticket)
        assert (await my_turn(anna)).view == view
        assert (await play_on(anna)).deal == DealCheck.FAIR
        await anna.close()
    assert "--game-file FILE" in marketday("history").stderr
    assert "Anna" in marketday("--game-file", file, "history").stdout


async def test_a_json_client_plays_to_the_end(server, tmp_path):
    game, moves = loaded(tmp_path, "lowball"), 0
    table = {"game": game, "seats": 2, "bots": ["random"], "options": {"pace": 0}}
    async with connect(server.url, subprotocols=[codec.JSON], proxy=None) as link:
        await link.send(json.dumps({"type": "hello"}))
        await link.send(json.dumps({"type": "open", "player": {"name": "Js"}, **table}))
        while (notice := json.loads(await link.recv()))["type"] != "ended":
            assert notice["type"] != "refused", notice
            if prompt := notice.get("prompt"):
                moves += 1
                play = {"move": {"move": "choose", "number": 1}, "prompt": prompt["id"]}
                await link.send(json.dumps({"type": "play", **play}))
    assert moves == 3


async def test_a_tournament_is_won_by_the_lowest(server, tmp_path, monkeypatch):
    hurry(monkeypatch)
    async with Event(server.address) as event:
        game = loaded(tmp_path, "lowball")
        event.organiser = await event.join(Organise("", game, 2, 2, {"pace": 0}, starts_at=2))
        event.code = event.organiser.tournament.tournament
        high, low = await event.enter("High"), await event.enter("Low")

        async def choose(session, at):
            async for _event in session:
                if prompt := session.prompt:
                    session.play(prompt.legal[at], prompt.id)

        await asyncio.gather(choose(high, -1), choose(low, 0))
        standings, _games = await event.outcome()
    assert (standings["Low"].rank, standings["Low"].wins) == (1, 2)


# A terminal that lacks the game


async def test_a_terminal_sees_the_table_and_is_given_the_link_and_no_seat(
    tmp_path, monkeypatch, forget_in_children
):
    game = loaded(tmp_path)
    with serving() as server:
        address = Address(server.url)
        anna = await Session.open(address, Open(Player("Anna", True), game, 2))
        async with Event(address) as event:
            organiser = await event.join(Organise("", game, 2, 2, {}))
            forget_in_children()
            for code in (anna.table.table, organiser.tournament.tournament):
                told = await asyncio.to_thread(marketday, "join", server.url, "--table", code)
                assert f"http://127.0.0.1:{server.port}/t/{code}" in refusal(told)
            assert not organiser.tournament.entrants
        await anna.close()
        monkeypatch.delitem(GAMES._specs, game)
        host = await Finder(JoinOptions(), LocalServices(), Store(), None).look_at(address)
    assert host.tables[0].seats[1] is None
    listed = destinations.at_server(host, JoinOptions(), ())
    assert [each.kind for each in listed if game in each.label] == ["enter", "join"]


# A fault in the author's rules


FAULTS = {
    "an exception": {POINTS: "1 // 0"},
    "a dead end": {
        "in state.hidden.hands[seat]]": "in state.hidden.hands[seat]][: 2 - state.public.round]"
    },
    "a value that cannot be sent": {"RoundWon(winner, best))": "RoundWon(winner, {best}))"},
}


@pytest.mark.parametrize("first", [0, 1], ids=["in a bot's move", "in a person's move"])
@pytest.mark.parametrize("fault", FAULTS)
async def test_a_fault_stops_only_its_own_table(tmp_path, caplog, fault, first):
    game = loaded(tmp_path, edits=FAULTS[fault])
    async with running(tmp_path) as server:
        other = await against_a_bot(server.address, name="Bo")
        anna = await Session.open(
            server.address,
            Open(Player("Anna", True), game, 2, {"pace": 0, "first": first}, ("random",)),
        )
        await my_turn(anna)
        anna.play(anna.prompt.legal[0], anna.prompt.id)
        told = await until(anna, Refused)
        assert told.code == Code.RULES_FAILED
        if fault == "an exception":
            assert f"ZeroDivisionError in {game}.py, line" in told.text
            assert "1 // 0" in caplog.text
        await my_turn(other)
        await play_on(other)
        await asyncio.gather(anna.close(), other.close())
    async with running(tmp_path) as server:
        assert [table.game.referee.step for table in server.lobby.tables.values()] == [1]


async def test_a_fault_in_the_deal_is_told_and_the_server_starts_again(tmp_path):
    game = loaded(tmp_path, edits={"target=hidden.targets[0]": "target=hidden.targets[9]"})
    async with running(tmp_path) as server:
        anna = await against_a_bot(server.address, game)
        assert "IndexError" in (await until(anna, Refused)).text
        await anna.close()
    async with running(tmp_path) as server:
        assert not server.lobby.tables
        assert server.lobby.resources.journal.read.open_tables()


async def test_a_move_that_changes_another_seat_s_open_choices_is_refused(server, tmp_path):
    edits = {"map(Choose, NUMBERS)": "(Choose(n) for n in NUMBERS if n not in state.hidden)"}
    anna, bo = await two_people(server.address, game=loaded(tmp_path, "lowball", edits))
    anna.play(anna.prompt.legal[0], anna.prompt.id)
    answer = await until(anna, Refused | Step)
    await asyncio.gather(anna.close(), bo.close())
    assert isinstance(answer, Refused)
    assert answer.code == Code.RULES_FAILED


async def test_a_house_bot_moves_though_no_worker_can_be_asked(server, tmp_path, caplog):
    edits = {"def play(": 'Take.__qualname__ = "make.<locals>.Take"\n\n\ndef play('}
    anna = await against_a_bot(server.address, loaded(tmp_path, "nim", edits), first=1)
    await my_turn(anna)
    await anna.close()
    assert "went on without it" in caplog.text


async def test_a_house_bot_moves_though_its_worker_has_other_rules(server, tmp_path):
    game = named_game(file := game_file(tmp_path, "nim")).name
    file.write_text(file.read_text().replace("(1, 2, 3)", "(1, 13)"))
    anna = await against_a_bot(server.address, game, first=1)
    await my_turn(anna)
    await anna.close()


async def test_a_tournament_deals_again_after_a_fault_and_keeps_no_table_for_it(
    server, tmp_path, monkeypatch
):
    hurry(monkeypatch)
    edits = {
        "def play(": "DIVISORS = [1, 0, 0]\n\n\ndef play(",
        "left=13": "left=13 // (DIVISORS.pop() if DIVISORS else 1)",
    }
    async with Event(server.address) as event:
        game = loaded(tmp_path, "nim", edits)
        event.organiser = await event.join(Organise("", game, 2, 1, {"pace": 0}, starts_at=2))
        event.code = event.organiser.tournament.tournament
        for name in ("Ada", "Bo"):
            event.playing(await event.enter(name))
        await event.outcome()
    assert not server.lobby.resources.journal.read.open_tables()
