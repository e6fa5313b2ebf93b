"""Any game's moves in typed words: asking for one, reading one and spelling one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby
from typing import Any

import attrs

from marketday.language import _, number, one_of
from marketday.language.typed import InputError, Phrase, key, matching, names_of, read_amount
from marketday.presenter.description import Table, description_of
from marketday.presenter.scene import HIDDEN, Choice, Piece, Zone, amount_in
from marketday.screens.plain.telling import face, names_for, not_found, short_names
from marketday_protocol.games import GAMES
from marketday_protocol.model import Move, Pack, Pass
from marketday_protocol.text import quoted

_TO = Phrase("to,to field")


class TypedMoves:
    """The words for the moves at one instant. Before the deal there is a pack and no `table`."""

    def __init__(self, pack: Pack, table: Table[Any] | None) -> None:
        self._pack, self._game = pack, description_of(pack.tag.name)
        self._verbs = {kind: self._game.verb(kind) for kind in _typed_kinds(pack.tag.name)}
        self._table = table
        self._choice: Choice | None = None
        self._pieces: dict[Move, Piece] = {}
        """The piece for each move that one has, whether the move is legal or not."""
        self._labels: dict[Move, str] = {}
        """A label of its own for each legal move that is not on the dial."""
        if table:
            self._find_moves(table)
        self._names = {move: self._names_for(move) for move in (*self._pieces, *self._labels)}

    def _find_moves(self, table: Table[Any]) -> None:
        game, scene = self._game, self._game.scene(table)
        rows = (row for page in game.pages for sheet in page.sheets(table) for row in sheet.rows)
        for piece in (*scene.pieces(), *(row.piece for row in rows)):
            if piece and piece.move and not game.verb(type(piece.move)).dial:
                self._pieces.setdefault(piece.move, piece)
        if choice := scene.choice:
            legal = [button.move for button in choice.buttons]
            legal += [piece.move for piece in choice.pieces if piece.move in self._pieces]
            labels = {move: game.name_move(move, table.view) for move in legal}
            self._choice, self._labels = choice, _told_apart(labels, scene.zones)

    def _names_for(self, move: Move) -> list[str]:
        """Return what may follow a move's verb: its piece's names, or else its label's numbers."""
        label, piece = self._labels.get(move, ""), self._pieces.get(move)
        names = (piece and names_for(piece)) or [" ".join(re.findall(r"-?\d+", label))]
        return list(filter(None, [*names, self._game.verb(type(move)).typed.rest(label)]))

    def help(self) -> str:
        verbs = [verb for kind, verb in self._verbs.items() if kind is not Pass or self._has_pass()]
        text = _("A move is {words}, with a number or a name after it if it needs one.")
        text = text.format(words=one_of(f'"{verb.typed}"' for verb in verbs))
        return text + " " + _("The number or the name alone will do.")

    def question(self) -> str:
        """Return a sentence that says what can be typed for the open prompt."""
        dial, whole = self._choice and self._choice.dial, []
        by_verb: dict[str, list[str]] = {}
        of_kind = Counter(map(type, self._labels))
        for move, label in self._labels.items():
            words, verb = self.spell(move), self._verbs[type(move)].typed
            name, piece = words.removeprefix(f"{verb} "), self._pieces.get(move)
            item = face(piece) if piece and name in short_names(piece) else ""
            if of_kind[type(move)] > 1 and name != words and (item or name.isdecimal()):
                by_verb.setdefault(str(verb), []).append(item or name)
            elif key(words) == key(label) or (type(move) in self._game.verbs and not piece):
                whole.append(f'"{words}"')
            else:
                whole.append(f'"{words}" ({label})')
        ways = [one_of(whole)] if whole else []
        for word, items in by_verb.items():
            way = _('"{verb}" and one of these: {choices}')
            ways.append(way.format(verb=word, choices=one_of(_in_runs(items))))
        if dial:
            way = _('"{verb}" and a number: {choices}') if by_verb else _("a number: {choices}")
            amounts = one_of(_in_runs([str(amount) for amount in dial.amounts]))
            if dial.hides_top:
                lowest = number(dial.amounts[0]) if dial.amounts[1:] else HIDDEN
                amounts = _("{low} to {high}").format(low=lowest, high=HIDDEN)
            ways.append(way.format(verb=dial.verb.typed, choices=amounts))
        either = _("{one}, or {other}")
        choices = reduce(lambda one, other: either.format(one=one, other=other), ways)
        return _("Type {choices}.").format(choices=choices)

    def spell(self, move: Move) -> str:
        """Return what to type for a legal move."""
        verb, piece = self._verbs[type(move)], self._pieces.get(move)
        if verb.dial:
            return f"{verb.typed} {amount_in(move)}"
        short = [f"{verb.typed} {name}".strip() for name in (short_names(piece) if piece else [""])]
        label = self._labels.get(move, "")
        usual = (words for words in (*short, label.lower()) if self._meanings(words) == [move])
        return next(usual, label)

    def is_named(self, line: str) -> bool:
        """Return whether a line has a move's verb or name, whatever the game's stage."""
        if any(verb.typed.rest(line) is not None for verb in self._verbs.values()):
            return True
        in_pack = matching(line, {"": _names_in(attrs.asdict(self._pack))}, whole=True)  # type: ignore[arg-type]
        return bool(in_pack or self._meanings(line))

    def is_move(self, line: str) -> bool:
        """Return whether a line is meant as a move, legal or not."""
        return any(map(str.isdecimal, line)) or self.is_named(line)

    def is_spelling(self, line: str) -> bool:
        """Return whether a line is a legal move's label, or what the player is told to type."""
        spelt = (
            m for m in self._meanings(line) if self._legal(m) and key(self.spell(m)) == key(line)
        )
        return any(map(self._legal, (*self._labelled(line), *spelt)))

    def read(self, line: str) -> Move:
        """Return the move that a line stands for, legal or not. Raises InputError."""
        moves = self._meanings(line)
        if len(legal := list(filter(self._legal, moves))) > 1:
            guess = one_of(f'"{self.spell(move)}"' for move in legal)
            raise InputError(_("Did you mean {guess}?").format(guess=guess))
        if moves:
            return (legal or moves)[0]
        for kind, verb in self._verbs.items():
            if (rest := verb.typed.rest(line)) is None:
                continue
            pieces = [piece for move, piece in self._pieces.items() if type(move) is kind]
            if not (pieces or verb.dial or kind in map(type, self._labels)):
                raise InputError(_("You cannot make that move now."))
            if verb.dial:
                raise InputError(_("Follow that with a whole number."))
            raise not_found(rest, [piece.label for piece in pieces])
        raise InputError(_("{line} is not one of your choices.").format(line=quoted(line)))

    def _legal(self, move: Move) -> bool:
        return self._choice is not None and self._choice.prompt.allows(move)

    def _has_pass(self) -> bool:
        return Pass in self._game.verbs or self._legal(Pass())

    def _meanings(self, line: str) -> list[Move]:
        """Return the moves that a line may stand for: by its label, its verb, or a name alone."""
        after_verb, alone, glued = list[Move](), list[Move](), list[Move]()
        for kind, verb in self._verbs.items():
            if (rest := verb.typed.rest(line)) is not None:
                after_verb += self._named(kind, rest, whole=False)
            elif (rest := verb.typed.rest(line, glued=True)) is not None:
                glued += self._named(kind, rest, whole=True)
            named = self._named(kind, line, whole=True)
            alone += filter(self._legal, named) if verb.dial and not self._on_dial(kind) else named
        return self._labelled(line) or after_verb or alone or glued

    def _labelled(self, line: str) -> list[Move]:
        """Return the moves whose button has the words of this line."""
        labels = dict(self._labels)
        if self._table and self._choice and (dial := self._choice.dial):
            for move in map(dial.move, map(int, re.findall(r"-?\d{1,15}", line))):
                labels[move] = self._game.name_move(move, self._table.view)
        return [move for move, label in labels.items() if key(label) == key(line)]

    def _on_dial(self, kind: type[Move]) -> bool:
        return bool(self._choice and self._choice.dial and self._choice.dial.move is kind)

    def _named(self, kind: Any, name: str, *, whole: bool) -> list[Move]:
        """Return the moves of one kind that a name or a number stands for."""
        if self._verbs[kind].dial:
            amount = read_amount(name.removeprefix("-"), self._pack.currency)
            return [] if amount is None else [kind(-amount if name.startswith("-") else amount)]
        if not attrs.fields(kind):
            # After the verb may come any part of the label, as in "sell mouse".
            return [kind()] if not whole and key(name) in key(self._labels.get(kind(), "")) else []
        names = {move: names for move, names in self._names.items() if type(move) is kind}
        if not name:  # The verb alone will do for the only button of its kind.
            return list(names) if len(names) == 1 and not names.keys() & self._pieces else []
        return matching(name, names, whole=whole)


