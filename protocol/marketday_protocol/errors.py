"""Every error that a user can cause.

MarketDayError      its text is one plain sentence, fit to show as it is
├── Refusal         the server says no, with a stable code
│   └── ServerRefusal  one that came over the wire
└── Malformed       bytes or data that are not what the types describe
    └── UnknownTag  a message of a kind that may come from a later release
"""

from enum import StrEnum, auto


class MarketDayError(Exception):
    """Something that the user can mend. `str(error)` says what, in plain words."""


class Malformed(MarketDayError):
    """Data that could not be read, as opposed to a request that is not allowed."""


class UnknownTag(Malformed):
    """A whole message whose tag this release does not know. A client passes over it."""


class Code(StrEnum):
    """The reason why a request was refused. Programs branch on these, so they never change."""

    MALFORMED = auto()
    HELLO_FIRST = auto()
    WRONG_PASSWORD = auto()
    LIMIT = auto()
    UNKNOWN_GAME = auto()
    UNKNOWN_TABLE = auto()
    UNKNOWN_BOT = auto()
    BAD_SEATS = auto()
    BAD_OPTION = auto()
    BAD_PACK = auto()
    BAD_NAME = auto()
    BAD_TOKEN = auto()
    BAD_REVEAL = auto()
    TABLE_FULL = auto()
    ALREADY_STARTED = auto()
    ALREADY_SEATED = auto()
    NOT_STARTED = auto()
    NOT_FINISHED = auto()
    NOT_SEATED = auto()
    NOT_HOST = auto()
    NOT_ABSENT = auto()
    NOT_YOUR_TURN = auto()
    STALE_PROMPT = auto()
    ALREADY_MOVED = auto()
    TOO_LATE = auto()
    ILLEGAL_MOVE = auto()
    BAD_VOTE = auto()
    PAUSED = auto()
    GAME_OVER = auto()
    REMOVED = auto()
    REPLACED = auto()
    STALLED = auto()
    DAMAGED = auto()
    SWITCHED_OFF = auto()
    NO_UNDO = auto()
    DECLINED = auto()
    RULES_FAILED = auto()
    NAME_TAKEN = auto()
    NOT_VOUCHED = auto()
    UNKNOWN_EDITION = auto()
    NOT_MAKER = auto()
    OTHER = auto()
    """This code also stands for any code from a later release."""


class Refusal(MarketDayError):
    """A request that was understood and not allowed. It changed nothing."""

    def __init__(self, code: Code, text: str) -> None:
        super().__init__(code, text)
        self.code = code
        self.text = text

    def __str__(self) -> str:
        return self.text


class ServerRefusal(Refusal):
    """A refusal that came over the wire. Its text is in English, whatever the player's language."""
