import pytest
from textual.app import App

from marketday.presenter.review import Chart
from marketday.screens.tui.review import SeatChart


@pytest.mark.parametrize("size", [(44, 9), (70, 20)])
@pytest.mark.parametrize(
    "totals", [(340, 260, 256, 255, 247, 191), (300, 299, 298, 297, 296, 295), (900, 4, 3, 2, 1, 0)]
)
async def test_every_place_shows_in_order_however_close_the_finish(totals, size):
    chart = SeatChart(
        Chart("", ((60,) * 6, (80,) * 6, totals), {0: "1"}, max(totals)), places=range(1, 7)
    )
    app = App()
    async with app.run_test(size=size) as pilot:
        await app.mount(chart)
        await pilot.pause()
        *rows, _rounds = (chart.render_line(y).text for y in range(chart.size.height))
    assert [row[-1] for row in rows if row[-1].isdigit()] == list("123456")
