import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from marketday_protocol.record import read_record
from marketday_server.packs import default_text
from tests.support.arena import write_bot
from tests.support.command import COMMAND, marketday, refusal

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and terminals")


def arena(*arguments, **settings):
    return marketday("arena", *arguments, "--workers", 1, **settings)


def test_json_stays_clean_while_a_bot_prints_and_each_game_is_recorded(tmp_path):
    write_bot(tmp_path / "chatty.py", "print('hmm'); os.write(1, b'aha')")
    (tmp_path / "p.toml").write_text(default_text("auction").replace("money = 60", "money = 99"))
    flags = ["--games", 5, "--seed", 3, "--pack", "p.toml", "--option", "challenges=true"]
    done = arena("auction", "chatty.py", "steady", *flags, "--record", "r", "--json", cwd=tmp_path)
    summary = json.loads(done.stdout)
    records = [read_record(path.read_bytes()) for path in (tmp_path / "r").iterdir()]
    assert summary["games"] == len(records) == 5
    assert summary["moves"] == sum(hasattr(item, "move") for r in records for item in r.log)
    assert [bot["name"] for bot in summary["bots"]] == ["chatty", "steady"]
    for bot in summary["bots"]:
        wins = [r.terms.seats[seat] for r in records for seat in r.result.winners]
        assert bot["low"] <= bot["win_rate"] == wins.count(bot["name"]) / 5 <= bot["high"]
    assert {(r.terms.pack.start_money, r.terms.options["challenges"]) for r in records} == {(99, 1)}
    assert set(done.stderr.replace("aha", "").split()) == {"hmm"}


def test_a_round_robin_shows_ratings_and_a_forfeit_once_with_its_record(tmp_path):
    write_bot(tmp_path / "Søren.py", "raise ValueError('\\x1b[2J oops')")
    bots = ("random", "Søren.py", "steady")
    done = arena("auction", *bots, "--seats", 2, "--games", 12, "--seed", 1, cwd=tmp_path)
    heading, *rows = done.stdout.splitlines()[2:]
    assert done.returncode == 0
    assert re.search("Wins +95% interval +Rating +Mean total +ms a move +Forfeits", heading)
    assert [(row.split()[0], row.split()[-1]) for row in rows] == [
        ("steady", "0"),
        ("random", "0"),
        ("Søren", "8"),
    ]
    assert done.stderr.count("Traceback") == 1
    assert "ValueError: [2J oops" in done.stderr
    path = Path(done.stderr.partition("marketday replay ")[2].strip().strip('"'))
    assert marketday("verify", path).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nobody.py"], "no file"),
        (["random", "--record", __file__], "Cannot save records"),
        (["random", "--workers", 0], "Set --workers"),
    ],
)
def test_a_mistake_gets_one_line(arguments, message):
    [line] = refusal(marketday("arena", "auction", "random", *arguments)).splitlines()
    assert message in line


@posix_only
def test_ctrl_c_stops_the_workers_and_shows_the_games_so_far(tmp_path):
    move = """
        if view.round == 1 and not view.bids[view.seat]:
            Mine.games += 1
        if Mine.games == 4:
            print(os.getpid())
            time.sleep(100)
    """
    bot = write_bot(tmp_path / "b.py", move, "games = 0")
    command = [*COMMAND, "arena", "auction", bot, "steady", "--workers=1", "--time-limit=0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--record", tmp_path / "r"], **pipes) as process:
        worker = int(process.stderr.readline())
        wait_for(lambda: any((tmp_path / "r").glob("*.jsonl")))
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=50)
    assert (process.returncode, err) == (130, "")
    assert re.search("stopped after [123] of 200 games", out)
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def wait_for(condition):
    while not condition():
        time.sleep(0.01)


@posix_only
def test_a_terminal_gets_a_progress_bar():
    screen, terminal = os.openpty()
    command = [*COMMAND, "arena", "auction", "random", "random", "--games=3", "--workers=1"]
    env = os.environ | {"TERM": "xterm"}
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, env=env, check=True)
    assert b"3/3" in os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
