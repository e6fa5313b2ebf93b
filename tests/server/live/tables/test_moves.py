"""The server is the only authority on moves."""

import asyncio
import sqlite3
import time
from itertools import permutations
from random import Random

import pytest

from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol.errors import Code
from marketday_protocol.games.auction import Bid, Pick, Picked, Revealed
from marketday_protocol.games.petshop import CardPassed, CustomerDrawn, Done, Rearrange, Sell
from marketday_protocol.model import ForfeitSeat, HandOver, Pass, Propose, RuleChanged, Vote
from marketday_server.live.journal.queries import Changes
from tests.support.raw import Raw, arrive, cheaply, person, play_until, seated, settle, step


def stored(server):
    with sqlite3.connect(server.lobby.resources.journal.path) as db:
        return list(db.iterdump())


async def test_a_resent_move_is_applied_once(server):
    anna, bo, _ = await seated(server)
    request = r.Play(Bid(7), anna.prompt.id)
    assert await anna.ask(request) is None
    assert await anna.ask(request) == Code.ALREADY_MOVED
    assert [type(notice) for notice in await bo.settle()] == [n.Rights, n.Update, n.Polls]


async def test_last_rounds_move_is_stale(server):
    players = await seated(server)
    old = players[0].prompt.id
    await play_until(players, lambda view: view.round == 2 and view.to_move == (0,))
    assert await players[0].ask(r.Play(Bid(30), old)) == Code.STALE_PROMPT
    assert players[0].notices[-1].prompt == old


@pytest.mark.parametrize(
    ("seat", "move", "prompt", "code"),
    [
        (0, Bid(61), 1, Code.ILLEGAL_MOVE),
        (0, Bid(0), 1, Code.ILLEGAL_MOVE),
        (0, Pass(), 1, Code.ILLEGAL_MOVE),
        (0, Sell(), 1, Code.ILLEGAL_MOVE),
        (0, Rearrange(0, 1), None, Code.ILLEGAL_MOVE),
        (0, HandOver(), None, Code.ILLEGAL_MOVE),
        (0, ForfeitSeat(), None, Code.ILLEGAL_MOVE),
        (0, Bid(5), None, Code.STALE_PROMPT),
        (0, Bid(5), 2, Code.STALE_PROMPT),
        (0, Vote("cheques", True), None, Code.BAD_VOTE),
        (1, Bid(5), 1, Code.NOT_YOUR_TURN),
    ],
)
async def test_a_refused_move_changes_nothing(server, seat, move, prompt, code):
    players = await seated(server)
    before = stored(server)
    assert await players[seat].ask(r.Play(move, prompt)) == code
    assert await players[2].settle() == []
    assert stored(server) == before
    assert await players[0].play(Bid(5)) is None


async def test_a_spectator_cannot_move(server):
    anna, *_ = await seated(server)
    watcher = await arrive(server, r.Watch("Wim", anna.code))
    assert await watcher.ask(r.Play(Bid(5), 1)) == Code.NOT_SEATED


async def test_seats_pick_at_once_in_every_order_on_slow_storage(server, monkeypatch):
    players = await seated(server)
    await play_until(players, lambda view: view.stage == "selling")
    write = Changes.write
    monkeypatch.setattr(Changes, "write", lambda *given: (time.sleep(0.003), write(*given)))
    for order in permutations(players):
        heard = len(players[0].events)
        for player in order:
            await player.send(r.Play(player.prompt.moves()[0], player.prompt.id))
        for player in players:
            await player.until(n.Update, lambda u: any(isinstance(e, Revealed) for e in u.events))
            kinds = [type(event) for event in player.events[heard:]]
            assert (kinds.count(Picked), kinds.count(Revealed)) == (3, 1)
    assert not any(isinstance(x, n.Refused) for player in players for x in player.notices)


async def test_a_move_is_stored_before_anyone_hears_of_it(server, monkeypatch):
    anna, *_ = await seated(server)
    [table] = server.lobby.tables.values()
    moves_stored = []

    def write(self, frame):
        moves_stored.append(sum('INTO "moves"' in line for line in stored(server)))
        send(self, frame)

    send = type(table.clients[0]).write
    monkeypatch.setattr(type(table.clients[0]), "write", write)
    await anna.play(Bid(3))
    assert set(moves_stored) == {1}


