"""The pictures in pictures/, as one SVG sprite, and which of them a pack's name gets."""

import re
from functools import cache, lru_cache
from pathlib import Path

from marketday.language.catalogue import LANGUAGES, pack_text_in
from marketday_protocol.model import Label
from marketday_protocol.text import fold

_FOLDER = Path(__file__).with_name("pictures")
_SVG = re.compile(r'<svg [^>]*(viewBox="[^"]*")>(.*)</svg>', re.DOTALL)
_ALSO_CALLED = {
    "cat": "kitten",
    "dog": "puppy",
    "fish": "goldfish",
    "bird": "budgie",
    "bunny": "rabbit",
    "turtle": "tortoise",
    "bike": "bicycle",
    "boat": "sailing_boat",
    "ball": "football",
    "lamp": "desk_lamp",
    "shoes": "trainers",
    "book": "notebook",
    "cup": "mug",
}


@cache
def sprite() -> str:
    """Each file is a symbol with an id such as "tiles-hay"."""
    symbols = []
    for path in sorted(_FOLDER.glob("*/*.svg")):
        drawing = _SVG.search(path.read_text("utf-8"))
        assert drawing is not None
        shapes = drawing[2].replace("\n", "")
        symbols.append(f'<symbol id="{_id(path)}" {drawing[1]}>{shapes}</symbol>')
    return f'<svg class="sprite" aria-hidden="true">{"".join(symbols)}</svg>'


def picture_for(name: Label) -> str | None:
    """The symbol that a name in any of our languages matches, in whole or by its last words."""
    return next(filter(None, map(_matching, name.values())), None)


def initials(name: str) -> str:
    words = name.split()
    return (name[:2] if len(words) < 2 else words[0][0] + words[1][0]).title()


@lru_cache(maxsize=1024)
def _matching(name: str) -> str | None:
    words, known = name.replace("_", " ").split()[-4:], _by_name()
    endings = (fold("".join(words[start:])) for start in range(len(words)))
    return next((known[ending] for ending in endings if ending in known), None)


@cache
def _by_name() -> dict[str, str]:
    paths = [*_FOLDER.glob("tiles/*.svg"), *_FOLDER.glob("products/*.svg")]
    ids = {path.stem: _id(path) for path in paths}
    return {name: ids[stem] for name, stem in _ALSO_CALLED.items()} | {
        fold(pack_text_in(code, stem.replace("_", " "))): symbol
        for code in reversed(LANGUAGES)
        for stem, symbol in ids.items()
    }


def _id(path: Path) -> str:
    return f"{path.parent.name}-{path.stem}"
