"""A match: who plays whom on which deals, what is reported of each game, and the result."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from math import ceil, fsum
from typing import NamedTuple

from attrs import evolve, frozen

from marketday_protocol.games import GAMES
from marketday_protocol.model import Pack, Scalar
from marketday_server.arena.competition.schedule import full_tables
from marketday_server.arena.competition.standings import (
    GameResult,
    Standing,
    head_to_head,
    standings,
)
from marketday_server.arena.runners.specs import BotSpec, FileSpec
from marketday_server.arena.runners.submissions import Skipped

_ARENA_GAME = re.compile(r"(arena -?\d+) deal \d+ \w+-(\d{1,9})")


@frozen
class Match:
    game: str
    bots: tuple[BotSpec, ...]
    """Each bot has a different name. Elsewhere a bot is its index here."""
    from_folders: frozenset[int]
    """The bots that are submissions. If one fails to load, it forfeits, and the match goes on."""
    skipped: tuple[Skipped, ...]
    seats: int
    games: int
    seed: int
    options: dict[str, Scalar]
    pack: Pack
    time_limit: float
    """A bot has this many seconds for a move, or with 0 no limit."""
    records: bool
    """Every game's record is wanted, and not only a forfeited game's."""
    id: str
    started: str

    @property
    def names(self) -> list[str]:
        return [bot.name for bot in self.bots]

    @property
    def round_robin(self) -> bool:
        return len(self.bots) > self.seats

    def game_id(self, number: int) -> str:
        return f"{self.id}-{number + 1:0{len(str(self.games))}}"


class ScheduledGame(NamedTuple):
    number: int
    deal: int
    secret: str
    """The cards are shuffled from this secret."""
    lineup: tuple[int, ...]
    """The lineup has the bot in each seat."""


@frozen
class Forfeit:
    seat: int
    moves: int
    """The seats had made this many moves."""
    line: int | None
    """This line of the record has the move that was made in the bot's place, if one was due."""
    reason: str
    """The reason follows the bot's name in a sentence."""
    traceback: str = ""
    dropped: bool = False
    """The bot has run out of time so often that it is asked no more."""


class GameReport(NamedTuple):
    result: GameResult
    places: tuple[int, ...]
    """Each seat's place counts from 1."""
    moves: int
    asked: tuple[int, ...]
    seconds: tuple[float, ...]
    """Each seat's bot took this long for the number of moves in `asked`."""
    forfeits: tuple[Forfeit, ...]
    record: bytes | None

    def bot_in(self, seat: int) -> int:
        bot = self.result.lineup[seat]
        assert bot is not None
        return bot


def scheduled_games(match: Match) -> Iterator[ScheduledGame]:
    """Yield the games in order. A deal is played `seats` times, as the bots move on a seat."""
    seats = match.seats
    tables = full_tables(len(match.bots), seats, ceil(match.games / seats), match.seed)
    games = (
        ScheduledGame(
            deal * seats + turn,
            deal,
            f"arena {match.seed} deal {deal}",
            (*table[turn:], *table[:turn]),
        )
        for deal, table in enumerate(tables)
        for turn in range(seats)
    )
    return islice(games, match.games)


def bot_seed(secret: str, game_id: str, seat: int) -> str:
    """Return the seed of a seat's bot. It follows from the record, so a move can be repeated.

    In a match each game has its own. Elsewhere, games on one deal give a seat the same.
    """
    if found := _ARENA_GAME.fullmatch(f"{secret} {game_id}"):
        return f"{found[1]} game {int(found[2]) - 1} bot {seat}"
    return f"{secret} bot {seat}"


