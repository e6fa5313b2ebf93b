"""A match: who plays whom, on which deals, and what is reported of each game."""

import re
from collections.abc import Iterator
from itertools import islice
from math import ceil
from typing import NamedTuple

from attrs import frozen

from marketday_protocol.model import Pack, Scalar
from marketday_server.arena.competition.results import GameResult
from marketday_server.arena.competition.schedule import full_tables
from marketday_server.arena.runners.specs import BotSpec
from marketday_server.arena.runners.submissions import Skipped

_ARENA_GAME = re.compile(r"(arena -?\d+) deal \d+ \w+-(\d{1,9})")


@frozen
class Match:
    game: str
    bots: tuple[BotSpec, ...]
    """Each bot has a different name. Elsewhere a bot is its index here."""
    from_folders: frozenset[int]
    """If one of these bots fails to load, it forfeits, and the match goes on."""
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
