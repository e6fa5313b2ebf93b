"""One game in progress. Live play, the arena, restarts and verification all go through it."""

from collections.abc import Iterator

from marketday_protocol.deal import Proof, Terms
from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import Event, GameOver, Move, Prompt, View, changed
from marketday_protocol.record import Record, Turn
from marketday_protocol.result import result_of
from marketday_server.engine.referee.guard import guarded
from marketday_server.engine.referee.polls import PollKeeper, apply, is_poll_move
from marketday_server.engine.rules import Deal, State, rules_of


class Referee:
    """Holds a game's position and its log, and lets only legal moves change them."""

    def __init__(self, terms: Terms, proof: Proof, *, live: bool = False) -> None:
        """In a `live` game, a fault in the rules is logged, and raises Refusal."""
        rules = rules_of(terms.game, terms.rules)
        self.rules = guarded(rules) if live else rules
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
        return Record(self.terms, self.proof, tuple(self.log))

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
        if self.state.public.result and self.state.public.forfeited:
            # The rules know nothing of forfeits, so their winners need correcting.
            end = GameOver(result_of(self.public).winners, self.state.public.result.totals)
            self.state = State(changed(self.public, result=end), self.state.hidden)
            events = tuple(end if isinstance(event, GameOver) else event for event in events)
        if move.prompted:
            self._answers[seat].append(turn)
            self._prompts[seat] = None
        self.step += 1
        self.log.append(turn)
        self.log += events
        return events
