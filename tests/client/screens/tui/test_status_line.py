from marketday.presenter.table.status import Status
from tests.support.screens import with_soren


async def test_a_long_reason_for_a_standstill_takes_a_row_from_the_board(server):
    why = "Paused, as the link to Annabella, Bo and Cy is lost. The organiser can choose to go on."
    async with with_soren(server) as (me, _soren):
        me.screen.show_status(Status(why, "trouble"))
        await me.until(lambda: why in " ".join(me.text.split()))
        assert me.screen.board.size == (80, 19)
