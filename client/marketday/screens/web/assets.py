"""The files that the page loads, and which of its pictures a piece gets.

The files come from a fixed list, so no path leads anywhere else. A picture's name is that of its
file, and its `data-also-called` is another label that finds it.
"""

import gzip
import hashlib
import re
from collections import Counter
from functools import cache, cached_property, lru_cache
from pathlib import Path

from attrs import frozen
from markupsafe import Markup

from marketday.language import LANGUAGES, pack_text_in
from marketday.link import pictures
from marketday.presenter.scene import Piece
from marketday_protocol.model import OWN_PICTURE
from marketday_protocol.text import fold

FOLDER = Path(__file__).parent
GAMES_FOLDER = FOLDER.parents[1] / "games"
_OF_SKINS = sorted(GAMES_FOLDER.glob("*/web/pictures/*.svg"))
_FILES = {path.stem: path for path in (*sorted(FOLDER.glob("*/*.svg")), *_OF_SKINS)}
_STYLES = (
    "base.css",
    "screens.css",
    "people.css",
    "tournament.css",
    "editor.css",
    "board.css",
    "sums.css",
)
_SVG = re.compile(r'<svg [^>]*(viewBox="[^"]*")[^>]*>(.*)</svg>', re.DOTALL)
_USE = Markup('<svg class="{}" aria-hidden="true"><use href="#art-{}"/></svg>')
_TEXT = Markup(
    '<svg class="picture {}" aria-hidden="true" viewBox="0 0 64 64">'
    '<circle cx="32" cy="32" r="28"/><text x="32" y="32" dy="0.35em">{}</text></svg>'
)
_BADGE = Markup(
    '<svg class="picture" aria-hidden="true" viewBox="0 0 64 64">'
    '<circle cx="32" cy="32" r="28" fill="hsl({}, 85%, 78%)" stroke="#333" stroke-width="2"/>'
    '<text x="32" y="32" dy="0.35em">{}</text></svg>'
)
_GOLDEN_ANGLE = 137
"""Hues that are this many degrees apart stay unlike each other, however many there are."""


@cache
def sprite() -> Markup:
    """Return every picture as a symbol of one SVG element."""
    symbols = (
        _SVG.sub(rf'<symbol id="art-{name}" \1>\2</symbol>', path.read_text("utf-8"))
        for name, path in _FILES.items()
    )
    shapes = "".join(symbols).replace("\n", "")
    return Markup(f'<svg class="sprite" aria-hidden="true">{shapes}</svg>')


def picture(name: str) -> Markup:
    """Return the icon or the picture with this name. Any other text is drawn as an emoji is."""
    if name not in _FILES and OWN_PICTURE.fullmatch(name):
        return _USE.format("picture own", name) if pictures.has(name) else Markup()
    return _fixed_picture(name)


@lru_cache(maxsize=1024)
def _fixed_picture(name: str) -> Markup:
    if name not in _FILES:
        return _TEXT.format("emoji", name) if name else Markup()
    return _USE.format("icon" if _FILES[name].parent.name == "icons" else "picture", name)


@cache
def pawn(seat: int) -> Markup:
    """Return the animal that stands for a seat's player on every screen of the page."""
    return _USE.format("picture pawn", f"pawn_{seat}")


def picture_of(piece: Piece) -> Markup:
    """Return a piece's own picture, or else one that a name of it matches.

    One that must be told from others gets a badge in place of no picture, or of a shared one.
    """
    if piece.picture:
        found = picture(piece.picture)
    elif piece.label in _look_alikes(piece.among):
        found = Markup()
    else:
        found = picture(picture_called(piece.label, *piece.aliases))
    return found or _badges(piece.among).get(piece.label, found)


def initials(name: str) -> Markup:
    """Return two letters in a circle, to stand in for a picture."""
    return _TEXT.format("letters", _letters(name))


def _letters(name: str) -> str:
    words = name.split()
    return name[:2].title() if len(words) < 2 else (words[0][0] + words[1][0]).upper()


@lru_cache(maxsize=256)
def _badges(labels: tuple[str, ...]) -> dict[str, Markup]:
    """Return a circle for each label, with a colour and two letters that no other has."""
    pictured = {label for label in labels if picture_called(label)} - _look_alikes(labels)
    usual = Counter(_letters(label) for label in labels if label not in pictured)
    taken, badges = set(usual), {}
    for place, label in enumerate(labels):
        letters = _letters(label)
        if usual[letters] > (label not in pictured):
            others = (letters[0] + later for later in label[2:] if later.isalnum())
            letters = next((each for each in others if each not in taken), str(place + 1))
            taken.add(letters)
        badges[label] = _BADGE.format(place * _GOLDEN_ANGLE % 360, letters)
    return badges


@lru_cache(maxsize=256)
def _look_alikes(labels: tuple[str, ...]) -> set[str]:
    """Return the labels that match a picture to which another has more right: a shorter one."""
    owners: dict[str, str] = {}
    for label in sorted(labels, key=len):
        owners.setdefault(picture_called(label) or f"no {label}", label)
    return set(labels) - set(owners.values())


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


@frozen(slots=False)
class Asset:
    content_type: str
    """The type is fixed here, as Windows's registry may call a script plain text."""
    data: bytes

    @cached_property
    def compressed(self) -> bytes:
        return gzip.compress(self.data, mtime=0)


def source(name: str) -> str:
    return (FOLDER / name).read_text("utf-8")


@cache
def style_sheet() -> str:
    skins = sorted(GAMES_FOLDER.glob("*/web/*.css"))
    files = (*(FOLDER / "static" / name for name in _STYLES), *skins)
    return "\n".join(file.read_text("utf-8") for file in files)


@cache
def assets() -> dict[str, Asset]:
    """Return the files by name."""
    script = "text/javascript; charset=utf-8"
    scripts = sorted(FOLDER.glob("static/*.js"))
    return {file.name: Asset(script, file.read_bytes()) for file in scripts} | {
        "page.css": Asset("text/css; charset=utf-8", style_sheet().encode()),
        "icon.svg": Asset("image/svg+xml", source("pictures/logo.svg").encode()),
    }


@cache
def version() -> str:
    """Return a hash of all that an open page holds, so that old and new are never mixed."""
    digest = hashlib.sha256((source("templates/shell.html") + str(sprite())).encode())
    for asset in assets().values():
        digest.update(asset.data)
    return digest.hexdigest()[:12]
