"""Numbers, money, lists and a pack's names, as the player's language writes them."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Self

from marketday.language.catalogue import current
from marketday_protocol.model import Label, Pack
from marketday_protocol.text import clean, listed
from marketday_protocol.translation import _, pgettext


def number(value: float) -> str:
    if current() == "en":
        return f"{int(value) if value == int(value) else value:,}"
    return _local_number(value, current())


@lru_cache(maxsize=1024)
def _local_number(value: float, language: str) -> str:
    from babel.numbers import format_decimal

    return format_decimal(value, locale=language)


def percent(share: float) -> str:
    """A share from 0 to 1, as a whole percentage."""
    return _("{number}%").format(number=round(100 * share))


class Money(int):
    """An amount that knows its currency, so that a screen can write it in full or in short."""

    pack: Pack

    def __new__(cls, pack: Pack, amount: int) -> Self:
        self = super().__new__(cls, amount)
        self.pack = pack
        return self


def written(value: int | str | None) -> str:
    """Return a figure as text, with its currency if it is `Money`."""
    if isinstance(value, Money):
        return money(value.pack, value)
    return number(value) if isinstance(value, int) else value or ""


def money(pack: Pack, amount: int) -> str:
    """English puts a sign before the amount and a word after it. The others put both after it."""
    currency = label(pack.currency)
    if current() != "en" or not any(unicodedata.category(c) == "Sc" for c in currency):
        return f"{number(amount)} {currency}".rstrip()
    minus, gap = "-" if amount < 0 else "", " " if len(currency) > 1 else ""
    return f"{minus}{currency}{gap}{number(abs(amount))}"


def label(names: Label) -> str:
    """A pack's own text in this language, else the catalogue's for its English, else any."""
    if current() in names:
        return clean(names[current()])
    text = names.get("en") or next(iter(names.values()), "")
    return text and clean(pgettext("pack", text))


def all_of(items: Iterable[object]) -> str:
    """Join as "a, b and c". Nothing gives ""."""
    return listed(list(items) or [""], _("and"))


def one_of(items: Iterable[object]) -> str:
    """Join as "a, b or c". Nothing gives ""."""
    return listed(list(items) or [""])
