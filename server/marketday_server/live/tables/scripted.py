"""A table whose moves are known beforehand: a lesson, or a finished game that is shown again."""

import os

from attrs import evolve, frozen

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import Move
from marketday_protocol.notices import FEATURES, Suggestion
from marketday_protocol.record import Turn
from marketday_server.engine.referee import Referee
from marketday_server.live.journal.stored import StoredTable
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.live_game import LiveGame
from marketday_server.live.tables.resources import Resources
from marketday_server.live.tables.table import Table
from marketday_server.live.tables.timers import Timer


@frozen
class Script:
    turns: tuple[Turn, ...]
    """The turns that the table plays, in order."""
    pace: float
    """The seconds before each move that the table makes."""
    learner: int | None = None
    """The seat whose moves a client must make itself."""
    choices: tuple[tuple[Move, ...], ...] = ()
    """The moves accepted at each of the learner's turns. The hint is the first legal one."""
    refusal: str = ""
    """The answer to any other move, in the learner's language."""


class ScriptedTable(Table):
    """A table that plays a script on from where the referee stands. Nothing of it is stored."""

    _is_scripted = True

    def __init__(
        self, resources: Resources, stored: StoredTable, referee: Referee, script: Script
    ) -> None:
        setup = evolve(
            stored.setup,
            id=os.urandom(8).hex(),  # The game that is shown again may still be in the lobby.
            seats=tuple(seat and evolve(seat, clock=0) for seat in stored.setup.seats),
            off=FEATURES,
        )
        super().__init__(resources, evolve(stored, setup=setup))
        self.game = _ScriptedGame(self, referee, script)
        self.game.schedule()

    def store(self, *, shelved: bool = False) -> None:
        """Store nothing."""


class _ScriptedGame(LiveGame):
    """The script takes the place of house bots and the clock, and gives the learner's hints."""

    def __init__(self, table: Table, referee: Referee, script: Script) -> None:
        super().__init__(table.resources, table.stored, referee, table)
        self._script = script
        self._to_learn = list(script.choices)
        self._to_play = list(script.turns)

    def catch_up(self, client: Client, seat: int | None) -> None:
        super().catch_up(client, seat)
        self._suggest()

    def submit(self, seat: int, move: Move, prompt_id: int | None) -> None:
        if move.prompted and not (self._to_learn and move in self._to_learn[0]):
            Timer(self._resources.timers).start(0, self._suggest)  # It must follow the refusal.
            raise Refusal(Code.ILLEGAL_MOVE, self._script.refusal)
        super().submit(seat, move, prompt_id)

    def play(self, turn: Turn) -> None:
        learner = self._script.learner
        if turn.seat == learner and turn.move.prompted:
            del self._to_learn[0]
        asked = learner is not None and self.referee.prompt(learner)
        super().play(turn)
        if learner is not None and self.referee.prompt(learner) is not asked:
            self._suggest()

    async def prepare_hint(self, seat: int) -> None:
        """Do nothing, because the hint is in the script."""

    def hint(self, seat: int) -> Suggestion:
        prompt = self.open_prompt(seat)
        return Suggestion(prompt.id, next(filter(prompt.allows, self._to_learn[0])))

    def schedule(self) -> None:
        if self._to_play:
            turn = self._to_play[0]
            if not turn.move.prompted or self.referee.prompt(turn.seat):
                self._move_timer.start(self._script.pace, lambda: self.play(self._to_play.pop(0)))

    def _store(self, turn: Turn) -> None:
        """Store nothing."""

    def _suggest(self) -> None:
        """Give the learner the next move unasked."""
        learner = self._script.learner
        if learner is not None and self.referee.prompt(learner):
            self._resources.outbox.send(self._clients, self.hint(learner))
