"""Both clients on a real pseudo-terminal."""

import sys

import pytest

from tests.support.command import marketday
from tests.support.terminal import Terminal

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal.")
GAME = ("play", "auction", "--seats", "2", "--option", "pace=0", "--option", "first=0")
NOT_UTF_8, OLD_MOUSE_REPORT = b"\xe6", b"\x1b[MC\x90*"


@pytest.mark.parametrize("client", [(), ("--plain",)], ids=["full screen", "plain"])
def test_damage_is_named_odd_bytes_are_ignored_and_a_closed_terminal_keeps_the_seat(home, client):
    (home / "seats").mkdir(parents=True)
    (home / "preferences.json").write_text("[" * 100_000)
    (home / "seats" / "x.json").write_text('{"format": 1, "ser')
    with Terminal(*GAME, "--name", "Ana", *client) as terminal:
        terminal.see("damaged")
        terminal.see("damaged")
        terminal.see("Your turn")
        terminal.press(NOT_UTF_8 + OLD_MOUSE_REPORT + b"7\r")
        # The bot's line stays until Ana moves again, where hers may be gone before it is drawn.
        assert b"Traceback" not in terminal.see_in_any_colours("Steady bids")
        terminal.hang_up()
        terminal.exit_status()
    again = marketday("play").stdout
    assert "You are back in your seat." in again
    assert "bids A$ 7." in again


def test_a_crash_in_the_input_thread_exits_non_zero():
    broken = (
        "from marketday.screens.tui.widgets.posix_driver import PosixDriver;"
        "PosixDriver.run_input_thread = lambda self: 1 / 0;"
        "from marketday.app.cli import main; main()"
    )
    with Terminal(command=[sys.executable, "-c", broken]) as terminal:
        terminal.see("ZeroDivisionError")
        assert terminal.exit_status() == 1
