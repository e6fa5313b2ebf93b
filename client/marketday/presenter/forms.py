"""The forms with settings, and the questions, that a screen puts to the player.

A screen draws any `Question` in one way: its title, its text, and a button for each choice.

It draws any `Form` in one way: for each setting its name, its explanation, and a choice among
its `values`, which can only be read if the form is `off`. When the player picks a value:

- in `table_form`, perform `action(state, "configure", changed(presenter.setup, key, value))`;
- in `solo_form`, keep `changed(setup, key, value)`, and at last call `joiner.play_bots(setup)`;
- in `preferences_form`, call `store.remember(**{key: value})`.

The setting "pack" has no values to choose among. A screen offers `editions.on_offer` and a file,
for `setup.with_pack`.
"""

import os
import re
from collections.abc import Awaitable, Sequence
from pathlib import Path
from typing import Protocol, Self, TypeVar

from attrs import Factory, evolve, frozen

from marketday.language import LANGUAGES, _, current, label, number
from marketday.link.join_options import JoinOptions
from marketday.link.store import Preferences
from marketday.presenter.description import description_of
from marketday.presenter.names import bot_levels
from marketday_protocol.games import GAMES, OWN_GAMES
from marketday_protocol.model import DEFAULT_SEATS, Label, Pack, Scalar
from marketday_protocol.notices import TableInfo
from marketday_protocol.options import DEFAULT_PACE, settle_options
from marketday_protocol.requests import AddBot, Configure, Open, Player

T = TypeVar("T")


@frozen
class LobbySetup:
    """A table's setup: the game, the seats, the options and the pack."""

    game: str = OWN_GAMES[0].name
    seats: int = DEFAULT_SEATS
    options: dict[str, Scalar] = Factory(dict)
    """An option that is left out has its default."""
    pack: Pack | None = None
    """The pack to play with. None keeps the pack that the table has, or takes the server's."""
    bot: str = AddBot().bot
    """The house bot that takes the other seats in a game against bots."""
    grows: bool = False
    """True if the table is to get a seat for each person who comes."""

    @classmethod
    def from_options(cls, options: JoinOptions) -> "LobbySetup":
        """Return what the command line asked for, in the first game that it fits."""
        bot = next(iter(options.bots), AddBot().bot)
        for game in options.fitting_games():
            setup = cls(
                game, options=options.options, pack=options.pack, bot=bot, grows=not options.seats
            )
            return setup.with_seats(options.seats or DEFAULT_SEATS)
        return cls(bot=bot)

    @classmethod
    def of(cls, table: TableInfo) -> Self:
        return cls(table.game, len(table.seats), table.options)

    @classmethod
    def growing(cls, pack: Pack) -> "LobbySetup":
        """Return the set-up of a table that plays this pack, and has a seat for whoever comes."""
        return cls(grows=True).with_pack(pack).with_seats(0)

    def with_game(self, game: str) -> "LobbySetup":
        """Return the set-up for another game, with all that fits that game too."""
        if game == self.game:
            return self
        own = GAMES[self.game].house_rules
        kept = {key: value for key, value in self.options.items() if key not in own}
        return evolve(self, game=game, options=kept, pack=None).with_seats(self.seats)

    def with_seats(self, seats: int) -> "LobbySetup":
        """Return the set-up with the nearest number of seats that its game allows."""
        seats = min(GAMES[self.game].seats, key=lambda allowed: abs(allowed - seats))
        first = self.options.get("first")
        gone = isinstance(first, int) and first >= seats
        return evolve(self.with_option("first", None) if gone else self, seats=seats)

    def with_option(self, key: str, value: Scalar) -> "LobbySetup":
        return evolve(self, options=self.options | {key: value})

    def with_pack(self, pack: Pack) -> "LobbySetup":
        pack = GAMES[self.game].fitted(pack)
        return evolve(self.with_game(pack.tag.name), pack=pack)

    def opening(self, player: Player, bots: tuple[str, ...] = ()) -> Open:
        return Open(player, self.game, self.seats, self.options, bots, self.pack, self.grows)

    def request(self) -> Configure:
        return Configure(self.game, self.seats, self.options, self.pack)


_SECONDS = {"pace": (0, 0.3, DEFAULT_PACE, 1.2, 2), "clock": (0, 15, 30, 60, 120, 300)}


@frozen
class Setting:
    """One line of a form."""

    key: str
    name: str
    explanation: str
    """A sentence on the setting as it stands."""
    values: dict[Scalar, str]
    """The values on offer, with their names. The current one is always among them."""
    current: Scalar

    def __str__(self) -> str:
        return f"{self.name}: {self.values[self.current]}"


@frozen
class Form:
    title: str
    settings: tuple[Setting, ...]
    off: str = ""
    """The reason why the player cannot change the setting. It is empty if they can."""


def table_form(setup: LobbySetup, names: Sequence[str], pack: Label | None, off: str = "") -> Form:
    """Return a table's form, given its seats' names and its pack's title. See `menu.lobby_form`."""
    explanation = _("The cards and prices: ours, or your own.")
    file = Setting("pack", _("Edition"), explanation, {None: pack_name(pack)}, None)
    packs = [file] if has_packs(setup.game) else []
    game, seats, *rest = settings(setup, names)
    return Form(_("Settings"), (game, seats, *packs, *rest), off)


