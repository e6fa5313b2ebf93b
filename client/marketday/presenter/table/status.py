"""The status line of a table: what is going on, and who is there."""

from typing import Literal

from attrs import evolve, frozen

from marketday.language import _, all_of, ngettext
from marketday.presenter.beats import narrate, poll_question
from marketday.presenter.forms import has_packs
from marketday.presenter.scene import Scene
from marketday.presenter.table.actions import Action, action, allowed, every
from marketday.presenter.table.state import TableState
from marketday_protocol.model import POLLS, Motion
from marketday_protocol.room import VouchRequest

Mood = Literal["calm", "turn", "trouble"]


@frozen
class Status:
    text: str
    mood: Mood = "calm"
    offers: tuple[Action, ...] = ()
    """The actions that the player can take about it, the likeliest first."""

    @property
    def calls(self) -> bool:
        """Return whether this waits for the player's answer. Their own request does not."""
        return any(offer.kind != "withdraw" for offer in self.offers)


def status(state: TableState, scene: Scene | None = None) -> Status:
    """Return the status line. Given the `scene` on a board, it does not run ahead of that."""
    if interrupted := interruption(state):
        return interrupted
    if state.view is None:
        return _before_the_game(state)
    scene = scene or state.game.scene(evolve(state.known, prompt=state.decision))
    again = allowed(action(state, "rematch"), action(state, "sit")) if state.finished else ()
    return Status(scene.status, "turn" if scene.choice else "calm", again)


def interruption(state: TableState) -> Status | None:
    """Return why the game is not simply waiting for the next move, if it is not."""
    table = state.table
    if table.adjourned:
        text = _("{name} has closed for the night.")
        offers = allowed(action(state, "resume")) if state.connected else ()
        return Status(text.format(name=table.paused_by), offers=offers)
    if state.stopped:
        return Status(_("The host has stopped the server. The game is saved, and waits for them."))
    if not state.connected:
        return link_lost()
    if state.stalled is not None:
        text = _("The host's disk cannot save moves. Play goes on when that is mended.")
        return Status(text, "trouble")
    if state.view is None or state.view.result:
        return None
    if table.paused and state.standstill:
        return Status(state.standstill, "trouble")
    if table.paused and not table.paused_by and (absent := state.absent_seats):
        return away(state, absent)
    if table.paused:
        text = _("{name} has paused the game.") if table.paused_by else _("The game is paused.")
        return Status(
            text.format(name=table.paused_by), "trouble", allowed(action(state, "resume"))
        )
    if state.on_auto:
        return Status(_("A bot plays for you."), offers=(action(state, "auto_off"),))
    if state.automatic:
        return Status(_("Your only move is made for you."))
    awaited = [
        seat
        for seat in state.absent_seats
        if seat in state.view.to_move and (who := state.table.seats[seat]) and who.auto != "all"
    ]
    return away(state, awaited) if awaited and not state.prompt else None


def link_lost() -> Status:
    text = _("The link to the server is lost. Reconnecting: your seat and moves are safe.")
    return Status(text, "trouble")


def open_questions(state: TableState, host: TableState | None = None) -> list[Status]:
    """Return what the table is being asked, with the answers that this player can give.

    `host` is the host's state, if the host shares the player's device.
    """
    answers = ("vote_yes", "vote_no", "withdraw")
    questions = [vouch_question(state, request) for request in state.vouch_requests]
    questions += [
        Status(tally(state, motion), offers=allowed(*(action(state, to, rule) for to in answers)))
        for rule, motion in state.open_votes.items()
    ]
    askers = {at: who.asked_by for at, who in enumerate(state.table.seats) if who and who.asked_by}
    questions += filter(None, [seat_request(host or state, seat) for seat in askers])
    if state.late and state.seat is None and state.own_name not in askers.values():
        offers = allowed(*every(state, "ask_seat"), action(state, "second_table"))
        if state.table.host is None:  # Nobody is there to answer.
            offers = offers[-1:]
        if not state.table.has_room:
            text = _("There was no free seat, so you are watching.")
            questions.append(Status(text, offers=offers))
    return questions


def vouch_question(state: TableState, request: VouchRequest) -> Status:
    answers = (action(state, kind, request) for kind in ("let_in", "turn_down"))
    return Status(vouch_text(request), offers=tuple(answers))


def vouch_text(request: VouchRequest) -> str:
    return _("{name} is back on another device. Is that right?").format(name=request.name)


def new_questions(before: TableState, now: TableState) -> list[Status]:
    """Return the questions that this player can answer now, and could not before."""
    asked = [each for each in open_questions(now) if each.calls]
    known = [each.offers for each in open_questions(before)] if asked else []
    return [each for each in asked if each.offers not in known]


