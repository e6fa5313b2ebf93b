"""A game far too long to play out. Each seat in turn takes a stride, and the furthest wins."""

from attrs import frozen

from marketday.game import Game, Move, Scene, State, View, changed, replaced


@frozen
class Stride(Move):
    metres: int


@frozen(slots=False)
class MarathonView(View):
    run: tuple[int, ...]


def play(state, seat, move):
    run = replaced(state.public.run, seat, state.public.run[seat] + move.metres)
    to_move = (1 - seat,) if max(run) < 42_195 else ()
    return State(changed(state.public, run=run, to_move=to_move), None), []


GAME = Game(
    name="marathon",
    title="Marathon",
    summary="",
    rules=[],
    seats=range(2, 3),
    view=MarathonView,
    moves=[Stride],
    events=[],
    reveals=[],
    start=lambda deal: (State(deal.view(to_move=(0,), run=(0, 0)), None), []),
    legal=lambda state, seat: map(Stride, (1, 3, 2)),
    play=play,
    score=lambda view, seat: view.run[seat],
    imagine=lambda view, events, rng: None,
    name_move=lambda move, view: f"Stride {move.metres}",
    tell=lambda event, view, names: "",
    describe=lambda table: Scene(title="Marathon", zones=()),
)
