"""Small pictures, made of half cells."""

from collections.abc import Mapping

from attrs import frozen
from textual.geometry import Offset

from marketday.screens.tui.boards.canvas import Canvas


@frozen
class Sprite:
    rows: tuple[str, ...]
    roles: Mapping[str, str]
    """Each letter's colour. Letters in lower case are left out where there is no colour."""

    def draw(self, canvas: Canvas, at: Offset, lift: int = 0) -> None:
        for y, row in enumerate(self.rows):
            for x, letter in enumerate(row):
                if letter in self.roles and (canvas.colour or letter.isupper()):
                    canvas.dot(at.x + x, 2 * at.y + y - lift, self.roles[letter])


COCKATOO = Sprite(
    (
        "...Y..Y.............",
        "....Y.YY..Y.........",
        "..Y.YY.Y.YY.........",
        "...YYYYYYY..........",
        "....WWWWYY..........",
        "...WWWWWWW..........",
        "..WWeWWWWWW.........",
        ".BBWWWWWWWW.........",
        "BBBWWWWWWWW.........",
        "BB.BWWWWWWWW........",
        "B..WWWWWsWWWW.......",
        "...WWWWsWWWWWW......",
        "...WWWWsWWWWWWW.....",
        "...WWWWsWWWWWWW.....",
        "....WWWWsWWWWWWW....",
        "....WWWWWssWWWWW....",
        ".....WWWWWWssWWWW...",
        "......WWWWWWWssWW...",
        ".......B.B..WWWWWW..",
        "..PPPPBBPBBPPPWWWWP.",
        "...............WWWW.",
        "................WWWW",
    ),
    {"Y": "coin", "W": "white", "e": "paper-ink", "B": "muted", "s": "tile-4", "P": "tile-3"},
)
CUP = Sprite(
    (
        *("....................",) * 3,
        "....YYYYYYYYYYYY....",
        ".YYYYwYYYYYYYYYYYYY.",
        ".Y..YwYYYYYYYYYY..Y.",
        ".Y..YwYYYYYYYYYY..Y.",
        ".Y..YwYYYYYYYYYY..Y.",
        "..YYYYwYYYYYYYYYYY..",
        ".....YYYYYYYYYY.....",
        "......YYYYYYYY......",
        "........YYYY........",
        *(".........YY.........",) * 3,
        ".......YYYYYY.......",
        *(".....PPPPPPPPPP.....",) * 3,
    ),
    {"Y": "coin", "w": "white", "P": "tile-3"},
)
_HAIR = (
    ("..HHHHH..", ".HHHHHHH.", ".HsssssH.", ".sssssss."),
    ("..HHHHH..", ".HHHHHHH.", "HHHssssHH", "HsssssssH"),
    ("..CCCCC..", "..CCCCC..", "CCCCCCCCC", ".HsssssH."),
)
_FACE = (".sEsssEs.", ".sssssss.", ".ssMMMss.", "..sssss..", ".CCCsCCC.", "CCCCCCCCC")


def customer(number: int) -> Sprite:
    """Return a customer's face, which is the same for the same number."""
    roles = {
        "H": ("paper-ink", "card-back", "paper-muted", "coin")[number % 4],
        "C": ("night", "paper-good", "paper-bad", "paper-muted", "night")[number % 5],
        "s": ("tile-3", "tile-1")[number // 3 % 2],
        "E": "paper-ink",
        "M": "card-back",
    }
    return Sprite((*_HAIR[number % 3], *_FACE), roles)
