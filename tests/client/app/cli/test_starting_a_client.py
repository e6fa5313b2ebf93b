import shlex
import socket

import pytest

from marketday.app import client
from marketday.app.cli import app
from marketday_protocol.errors import Code, MarketDayError, Refusal
from marketday_server.engine.packs import default_pack, default_text
from tests.support.command import refusal
from tests.support.raw import person


@pytest.fixture
def command(monkeypatch, tmp_path):
    """Run a command line in this process, as far as the options that a client would be given."""
    given = []
    monkeypatch.setattr(client, "run_client", lambda options, plain: given.append(options))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.toml").write_text(default_text("petshop"))

    def run(line):
        app(shlex.split(line), standalone_mode=False)
        return given.pop() if given else None

    return run


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("play chess", "choose petshop or auction"),
        ("play petshop --seats 5", "Choose 2 to 4 seats"),
        ("play --seats 0", "Choose 2 to 6 seats"),
        ("play auction --option chalenges=true", "did you mean challenges"),
        ("play --option reshuffle=maybe", "false or true"),
        ("play auction --seats 2 --option first=2", "from 0 to 1"),
        ("play auction --bot wizard", "random, gentle, steady or expert"),
        ("play auction --pack shop.toml", "for petshop, not auction"),
        ("play --pack absent.toml", "absent.toml"),
        ("play auction --name ' '", "1 to 24 characters"),
        ("play auction --lang xx", "choose en, da or es"),
        ("join 'no such:address'", "is not an address"),
        ("join --table ABCD --bots 1 --new", "leave out --new and --bots"),
        ("join --table ABCD --pack shop.toml", "leave out --pack"),
        ("rules", "Name a game"),
        ("join --table ''", "the code"),
        ("join --watch --bots 1", "leave out --bots"),
        ("join --game auction --seats 3 --bots 3", "0 to 2 bots"),
        ("join --game auction --bots -1", "0 to 3 bots"),
        ("rules chess", "choose petshop or auction"),
        ("replay shop.toml", "record"),
        ("--lang da play petshop --seats 5", "Vælg 2 til 4 pladser"),
        ("play --option pace=99 --lang es", "de 0 a 10"),
    ],
)
def test_a_mistake_is_one_sentence_before_any_client_starts(command, line, message):
    with pytest.raises(MarketDayError, match=message) as error:
        command(line)
    assert "\n" not in str(error.value)


def test_bots_of_the_chosen_strength_fill_the_other_seats(command):
    options = command("play Auction --seats 3 --bot Expert")
    assert (options.solo, options.game, options.bots) == (True, "auction", ("expert", "expert"))


def test_a_pack_implies_its_game(command):
    assert command("play --pack shop.toml").game == "petshop"


def test_join_opens_a_table_with_a_pack(command):
    options = command("join kitchen --new --pack shop.toml")
    assert options.request(person()).pack == default_pack("petshop")


def test_join_brings_bots_and_the_password_from_the_environment(command, monkeypatch):
    monkeypatch.setenv("MARKETDAY_PASSWORD", "open sesame")
    options = command("join kitchen --game petshop --bots 2")
    assert (options.bots, options.password) == (("steady", "steady"), "open sesame")


@pytest.mark.parametrize(
    ("lang", "words"), [("da", ("Dyrehandlen", "maskinlavet")), ("es", ("cacatúa", "automática"))]
)
def test_translated_rules_say_that_they_are_machine_made(command, capsys, lang, words):
    command(f"rules petshop --lang {lang}")
    printed = capsys.readouterr().out
    assert all(word in printed for word in words)


def test_on_a_terminal_lines_break_between_words(command, capsys, monkeypatch):
    command("rules auction")
    piped = capsys.readouterr().out
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    command("rules auction")
    shown = capsys.readouterr().out
    assert shown.split() == piped.split()
    assert max(map(len, shown.splitlines())) < 40 < max(map(len, piped.splitlines()))


def test_with_no_server_to_be_found_join_says_how_to_give_an_address(marketday):
    assert "marketday join 192.168" in refusal(marketday("join", "--game", "auction"))


@pytest.mark.parametrize(
    ("lang", "words"), [("da", "Ingen server svarer"), ("es", "Ningún servidor")]
)
def test_an_address_with_no_server_is_reported_in_the_players_language(marketday, lang, words):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        said = refusal(marketday("join", address, "--plain", "--lang", lang))
    assert words in said
    assert address in said


def test_the_full_screen_client_ends_with_a_refusal_in_the_players_language(monkeypatch):
    def refused(options, services):
        raise Refusal(Code.TABLE_FULL, "That table is full.")

    monkeypatch.setattr(client, "wants_full_screen", lambda plain: True)
    monkeypatch.setattr("marketday.screens.tui.run", refused)
    with pytest.raises(MarketDayError, match="Bordet er fyldt"):
        app(["join", "--table", "KWFX", "--lang", "da"], standalone_mode=False)


def test_the_language_may_come_before_the_command(command, capsys):
    command("--lang es rules petshop")
    assert "cacatúa" in capsys.readouterr().out
