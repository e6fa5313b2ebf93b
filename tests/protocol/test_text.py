import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from marketday_protocol.errors import Malformed
from marketday_protocol.text import clean, closest, decode_file, fold, listed, quoted, tidy


@pytest.mark.parametrize(
    "text", ["Søren", "María", "猫", "e\u0301", "👩\u200d🌾", "[/", "[a=b[0]]"]
)
def test_names_stay_as_they_were_typed(text):
    assert clean(text) == text


@pytest.mark.parametrize("sign", ["\x1b", "\x00", "\x7f", "\x9b", "\u202e", "\u2066", "\ud800"])
def test_what_could_steer_a_terminal_is_removed(sign):
    assert clean(f"a{sign}b") == "ab"


@given(st.text())
def test_clean_text_is_one_line_with_no_control_character(text):
    cleaned = clean(text)
    assert not {"Cc", "Cs", "Zl", "Zp"} & set(map(unicodedata.category, cleaned))
    assert clean(cleaned) == cleaned


def test_tidy_composes_accents_and_evens_out_spaces():
    assert tidy(" Mari\u0301a\t\u00a0 Luz\n") == "María Luz"


@pytest.mark.parametrize("typed", ["Fish Food", " FISH_FOOD ", "fish-föod", "ｆｉｓｈ\u200bfood"])
def test_fold_ignores_case_accents_and_spacing(typed):
    assert fold(typed) == "fishfood"


def test_a_quotation_is_safe_and_brief():
    assert quoted("a\x1bb") == '"ab"'
    assert quoted("x" * 10_000, 10) == '"xxxxxxx..."'


def test_lists_read_as_in_a_sentence():
    assert [listed("abc"[:n]) for n in (1, 2, 3)] == ["a", "a or b", "a, b or c"]


@pytest.mark.parametrize(("typed", "meant"), [("hey", "hay"), ("Mosue", "mouse"), ("cat", None)])
def test_a_misspelling_suggests_the_right_word(typed, meant):
    assert closest(typed, ["hay", "mouse", "cockatoo"]) == meant


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
def test_a_file_reads_the_same_however_it_was_saved(encoding, newline):
    text = 'title = "Marías “hø” til 5 €"\nstart_money = 50\n'
    assert decode_file(text.replace("\n", newline).encode(encoding)) == text


@pytest.mark.parametrize(
    "text",
    [
        "Æbler og hø på ÅEN, så ¿qué tal, niño? ¡Sí!",
        "Anna’s ‘best’ friends’ rent—pay it – £5, 5\xa0kr, 2–4, l’eau, cœur, m², Lego®, „så“",
    ],
)
def test_windows_1252_keeps_its_punctuation(text):
    assert decode_file(text.encode("cp1252")) == text


def test_bytes_in_no_known_encoding_are_refused():
    with pytest.raises(Malformed, match="Save it as UTF-8"):
        decode_file(b"\x81\x8d\x8f")
