"""`new-bot`, `ask` and `compare`, and their counterparts in Python."""

import json
import re
import shutil

import pytest

from marketday import Bot, MarketDayError, Simulation, as_dict, load_record, run_arena
from marketday_server.arena.runners.specs import split_command
from tests.support import command
from tests.support.arena import write_bot
from tests.support.command import refusal

no_workers = pytest.mark.usefixtures("no_workers")


@pytest.fixture
def compare(marketday):
    def compare(*arguments, workers=1):
        flags = ["--seed=1", "--workers", workers, "--json"]
        return json.loads(marketday("compare", "auction", *arguments, *flags).stdout)

    return compare


def ask(*arguments, env=None, **settings):
    """Run `ask` in a process of its own, which has the arena's hashes and so need not restart."""
    return command.marketday(
        "ask", *arguments, env={"PYTHONHASHSEED": "0"} | (env or {}), **settings
    )


@pytest.mark.parametrize("name", ["mine.py", "mine.js"])
@no_workers
def test_a_starter_plays_and_never_overwrites_a_file(marketday, tmp_path, name):
    if name.endswith("js") and not shutil.which("node"):
        pytest.skip("needs Node")
    file = tmp_path / name
    assert marketday("new-bot", file).returncode == 0
    bot = f"run:node '{file}'" if name.endswith("js") else file
    result = run_arena(
        "petshop", [bot, "steady"], games=1, seed=1, time_limit=60, record=tmp_path / "r"
    )
    assert (result.bots[0].name, result.bots[0].forfeits) == ("mine", 0)
    assert '"note": "Round 1: ' in next((tmp_path / "r").iterdir()).read_text("utf-8")
    assert "exists already" in refusal(marketday("new-bot", file))


@no_workers
def test_ask_repeats_a_move_in_the_state_that_the_bot_was_in(tmp_path):
    memory = """
        def __init__(self): self.seen, self.moves = 0, 0
        def saw(self, event): self.seen += 1
    """
    move = """
        self.moves += 1
        self.note((self.seen, self.moves, self.rng.random(), random.random(), *set("abcdefgh")))
        print('hm')
        if 'STOP' in os.environ: breakpoint()
        return self.rng.choice(legal[:3])
    """
    bot = write_bot(tmp_path / "b.py", move, memory)
    run_arena("auction", [bot, "steady"], games=2, workers=1, time_limit=60, record=tmp_path / "r")
    path = max((tmp_path / "r").iterdir())
    made = [move for move in load_record(path).moves if move.note][9]
    done = command.marketday("ask", bot, path, "--line", made.line, "--json")
    assert json.loads(done.stdout) == {"move": as_dict(made.move), "note": made.note}
    assert done.stderr == "hm\n"
    other = ask(write_bot(tmp_path / "c.py", "return legal[-1]"), path, "--line", made.line)
    assert other.stderr.startswith("The bot does not repeat the game: on line")
    typed = "p 'in seat', view.me\nc\n"
    done = ask(bot, path, "--line", made.line, typed=typed, env={"STOP": ""})
    assert f"('in seat', {made.seat})" in done.stdout
    assert f"b would play {made.move}" in done.stdout
    assert "Legal: Bid(amount=1), Bid(amount=2), " in ask(bot, path, "--line", 3).stdout
    with pytest.raises(MarketDayError, match="nearest are on line 3 and 5"):
        load_record(path).before(1)


@no_workers
def test_the_command_that_a_forfeit_prints_repeats_it_even_from_a_zip(marketday, tmp_path):
    move = "self.moves += 1\nassert self.moves < int(open('limit').read()), self.rng.random()"
    bot = write_bot(tmp_path / "packed" / "ana" / "mine.py", move, "moves = 0")
    bot.with_name("limit").write_text("4")
    write_bot(tmp_path / "packed" / "bo.py")
    shutil.make_archive(tmp_path / "class", "zip", tmp_path / "packed")
    flags = ["--games", 1, "--time-limit", 60]
    log = marketday("arena", "auction", "class.zip", *flags).stderr
    arguments = split_command(re.search("Ask it again: marketday ask (.*)", log)[1])
    again = ask(*arguments, cwd=tmp_path)
    assert re.search("AssertionError: .*", log)[0] == again.stderr.splitlines()[-1]


def test_a_verdict_does_not_depend_on_the_workers(compare):
    assert compare("random", "steady") == compare("random", "steady", workers=2)


@no_workers
def test_a_verdict_turns_round_with_the_bots(compare):
    verdicts = [compare(*bots)["verdict"] for bots in (("random", "steady"), ("steady", "random"))]
    assert verdicts == ["better", "worse"]


@no_workers
def test_two_copies_of_a_bot_that_draws_its_moves_score_exactly_even(compare, tmp_path):
    bot = write_bot(tmp_path / "b.py", "return random.choice([self.rng.choice(legal), legal[0]])")
    found = compare(bot, bot, "--seats", 3)
    assert (found["verdict"], found["share"]) == ("same", 0.5)


@no_workers
def test_a_match_from_python_takes_classes_and_gives_the_games_of_their_files(tmp_path):
    class Mine(Bot):
        def move(self, view, legal):
            return self.rng.choice(legal)

    file = write_bot(tmp_path / "b.py", "return self.rng.choice(legal)")
    results = [
        run_arena("auction", [bot, "random"], games=4, seed=1, workers=1, time_limit=60)
        for bot in (Mine, lambda: Mine(), file)
    ]
    assert [result.bots[0].name for result in results] == ["Mine", "bot", "b"]
    assert len({(result.moves, result.bots[0].mean_total) for result in results}) == 1


@no_workers
def test_a_record_is_stepped_through_with_its_true_cards(tmp_path):
    run_arena("petshop", ["steady", "steady"], games=1, seed=1, record=tmp_path / "r")
    record = load_record(next((tmp_path / "r").iterdir()))
    game = record.before(record.moves[5].line)
    for move in record.moves[5:]:
        game.play(move.seat, move.move)
    assert game.result == record.result is not None


def test_a_new_simulation_follows_its_seed_and_its_options():
    def start(seed):
        return Simulation.new("auction", 3, seed, options={"first": 2})

    assert start(1).view(0) == start(1).view(0) != start(2).view(0)
    assert (start(1).to_move, start(1).earlier_events[0].opener) == ((2,), 2)
    with pytest.raises(MarketDayError, match="2 to 6"):
        Simulation.new("auction", 9, 1)


@no_workers
def test_the_review_of_a_game_among_bots_gives_lines_that_ask_takes(
    marketday, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONHASHSEED", "0")
    run_arena("auction", ["random", "steady"], games=1, seed=1, record=tmp_path / "r")
    [record] = (tmp_path / "r").iterdir()
    review = marketday("review", record).stdout
    line = review.rpartition("  random: ")[2].split()[0].rstrip(",")
    asked = marketday("ask", "steady", record, "--line", line)
    assert asked.stdout.startswith(f"On line {line}, random ")
    assert "Up for auction: " in asked.stdout
    assert "What random saw: Up for auction: " in review
