"""Votes on house rules, and polls on undoing, finishing and abandoning."""

from marketday.language import _
from marketday.presenter.beats import narrate, poll_question
from marketday.presenter.table.actions import Action, unless_playing, unless_switched_on
from marketday.presenter.table.state import TableState
from marketday_protocol.games import GAMES
from marketday_protocol.model import POLLS, Abandon, Finish, Motion, Propose, Undo, Vote


def open_motions(state: TableState) -> list[Motion]:
    if not (state.view and state.playing):
        return []
    return [*state.polls.open, *(each for each in state.view.motions if each.status == "open")]


def tally(state: TableState, motion: Motion) -> str:
    if motion.rule in POLLS:
        text = _asked(state, motion.rule, motion.ayes[0])
        count = _("{ayes} for, {noes} against.")
        return f"{text} {count.format(ayes=len(motion.ayes), noes=len(motion.noes))}"
    return _('A vote is open on "{setting}", with {ayes} for and {noes} against.').format(
        setting=state.game.setting(motion.rule, motion.value),
        ayes=len(motion.ayes),
        noes=len(motion.noes),
    )


def _asked(state: TableState, poll: str, seat: int) -> str:
    name, undoing = state.names[seat], state.polls.undoing
    if poll == "undo" and undoing and state.view:
        text = _("{name} asks to take back a move: “{move}”.")
        return text.format(name=name, move=narrate(undoing, state.view, state.names).rstrip("."))
    return poll_question(poll, name)


def brief_tally(state: TableState, motion: Motion) -> str:
    if motion.rule in POLLS:
        return tally(state, motion)
    return _("Vote on “{setting}” {ayes}–{noes}").format(
        setting=state.game.setting(motion.rule, motion.value),
        ayes=len(motion.ayes),
        noes=len(motion.noes),
    )


def how_it_works() -> str:
    return _("More than half of the people decide. The result holds from the next round.")


def answers(state: TableState, motion: Motion) -> tuple[Action, ...]:
    """Yes and no, if the player has a vote and has not cast it."""
    assert state.view is not None
    if state.seat not in state.view.people or state.seat in motion.ayes + motion.noes:
        return ()
    yes, no = (_("Agree"), _("No")) if motion.rule in POLLS else (_("Change it"), _("Keep it"))
    return (
        Action("vote_yes", yes, Vote(motion.rule, True), target=motion.rule),
        Action("vote_no", no, Vote(motion.rule, False), target=motion.rule),
    )


def propose(state: TableState, rule: str, value: bool | str) -> Action:
    off, view = unless_playing(state) or unless_switched_on(state, "vote"), state.view
    if view and not off:
        if any(motion.rule == rule for motion in view.motions):
            off = _("Each person has one vote, and a house rule is voted on only once.")
        elif getattr(view.options, rule) == value:
            off = _("The table already plays that way.")
    label = _("Propose “{setting}”").format(setting=state.game.setting(rule, value))
    explanation = state.game.house_rules[rule].explanation
    return Action("propose", label, Propose(rule, value), off, f"{rule} {value}", explanation)


def proposals(state: TableState) -> list[Action]:
    """Those on house rules that can be made now."""
    spec = GAMES[state.table.game]
    every = (propose(state, rule, to) for rule in spec.votable for to in spec.house_rules[rule])
    return [action for action in every if not action.off]


def undo(state: TableState) -> Action:
    seat, by_seat = state.seat, state.polls.undo
    status = by_seat[seat] if seat is not None and seat < len(by_seat) else "no_move"
    reason = {
        "no_move": _("You have no move to take back."),
        "card_shown": _("A card has been shown since your last move, so it stands."),
    }.get(status, "")
    off = unless_playing(state) or unless_switched_on(state, "undo") or reason
    return Action(
        "undo", _("Take back my move"), Undo(), off, detail=_needs_votes(state) * (status == "vote")
    )


def finish(state: TableState) -> Action:
    off = unless_playing(state) or unless_switched_on(state, "finish")
    if state.last_round:
        off = off or _("This is the last round.")
    question = _("The most in money and tiles wins, unless someone wins outright first.")
    label = _("Finish after this round")
    return Action("finish", label, Finish(), off, detail=_needs_votes(state), question=question)


def abandon(state: TableState) -> Action:
    off = unless_playing(state) or unless_switched_on(state, "abandon")
    question = _("The game ends at once, and nobody wins.")
    label = _("Abandon the game")
    return Action("abandon", label, Abandon(), off, detail=_needs_votes(state), question=question)


def _needs_votes(state: TableState) -> str:
    return _("The others are asked.") if state.view and len(state.view.people) > 1 else ""
