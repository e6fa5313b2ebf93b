"""The page's icons and pictures, with those of the games' skins, and which of them a piece gets.

A picture's name is that of its file. Its `data-also-called` is another label that finds it.
"""

import re
from functools import cache, lru_cache
from pathlib import Path

from markupsafe import Markup

from marketday.language import LANGUAGES, pack_text_in
from marketday.presenter.scene import Piece
from marketday_protocol.text import fold

FOLDER = Path(__file__).parent
GAMES_FOLDER = FOLDER.parents[1] / "games"
_OF_SKINS = sorted(GAMES_FOLDER.glob("*/web/pictures/*.svg"))
_FILES = {path.stem: path for path in (*sorted(FOLDER.glob("*/*.svg")), *_OF_SKINS)}
_SVG = re.compile(r'<svg [^>]*(viewBox="[^"]*")[^>]*>(.*)</svg>', re.DOTALL)
_USE = Markup('<svg class="{}" aria-hidden="true"><use href="#art-{}"/></svg>')
_TEXT = Markup(
    '<svg class="picture {}" aria-hidden="true" viewBox="0 0 64 64">'
    '<circle cx="32" cy="32" r="28"/><text x="32" y="32" dy="0.35em">{}</text></svg>'
)


@cache
def sprite() -> Markup:
    """Return every picture as a symbol of one SVG element."""
    symbols = (
        _SVG.sub(rf'<symbol id="art-{name}" \1>\2</symbol>', path.read_text("utf-8"))
        for name, path in _FILES.items()
    )
    shapes = "".join(symbols).replace("\n", "")
    return Markup(f'<svg class="sprite" aria-hidden="true">{shapes}</svg>')


@lru_cache(maxsize=1024)
def picture(name: str) -> Markup:
    """Return the icon or the picture with this name. Any other text is drawn as an emoji is."""
    if name not in _FILES:
        return _TEXT.format("emoji", name) if name else Markup()
    return _USE.format("icon" if _FILES[name].parent.name == "icons" else "picture", name)


def picture_of(piece: Piece) -> Markup:
    """Return a piece's own picture, or else one that a name of it matches, or else nothing."""
    return picture(piece.picture or picture_called(piece.label, *piece.aliases))


def initials(name: str) -> Markup:
    """Return two letters in a circle, to stand in for a picture."""
    words = name.split()
    letters = name[:2].title() if len(words) < 2 else (words[0][0] + words[1][0]).upper()
    return _TEXT.format("letters", letters)


@lru_cache(maxsize=1024)
def picture_called(*names: str) -> str:
    """Return the picture that a name in any of our languages matches, or that its end matches."""
    for name in names:
        words = name.replace("_", " ").split()[-4:]
        for start in range(len(words)):
            if found := _by_label().get(fold("".join(words[start:]))):
                return found
    return ""


@cache
def _by_label() -> dict[str, str]:
    labels: dict[str, str] = {}
    for path in _OF_SKINS:
        also = re.findall(r'data-also-called="(.+?)"', path.read_text("utf-8"))
        translated = (pack_text_in(code, path.stem.replace("_", " ")) for code in LANGUAGES)
        labels |= {fold(label): path.stem for label in (*also, *translated)}
    return labels