def solo_form(setup: LobbySetup) -> Form:
    """Return the form for a game against bots."""
    pack, levels = setup.pack.title if setup.pack else None, bot_levels()
    players = [_("you"), *(_("bot {number}").format(number=n) for n in range(1, setup.seats))]
    game, seats, *rest = table_form(setup, players, pack).settings
    levels.setdefault(setup.bot, (setup.bot, ""))
    names: dict[Scalar, str] = {bot: name for bot, (name, _feel) in levels.items()}
    bots = Setting("bot", _("Bots"), levels[setup.bot][1], names, setup.bot)
    return Form(_("Play against bots"), (game, seats, bots, *rest))


def preferences_form(liked: Preferences, *keys: str) -> Form:
    """Return a form with the preferences that a screen has a use for."""
    switch: dict[Scalar, str] = {True: _("on"), False: _("off")}
    looks: dict[Scalar, str] = {False: _("dark"), True: _("light")}
    machine_made = _("Danish and Spanish are machine-made translations.")
    every = (
        Setting("language", _("Language"), machine_made, dict(LANGUAGES.items()), current()),
        Setting("bell", _("Sounds"), _("You hear when it is your turn."), switch, liked.bell),
        Setting(
            "motion", _("Motion"), _("Cards and coins move across the table."), switch, liked.motion
        ),
        Setting(
            "careful",
            _("Questions"),
            _("You are asked before a likely slip."),
            switch,
            liked.careful,
        ),
        Setting("light", _("Colours"), "", looks, bool(liked.light)),
    )
    return Form(_("Settings"), tuple([each for each in every if each.key in keys]))


def settings(setup: LobbySetup, names: Sequence[str]) -> list[Setting]:
    """Return the game and the seats, then the house rules, then the rest. `names` are by seat."""
    game, spec = description_of(setup.game, setup.pack), GAMES[setup.game]
    options = settle_options(spec, setup.seats, {"forgiving": True, "sums": False}) | setup.options

    def option(key: str, name: str, explanation: str, values: dict[Scalar, str]) -> Setting:
        value = options[key]
        return Setting(key, name, explanation, values | {value: values.get(value, "?")}, value)

    titles: dict[Scalar, str] = {name: description_of(name).title for name in GAMES}
    counts: dict[Scalar, str] = {count: number(count) for count in spec.seats}
    house_rules = (
        option(
            key,
            rule.name,
            game.meaning(key, options[key]),
            {value: name for value, (name, _meaning) in rule.values.items()},
        )
        for key, rule in game.house_rules.items()
    )
    starters: dict[Scalar, str] = {None: _("drawn by lot"), **dict(enumerate(names))}
    first = _("Who starts. If nobody is named, lots are drawn.")
    pace, clock = (seconds_on_offer(key, options[key]) for key in _SECONDS)
    switch: dict[Scalar, str] = {False: _("no"), True: _("yes")}
    forgiving = (
        _("Moves can be taken back, and games ended early.")
        if options["forgiving"]
        else _("Every move stands, and games are played to the end.")
    )
    return [
        Setting("game", _("Game"), game.summary, titles, setup.game),
        Setting("seats", _("Seats"), _("How many play, with bots."), counts, setup.seats),
        *house_rules,
        option("first", _("First player"), first, starters),
        option("pace", _("Pace"), _("The seconds between automatic moves."), pace),
        option("clock", _("Clock"), _("The seconds for each decision. 0 is no limit."), clock),
        option("forgiving", _("Forgiving"), forgiving, switch),
        option("sums", _("Do the sums"), _("Each player works out their own money."), switch),
    ]


def has_packs(game: str) -> bool:
    """Return whether a game's cards can come from a file. One from outside has only its own."""
    return bool(GAMES[game].folder)


def changed(setup: LobbySetup, key: str, value: Scalar) -> LobbySetup:
    """Return the set-up with one of its form's settings at another value."""
    if key == "bot":
        return evolve(setup, bot=str(value))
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


def pack_name(title: Label | None) -> str:
    return label(title) if title else _("standard")


def typed_path(typed: str) -> Path:
    """Return a path that was typed or dragged onto a terminal, without its quotes or escapes."""
    text = typed.strip().strip("\"'")
    try:
        path = Path(text).expanduser()
    except RuntimeError:  # It begins with the ~ of a user who does not exist.
        path = Path(text)
    if os.sep == "/" and "\\" in text and not os.path.exists(path):  # noqa: PTH110 - never raises
        return Path(re.sub(r"\\(.)", r"\1", str(path)))
    return path


STAY = "stay"
"""The id of the choice that leaves things as they are, in a question that has one."""


class Cancelled(Exception):
    """The player closed a question instead of answering it."""


@frozen
class Choice:
    id: str
    label: str
    detail: str = ""
    aliases: tuple[str, ...] = ()
    """The words that may be typed to choose this answer."""


@frozen
class Question:
    title: str
    choices: tuple[Choice, ...]
    """The safest choice is first."""
    text: str = ""


def confirmation(deed: str, text: str) -> Question:
    """Return the question before a deed that is hard to take back. Its answer is "yes" or STAY."""
    return Question(_("Are you sure?"), (Choice(STAY, _("Cancel")), Choice("yes", deed)), text)


class Asker(Protocol):
    """A screen's way of asking. Each method raises Cancelled."""

    @property
    def interactive(self) -> bool:
        """Return whether there is a person to ask. A script is asked nothing."""

    async def wait(self, text: str, work: Awaitable[T]) -> T:
        """Say what the player is waiting for, and return it when it comes."""

    async def ask_name(self) -> str: ...

    async def ask_password(self, text: str) -> str: ...

    async def choose(self, question: Question) -> str:
        """Ask the question, and return the id of one of the choices."""