def _typed_kinds(game: str) -> list[type[Move]]:
    """Return the kinds of move that answer a prompt, but none that stands for a range of moves."""
    own: list[type[Move]] = [kind for kind in GAMES[game].types if issubclass(kind, Move)]
    own.append(Pass)
    return [kind for kind in own if kind.prompted and kind.expand is Move.expand]


def _told_apart(labels: dict[Move, str], zones: Sequence[Zone]) -> dict[Move, str]:
    """Add to each label that several moves share the piece's place, or else the move's fields."""
    places = {p.move: (at,) for zone in zones for at, p in enumerate(zone.pieces, 1) if p}
    shared, taken = Counter(map(key, labels.values())), Counter[str]()
    for move, label in labels.items():
        if shared[key(label)] > 1:
            details = places.get(move) or attrs.astuple(move)  # type: ignore[arg-type]
            labels[move] = label = " ".join(map(str, [label, *details]))
        taken[key(label)] += 1
        if taken[key(label)] > 1:
            labels[move] += f" {taken[key(label)]}"
    return labels


def _in_runs(items: Sequence[str]) -> Iterator[str]:
    """Yield the items, with each run of three or more numbers as "1 to 4"."""
    if not all(item.lstrip("-").isdecimal() for item in items):
        yield from items
        return
    for _offset, pairs in groupby(enumerate(map(int, items)), lambda pair: pair[1] - pair[0]):
        run = [number(amount) for _at, amount in pairs]
        yield from [_("{low} to {high}").format(low=run[0], high=run[-1])] if run[2:] else run


