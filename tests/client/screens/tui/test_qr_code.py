"""The lobby's QR code, as a phone's camera sees it."""

import shutil
import subprocess

import pytest

from marketday.screens.tui.lobby import LobbyScreen
from tests.support.screens import laptop

_HALVES = {"▀": (1, 0), "▄": (0, 1), "█": (1, 1)}
_SCALE = 4


def photograph(me):
    """The whole screen as a PGM picture, in the greys that the terminal would show."""
    rows = []
    for strip in me.strips:
        halves = [], []
        for words, style, _ in strip:
            greys = [
                sum(colour.get_truecolor()) // 3 if colour else 128
                for colour in (style and style.bgcolor, style and style.color)
            ]
            for letter in words:
                for half, inked in zip(halves, _HALVES.get(letter, (0, 0)), strict=True):
                    half += [greys[inked]] * _SCALE
        rows += [bytes(half) for half in halves for _ in range(_SCALE)]
    return b"P5 %d %d 255\n" % (len(rows[0]), len(rows)) + b"".join(rows)


@pytest.mark.skipif(not shutil.which("zbarimg"), reason="It needs zbar-tools.")
@pytest.mark.parametrize(
    ("size", "colours", "variables"),
    [
        ((120, 40), "standard", {"COLORFGBG": "0;15"}),
        ((80, 24), "truecolor", {}),
        ((80, 24), "256", {"NO_COLOR": "1"}),
    ],
)
async def test_it_scans_in_every_theme(server, monkeypatch, tmp_path, size, colours, variables):
    for variable in variables.items():
        monkeypatch.setenv(*variable)
    async with laptop(server, size, colours=colours) as me:
        await me.choose("Host a table")
        await me.reaches(LobbyScreen)
        link = f"http://192.168.1.20:7117/t/{me.screen.state.table.table}"
        await me.sees(f"Phones open {link}")
        if size == (80, 24):
            assert "█" not in me.text
            await me.press("i")
        await me.sees("█")
        (picture := tmp_path / "screen.pgm").write_bytes(photograph(me))
    scan = ["zbarimg", "--nodbus", "--raw", "-q", picture]
    assert subprocess.check_output(scan, text=True).strip() == link  # noqa: ASYNC221
