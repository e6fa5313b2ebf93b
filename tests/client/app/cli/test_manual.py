"""`marketday manual`, and the starters that point to it."""

import re

import attrs
import pytest

from marketday_protocol.games import OWN_GAMES
from marketday_protocol.model import Event
from tests.support.command import refusal


@pytest.mark.parametrize(
    ("command", "file", "expected"),
    [
        ("new-bot", "mine.py", ["# Writing a bot", "\nSold,", "\nBidMade,"]),
        ("new-bot", "mine.js", ["## Any language", '{"event": "sold"}', '{"event": "bid"}']),
        ("new-game", "read_up.py", ["# A game of your own", '"round_won"}\n    seat: int\n']),
    ],
)
def test_all_that_a_starter_points_to_can_be_read(
    marketday, tmp_path, monkeypatch, command, file, expected
):
    monkeypatch.chdir(tmp_path)
    marketday(command, file)
    names = re.findall(r"marketday manual ([\w.]+)", (tmp_path / file).read_text("utf-8"))
    for name, text in zip(names, expected, strict=True):
        assert text in marketday("manual", name).stdout


@pytest.mark.parametrize("game", OWN_GAMES, ids=lambda game: game.name)
def test_a_games_reference_has_every_field_of_its_view_and_events(marketday, game):
    paragraphs = marketday("manual", game.name).stdout.split("\n\n")
    for cls in (game.view, *(cls for cls in game.types if issubclass(cls, Event))):
        [paragraph] = [each for each in paragraphs if each.startswith(f"{cls.__name__},")]
        assert re.findall(r"^    (\w+): ", paragraph, re.MULTILINE) == [*attrs.fields_dict(cls)]
    assert any(re.search(r"money: tuple\[int, ...\] +Each seat's", each) for each in paragraphs)


def test_a_link_is_followed_as_a_page_has_it(marketday):
    assert marketday("manual", "arena.md#forfeits").stdout.startswith("# The arena")
    assert "(Bot):" in marketday("manual", "../examples/thrifty.py").stdout
    assert "Name a page (architecture, arena, " in refusal(marketday("manual", "robots"))


def test_an_example_can_be_saved_under_its_own_name(marketday, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved = tmp_path / "thrifty.py"
    saved.touch()  # As the shell does, for `marketday manual thrifty.py > thrifty.py`.
    saved.write_text(marketday("manual", saved.name).stdout, "utf-8")
    assert "(Bot):" in marketday("manual", saved.name).stdout
