"""Playing a match's games. When a bot forfeits, a house bot plays its seat to the end."""

from collections.abc import Iterable

from marketday_protocol.bot_runner import BotFailure, BotRunner, Decision, too_slow
from marketday_protocol.model import ForfeitSeat, interned
from marketday_protocol.record import Turn
from marketday_protocol.result import result_of
from marketday_server.arena.competition.results import GameResult
from marketday_server.arena.match import Forfeit, GameReport, Match, ScheduledGame, bot_seed
from marketday_server.arena.processes.child import allow_open_files
from marketday_server.arena.runners.factory import open_runner
from marketday_server.arena.runners.specs import FactorySpec, HouseSpec
from marketday_server.engine.house_bots import STAND_IN
from marketday_server.engine.referee import Referee, deal_offline

MOST_TIME_OUTS = 3
"""A bot that runs out of time in this many games in a row forfeits the rest without being asked."""
_FILES_A_BOT = 4
_plain_turn = interned(Turn)


class MatchRunners:
    """A runner for each bot of a match, kept from game to game. Call `close` when done."""

    def __init__(self, match: Match, dropped: Iterable[int] = ()) -> None:
        """Make the runners. The `dropped` bots are known to keep running out of time."""
        allow_open_files(256 + _FILES_A_BOT * len(match.bots))
        self.match = match
        self.runners = [open_runner(bot, match.time_limit) for bot in match.bots]
        self.time_outs = [0] * len(match.bots)
        """Each bot has run out of time in this many of its last games in a row."""
        for bot in dropped:
            self.time_outs[bot] = MOST_TIME_OUTS

    def load(self) -> None:
        """Load the bots whose failure would stop the match. Raises MarketDayError."""
        for bot, runner in enumerate(self.runners):
            if bot not in self.match.from_folders and self.time_outs[bot] < MOST_TIME_OUTS:
                runner.load()

    def play(self, scheduled: ScheduledGame) -> GameReport:
        return _Game(self, scheduled).play()

    def close(self) -> None:
        for runner in self.runners:
            runner.wind_down()
        for runner in self.runners:
            runner.close()


class _Game:
    def __init__(self, players: MatchRunners, scheduled: ScheduledGame) -> None:
        self._match = match = players.match
        self._scheduled = scheduled
        self._time_outs = players.time_outs
        self._referee = deal_offline(
            match.game,
            [match.bots[bot].name for bot in scheduled.lineup],
            scheduled.secret,
            match.options,
            match.pack,
            game_id=match.game_id(scheduled.number),
            started=match.started,
        )
        self._events = list(self._referee.events())
        self._moves = 0
        self._asked = [0] * match.seats
        self._seconds = [0.0] * match.seats
        self._forfeits: dict[int, Forfeit] = {}
        self._timed_out: set[int] = set()
        self._runners = [
            self._seated(players.runners[bot], seat) for seat, bot in enumerate(scheduled.lineup)
        ]

    def play(self) -> GameReport:
        referee, lineup = self._referee, self._scheduled.lineup
        for seat, bot in enumerate(lineup):
            if self._time_outs[bot] >= MOST_TIME_OUTS:
                reason = f"ran out of time in {MOST_TIME_OUTS} games in a row, and is asked no more"
                self._forfeit(seat, BotFailure(reason, timed_out=True), dropped=True)
        while waiting := referee.state.public.to_move:
            self._events += referee.play(self._turn(waiting[0]))
            self._moves += 1
        for seat, bot in enumerate(lineup):
            try:
                self._runners[seat].tell(self._events)
            except BotFailure as failure:
                self._forfeit(seat, failure)
            self._time_outs[bot] = self._time_outs[bot] + 1 if seat in self._timed_out else 0
        return self._report()

    def _seated(self, runner: BotRunner, seat: int) -> BotRunner:
        seed = bot_seed(self._scheduled.secret, self._referee.terms.id, seat)
        runner.new_game(self._match.game, seed)
        return runner

    def _turn(self, seat: int) -> Turn:
        if seat not in self._forfeits:
            try:
                move, note, seconds = self._decide(seat)
                if seconds > self._match.time_limit:
                    self._check_lateness(seat)
            except BotFailure as failure:
                self._forfeit(seat, failure)
            else:
                self._asked[seat] += 1
                self._seconds[seat] += seconds
                return Turn(seat, move, note=note) if note else _plain_turn(seat, move)
        return Turn(seat, self._decide(seat).move, by="stand_in")

    def _decide(self, seat: int) -> Decision:
        prompt = self._referee.prompt(seat)
        assert prompt is not None
        return self._runners[seat].decide(self._events, self._referee.view(seat), prompt)

    def _check_lateness(self, seat: int) -> None:
        """Fail a late bot of this process. Others are timed in theirs, and house bots never."""
        bot = self._match.bots[self._scheduled.lineup[seat]]
        if self._match.time_limit and isinstance(bot, FactorySpec):
            raise too_slow(self._match.time_limit)

    def _forfeit(self, seat: int, failure: BotFailure, *, dropped: bool = False) -> None:
        referee, line = self._referee, None
        if referee.public.result is None:
            self._events += referee.play(Turn(seat, ForfeitSeat()))
            line = None if dropped else referee.record().line_of(len(referee.log))
        else:
            # It failed on hearing of the end. No move can follow the last, so this goes before it.
            *earlier, last = referee.record().turns()
            self._referee = Referee(referee.terms, referee.proof)
            for turn in (*earlier, Turn(seat, ForfeitSeat()), last):
                self._referee.play(turn)
        self._forfeits[seat] = Forfeit(
            seat, self._moves, line, failure.reason, failure.traceback, dropped
        )
        if failure.timed_out:
            self._timed_out.add(seat)
        self._runners[seat] = self._seated(open_runner(HouseSpec(STAND_IN, STAND_IN)), seat)

    def _report(self) -> GameReport:
        result, scheduled = result_of(self._referee.public), self._scheduled
        wanted = self._match.records or self._forfeits
        return GameReport(
            result=GameResult(
                number=scheduled.number,
                lineup=scheduled.lineup,
                winners=result.winners,
                scores=result.scores,
                forfeited=result.forfeited,
                deal=scheduled.deal,
            ),
            places=result.places,
            moves=self._moves,
            asked=tuple(self._asked),
            seconds=tuple(self._seconds),
            forfeits=tuple(self._forfeits.values()),
            record=self._referee.record().to_bytes() if wanted else None,
        )