def tally(state: TableState, motion: Motion) -> str:
    """Return who asks for an open vote, what it would mean, and how it stands."""
    name, undoing = state.names[motion.ayes[0]], state.polls.undoing
    if motion.rule not in POLLS:
        setting = state.game.setting(motion.rule, motion.value)
        asked = _('{name} calls a vote on "{setting}".').format(name=name, setting=setting)
        asked += " " + state.game.meaning(motion.rule, motion.value)
    elif motion.rule == "undo" and undoing and state.view:
        move = narrate(undoing, state.view, state.names).rstrip(".")
        asked = _("{name} asks to take back a move: “{move}”.").format(name=name, move=move)
    else:
        asked = poll_question(motion.rule, name)
    count = _("{ayes} for, {noes} against.").format(ayes=len(motion.ayes), noes=len(motion.noes))
    return f"{asked} {count}"


def brief_tally(state: TableState, motion: Motion) -> str:
    """Return a vote on a house rule in a few words, for a title bar."""
    return _("Vote on “{setting}” {ayes}–{noes}").format(
        setting=state.game.setting(motion.rule, motion.value),
        ayes=len(motion.ayes),
        noes=len(motion.noes),
    )


def seat_request(state: TableState, seat: int) -> Status | None:
    """Return who is asking for this seat, if anyone is."""
    occupant = state.table.seats[seat]
    if not (occupant and (asker := occupant.asked_by)):
        return None
    text = _("{asker} asks for {name}'s seat.").format(asker=asker, name=state.names[seat])
    if offers := allowed(action(state, "let_in", seat), action(state, "turn_down", seat)):
        return Status(text, offers=offers)
    return Status(text + " " + _("The host decides."))


def away(state: TableState, absent: list[int]) -> Status:
    text = ngettext("{names} is away.", "{names} are away.", len(absent))
    offers = allowed(*(action(state, "stand_in", seat) for seat in absent))
    return Status(text.format(names=all_of(state.names[s] for s in absent)), "trouble", offers)


def seat_names(state: TableState) -> list[str]:
    """Return the names by seat, with a number from 1 for a free seat."""
    numbered = enumerate(state.names, 1)
    return [name or _("seat {number}").format(number=number) for number, name in numbered]


def seat_notes(state: TableState, seat: int) -> list[str]:
    """Return a few words on who sits in a seat."""
    occupant = state.table.seats[seat]
    if occupant is None:
        return []
    notes = {
        _("you"): seat == state.seat,
        _("host"): seat == state.table.host,
        _("bot"): occupant.kind != "person",
        _("away"): not (
            occupant.connected or occupant.kind == "house" or occupant.absence == "left"
        ),
        _("ready"): state.table.scores
        and state.in_lobby
        and occupant.ready
        and occupant.kind != "house",
        _("has left"): occupant.absence == "left",
        _("played by a bot"): occupant.stand_in or occupant.auto == "all",
    }
    return [note for note, holds in notes.items() if holds]


def spectators(state: TableState) -> str:
    count, names = state.table.spectators, state.table.watching
    if len(names) == count:
        text = ngettext("{names} is watching.", "{names} are watching.", count)
    else:
        text = ngettext("{count} spectator is watching.", "{count} spectators are watching.", count)
    return text.format(count=count, names=all_of(names)) if count else ""


def pack_note(state: TableState) -> str:
    """Return a note that our own cards are in use, or nothing if they are not."""
    ours = _("The cards and prices are Market Day's own, and not those in the box.")
    table = state.table
    return ours if has_packs(table.game) and not (table.custom_pack or table.pack) else ""


def _before_the_game(state: TableState) -> Status:
    table, free = state.table, state.table.seats.count(None)
    if not state.in_lobby:
        return Status(_("The game is about to begin."))
    start = allowed(action(state, "start"))
    if sit := allowed(action(state, "sit")):
        return Status(_("There is a seat for you."), offers=(*start, *sit))
    if table.not_ready and (table.quick or start):
        return Status(_("Waiting for {names}.").format(names=all_of(table.not_ready)), offers=start)
    if (table.quick or table.host is None) and not (start and table.games):
        return Status(_("The game starts when the table is full."), offers=start)
    if table.host is not None and not state.hosting:
        text = _("Waiting for {name} to start the game.")
        return Status(text.format(name=state.names[table.host]))
    if not free:
        text = _("Start when all are here.") if table.has_room else _("Every seat is taken.")
        return Status(text, "turn", start)
    text = ngettext(
        "{count} seat is free. If you start now, a bot takes it.",
        "{count} seats are free. If you start now, bots take them.",
        free,
    )
    return Status(text.format(count=free), "turn", start)
