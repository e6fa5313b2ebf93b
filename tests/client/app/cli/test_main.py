import errno
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

from marketday.app.cli import main, streams
from tests.support.command import COMMAND, refusal
from tests.support.pictures import UNICORN_ZIP


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["plya"], "Did you mean one of: 'play'"),
        (["play", "--seats", "four"], "See `marketday play --help`."),
        (["play", "--seats", "fire", "--lang", "da"], "er ikke et helt tal"),
        (["pack", "show"], "Missing argument 'GAME'. See `marketday pack show --help`."),
        (["bot", "steady", "--table", "\udcff"], "not text"),
    ],
)
def test_a_command_line_that_cannot_be_read_gets_one_line(marketday, arguments, message):
    done = marketday(*arguments)
    [line] = done.stderr.splitlines()
    assert (done.returncode, message in line) == (2, True)


@pytest.mark.parametrize("command", ["play", "learn", "join"])
def test_a_commands_help_names_our_games(marketday, command):
    assert "petshop, auction, or a game's .py file." in marketday(command, "--help").stdout


def test_the_help_loads_nothing_that_only_a_command_needs():
    code = "import sys; from marketday.app.cli import app; app(['--help'], standalone_mode=False)"
    done = subprocess.run(
        [sys.executable, "-c", f"{code}; print(*sys.modules)"], capture_output=True, check=True
    )
    assert not {b"asyncio", b"attrs", b"logging", b"marketday.link", b"marketday_server"} & {
        *done.stdout.split()
    }


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's /dev/full")
@pytest.mark.parametrize(
    ("redirection", "status", "complaint"),
    [("<&- >&-", 0, ""), (">/dev/full", 1, "The disk is full: make room, and try again.\n")],
)
def test_output_that_goes_nowhere_causes_no_traceback(redirection, status, complaint):
    shell = ["sh", "-c", f'"$@" {redirection}', "sh", *COMMAND, "rules", "auction"]
    result = subprocess.run(shell, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (status, complaint)


@pytest.mark.parametrize(("platform", "outcome"), [("win32", SystemExit), ("linux", OSError)])
def test_on_windows_alone_einval_is_a_closed_pipe(monkeypatch, platform, outcome):
    def write_to_closed_pipe(**_):
        monkeypatch.setattr(sys, "platform", platform)
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("marketday.app.cli.app", write_to_closed_pipe)
    monkeypatch.setattr("marketday.app.cli.streams.drop_output", lambda: None)
    monkeypatch.setattr("gc.set_threshold", lambda count: None)
    with pytest.raises(outcome):
        main()


@pytest.mark.parametrize(("is_console", "modes_set"), [(True, [0b111]), (False, [])])
def test_a_windows_console_is_told_to_obey_colour_codes(monkeypatch, is_console, modes_set):
    def get_mode(_handle, mode):
        mode.contents.value = 0b011
        return is_console

    kernel = Mock(GetStdHandle=Mock(return_value=7), GetConsoleMode=get_mode)
    with monkeypatch.context() as patch:
        patch.setattr("ctypes.windll", Mock(kernel32=kernel), raising=False)
        patch.setattr(sys, "platform", "win32")
        streams.prepare()
    assert [call.args[1] for call in kernel.SetConsoleMode.call_args_list] == modes_set


def test_a_wrong_pack_is_explained_in_the_players_language(marketday, tmp_path):
    (pack := tmp_path / "shop.toml").write_text('game = "petshop"\nformat = [')
    english, danish = (
        refusal(marketday("play", "--pack", pack, "--lang", lang)) for lang in ("en", "da")
    )
    assert "shop.toml" in danish
    assert danish != english


def test_rules_are_told_in_a_packs_own_title_and_names(marketday, tmp_path):
    (tmp_path / "zoo.zip").write_bytes(UNICORN_ZIP)
    told = marketday("rules", "--pack", tmp_path / "zoo.zip").stdout
    assert told.startswith("Mia's Zoo\nRun a shop, and be the first to sell Unicorn.")
    assert "cockatoo" not in told.lower()
    assert "not auction" in refusal(marketday("rules", "auction", "--pack", tmp_path / "zoo.zip"))
