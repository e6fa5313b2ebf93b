"""A sum in words, its working in notes and coins, and a table without its answer."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from marketday.language import Money, _, all_of, money, ngettext, number
from marketday.presenter.scene import HIDDEN, Sheet, Zone
from marketday_protocol.model import Pack, View
from marketday_protocol.sums import Sum

Unsolved = tuple[tuple[int, int], ...]
"""Each seat at one screen that has an open sum, with the answer that is not to be shown."""


@frozen
class Cash:
    """The values of a game's coins and notes. The smallest coin is 1."""

    coins: tuple[int, ...] = (1, 2)
    notes: tuple[int, ...] = (5, 10, 20, 50, 100, 200, 500, 1000)

    def counted_out(self, amount: int) -> Counter[int]:
        """Return how many of each value make up an amount, the largest first."""
        pile = Counter[int]()
        for value in sorted((*self.coins, *self.notes), reverse=True):
            pile[value], amount = divmod(amount, value)
        return +pile


@frozen
class Heap:
    """Some notes or coins of one value."""

    value: Money
    count: int
    is_coin: bool

    def __str__(self) -> str:
        text = (
            ngettext("a coin of {value}", "{count} coins of {value}", self.count)
            if self.is_coin
            else ngettext("a note of {value}", "{count} notes of {value}", self.count)
        )
        return text.format(count=number(self.count), value=money(self.value.pack, self.value))


@frozen
class Line:
    """A line of a sum's working: a few words, and the money that they are about."""

    text: str
    heaps: tuple[Heap, ...]

    def __str__(self) -> str:
        return f"{self.text}: {all_of(map(str, self.heaps))}." if self.heaps else f"{self.text}."


def usual_headings(asked: Sum, _view: View) -> list[str]:
    """Return what each of a sum's amounts is."""
    later = (_("You paid") if amount < 0 else _("You got") for amount in asked.amounts[1:])
    return [_("You had"), *later]


def signed(amount: int) -> str:
    return f"{'−' if amount < 0 else '+'} {number(abs(amount))}"


def in_figures(amounts: Sequence[int]) -> str:
    """Return a sum as it is written in school, such as "60 + 7"."""
    return " ".join([number(amounts[0]), *map(signed, amounts[1:])])


def working(asked: Sum, headings: Sequence[str], cash: Cash, pack: Pack) -> Iterator[Line]:
    """Yield the steps of a sum as they would go on the table, with change given for a payment."""

    def line(text: str, pile: Counter[int]) -> Line:
        values = sorted(pile, reverse=True)
        return Line(text, tuple([Heap(Money(pack, v), pile[v], v in cash.coins) for v in values]))

    total, *later = asked.amounts
    purse = cash.counted_out(max(0, total))
    yield line(f"{headings[0]} {money(pack, total)}", purse)
    for heading, amount in zip(headings[1:], later, strict=True):
        step = f"{heading} {money(pack, abs(amount))}"
        if later[1:]:  # A long sum is easier to follow with its total so far.
            step += f" ({in_figures((total, amount))} = {number(total + amount)})"
        handed = _handed_over(purse, -amount) if amount < 0 <= total + amount else Counter[int]()
        if handed and (change := _worth(handed) + amount):
            yield line(_("{paid}, and handed over").format(paid=step), handed)
            back = _("You got {change} back").format(change=money(pack, change))
            yield line(back, cash.counted_out(change))
            purse = purse - handed + cash.counted_out(change)
        else:
            yield line(step, handed or cash.counted_out(abs(amount)))
            purse = purse - handed if amount < 0 else purse + cash.counted_out(amount)
        total += amount
    result = _("That makes {amount}").format(amount=money(pack, total))
    yield line(result, cash.counted_out(total) if later[1:] else purse)


def _handed_over(purse: Counter[int], price: int) -> Counter[int]:
    """Return the notes and coins that pay a price. The largest are kept back where they can be."""
    handed = purse.copy()
    for value in sorted(purse, reverse=True):
        handed[value] -= min(handed[value], max(0, _worth(handed) - price) // value)
    return +handed


def _worth(pile: Counter[int]) -> int:
    return sum(value * count for value, count in pile.items())


# Hiding an answer


def zones_without(unsolved: Unsolved, zones: Sequence[Zone]) -> Sequence[Zone]:
    """Hide the figures of a zone that shows its owner's answer, as the others may add up to it."""

    def hidden(zone: Zone) -> Zone:
        if not any((zone.owner, field.value) in unsolved for field in zone.fields):
            return zone
        fields = tuple([evolve(field, value=HIDDEN) for field in zone.fields])
        return evolve(zone, fields=fields, spoken=None)

    return list(map(hidden, zones)) if unsolved else zones


def sheet_without(unsolved: Unsolved, sheet: Sheet) -> Sheet:
    """Hide each answer, and its owner's total, where they stand in a line that is no piece's."""
    rows = []
    for row in sheet.rows:
        cells = list(row.cells)
        for column, cell in enumerate(() if row.piece else row.cells):
            owner = column if sheet.by_seat else sheet.owner
            answers = [answer for seat, answer in unsolved if seat == owner]
            if cell in answers or (answers and row.total and cell is not None):
                cells[column] = HIDDEN
        rows.append(evolve(row, cells=tuple(cells)))
    return evolve(sheet, rows=tuple(rows))


def text_without(unsolved: Unsolved, view: View, text: str) -> str:
    """Hide the viewer's answer in a sentence about their money, such as "You have only A$ 53"."""
    for amount in (money(view.pack, answer) for seat, answer in unsolved if seat == view.seat):
        text = re.sub(rf"(?<!\d){re.escape(amount)}(?![.,]?\d)", HIDDEN, text)
    return text
