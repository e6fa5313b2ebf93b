"""A tournament's standings and its champion, from its finished games."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from attrs import evolve, frozen

from marketday_protocol.games import GAMES
from marketday_protocol.tournaments import Entrant, ForfeitReason, PlayedGame
from marketday_server.arena.competition.standings import GameResult, par_of, score_at_par, standings
from marketday_server.live.journal.stored import StoredEntrant, StoredGame, StoredTournament


@frozen
class Ranking:
    rows: dict[int, Entrant]
    """Each entrant's row by its index, the best first, without what it is doing just now."""
    entrants: tuple[StoredEntrant, ...] = ()
    played: int = 0
    """The ranking was made from these entrants, and from this many games."""
    par: int | None = None

    @property
    def champion(self) -> str | None:
        """The name at the top, if anyone is ranked."""
        return next((row.name for row in self.rows.values() if row.rank == 1), None)

    @property
    def drawn_final(self) -> tuple[str, ...]:
        """The finalists who drew for first place, if only the seeding made the champion."""
        finalists = [row for row in self.rows.values() if row.rank and row.final_place]
        level = [row.name for row in finalists if row.final_place == finalists[0].final_place]
        return tuple(level) if len(level) > 1 else ()


def unranked(entrant: StoredEntrant) -> Entrant:
    name, kind, late = entrant.name, entrant.kind, entrant.late > 0
    return Entrant(name, kind, False, None, 0, 0.0, 0, None, entrant.removed, late=late)


def rank(stored: StoredTournament, games: Sequence[StoredGame]) -> Ranking:
    """Rank the entrants. With many games this is too slow for the event loop.

    The finalists come first, as they were placed in the final. House bots and removed entrants
    come last, with no rank, and nobody has one until one of the others has played a game through.
    """
    entrants, played = stored.entrants, [(game, game.result) for game in games if game.result]
    outcomes = [
        GameResult(game.number, game.lineup, result.winners, result.scores, result.forfeited)
        for game, result in played
    ]
    places = {
        game.lineup[seat]: (place, seat)  # Finalists are seated by rank, so that decides a tie.
        for game, result in played
        if game.final
        for seat, place in enumerate(result.places)
    }
    reasons: dict[int | None, set[ForfeitReason]] = defaultdict(set)
    for game, result in played:
        for seat, reason in zip(result.forfeited, result.reasons, strict=False):
            reasons[game.lineup[seat]].add(reason)
    competing = {at for at, entrant in enumerate(entrants) if not (entrant.bot or entrant.removed)}
    regular = [each for each, (game, _) in zip(outcomes, played, strict=True) if not game.final]
    par, scores = _scores(stored, regular, competing)
    lowest_wins = GAMES[stored.pack.tag.name].lowest_wins
    names = [entrant.name for entrant in entrants]
    order = standings(names, outcomes, scores=scores, lowest_wins=lowest_wins)
    order.sort(
        key=lambda s: (s.entrant not in competing, s.entrant not in places, places.get(s.entrant))
    )
    begun = any(row.games > row.forfeits for row in order if row.entrant in competing)
    rows = {
        row.entrant: evolve(
            unranked(entrants[row.entrant]),
            rank=number if begun and row.entrant in competing else None,
            games=row.games,
            wins=float(row.wins),
            forfeits=row.forfeits,
            score=float(scores[row.entrant] if scores else row.wins),
            final_place=places[row.entrant][0] if row.entrant in places else None,
            forfeited_for=tuple(sorted(reasons[row.entrant])),
        )
        for number, row in enumerate(order, 1)
    }
    return Ranking(rows, entrants, len(played), par)


def _scores(
    stored: StoredTournament, games: Sequence[GameResult], competing: set[int]
) -> tuple[int | None, list[float]]:
    """Return the par and each entrant's score, or neither if all get the same number of games."""
    if not (stored.minutes or any(entrant.late for entrant in stored.entrants)):
        return None, []
    counts = Counter(entrant for game in games for entrant in game.lineup)
    wins: dict[int | None, float] = defaultdict(float)
    for game in games:
        for seat in game.winners:
            wins[game.lineup[seat]] += game.share(seat)
    par = par_of(counts[at] for at in competing)
    entrants = enumerate(stored.entrants)
    return par, [score_at_par(wins[at], counts[at], par, each.late) for at, each in entrants]


def results(stored: StoredTournament, games: Iterable[StoredGame]) -> tuple[PlayedGame, ...]:
    """Return the finished games, with each entrant under the name that it has now."""

    def renamed(game: StoredGame, result: PlayedGame) -> PlayedGame:
        seats = zip(game.lineup, result.names, strict=True)
        names = (name if at is None else stored.entrants[at].name for at, name in seats)
        return evolve(result, names=tuple(names))

    return tuple(renamed(game, game.result) for game in games if game.result)
