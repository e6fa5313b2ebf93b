"""Everyone picks a number face down, at once. Those who pick alike are fined, and lowest wins."""

from attrs import frozen

from marketday.game import (
    Cue,
    Event,
    Field,
    Game,
    Move,
    Piece,
    Scene,
    State,
    View,
    Zone,
    changed,
    replaced,
    secret,
)

NUMBERS = range(1, 9)


@frozen
class Choose(Move):
    number: int


@frozen
class Chose(Event):
    seat: int


@frozen
class Shown(Event):
    numbers: tuple[int, ...]


@frozen(slots=False)
class LowballView(View):
    fines: tuple[int, ...]
    mine: int | None = secret(None)


def start(deal):
    view = deal.view(to_move=tuple(range(deal.seats)), fines=(0,) * deal.seats)
    return State(view, (None,) * deal.seats), []


def play(state, seat, move):
    view, picks = state.public, replaced(state.hidden, seat, move.number)
    if None in picks:
        waiting = tuple(other for other in view.to_move if other != seat)
        return State(changed(view, to_move=waiting), picks), [Chose(seat)]
    fines = [fine + pick * picks.count(pick) for fine, pick in zip(view.fines, picks, strict=True)]
    view = changed(view, fines=tuple(fines), to_move=())
    if view.round < 3:
        view = changed(view, round=view.round + 1, to_move=tuple(range(view.seats)))
    return State(view, (None,) * view.seats), [Chose(seat), Shown(picks)]


def imagine(view, events, rng):
    picks = [None if seat in view.to_move else rng.choice(NUMBERS) for seat in range(view.seats)]
    return tuple(picks) if view.seat is None else replaced(picks, view.seat, view.mine)


def describe(table):
    view = table.view
    shown = [event.numbers for event in table.happening if isinstance(event, Shown)]

    def player(seat):
        number = shown[0][seat] if shown else view.mine if seat == view.seat else None
        card = Piece(f"pick {seat}", number=number, face_down=not shown)
        cards = (card,) if shown or seat not in view.to_move else ()
        fines = Field("Fines", view.fines[seat])
        return Zone(f"seat {seat}", owner=seat, fields=(fines,), pieces=cards)

    return Scene(f"Round {view.round}", tuple(map(player, range(view.seats))))


GAME = Game(
    name="lowball",
    title="Lowball",
    summary="Pick a low number that nobody else picks.",
    rules=["You are fined your number, once for each player who picked it."],
    seats=range(2, 8),
    view=LowballView,
    moves=[Choose],
    events=[Chose, Shown],
    reveals=[Shown],
    start=start,
    secrets=lambda state, seat: {"mine": state.hidden[seat]},
    legal=lambda state, seat: map(Choose, NUMBERS),
    play=play,
    score=lambda view, seat: view.fines[seat],
    lowest_wins=True,
    score_name="Fines",
    imagine=imagine,
    name_move=lambda move, view: f"Choose {move.number}",
    tell=lambda event, view, names: "All show." if isinstance(event, Shown) else "",
    describe=describe,
    dials=[Choose],
    cues={Shown: Cue(2, holds=True)},
)
