"""A table's options: a game's house rules, plus the pace, the clock and some switches."""

import re
from collections.abc import Iterable, Mapping

from attrs import asdict

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import GameSpec, Options, Scalar, interned
from marketday_protocol.text import closest, fold, listed, quoted
from marketday_protocol.translation import _

DEFAULT_PACE = 0.7
_MOST_SECONDS = {"pace": 10, "clock": 3600}
_SWITCHES = ("forgiving", "chat", "sums")
_TABLE_OPTIONS = (*_MOST_SECONDS, *_SWITCHES)
_SPELLINGS: dict[str, Scalar] = {
    **dict.fromkeys(("true", "yes", "on"), True),
    **dict.fromkeys(("false", "no", "off"), False),
    **dict.fromkeys(("none", "null", "drawn"), None),
}


def parse_options(pairs: Iterable[str]) -> dict[str, Scalar]:
    """Read KEY=VALUE pairs as people type them. Raises Refusal."""
    options = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise _refusal(
                _("Write an option as KEY=VALUE, such as pace=0, not {text}.").format(
                    text=quoted(pair)
                )
            )
        options[_key(key)] = parse_value(value)
    return options


def parse_value(text: str) -> Scalar:
    text = text.strip()
    if re.fullmatch(r"-?\d{1,9}", text):
        return int(text)
    if re.fullmatch(r"-?\d{0,9}[.,]\d{1,9}", text):
        return float(text.replace(",", "."))
    return _SPELLINGS.get(fold(text), _key(text))


def spell(value: Scalar) -> str:
    """Write a value as `parse_value` reads it."""
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


def check_seats(game: GameSpec, seats: int) -> None:
    if seats not in game.seats:
        text = _("Choose {least} to {most} seats for {game}, not {seats}.")
        least, most = game.seats[0], game.seats[-1]
        raise Refusal(
            Code.BAD_SEATS, text.format(least=least, most=most, game=game.name, seats=seats)
        )


def settle_options(game: GameSpec, seats: int, given: Mapping[str, Scalar]) -> dict[str, Scalar]:
    """Check the seat count and the options, and fill in the defaults. Raises Refusal.

    A switch gets no default here, because that depends on the kind of table.
    """
    check_seats(game, seats)
    options: dict[str, Scalar] = {**_defaults(game.options), "pace": DEFAULT_PACE, "clock": 0.0}
    known = [*options, *_SWITCHES]
    for key, value in given.items():
        if key not in known:
            guess = closest(key, known)
            text = (
                _("There is no option {key} in {game}: did you mean {choices}?")
                if guess
                else _("There is no option {key} in {game}: choose {choices}.")
            )
            choices = guess or listed(known)
            raise _refusal(text.format(key=quoted(key), game=game.name, choices=choices))
        options[key] = _checked(game, seats, key, value)
    return options


def house_rules(options: Mapping[str, Scalar]) -> dict[str, Scalar]:
    """Return the options that decide how the game goes, without those of the table."""
    return {key: value for key, value in options.items() if key not in _TABLE_OPTIONS}


def is_one_of(value: Scalar, choices: Iterable[Scalar]) -> bool:
    """Return whether `value` is among the choices. Unlike with `in`, 1 is not True."""
    return any(type(value) is type(choice) and value == choice for choice in choices)


@interned
def _defaults(options: type[Options]) -> Mapping[str, Scalar]:
    return asdict(options())


def _checked(game: GameSpec, seats: int, key: str, value: Scalar) -> Scalar:
    if key in _MOST_SECONDS:
        if value is None or value is False:
            return 0.0
        if (
            isinstance(value, int | float)
            and value is not True
            and 0 <= value <= _MOST_SECONDS[key]
        ):
            return float(value)
        wanted = _("a number of seconds from 0 to {most}").format(most=_MOST_SECONDS[key])
    elif key == "first":
        if is_one_of(value, (None, *range(seats))):
            return value
        wanted = _("a seat number from 0 to {most}").format(most=seats - 1)
    else:
        choices = (True, False) if key in _SWITCHES else game.house_rules[key]
        if is_one_of(value, choices):
            return value
        wanted = listed(map(spell, choices))
    text = _("Set {key} to {wanted}, not {value}.")
    raise _refusal(text.format(key=key, wanted=wanted, value=quoted(spell(value))))


def _key(text: str) -> str:
    return re.sub(r"[\s-]+", "_", text.strip().lower())


def _refusal(text: str) -> Refusal:
    return Refusal(Code.BAD_OPTION, text)
