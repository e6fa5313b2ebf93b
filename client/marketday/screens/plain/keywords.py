"""The words that are typed for each of the presenter's actions."""

from collections.abc import Iterable

from marketday.language import _
from marketday.language.typed import Phrase
from marketday.presenter.table.actions import Action

YES = Phrase("yes,y,on,true")
NO = Phrase("no,n,off,false")
QUIT = Phrase("quit,exit,q")
QR = Phrase("qr,qr code")
FOR_ACTION = {
    "start": Phrase("start,begin"),
    "hint": Phrase("hint"),
    "propose": Phrase("propose"),
    "vote": Phrase("vote"),
    "pause": Phrase("pause"),
    "resume": Phrase("resume,continue"),
    "auto": Phrase("auto,auto on,autoplay"),
    "auto_off": Phrase("auto off,stop,manual"),
    "stand_in": Phrase("replace,stand in"),
    "rematch": Phrase("rematch,again,play again"),
    "change_game": Phrase("new game,something else"),
    "undo": Phrase("undo,take back,oops"),
    "finish": Phrase("finish,last round"),
    "abandon": Phrase("abandon"),
    "adjourn": Phrase("goodnight,good night,adjourn"),
    "nudge": Phrase("nudge,poke"),
    "ask_seat": Phrase("take,take seat"),
    "let_in": Phrase("let in,allow"),
    "turn_down": Phrase("turn down,refuse"),
    "clock": Phrase("clock"),
}
"""By the action's kind. Its target follows the phrase."""


def with_offers(text: str, offers: Iterable[Action]) -> str:
    """A sentence, and then what to type for each thing that can be done about it."""
    how = _('{action}: type "{words}".')
    return " ".join([text, *(how.format(action=a.label, words=_typed(a)) for a in offers)])


def _typed(action: Action) -> str:
    if action.kind in ("vote_yes", "vote_no"):
        return f"{FOR_ACTION['vote']} {YES if action.kind == 'vote_yes' else NO}"
    return f"{action.typed} {action.target}".rstrip()
