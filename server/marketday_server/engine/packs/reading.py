"""Makes a pack of the values in a file. A wrong value is reported, and reading goes on."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from marketday_protocol.errors import Malformed
from marketday_protocol.model import Label
from marketday_protocol.text import closest, fold, quoted, tidy
from marketday_protocol.translation import N_, _
from marketday_server.engine.packs import schema
from marketday_server.engine.packs.parsing import Value
from marketday_server.engine.packs.schema import KeyPath, Mistakes, Table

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

    def __init__(self, mistakes: Mistakes) -> None:
        self._mistakes = mistakes
        self._top: dict[str, Any] = {}
        """The keys of the pack's top table, with what has been read for them so far."""

    def read(self, kind: schema.Kind, value: Value, path: KeyPath) -> Any:
        self._mistakes.lines[path] = value.line
        match kind:
            case schema.Number():
                return self._number(kind, value, path)
            case schema.Text():
                return self._label(value, path)
            case schema.Id():
                return _as_id(self.text(value, path))
            case schema.Reference(to):
                name = self.text(value, path)
                return next((it.id for it in self._top[to] if fold(it.id) == fold(name)), name)
            case Table():
                return self._table(kind, value, path)
            case schema.List(Table() as table, keyed=True):
                entries = self._expect(dict, value, path).items()
                return tuple(self._keyed_item(table, key, item, path) for key, item in entries)
            case schema.List(inner):
                alone = isinstance(inner, schema.Reference) and isinstance(value.data, str)
                items = [value] if alone else self._expect(list, value, path)
                return tuple(self.read(inner, item, (*path, n)) for n, item in enumerate(items, 1))

    def text(self, value: Value, path: KeyPath) -> str:
        self._mistakes.lines[path] = value.line
        return tidy(str(self._expect(int if type(value.data) is int else str, value, path)))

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

    def _keyed_item(self, table: Table, key: str, value: Value, outer: KeyPath) -> Any:
        path = (*outer, item_id := _as_id(key))
        self._mistakes.lines[path] = value.line
        if item_id in (*self._top, "format", "game") and not isinstance(value.data, dict):
            text = _("all that follows [{table}] belongs to it. Move this above it.")
            self._mistakes.add(path, text, table=outer[-1])
        return self._table(table, value, path, id=item_id, name={"en": _as_words(key)})

    def _table(self, table: Table, value: Value, path: KeyPath, **implied: Any) -> Any:
        given = self._match_keys(table, value, path)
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


def _as_words(name: str) -> str:
    """Turn " Fish_Food" into "fish food"."""
    return tidy(re.sub("[_-]", " ", re.sub("[\u00ad\u200b\u2060]", "", name)).lower())


def _as_id(name: str) -> str:
    """Turn "Pájaro Azul" into "pajaro_azul"."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return _as_words(plain).replace(" ", "_")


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
