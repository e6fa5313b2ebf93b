"""A game that the plain client has never met, with every awkward kind of move."""

import pytest
from attrs import frozen

from marketday.game import Game, Move, Pass, Piece, Scene, State, View, Zone, changed
from marketday.language.typed import InputError
from marketday.presenter.description import Table, description_of
from marketday.screens.plain.moves import TypedMoves
from marketday.screens.plain.telling import scene_lines
from marketday_protocol.games import GAMES
from tests.support.playing import NAMES, deal


@frozen
class Play(Move):
    place: int


@frozen
class Discard(Move):
    card: int


@frozen
class Flip(Move):
    place: int


@frozen
class Take(Move):
    row: int
    column: int


@frozen
class Guess(Move):
    higher: bool


@frozen
class Wager(Move):
    amount: int


@frozen
class Stop(Move):
    pass


@frozen(slots=False)
class JumbleView(View):
    pass


HAND = (5, 5, 9, 1)
LEGAL = [
    *map(Play, range(len(HAND))),
    *(Discard(9), Flip(0), Flip(1), Take(1, 12), Take(11, 2), Guess(True), Guess(False)),
    *(*map(Wager, (-1, 1, 2, 3)), Stop(), Pass()),
]


def name_move(move, view):
    match move:
        case Play(place):
            return f"Play {HAND[place]}"
        case Discard(card):
            return f"Throw away {card}"
        case Guess(higher):
            return "Guess higher" if higher else "Guess lower"
        case Wager(amount):
            return f"Put up {amount} chips"
        case Stop():
            return "Bank 12 points"
    return type(move).__name__


def describe(table):
    hand = [Piece(f"card {at}", number=card, move=Play(at)) for at, card in enumerate(HAND)]
    down = [Piece(f"down {at}", face_down=True, move=Flip(at)) for at in range(2)]
    return Scene("Jumble", (Zone("row", "Row", pieces=down), Zone("hand", owner=0, pieces=hand)))


@pytest.fixture
def table(monkeypatch):
    game = Game(
        name="jumble",
        title="Jumble",
        summary="",
        rules=[],
        seats=range(2, 3),
        view=JumbleView,
        moves=[Play, Discard, Flip, Take, Guess, Wager, Stop, Pass],
        dials=[Wager],
        events=[],
        reveals=[],
        start=lambda deal: (State(deal.view(to_move=(0,)), None), []),
        legal=lambda state, seat: LEGAL,
        play=lambda state, seat, move: (State(changed(state.public, round=2), None), []),
        score=lambda view, seat: 0,
        imagine=lambda view, events, rng: None,
        describe=describe,
        name_move=name_move,
        tell=lambda event, view, names: "",
    )
    monkeypatch.setitem(GAMES._specs, "jumble", game.spec)
    referee = deal("jumble")
    return Table(referee.view(0), NAMES[:2], prompt=referee.prompt(0))


@pytest.fixture
def moves(table):
    return TypedMoves(table.view.pack, table)


def test_every_legal_move_is_spelt_so_that_it_is_read_back(moves):
    assert [moves.read(moves.spell(move)) for move in LEGAL] == LEGAL


def test_the_question_offers_every_legal_move(moves):
    assert moves.question() == (
        'Type "discard" (Throw away 9), "take 1 12", "take 11 2", "guess higher", "guess lower", '
        '"stop" (Bank 12 points), "pass", "play 5 1" or "play 5 2", '
        'or "flip" and one of these: 1 or 2, or "play" and one of these: 9 or 1, '
        'or "wager" and a number: -1 or 1 to 3.'
    )


@pytest.mark.parametrize(
    ("line", "move"),
    [
        ("3", Wager(3)),
        ("-1", Wager(-1)),
        ("Put up 2 chips", Wager(2)),
        ("play 1", Play(3)),
        ("discard 9", Discard(9)),
        ("take 1, 12", Take(1, 12)),
        ("higher", Guess(True)),
        ("bank 12 points", Stop()),
    ],
)
def test_a_move_is_read_from_what_the_player_hears(moves, line, move):
    assert moves.read(line) == move


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("9", 'Did you mean "play 9" or "discard"'),
        ("play 5", 'Did you mean "play 5 1" or "play 5 2"'),
        ("play 2", '"2" is not one of your choices'),
        ("take 112", '"112" is not one of your choices'),
    ],
)
def test_no_move_is_guessed_at(moves, line, answer):
    with pytest.raises(InputError, match=answer):
        moves.read(line)


def test_unnamed_pieces_are_counted(table):
    told = scene_lines(description_of("jumble").scene(table))
    assert told == ["Jumble.", "Row: 2 face down.", "You hold 5, 5, 9 and 1."]


async def test_a_games_word_wins_over_a_command_of_the_same_name(table, person):
    script = ["take 11 2", "stop", "take Steady", "look"]
    ana = person("Ana", script, game="jumble", seats=2, bots=("steady",))
    told = await ana.transcript()
    assert told.count("\nJumble.") >= 2  # Each round begins with the scene's own title.
    assert told.count("is not one of your choices") == 1
