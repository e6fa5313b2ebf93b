"""Whether a tournament by the clock can be gamed: `python bench/ranking.py [EVENTS]`.

It simulates 28 pupils at tables of four for 30 minutes, with the server's own seating and score.
Pupils differ in strength and in speed, a game takes about 8 minutes, and its winner is drawn by
strength. One pupil tries each tactic. The figures are that pupil's mean place and its chance of
the top three, by the score, and beside it by plain wins and by the share of games won.
"""

import sys
from collections.abc import Sequence
from random import Random

from marketday_server.arena.competition.pairing import Pairing
from marketday_server.arena.competition.standings import par_of, score_at_par
from marketday_server.live.tournaments.attendance import BREAK
from marketday_server.live.tournaments.planning import PATIENCE

PUPILS, SEATS, SECONDS, GAME = 28, 4, 30 * 60, 8 * 60
HOUSE_STRENGTH, HOUSE_SLOWNESS = 1.5, 0.15
LATE = {"comes 5 min late": 1 / 6, "comes 10 min late": 1 / 3, "comes 15 min late": 1 / 2}
FAST, STALLS, STOPS = "moves 5 times as fast", "stalls when ahead", "stops when ahead"


def event(rng: Random, tactic: str, own_strength: float) -> tuple[list[int], list[int]]:
    """Return each pupil's wins and games. Pupil 0 has the tactic."""
    strength = [own_strength, *(rng.lognormvariate(0, 0.4) for _ in range(PUPILS - 1))]
    slowness = [0.2 if tactic == FAST else 1, *(rng.lognormvariate(0, 0.3) for _ in strength[1:])]
    free_at = [LATE.get(tactic, 0) * SECONDS] + [0.0] * (PUPILS - 1)
    wins, games, pairing, now = [0] * PUPILS, [0] * PUPILS, Pairing(SEATS, rng), 0.0
    while now < SECONDS - 30:  # In a later game someone would not have moved.
        is_ahead = now > SECONDS / 2 and 2 * wins[0] >= games[0]
        if tactic == STOPS and is_ahead and free_at[0] <= now:
            free_at[0] = SECONDS
        free = sorted((p for p in range(PUPILS) if free_at[p] <= now), key=free_at.__getitem__)
        is_due = free and (now == 0 or now >= free_at[free[0]] + PATIENCE["person"])
        for lineup in pairing.everyone(free) if is_due else pairing.worth_starting(free):
            pairing.note(lineup)
            pace = sum(HOUSE_SLOWNESS if p is None else slowness[p] for p in lineup) / SEATS
            pace *= 3 if tactic == STALLS and is_ahead and 0 in lineup else 1
            ends = now + GAME * pace * rng.lognormvariate(0, 0.15)
            odds = [HOUSE_STRENGTH if p is None else strength[p] for p in lineup]
            [winner] = rng.choices(lineup, odds)
            for pupil in (p for p in lineup if p is not None):
                games[pupil] += 1
                wins[pupil] += pupil == winner
                free_at[pupil] = ends + BREAK
        moments = (at + wait for at in free_at for wait in (0, PATIENCE["person"]))
        now = min(at for at in moments if at > now)
    return wins, games


def outcome(scores: Sequence[float]) -> tuple[float, float]:
    """Return pupil 0's place and its chance of the top three, if ties go by lot."""
    above, level = sum(score > scores[0] for score in scores), scores.count(scores[0])
    return above + (level + 1) / 2, max(0, min(level, 3 - above)) / level


def main(events: str = "4000") -> None:
    print(f"{'':34}{'score':>14}{'wins':>14}{'share won':>14}")
    for who, strength in (("average", 1.08), ("strong", 2.5)):
        for tactic in ("just plays", FAST, STALLS, STOPS, *LATE):
            rng, trials = Random(1), []
            for _ in range(int(events)):
                wins, games = event(rng, tactic, strength)
                late, par = [LATE.get(tactic, 0)] + [0] * (PUPILS - 1), par_of(games)
                score = [score_at_par(wins[p], games[p], par, late[p]) for p in range(PUPILS)]
                share = [wins[p] / max(1, games[p]) for p in range(PUPILS)]
                trials.append([outcome(score), outcome(wins), outcome(share)])
            means = (
                [sum(figures) / len(trials) for figures in zip(*rule, strict=True)]
                for rule in zip(*trials, strict=True)
            )
            cells = (f"{place:8.1f}{top:6.1%}" for place, top in means)
            print(f"{who:10}{tactic:24}", *cells, sep="", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
