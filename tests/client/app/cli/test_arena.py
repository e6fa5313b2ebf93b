import csv
import json
import os
import re
import select
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from marketday_protocol.record import read_record
from marketday_server.engine.packs import default_text
from tests.support.arena import is_running, wait_for, write_bot, write_program
from tests.support.command import COMMAND, refusal

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and terminals")


@pytest.fixture
def arena(marketday, no_workers):
    return lambda *arguments: marketday("arena", *arguments, "--workers", 1)


def test_json_stays_clean_while_a_bot_prints_and_each_game_is_recorded(marketday, tmp_path):
    write_bot(tmp_path / "chatty.py", "print('hmm'); os.write(1, b'aha')")
    (tmp_path / "p.toml").write_text(default_text("auction").replace("money = 60", "money = 99"))
    flags = ["--games", 5, "--seed", 3, "--pack", "p.toml", "--option", "challenges=true"]
    flags += ["--record", "r", "--json", "--workers", 1]
    done = marketday("arena", "auction", "chatty.py", "steady", *flags)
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


def test_a_round_robin_shows_ratings_and_a_forfeit_once_with_its_record(arena, marketday, tmp_path):
    write_bot(tmp_path / "Søren.py", "raise ValueError('\\x1b[2J oops')")
    bots = ("random", "Søren.py", "steady")
    done = arena("auction", *bots, "--seats", 2, "--games", 12, "--seed", 1)
    heading, *rows = done.stdout.splitlines()[2:6]
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "Søren forfeited every game.")
    assert re.search(r"1 steady +\d-\d +4-0", done.stdout)
    assert re.search("Wins +95% interval +Rating +Mean total +ms a move +Forfeits", heading)
    assert [(row.split()[0], row.split()[-1]) for row in rows] == [
        ("steady", "0"),
        ("random", "0"),
        ("Søren", "8"),
    ]
    assert done.stderr.count("Traceback") == 1
    assert "ValueError: [2J oops" in done.stderr
    path = Path(done.stderr.partition("marketday replay ")[2].splitlines()[0].strip("'\""))
    assert marketday("verify", path).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nobody.py"], "no file"),
        (["random", "--record", __file__], "Cannot save records"),
        (["random", "--csv", "."], "give --csv a file"),
        (["random", "--csv", "a.csv", "--standings", "./a.csv"], "a file each"),
        (["run:no-such-program x"], 'no program "no-such-program"'),
        (["random", "--workers", 0], "Set --workers"),
    ],
)
def test_a_mistake_gets_one_line(marketday, arguments, message):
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
    assert (process.returncode, err.strip()) == (130, "")
    assert re.search("stopped after [123] of 200 games", out)
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


@posix_only
def test_a_terminal_gets_a_progress_bar():
    screen, terminal = os.openpty()
    command = [*COMMAND, "arena", "auction", "random", "random", "--games=3", "--workers=1"]
    env = os.environ | {"TERM": "xterm"}
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, env=env, check=True)
    shown = b""
    while b"3/3" not in shown and select.select([screen], [], [], 10)[0]:
        shown += os.read(screen, 65536)
    assert b"3/3" in shown
    os.close(screen)
    os.close(terminal)


def test_everything_that_was_handed_in_is_a_row_of_the_marks(arena, tmp_path):
    folder = tmp_path / "class"
    trained = "assert open('weights.json').read() == '[1]'"
    for bot in ("bo/bot.py", "bodil/mybot/bot.py", "../packed/eva/mine.py"):
        write_bot(folder / bot, trained).with_name("weights.json").write_text("[1]")
    shutil.make_archive(folder / "eva", "zip", tmp_path / "packed")
    (folder / "broken.py").write_text("import nowhere")
    (folder / "empty").mkdir()
    (folder / "task.pdf").touch()
    (folder / "marks.csv").write_text("An earlier run's marks are no submission.")
    flags = ["--games", 3, "--time-limit", 60, "--standings", "class/marks.csv"]
    assert arena("auction", "class", *flags).returncode == 0
    header, *rows = csv.reader((folder / "marks.csv").read_text("utf-8-sig").splitlines())
    assert header == ["rank", "bot", "games", "wins", "win_rate", "forfeits", "error"]
    played = sorted((name, games, forfeits) for _, name, games, _, _, forfeits, _ in rows[:3])
    assert played == [(name, "3", "0") for name in ("bo", "bodil", "eva")]
    assert [row[:3] for row in rows[3:]] == [["", n, "0"] for n in ("broken", "empty", "task")]
    for row, reason in zip(rows[3:], ("nowhere", "is empty", "is no bot"), strict=True):
        assert reason in row[-1]


def test_a_file_that_starts_itself_is_stopped_and_told_why(tmp_path):
    bot = write_bot(tmp_path / "b.py")
    call = "import marketday\nmarketday.run_arena('auction', [__file__, 'steady'], time_limit=60)"
    bot.write_text(bot.read_text() + call)
    done = subprocess.run([sys.executable, bot], capture_output=True, text=True, check=False)
    assert re.search(r"line 8 of b\.py: .* starts itself .*__main__", done.stderr)
    assert "--time-limit" not in done.stderr


