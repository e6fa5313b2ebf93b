"""A pack's TOML, parsed by tomllib, with the line of each value and advice on a syntax error."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from attrs import frozen

from marketday_protocol.text import quoted, tidy
from marketday_protocol.translation import N_, _
from marketday_server.engine.packs.schema import KeyPath, Mistake

_DEEPEST = 16
_TOO_BIG = N_("a word is too long, or keys or brackets nest too deep.")
_KEY_PART = r"""(?: [\w-]++ | " (?: [^"\\\n] | \\. )*+ " | ' [^'\n]*+ ' )"""
_KEY = rf"[ \t]*+ {_KEY_PART} (?: [ \t]*+ \. [ \t]*+ {_KEY_PART} )*+ [ \t]*+"
# tomllib takes gigabytes for a key of thousands of parts, and Python refuses a huge number.
_OVERSIZED = rf"(?x) (?: \. [ \t]*+ {_KEY_PART} [ \t]*+ ){{{_DEEPEST}}} | \b \w{{1000}}"
# A token of valid TOML. What looks like a heading is a list if a comma or a bracket follows it.
_TOKEN = rf"""(?mx)
      \#.* | ^ [ \t]* (?P<heading> \[{_KEY}\] | \[\[{_KEY}\]\] ) (?! (?: \s | \#.* )*+ [],] )
    | (?P<close> []}}] )
    | (?: (?=\S) (?P<key> {_KEY} ) = [ \t]* )?
      (?P<value> "{{3}} (?s: \\. | [^\\] )*? "{{3,5}} | '{{3}} (?s: . )*? '{{3,5}}
               | [\[{{] | (?=["']) {_KEY_PART} | [^]\s,}}\#] [^]\n,}}\#]* )
"""
# TOML reads 1.000 as one, and 1,500 in a list as two items. But 5,10,150 is plainly three.
_AMBIGUOUS = r"[+-]?[1-9]\d{0,2}\.\d{3}\b|(?<!\d,)\d\d?(,\d{3}){1,2}(?!,?\d)"
# The first pattern to match gives the advice. It is searched for in tomllib's message, followed
# by a newline and the faulty line with each quoted text blanked out.
_ADVICE = {
    r"^Cannot|^Duplicate": N_("It repeats a key from earlier in the file: remove one."),
    r"^Unescaped|^Invalid hex|^Escaped": N_("Write a backslash twice."),
    r"[“”„«»‘’]": N_('Use straight quotes, ", in place of curly ones.'),
    r"""^Unterminated|^Expected "'|\n.*["']""": N_("A quote is missing."),
    r"^Illegal|^Found invalid|[\0-\b\x0b-\x1f\x7f\xa0\u2000-\u200b\u202f\ufeff]": N_(
        "It has an invisible character or a special space in it: type the line anew."
    ),
    # As in 1.000.000, 050, A$ 60 and 500 kr.
    r"\n.*(\d[.,]\d{3}\b|[=,] *(0\d|[^-\s\d,=[{]+ ?\d|-?[\d_]+ ?[^]\s\d_,}]))": N_(
        'Write a number in digits alone, as in 1000, or in quotes, as in "1.000 kr.".'
    ),
    r"^(Expected '[=\]]|Invalid [si]).*\n *(\[.*\]|.*(\w \w|[^\0-~])[\w .]*=)": N_(
        'Put quotes round a key that has a space or an accent, as in "fish food" = ...'
    ),
    r"^Unclosed inline|^Invalid initial|^Expected '='.*\n.*\{": N_(
        "Write { key = value, key = value } on one line, with commas only between the pairs."
    ),
    r"^Unclosed array": N_("A comma or a ] is missing, here or at the end of the line before."),
    r"^Invalid value": N_(
        "Put quotes round text. If it has them, look for a missing value, an extra comma, "
        "or a list above that lacks its ]."
    ),
    "": N_("Write key = value, or begin a comment with #."),
}


