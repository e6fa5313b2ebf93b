import json

import pytest

from marketday import as_dict, load_record
from marketday_protocol.bot_runner import BotFailure
from marketday_protocol.games.auction import Bid
from marketday_server.arena.runners import runner
from tests.support.arena import forfeits, is_running, play, wait_for, write_program


@pytest.mark.parametrize("game", ["auction", "petshop"])
def test_a_program_is_sent_what_a_python_bot_gets(tmp_path, game):
    diary = tmp_path / "diary"
    step = f"print(os.getpid(), line, end='', file=open({str(diary)!r}, 'a'))"
    program = write_program(tmp_path / "p.py", step + "; answer['note'] = 'Søren'")
    games = play(program, "steady", game=game, games=2, records=True)
    pids, lines = zip(*(line.split(" ", 1) for line in diary.read_text().splitlines()), strict=True)
    asks, seeds = map(json.loads, lines), set()
    for report in games:
        (tmp_path / "r").write_bytes(report.record)
        record, seat, told = load_record(tmp_path / "r"), report.result.lineup.index(0), 0
        for move in [move for move in record.moves if move.seat == seat]:
            ask, position = next(asks), record.before(move.line)
            seeds.add(ask.pop("seed"))
            assert ask == {
                "first": told == 0,
                "events": as_dict(position.earlier_events[told:]),
                "view": as_dict(position.view(seat)),
                "legal": as_dict(position.legal(seat)),
            }
            assert move.note == "Søren"
            told = len(position.earlier_events)
    assert (len(set(pids)), len(seeds)) == (1, 2)


def test_an_answer_may_have_any_order_of_keys_and_line_ending(tmp_path, ask):
    line = b'\xef\xbb\xbf{"note": null, "amount": 2, "move": "bid"}\r\n\r\n'
    step = f"os.write(1, {line!r}); continue"
    assert ask(write_program(tmp_path / "p.py", step)).move == Bid(2)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("sys.exit(3)", r"ended its process \(exit code 3\)"),
        ("print('thinking\\x1b')", "wrote `thinking`, which is not a JSON object"),
        ("answer['amount'] = 999", 'legal moves were {"move": "bid", "amount": 1}'),
        ("answer['amount'] = True", "legal moves were"),
        ("answer = {'move': 'bids', 'low': 1, 'high': 60}", "legal moves were"),
        ("answer['note'] = 5", "note is not a string"),
        ("os.write(1, (json.dumps(answer) + '\\nmore\\n').encode())", "`more.*` after its answer"),
        ("while True: os.write(1, b'x' * 99999)", "a line of more than 1 MiB"),
    ],
)
def test_a_program_that_misbehaves_is_told_the_cause(tmp_path, ask, step, cause):
    with pytest.raises(BotFailure, match=cause):
        ask(write_program(tmp_path / "p.py", step))


@pytest.mark.parametrize("step", ["time.sleep(999)", "while True: print()"])
def test_a_program_that_never_answers_runs_out_of_time(tmp_path, ask, step, monkeypatch):
    monkeypatch.setattr(runner, "LEAST_TIME_TO_START", 0)
    with pytest.raises(BotFailure) as failure:
        ask(write_program(tmp_path / "p.py", step), time_limit=0.2)
    assert failure.value.timed_out


def test_after_a_crash_its_children_are_gone_and_the_next_game_has_a_new_process(tmp_path):
    pid = tmp_path / "pid"
    step = f"""
        if not os.path.exists({str(pid)!r}):
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(999)"])
            open({str(pid)!r}, "w").write(str(child.pid))
            os._exit(4)
    """
    games = play(write_program(tmp_path / "p.py", step, "import subprocess"), "random", games=2)
    assert [len(game.forfeits) for game in games] == [1, 0]
    assert "exit code 4" in forfeits(games)[0].reason
    wait_for(lambda: not is_running(int(pid.read_text())))
