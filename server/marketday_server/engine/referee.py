"""One game in progress. Live play, the arena, restarts and verification all go through it."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from attrs import evolve

from marketday_protocol import codec
from marketday_protocol.deal import Proof, Terms, commit
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.games import OWN_GAMES
from marketday_protocol.games.outside import authors_frames
from marketday_protocol.model import Event, GameOver, Move, Pack, Prompt, Scalar, View, changed
from marketday_protocol.options import house_rules, settle_options
from marketday_protocol.record import Record, Turn
from marketday_protocol.result import result_of
from marketday_server.engine.packs import check_pack, checked_options, default_pack, load_pack
from marketday_server.engine.rules import AnyRules, Deal, Outcome, State, rules_of
from marketday_server.engine.votes import PollKeeper, apply, is_poll_move

log = logging.getLogger(__name__)
TABLE = "ARENA"


class Referee:
    """Holds a game's position and its log, and lets only legal moves change them."""

    def __init__(self, terms: Terms, proof: Proof, *, live: bool = False) -> None:
        """Deal the game. In a `live` one, a fault in the rules is logged, and raises Refusal."""
        rules = rules_of(terms.game, terms.rules)
        self.rules = _guarded(rules) if live else rules
        self.terms = terms
        self.proof = proof
        self.state, events = self.rules.start(Deal(proof.seed, terms))
        self.log: list[Turn | Event] = list(events)
        self.step = 0
        self.polls: PollKeeper | None = None
        """The keeper is made when it is needed, so that other games do not pay for a history."""
        self._answers: list[list[Turn | None]] = [[] for _ in terms.seats]
        """Each seat's answers to its prompts so far, with None where an undo closed a prompt."""
        self._prompts: list[Prompt | None] = [None] * len(terms.seats)

    @property
    def public(self) -> View:
        view: View = self.state.public
        return view

    def view(self, seat: int | None) -> View:
        view: View = self.rules.view(self.state, seat)
        return view

    def events(self) -> Iterator[Event]:
        return (item for item in self.log if isinstance(item, Event))

    def record(self) -> Record:
        ranking = result_of(self.public) if self.public.result else None
        return Record(self.terms, self.proof, tuple(self.log), ranking)

    def prompt(self, seat: int) -> Prompt | None:
        """Return the seat's open prompt. Ids count its own decisions, so they tell no secret."""
        prompt = self._prompts[seat]
        if prompt is None and seat in self.state.public.to_move:
            legal = self.rules.legal(self.state, seat)
            prompt = self._prompts[seat] = Prompt(len(self._answers[seat]) + 1, legal)
        return prompt

    def legal(self, seat: int) -> list[Move]:
        """Return every move that would answer the seat's prompt, as a bot is handed them."""
        prompt = self.prompt(seat)
        return prompt.moves() if prompt else []

    def answer_to(self, seat: int, prompt: int) -> Turn | None:
        """Return the move with which `seat` has already answered a prompt."""
        answers = self._answers[seat]
        return answers[prompt - 1] if 1 <= prompt <= len(answers) else None

    def enable_polls(self) -> PollKeeper:
        """Keep the history that an undo needs, from the deal on."""
        if self.polls is None:
            state, _ = self.rules.start(Deal(self.proof.seed, self.terms))
            self.polls = PollKeeper(self.rules, state)
            for turn in self.record().turns():
                state, _ = self.polls.play(state, turn)
        return self.polls

    def play(self, turn: Turn) -> tuple[Event, ...]:
        """Make a move and return its events. Raises Refusal, and then nothing has changed."""
        seat, move, state = turn.seat, turn.move, self.state
        if state.public.result is not None:
            raise Refusal(Code.GAME_OVER, "The game is over.")
        if not 0 <= seat < len(self._prompts):
            raise Refusal(Code.NOT_SEATED, f"There is no seat {seat}.")
        if move.prompted:
            prompt = self.prompt(seat)
            if prompt is None:
                raise Refusal(Code.NOT_YOUR_TURN, "It is not your turn.")
            if not prompt.allows(move):
                raise Refusal(Code.ILLEGAL_MOVE, "That is not one of your legal moves.")
        if self.polls is None and move.prompted and not turn.timed_out:
            self.state, events = self.rules.play(state, seat, move)  # Nearly every move.
        elif self.polls is None and not is_poll_move(move):
            self.state, events = apply(self.rules, state, turn)
        else:
            polls = self.enable_polls()
            self.state, events = polls.play(state, turn)
            for other in polls.reopened:
                if other in state.public.to_move:
                    self._answers[other].append(None)
                    self._prompts[other] = None
        if result := self.state.public.result:
            self._prompts = [None] * len(self._prompts)  # It may end while seats are deciding.
            if self.state.public.forfeited:
                # The rules know nothing of forfeits, so their winners need correcting.
                end = GameOver(result_of(self.public).winners, result.totals)
                self.state = State(changed(self.public, result=end), self.state.hidden)
                events = tuple(end if isinstance(event, GameOver) else event for event in events)
        if move.prompted:
            self._answers[seat].append(turn)
            self._prompts[seat] = None
        self.step += 1
        self.log.append(turn)
        self.log += events
        return events


