"""For .ci/lowest: a game in each terminal client, and the page. It needs no test library."""

from urllib.request import ProxyHandler, build_opener

from tests.support.command import marketday
from tests.support.server import serving
from tests.support.terminal import Terminal

GAME = ("play", "auction", "--seats", "2", "--option", "pace=0", "--name", "Ana")

piped = marketday(*GAME, "--lang", "da", typed="auto\n")
assert "Spillet er slut" in piped.stdout, piped.stderr

with Terminal(*GAME, "--lang", "en") as screen:
    screen.see("Your turn")
    screen.press("a")
    screen.see("Cancel")
    screen.press("\x1b[B\r")
    screen.see("Total, round by round")
    screen.see("\N{BRAILLE PATTERN DOTS-14}")
    screen.press("q")
    screen.see("against bots")
    screen.press("q")
    assert screen.exit_status() == 0

with serving() as server:
    with Terminal("join", server.url, "--new", "--game", "petshop", "--plain") as plain:
        plain.press("qr\r")
        plain.see("█")
        plain.press("quit\r")
        assert plain.exit_status() == 0
    page = build_opener(ProxyHandler({})).open(server.url.replace("ws", "http", 1))
    assert b"<html" in page.read()

print("Each client starts on the lowest versions.")
