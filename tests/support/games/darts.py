"""All aim at once at their own secret spot, one of 300. The least miss wins, and may be shared."""

from attrs import frozen

from marketday.game import Game, Move, Scene, State, View, changed, replaced, secret

SPOTS = range(300)


@frozen
class Aim(Move):
    at: int


@frozen(slots=False)
class DartsView(View):
    misses: tuple[int, ...]
    spot: int | None = secret(None)


def start(deal):
    view = deal.view(to_move=tuple(range(deal.seats)), misses=(0,) * deal.seats)
    return State(view, (deal.shuffled("spots", SPOTS)[: deal.seats], (0,) * deal.seats)), []


def play(state, seat, move):
    spots, misses = state.hidden
    misses = replaced(misses, seat, abs(move.at - spots[seat]))
    view = changed(state.public, to_move=tuple(s for s in state.public.to_move if s != seat))
    return State(view if view.to_move else changed(view, misses=misses), (spots, misses)), []


def imagine(view, events, rng):
    spots = [view.spot if seat == view.seat else rng.choice(SPOTS) for seat in range(view.seats)]
    return spots, tuple(abs(rng.choice(SPOTS) - spot) for spot in spots)


GAME = Game(
    name="darts",
    title="Darts",
    summary="",
    rules=[],
    seats=range(2, 4),
    view=DartsView,
    moves=[Aim],
    events=[],
    reveals=[],
    start=start,
    secrets=lambda state, seat: {"spot": state.hidden[0][seat]},
    legal=lambda state, seat: ALL_AIMS,
    play=play,
    score=lambda view, seat: view.misses[seat],
    lowest_wins=True,
    imagine=imagine,
    name_move=lambda move, view: f"Aim at {move.at}",
    tell=lambda event, view, names: "",
    describe=lambda table: Scene(title="Darts", zones=()),
)
ALL_AIMS = tuple(map(Aim, SPOTS))
