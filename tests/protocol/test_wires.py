import pytest
from attrs import evolve

from marketday_protocol.games.auction import Bids, Passed
from marketday_protocol.notices import Update
from marketday_protocol.wires import WIRES
from marketday_protocol.words import Pass, Prompt


@pytest.mark.parametrize("wire", WIRES.values(), ids=WIRES)
def test_a_prompt_added_to_an_encoded_update_gives_the_same_frame(wire):
    update, prompt = Update(3, (Passed(1),), ((4, None),)), Prompt(2, (Bids(1, 9), Pass()))
    assert wire.add_prompt(wire.encode(update), prompt) == wire.encode(
        evolve(update, prompt=prompt)
    )