def test_where_the_winners_total_swamps_the_rest_the_table_gives_the_mean_place(arena):
    arguments = ("petshop", "steady", "random", "--games", 10, "--seed", 1)
    heading, best, _ = arena(*arguments).stdout.splitlines()[2:5]
    steady = json.loads(arena(*arguments, "--json").stdout)["bots"][0]
    assert steady["mean_place"] == pytest.approx(2 - steady["win_rate"])
    assert re.search("interval +Mean place +ms a move", heading)
    assert best.split()[-2] == f"{steady['mean_place']:.2f}"


def test_copies_of_a_bot_share_a_row_that_is_ranked_by_its_wins_a_seat(arena):
    flags = ["--games", 24, "--seed", 1]
    table = arena("auction", *["gentle"] * 5, "steady", *flags).stdout
    summary = json.loads(arena("auction", *["gentle"] * 5, "steady", *flags, "--json").stdout)
    *gentle, steady = (bot["win_rate"] for bot in summary["bots"])
    assert sum(gentle) > steady
    assert re.findall(r"(?m)^(\w+(?: \(.*\))?) +([\d.]+%)", table) == [
        ("steady", f"{steady:.1%}"),
        ("gentle (5 copies)", f"{sum(gentle) / 5:.1%}"),
    ]


@pytest.mark.parametrize(
    ("bots", "remark"),
    [
        (["steady", "steady"], None),
        (["steady", "broken.py"], None),
        (["a.py", "twin.py"], "are the same program."),
        (["first.py", "alike.py"], "they scored the same on every deal."),
        (["a.py", "first.py"], "apart: raise --games."),
    ],
)
def test_more_games_are_advised_only_where_they_can_help(arena, tmp_path, bots, remark):
    moves = dict.fromkeys(["a", "twin"], "return self.rng.choice(legal[:2])")
    for name, move in (moves | {"broken": "1 / 0", "first": "", "alike": "pass"}).items():
        write_bot(tmp_path / f"{name}.py", move)
    table = arena("auction", *bots, "--games", 6, "--seed", 1, "--time-limit", 60)
    _, _, *remarks = table.stdout.strip().split("\n\n")
    assert [text[-len(remark or "") :] for text in remarks] == [remark] * bool(remark)


def test_a_folders_entries_are_named_and_one_that_does_not_load_is_listed(arena, tmp_path):
    folder = tmp_path / "class"
    write_bot(folder / "=1+1.py")
    write_bot(folder / "ana" / "bot.py", "return legal[-1]")
    command = write_program(folder / "bo" / "play.py").replace(str(folder / "bo") + os.sep, "")
    (folder / "bo" / "run.txt").write_text(command.removeprefix("run:") + "\r\n", "utf-16")
    (folder / "broken.py").write_text("import nowhere")
    (folder / "._ana.py").write_bytes(b"\0\5")
    (folder / "gone").mkdir()
    (folder / "gone" / "run.txt").write_text("no-such-program")
    done = arena(
        "auction", folder, "--seats", 2, "--games", 6, "--json", "--csv", tmp_path / "r.csv"
    )
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["leader_is_clear"]) == (0, False)
    assert [(bot["name"], bot["games"], bot["forfeits"]) for bot in summary["bots"]] == [
        (name, 4, 0) for name in ("=1+1", "ana", "bo")
    ]
    assert sorted(bot["rank"] for bot in summary["bots"]) == [1, 2, 3]
    broken, gone = summary["skipped"]
    assert (broken["name"], gone["name"]) == ("broken", "gone")
    assert "nowhere" in broken["error"]
    assert "no-such-program" in gone["error"]
    rows = list(csv.DictReader((tmp_path / "r.csv").read_text().splitlines()))
    assert len(rows) == 12
    assert (
        sum(float(r["win"]) for r in rows if r["bot"] == "'=1+1")
        == 4 * summary["bots"][0]["win_rate"]
    )


@posix_only
def test_a_killed_arena_leaves_no_process_behind(tmp_path):
    stuck = """
        import subprocess
        child = subprocess.Popen(["sleep", "999"])
        print(os.getppid(), os.getpid(), child.pid, file=sys.stderr, flush=True)
        sum(range(10**15))
    """
    command = [*COMMAND, "arena", "auction", write_program(tmp_path / "b.py", stuck), "random"]
    with subprocess.Popen(
        [*command, "--workers=1", "--time-limit=0"], stderr=subprocess.PIPE
    ) as process:
        pids = list(map(int, process.stderr.readline().split()))
        assert [is_running(pid) for pid in pids] == [True] * 3
        process.kill()
    wait_for(lambda: not any(map(is_running, pids)))


def test_a_bot_that_played_no_game_has_no_rank_in_the_marks(arena, tmp_path):
    done = arena("auction", *["random"] * 3, "--seats", 2, "--games", 1, "--standings", "m.csv")
    rows = list(csv.DictReader((tmp_path / "m.csv").read_text().splitlines()))
    assert done.returncode == 0
    assert [(row["rank"], row["games"]) for row in rows] == [("1", "1"), ("2", "1"), ("", "0")]
    assert [row["error"] for row in rows] == ["", "", "The games were too few for it to play."]