async def test_the_customer_card_goes_round_one_holder_at_a_time(server):
    players = await seated(server, "petshop", 4)
    watcher = await arrive(server, r.Watch("Wim", players[0].code))
    await play_until(players, lambda view: view.round == 4)
    holder, passes = None, 0
    for update in [each for each in await watcher.settle() if isinstance(each, n.Update)]:
        assert sum(isinstance(event, CardPassed) for event in update.events) <= 1
        for event in update.events:
            if isinstance(event, CardPassed):
                assert event.seat == holder
                holder, passes = (holder + 1) % 4, passes + 1
            elif isinstance(event, CustomerDrawn):
                holder = event.seat
    assert passes >= 4


@pytest.mark.parametrize("game", ["auction", "petshop"])
async def test_snapshot_plus_diffs_equals_a_fresh_view_at_every_step(server, game):
    players, rng = await seated(server, game, 2), Random(game)
    for _ in range(90):
        if players[0].view.result:
            break
        await step(players, rng.choice)
        player = rng.choice(players)
        followed = (player.view, player.prompt, list(player.events))
        fresh = await player.reconnected(server) if not player.view.result else player
        assert (fresh.view, fresh.prompt, fresh.events) == followed
        players[player.seat] = fresh
        await settle(*players)


async def test_a_pick_comes_back_with_its_seat(server):
    players = await seated(server)
    await play_until(players, lambda view: view.stage == "selling")
    product = players[1].view.hand(1)[2]
    await players[1].play(Pick(product))
    again = await players[1].reconnected(server)
    assert (again.view.pick, again.prompt) == (product, None)


async def test_a_vote_is_journalled_and_applies_from_the_next_round(server):
    players = await seated(server, "petshop")
    assert await players[2].ask(r.Play(Propose("may_decline", True))) is None
    assert await players[1].ask(r.Play(Vote("may_decline", True))) is None
    assert not players[1].view.options.may_decline
    await settle(*players)
    await play_until(players, lambda view: view.round == 2)
    assert RuleChanged("may_decline", True) in players[0].events
    [table] = server.lobby.tables.values()
    assert next(server.lobby.resources.journal.read.turns(table.stored)).move.tag.name == "propose"


async def test_a_hint_is_a_legal_move_and_only_on_ones_turn(server):
    anna, bo, _ = await seated(server)
    await anna.send(r.Hint())
    hint = await anna.until(n.Suggestion)
    assert hint.prompt == anna.prompt.id
    assert anna.prompt.allows(hint.move)
    assert await bo.ask(r.Hint()) == Code.NOT_YOUR_TURN


async def test_forced_auto_makes_only_the_moves_that_leave_no_choice(server):
    anna = await arrive(server, r.Open(person(), "petshop", 2, {"pace": 0}, ("steady",)))
    await anna.ask(r.Auto("forced"))
    await anna.send(r.Play(Done(), anna.prompt.id))
    await anna.until(n.Update, lambda _: anna.view.round == 2 and anna.view.to_move == (0,))
    await anna.settle()
    assert len(anna.prompt.moves()) > 1


@pytest.mark.parametrize("bot", ["random", "steady", "expert"])
async def test_auto_and_a_house_bot_finish_a_game(server, bot, caplog):
    anna = await arrive(server, r.Open(person(), "auction", 6, {"pace": 0}, (bot,) * 5))
    await anna.send(r.Auto())
    await anna.until(n.Ended)
    assert anna.view.result
    assert not caplog.records


async def test_a_bots_move_keeps_to_the_pace_of_a_table_with_people(server):
    anna = await arrive(server, r.Open(person(), "auction", 2, {"pace": 10, "first": 1}))
    bot = await arrive(server, r.Join(r.Player("Bot"), anna.code))
    await anna.ask(r.Start())
    await bot.settle()
    assert await bot.play(Bid(2)) is None
    assert await bot.play(Bid(2)) == Code.ALREADY_MOVED
    assert await anna.settle() == []
    await anna.send(r.Leave())
    await bot.until(n.Update, lambda _: bot.view.bids[1] == 2)


async def test_a_table_of_bots_plays_at_full_speed_whatever_its_pace(server):
    bots = await seated(server, seats=2, people=False, pace=10)
    await step(bots, cheaply)
    assert bots[1].view.bids[0] == 1


async def test_many_tables_play_at_once(server):
    async def game():
        anna = await Raw.connect(server)
        await anna.send(r.Open(person(), "auction", 4, {"pace": 0}, ("steady",) * 3))
        await anna.send(r.Auto())
        await anna.until(n.Ended)
        return anna.code

    assert len(set(await asyncio.gather(*(game() for _ in range(10))))) == 10
