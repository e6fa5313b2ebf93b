"""Makes a pack of the values in a file. A wrong value is reported, and reading goes on."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

from marketday_protocol.errors import Malformed, MarketDayError
from marketday_protocol.model import Label, Pack
from marketday_protocol.text import clean, closest, fold, quoted, tidy
from marketday_protocol.translation import N_, _
from marketday_server.engine.packs import schema
from marketday_server.engine.packs.parsing import Value
from marketday_server.engine.packs.schema import KeyPath, Mistakes, Table

FILE_KEYS = ("format", "game", "based_on")
"""These keys say how to read the rest, and are no part of the pack."""
_NOUNS: dict[type, str] = {
    dict: N_("a table, { key = value, ... }"),
    list: N_("a list, [ ..., ... ]"),
    int: N_("a whole number"),
    str: N_("text in quotes"),
}
_LONGEST_AMOUNT = 60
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


class Reader:
    """Reads values by their kind. For a missing or wrong one it gives an empty one of that kind."""

    def __init__(self, mistakes: Mistakes, picture: Callable[[str], str] = str) -> None:
        """`picture` turns a picture as written into what a pack holds. Raises MarketDayError."""
        self._mistakes, self._picture = mistakes, picture
        self._base: dict[str, Any] = {}
        """The keys of the edition that the pack is based on."""
        self._top: dict[str, Any] = {}
        """The keys of the pack's top table, with what has been read for them so far."""

    def pack(self, table: Table, top: Value, base: Pack | None) -> Any:
        """Read the top table. Whatever it leaves out comes from `base`, if there is one."""
        self._base = table.split(base) if base else {}
        pack = self._table(table, top, (), **self._base)
        named, keys = set(schema.values_of(schema.Reference, table, pack)), table.split(pack)
        for key, kind in table.keys.items():
            if isinstance(kind, schema.List) and kind.keyed and base:
                keys[key] = _merged(keys[key], self._base[key], named)
        return table.cls(**keys)

    def read(self, kind: schema.Kind, value: Value, path: KeyPath) -> Any:
        self._mistakes.lines[path] = value.line
        match kind:
            case schema.Number():
                return self._number(kind, value, path)
            case schema.Text():
                return self._label(value, path)
            case schema.Id():
                return _as_id(self.text(value, path))
            case schema.Picture():
                return self._read_picture(value, path)
            case schema.Reference(to):
                name, known = self.text(value, path), (*self._top[to], *self._base.get(to, ()))
                return next((it.id for it in known if fold(it.id) == fold(name)), name)
            case Table():
                return self._table(kind, value, path)
            case schema.List(Table() as table, keyed=True):
                return self._keyed_items(table, self._expect(dict, value, path), path)
            case schema.List(inner):
                alone = isinstance(inner, schema.Reference) and isinstance(value.data, str)
                items = [value] if alone else self._expect(list, value, path)
                return tuple(self.read(inner, item, (*path, n)) for n, item in enumerate(items, 1))

    def text(self, value: Value, path: KeyPath) -> str:
        self._mistakes.lines[path] = value.line
        return tidy(str(self._expect(int if type(value.data) is int else str, value, path)))

    def _read_picture(self, value: Value, path: KeyPath) -> str:
        written = clean(self._expect(str, value, path)).strip()
        try:
            return written and self._picture(written)
        except MarketDayError as error:
            self._mistakes.add(path, str(error))
            return ""

    def _number(self, kind: schema.Number, value: Value, path: KeyPath) -> Any:
        written = self._expect(str if isinstance(value.data, str) else int, value, path)
        units = ["%"] if kind.unit == "%" else self._top["currency"].values() if kind.unit else []
        try:
            return read_amount(written, units) if isinstance(written, str) else written
        except Malformed as error:
            self._mistakes.add(path, str(error))
            return 0

    def _label(self, value: Value, path: KeyPath) -> Label:
        if not isinstance(value.data, dict):
            return {"en": self.text(value, path)}
        from babel.localedata import exists

        label: Label = {}
        for written, inner in value.data.items():
            language, text = _as_id(written), self.text(inner, path)
            if not (re.fullmatch(schema.LANGUAGE, language) and exists(language)):
                self._mistakes.add(path, _(schema.NOT_A_LANGUAGE), code=quoted(written))
            elif language in label:
                self._mistakes.duplicate(path, written, language)
            label[language] = text
        self._mistakes.lines[path] = value.line
        return label

    def _keyed_items(self, table: Table, entries: dict[str, Value], outer: KeyPath) -> Any:
        inherited = {fold(item.id): table.split(item) for item in self._base.get(str(outer[0]), ())}
        tables = (value.data for value in entries.values() if isinstance(value.data, dict))
        # Packs from before `based_on` and `picture` have always had these names in lower case.
        keeps_case = self._base or any("picture" in map(fold, keys) for keys in tables)
        items = []
        for key, value in entries.items():
            name = _as_words(key) if keeps_case else _as_words(key).lower()
            implied = inherited.get(fold(key)) or {"id": _as_id(key), "name": {"en": name}}
            path = (*outer, implied["id"])
            self._mistakes.lines[path] = value.line
            if implied["id"] in (*self._top, *FILE_KEYS) and not isinstance(value.data, dict):
                text = _("all that follows [{table}] belongs to it. Move this above it.")
                self._mistakes.add(path, text, table=outer[-1])
            items.append(self._table(table, value, path, **implied))
        return tuple(items)

    def _table(self, table: Table, value: Value, path: KeyPath, **implied: Any) -> Any:
        given = self._match_keys(table, _in_full(table, value), path)
        if table.amount_or_percent and "percent" not in given:
            if "amount" not in given:
                self._mistakes.add(path, _("give it an amount or a percent."))
            elif "%" in str(given["amount"].data):
                given["percent"] = given.pop("amount")
        fields = {**dict.fromkeys(table.keys), **table.defaults, **implied}
        if not path:
            self._top = fields
        for key, kind in table.keys.items():
            if key in given or fields[key] is None:
                fields[key] = self.read(kind, given.get(key, Value(None, value.line)), (*path, key))
        return table.cls(**fields)

    def _match_keys(self, table: Table, value: Value, path: KeyPath) -> dict[str, Value]:
        """Return a table's values by the keys of the format, however the file spells those."""
        values, keys = self._expect(dict, value, path), {fold(key): key for key in table.keys}
        spellings: dict[str, str] = {}
        for written in sorted(values, key=lambda written: fold(tidy(written)) not in keys):
            self._mistakes.lines[*path, written] = values[written].line
            key = keys.get(fold(tidy(written)))
            if key is None:
                # Read it as what it probably is, so that its own mistakes are found too.
                lacking = [key for key in table.keys if key not in (*spellings, *table.defaults)]
                choices = lacking if closest(written, lacking) else table.keys
                text = _("there is no key {word}.")
                key = self._mistakes.unknown((*path, written), text, written, choices)
            elif key in spellings:
                self._mistakes.duplicate((*path, written), written, spellings[key])
            if key:
                spellings.setdefault(key, written)
        return {key: values[written] for key, written in spellings.items()}

    def _expect(self, kind: type, value: Value, path: KeyPath) -> Any:
        """Return the value's data if it is a `kind`, and otherwise report what it is."""
        if value.data is None:
            self._mistakes.add(path, _("it is missing."))
        elif value.ambiguous:
            text = _(
                "the unquoted {value} is ambiguous. For thousands write {digits}, "
                "and between the items of a list write a comma and a space."
            )
            digits = re.sub("[.,]", "", value.ambiguous)
            self._mistakes.add(path, text, value=value.ambiguous, digits=digits)
        elif type(value.data) is kind:
            return value.data
        else:
            self._mistakes.add(path, _("it must be {kind}."), kind=_(_NOUNS[kind]))
        return kind()


