"""The example bots, and the code in the manual's pages for bot authors."""

import asyncio
import re
import runpy
import shutil
from pathlib import Path

import attrs
import pytest

from marketday import auction, petshop, play_bot, run_arena
from marketday.rl import feature_names
from tests.support.server import running

pytestmark = pytest.mark.usefixtures("no_workers")
ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def code(name, containing):
    blocks = re.findall(r"```python\n(.*?)```", page(name), re.DOTALL)
    [block] = [block for block in blocks if containing in block]
    return block


def results(*bots, game="auction", **settings):
    found = run_arena(game, bots, seed=1, time_limit=60, workers=1, **settings).bots
    assert [bot.forfeits for bot in found] == [0] * len(bots)
    return found


def test_the_ten_line_bot_beats_random():
    assert results(EXAMPLES / "thrifty.py", "random", games=20)[0].low > 0.5


def test_the_card_counter_beats_random():
    assert results(EXAMPLES / "card_counter.py", "random", game="petshop", games=30)[0].low > 0.5


def test_the_monte_carlo_bot_beats_steady():
    mine, steady = results(EXAMPLES / "monte_carlo.py", "steady", games=2)
    assert mine.mean_total > steady.mean_total


async def test_a_policy_learns_and_then_sits_at_a_live_table(tmp_path, monkeypatch):
    bot = shutil.copy(EXAMPLES / "policy.py", tmp_path)
    monkeypatch.setattr("sys.argv", [bot, "250"])
    runpy.run_path(bot, run_name="__main__")
    assert results(bot, *["random"] * 3, games=60)[0].low > 0.25
    async with running(tmp_path) as server:
        seats = (play_bot(b, server.url, game="auction", seats=2) for b in (str(bot), "random"))
        [mine], _ = await asyncio.gather(*seats)
    assert not mine.forfeited


@pytest.mark.parametrize(
    ("game", "bots"),
    [
        ("auction", {"Hasty": "bots.md", "Dreamer": "bots.md", "Untrained": "training.md"}),
        ("petshop", {"Hasty": "bots.md", "Copycat": "bots.md"}),
    ],
)
def test_the_manuals_bots_play(tmp_path, game, bots):
    for name, source in bots.items():
        (tmp_path / f"{name}.py").write_text(code(source, f"class {name}"))
    found = results(*(tmp_path / f"{name}.py" for name in bots), "steady", game=game, games=1)
    assert sum(bot.win_rate for bot in found) == 1


async def test_the_manuals_program_seats_two_bots(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mybot.py").write_text(code("bots.md", "class Hasty"))
    async with running(tmp_path) as server:
        program = code("bots.md", "import play_bot").replace("localhost", server.url)
        await asyncio.to_thread(exec, program, {})
    assert sorted(line[0] for line in capsys.readouterr().out.splitlines()) == ["0", "1"]


def test_the_manuals_match_and_record_are_read_from_python(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mybot.py").write_text(code("bots.md", "class Hasty"))
    exec(code("bots.md", "load_record"), {})
    assert re.fullmatch(
        r"[\d.]+\n\w+\(.*\) and steady would play \w+\(.*\)\n", capsys.readouterr().out
    )


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_the_javascript_bot_beats_random():
    assert results(f"run:node '{EXAMPLES / 'thrifty.js'}'", "random", games=40)[0].low > 0.5


@pytest.mark.parametrize("game", ["auction", "petshop"])
def test_the_manual_explains_every_feature(game):
    own = re.compile(r"^(seat\+\d|customer|next\d)\.")
    kinds = {own.sub("", name).partition(".")[0] for name in feature_names(game)}
    assert [kind for kind in kinds if not re.search(f"`{kind}[`.]", page("training.md"))] == []


def test_the_manuals_gymnasium_loop_runs(capsys):
    exec(code("training.md", "action_masks"), {})
    assert re.fullmatch(r"[\d.]+ \d+\n", capsys.readouterr().out)


def test_the_manuals_training_loop_runs(capsys):
    exec(code("training.md", "agent_iter"), {})
    assert re.fullmatch(r"(player_[01] [\d.]+ \d+\n){2}", capsys.readouterr().out)


@pytest.mark.parametrize("view", [auction.AuctionView, petshop.PetShopView])
def test_the_manual_names_every_field_of_a_view(view):
    assert [f.name for f in attrs.fields(view) if f"`{f.name}`" not in page("bots.md")] == []


def test_the_manual_gives_each_move_and_event_the_fields_that_it_has():
    classes = vars(auction) | vars(petshop)
    calls = [
        call for call in re.findall(r"`(\w+)\((.*?)\)`", page("bots.md")) if call[0] in classes
    ]
    assert len(calls) > 20
    assert calls == [(name, ", ".join(attrs.fields_dict(classes[name]))) for name, _ in calls]
