"""The server alone says who has won a tournament, and whether its final was drawn."""

import pytest
from attrs import evolve

from marketday.link.events import Step
from marketday.link.store import Store
from marketday.presenter.tournament import TournamentPresenter
from marketday.screens import organiser
from marketday_protocol.tournaments import ControlTournament, Organise, PlayedGame, TournamentInfo
from marketday_server.live.journal.stored import StoredEntrant, StoredGame, StoredTournament
from marketday_server.live.tournaments.ranking import rank
from tests.support.sessions import until
from tests.support.tournaments import short_pack


async def test_an_end_before_any_result_ranks_nobody_and_has_no_champion(event):
    await event.open(starts_at=2)
    anna, _ = await event.enter("Anna"), await event.enter("Bo")
    await until(anna, Step)
    event.organiser.send(ControlTournament("end"))
    info = await until(anna, TournamentInfo, lambda info: info.phase == "over")
    assert (info.champion, [row.rank for row in info.entrants]) == (None, [None, None])
    assert "with no winner" in TournamentPresenter(anna, Store()).status().text
    assert "nobody has won" in organiser.status(info)


async def test_a_drawn_final_is_announced_as_one(event):
    # With one coin to spend and equal cheques, every game is a draw.
    level = evolve(short_pack(), start_money=1, cheques=(5,) * 6)
    event.organiser = await event.join(Organise("", "auction", 2, 1, {"pace": 0}, 2, True, level))
    event.code = event.organiser.tournament.tournament
    anna = await event.enter("Anna")
    playing = event.playing(anna)
    event.playing(await event.enter("Bo"))
    info = (await playing)[-1]
    assert (info.champion, info.drawn_final) == ("Anna", ("Anna", "Bo"))
    announcement = "The final was a draw between Anna and Bo. Anna stood higher before it"
    assert organiser.status(info).startswith(announcement)
    presenter = TournamentPresenter(anna, Store())
    assert presenter.status().text.startswith(announcement)
    presenter.info = evolve(info, par=1)
    assert "The score leaves out the final." in presenter.rules


@pytest.mark.parametrize(
    ("winners", "forfeited", "first", "drawn"),
    [
        ((1,), (), "A", ()),
        ((0, 1), (), "B", ("B", "A")),
        ((1,), (0,), "A", ()),
        ((), (0, 1), None, ()),
    ],
)
def test_a_final_goes_to_its_winner_and_a_draw_to_the_higher_seed(winners, forfeited, first, drawn):
    places = tuple(1 if seat in winners else 2 for seat in (0, 1))
    result = PlayedGame(0, ("B", "A"), winners, (10, 20), forfeited, True, places, (10, 20))
    games = [StoredGame(0, (1, 0), True, "id", result)]
    entrants = tuple(StoredEntrant(name, "bot") for name in "AB")
    stored = StoredTournament("T", "", short_pack(), 2, 1, {}, None, True, entrants=entrants)
    ranking = rank(stored, games)
    assert (ranking.champion, ranking.drawn_final) == (first, drawn)
