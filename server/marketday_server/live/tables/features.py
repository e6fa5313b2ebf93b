"""Which features are off at a table, and why."""

from marketday_protocol.model import POLLS
from marketday_server.engine.rules import rules_of
from marketday_server.live.journal.saved import StoredTable

_NOT_AMONG_STRANGERS = (*POLLS, "cover", "ask_seat", "set_clock", "adjourn", "configure")
EXPLANATIONS = {
    "option": "That is off at this table, whose option forgiving is false.",
    "quick_match": "That is off in a quick match: open a table of your own.",
    "tournament": "That is off in a tournament.",
    "lesson": "That is off in a lesson.",
    "game": "This game cannot be finished early, only abandoned.",
}


def switched_off(stored: StoredTable) -> dict[str, str]:
    """Return each feature that is off at the table, with the code of the reason."""
    setup = stored.setup
    off = dict.fromkeys(setup.off, "tournament" if setup.tournament else "lesson")
    if setup.quick or setup.tournament:
        reason = "quick_match" if setup.quick else "tournament"
        return dict.fromkeys(_NOT_AMONG_STRANGERS, reason) | off
    if not setup.forgiving:
        return dict.fromkeys(POLLS, "option") | off
    if rules_of(stored.pack.tag.name).finish is None:
        off["finish"] = "game"
    return off
