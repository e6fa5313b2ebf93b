"""Who may do what at a table, and why not. Requests are checked by it, and clients are told it.

An action is named after its request or move. Some have a target: a seat, or what a vote is about.
A reason is a key of the protocol's `REASONS`, and "" allows the action.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from marketday_protocol.errors import Refusal
from marketday_protocol.model import POLLS, Motion
from marketday_protocol.notices import Rights
from marketday_protocol.options import spell
from marketday_protocol.rights import REASONS
from marketday_protocol.text import name_key
from marketday_server.live.tables import seating
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.outbox import Outbox
from marketday_server.live.tables.table_state import TableState, switched_off

_IN_LOBBY = ("start", "configure", "add_bot", "remove")
_AFTER_GAME = ("rematch", "hold_rematch")
_FOR_PLAYERS = ("play", "hint", "propose", "vote", "withdraw", *POLLS)
_IN_GAME = (*_FOR_PLAYERS, "pause", "stand_in", "cover", "nudge", "set_clock", "adjourn")
_FOR_HOST = (*_IN_LOBBY, "hold_rematch", "answer_seat", "cover", "set_clock", "adjourn")
_FOR_SPECTATORS = ("join", "gather", "ask_seat")
_ACTIONS = (*_IN_LOBBY, *_AFTER_GAME, *_IN_GAME, *_FOR_SPECTATORS, "answer_seat", "auto", "chat")
_ABOUT_A_SEAT = ("remove", "stand_in", "cover", "nudge", "ask_seat", "answer_seat")
_OF_THE_TURN = ("hint", "undo", "cover", "nudge")
"""The only actions whose rights a move changes, unless it changes `votes`."""
_FEATURES = {
    "propose": "vote",
    "withdraw": "vote",
    "hold_rematch": "rematch",
    "join": "rematch",
    "gather": "rematch",
    "answer_seat": "ask_seat",
}
"""The feature that switches an action off, where it is not named as the action is."""

Checks = Iterator[tuple[object, str]]
"""Each is a condition, and the reason to give if it holds. The first that holds ends the search."""


def check(table: TableState, client: Client, action: str, target: Any = None) -> None:
    """Raise Refusal unless the client may do this now."""
    off = switched_off(table.stored)
    reason = _first(_in_general(table, client, action, off, _hosts(table, client)))
    if reason := reason or _first(_in_particular(table, client, action, target)):
        raise Refusal(*REASONS[reason])


def rights(table: TableState, client: Client, actions: Iterable[str] = _ACTIONS) -> dict[str, str]:
    """Return the reason for each action, or for "ACTION TARGET" where it depends on the target."""
    found, off, hosts = {}, switched_off(table.stored), _hosts(table, client)
    for action in actions:
        found[action] = _first(_in_general(table, client, action, off, hosts))
        for target in () if found[action] else _targets(table, client, action):
            key = action if target is None else f"{action} {target}"
            found[key] = _first(_in_particular(table, client, action, target))
    return found


def votes(table: TableState) -> object:
    """Return all that the rights to vote depend on in a running game."""
    assert table.game is not None
    view, polls = table.game.referee.public, table.game.referee.polls
    return view.people, view.options, _open_votes(table), view.motions, polls and polls.finishing


def send_rights(
    table: TableState, clients: Iterable[Client], outbox: Outbox, *, turn_only: bool = False
) -> None:
    """Send the rights that have changed. Clients that are alike share one notice."""
    alike: dict[object, list[Client]] = {}
    for client in clients:
        who = (client.is_host, client.identity is None, table.has_seat(client))
        alike.setdefault((client.seat, table.at_result.get(client), who), []).append(client)
    for group in alike.values():
        kept = group[0].rights if turn_only else None
        now = kept | rights(table, group[0], _OF_THE_TURN) if kept else rights(table, group[0])
        if behind := [client for client in group if client.rights != now]:
            outbox.send(behind, Rights(now))
        for client in group:
            client.rights = now


def has_asked(table: TableState, client: Client, rule: str) -> bool:
    """Return whether the client asked for the open vote on this, so that its no withdraws it."""
    motion = _open_votes(table).get(rule) if table.game else None
    return motion is not None and motion.ayes[0] == client.seat


def _hosts(table: TableState, client: Client) -> bool:
    return client.is_host or (client.seat is not None and client.seat == table.host)


def _first(checks: Checks) -> str:
    for holds, reason in checks:
        if holds:
            return reason
    return ""


def _targets(table: TableState, client: Client, action: str) -> Iterable[int | str | None]:
    if action == "nudge" and client.is_screen:  # Or hundreds would need new rights at each move.
        return ()
    if action in _ABOUT_A_SEAT:
        return range(len(table.setup.seats))
    if action == "propose":
        spec = table.rules.spec
        return [f"{rule} {spell(to)}" for rule in spec.votable for to in spec.house_rules[rule]]
    return _open_votes(table) if action in ("vote", "withdraw") else (None,)


def _in_general(
    table: TableState, client: Client, action: str, off: dict[str, str], hosts: bool
) -> Checks:
    """Check the kind of table, who asks, and the time."""
    result = table.at_result.get(client)
    seat = result.seat if result and client.seat is None else client.seat
    yield (reason := off.get(_FEATURES.get(action, action), "")), reason
    if action in _FOR_SPECTATORS:
        # Someone whose seat went with the last game asks for `rematch`, while that can get one.
        has_lost_seat = action == "gather" and not table.has_room
        yield (client.seat if has_lost_seat else seat) is not None, "has_seat"
    elif action in (*_FOR_PLAYERS, "auto", "rematch"):
        yield seat is None, "no_seat"
    elif action not in ("chat", "nudge"):
        yield seat is None and not hosts, "no_seat"
    yield action in _FOR_HOST and not hosts, "not_host"
    if action in _IN_LOBBY:
        yield not table.in_lobby or (result and not client.is_host), "started"
    elif action in _AFTER_GAME:
        yield not (result or table.last), "not_over"
        yield not table.in_lobby, "started"
    elif action in (*_IN_GAME, "auto", "ask_seat"):
        yield result, "over"
        yield action in _IN_GAME and table.game is None, "not_started"
    elif action == "join":
        yield not (table.in_lobby or table.has_seat(client)), "started"
    yield action in ("ask_seat", "answer_seat") and table.phase == "dealing", "not_started"


def _in_particular(table: TableState, client: Client, action: str, target: Any) -> Checks:
    if action in _ABOUT_A_SEAT:
        seats = table.setup.seats
        yield not (0 <= target < len(seats) and seats[target]), "nobody"
        yield from _about_a_seat(table, client, action, target)
    elif action in ("join", "rematch"):
        yield client.seat is None and not (table.has_room or table.has_seat(client)), "full"
    elif action == "start":
        yield not any(seat.ready or seat.person for seat in table.setup.players), "nobody"
    elif action == "add_bot":
        is_full = None not in seating.with_room(table.stored, for_person=False)
        yield is_full and (table.setup.quick or not table.unclaimed), "full"
    elif action == "hint":
        assert table.game is not None
        yield client.seat not in table.game.referee.public.to_move, "not_your_turn"
    elif action in ("propose", "vote", "withdraw", *POLLS):
        yield from _about_a_vote(table, client, action, target)


def _about_a_seat(table: TableState, client: Client, action: str, seat: int) -> Checks:
    occupant, owner = table.occupant(seat), table.seated.get(seat)
    match action:
        case "remove":
            yield seat == client.seat, "is_host"
            yield table.setup.quick and not occupant.bot, "quick_match"
        case "stand_in":
            yield occupant.bot or occupant.stand_in or owner, "not_away"
        case "cover" | "nudge":
            assert table.game is not None
            awaited = seat in table.game.referee.public.to_move
            yield not awaited or occupant.bot or occupant.stand_in, "not_awaited"
            yield action == "cover" and owner is client, "not_awaited"
            # A person is not offered a reminder that nobody would get.
            yield action == "nudge" and client.identity and owner in (None, client), "not_awaited"
        case "ask_seat" | "answer_seat":
            asker = table.askers.get(seat)
            asked = asker and asker.seat_request
            yield action == "answer_seat" and not asked, "not_asked"
            if action == "ask_seat":
                # A script moves to another device by asking for the seat that has its own name.
                is_own = not client.identity and name_key(client.name) == name_key(occupant.name)
                yield owner and not (occupant.stand_in or is_own), "not_away"
                yield asked, "asked_for"
                yield table.has_seat(client), "has_seat"


def _about_a_vote(table: TableState, client: Client, action: str, target: Any) -> Checks:
    assert table.game is not None
    assert client.seat is not None
    seat, view, polls = client.seat, table.game.referee.public, table.game.referee.polls
    votes = _open_votes(table)
    motion = votes.get(action if action in POLLS else target)
    if action == "undo" and polls:
        status = polls.undo_status(seat)
        yield status in REASONS, status
        yield status == "vote" and motion, "undo_open"
        return
    yield seat not in view.people, "no_vote"
    if action == "propose":
        rule, _, value = target.partition(" ")
        yield any(each.rule == rule for each in view.motions), "voted"
        yield spell(getattr(view.options, rule, None)) == value, "same_rule"
    elif action == "withdraw":
        yield not has_asked(table, client, target), "not_asker"
    else:
        yield action == "vote" and not motion, "no_vote"
        yield action == "finish" and polls and polls.finishing, "last_round"
        yield motion and seat in motion.ayes + motion.noes, "voted"


def _open_votes(table: TableState) -> dict[str, Motion]:
    assert table.game is not None
    referee = table.game.referee
    motions = {each.rule: each for each in referee.public.motions if each.status == "open"}
    return (referee.polls.open if referee.polls else {}) | motions
