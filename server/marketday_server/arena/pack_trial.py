"""Trying a pack out: quick seeded games between house bots, and a report on them."""

from collections.abc import Iterator
from itertools import islice, product
from math import ceil, inf, sqrt
from random import Random
from statistics import median_low

from marketday_protocol import codec
from marketday_protocol.bot import new_bot
from marketday_protocol.model import Event, Move, Pack
from marketday_protocol.record import Turn
from marketday_protocol.translation import _
from marketday_server.engine.house_bots import STAND_IN, house_bot
from marketday_server.engine.packs import PACK_FORMAT, default_pack
from marketday_server.engine.referee import Referee, deal_offline
from marketday_server.engine.rules import rules_of

GAMES = 300
MOVES = 90_000
"""A report's games have this many moves in all, so a pack of long games gets fewer of them."""


def report(pack: Pack, games: int | None = None, moves: int = MOVES) -> Iterator[str]:
    """Yield lines on how a sound pack plays at each seat count. They are the same on every run.

    With `games`, that many are played however long it takes.
    """
    rules = rules_of(pack.tag.name)
    sizes = rules.spec.seats
    log: list[Event] = []
    won = False
    longest = moves // len(sizes)
    # The bots take longer over each move of a larger pack.
    slowness = sqrt(max(1, len(codec.pack(pack)) / len(codec.pack(default_pack(rules.spec.name)))))
    budget = inf if games else longest / slowness
    headings = (_("Seats"), _("Games"), _("Rounds (least-most)"), _("No winner"))
    yield "  ".join((*headings, _("Share of wins, from the starter on")))
    for seats in sizes:
        played = _play_games(pack, seats, ceil((games or GAMES) / len(sizes)), budget, longest)
        yield _row(seats, played, [len(heading) for heading in headings])
        log += (event for referee in played for event in referee.events())
        won = won or any(map(_winners, played))
    yield ""
    if log and not won:
        yield _("The bots won no game, so people will hardly win one either.")
    if log and (pack_format := PACK_FORMAT.of(rules.spec.name)):
        yield from pack_format.findings(pack, log)


def _play_games(pack: Pack, seats: int, games: int, budget: float, longest: int) -> list[Referee]:
    """Play until `budget` moves have been made, or until one game takes over `longest`."""
    played: list[Referee] = []
    for number in range(games):
        secret = f"trial {seats} {number}"
        referee = deal_offline(pack.tag.name, [STAND_IN] * seats, secret, {"first": 0}, pack)
        budget -= len(list(islice(_moves(referee, Random(secret)), longest)))
        if referee.public.result is None:
            break
        played.append(referee)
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


def _winners(referee: Referee) -> tuple[int, ...]:
    assert referee.public.result is not None
    return referee.public.result.winners


def _row(seats: int, played: list[Referee], widths: list[int]) -> str:
    start = f"{seats:{widths[0]}}  {len(played):{widths[1]}}  "
    if not played:
        return start + _("One game takes too many moves to play here.")
    rounds = [referee.public.round for referee in played]
    length = f"{median_low(rounds):6} ({min(rounds)}-{max(rounds)})"
    wins = [winners for winners in map(_winners, played) if winners]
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
