"""`check-game` names each kind of mistake, and finds none in an honest game."""

import pytest

from marketday.app import game_check
from marketday.app.game_check import GameCheck
from marketday_protocol.errors import MarketDayError
from marketday_protocol.games import named_game
from tests.support.command import refusal
from tests.support.own_games import game_file

PLAY = "    view, hidden = state.public, state.hidden\n"
SPEND = "hidden = evolve(hidden, hands=replaced(hidden.hands, seat, hand))"
LEGAL = "[Throw(card) for card in state.hidden.hands[seat]]"
POINTS = "view.points[winner] + view.target"
ON_TABLE = 'Piece(f"card {card}", number=card, owner'
ONE_MORE_FIELD = {"    points: tuple[int, ...]\n": "    points: tuple[int, ...]\n    more: int\n"}
BROKEN_STARTERS = {
    "ZeroDivisionError": {POINTS: "1 // (view.target - 30)"},
    "A dead end: seat": {LEGAL: f"{LEGAL}[1:]"},
    "No end: 10,000 moves": {"if None in view.thrown:": "if True:", "card != move.card": "card"},
    "may loop for ever.*\n.*line": {PLAY: f"{PLAY}    while view.round == 3: pass\n"},
    "to_move is 1": {"((seat + 1) % view.seats,)": "1"},
    "must return State": {"hidden), events\n\n    best": "hidden)\n\n    best"},
    "two results": {POINTS: "__import__('random').randrange(99)"},
    "in another process": {'deal.shuffled("cards", CARDS)': "[*map(int, {*map(str, CARDS)})]"},
    "changes the state": {
        "Hidden(tuple(hands)": "Hidden(hands",
        SPEND: "hidden.hands[seat] = hand",
    },
    "sees hand=": {"state.hidden.hands[seat]}": "state.hidden.hands[seat - 1]}"},
    "A secret field is filled in": {"thrown=(None,) * deal": "hand=(1,), thrown=(None,) * deal"},
    r"sees view.more, and it gives away hidden.targets\[0\]": ONE_MORE_FIELD
    | {"thrown=(None,) * deal": "more=hidden.targets[1], thrown=(None,) * deal"},
    r"sees Thrown.more, and it gives away hidden.hands\[seat\]": {
        "class Thrown(Event):\n    seat: int\n    card: int": (
            "class Thrown(Event):\n    seat: int\n    card: int\n    more: int"
        ),
        "Thrown(seat, move.card)": "Thrown(seat, move.card, max(hand, default=0))",
    },
    r"points is \[0, 0\], but arrives as": {"(0,) * deal.seats": "[0] * deal.seats"},
    "cannot be sent.*points": {POINTS: "view.target / 2"},
    "RoundWon.* the game's `events`": {"TargetTurned, Thrown, RoundWon]": "TargetTurned, Thrown]"},
    "Throw.* the game's `moves`": {"moves=[Throw]": "moves=[]"},
    "secrets change though the hidden part does not": {
        SPEND: "",
        "state.hidden.hands[seat]}": (
            "tuple(c for c in state.hidden.hands[seat] if c not in state.public.thrown)}"
        ),
    },
    "`imagine` disagrees": {"view.seat, view.hand))": "view.seat, view.hand[1:]))"},
    "guessed cannot be played.*dead end": {" + (card is None) for": " for"},
    "needs `imagine`": {"    imagine=imagine,\n": ""},
    "TargetTurned shows seat . something new": {"reveals=[TargetTurned]": "reveals=[]"},
    "`tell` returns no sentence for RoundWon": {"case RoundWon(": "case Thrown("},
    "`name_move` returns no words": {'return f"Throw {move': 'f"Throw {move'},
    "As a spectator sees it: TypeError": {"view.points[seat])": "view.points[view.seat])"},
    "2 pieces the key 'card .* while a cue holds": {
        " if card not in thrown]": " if card not in view.thrown]"
    },
    "gives 0 .* where text belongs": {ON_TABLE: ON_TABLE.replace("number=card", "seat")},
}
BROKEN_PICKS = {
    r"Chose.number, and it gives away hidden\[seat\]": {
        "class Chose(Event):\n    seat: int": "class Chose(Event):\n    seat: int\n    number: int",
        "Chose(seat)": "Chose(seat, 0 if None not in picks else move.number)",
    },
    "changes the choices of seat": {
        "Choose, NUMBERS": "Choose, NUMBERS[len(state.public.to_move):]"
    },
    "other legal moves in a guess": {
        "Choose, NUMBERS": "Choose, NUMBERS[state.hidden[-1] or 0 :]",
        "(None,) * deal.seats": "(None,) * (deal.seats - 1) + (deal.first + 1,)",
        "to_move=tuple(range(deal.seats))": "to_move=tuple(range(deal.seats - 1))",
        "rng.choice(NUMBERS)": "7",
        "or 0 :]": "and state.hidden[-1] % 7 or 0 :]",
    },
}
BROKEN = [
    *(("starter", *each) for each in BROKEN_STARTERS.items()),
    *(("lowball", *each) for each in BROKEN_PICKS.items()),
    ("dice", "Rolled shows seat . something new", {"reveals=[Rolled]": "reveals=[]"}),
]


@pytest.fixture
def _short_runs(monkeypatch):
    for moves in ("_QUICK_MOVES", "_CLOSE_MOVES", "_REPEATED_MOVES"):
        monkeypatch.setattr(game_check, moves, 300)


@pytest.mark.usefixtures("_short_runs")
@pytest.mark.parametrize(("shape", "fault", "edits"), BROKEN, ids=[each[1] for each in BROKEN])
def test_a_mistake_is_named(tmp_path, monkeypatch, shape, fault, edits):
    if "loop for ever" in fault:
        monkeypatch.setattr(game_check, "PATIENCE", 0.4)
    game = named_game(game_file(tmp_path, shape, edits)).name
    with pytest.raises(MarketDayError, match=fault):
        GameCheck(game).run()


@pytest.fixture
def _in_this_process(monkeypatch):
    """Leave out the repeat in other processes, which the starter's test covers."""
    monkeypatch.setattr(GameCheck, "_repeat_elsewhere", lambda self: None)


@pytest.mark.usefixtures("_short_runs", "_in_this_process")
@pytest.mark.parametrize("shape", ["lowball", "dice", "nim"])
def test_an_honest_game_passes(tmp_path, shape):
    assert GameCheck(named_game(game_file(tmp_path, shape)).name).run()


@pytest.mark.usefixtures("_in_this_process")
@pytest.mark.parametrize("game", ["auction", "petshop", "half_back"])
def test_our_own_games_and_the_variant_pass(tmp_path, monkeypatch, game):
    monkeypatch.setattr(game_check, "_DEALS", 2)
    assert GameCheck(named_game(game_file(tmp_path, game) if "_" in game else game).name).run()


@pytest.mark.usefixtures("_short_runs")
def test_the_starter_passes(marketday, tmp_path):
    result = marketday("check-game", game_file(tmp_path))
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines()[-1].startswith("Found nothing wrong in")


def test_an_exception_is_shown_with_its_line_and_its_deal(marketday, tmp_path):
    file = game_file(tmp_path, edits={POINTS: "view.points[9]"})
    line = file.read_text("utf-8").partition("view.points[9]")[0].count("\n") + 1
    result = marketday("check-game", file)
    assert refusal(result).startswith("IndexError")
    assert f'{file.name}", line {line}, in play' in result.stderr
    assert f"at move 2, in Simulation.new('{file.stem}', 2, seed=0)" in result.stderr
    assert "referee" not in result.stderr
