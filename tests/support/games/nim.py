"""Take up to three sticks, and win with the last. Nothing is hidden."""

from attrs import frozen

from marketday.game import Game, Move, Piece, Scene, State, View, Zone, changed


@frozen
class Take(Move):
    sticks: int


@frozen(slots=False)
class NimView(View):
    left: int
    last: int | None


def play(state, seat, move):
    left = state.public.left - move.sticks
    to_move = (1 - seat,) if left else ()
    return State(changed(state.public, left=left, last=seat, to_move=to_move), None), []


def describe(table):
    sticks = [Piece(f"stick {n}", number=n, move=Take(n)) for n in range(1, table.view.left + 1)]
    return Scene("Nim", (Zone("heap", pieces=tuple(sticks)),))


GAME = Game(
    name="nim",
    title="Nim",
    summary="Take the last stick.",
    rules=["Take one, two or three sticks."],
    seats=range(2, 3),
    view=NimView,
    moves=[Take],
    events=[],
    start=lambda deal: (State(deal.view(to_move=(deal.first,), left=13, last=None), None), []),
    legal=lambda state, seat: [Take(n) for n in (1, 2, 3) if n <= state.public.left],
    play=play,
    score=lambda view, seat: int(view.last == seat and not view.left),
    name_move=lambda move, view: f"Take {move.sticks}",
    tell=lambda event, view, names: "",
    describe=describe,
)
