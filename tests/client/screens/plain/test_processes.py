import asyncio
import os
import re
import signal
import subprocess
import sys

import pytest

from marketday.presenter.joining.invitation import qr_lines
from tests.support.command import COMMAND, marketday
from tests.support.plain import Person
from tests.support.server import serving
from tests.support.terminal import Terminal

posix = pytest.mark.skipif(sys.platform == "win32", reason="It needs a pty or POSIX signals.")
QUICKLY = ("--plain", "--option", "pace=0")


@pytest.mark.parametrize(
    ("lang", "encoding", "script", "bought"),
    [
        ("da", "ascii", "køb hø\r\n".encode("cp1252"), b"Soeren ? koeber en balle hoe for 5 kr."),
        ("es", "cp1252", "Comprar RATÓN\r\n".encode("utf-16"), b"S\xf8ren ? compra un rat\xf3n"),
    ],
)
def test_narrow_pipes_take_any_language_and_any_name(lang, encoding, script, bought):
    played = subprocess.run(
        [*COMMAND, "play", "petshop", *QUICKLY, "--lang", lang, "--name", "Søren 猫"],
        input=b"\x1b[2J" + b"x" * 100_000 + b"\n" + script,
        env=os.environ | {"PYTHONIOENCODING": encoding},
        capture_output=True,
        check=True,
    )
    assert bought in played.stdout
    assert b"\x1b" not in played.stdout


@posix
def test_an_interrupt_keeps_the_seat_and_a_relaunch_plays_on():
    command = [*COMMAND, "play", "auction", *QUICKLY]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as client:
        next(line for line in client.stdout if line.startswith("Your turn"))
        client.send_signal(signal.SIGINT)
        assert (client.wait(), client.stderr.read()) == (130, "")
        assert "Your seat is kept" in client.stdout.read()
    again = marketday("play", typed="auto")
    assert again.stdout.startswith("You are back in your seat.")
    assert "The game is over" in again.stdout
    assert (again.returncode, again.stderr) == (0, "")


async def bo_sits_down(url):
    await Person.joining(url, "Bo", script=[], game="auction", seats=2).task


@posix
@pytest.mark.parametrize(("term", "wiped"), [("xterm", b"\x1b[J"), ("dumb", b"\r         \r")])
def test_narration_goes_above_what_is_being_typed(term, wiped):
    with serving() as server:
        match = ("join", server.url, "--game", "auction", "--seats", "2", *QUICKLY)
        with Terminal(*match, "--name", "Ana", term=term) as ana:
            ana.see("The game starts when the table is full.")
            ana.press("say hax")
            ana.see("hax")
            asyncio.run(bo_sits_down(server.url))
            assert wiped in ana.see("Bo sits down.")
            ana.see("say hax")
            ana.press("\x7flf\r")
            ana.see("Ana says: half")
            ana.press("\x03")
            assert b"Traceback" not in ana.see("Your seat is kept")
            assert ana.exit_status() == 130


@posix
def test_the_qr_code_is_drawn_black_on_white_and_only_when_asked_for(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    with serving() as server:
        with Terminal("join", server.url, "--new", "--game", "auction", "--plain") as ana:
            ana.see("What is your name?")
            ana.press("Ana\r")
            ana.see("Phones open ")
            link = ana.see("\r\n").decode()
            assert "█".encode() not in ana.see('Type "help"')
            ana.press("qr\r")
            drawn = ana.see("Phones open").decode()
        assert re.findall("\x1b\\[0;30;107m([ ▀▄█]+)", drawn) == qr_lines(link)