@frozen
class Value:
    """A value as it was written. A table is a dict of these, and a list is a list of them."""

    data: Any
    """The data is None for a key that is missing, and text for a decimal number."""
    line: int | None
    ambiguous: str | None = None
    """The unquoted number, such as 1.000, if it can be read in two ways."""


def unplaced(data: Any) -> Value:
    """Return plain data, which has no lines, as a value."""
    if isinstance(data, dict):
        data = {key: unplaced(item) for key, item in data.items()}
    elif isinstance(data, list | tuple):
        data = [unplaced(item) for item in data]
    return Value(data, None)


def parse(text: str) -> Value | Mistake:
    """Return the file's top table, or else its first syntax error."""
    if found := re.search(_OVERSIZED, text):
        return Mistake((), _(_TOO_BIG), text.count("\n", 0, found.start()) + 1)
    try:
        data = tomllib.loads(text, parse_float=str)
    except tomllib.TOMLDecodeError as error:
        return _syntax_error(text, str(error))
    except RecursionError:
        data = {}  # The loop below finds the line.
    places: dict[KeyPath, tuple[int, str | None]] = {(): (1, None)}
    line, counted, ambiguous = 1, 0, re.compile(_AMBIGUOUS)
    for path, offset in _offsets(text):
        line, counted = line + text.count("\n", counted, offset), offset
        if len(path) > _DEEPEST:
            return Mistake((), _(_TOO_BIG), line)
        found = ambiguous.match(text, offset)
        for depth in range(len(path)):
            places.setdefault(path[:depth], (line, None))
        places[path] = line, found[0] if found else None

    def placed(data: Any, path: KeyPath) -> Value:
        if isinstance(data, dict):
            data = {key: placed(item, (*path, key)) for key, item in data.items()}
        elif isinstance(data, list):
            data = [placed(item, (*path, n)) for n, item in enumerate(data, 1)]
        return Value(data, *places[path])

    return placed(data, ())


def _offsets(text: str) -> Iterator[tuple[KeyPath, int]]:
    """Yield where each value and heading of valid TOML begins, which tomllib does not tell."""
    opened: list[KeyPath] = [()]  # The last heading, and then each open bracket.
    items: Counter[KeyPath] = Counter()
    for token in re.finditer(_TOKEN, text):
        path: KeyPath = ()
        if heading := token["heading"]:
            *outer, last = _keys(heading)
            for key in outer:
                path += (key, items[*path, key]) if items[*path, key] else (key,)
            path += (last,)
            if heading.startswith("[["):
                items[path] += 1
                path += (items[path],)
            opened = [path]
            yield path, token.start()
        elif token["value"]:
            items[opened[-1]] += not token["key"]
            path = (*opened[-1], *(_keys(token["key"]) if token["key"] else [items[opened[-1]]]))
            if token["value"] in ("[", "{"):
                opened.append(path)
            yield path, token.start("value")
        elif token["close"]:
            opened.pop()


def _keys(dotted: str) -> list[str]:
    parts = re.findall(f"(?x){_KEY_PART}", dotted)
    return [tomllib.loads(f"key={part}")["key"] if part[0] in "\"'" else part for part in parts]


def _syntax_error(text: str, error: str) -> Mistake:
    lines = text.rstrip("\n").split("\n")
    at = re.search(r"\(at line (\d+), column \d+\)$", error)
    number = min(int(at[1]), len(lines)) if at else len(lines)
    line = lines[number - 1]
    bare = re.sub(r"""["](?:[^"\\]|\\.)*"|'[^']*'|#.*""", "~", line[:1000])
    advice = next(_ADVICE[sign] for sign in _ADVICE if re.search(sign, f"{error}\n{bare}"))
    problem = _("{line} is not valid TOML.").format(line=quoted(tidy(line), 60))
    return Mistake((), f"{problem} {_(advice)}", number)
