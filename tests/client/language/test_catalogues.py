import ast
import re
from collections import Counter
from functools import cache
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.pofile import read_po
from jinja2 import Environment, nodes

import marketday
import marketday_protocol
import marketday_server
from marketday.language import LANGUAGES
from marketday_server.engine.packs import default_pack

CLIENT = Path(marketday.__file__).parent
PACKAGES = (marketday, marketday_protocol, marketday_server)
SOURCES = [path for package in PACKAGES for path in Path(package.__file__).parent.rglob("*.py")]
translated = pytest.mark.parametrize("language", [code for code in LANGUAGES if code != "en"])


def marked_in(path):
    """Each (context, English text) in a source file."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Call):
            name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
            match name, [getattr(arg, "value", None) for arg in node.args]:
                case "_" | "N_", [str(text)]:
                    yield None, text
                case "ngettext", [str(one), str(many), _]:
                    yield None, (one, many)
                case "pgettext", [str(context), str(text)]:
                    yield context, text
                case "Phrase", [str(text)]:
                    yield "typed", text


def marked_in_template(path):
    for call in Environment().parse(path.read_text("utf-8")).find_all(nodes.Call):
        match getattr(call.node, "name", None), [getattr(arg, "value", None) for arg in call.args]:
            case "_", [str(text)]:
                yield None, text
            case "ngettext", [str(one), str(many), _]:
                yield None, (one, many)


@cache
def marked():
    places = {text: path.name for path in SOURCES for text in marked_in(path)}
    places |= {text: p.name for p in CLIENT.rglob("*.html") for text in marked_in_template(p)}
    shop, auction = default_pack("petshop"), default_pack("auction")
    names = [tile.name for tile in shop.tiles], [card.text for card in auction.challenges]
    for label in (*names[0], *names[1], *auction.products):
        places["pack", label["en"]] = "pack.toml"
    return places


@cache
def entries(language):
    found = []
    for path in [*CLIENT.glob(f"language/{language}/*.po"), *CLIENT.glob(f"games/*/{language}.po")]:
        with path.open(encoding="utf-8") as file:
            messages = [message for message in read_po(file, abort_invalid=True) if message.id]
        written = re.findall(r"^msgid ", path.read_text("utf-8"), re.MULTILINE)
        assert len(written) - len(messages) <= 1, f"{path.name} has an entry twice"
        found += messages
    return found


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


@translated
def test_every_marked_text_is_translated(language):
    known = {(entry.context, entry.id) for entry in entries(language) if all(forms(entry.string))}
    assert {text: file for text, file in marked().items() if text not in known} == {}


@translated
def test_no_entry_is_dead(language):
    assert [e.id for e in entries(language) if (e.context, e.id) not in marked()] == []


@translated
def test_no_entry_stands_in_two_files(language):
    counts = Counter((entry.context, forms(entry.id)[0]) for entry in entries(language))
    assert [text for text, count in counts.items() if count > 1] == []


@translated
def test_translations_keep_their_placeholders(language):
    for entry in entries(language):
        for english, text in zip(forms(entry.id), forms(entry.string), strict=True):
            assert placeholders(text) == placeholders(english), entry.id
