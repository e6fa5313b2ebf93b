"""Trying a pack out in quick seeded games between house bots: how it plays, and what would suit it.

`try_out` and `suggest` take seconds, so a server calls them in a worker. They give no sentences,
since a worker does not know the reader's language: `verdict` and `table` put a trial into words.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice, product
from math import ceil, inf, log, sqrt
from random import Random
from statistics import median_low
from typing import Any

from attrs import frozen

from marketday_protocol import codec
from marketday_protocol.bot import new_bot
from marketday_protocol.model import Event, Move, Pack
from marketday_protocol.record import Turn
from marketday_protocol.translation import _, ngettext
from marketday_server.engine.house_bots import STAND_IN, house_bot
from marketday_server.engine.packs import default_pack, format_of
from marketday_server.engine.packs.schema import Finding
from marketday_server.engine.packs.writing import plain
from marketday_server.engine.referee import Referee, deal_offline
from marketday_server.engine.rules import rules_of

GAMES = 300
MOVES = 90_000
"""A trial's games have this many moves in all, so a pack of long games gets fewer of them."""
QUICK_MOVES = 18_000
"""This many are enough for a verdict while someone edits the pack."""
SECONDS_A_MOVE = 4
"""People are taken to need this long for a move, on average."""
_LONG_MINUTES = 90
_SHORT_ROUNDS = 3
_SEARCH_STEPS, _SEARCH_GAMES, _SEARCH_MOVES = 7, 15, 4000


@frozen
class Played:
    """One game of a trial."""

    seats: int
    rounds: int
    moves: int
    winners: tuple[int, ...]


@frozen
class Trial:
    pack: Pack
    games: tuple[Played, ...]
    """A seat count has no game if one would take too many moves."""
    events: Counter[Event]


def try_out(pack: Pack, games: int | None = None, moves: int = MOVES) -> Trial:
    """Play a sound pack at each seat count. The result is the same on every run.

    With `games`, that many are played however long it takes.
    """
    sizes = rules_of(pack.tag.name).spec.seats
    longest = moves // len(sizes)
    # The bots take longer over each move of a larger pack.
    slowness = sqrt(max(1, len(codec.pack(pack)) / len(codec.pack(default_pack(pack.tag.name)))))
    budget, count = inf if games else longest / slowness, ceil((games or GAMES) / len(sizes))
    events: Counter[Event] = Counter()
    played = [
        game for seats in sizes for game in _play_games(pack, seats, count, budget, longest, events)
    ]
    return Trial(pack, tuple(played), events)


def verdict(trial: Trial) -> list[Finding]:
    """Return whether the game can be won, how long it takes, and the game's own findings."""
    won = [game for game in trial.games if game.winners]
    if not trial.games:
        return [Finding(_("One game takes too many moves to play here."), fault=True)]
    if not won:
        text = _("The bots won no game, so people will hardly win one either.")
        found = [Finding(text, fault=True)]
    elif len(won) < len(trial.games):
        text = _("The game can be won, but {share}% of the bots' games ended with no winner.")
        share = ceil(100 * (len(trial.games) - len(won)) / len(trial.games))
        found = [Finding(text.format(share=share), fault=True), _length(won)]
    else:
        found = [Finding(_("The game can be won.")), _length(won)]
    return found + format_of(trial.pack.tag.name).findings(trial.pack, trial.events)


def _length(games: list[Played]) -> Finding:
    rounds = median_low(game.rounds for game in games)
    minutes = ceil(median_low(game.moves for game in games) * SECONDS_A_MOVE / 60 / 5) * 5
    sentence = ngettext(
        "It takes about {rounds} round, or roughly {minutes} minutes.",
        "It takes about {rounds} rounds, or roughly {minutes} minutes.",
        rounds,
    ).format(rounds=rounds, minutes=minutes)
    if minutes > _LONG_MINUTES:
        return Finding(f"{sentence} {_('That is very long.')}", fault=True)
    if rounds < _SHORT_ROUNDS:
        return Finding(f"{sentence} {_('That is very short.')}", fault=True)
    return Finding(sentence)


