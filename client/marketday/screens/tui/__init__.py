"""The full-screen client. Its screens are loaded when it is run."""

import gc
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from marketday.link.join_options import JoinOptions
    from marketday.presenter.services import Replay, Services


def run(options: "JoinOptions", services: "Services") -> None:
    """Play until the player quits. Raises MarketDayError if that table cannot be had."""
    gc.disable()  # Imports leave no garbage, and looking for it delays the first screen.
    from marketday.screens.tui.app import MarketDay

    gc.freeze()
    gc.enable()
    MarketDay(options, services).run_to_the_end()


def run_replay(replay: "Replay") -> None:
    """Step through a record until the viewer quits."""
    from marketday.screens.tui.replay import ReplayApp

    ReplayApp(replay).run_to_the_end()