def _in_full(table: Table, value: Value) -> Value:
    """Return a value that may be only the table's `short` key, in any languages, as the table."""
    if not table.short:
        return value
    if not isinstance(value.data, dict):
        return Value({table.short: value}, value.line)
    if table.short in map(fold, value.data):
        return value
    own = {key: inner for key, inner in value.data.items() if closest(key, table.keys)}
    languages = {key: inner for key, inner in value.data.items() if key not in own}
    short = {table.short: Value(languages, value.line)} if languages else {}
    return Value(short | own, value.line)


def _merged(own: tuple[Any, ...], inherited: tuple[Any, ...], named: set[str]) -> tuple[Any, ...]:
    """Return a pack's own items, with those of its edition that some other key still names."""
    ids = {item.id for item in own}
    kept = {item.id: item for item in inherited if item.id in named or item.id in ids}
    if kept.keys() <= ids:
        return own
    return tuple((kept | {item.id: item for item in own}).values())


def _as_words(name: str) -> str:
    """Turn " Fish_Food" into "Fish Food"."""
    return tidy(re.sub("[_-]", " ", re.sub("[\u00ad\u200b\u2060]", "", name)))


def _as_id(name: str) -> str:
    """Turn "Pájaro Azul" into "pajaro_azul"."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return _as_words(plain).lower().replace(" ", "_")


# Whole numbers as people write them: "1.000.000", "500 kr.", "A$ 60", "-10 %"


def read_amount(text: str, units: Iterable[str] = ()) -> int:
    """Read a whole number, with one of `units` beside it or none. Raises Malformed."""
    text = tidy(text)
    if len(text) > _LONGEST_AMOUNT or sum(map(str.isdecimal, text)) > _MOST_DIGITS:
        raise _unreadable(_("{text} is too long for a number."), text=text)
    found = _AMOUNT.fullmatch(text.translate(_DASHES))
    # Without their digits, ".5" and "5-" would pass for 5.
    if not found or (found["sign"] and found["late_sign"]) or _is_stray(found):
        raise _unreadable(_("{text} is not a whole number, such as 50 or 1000."), text=text)
    for unit in (found["before"], found["after"]):
        if _unit_key(unit):
            _check_unit(text, unit, list(units))
    if int(found["cents"] or 0):
        raise _unreadable(_("{text} has decimals, and only whole numbers are used."), text=text)
    number = int(re.sub(r"\D", "", found["whole"]))
    return -number if "-" in (found["sign"], found["late_sign"]) else number


def _is_stray(found: re.Match[str]) -> bool:
    return bool(found["before"] and not _unit_key(found["before"])) or "-" in found["after"]


def _check_unit(text: str, unit: str, units: list[str]) -> None:
    """Refuse a word that is not among `units`: it could change the amount, as "million" does."""
    allowed = set(map(_unit_key, units))
    spellings = next((same for same in _SAME_CURRENCY if _unit_key(unit) in same), None)
    if allowed & (spellings or {_unit_key(unit)}):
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


def _unit_key(unit: str) -> str:
    return fold(unit).replace(".", "")
