import asyncio

import pytest

from marketday.link.events import Step
from marketday.screens.tui.table.playback import Playback
from marketday_protocol.model import Pass, Prompt

FOR_EVER = 3600


class SlowBoard:
    """A step that is given time takes it all."""

    def __init__(self):
        self.view, self.seconds = 0, []

    def duration(self, events):
        return FOR_EVER

    def jump_to(self, view, events):
        self.view, self.history = view, list(events)

    async def play_step(self, events, view, seconds):
        self.seconds.append(seconds)
        await asyncio.sleep(seconds)
        self.view = view


def step(number, prompt=None, **how):
    return Step((f"{number}a", f"{number}b"), number, prompt and Prompt(prompt, (Pass(),)), **how)


async def settle():
    for _ in range(100):
        await asyncio.sleep(0)


@pytest.fixture
async def rig():
    board, told = SlowBoard(), []
    playback = Playback(board, step(0), tempo=lambda: 1, tell=told.extend, changed=tuple)
    running = asyncio.create_task(playback.run())
    yield playback, board, told
    running.cancel()


async def test_a_step_and_its_prompt_count_as_shown_only_when_acted_out(rig):
    playback, _, told = rig
    playback.add(step(1, prompt=1))
    await settle()
    assert (playback.shown.prompt, playback.idle, told) == (None, False, ["1a"])


async def test_a_client_that_is_far_behind_skips_and_then_hurries(rig):
    playback, board, told = rig
    for number in range(1, 11):
        playback.add(step(number))
    await settle()
    assert board.seconds == [0, 0, 0, 0, FOR_EVER / 6]
    assert told == ["1a", "1b", "2a", "2b", "3a", "3b", "4a", "4b", "5a"]


async def test_ones_own_move_waits_for_nobody_elses_and_no_event_is_lost(rig):
    playback, board, told = rig
    playback.add(step(1, prompt=7))
    await settle()
    playback.add(step(2, prompt=7))
    playback.hurry(answered=7)
    playback.add(step(3, prompt=7))
    playback.add(step(4))
    await settle()
    assert board.seconds == [FOR_EVER, 0, 0, FOR_EVER]
    assert told == ["1a", "1b", "2a", "2b", "3a", "3b", "4a"]


async def test_a_rewound_game_starts_its_history_again(rig):
    playback, board, _ = rig
    playback.add(step(1))
    await settle()
    playback.add(step(2, live=False, rewound=True))
    await settle()
    assert (board.view, board.history, playback.idle) == (2, ["2a", "2b"], True)
