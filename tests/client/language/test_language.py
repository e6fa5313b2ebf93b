import plistlib
import subprocess
import sys

import pytest
from attrs import evolve

from marketday import language
from marketday.app.cli import app
from marketday.link.store import FolderStore
from marketday_protocol.errors import Code, ServerRefusal
from marketday_server.engine.packs import default_pack

VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")


def run_a_command(*flags):
    app(["rules", "auction", *flags], standalone_mode=False)


@pytest.fixture
def no_locale(monkeypatch):
    for variable in VARIABLES:
        monkeypatch.delenv(variable, raising=False)


@pytest.mark.usefixtures("no_locale")
@pytest.mark.parametrize(
    ("variable", "value", "chosen"),
    [
        ("LANG", "da_DK.UTF-8", "da"),
        ("LC_ALL", "es_MX", "es"),
        ("LANGUAGE", "de:es:en", "es"),
        ("LANG", "fr_FR.UTF-8", "en"),
        ("LANG", "C.UTF-8", "en"),
    ],
)
def test_the_systems_locale_picks_the_language(monkeypatch, variable, value, chosen):
    monkeypatch.setenv(variable, value)
    run_a_command()
    assert language.current() == chosen


@pytest.mark.usefixtures("no_locale")
def test_a_macs_own_setting_is_read(monkeypatch, tmp_path):
    path = tmp_path / "Library/Preferences/.GlobalPreferences.plist"
    path.parent.mkdir(parents=True)
    path.write_bytes(plistlib.dumps({"AppleLanguages": ["nb-NO", "da-DK"]}))
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    monkeypatch.setattr(sys, "platform", "darwin")
    run_a_command()
    assert language.current() == "da"


def test_the_flag_beats_the_remembered_language_which_beats_the_systems():
    FolderStore().remember(language="da")
    run_a_command()
    assert language.current() == "da"
    run_a_command("--lang", "Español")
    assert language.current() == "es"


@pytest.mark.parametrize(
    ("lang", "currency", "amount", "written"),
    [
        ("en", "kr", 1_000_000, "1,000,000 kr"),
        ("en", "A$", -5, "-A$ 5"),
        ("en", "€", 1200, "€1,200"),
        ("da", "kr", 1_000_000, "1.000.000 kr"),
        ("es", "A$", 12_000, "12.000 A$"),
    ],
)
def test_money_is_written_as_each_language_does(lang, currency, amount, written):
    language.use(lang)
    pack = evolve(default_pack("auction"), currency={"en": currency})
    assert language.money(pack, amount) == written


@pytest.mark.parametrize(("lang", "words"), [("da", "er væk"), ("es", "están ausentes")])
@pytest.mark.parametrize("count", [0, 2, 1_000_000])
def test_plurals_are_translated(lang, words, count):
    language.use(lang)
    assert words in language.ngettext("{names} is away.", "{names} are away.", count)


def test_a_packs_own_name_comes_before_the_catalogues_and_no_other_text_is_borrowed():
    language.use("da")
    assert language.label({"en": "hay", "da": "halm"}) == "halm"
    assert language.label({"en": "hay"}) == "hø"
    assert language.label({"en": "nothing"}) == "nothing"
    assert language.label({"es": "heno\x1b"}) == "heno"


@pytest.mark.parametrize("code", Code)
def test_every_refusal_has_its_own_words(code):
    assert language.refusal_text(code, "As sent.") == "As sent."
    language.use("es")
    assert "As sent" not in language.error_text(ServerRefusal(code, "As sent."))


def test_english_wording_loads_neither_babel_nor_textual():
    program = (
        "import sys, marketday.presenter.description as d; d.description_of('auction').title;"
        "sys.exit(bool({'babel', 'textual'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
