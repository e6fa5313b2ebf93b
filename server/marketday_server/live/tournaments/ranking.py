"""A tournament's standings, and who has won it."""

from collections.abc import Sequence

from attrs import evolve

from marketday_protocol.tournaments import Entrant
from marketday_server.arena.competition.results import GameResult
from marketday_server.arena.competition.standings import standings
from marketday_server.live.journal.stored import StoredEntrant, StoredGame


def unranked(entrant: StoredEntrant) -> Entrant:
    return Entrant(entrant.name, entrant.kind, False, None, 0, 0.0, 0, None)


def rank(
    entrants: Sequence[StoredEntrant], games: Sequence[StoredGame], lowest_wins: bool = False
) -> list[Entrant]:
    """Return a row for each entrant, the best first, without `connected` and `table`.

    The finalists come first, as they were placed in the final. House bots and removed entrants
    come last, with no rank, and nobody has one until one of the others has played a game through.
    With many games this is too slow for the event loop.
    """
    played = [(game, game.result) for game in games if game.result]
    results = [
        GameResult(game.number, game.lineup, result.winners, result.scores, result.forfeited)
        for game, result in played
    ]
    places = {
        game.lineup[seat]: (place, seat)  # Finalists are seated by rank, so that decides a tie.
        for game, result in played
        if game.final
        for seat, place in enumerate(result.places)
    }
    names = [entrant.name for entrant in entrants]
    order = standings(names, results, lowest_wins=lowest_wins)
    order.sort(key=lambda row: (row.entrant not in places, places.get(row.entrant)))
    competing = {at for at, entrant in enumerate(entrants) if not (entrant.bot or entrant.removed)}
    begun = any(row.games > row.forfeits for row in order if row.entrant in competing)
    ranked: list[Entrant] = []
    others: list[Entrant] = []
    for standing in order:
        entrant = entrants[standing.entrant]
        row = evolve(
            unranked(entrant),
            games=standing.games,
            wins=float(standing.wins),
            forfeits=standing.forfeits,
        )
        if standing.entrant in competing:
            ranked.append(evolve(row, rank=len(ranked) + 1 if begun else None))
        else:
            others.append(row)
    return ranked + others


def champion(ranking: Sequence[Entrant]) -> str | None:
    """Return the name at the top of the last standings, if anyone is ranked."""
    return next((row.name for row in ranking if row.rank == 1), None)


def drawn_final(games: Sequence[StoredGame], champion: str | None) -> tuple[str, ...]:
    """Return the finalists who drew for first place, if only the seeding made the champion."""
    final = next((game.result for game in games if game.final), None) if champion else None
    if final is None or champion not in final.names:
        return ()
    best = final.places[final.names.index(champion)]
    level = tuple(name for seat, name in enumerate(final.names) if final.places[seat] == best)
    return level if len(level) > 1 else ()
