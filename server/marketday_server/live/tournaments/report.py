"""The `tournament` notice: what it says, when there is news, and how much each member gets."""

import asyncio
from collections.abc import Iterable, Sequence
from math import ceil

from attrs import evolve

from marketday_protocol.tournaments import Entrant, Holdup, TournamentInfo
from marketday_server.live.journal.stored import StoredTournament
from marketday_server.live.tables.client import Client
from marketday_server.live.tables.outbox import Outbox
from marketday_server.live.tables.resources import HouseBots
from marketday_server.live.tournaments import attendance, timing
from marketday_server.live.tournaments.attendance import Attendance
from marketday_server.live.tournaments.games import Games
from marketday_server.live.tournaments.ranking import Ranking, rank, unranked

WHOLE_LIST = 40
"""A person gets every row up to this many entrants. More would cost the square of the phones."""
_LEADERS = 3
_NEIGHBOURS = 1


def takes_entrants(stored: StoredTournament) -> bool:
    is_closed = stored.entry_closed or timing.is_ringing(stored)
    return stored.phase in ("waiting", "playing") and not is_closed


class Report:
    def __init__(self, outbox: Outbox, games: Games, entrants: Sequence[Attendance]) -> None:
        self.ranking = Ranking({})
        self._outbox, self._games, self._attendance = outbox, games, entrants
        self._rounds: float | None = None
        """The rounds of decisions in a game, once they have been tried out."""
        self._seen: object = None

    @property
    def is_stale(self) -> bool:
        stored, ranked = self._games.stored, (self.ranking.played, self.ranking.entrants)
        return stored.phase != "waiting" and ranked != (len(self._games.finished), stored.entrants)

    @property
    def holdup(self) -> Holdup | None:
        stored = self._games.stored
        if not (awaited := self._games.awaited()):
            return None
        left = attendance.UNATTENDED_WAIT - min(self._attendance[at].away for at in awaited)
        return Holdup(
            missing=tuple(stored.entrants[at].name for at in awaited),
            outage=self._games.outage,
            minutes=max(0, ceil(left / 60)) if stored.starts_at else None,
        )

    def has_news(self) -> bool:
        """Return whether the passing of time has changed the notice since the last call."""
        before, left = self._seen, timing.seconds_left(self._games.stored) or 0
        self._seen = self.holdup, ceil(left / 60)
        return self._seen != before

    async def update(self, bots: HouseBots) -> None:
        """Work out in a thread whatever is out of date."""
        stored = self._games.stored
        if self._rounds is None and stored.minutes is None and stored.phase != "over":
            self._rounds = await asyncio.to_thread(timing.rounds_in_a_game, stored, bots)
        if self.is_stale:
            finished = list(self._games.finished)
            self.ranking = await asyncio.to_thread(rank, self._games.stored, finished)

    def info(self) -> TournamentInfo:
        stored, games, is_over = self._games.stored, self._games, self._games.stored.phase == "over"
        return TournamentInfo(
            tournament=stored.code,
            game=stored.pack.tag.name,
            seats=stored.seats,
            games=stored.games,
            starts_at=stored.starts_at,
            final=stored.final,
            phase=stored.phase,
            paused=stored.paused,
            played=self.ranking.played,
            scheduled=sum(not game.called_off for game in games.all),
            entrants=tuple(map(self._row, self._order())),
            holdup=self.holdup,
            champion=self.ranking.champion if is_over else None,
            drawn_final=self.ranking.drawn_final if is_over else (),
            pack=stored.pack.title,
            entered=len(stored.entrants),
            entry_open=takes_entrants(stored),
            chat=bool(stored.options.get("chat")),
            minutes=stored.minutes,
            seconds_left=timing.seconds_left(stored),
            likely_minutes=None if is_over else self._likely_minutes(),
            par=self.ranking.par,
        )

    def send(self, clients: Iterable[Client]) -> None:
        """Send the notice. One that says `over` is the last, so it must be complete."""
        if self._games.stored.phase == "over" and self.is_stale:
            return
        info, whole = self.info(), []
        rows = info.entrants
        places = {self._attendance[entrant].client: at for at, entrant in enumerate(self._order())}
        for client in clients:
            if client.identity and len(rows) > WHOLE_LIST:
                own = places.get(client, 0)
                near = rows[max(_LEADERS, own - _NEIGHBOURS) : own + _NEIGHBOURS + 1]
                self._outbox.send((client,), evolve(info, entrants=rows[:_LEADERS] + near))
            else:
                whole.append(client)
        self._outbox.send(whole, info)

    def _order(self) -> list[int]:
        """Return the entrants, the best first. Those who came after the ranking are last."""
        return [*self.ranking.rows, *range(len(self.ranking.rows), len(self._attendance))]

    def _row(self, at: int) -> Entrant:
        entrant, present = self._games.stored.entrants[at], self._attendance[at]
        place = self._games.seat_of(at)
        return evolve(
            self.ranking.rows.get(at) or unranked(entrant),
            name=entrant.name,
            connected=entrant.kind == "house" or present.client is not None,
            table=place and place[0].setup.code,
            idle=present.idle,
        )

    def _likely_minutes(self) -> int | None:
        stored, games = self._games.stored, self._games
        queued = max(map(games.queue.count, range(len(stored.entrants))), default=0)
        left = queued + bool(games.running) if games.all else stored.games
        left += stored.final and stored.phase != "final"
        return timing.likely_minutes(stored, left, self._rounds or 0, games.durations)
