"""Games with no table round them: small positions, and whole games."""

from random import Random

import pytest
from attrs import evolve

from marketday_protocol.errors import Refusal
from marketday_protocol.record import Turn
from marketday_server.engine.house_bots import house_bot
from marketday_server.engine.referee import Referee, deal_offline

NAMES = ("Ana", "Søren", "María", "Bo", "Cleo", "Dev", "Eli")


def deal(game, seats=2, secret="seed", pack=None, people=(), **options):
    referee = deal_offline(game, NAMES[:seats], secret, options, pack)
    return Referee(evolve(referee.terms, people=tuple(people)), referee.proof)


def steady_turn(referee, rng):
    """What the steady bot does, for any one of the seats that the table is waiting for."""
    seat = rng.choice(referee.public.to_move)
    bot = house_bot("steady", referee.rules)()
    bot.rng = rng
    return Turn(seat, bot.move(referee.view(seat), referee.prompt(seat).moves()))


def played_out(referee, seed=0):
    rng = Random(seed)
    while referee.public.result is None:
        referee.play(steady_turn(referee, rng))
    return referee


class Position:
    """A game that seat 0 starts, to be laid out by hand and played a move at a time."""

    def __init__(self, game, seats, **terms):
        self.referee = deal(game, seats, **{"first": 0} | terms)

    def showing(self, **fields):
        self.referee.state = evolve(self.referee.state, public=evolve(self.view, **fields))
        return self

    def hiding(self, **fields):
        self.referee.state = evolve(self.referee.state, hidden=evolve(self.hidden, **fields))
        return self

    @property
    def view(self):
        return self.referee.public

    @property
    def hidden(self):
        return self.referee.state.hidden

    def legal(self, seat):
        prompt = self.referee.prompt(seat)
        return prompt.moves() if prompt else []

    def play(self, seat, move):
        return list(self.referee.play(Turn(seat, move)))

    def in_turn(self, *moves):
        """Give each move to the first seat that is due. Return the last one's events."""
        return [self.play(self.view.to_move[0], move) for move in moves][-1]

    def refusal(self, seat, move):
        """The code with which a move is refused, which must leave all as it was."""
        before = self.referee.state, self.referee.record(), self.referee.step
        with pytest.raises(Refusal) as refused:
            self.play(seat, move)
        assert (self.referee.state, self.referee.record(), self.referee.step) == before
        return refused.value.code
