import pytest
from attrs import evolve

from marketday_protocol.codec import WIRE_FORMATS
from marketday_protocol.games.auction import Bids, Passed
from marketday_protocol.model import Pass, Prompt
from marketday_protocol.notices import Update


@pytest.mark.parametrize("wire", WIRE_FORMATS.values(), ids=WIRE_FORMATS)
def test_a_prompt_added_to_an_encoded_update_gives_the_same_frame(wire):
    update, prompt = Update(3, (Passed(1),), ((4, None),)), Prompt(2, (Bids(1, 9), Pass()))
    assert wire.add_prompt(wire.encode(update), prompt) == wire.encode(
        evolve(update, prompt=prompt)
    )