def _guarded(rules: AnyRules) -> AnyRules:
    """Return rules that log any fault and raise Refusal. Our own games are spared this.

    A move is refused if its rules raise, or if it leads to a position that cannot be played on or
    sent. So no such position is ever journalled, or reaches the outbox that all tables share.
    """
    if rules.spec in OWN_GAMES:
        return rules
    return evolve(
        rules,
        start=partial(_guarded_step, rules, rules.start),
        play=partial(_guarded_step, rules, partial(_play_keeping_prompts, rules)),
        abandon=partial(_guarded_step, rules, rules.abandon),
        sums=partial(_guarded_sums, rules),
    )


def _guarded_sums(rules: AnyRules, before: View, after: View, seat: int) -> Sequence[int]:
    """Return a seat's sum, or none after a fault. The move has been made, so it must stand."""
    try:
        return codec.unpack(codec.pack(tuple(rules.sums(before, after, seat))), tuple[int, ...])
    except Exception:
        log.exception("`sums` of %s must return whole numbers.", rules.spec.name)
        return []


def _play_keeping_prompts(
    rules: AnyRules, before: State[Any, Any], seat: int, move: Move
) -> Outcome[Any, Any]:
    """Make a move, which must leave other seats' open prompts true, or a replay would differ."""
    after, events = rules.play(before, seat, move)
    for other in () if after.public.result else set(before.public.to_move) - {seat}:
        deciding = other in after.public.to_move
        if not deciding or rules.legal(after, other) != rules.legal(before, other):
            raise ValueError(f"Seat {seat}'s move changes the open choices of seat {other}.")
    return after, events


def _guarded_step(
    rules: AnyRules, step: Callable[..., Outcome[Any, Any]], *arguments: object
) -> Outcome[Any, Any]:
    try:
        outcome = step(*arguments)
        _try_out(rules, outcome)
    except Refusal:
        raise
    except (Exception, SystemExit) as error:
        game = rules.spec.name
        log.exception("The rules of %s failed. `marketday check-game` may say more.", game)
        # The exception's own text could give a card away.
        places = [f"{Path(at.filename).name}, line {at.lineno}" for at in authors_frames(error)]
        where = f" ({type(error).__name__} in {places[-1]})" if places else ""
        text = f"The rules of {game} have a fault{where}. The host's log has the details."
        raise Refusal(Code.RULES_FAILED, text) from error
    return outcome


def _try_out(rules: AnyRules, outcome: Outcome[Any, Any]) -> None:
    """Do with a position all that a table will."""
    state, events = outcome
    seats = range(state.public.seats)
    sent: list[tuple[object, type]] = [(event, Event) for event in events]
    sent += [(rules.view(state, seat), View) for seat in (None, *seats)]
    for seat in state.public.to_move:
        if seat not in seats or not (legal := rules.legal(state, seat)):
            raise ValueError(f"Seat {seat} is to move, and has no legal move.")
        sent += [(move, Move) for move in legal]
    for value, family in sent:
        text = codec.to_json(value).encode().decode()  # Not every str can be encoded.
        codec.from_json(text, family, rules.spec.name)


def checked_pack(
    game: str, seats: int, options: Mapping[str, Scalar], pack: Pack | Path | None
) -> Pack:
    """Return the pack, or the default, if it suits this table. Raises MarketDayError."""
    rules = rules_of(game)
    pack = load_pack(pack) if isinstance(pack, Path) else pack or default_pack(rules.spec.name)
    pack = rules.spec.fitted(pack)
    check_pack(rules, pack)
    checked_options(rules, seats, options, pack)
    return pack


def deal_offline(
    game: str,
    names: Sequence[str],
    secret: str,
    options: Mapping[str, Scalar] | None = None,
    pack: Pack | None = None,
    *,
    game_id: str = "offline",
    started: str = "1970-01-01T00:00:00Z",
) -> Referee:
    """Start a game among bots. The same `secret` gives the same deal. Raises Refusal."""
    rules = rules_of(game)
    nobody = (None,) * len(names)
    terms = Terms(
        game=rules.spec.name,
        rules=rules.version,
        id=game_id,
        table=TABLE,
        started=started,
        seats=tuple(names),
        people=(),
        options=house_rules(settle_options(rules.spec, len(names), options or {})),
        commitment=commit(secret),
        commitments=nobody,
        pack=pack or default_pack(rules.spec.name),
    )
    return Referee(terms, Proof(secret, nobody))