@frozen(kw_only=True)
class BotStanding:
    """One bot's figures in a match."""

    name: str
    games: int
    win_rate: float
    low: float
    high: float
    """The win rate's 95% interval runs from `low` to `high`."""
    mean_total: float | None
    """The mean total is over the games that the bot did not forfeit."""
    mean_place: float | None
    """Places count from 1, and a game that the bot forfeited counts as the last place."""
    ms_per_move: float | None
    forfeits: int
    rating: float | None
    """The bot's rating, with its 95% interval below. Only a round robin gives one."""
    rating_low: float | None
    rating_high: float | None
    rank: int
    """Ranks count from 1."""
    beat: tuple[int, ...]
    """Against each rival, this bot won this many games together that the rival did not."""


@frozen(kw_only=True)
class ArenaResult:
    """The result of a match."""

    games: int
    bots: tuple[BotStanding, ...]
    """The bots are in the order given."""
    seed: int
    moves: int
    skipped: tuple[Skipped, ...]
    """Each entry of a folder that did not load is here, with its `name` and `error`."""
    leader_is_clear: bool
    """The intervals of the best two bots do not overlap."""


def summarise(match: Match, reports: Sequence[GameReport], *, pooled: bool = False) -> ArenaResult:
    """Return the result, with the copies of a bot as one if `pooled`."""
    names, results = match.names, [report.result for report in reports]
    row_of: dict[int | None, int] = {bot: bot for bot in range(len(names))}
    if pooled and len(groups := copies(match)) < len(names):
        names = [names[g[0]] + (f" ({len(g)} copies)" if len(g) > 1 else "") for g in groups]
        row_of = {bot: row for row, group in enumerate(groups) for bot in group}
        results = [evolve(one, lineup=tuple(row_of[bot] for bot in one.lineup)) for one in results]
    lowest_wins = GAMES[match.game].lowest_wins
    ranked = standings(names, results, by_rating=match.round_robin, lowest_wins=lowest_wins)
    if not match.round_robin:  # Wins alone would favour the bot with the most copies.
        ranked.sort(key=lambda one: (one.games == one.forfeits, -round(one.win_rate, 9)))
        ranked = [evolve(one, rank=rank) for rank, one in enumerate(ranked, 1)]
    beat = head_to_head(len(names), results)
    asked, places = [0] * len(names), [0] * len(names)
    seconds: list[list[float]] = [[] for _ in names]
    for report in reports:
        for seat, row in enumerate(row_of[bot] for bot in report.result.lineup):
            asked[row] += report.asked[seat]
            places[row] += report.places[seat]
            seconds[row].append(report.seconds[seat])

    def of_bot(one: Standing) -> BotStanding:
        bot, rating = one.entrant, one.rating if match.round_robin else None
        return BotStanding(
            name=one.name,
            games=one.games,
            win_rate=one.win_rate,
            low=one.low,
            high=one.high,
            mean_total=one.mean_total,
            mean_place=places[bot] / one.games if one.games else None,
            ms_per_move=1000 * fsum(seconds[bot]) / asked[bot] if asked[bot] else None,
            forfeits=one.forfeits,
            rating=rating.value if rating else None,
            rating_low=rating.low if rating else None,
            rating_high=rating.high if rating else None,
            rank=one.rank,
            beat=tuple(beat[bot]),
        )

    first, second = (ranked * 2)[:2]  # A lone bot is not clear of itself.
    return ArenaResult(
        games=len(reports),
        bots=tuple(of_bot(one) for one in sorted(ranked, key=lambda one: one.entrant)),
        seed=match.seed,
        moves=sum(report.moves for report in reports),
        skipped=match.skipped,
        leader_is_clear=(
            first.rating.low > second.rating.high if match.round_robin else first.low > second.high
        ),
    )


def copies(match: Match) -> list[list[int]]:
    """Return the match's bots in groups, each of one bot that was named once or several times."""
    kinds = [
        (bot.path.resolve(), bot.cls) if isinstance(bot, FileSpec) else evolve(bot, name="")
        for bot in match.bots
    ]
    groups: dict[int, list[int]] = {}
    for bot, kind in enumerate(kinds):
        groups.setdefault(kinds.index(kind), []).append(bot)
    return list(groups.values())
