"""Words and amounts made to fit a number of cells."""

import re
from functools import lru_cache

from rich.cells import cell_len, split_graphemes

from marketday.language import current, number, written
from marketday.presenter.scene import Value
from marketday_protocol.text import clean

_SYLLABLE = re.compile("[b-df-hj-np-tv-xzñ][aeiouyæøåáéíóú](?=[a-zæøåáéíóúñ])")


@lru_cache(maxsize=4096)
def letters(text: str) -> tuple[str, ...]:
    """Return the text by cell. A wide letter is followed by an empty string."""
    text = clean(text)
    cells: list[str] = []
    for start, end, width in split_graphemes(text)[0]:
        if width:
            # A joiner left at the end would swallow whatever is drawn next.
            cells += [text[start:end].rstrip("\u200d"), *[""] * (width - 1)]
    return tuple(cells)


def span(text: str) -> int:
    return len(letters(text))


def cut(text: str, width: int) -> str:
    cells, width = letters(text), max(width, 0)
    while 0 < width < len(cells) and not cells[width]:
        width -= 1
    return "".join(cells[:width])


def fit(text: str, width: int) -> str:
    """Return the text, or as much as there is room for and an ellipsis."""
    if span(text) <= width:
        return text
    return cut(text, width - 1).rstrip() + "…" if width > 0 else ""


def first_fit(width: int, *texts: str) -> str:
    """Return the first of these wordings that fits whole, or else the last one cut."""
    return next((text for text in texts if span(text) <= width), fit(texts[-1], width))


def wrap(text: str, width: int, height: int) -> list[str]:
    """Break text into at most `height` lines. A word too long for a line is hyphenated."""
    lines: list[str] = []
    for word in "".join(letters(text)).split():
        if lines and span(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
            continue
        while span(word) > width > 2:
            head = _syllables(word, width - 1)
            lines.append(head + "-" * (cell_len(head) == len(head)))
            word = word[len(head) :]
        lines.append(word)
    if len(lines) > height > 0:
        lines[height - 1] = cut(lines[height - 1], width - 1) + "…"
    return [fit(line, width) for line in lines[: max(height, 0)]]


def _syllables(word: str, width: int) -> str:
    """Return as much of a word as fits, ending before a consonant that has a vowel after it."""
    most = cut(word, width)
    breaks = [found.start() for found in _SYLLABLE.finditer(word, 3) if found.start() <= len(most)]
    return word[: breaks[-1]] if breaks else most


def figure(amount: int, width: int) -> str:
    """Return a number as text. It is rounded, as "1.2M", rather than lose its last digits."""
    for text in (number(amount), str(amount)):
        if span(text) <= width:
            return text
    from babel.numbers import format_compact_decimal

    rounded = (
        format_compact_decimal(amount, locale=language, fraction_digits=digits)
        for language in (current(), "en")
        for digits in (1, 0)
    )
    return first_fit(width, *rounded)


def value_text(value: Value | None, width: int) -> str:
    """Return a value as text. An amount keeps its currency only if there is room for it."""
    whole = written(value)
    if isinstance(value, int) and span(whole) > width:
        return figure(value, width)
    return fit(whole, width)
