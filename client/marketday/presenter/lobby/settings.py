"""The settings that a lobby shows, each with the values that it offers."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from attrs import frozen

from marketday.language import _, label, number
from marketday.presenter.description import description_of, no_or_yes
from marketday.presenter.lobby.setup import LobbySetup
from marketday_protocol.games import GAMES
from marketday_protocol.model import Label, Scalar
from marketday_protocol.options import DEFAULT_PACE, settle_options

_SECONDS = {"pace": (0, 0.3, DEFAULT_PACE, 1.2, 2), "clock": (0, 15, 30, 60, 120, 300)}


@frozen
class Setting:
    key: str
    """"game", "seats", or the key of an option."""
    name: str
    explanation: str
    values: dict[Scalar, str]
    """The values on offer, with their names. The current one is always among them."""
    current: Scalar

    def __str__(self) -> str:
        return f"{self.name}: {self.values[self.current]}"


def settings(setup: LobbySetup, names: Sequence[str]) -> list[Setting]:
    """The game and the seats, then the house rules, then the rest. `names` are by seat."""
    game, spec = description_of(setup.game), GAMES[setup.game]
    options = settle_options(spec, setup.seats, {"forgiving": True}) | setup.options

    def option(key: str, name: str, explanation: str, values: dict[Scalar, str]) -> Setting:
        current = options[key]
        return Setting(
            key, name, explanation, values | {current: values.get(current, "?")}, current
        )

    titles: dict[Scalar, str] = {name: description_of(name).title for name in GAMES}
    counts: dict[Scalar, str] = {count: number(count) for count in spec.seats}
    starters: dict[Scalar, str] = {None: _("drawn by lot"), **dict(enumerate(names))}
    pace, clock = (seconds_on_offer(key, options[key]) for key in _SECONDS)
    return [
        Setting("game", _("Game"), game.summary, titles, setup.game),
        Setting("seats", _("Seats"), _("How many play, with bots."), counts, setup.seats),
        *(option(key, r.name, r.explanation, r.values) for key, r in game.house_rules.items()),
        option(
            "first",
            _("First player"),
            _("Who starts. If nobody is named, lots are drawn."),
            starters,
        ),
        option("pace", _("Pace"), _("The seconds between automatic moves."), pace),
        option("clock", _("Clock"), _("The seconds for each decision. 0 is no limit."), clock),
        option(
            "forgiving",
            _("Forgiving"),
            _("Moves can be taken back, and games ended early."),
            no_or_yes(),
        ),
    ]


def changed(setup: LobbySetup, key: str, value: Scalar) -> LobbySetup:
    """The set-up with one of its `settings` at another value."""
    if key == "game":
        return setup.with_game(str(value))
    if key == "seats" and isinstance(value, int):
        return setup.with_seats(value)
    return setup.with_option(key, value)


def seconds_on_offer(key: str, current: Scalar) -> dict[Scalar, str]:
    offered = {*_SECONDS[key], current if isinstance(current, int | float) else 0}
    values: dict[Scalar, str] = {
        seconds: _("{seconds} s").format(seconds=number(seconds)) for seconds in sorted(offered)
    }
    return values | {0: _("off")} if key == "clock" else values


def solo_names(seats: int) -> list[str]:
    return [_("you"), *(_("bot {number}").format(number=n) for n in range(1, seats))]


def bot_levels() -> dict[str, tuple[str, str]]:
    """Each house bot's name on a screen, and how it feels to play against. The weakest is first."""
    return {
        "random": (_("Silly"), _("Plays anything at all.")),
        "gentle": (_("Gentle"), _("Plays sensibly, and a child beats it about every other game.")),
        "steady": (_("Steady"), _("Knows the game, and can be beaten.")),
        "expert": (_("Expert"), _("Counts the cards, learns your habits, and plays to win.")),
    }


def pack_name(title: Label | None) -> str:
    return label(title) if title else _("standard")


def typed_path(typed: str) -> Path:
    """A path as typed, or as dragged onto a terminal: in quotes, or with backslashes on macOS."""
    text = typed.strip().strip("\"'")
    try:
        path = Path(text).expanduser()
    except RuntimeError:  # It begins with the ~ of a user who does not exist.
        path = Path(text)
    if os.sep == "/" and "\\" in text and not os.path.exists(path):  # noqa: PTH110 - never raises
        return Path(re.sub(r"\\(.)", r"\1", str(path)))
    return path
