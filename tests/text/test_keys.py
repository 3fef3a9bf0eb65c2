import pytest

from gleanery.text.keys import NEAR, exact_key, likeness, numerals, same, typed_key


@pytest.mark.parametrize(
    ("one", "other"),
    [("A+", "A-"), ("A", "A-"), ("K", "K++"), ("C", "C#"), ("Mark 15", "Mark -15"), ("12.99", "1,299"), ("10⁶", "106")],
)
def test_signs_tell_values_apart(one, other):
    assert exact_key(one) != exact_key(other)
    assert typed_key(one) != typed_key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [("J.D. Lowe", "jd  lowe"), ("Widow’s Tooth", "Widows tooth"), ("F-16", "F16"), ("29 m²", "29m2"), ("7,5", "7.5")],
)
def test_case_spacing_and_idle_punctuation_do_not(one, other):
    assert exact_key(one) == exact_key(other)


def test_accents_count_only_in_the_exact_key():
    assert exact_key("Peña") != exact_key("Pena")
    assert typed_key("Peña") == typed_key("Pena")


def test_a_text_of_signs_is_its_own_key():
    assert exact_key("★★") != exact_key("★★★")


def test_spellings_of_a_date_are_the_same():
    assert same("4 May 1929", "1929-05-04")


def test_likeness_ignores_the_order_of_words_and_not_digits():
    assert likeness("Brandt, Ada", "Ada Brandt") >= NEAR
    assert likeness("Harbour Phone 14", "Harbour Phone 15") == 0
    assert likeness("Edward of Norra VII", "Edward of Norra VIII") == 0


def test_numerals_of_any_kind():
    assert numerals("Part XIV, ٣ of 20: MIX, X-ray, Vivid") == [14, 3, 20]
