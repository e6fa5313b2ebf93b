"""Games from outside, as files: the starter, three of other shapes, and broken copies of them."""

from itertools import count
from pathlib import Path

from marketday.app.cli.new import new_game

ROOT = Path(__file__).parents[2]
_numbers = count()


def game_file(folder, shape="starter", edits=None):
    """Write a game under a name of its own, since a process remembers a game by its name."""
    file = folder / f"{shape}{next(_numbers)}.py"
    if shape == "starter":
        new_game.callback(file)
        text = file.read_text("utf-8")
    else:
        text = _source(shape).replace(f'name="{shape}"', f'name="{file.stem}"')
    for old, new in (edits or {}).items():
        assert old in text, old
        text = text.replace(old, new)
    file.write_text(text, "utf-8")
    return file


def _source(shape):
    if shape == "dice":
        manual = (ROOT / "docs" / "games.md").read_text("utf-8")
        return manual.partition("```python\n")[2].partition("```")[0]
    folder = "examples" if shape in ("half_back", "muddy_paws") else "tests/support/games"
    return (ROOT / folder / f"{shape}.py").read_text("utf-8")
