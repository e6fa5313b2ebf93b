"""An entrant's or a watcher's presenter at a tournament: the standings, and each table in turn."""

from collections.abc import AsyncIterator

from attrs import evolve, frozen

from marketday.language import _, all_of, ngettext, number
from marketday.link.events import Disconnected, Dismissed, NewTable, Reconnected, SessionEvent
from marketday.link.store import Store
from marketday.link.tournament import TournamentSession
from marketday.presenter.description import title_of
from marketday.presenter.names import shown_names
from marketday.presenter.table.messages import Message
from marketday.presenter.table.presenter import TablePresenter, TableUpdate
from marketday.presenter.table.result import headline
from marketday.presenter.table.status import Status, link_lost
from marketday_protocol.notices import TableInfo
from marketday_protocol.requests import Watch
from marketday_protocol.tournaments import Entrant, Forfeited, Holdup, TournamentInfo

_MOST_NAMED = 3
"""A status line names this many of those who are missing. The standings mark them all."""


@frozen
class StandingsRow:
    rank: str
    """The entrant's rank, or nothing for someone who is not ranked."""
    name: str
    wins: str
    games: int
    note: str
    mine: bool


class TournamentPresenter:
    """A tournament. `async for` gives the updates of `table`, or None for new standings."""

    def __init__(self, session: TournamentSession, store: Store) -> None:
        self.session = session
        self.store = store
        self.info = session.tournament
        self.table: TablePresenter | None = None
        """The player's table, or for a watcher the featured one."""
        self.last_game = ""
        """A sentence on how the last game ended."""
        self._connected = True
        self._table_due = False

    @property
    def playing(self) -> bool:
        """Return whether there is a game to show. If not, the standings are shown."""
        return (
            self.table is not None and not self.table.state.finished and self.info.phase != "over"
        )

    @property
    def title(self) -> str:
        text = _("Tournament {code}: {title}")
        return text.format(
            code=self.info.tournament, title=title_of(self.info.game, self.info.pack)
        )

    @property
    def standstill(self) -> str:
        """Return why nothing is being played, or "" while play goes on."""
        if self.info.paused:
            return _("The organiser has paused the tournament.")
        return _holdup(self.info.holdup) if self.info.holdup else ""

    @property
    def _me(self) -> Entrant | None:
        return next((each for each in self.info.entrants if each.name == self.session.name), None)

    def status(self) -> Status:
        info = self.info
        if info.phase == "over":
            return Status(outcome(info))
        if not self._connected:
            return link_lost()
        if info.phase == "waiting":
            text = ngettext("{count} has entered.", "{count} have entered.", len(info.entrants))
            return Status(f"{text.format(count=len(info.entrants))} {_('It has not started yet.')}")
        if self.standstill:
            return Status(self.standstill, "trouble")
        if info.phase == "final":
            return Status(_("The final is being played."))
        progress = _("{played} of {all} games played.").format(
            played=info.played, all=info.scheduled
        )
        more = self._me is not None and self._me.games < info.games and not self.playing
        return Status(f"{progress} {_('Your next game starts by itself.') * more}".rstrip())

    def standings(self) -> list[StandingsRow]:
        entrants = self.info.entrants
        bots = [at for at, each in enumerate(entrants) if each.kind == "house"]
        names = shown_names([each.name for each in entrants], bots)
        return [
            StandingsRow(
                str(each.rank or ""),
                name,
                number(round(each.wins, 1)),
                each.games,
                _note(each),
                each.name == self.session.name,
            )
            for name, each in zip(names, entrants, strict=True)
        ]

    async def __aiter__(self) -> AsyncIterator[TableUpdate | None]:
        """Follow the tournament. Raises MarketDayError if the place is lost."""
        async for event in self.session:
            yield self._receive(event)

    async def close(self, *, give_up: bool | None = None, patience: float | None = 1.0) -> bool:
        """Hang up, and return whether a place is kept. By default it is, once play has begun."""
        withdraw = self.info.phase == "waiting" if give_up is None else give_up
        if withdraw and self.session.name:
            return not await self.session.leave(patience)
        await self.session.close()
        return self.session.name is not None and self.info.phase != "over"

    def _receive(self, event: SessionEvent) -> TableUpdate | None:
        match event:
            case Dismissed(error):
                raise error
            case TournamentInfo():
                self.info = event
                if self.playing and self._me and self._me.table is None:
                    # The game ended, or was forfeited, while the link was down.
                    self.table, self.last_game = None, ""
                return self._explain_standstill()
            case Forfeited(reason):
                self.table, self.last_game = None, _forfeit(reason)
            case NewTable():
                self.table, self._table_due = None, True
            case TableInfo() if self._table_due:
                request = Watch(self.session.name or "", event.table)
                self.table = TablePresenter(self.session, request, self.store, table=event)
                self._table_due = False
                self._explain_standstill()
                return TableUpdate(NewTable(), self.table.state, ())
            case Disconnected() | Reconnected():
                self._connected = isinstance(event, Reconnected)
        update = self.table.receive(event) if self.table else None
        if self.table and self.table.state.finished and (view := self.table.state.view):
            self.last_game = headline(view, self.table.state.names)
        return update

    def _explain_standstill(self) -> TableUpdate | None:
        """Pass the reason on to the running game's screen. Return an update if it has changed."""
        if not (self.table and self.playing) or self.table.state.standstill == self.standstill:
            return None
        before = self.table.state
        self.table.state = evolve(before, standstill=self.standstill)
        told = (Message(self.standstill, "status"),) if self.standstill else ()
        return TableUpdate(before.table, before, told)


def outcome(info: TournamentInfo) -> str:
    """Return who has won a tournament that is over."""
    if info.champion is None:
        return _("The tournament is over, with no winner.")
    text = _("{name} wins the tournament!")
    if info.drawn_final:
        text = _(
            "The final was a draw between {names}. "
            "{name} stood higher before it, and so wins the tournament."
        )
    return text.format(name=info.champion, names=all_of(info.drawn_final))


def _holdup(holdup: Holdup) -> str:
    shown, others = holdup.missing[:_MOST_NAMED], len(holdup.missing) - _MOST_NAMED
    more = [_("{count} more").format(count=others)] if others > 0 else []
    why = (
        _("Paused, as the link to {names} is lost.")
        if holdup.outage
        else _("No game can begin without {names}.")
    )
    then = (
        _("The organiser can choose to go on.")
        if holdup.minutes is None
        else _("Play goes on within {minutes} min.").format(minutes=holdup.minutes)
    )
    return f"{why.format(names=all_of([*shown, *more]))} {then}"


def _note(entrant: Entrant) -> str:
    forfeits = ngettext("{count} forfeit", "{count} forfeits", entrant.forfeits)
    notes = {
        _("removed"): entrant.removed,
        _("away"): not (entrant.connected or entrant.removed or entrant.kind == "house"),
        _("bot"): entrant.kind != "person",
        forfeits.format(count=entrant.forfeits): entrant.forfeits > 0,
    }
    return ", ".join(note for note, holds in notes.items() if holds)


def _forfeit(reason: str) -> str:
    if reason == "clock":
        return _("You ran out of time too often, so you forfeited that game.")
    return _("You were not at the table, so you forfeited that game.")