def table(trial: Trial) -> Iterator[str]:
    """Yield a heading, and a line of figures for each seat count."""
    headings = (_("Seats"), _("Games"), _("Rounds (least-most)"), _("No winner"))
    yield "  ".join((*headings, _("Share of wins, from the starter on")))
    for seats in rules_of(trial.pack.tag.name).spec.seats:
        games = [game for game in trial.games if game.seats == seats]
        yield _row(seats, games, [len(heading) for heading in headings])


def _row(seats: int, played: list[Played], widths: list[int]) -> str:
    start = f"{seats:{widths[0]}}  {len(played):{widths[1]}}  "
    if not played:
        return start + _("One game takes too many moves to play here.")
    rounds = [game.rounds for game in played]
    length = f"{median_low(rounds):6} ({min(rounds)}-{max(rounds)})"
    wins = [game.winners for game in played if game.winners]
    shares = [
        f"{sum(1 / len(winners) for winners in wins if seat in winners) / len(wins):4.0%}"
        for seat in range(seats if wins else 0)
    ]
    if wins:
        # Two standard errors of a fair share: a smaller gap says nothing about the pack.
        luck = 2 * sqrt((seats - 1) / len(wins)) / seats
        shares.append(" " + _("(luck: +/-{share})").format(share=f"{luck:.0%}"))
    unwon = len(played) - len(wins)
    return f"{start}{length:{widths[2]}}  {unwon:{widths[3]}}  {' '.join(shares)}".rstrip()


def suggest(pack: Pack, key: str, seed: int = 0) -> list[Any]:
    """Return a list for the `key` of a document that makes a good game of the rest of the pack.

    The pack may come from `read_unfinished`. Another seed gives another list.
    """
    pack_format, sizes = format_of(pack.tag.name), rules_of(pack.tag.name).spec.seats
    suggester, keys = pack_format.suggesters[key], pack_format.table.split(pack)
    low, high = 0.0, 1.0
    best, least_miss = suggester.deal(pack, 0.5, Random(seed)), inf
    # Halve the range of generosity towards the good length, and keep the list that comes nearest.
    for _step in range(_SEARCH_STEPS if suggester.rounds else 0):
        generosity = (low + high) / 2
        dealt = suggester.deal(pack, generosity, Random(seed))
        tried = pack_format.table.cls(**keys | {key: dealt})
        seats, moves = median_low(sizes), _SEARCH_MOVES
        games = _play_games(tried, seats, _SEARCH_GAMES, moves, moves, Counter())
        rounds = median_low([game.rounds if game.winners else inf for game in games] or [inf])
        miss = log(rounds / (suggester.rounds or 1))
        if abs(miss) < least_miss:
            best, least_miss = dealt, abs(miss)
        low, high = (generosity, high) if miss > 0 else (low, generosity)
    suggested: list[Any] = plain(pack_format.table.keys[key], best)
    return suggested


def _play_games(
    pack: Pack, seats: int, games: int, budget: float, longest: int, events: Counter[Event]
) -> list[Played]:
    """Play until `budget` moves have been made, or until one game takes over `longest`.

    The events of the finished games are added to `events`.
    """
    played: list[Played] = []
    for number in range(games):
        secret = f"trial {seats} {number}"
        referee = deal_offline(pack.tag.name, [STAND_IN] * seats, secret, {"first": 0}, pack)
        moves = len(list(islice(_moves(referee, Random(secret)), longest)))
        if referee.public.result is None:
            break
        played.append(Played(seats, referee.public.round, moves, referee.public.result.winners))
        events.update(referee.events())
        budget -= moves
        if budget <= 0:
            break
    return played


def _moves(referee: Referee, rng: Random) -> Iterator[Move]:
    """Play a game a move at a time."""
    cls = house_bot(STAND_IN, referee.rules)
    bots = [new_bot(cls, rng) for _name in referee.terms.seats]
    events = tuple(referee.events())
    while referee.public.result is None:
        for bot, event in product(bots, events):
            bot.saw(event)
        seat = referee.public.to_move[0]
        move = bots[seat].move(referee.view(seat), referee.legal(seat))
        assert isinstance(move, Move), "house bots are never async"
        events = referee.play(Turn(seat, move))
        yield move
