"""A finished game's review, in a dialog that shows one moment of one player at a time."""

import asyncio
from contextlib import aclosing

from attrs import evolve, frozen

from marketday.presenter.review import (
    Chart,
    PlayerReview,
    ShownMoment,
    chances_chart,
    player_reviews,
)
from marketday.screens.web.page import Dialog, Page
from marketday_protocol.analysis import Review
from marketday_protocol.record import Record


@frozen
class OpenReview:
    game: str
    chart: Chart
    players: list[PlayerReview]
    player: PlayerReview
    mark: str = ""
    """The letter of the moment on show. Without one, it is the player's first."""

    @property
    def moment(self) -> ShownMoment | None:
        moments = self.player.moments
        return next((m for m in moments if m.mark == self.mark), moments[0] if moments else None)


async def open_review(page: Page, record: Record, seat: int | None) -> None:
    """Show the review's progress and then the review, unless the dialog is closed meanwhile."""

    def worded(review: Review) -> OpenReview:
        replay = page.services.replay(record)
        players = player_reviews(review, replay, seat)
        return OpenReview(record.terms.game, chances_chart(review, replay), players, players[0])

    async def reviewed() -> OpenReview:
        async with aclosing(page.services.review(record)) as steps:
            async for step in steps:
                if isinstance(step, Review):
                    review = step
                elif page.dialog and page.dialog.name == "reviewing":
                    page.dialog = Dialog("reviewing", step)
                    page.redraw()
        return await asyncio.to_thread(worded, review)

    page.open(Dialog("reviewed", await page.wait_behind(Dialog("reviewing"), reviewed())))


def show_moment(page: Page, seat: str, mark: str) -> None:
    """Turn an open review to a player, and to one of their moments."""
    if page.dialog and isinstance(shown := page.dialog.subject, OpenReview):
        player = next((each for each in shown.players if str(each.seat) == seat), shown.player)
        page.open(Dialog("reviewed", evolve(shown, player=player, mark=mark)))
