"""An entrant's or a watcher's presenter at a tournament: the standings, and each table in turn."""

from collections.abc import AsyncIterator
from math import ceil

from attrs import evolve, frozen

from marketday.language import N_, _, all_of, ngettext, number
from marketday.link.events import (
    Disconnected,
    Dismissed,
    Finished,
    NewTable,
    Reconnected,
    SessionEvent,
)
from marketday.link.store import Store
from marketday.link.tournament import TournamentSession
from marketday.presenter.description import title_of
from marketday.presenter.forms import STAY, Asker, Choice, Question
from marketday.presenter.names import shown_names
from marketday.presenter.table.messages import Message
from marketday.presenter.table.presenter import TablePresenter, TableUpdate
from marketday.presenter.table.result import headline, placings
from marketday.presenter.table.state import TableState
from marketday.presenter.table.status import Status, link_lost
from marketday_protocol.notices import TableInfo
from marketday_protocol.requests import Watch
from marketday_protocol.tournaments import (
    CalledOff,
    Entrant,
    Featured,
    Forfeited,
    Holdup,
    TournamentInfo,
)

_MOST_NAMED = 3
"""A status line names this many of those who are missing. The standings mark them all."""
_FORFEITS = {
    "absent": (N_("was away"), N_("You were not at the table, so you forfeited that game.")),
    "clock": (
        N_("ran out of time"),
        N_("You ran out of time too often, so you forfeited that game."),
    ),
    "left": (N_("left a game"), N_("You left that game, so you forfeited it.")),
}
"""Each reason for a forfeit: as a note in the standings, and as it is told to the player."""


@frozen
class StandingsRow:
    rank: str
    """The entrant's rank, or nothing for someone who is not ranked."""
    name: str
    wins: str
    games: int
    score: str
    """The figure that ranks the entrant, or nothing where the wins do."""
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
        """How the last game ended, and how the player did in it."""
        self._shown: Featured | None = None
        """The table is one that is only shown, with no seat for the player."""
        self._connected = True
        self._table_due = False

    @property
    def playing(self) -> bool:
        """Return whether there is a game to show. If not, the standings are shown."""
        table = self.table
        is_over = table is None or table.state.finished or self.info.phase == "over"
        return not is_over or bool(table and table.sums.holds_result)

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
    def banner(self) -> str:
        """Return a few words to show beside any table: what kind of game it is, and the time."""
        if not (self.table and self._shown and self._shown.replay):
            return self.time_left
        time_left = self.time_left if self.info.phase == "playing" else ""
        return " · ".join(filter(None, (_("A finished game, shown again"), time_left)))

    @property
    def own_standing(self) -> str:
        """Return the player's rank, which a long list may have out of sight."""
        me = self._me
        return _("You are number {rank}.").format(rank=me.rank) if me and me.rank else ""

    @property
    def time_left(self) -> str:
        """Return the time until the bell, or else the stage if that says more. It may be empty."""
        info = self.info
        if info.phase == "final":
            return _("The final")
        if info.phase != "playing" or info.seconds_left is None:
            return ""
        text = _("{minutes} min left") if info.seconds_left else _("Time is up")
        return text.format(minutes=minutes_left(info))

    @property
    def is_idle(self) -> bool:
        """Return whether the player gets no game until they call `session.ready`."""
        return bool(self._me and self._me.idle and self.info.phase == "playing")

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
            text = ngettext("{count} has entered.", "{count} have entered.", info.entered)
            return Status(f"{text.format(count=info.entered)} {_('It has not started yet.')}")
        if self.standstill:
            return Status(self.standstill, "trouble")
        if info.phase == "final":
            return Status(_("The final is being played."))
        if self.is_idle:
            return Status(_("You stopped moving, so you sit out until you are ready."), "turn")
        by_clock = _("Games played at all tables: {played}.")
        text = by_clock if info.minutes else _("{played} of {all} games played.")
        progress = text.format(played=info.played, all=info.scheduled)
        me = None if self.playing else self._me
        more = me is not None and (bool(info.seconds_left) or me.games < info.games - me.late)
        return Status(f"{progress} {_('Your next game starts by itself.') * more}".rstrip())

    def standings(self) -> list[StandingsRow]:
        """Return the rows. A removed entrant has none, since its name may be why it was removed."""
        entrants = [each for each in self.info.entrants if not each.removed]
        bots = [at for at, each in enumerate(entrants) if each.kind == "house"]
        names = shown_names([each.name for each in entrants], bots)
        return [
            StandingsRow(
                str(each.rank or ""),
                name,
                number(round(each.wins, 1)),
                each.games,
                number(round(each.score, 2)) if self.info.par else "",
                note(each, is_over=self.info.phase == "over"),
                each.name == self.session.name,
            )
            for name, each in zip(names, entrants, strict=True)
        ]

    @property
    def rules(self) -> list[str]:
        return ranking_rule(self.info)

    async def ask_to_leave(self, asker: Asker) -> bool:
        """Return whether the player leaves the tournament. They may leave only their game instead.

        Raises Cancelled.
        """
        if not self.session.name or self.info.phase == "over":
            return True
        table = self.table if self.playing and not self._shown else None
        game = Choice("game", _("Leave only this game"), _("You forfeit it, and play the next."))
        kept = _("Your results are kept, and you can come back.") * (self.info.phase != "waiting")
        whole = Choice("tournament", _("Leave the tournament"), kept)
        choices = (Choice(STAY, _("Stay")), *([game] if table else []), whole)
        answer = await asker.choose(Question(_("Are you sure?"), choices))
        if answer == "game" and table is self.table:
            self.session.ready()
        return answer == "tournament"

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
                running = self.playing and self.table and not self.table.sums.holds_result
                if running and not self._shown and self._me and self._me.table is None:
                    # The game ended, or was forfeited, while the link was down.
                    self.table, self.last_game = None, ""
                return self._pass_on_news()
            case Forfeited(reason):
                self.table, self.last_game = None, _(_FORFEITS[reason][1])
            case CalledOff():
                text = _("That game does not count, as one of its players had not moved.")
                self.table, self.last_game = None, text
            case Featured():
                self._shown = event
            case NewTable():
                self.table, self._table_due = None, True
            case TableInfo() if self._table_due:
                request = Watch(self.session.name or "", event.table)
                self.table = TablePresenter(self.session, request, self.store, table=event)
                self.table.sums.on_close = self.session.sum_is_done
                self._table_due = False
                self._pass_on_news()
                return TableUpdate(NewTable(), self.table.state, ())
            case Disconnected() | Reconnected():
                self._connected = isinstance(event, Reconnected)
        update = self.table.receive(event) if self.table else None
        if self.table and isinstance(event, Finished) and not (self._shown and self.session.name):
            self.last_game = _result(self.table.state)
        return update

    def _pass_on_news(self) -> TableUpdate | None:
        """Tell the running game's screen of the tournament. Return an update if that is news."""
        if not (self.table and self.playing):
            return None
        before, standstill, banner = self.table.state, self.standstill, self.banner
        if (before.standstill, before.banner) == (standstill, banner):
            return None
        self.table.state = evolve(before, standstill=standstill, banner=banner)
        is_new = standstill and standstill != before.standstill
        return TableUpdate(before.table, before, (Message(standstill, "status"),) if is_new else ())


