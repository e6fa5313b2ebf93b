"""Actions on other people's seats: a bot for the absent, a nudge, and seats that change hands."""

from marketday.language import _
from marketday.presenter.table.actions import (
    Action,
    unless_host,
    unless_playing,
    unless_switched_on,
)
from marketday.presenter.table.state import TableState
from marketday_protocol import requests


def absent_seats(state: TableState) -> list[int]:
    """Those whose players are away, with no bot in their place."""
    return [
        seat
        for seat, occupant in enumerate(state.table.seats)
        if occupant and not (occupant.connected or occupant.stand_in or occupant.kind == "house")
    ]


def idle_seats(state: TableState) -> list[int]:
    """Those of other people who are connected, and for whom the table waits."""
    return [
        seat
        for seat in (state.view.to_move if state.view else ())
        if seat != state.seat and (who := state.table.seats[seat])
        if who.kind == "person" and who.connected and not who.stand_in and who.auto != "all"
    ]


def stand_in(state: TableState, seat: int) -> Action:
    """For a player who is away. For one who is only idle, the host's `cover`."""
    name = state.names[seat]
    label = _("Let a bot play for {name}").format(name=name)
    if seat in idle_seats(state) and state.hosting:
        off = unless_playing(state) or unless_switched_on(state, "cover")
        until = _("Until {name} does something.").format(name=name)
        return Action("stand_in", label, requests.StandInForIdle(seat), off, name, until)
    present = "" if seat in absent_seats(state) else _("That player is not away.")
    off = unless_playing(state) or unless_switched_on(state, "stand_in") or present
    return Action("stand_in", label, requests.StandIn(seat), off, name)


def nudge(state: TableState, seat: int) -> Action:
    name = state.names[seat]
    busy = "" if seat in idle_seats(state) else _("The table is not waiting for that player.")
    label = _("Nudge {name}").format(name=name)
    return Action(
        "nudge", label, requests.Nudge(seat), unless_switched_on(state, "nudge") or busy, name
    )


def ask_seat(state: TableState, seat: int) -> Action:
    name, occupant = state.names[seat], state.table.seats[seat]
    free = occupant is not None and (
        occupant.kind == "house"
        or occupant.stand_in
        or not occupant.connected
        or name == state.own_name
    )
    off = (
        (_("You already have a seat.") if state.seat is not None else "")
        or (_("The game is over.") if state.table.phase == "over" else "")
        or unless_switched_on(state, "ask_seat")
        or ("" if free else _("That player is not away."))
    )
    label = _("Ask for my seat back") if name == state.own_name else _("Ask for {name}'s seat")
    request = requests.AskSeat(requests.Player(state.own_name, True), state.table.table, seat)
    return Action("ask_seat", label.format(name=name), request, off, name)


def seats_to_ask_for(state: TableState) -> list[Action]:
    """One's own old seat first, then bots' seats, and then those of absent players."""
    asks = [(seat, ask_seat(state, seat)) for seat in range(len(state.names))]

    def order(seat: int) -> tuple[bool, bool]:
        occupant = state.table.seats[seat]
        return state.names[seat] != state.own_name, not (occupant and occupant.kind == "house")

    return [ask for seat, ask in sorted(asks, key=lambda pair: order(pair[0])) if not ask.off]


def answers_to_asker(state: TableState, seat: int, asker: str) -> tuple[Action, Action]:
    off = unless_host(state)
    return (
        Action(
            "let_in",
            _("Let {name} have it").format(name=asker),
            requests.AnswerSeat(seat, asker, True),
            off,
            asker,
        ),
        Action("turn_down", _("No"), requests.AnswerSeat(seat, asker, False), off, asker),
    )
