import pytest
from rich.color import ColorType

from marketday.game import MOST_SEATS
from marketday.screens.tui.boards.canvas import Canvas
from marketday.screens.tui.widgets.theme import colours, filters_for
from tests.support.screens import laptop

SEATS = [f"seat-{seat}" for seat in range(MOST_SEATS)]
WRITTEN_ON = {
    "ground": ["ink", "muted", "faint", "gold", "good", "bad", *SEATS],
    "surface": ["ink", "muted", "gold", *SEATS],
    "panel": ["ink", "muted", "gold", "good"],
    "felt": ["ink", "felt-ink", "gold", "good", *SEATS],
    "paper": ["paper-ink", "paper-muted", "paper-good", "paper-bad"],
    "night": ["coin", "white"],
    **{tile: ["paper-ink"] for tile in colours(dark=True) if tile.startswith("tile")},
}


def shown(ink, ground, system, dark):
    canvas = Canvas(1, 1)
    canvas.text(0, 0, "x", ink, ground)
    [only] = filters_for(system, dark=dark)
    [segment] = only.apply(list(canvas.strip(0, dark=dark)), None)
    return segment.style


@pytest.mark.parametrize("dark", [True, False])
@pytest.mark.parametrize(("system", "numbers"), [("256", range(16, 256)), ("standard", range(16))])
def test_every_ink_stands_out_from_its_ground(system, numbers, dark):
    for ground, inks in WRITTEN_ON.items():
        for ink in inks:
            style = shown(ink, ground, system, dark)
            assert style.color.number != style.bgcolor.number, (ink, ground)
            assert {style.color.number, style.bgcolor.number} <= set(numbers)


def test_with_256_colours_the_browns_turn_grey_and_the_felt_keeps_a_colour():
    def is_grey(ground):
        return len(set(shown("ink", ground, "256", True).bgcolor.get_truecolor())) == 1

    assert [*map(is_grey, ("ground", "surface", "panel", "felt"))] == [True, True, True, False]


@pytest.mark.parametrize(
    ("system", "kind"), [("truecolor", ColorType.TRUECOLOR), ("standard", ColorType.STANDARD)]
)
async def test_the_whole_screen_is_in_the_colours_that_the_terminal_has(server, system, kind):
    async with laptop(server, colours=system) as me:
        await me.sees("No table yet.")
        assert {segment.style.bgcolor.type for line in me.strips for segment in line} == {kind}
