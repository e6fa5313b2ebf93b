"""Entering a bot in a tournament, and playing each game that it is given."""

from collections.abc import AsyncGenerator
from pathlib import Path

from marketday.app.live_bots.player import BotPlayer, Result, log
from marketday.app.live_bots.series import play_series, server_address
from marketday.app.live_bots.threaded import ThreadedRunner
from marketday.link.address import read_invitation
from marketday.link.events import Dismissed, NewTable, SessionEvent
from marketday.link.join_options import JoinOptions
from marketday.link.storage.records import make_folder
from marketday.link.tournament import TournamentSession
from marketday_protocol.errors import MarketDayError
from marketday_protocol.requests import Player
from marketday_protocol.tournaments import Enter, Forfeited, TournamentInfo, is_tournament_code

_REASONS = {
    "absent": "it was away",
    "clock": "it keeps running out of time. Start it again when it is mended",
    "left": "it kept failing",
}


class _GameLost(Exception):
    """The bot is no longer at its table, though it has not seen the game end."""

    def __init__(self, event: SessionEvent) -> None:
        self.event = event


class _TournamentPlayer(BotPlayer):
    _session: TournamentSession

    def _take(self, event: SessionEvent) -> None:
        over = isinstance(event, TournamentInfo) and event.phase == "over"
        if over or isinstance(event, NewTable | Forfeited):
            raise _GameLost(event)
        super()._take(event)

    def _give_up(self) -> None:
        if self._session.table.table == self._table:
            self._session.ready()


def play_games(
    runner: ThreadedRunner, name: str, where: JoinOptions, games: int, folder: Path | None
) -> AsyncGenerator[Result | Forfeited, None]:
    """Play in the tournament that a flag or a link names, or else at a table."""
    if where.address is not None:
        where = where.invited_to(read_invitation(where.address).code)
    if where.table is None or not (where.enter or is_tournament_code(where.table)):
        return play_series(runner, name, where, games, folder)
    if where.game or where.seats or where.new or where.bots or where.options or games != 1:
        raise MarketDayError(
            "The organiser chooses a tournament's games: give its link or --enter alone."
        )
    return _play_tournament(runner, name, where, where.table, folder)


async def _play_tournament(
    runner: ThreadedRunner, name: str, where: JoinOptions, code: str, folder: Path | None
) -> AsyncGenerator[Result | Forfeited, None]:
    """Yield how each game ended, until the tournament is over. Raises MarketDayError."""
    if folder:
        make_folder(folder)
    address = await server_address(where, code)
    session = await TournamentSession.enter(address, Enter(Player(name), code))
    name = session.name or name
    log.info("%s has entered tournament %s.", name, session.tournament.tournament)
    try:
        async for event in session:
            while isinstance(event, NewTable):
                try:
                    yield await _TournamentPlayer(session, runner, name).play(folder)
                    event = session.tournament
                except _GameLost as lost:
                    await runner.recover()
                    event = lost.event
            if isinstance(event, Forfeited):
                log.warning("%s forfeits a game: %s.", name, _REASONS[event.reason])
                yield event
            elif isinstance(event, Dismissed):
                raise event.error
        _log_place(session.tournament, name)
    finally:
        await session.close()


def _log_place(info: TournamentInfo, name: str) -> None:
    if info.drawn_final:
        text = "The final was a draw between %s. %s stood higher before it, and so has won."
        log.info(text, " and ".join(info.drawn_final), info.champion)
    ranked = [each for each in info.entrants if each.rank]
    for each in ranked:
        if each.name == name:
            text = "%s is number %s of %s, with %g wins in %s games."
            log.info(text, name, each.rank, len(ranked), each.wins, each.games)
