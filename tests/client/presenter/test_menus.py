"""Actions, menus, forms and charts, as the data that every screen draws."""

import pytest

from marketday import language
from marketday.app.services import LocalServices
from marketday.presenter.description import description_of
from marketday.presenter.forms import LobbySetup, changed, solo_form
from marketday.presenter.names import names_in, shown_names
from marketday.presenter.replay import messages_by_step
from marketday.presenter.review import worth_chart
from marketday.presenter.table import menu, status
from marketday.presenter.table.actions import KINDS, action, every, find
from marketday_protocol.games import GAMES
from marketday_protocol.games.auction import Bid
from marketday_server.engine.packs import default_pack
from marketday_server.engine.referee import deal_offline
from tests.support.playing import played_out
from tests.support.raw import eventually


def kinds(actions):
    return [each.kind for each in actions]


async def test_the_hosts_menu_is_short_and_grouped_and_has_one_way_out(room):
    ana, bo = await room.family()
    assert [kinds(group.actions) for group in menu.opened_by(ana.state, "menu").groups] == [
        ["undo", "hint", "pause", "autoplay", "changes"],
        ["sheet", "log", "rules"],
        ["invite", "preferences", "leave"],
    ]
    assert kinds(menu.opened_by(ana.state, "changes")) == ["votes", "clocks", "abandon", "adjourn"]
    assert kinds(menu.opened_by(bo.state, "changes")) == ["votes", "abandon"]


async def test_on_a_shared_device_the_hosts_actions_are_the_hosts(room):
    ana, bo = await room.family()
    whose = {each.kind: each.seat for each in menu.opened_by(bo.state, "changes", ana.state)}
    assert (whose["abandon"], whose["adjourn"]) == (1, 0)


@pytest.mark.parametrize(("game", "shown"), [("petshop", True), ("auction", False)])
async def test_the_key_bar_has_forced_moves_where_they_are_common(room, game, shown):
    ana, _ = await room.family(game)
    assert ("f" in [each.key for each in menu.key_bar(ana.state)]) == shown
    keys = [each.key for each in menu.shortcuts(ana.state)]
    assert len(set(keys)) == len(keys)


async def test_every_action_is_found_by_its_id_in_a_lobby_a_game_and_by_a_watcher(room):
    ana, _ = await room.family(bots=1)
    ana.do("propose", ("raise_over", "highest"))
    await eventually(lambda: ana.state.open_votes)
    watcher = await room.arrive("Cy", table=ana.state.table.table)
    waiting = await room.arrive("Di", new=True, game="petshop")
    for state in (ana.state, watcher.state, waiting.state):
        offered = [each for kind in KINDS for each in every(state, kind)]
        assert [find(state, each.id) for each in offered] == offered
    assert find(ana.state, "remove Nobody") is find(ana.state, "dance") is None


async def test_a_vote_says_who_asks_and_what_it_means_and_its_outcome_is_announced(room):
    ana, bo = await room.family()
    bo.do("propose", ("raise_over", "highest"))
    await eventually(lambda: status.open_questions(ana.state))
    assert status.open_questions(ana.state)[0].text == (
        'Bo calls a vote on "Raise over: the highest bid". '
        "A new bid must beat all the others. 1 for, 0 against."
    )
    ana.do("vote_no", "raise_over")
    await bo.hears("Ana votes to keep")
    bo.do("withdraw", "raise_over")
    await ana.hears('The vote on "Raise over" is withdrawn.')
    bo.do("propose", ("raise_over", "highest"))
    await eventually(lambda: ana.state.open_votes)
    assert action(ana.state, "withdraw", "raise_over").off
    ana.do("vote_yes", "raise_over")
    await ana.hears("The vote is carried")
    assert ana.state.decision
    assert [each.kind for each in ana.messages if "is carried" in each.text] == ["table"]


async def test_a_poll_that_is_withdrawn_is_not_told_as_a_no(room):
    ana, bo = await room.family()
    for answerer, kind, told in ((ana, "withdraw", "Ana withdraws"), (bo, "vote_no", "Bo says no")):
        ana.do("abandon")
        await eventually(lambda: ana.state.open_votes and bo.state.open_votes)
        answerer.do(kind, "abandon")
        await bo.hears(told)
        await eventually(lambda: not (ana.state.open_votes or bo.state.open_votes))
    ana.do("abandon")
    await eventually(lambda: bo.state.open_votes)
    bo.do("vote_yes", "abandon")
    await eventually(lambda: ana.state.finished)
    steps = messages_by_step(LocalServices().replay(ana.state.finished.record))
    replayed = [message.text for step in steps for message in step]
    assert {"Ana withdraws the request.", "Bo says no."} <= set(replayed)
    assert "Ana says no." not in replayed


async def test_a_house_bot_has_a_name_in_the_players_language_but_not_in_the_record(room):
    language.use("da")
    ana = await room.arrive(
        "Ana", new=True, game="auction", seats=2, options={"pace": 0, "first": 0}
    )
    silly = action(ana.state, "add_bot", "random").label
    ana.do("add_bot", "random")
    await ana.hears(silly)
    ana.do("start")
    await ana.play(Bid(1))
    ana.do("auto")
    await eventually(lambda: ana.state.finished)
    record = ana.state.finished.record
    assert (record.names, names_in(record)) == (("Ana", "Random"), ("Ana", silly))
    assert not [line for line in (*ana.messages, *ana.presenter.log) if "Random" in line.text]


def test_a_persons_name_is_never_translated_or_taken_by_a_bot():
    names = ["Random", "Random 2", "Silly 3", "Random 3", "Random walk"]
    assert shown_names(names, [1, 3, 4]) == ("Random", "Silly 2", *names[2:])


def test_the_bot_that_fills_a_tournaments_table_has_a_name_in_each_language():
    language.use("da")
    assert shown_names(["House bot", "House bot 2"], [0, 1]) == ("Husbot", "Husbot 2")


def test_a_form_explains_the_value_that_is_set():
    def explanation(setup):
        return next(s.explanation for s in solo_form(setup).settings if s.key == "may_decline")

    setup = LobbySetup("petshop")
    assert explanation(setup) == "A shop that can sell must sell."
    assert "may pass the card on" in explanation(changed(setup, "may_decline", True))


@pytest.mark.parametrize("game", ["auction", "petshop"])
def test_every_value_of_a_house_rule_has_a_sentence_of_its_own(game):
    for rule, values in GAMES[game].house_rules.items():
        meanings = {description_of(game).meaning(rule, value) for value in values}
        assert len(meanings - {""}) == len(values)


def test_the_rules_say_that_lots_are_drawn_and_count_single_tiles():
    [setting_up] = description_of("petshop").rules(default_pack("petshop"))[0].paragraphs
    assert "Lots are drawn" in setting_up
    assert "a tub of fish food" in setting_up


def test_a_chart_counts_the_rounds_as_the_table_does():
    record = played_out(deal_offline("auction", ["Ana", "Bo", "Cy", "Di"], "seed")).record()
    replay = LocalServices().replay(record)
    chart, game = worth_chart(replay), description_of("auction")
    selling = [game.round(view).mark for _, view in replay.steps if view.stage == "selling"]
    assert list(chart.marks.values())[-len(set(selling)) :] == list(dict.fromkeys(selling))
    assert chart.figures[-1] == game.worth(replay.steps[-1][1])
    assert chart.ceiling == max(map(max, chart.figures))
