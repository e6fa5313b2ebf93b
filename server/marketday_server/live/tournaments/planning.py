"""Which games a tournament plays next: those of its schedule, or tables of whoever is free."""

from collections.abc import Callable, Collection, Iterable, Sequence
from random import Random

from marketday_server.arena.competition.pairing import Pairing
from marketday_server.arena.competition.schedule import Lineup
from marketday_server.live.journal.stored import StoredGame
from marketday_server.live.tournaments import attendance
from marketday_server.live.tournaments.attendance import Attendance, Availability

PATIENCE = {"person": 20.0, "bot": 1.0}
"""The seconds for which a free entrant waits for new rivals, among people and among bots alone."""


def entrants_of(game: StoredGame) -> list[int]:
    return [entrant for entrant in game.lineup if entrant is not None]


class Queue:
    """The scheduled games that have not begun."""

    def __init__(self, availability: Callable[[int], Availability]) -> None:
        self.games: dict[int, StoredGame] = {}
        """The games by number."""
        self._availability = availability
        self._numbers: dict[int, set[int]] = {}
        """The numbers of each entrant's games."""

    def put(self, game: StoredGame) -> None:
        """Add a game, in place of any with its number."""
        self.remove(game.number)
        self.games[game.number] = game
        for entrant in entrants_of(game):
            self._numbers.setdefault(entrant, set()).add(game.number)

    def remove(self, number: int) -> None:
        if game := self.games.pop(number, None):
            for entrant in entrants_of(game):
                self._numbers[entrant].remove(number)

    def count(self, entrant: int) -> int:
        return len(self._numbers.get(entrant, ()))

    def among(self, *allowed: Availability, busy: Collection[int] = ()) -> list[StoredGame]:
        """Return the games whose players are all as `allowed`, and not `busy`."""
        players = {e for e in self._numbers if e not in busy and self._availability(e) in allowed}
        numbers = sorted(set().union(*(self._numbers[entrant] for entrant in players)))
        return [self.games[n] for n in numbers if players.issuperset(entrants_of(self.games[n]))]

    def next_games(self, busy: Collection[int]) -> list[StoredGame]:
        """Return the games that could begin, in order.

        Those with a forfeit wait until all others have begun, so that a returner has lost few.
        """
        games = self.among(Availability.READY, Availability.FORFEITS, busy=busy)
        whole = [
            game
            for game in games
            if Availability.FORFEITS not in map(self._availability, entrants_of(game))
        ]
        if whole or not games or self.among(Availability.READY, Availability.SOON):
            return whole
        return games


class WaitingRoom:
    """The free entrants of a tournament by the clock."""

    def __init__(self, seats: int, entrants: Sequence[Attendance], rng: Random) -> None:
        self.pairing = Pairing(seats, rng)
        self._entrants = entrants
        self._since: dict[int, float] = {}
        """The time since which each entrant has been free."""

    def tables(
        self, free: Iterable[int], now: float, *, others_play: bool, others_rest: bool
    ) -> list[Lineup]:
        """Return the tables to begin now. All are seated once someone has waited long enough."""
        self._since = {entrant: self._since.get(entrant, now) for entrant in free}
        waiting = sorted(self._since, key=lambda at: (self._is_house(at), self._since[at]))
        if not waiting or self._is_house(waiting[0]):
            return []
        kind = "person" if any(each.kind == "person" for each in self._entrants) else "bot"
        patience = PATIENCE[kind] * others_play + attendance.BREAK * others_rest
        is_due = now - self._since[waiting[0]] >= patience
        tables = self.pairing.everyone(waiting) if is_due else self.pairing.worth_starting(waiting)
        seated = {entrant for table in tables for entrant in table}
        self._since = {at: since for at, since in self._since.items() if at not in seated}
        return [table for table in tables if not all(map(self._is_house, table))]

    def _is_house(self, entrant: int | None) -> bool:
        return entrant is None or self._entrants[entrant].kind == "house"
