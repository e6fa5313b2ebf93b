"""The server marks sums, and a first try is a first try whatever happens to the link."""

import csv

from marketday.app.hosting.tournament import _save_sheets
from marketday.link.address import Address
from marketday.link.events import Finished, Step
from marketday.link.session import Session
from marketday.presenter.organising import marks
from marketday_protocol.requests import Open, Player
from marketday_protocol.sums import AnswerSum, SumNotice
from marketday_protocol.tournaments import GetResults, Results
from marketday_server.arena.competition.export import SheetFiles
from tests.support.raw import cheaply
from tests.support.server import running
from tests.support.sessions import against_a_bot, until
from tests.support.tournaments import Event, hurry


async def play_until(session, kind, wanted=lambda event: True):
    while True:
        event = await until(session, Step | kind)
        if isinstance(event, kind) and wanted(event):
            return event
        if prompt := session.prompt:
            session.play(cheaply(prompt.moves()), prompt.id)


async def answer(session, asked, amount):
    session.send(AnswerSum(asked.round, amount))
    return (await until(session, SumNotice, lambda it: it.sum.right is not None)).sum.right


async def test_a_restart_gives_no_second_first_try(tmp_path):
    async with running(tmp_path) as server:
        anna = await against_a_bot(server.address, sums=True)
        asked = (await play_until(anna, SumNotice)).sum
        await anna.close()
    for amount in (asked.answer + 1, asked.answer):
        async with running(tmp_path) as server:
            anna = await Session.open(Address(server.url), anna.ticket)
            assert (await until(anna, SumNotice)).sum.amounts == asked.amounts
            assert await answer(anna, asked, amount) is False
            seat = server.lobby.by_id(anna.game.terms.id).occupant(0)
            assert (seat.sums_right, seat.sums_done) == (0, 1)
            await anna.close()


async def test_a_bot_is_asked_nothing(server):
    options = {"pace": 0, "sums": True}
    bot = await Session.open(
        server.address, Open(Player("Robo"), "auction", 2, options, ("steady",))
    )
    assert isinstance(await play_until(bot, SumNotice | Finished), Finished)
    await bot.close()


async def test_the_marks_count_a_sheet_that_is_added_up_late(server, monkeypatch, tmp_path):
    """The first game's sheet is added up in the second, and the second's after the end."""
    hurry(monkeypatch)
    async with Event(server.address) as event:
        await event.open(games=2, options={"sums": True}, starts_at=2)
        anna = await event.enter("Anna", person=True)
        event.playing(await event.enter("Robo"))
        first = (await play_until(anna, SumNotice, lambda it: it.sum.final)).sum
        assert (await until(anna, SumNotice)).sum == first
        assert await answer(anna, first, first.answer)
        if prompt := anna.prompt:
            anna.play(cheaply(prompt.moves()), prompt.id)
        last = (await play_until(anna, SumNotice, lambda it: it.sum.final)).sum
        info = await event.until(lambda info: info.phase == "over")
        assert not await answer(anna, last, None)
        event.organiser.send(GetResults())
        games = (await until(event.organiser, Results)).games
    _save_sheets(SheetFiles(None, tmp_path / "marks.csv"), info, games)
    rows = csv.DictReader((tmp_path / "marks.csv").read_text().splitlines())
    assert {row["bot"]: (row["sums_right"], row["sums"]) for row in rows} == {
        "Anna": ("1", "2"),
        "Robo": ("0", "0"),
    }
    (row,) = [row for row in marks(info, games)["Standings"] if row["Name"] == "Anna"]
    assert (row["Sums right at the first try"], row["Sums done"]) == (1, 2)
