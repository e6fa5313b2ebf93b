"""What must hold for every registered game, at every seat count and under every house rule."""

import os
from contextlib import suppress
from itertools import product
from pathlib import Path
from random import Random

import attrs
import pytest

from marketday_protocol import codec
from marketday_protocol.diff import assignments, diff, patch
from marketday_protocol.errors import Refusal
from marketday_protocol.games import GAMES
from marketday_protocol.model import HandOver, Move, Propose, TakeBack, Vote
from marketday_protocol.notices import Notice, Snapshot, Update
from marketday_protocol.record import Turn, read_record
from marketday_server.engine.rules import rules_of
from marketday_server.engine.verify import verify
from tests.support.ledgers import LEDGERS
from tests.support.playing import deal, played_out, steady_turn

MOST_MOVES = 5000
PLAYTHROUGHS = Path(__file__).with_name("playthroughs")
TABLES = [
    pytest.param(name, seats, dict(zip(rules, values, strict=True)), id=f"{name} {seats} {values}")
    for name, game in zip(GAMES, map(rules_of, GAMES), strict=True)
    for rules in [game.spec.house_rules]
    for seats in game.spec.seats
    for values in product(*rules.values())
]


def unprompted_move(spec, rng):
    """A vote, a change of hands or one of the game's own such moves. It may well be refused."""
    votes = []
    if spec.votable:
        rule = rng.choice(spec.votable)
        proposal = Propose(rule, rng.choice(spec.house_rules[rule]))
        votes = [proposal, *[Vote(rule, rng.random() < 0.7)] * 3]
    own = [word for word in spec.types if issubclass(word, Move) and not word.prompted]
    return rng.choice(
        [
            *votes,
            HandOver(),
            TakeBack(person=True),
            *(word(*(rng.randrange(6) for _ in attrs.fields(word))) for word in own),
        ]
    )


def lively_game(referee, rng):
    """Yield each move's events: mostly sensible moves, so that games end, and some wild ones."""
    while referee.public.result is None:
        assert referee.step < MOST_MOVES
        luck = rng.random()
        if luck < 0.1:
            seat = rng.randrange(referee.public.seats)
            with suppress(Refusal):
                yield referee.play(Turn(seat, unprompted_move(referee.rules.spec, rng)))
        elif luck < 0.2:
            seat = rng.choice(referee.public.to_move)
            yield referee.play(Turn(seat, rng.choice(referee.prompt(seat).moves()), timed_out=True))
        else:
            yield referee.play(steady_turn(referee, rng))


def over_the_wire(notice):
    return codec.unpack(codec.pack(notice), Notice)


@pytest.mark.parametrize(("name", "seats", "options"), TABLES)
def test_a_game_ends_with_all_conserved_and_diffs_keep_up(name, seats, options):
    secret = f"{name} {seats} {options}"
    rng, referee = Random(secret), deal(name, seats, secret, people=range(seats), **options)
    ledger = LEDGERS[name](referee.state)
    ledger.check(referee.events(), referee.state)
    seat = rng.choice([None, *range(seats)])
    old = referee.view(seat)
    held = over_the_wire(Snapshot(0, (), old)).view
    for events in lively_game(referee, rng):
        ledger.check(events, referee.state)
        new = referee.view(seat)
        update = over_the_wire(Update(referee.step, events, diff(old, new)))
        held, old = patch(held, update.changes), new
        assert (held, update.events) == (new, events)
        if rng.random() < 0.02:
            held = over_the_wire(Snapshot(referee.step, (), new)).view
    assert referee.public.to_move == ()
    assert referee.rules.spec.dealt_fairly(referee.proof, referee.terms, [*referee.events()])
    assert verify(referee.record()) == referee.public.result


@pytest.mark.parametrize("name", GAMES)
def test_public_changes_and_a_seats_own_secrets_make_up_its_view(name):
    referee = deal(name, 3)
    held, public = referee.view(1), referee.public
    for _ in lively_game(referee, Random(1)):
        secrets = assignments(public, referee.rules.secrets(referee.state, 1))
        update = over_the_wire(Update(0, (), diff(public, referee.public) + secrets))
        held, public = patch(held, update.changes), referee.public
        assert held == referee.view(1)


@pytest.mark.parametrize("name", GAMES)
def test_a_move_never_changes_the_choices_of_another_seat_that_is_due(name):
    referee, rng = deal(name, 4), Random(2)
    while referee.public.result is None:
        before = {s: referee.rules.legal(referee.state, s) for s in referee.public.to_move}
        turn = steady_turn(referee, rng)
        referee.play(turn)
        for seat in before.keys() - {turn.seat}:
            assert referee.rules.legal(referee.state, seat) == before[seat]


@pytest.mark.parametrize("name", GAMES)
def test_a_deal_is_not_fair_if_any_pile_was_stacked(name):
    last_rules = {rule: values[-1] for rule, values in rules_of(name).spec.house_rules.items()}
    stacked = 0
    for field in attrs.fields(type(deal(name).state.hidden)):
        referee = deal(name, 3, **last_rules)
        pile = getattr(referee.state.hidden, field.name)
        if isinstance(pile, tuple) and pile != pile[::-1]:
            hidden = attrs.evolve(referee.state.hidden, **{field.name: pile[::-1]})
            referee.state = attrs.evolve(referee.state, hidden=hidden)
            events = list(played_out(referee).events())
            assert not referee.rules.spec.dealt_fairly(referee.proof, referee.terms, events)
            stacked += 1
    assert stacked


@pytest.mark.parametrize("name", GAMES)
def test_a_deal_is_not_fair_if_the_host_chose_a_first_seat_that_was_to_be_drawn(name):
    drawn = deal(name, 3)
    fair = [
        drawn.rules.spec.dealt_fairly(drawn.proof, drawn.terms, [*chosen.events()])
        for chosen in (deal(name, 3, first=first) for first in range(3))
    ]
    assert sorted(fair) == [False, False, True]


@pytest.mark.parametrize("name", GAMES)
def test_a_stored_playthrough_still_goes_the_same_way(name):
    """To see a change of rules as a diff, run this with MARKETDAY_REWRITE=1."""
    path = PLAYTHROUGHS / f"{name}.jsonl"
    if os.environ.get("MARKETDAY_REWRITE"):
        referee = deal(name, 3, "playthrough", people=range(3))
        for _ in lively_game(referee, Random(4)):
            pass
        path.write_bytes(referee.record().to_bytes())
    stored = read_record(path.read_bytes())
    assert verify(stored) == stored.result
    assert stored.to_bytes() == path.read_bytes()
