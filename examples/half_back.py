"""A variant of the Auction. Try it with `marketday play examples/half_back.py`."""

from attrs import frozen

from marketday.game import Event, Game, Pass, State, changed, replaced, rules_of


@frozen
class Refunded(Event):
    seat: int
    amount: int


def play(state, seat, move):
    view, refunds = state.public, []
    if isinstance(move, Pass) and (half := view.bids[seat] // 2):
        view = changed(view, money=replaced(view.money, seat, view.money[seat] + half))
        refunds.append(Refunded(seat, half))
    state, events = rules_of("auction").play(State(view, state.hidden), seat, move)
    return state, [*refunds, *events]


GAME = Game.variant(
    "auction",
    name="half_back",
    title="Half Back",
    rule="A player who passes gets half their bid back, rounded down.",
    play=play,
    events=[Refunded],
    tell=lambda event, view, names: f"{names[event.seat]} gets {event.amount} back.",
)
