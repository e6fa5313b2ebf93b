"""How long a tournament has left: until its bell, or else by an estimate.

The bell goes by the date and not by the server's own time. Like a school's, it does not wait for
the Wi-Fi or for a restart, and only the organiser's pause moves it.
"""

import logging
from math import ceil
from time import time

from attrs import evolve

from marketday_protocol.record import Turn
from marketday_server.engine.referee import deal_offline
from marketday_server.live.journal.stored import StoredTournament
from marketday_server.live.tables.resources import HouseBots
from marketday_server.live.tournaments import attendance

_DECISION = {True: 6.0, False: 0.01}
"""The seconds that a decision is guessed to take among people, and among bots."""
_TRIAL_GAMES = 3
_MOST_TRIAL_ROUNDS = 2_000
_A_LESSON = 2 * 3600
"""The seconds for which a host's tournament stays on offer after its page was last open."""
log = logging.getLogger(__name__)


def started(stored: StoredTournament) -> StoredTournament:
    bell = time() + 60 * stored.minutes if stored.minutes else None
    return evolve(stored, phase="playing", bell=bell)


def paused(stored: StoredTournament, *, on: bool) -> StoredTournament:
    """Return the tournament with its clock stopped or running, and the same time left."""
    now = time()
    bell = stored.bell and stored.bell + now - (stored.paused_at or now)
    return evolve(stored, paused=on, paused_at=now if on else None, bell=bell)


def seconds_left(stored: StoredTournament) -> int | None:
    """Return the seconds until the bell, or None if the tournament does not run by the clock."""
    if stored.minutes is None:
        return None
    if stored.bell is None:
        return ceil(60 * stored.minutes)
    is_running = stored.phase == "playing" and not stored.ended
    return max(0, ceil(stored.bell - (stored.paused_at or time()))) if is_running else 0


def is_ringing(stored: StoredTournament) -> bool:
    """Return whether the running games are to be played out, and no other is to begin."""
    return stored.ended or (stored.phase == "playing" and seconds_left(stored) == 0)


def kept_on_offer(stored: StoredTournament) -> StoredTournament:
    """Return the tournament after a visit from an organiser, which keeps a host's own on offer."""
    if stored.offered_until is None:
        return stored
    return evolve(stored, offered_until=time() + _A_LESSON + (seconds_left(stored) or 0))


def is_on_offer(stored: StoredTournament) -> bool:
    return time() < (stored.offered_until or 0)


def rounds_in_a_game(stored: StoredTournament, bots: HouseBots) -> float:
    """Return how often a game waits for its players, from trials. Call it in a thread."""
    rounds, names, game = 0, list(map(str, range(stored.seats))), stored.pack.tag.name
    try:
        for trial in range(_TRIAL_GAMES):
            referee = deal_offline(game, names, str(trial), stored.options, stored.pack)
            for _ in range(_MOST_TRIAL_ROUNDS):
                rounds += bool(referee.public.to_move)
                for seat in referee.public.to_move:  # Seats that decide at once take one round.
                    if referee.prompt(seat):
                        referee.play(Turn(seat, bots.move(referee, seat)))
    except (Exception, SystemExit):  # An outside game's rules may raise anything.
        log.warning("A trial game of %s failed, so its length is not known.", game)
        return 0
    return rounds / _TRIAL_GAMES


def likely_minutes(
    stored: StoredTournament, games_left: int, rounds: float, seconds: list[float]
) -> int | None:
    """Return the minutes for some more games, from the `seconds` that games have taken, if any."""
    kinds = {entrant.kind for entrant in stored.entrants}
    among_people = "person" in kinds or "bot" not in kinds
    each = sum(seconds) / len(seconds) if seconds else rounds * _DECISION[among_people]
    if stored.minutes or not each:
        return None
    return ceil(games_left * (each + attendance.BREAK * among_people) / 60)
