import attrs
import pytest

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.games import GAMES, game_spec
from marketday_protocol.options import house_rules, parse_options, settle_options, spell

AUCTION = GAMES["auction"]


def settled(*pairs, seats=3):
    return settle_options(AUCTION, seats, parse_options(pairs))


@pytest.mark.parametrize(
    ("typed", "key", "value"),
    [
        (" Raise-Over = HIGHEST ", "raise_over", "highest"),
        ("cheques=per seller", "cheques", "per_seller"),
        ("challenges=Yes", "challenges", True),
        ("challenges=off", "challenges", False),
        ("first=2", "first", 2),
        ("first=drawn", "first", None),
        ("pace=0", "pace", 0.0),
        ("pace=0,5", "pace", 0.5),
        ("pace=.5", "pace", 0.5),
        ("clock=off", "clock", 0.0),
    ],
)
def test_options_read_as_people_type_them(typed, key, value):
    assert repr(settled(typed)[key]) == repr(value)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("pace", "KEY=VALUE"),
        ("chalenges=true", "did you mean challenges?"),
        (
            "reshuffle=true",
            "choose first, raise_over, cheques, challenges, pace, clock, forgiving, chat or sums.",
        ),
        ("raise_over=all", 'any or highest, not "all"'),
        ("challenges=1", "false or true"),
        ("first=3", "from 0 to 2"),
        ("first=true", "from 0 to 2"),
        ("first=1.0", "from 0 to 2"),
        ("pace=-1", "seconds from 0 to 10"),
        ("pace=true", "seconds from 0 to 10"),
        ("pace=nan", "seconds from 0 to 10"),
        ("clock=3601", "seconds from 0 to 3600"),
    ],
)
def test_a_wrong_option_is_told_what_would_be_right(typed, advice):
    with pytest.raises(Refusal) as refused:
        settled(typed)
    assert refused.value.code == Code.BAD_OPTION
    assert advice in str(refused.value)


@pytest.mark.parametrize("seats", [-1, 1, 7])
def test_a_wrong_seat_count_is_refused(seats):
    with pytest.raises(Refusal, match="Choose 2 to 6 seats for auction"):
        settled(seats=seats)


@pytest.mark.parametrize("words", GAMES.values(), ids=GAMES)
def test_each_house_rule_defaults_to_its_first_value(words):
    defaults = {rule: values[0] for rule, values in words.house_rules.items()}
    assert house_rules(settle_options(words, 2, {})) == {"first": None, **defaults}
    assert attrs.asdict(words.options()) == {"first": None, **defaults}


@pytest.mark.parametrize("words", GAMES.values(), ids=GAMES)
def test_settled_options_can_be_spelt_and_typed_again(words):
    options = settle_options(words, 2, {k: values[-1] for k, values in words.house_rules.items()})
    typed = [f"{key}={spell(value)}" for key, value in options.items()]
    assert settle_options(words, 2, parse_options(typed)) == options


def test_a_game_is_found_in_any_case_and_spacing():
    assert game_spec(" Pet Shop") is GAMES["petshop"]
    with pytest.raises(Refusal, match='no game called "chess": choose petshop or auction'):
        game_spec("chess")
