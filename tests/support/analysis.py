"""Games to analyse: every decision in them, and records with a blunder planted."""

from random import Random

from marketday_protocol.bot import ask_new_bot
from marketday_protocol.record import Turn
from marketday_server.engine.house_bots import house_bot
from marketday_server.engine.review import review


def decisions(referee, names, seed=0, instead=lambda view, legal: None):
    """Play to the end as a live server asks its bots, and yield (events, view, legal) each time.

    `instead` may return a move to make in place of the bot's.
    """
    rng, events = Random(seed), list(referee.events())
    while referee.public.result is None:
        seat = rng.choice(referee.public.to_move)
        view, legal = referee.view(seat), referee.legal(seat)
        yield events, view, legal
        bot = house_bot(names[seat % len(names)], referee.rules)
        move = instead(view, legal) or ask_new_bot(bot, rng, events, view, legal)
        events += referee.play(Turn(seat, move))


def played(referee, names, seed=0, **changes):
    for _ in decisions(referee, names, seed, **changes):
        pass
    return referee


def winners(referee, names, seed=0, **changes):
    return played(referee, names, seed, **changes).public.result.winners


def reviewed(record):
    *_, last = review(record)
    return last