def _names_in(part: object) -> Iterator[str]:
    """Yield every name in a pack, so that a piece is known before it is on the table."""
    if isinstance(part, dict) and part and all(isinstance(text, str) for text in part.values()):
        yield from names_of(part)
    elif isinstance(part, dict | list | tuple):
        for each in part.values() if isinstance(part, dict) else part:
            yield from _names_in(each)


def read_rearrangement(text: str, zones: Sequence[Zone]) -> Move:
    """Read what follows "move" in "move hay to 5". Raises InputError."""
    found = re.fullmatch(r"(?P<piece>.+?)\s*(?<!\d)(?P<to>\d{1,4})\.?", text)
    words = found["piece"].split() if found else []
    cut = next((at for at in range(1, len(words)) if _TO.matches(" ".join(words[at:]))), None)
    for zone in zones:
        size = zone.size or len(zone.pieces)
        if found is None or not 1 <= int(found["to"]) <= size:
            advice = _('Name a piece and a field from 1 to {count}, as in "move {name} to 1".')
            example = next((name for piece in zone for name in names_for(piece)), "2")
            raise InputError(advice.format(count=size, name=example))
        held = {at: piece for at, piece in enumerate(zone.pieces) if piece}
        names = {at: [*names_for(piece), "", str(at + 1)] for at, piece in held.items()}
        fields, to = matching(" ".join(words[:cut]), names), int(found["to"]) - 1
        if fields == [to]:
            raise InputError(_("It is already in that field."))
        if zone.rearrange and len({face(held[at]) for at in fields}) == 1:
            return zone.rearrange(next(field for field in fields if field != to), to)
    raise InputError(_('That is not on your board. Type "board" to hear what is.'))
