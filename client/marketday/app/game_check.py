"""Plays a game at random to find its author's mistakes, for `marketday check-game`."""

import _thread
import hashlib
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from random import Random
from typing import Any

import msgpack
from attrs import evolve, fields_dict

from marketday.app.simulation import seeded_deal
from marketday.presenter.beats import beats
from marketday.presenter.description import Table, description_of
from marketday.presenter.scene import Scene
from marketday_protocol import codec
from marketday_protocol.diff import diff, patch
from marketday_protocol.errors import Malformed, MarketDayError
from marketday_protocol.games.outside import authors_frames
from marketday_protocol.model import COMMON_TYPES, Event, Move, Prompt, View
from marketday_protocol.record import Turn, read_record
from marketday_server.engine.rules import State, rules_of
from marketday_server.engine.verify import verify

Path = tuple[str | int, ...]
_SURE = 20
"""An honest guess is as good as the truth, so the odds of losing this often in a row are 2**-20."""
_COMMON_FIELDS = View.__match_args__
Position = State[Any, Any]
LONGEST_GAME = 10_000  # In moves.
PATIENCE = 3.0  # In seconds of processor time, for one move.
_DEALS = 200
_QUICK_MOVES, _CLOSE_MOVES, _REPEATED_MOVES = 10_000, 1_000, 1_000
"""The moves after which each pass stops, once it has played a game at every seat count."""
_CHANCE = "Take all chance from `deal` or from a seed in the hidden part."


class Leaks:
    """The evidence, from many positions, that a game's public view or events give a secret away.

    A game's `imagine` states what a spectator does not know. So a public value leaks if it always
    agrees with some place in the true hidden part, and often disagrees with that place in a guess.
    """

    def __init__(self) -> None:
        self._suspects: dict[Path, set[Path]] = {}
        """A map from each public value to the hidden places that it has always agreed with."""
        self._wrong_guesses: Counter[tuple[Path, Path]] = Counter()

    def look(
        self,
        before: Position | None,
        state: Position,
        guess: Position,
        events: Sequence[Event],
        mover: int | None,
    ) -> None:
        """Weigh what a move has just made public. Raises MarketDayError once a leak is sure."""
        old = set(_public_values(before.public)) if before else set()
        news = [(mover, [each for each in _public_values(state.public) if each not in old])]
        for event in events:
            news.append((getattr(event, "seat", mover), [*_values(event, (type(event).__name__,))]))
        for seat, values in news:
            true, guessed = _places(state.hidden, seat), _places(guess.hidden, seat)
            for path, value in values:
                suspects = self._suspects.setdefault(path, set(true[value]))
                suspects &= true[value]
                for place in sorted(suspects - guessed[value], key=lambda at: (-len(at), str(at))):
                    self._wrong_guesses[path, place] += 1
                    if self._wrong_guesses[path, place] == _SURE:
                        raise MarketDayError(
                            f"A secret leaks: everyone sees {_written(path)}, and it gives away "
                            f"{_written(place)}. If the players are meant to know that, "
                            "`imagine` must keep to it."
                        )


def _public_values(view: View) -> Iterator[tuple[Path, object]]:
    own = {name: value for name, value in vars(view).items() if name not in _COMMON_FIELDS}
    return _values(own, ("view",))


def _places(hidden: object, seat: int | None) -> defaultdict[object, set[Path]]:
    """Return, by value, the places in a hidden part that are that value or hold it."""
    places: defaultdict[object, set[Path]] = defaultdict(set)
    for path, value in _values(hidden, ("hidden",)):
        first_index = next((at for at, step in enumerate(path) if type(step) is int), 0)
        for end in range(1, len(path) + 1):
            places[value].add(path[:end])
            if end > first_index and path[first_index] == seat:
                places[value].add((*path[:first_index], "[seat]", *path[first_index + 1 : end]))
    return places


def _values(thing: Any, path: Path) -> Iterator[tuple[Path, object]]:
    """Yield the numbers and texts in a thing, with their paths. A 0 or "" often means nothing."""
    if isinstance(thing, int | float | str):
        if thing:
            yield path, thing
    elif isinstance(thing, tuple | list | set | frozenset):
        for at, item in enumerate(thing):
            yield from _values(item, (*path, at))
    elif isinstance(thing, Mapping):
        for key, item in thing.items():
            yield from _values(item, (*path, key if type(key) is int else f".{key}"))
    else:
        for name in getattr(thing, "__match_args__", ()):
            yield from _values(getattr(thing, name), (*path, f".{name}"))


def _written(path: Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else step for step in path)


