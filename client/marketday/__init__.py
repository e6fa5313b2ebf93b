"""Market Day for programmers: write a bot, seat it at a table, simulate games and run matches.

The public names are those in `__all__` here, in `marketday.game` and `marketday.rl`, and in each
of our games' modules. Everything else may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from marketday.app.bots.arena import ArenaResult, run_arena
    from marketday.app.bots.live import play_bot
    from marketday.app.bots.player import Result
    from marketday.app.records import GameRecord, RecordedMove, load_record
    from marketday.app.simulation import Simulation
    from marketday_protocol.bot import Bot
    from marketday_protocol.codec import as_dict
    from marketday_protocol.errors import MarketDayError
    from marketday_protocol.model import Event, Move, View

__all__ = [
    "ArenaResult",
    "Bot",
    "Event",
    "GameRecord",
    "MarketDayError",
    "Move",
    "RecordedMove",
    "Result",
    "Simulation",
    "View",
    "as_dict",
    "load_record",
    "play_bot",
    "run_arena",
]

# Loaded on first use, so that the command starts without them.
_MODULES = {
    "ArenaResult": "marketday.app.bots.arena",
    "Bot": "marketday_protocol.bot",
    "Event": "marketday_protocol.model",
    "GameRecord": "marketday.app.records",
    "MarketDayError": "marketday_protocol.errors",
    "Move": "marketday_protocol.model",
    "RecordedMove": "marketday.app.records",
    "Result": "marketday.app.bots.player",
    "Simulation": "marketday.app.simulation",
    "View": "marketday_protocol.model",
    "as_dict": "marketday_protocol.codec",
    "load_record": "marketday.app.records",
    "play_bot": "marketday.app.bots.live",
    "run_arena": "marketday.app.bots.arena",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'marketday' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return list(__all__)
