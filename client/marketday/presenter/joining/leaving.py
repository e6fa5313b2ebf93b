"""Getting up from a table, closing the host's server, and removing unfinished games.

Each question raises Cancelled if the player would rather stay.
"""

from contextlib import suppress

from marketday.language import _, ngettext
from marketday.link.connection import Connection
from marketday.link.session import Session
from marketday.link.store import Ticket
from marketday.presenter.forms import STAY, Asker, Cancelled, Choice, Question, confirmation
from marketday.presenter.joining.destinations import OLD, is_old
from marketday.presenter.joining.finder import Finder
from marketday.presenter.services import Hosted
from marketday.presenter.table.presenter import TablePresenter
from marketday.presenter.table.state import TableState
from marketday_protocol.errors import MarketDayError
from marketday_protocol.notices import TableInfo
from marketday_protocol.requests import Adjourn


async def gives_up_seat(asker: Asker, state: TableState) -> bool:
    """Return whether a player who leaves gives up the seat. They are asked if it matters."""
    in_game = state.me and not state.lesson and state.table.phase in ("dealing", "playing")
    if not in_game or state.table.adjourned:
        return False
    later = _("The home screen will offer this game again.")
    keep = Choice("keep", _("Go, and keep my seat"), later)
    give = Choice("give up", _("Go, and give my seat to a bot"), _("The others play on."))
    if state.solo:
        keep = Choice("keep", _("Go, and finish the game later"), later)
        give = Choice("give up", _("Go, and throw the game away"))
    return await _answer(asker, Question(_("Leave the table"), (keep, give, _stay()))) == "give up"


async def stops_server(joiner: Finder, state: TableState | None) -> bool:
    """Return whether a host who quits wants the server stopped. A script spares others' games."""
    hosted = joiner.hosted
    if not hosted or not hosted.ours or not await _others_play(hosted, state):
        return True
    if not joiner.asker.interactive:
        return False
    run = Choice(
        "run", _("Leave the server running"), _("It stops by itself when their games end.")
    )
    stop = Choice("stop", _("Close for the night"), _("They are told, and their games are saved."))
    question = Question(_("Quit"), (run, stop, _stay()), _("Others are playing on this computer."))
    return await _answer(joiner.asker, question) == "stop"


async def say_good_night(joiner: Finder, presenter: TablePresenter | None) -> None:
    """Close the host's tables for the night before their server stops, also any that they left."""
    if not ((hosted := joiner.hosted) and hosted.ours):
        return
    if presenter:
        _adjourn(presenter.session)
    running = {table.table for table in await _open_tables(hosted) if table.phase == "playing"}
    for ticket in joiner.store.free_tickets():
        if ticket.url == hosted.address.url and ticket.table in running:
            with suppress(MarketDayError):
                session = (await joiner.resume(ticket)).session
                _adjourn(session)
                await session.flush()
                await session.close()


def _adjourn(session: Session) -> None:
    table = session.table
    people = [who for who in table.seats if who and who.kind == "person"]
    if table.phase == "playing" and table.host == session.seat and len(people) > 1:
        session.send(Adjourn())


async def close_server(joiner: Finder, *, stop: bool) -> None:
    hosted, joiner.hosted = joiner.hosted, None
    if hosted:
        await (hosted.stop() if stop else hosted.let_run())


def old_games(joiner: Finder) -> list[Ticket]:
    """Return the tickets of the unfinished games that began long ago."""
    return [ticket for ticket in joiner.store.free_tickets() if is_old(ticket)]


def removal_offer(joiner: Finder) -> str:
    """Return the label for `remove_old_games`, or nothing if there are none."""
    count = len(old_games(joiner))
    text = ngettext(
        "Remove {count} old unfinished game", "Remove {count} old unfinished games", count
    )
    return text.format(count=count) if count else ""


async def remove_old_games(joiner: Finder) -> None:
    text = _("They began over {days} days ago, and cannot be brought back.").format(days=OLD.days)
    await _answer(joiner.asker, confirmation(removal_offer(joiner), text))
    for ticket in old_games(joiner):
        joiner.store.forget(ticket)


async def forget_game(joiner: Finder, ticket: Ticket) -> None:
    text = _("You will not be able to take this seat again.")
    await _answer(joiner.asker, confirmation(_("Forget this game"), text))
    joiner.store.forget(ticket)


def _stay() -> Choice:
    return Choice(STAY, _("Stay"))


async def _answer(asker: Asker, question: Question) -> str:
    if (answer := await asker.choose(question)) == STAY:
        raise Cancelled
    return answer


async def _others_play(hosted: Hosted, state: TableState | None) -> bool:
    mine = state and (state.table.table, state.seat)
    return any(
        occupant and occupant.kind != "house" and (table.table, seat) != mine
        for table in await _open_tables(hosted)
        if any(occupant and occupant.connected for occupant in table.seats)
        for seat, occupant in enumerate(table.seats)
    )


async def _open_tables(hosted: Hosted) -> list[TableInfo]:
    with suppress(MarketDayError):
        async with await Connection.open(hosted.address) as connection:
            return [t for t in await connection.tables() if t.phase != "over" and not t.adjourned]
    return []