def _result(state: TableState) -> str:
    """Return how a game ended. It stands beside the standings, so it says that it is of a game."""
    assert state.view is not None
    assert state.finished is not None
    record = state.finished.record
    text = _("Your place: {place} of {players}, with {amount}.")
    own = (
        text.format(place=each.place, players=len(state.names), amount=each.amount)
        for each in placings(state.view, record)
        if each.seat == state.seat
    )
    by_bell = any(turn.by == "bell" for turn in record.turns())
    which = _("Bots finished the last game at the bell.") if by_bell else _("The last game:")
    return " ".join((which, headline(state.view, state.names), *own))


def minutes_left(info: TournamentInfo) -> int | None:
    return None if info.seconds_left is None else ceil(info.seconds_left / 60)


def ranking_rule(info: TournamentInfo) -> list[str]:
    """Return what explains the standings, where they do not simply go by wins."""
    rules = []
    if final := any(each.final_place for each in info.entrants):
        rules.append(_("The finalists come first, in the order of the final."))
    if info.par and info.played:
        text = ngettext(
            "The score is the wins, as if everyone had played {games} game.",
            "The score is the wins, as if everyone had played {games} games.",
            info.par,
        )
        ties = _("A tie goes to fewer forfeits, and then to better totals.")
        without_final = [_("The score leaves out the final.")] * final
        rules += [text.format(games=info.par), *without_final, ties]
    return rules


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


def note(entrant: Entrant, *, is_over: bool) -> str:
    """Return the few words beside a name in the standings."""
    count = entrant.forfeits
    forfeits = count and ngettext("{count} forfeit", "{count} forfeits", count).format(count=count)
    why = ", ".join(_(_FORFEITS[reason][0]) for reason in entrant.forfeited_for)
    notes = (
        entrant.final_place and _("place {place} in the final").format(place=entrant.final_place),
        entrant.removed and _("removed"),
        not (entrant.connected or entrant.removed or is_over) and _("away"),
        entrant.idle and not is_over and _("sitting out"),
        entrant.kind != "person" and _("bot"),
        entrant.late and _("came late"),
        f"{forfeits} ({why})" if why else forfeits,
    )
    return ", ".join(str(each) for each in notes if each)
