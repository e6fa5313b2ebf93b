"""Telling a server who the player is. A name that is taken needs a question, and perhaps a wait."""

from marketday.language import _, one_of
from marketday.link.connection import Connection
from marketday.link.room import Person
from marketday.presenter.forms import Asker, Choice, Question
from marketday_protocol.errors import Code, ServerRefusal
from marketday_protocol.notices import Refused
from marketday_protocol.room import AwaitingVouch, Claim, Introduced
from marketday_protocol.text import name_key


async def identify(connection: Connection, person: Person, asker: Asker, claim: Claim) -> None:
    """Have the device hold the person, or a namesake. Raises MarketDayError or Cancelled."""
    await connection.send(person.introduction(claim))
    notice = await connection.receive()
    while not isinstance(notice, Introduced):
        arriving, again = connection.receive, None
        match notice:
            case Refused(Code.NAME_TAKEN):
                again = await _same_or_other(person.name, asker)
            case Refused():
                raise ServerRefusal(notice.code, notice.text)
            case AwaitingVouch() if _is_here(person.name, notice) and not asker.interactive:
                again = None if claim == "everything" else "other"  # Two scripts have one name.
        if again:
            await connection.send(person.introduction(again))
        if isinstance(notice, AwaitingVouch) and not again:
            notice = await asker.wait(_who_can_vouch(person.name, notice), arriving())
        else:
            notice = await arriving()


async def _same_or_other(name: str, asker: Asker) -> Claim:
    if name == _("Player"):  # That is what those who give no name are called.
        return "other"
    if not asker.interactive:
        return "same"
    choices = (
        Choice("same", _("Yes, that is me")),
        Choice("other", _("No, I am another {name}").format(name=name), _("You get a number.")),
    )
    text = _("Someone here is already called {name}. Is that you?").format(name=name)
    return "same" if await asker.choose(Question(name, choices, text)) == "same" else "other"


def _is_here(name: str, waiting: AwaitingVouch) -> bool:
    return name_key(name) in map(name_key, waiting.people)


def _who_can_vouch(name: str, waiting: AwaitingVouch) -> str:
    others = [each for each in waiting.people if name_key(each) != name_key(name)]
    vouchers = [*others, *[_("the host")] * waiting.host]
    ways = [_("Say yes on your other device.")] * _is_here(name, waiting)
    if vouchers:
        ways.append(_("Ask {names} to say that it is you.").format(names=one_of(vouchers)))
    return " ".join(ways) or _("Ask the host to open the host's page, and say that it is you.")