class _Stuck(BaseException):
    """A rule has run for too long. It is no Exception, so that the rule cannot catch it."""


def require(condition: object, fault: str) -> None:
    if not condition:
        raise MarketDayError(fault)


class GameCheck:
    """One run of the checks on one game. The same run plays the same games."""

    def __init__(self, game: str) -> None:
        self._rules, self._words = rules_of(game), description_of(game)
        self._game, self._leaks = game, Leaks()
        self._rng = Random(0)
        self._seats = self._seed = 0
        self._turns: list[Turn] = []
        self._doing = ""
        self._last_move_at = time.process_time()

    def run(self) -> int:
        """Return the number of games played. Raises MarketDayError, with the first fault."""
        try:
            with self._watchdog():
                games = len(self.play_games(_QUICK_MOVES))
                self.play_games(_CLOSE_MOVES, closely=True)
                self._look_at_deals()
                self._repeat_elsewhere()
        except (Exception, _Stuck) as error:
            raise MarketDayError(self._report(error)) from error
        return games

    def play_games(self, moves: int, *, closely: bool = False) -> list[str]:
        """Play at each seat count in turn, for about so many moves. Return a digest of each log."""
        digests: list[str] = []
        for _ in self._deals():
            if moves <= 0 and len(digests) >= len(self._rules.spec.seats):
                break
            digests.append(hashlib.sha256(repr(self._play(closely)).encode()).hexdigest())
            moves -= len(self._turns)
        return digests

    def _deals(self) -> Iterator[None]:
        for seed, seats in zip(range(_DEALS), cycle(self._rules.spec.seats)):
            self._seed, self._seats = seed, seats
            self._turns, self._last_move_at = [], time.process_time()
            yield

    def _play(self, closely: bool) -> Sequence[Turn | Event]:
        referee, rng = seeded_deal(self._game, self._seats, self._seed)
        events = tuple(referee.events())
        if closely:
            self._look(None, referee.state, events, events)
        while referee.public.result is None:
            before, turn = referee.state, self._choose(referee.state, rng)
            self._turns.append(turn)
            require(len(self._turns) < LONGEST_GAME, f"No end: {LONGEST_GAME:,} moves were made.")
            # Only one in ten of a long game's later moves gets a close look.
            sampled = closely and (len(self._turns) < 100 or self._rng.random() < 0.1)
            as_it_was = repr(before) if sampled else ""
            new = referee.play(turn)
            if sampled:
                changes = "`play` changes the state that it is given. Return a copy instead."
                require(repr(before) == as_it_was, changes)
                self._check_move(before, turn, referee.state, events, new)
            if closely:
                events += new
                if sampled or referee.public.result:
                    self._look(before, referee.state, events, new)
        if closely:
            with self._while("The game's record does not give the same game again."):
                verify(read_record(referee.record().to_bytes()))
        return referee.log

    def _choose(self, state: Position, rng: Random) -> Turn:
        self._last_move_at = time.process_time()
        to_move, seats = state.public.to_move, range(self._seats)
        require(
            type(to_move) is tuple and to_move and all(seat in seats for seat in to_move),
            f"to_move is {to_move!r}. It must be a tuple of seats from 0 to {seats[-1]}.",
        )
        seat = rng.choice(to_move)
        legal = Prompt(0, self._rules.legal(state, seat)).moves()
        require(legal, f"A dead end: seat {seat} is to move, and has no legal move.")
        return Turn(seat, rng.choice(legal))

    def _check_move(
        self,
        before: Position,
        turn: Turn,
        after: Position,
        earlier: Sequence[Event],
        events: tuple[Event, ...],
    ) -> None:
        """Check what a move changes, and what it shows."""
        rules, seat = self._rules, turn.seat

        def seen_after(state: Position) -> tuple[tuple[Event, ...], View]:
            state, events = rules.play(state, seat, turn.move)
            return events, rules.view(state, seat)

        seen = events, rules.view(after, seat)
        require(seen_after(before) == seen, f"The same move gives two results. {_CHANCE}")
        for other in range(self._seats):
            require(
                after.hidden is not before.hidden
                or rules.secrets(after, other) == rules.secrets(before, other),
                f"Seat {other}'s secrets change though the hidden part does not, "
                "so it is not told. Work secrets out from `state.hidden` alone.",
            )
            if other != seat and other in before.public.to_move and not after.public.result:
                require(
                    other in after.public.to_move
                    and rules.legal(after, other) == rules.legal(before, other),
                    f"Seat {seat}'s move changes the choices of seat {other}, which is still "
                    "deciding. Seats that move at once must keep their choices until they move.",
                )
        if not (after.public.result or any(isinstance(each, rules.reveals) for each in events)):
            twin = self._twin(before, seat, earlier)
            with self._while("A position that `imagine` guessed cannot be played."):
                guessed = seen_after(twin)
            new = [type(each).__name__ for each in events if each not in guessed[0]]
            require(
                guessed == seen,
                f"{new[0] if new else 'The move'} shows seat {seat} something new, so an undo "
                f"would let it cheat. Put {'it' if new else 'an event of that move'} in `reveals`.",
            )

    def _twin(self, state: Position, seat: int | None, events: Sequence[Event]) -> Position:
        """Return a guessed position, which the seat must not be able to tell from the true one."""
        rules, view = self._rules, self._rules.view(state, seat)
        twin = rules.guess(view, events, self._rng)
        advice = "Either that gives a secret away, or `imagine` disagrees with what the seat knows."
        with self._while("A position that `imagine` guessed cannot be played."):
            guessed = rules.view(twin, seat)
            moves = [rules.legal(at, view.me) for at in (state, twin) if seat in view.to_move]
        for name, value in vars(view).items():
            other = getattr(guessed, name)
            if other != value:
                raise MarketDayError(
                    f"Seat {seat} sees {name}={value!r}, but {other!r} in a guess. {advice}"
                )
        require(moves[:1] == moves[1:], f"Seat {seat} has other legal moves in a guess. {advice}")
        return twin

    def _look(
        self,
        before: Position | None,
        state: Position,
        events: tuple[Event, ...],
        new: tuple[Event, ...],
    ) -> None:
        """Check a position as it is sent to the seats and to a spectator, and as it is shown."""
        rules, public = self._rules, state.public
        require(
            public.seat is None and public == public.without_secrets(),
            "A secret field is filled in in `state.public`, where all see it. Only `secrets` may.",
        )
        for event in new:
            self._send(event, Event)
        viewers = [None, *range(self._seats)]
        if self._turns and not public.result:  # To look from every seat would take too long.
            viewers = [self._rng.choice([*viewers, *public.to_move])]
        for seat in viewers:
            view, old = rules.view(state, seat), rules.view(before, seat) if before else None
            self._send(view, View)
            if old:
                sent = patch(old, msgpack.unpackb(codec.pack(diff(old, view))))
                require(sent == view, f"The change to this view does not arrive whole: {view}")
            prompt = Prompt(1, rules.legal(state, view.me)) if seat in view.to_move else None
            for move in prompt.legal if prompt else ():
                self._send(move, Move)
            names = tuple([f"Player {seat}" for seat in range(self._seats)])
            with self._while(f"As {'a spectator' if seat is None else f'seat {seat}'} sees it:"):
                self._show(old, new, Table(view, names, events, prompt))
            if not public.result:
                twin = self._twin(state, seat, events)
                if self._rng.random() < 0.05 and len(self._turns) < 100:
                    self._play_out(twin)
        if not public.result:
            guess = rules.guess(public, events, self._rng)
            mover = self._turns[-1].seat if self._turns else None
            self._leaks.look(before, state, guess, new, mover)

    def _look_at_deals(self) -> None:
        """Look for leaks in many deals, because a leak at the deal is seen only once a game."""
        for _ in self._deals():
            referee = seeded_deal(self._game, self._seats, self._seed)[0]
            events = tuple(referee.events())
            guess = self._rules.guess(referee.public, events, self._rng)
            self._leaks.look(None, referee.state, guess, events, None)

    def _play_out(self, state: Position) -> None:
        with self._while("A position that `imagine` guessed cannot be played to its end."):
            for _ in range(LONGEST_GAME):
                turn = self._choose(state, self._rng)
                state = self._rules.play(state, turn.seat, turn.move)[0]
                if state.public.result:
                    return
            raise MarketDayError("It has no end.")

    def _send(self, value: Any, family: type[Any]) -> None:
        kind, game = type(value), self._game
        if family is not View:
            listed = issubclass(kind, family) and kind in (*self._rules.spec.types, *COMMON_TYPES)
            require(listed, f"{value!r} is not of a type in the game's `{family.family}s`.")
        try:
            copies = [
                codec.unpack(codec.pack(value), family, game),
                codec.from_json(codec.to_json(value), family, game),
            ]
        except (Malformed, TypeError, ValueError, OverflowError) as error:
            fault = f"{value!r} cannot be sent, as a field is not of its declared type: {error}"
            raise MarketDayError(fault) from None
        for copy in copies:
            for name in fields_dict(kind):
                sent, arrived = getattr(value, name), getattr(copy, name)
                if sent != arrived:
                    raise MarketDayError(
                        f"{kind.__name__}.{name} is {sent!r}, but arrives as {arrived!r}. "
                        "Give it its declared type, such as a tuple and not a list."
                    )

    def _show(self, old: View | None, new: tuple[Event, ...], table: Table[Any]) -> None:
        words, view = self._words, table.view
        # Someone who joins late is told every event, with the latest view.
        for event in table.events if view.result else new:
            if type(event) not in COMMON_TYPES:
                told = words.tell(event, view, table.names)
                require(isinstance(told, str), f"`tell` returns no sentence for {event}.")
        for move in table.prompt.moves() if table.prompt else ():
            name = words.name_move(move, view)
            require(name and isinstance(name, str), f"`name_move` returns no words for {move}.")
        tables = [beat.table for beat in beats(old, new, table)]
        shared_screen = evolve(table, view=view.without_secrets(), prompt=None)
        for each in (*tables, shared_screen):
            held = "while a cue holds the table" if each.happening else "for one position"
            _check_scene(words.describe(each), held)
            words.scene(each)
        for page in words.pages:
            page.sheets(table)

    def _repeat_elsewhere(self) -> None:
        """Play the same games in other processes, where sets have another order."""
        here = self.play_games(_REPEATED_MOVES)
        for hash_seed in "12":
            there = subprocess.run(
                [sys.executable, "-P", "-m", __name__, self._game],
                env=os.environ | {"PYTHONHASHSEED": hash_seed},
                capture_output=True,
                check=False,
            )
            for _, digest in zip(self._deals(), here, strict=False):
                require(
                    digest.encode() in there.stdout,
                    f"The seed does not decide the game: it went another way in another process. "
                    f"{_CHANCE} Do not use the time, a global variable or the order of a set.",
                )

    @contextmanager
    def _while(self, doing: str) -> Iterator[None]:
        """Say what was being tried, if it fails."""
        self._doing = doing
        yield
        self._doing = ""

    @contextmanager
    def _watchdog(self) -> Iterator[None]:
        """Interrupt a rule that never returns. Windows has no alarm, so a thread stands in."""
        done = threading.Event()

        def tick() -> None:
            while not done.wait(PATIENCE / 4):
                _thread.interrupt_main(signal.SIGABRT)

        def stop_if_stuck(*_signal: object) -> None:
            if time.process_time() - self._last_move_at > PATIENCE:
                raise _Stuck

        usual = signal.signal(signal.SIGABRT, stop_if_stuck)
        (ticker := threading.Thread(target=tick)).start()
        try:
            yield
        finally:
            done.set()
            ticker.join()
            signal.signal(signal.SIGABRT, usual)

    def _report(self, error: BaseException) -> str:
        if isinstance(error, _Stuck):
            fault = f"No end: this code has run for {PATIENCE:g} seconds, and may loop for ever."
        elif isinstance(error, MarketDayError):
            fault = str(error)
        else:
            fault = f"{type(error).__name__}: {error}"
        moves = [f"seat {turn.seat} {turn.move}" for turn in self._turns[-5:]]
        when = f"at move {len(self._turns):,}" if moves else "at the deal"
        deal = f"Simulation.new({self._game!r}, {self._seats}, seed={self._seed})"
        lines = [
            f"{self._doing} {fault}".strip(),
            "".join(traceback.format_list(authors_frames(error)[-5:])).rstrip(),
            f"This was {when}, in {deal}.",
            moves and f"The last moves: {'; '.join(moves)}.",
            "To see it again, run the same command: it plays the same games.",
        ]
        return "\n".join(line for line in lines if line)


def _check_scene(scene: Scene, when: str) -> None:
    require(isinstance(scene, Scene), f"`describe` returns no Scene {when}.")
    pieces = [piece for zone in scene.zones for piece in zone.pieces if piece is not None]
    texts = [scene.title, scene.status, scene.note]
    for kind, parts in (("zones", scene.zones), ("pieces", pieces)):
        for key, count in Counter(part.key for part in parts).most_common(1):
            require(count == 1, f"`describe` gives {count} {kind} the key {key!r} {when}.")
    texts += [text for zone in scene.zones for text in (zone.key, zone.title, zone.note)]
    texts += [text for p in pieces for text in (p.key, p.label, p.picture, p.note, p.detail)]
    for text in texts:
        require(isinstance(text, str), f"`describe` gives {text!r} {when}, where text belongs.")


if __name__ == "__main__":
    print(*GameCheck(sys.argv[1]).play_games(_REPEATED_MOVES))
