"""Whole numbers as people write them: "1.000.000", "500 kr.", "A$ 60", "-10 %"."""

import re
from collections.abc import Iterable

from marketday_protocol.errors import Malformed
from marketday_protocol.text import fold, quoted, tidy
from marketday_protocol.translation import _

_LONGEST = 60
_MOST_DIGITS = 18
_DASHES = str.maketrans("\u2212\u2010\u2011\u2013\u2014", "-----")
_AMOUNT = re.compile(
    r"""
    (?P<sign>[+-]?) \s? (?P<before>[^\d+-]*?) \s? (?P<late_sign>[+-]?) \s?
    (?P<whole> (?!0) \d{1,3} (?P<gap>[.,'\u2019_\s]) \d{3} (?: (?P=gap) \d{3} )* | \d+ )
    (?: (?!(?P=gap)) [.,] (?P<cents>\d\d?) | [.,]--? )?
    \s? (?P<after>\D*)
    """,
    re.VERBOSE,
)
_SAME_CURRENCY = (
    {"kr", "krone", "kroner", "kronor", "dkk", "nok", "sek"},
    {"$", "a$", "$a", "au$", "us$", "aud", "usd", "dollar", "dollars", "peso", "pesos"},
    {"\u20ac", "eur", "euro", "euros"},
    {"\u00a3", "gbp", "pound", "pounds"},
)


def read_amount(text: str, units: Iterable[str] = ()) -> int:
    """Read a whole number, with one of `units` beside it or none. Raises Malformed."""
    text = tidy(text)
    if len(text) > _LONGEST or sum(map(str.isdecimal, text)) > _MOST_DIGITS:
        raise _unreadable(_("{text} is too long for a number."), text=text)
    found = _AMOUNT.fullmatch(text.translate(_DASHES))
    # Without their digits, ".5" and "5-" would pass for 5.
    if not found or (found["sign"] and found["late_sign"]) or _is_stray(found):
        raise _unreadable(_("{text} is not a whole number, such as 50 or 1000."), text=text)
    for unit in (found["before"], found["after"]):
        if _key(unit):
            _check_unit(text, unit, list(units))
    if int(found["cents"] or 0):
        raise _unreadable(_("{text} has decimals, and only whole numbers are used."), text=text)
    number = int(re.sub(r"\D", "", found["whole"]))
    return -number if "-" in (found["sign"], found["late_sign"]) else number


def _is_stray(found: re.Match[str]) -> bool:
    return bool(found["before"] and not _key(found["before"])) or "-" in found["after"]


def _check_unit(text: str, unit: str, units: list[str]) -> None:
    """Any other word could change the amount, as "million" and "cents" do."""
    allowed = set(map(_key, units))
    spellings = next((same for same in _SAME_CURRENCY if _key(unit) in same), None)
    if allowed & (spellings or {_key(unit)}):
        return
    if spellings and units and "%" not in allowed:
        message = _(
            "{text} is not in the pack's currency, {unit}. "
            "Set currency at the top of the pack, or write the number alone."
        )
        raise _unreadable(message, text=text, unit=units[0])
    message = _("{text} has {unit} in it. Write the number in digits alone.")
    raise _unreadable(message, text=text, unit=unit)


def _unreadable(message: str, **to_quote: str) -> Malformed:
    return Malformed(message.format_map({name: quoted(text) for name, text in to_quote.items()}))


def _key(unit: str) -> str:
    return fold(unit).replace(".", "")
