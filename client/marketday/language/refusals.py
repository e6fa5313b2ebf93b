"""The server refuses in English, with a code. The other languages go by the code."""

from marketday.language.catalogue import current
from marketday_protocol.errors import Code, MarketDayError, Refusal, ServerRefusal
from marketday_protocol.text import clean
from marketday_protocol.translation import N_, _

_BY_CODE = {
    Code.WRONG_PASSWORD: N_("The password is wrong or missing: ask the host for it."),
    Code.UNKNOWN_TABLE: N_("There is no such table here: check its code."),
    Code.BAD_TOKEN: N_("That seat is no longer yours."),
    Code.TABLE_FULL: N_("The table is full."),
    Code.ALREADY_STARTED: N_("The game has already started."),
    Code.ALREADY_SEATED: N_("You already have a seat."),
    Code.NOT_STARTED: N_("The game has not started yet."),
    Code.NOT_FINISHED: N_("The game is not over yet."),
    Code.NOT_SEATED: N_("Only a player at the table can do that."),
    Code.NOT_HOST: N_("Only the host can do that."),
    Code.NOT_ABSENT: N_("That player is not away."),
    Code.NOT_YOUR_TURN: N_("It is not your turn."),
    Code.STALE_PROMPT: N_("The game has moved on, so that move was not made."),
    Code.ALREADY_MOVED: N_("You have already made your move."),
    Code.TOO_LATE: N_("Your time ran out, so a move was made for you."),
    Code.ILLEGAL_MOVE: N_("You cannot make that move now."),
    Code.BAD_VOTE: N_("Each person has one vote, and a house rule is voted on only once."),
    Code.PAUSED: N_("The game is paused."),
    Code.GAME_OVER: N_("The game is over."),
    Code.REMOVED: N_("The host has removed you from the table."),
    Code.REPLACED: N_("Your seat has been opened in another window."),
    Code.SWITCHED_OFF: N_("That is switched off at this table."),
    Code.NO_UNDO: N_("There is no move that you can take back."),
    Code.DECLINED: N_("The host did not give you the seat."),
    Code.ADJOURNED: N_("The table is closed for the night, and waits for its host."),
    Code.MALFORMED: N_("The server could not read that."),
    Code.HELLO_FIRST: N_("The server could not read that."),
    Code.BAD_REVEAL: N_("The server could not read that."),
    Code.LIMIT: N_("That is too much or too often for the server. Try again later, or with less."),
    Code.UNKNOWN_GAME: N_("There is no such game."),
    Code.UNKNOWN_BOT: N_("There is no such bot."),
    Code.BAD_SEATS: N_("That number of seats does not fit the game, or those who are seated."),
    Code.BAD_OPTION: N_("That setting does not fit the game or its pack."),
    Code.BAD_PACK: N_("That pack cannot be used."),
    Code.DAMAGED: N_("The server cannot read that game."),
    Code.BAD_NAME: N_("That name cannot be used."),
    Code.STALLED: N_("The host cannot save games just now."),
    Code.RULES_FAILED: N_("The rules of this game have a fault. The host's log has the details."),
    Code.OTHER: N_("The server said no."),
}
_CHECKED_HERE = (
    Code.UNKNOWN_GAME,
    Code.UNKNOWN_BOT,
    Code.BAD_SEATS,
    Code.BAD_OPTION,
    Code.BAD_PACK,
)
"""A client makes these checks too, and its own refusals are in the player's language already."""


def refusal_text(code: Code, text: str) -> str:
    """Return a server's refusal as one line in the player's language that is safe to show."""
    return clean(text) if current() == "en" else _(_BY_CODE[code])


def error_text(error: MarketDayError) -> str:
    """Return any error as one line in the player's language that is safe to show."""
    if isinstance(error, Refusal) and (
        isinstance(error, ServerRefusal) or error.code not in _CHECKED_HERE
    ):
        return refusal_text(error.code, error.text)
    return clean(str(error))
