"""The reasons why someone may not do something at a table. `rights` names them by these keys."""

from marketday_protocol.errors import Code
from marketday_protocol.translation import N_

REASONS: dict[str, tuple[Code, str]] = {
    # The kind of table
    "option": (Code.SWITCHED_OFF, N_("This table was set up not to be forgiving.")),
    "quick_match": (Code.SWITCHED_OFF, N_("That cannot be done in a quick match.")),
    "tournament": (Code.SWITCHED_OFF, N_("That cannot be done in a tournament.")),
    "no_chat": (Code.SWITCHED_OFF, N_("The chat is switched off here.")),
    "lesson": (Code.SWITCHED_OFF, N_("Follow the lesson for now.")),
    "game": (Code.SWITCHED_OFF, N_("This game cannot be finished early, but it can be abandoned.")),
    # Who asks
    "no_seat": (Code.NOT_SEATED, N_("Only a player at the table can do that.")),
    "has_seat": (Code.ALREADY_SEATED, N_("You already have a seat.")),
    "not_host": (Code.NOT_HOST, N_("Only the host can do that.")),
    # The time
    "started": (Code.ALREADY_STARTED, N_("The game has already started.")),
    "not_started": (Code.NOT_STARTED, N_("The game has not started yet.")),
    "not_over": (Code.NOT_FINISHED, N_("The game is not over yet.")),
    "over": (Code.GAME_OVER, N_("The game is over.")),
    "not_your_turn": (Code.NOT_YOUR_TURN, N_("It is not your turn.")),
    # Seats
    "full": (Code.TABLE_FULL, N_("The table is full.")),
    "nobody": (Code.NOT_SEATED, N_("Nobody has that seat.")),
    "is_host": (Code.NOT_HOST, N_("The host cannot be removed, but can leave.")),
    "not_away": (Code.NOT_ABSENT, N_("That player is not away.")),
    "not_awaited": (Code.NOT_ABSENT, N_("The table is not waiting for that player.")),
    "asked_for": (Code.NOT_ABSENT, N_("Someone is already asking for that seat.")),
    "not_asked": (Code.NOT_SEATED, N_("Nobody of that name is asking for that seat.")),
    # Votes
    "no_move": (Code.NO_UNDO, N_("You have no move to take back.")),
    "card_shown": (
        Code.NO_UNDO,
        N_("Something new has been shown since your last move, so it stands."),
    ),
    "voted": (
        Code.BAD_VOTE,
        N_("Each person has one vote, and a house rule is voted on only once."),
    ),
    "no_vote": (Code.BAD_VOTE, N_("There is nothing for you to vote on.")),
    "undo_open": (Code.BAD_VOTE, N_("The table is already voting on an undo.")),
    "not_asker": (Code.BAD_VOTE, N_("Only whoever asked for a vote can withdraw it.")),
    "same_rule": (Code.BAD_VOTE, N_("The table already plays that way.")),
    "last_round": (Code.BAD_VOTE, N_("This is the last round.")),
}
"""The code of the refusal for each reason, and its sentence in English."""
