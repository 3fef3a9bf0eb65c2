import pytest

from gleanery.text.compare import is_flag, is_placeholder, match_keys, same_value, value_key


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("June 29, 2010", "2010年6月29日"),
        ("2h 5min", "125 mins."),
        ("Amélie", "AMÉLIE"),
        (["Ana", "Bo"], ["bo", "ana"]),
        ("Ana", ["Ana"]),
        ("$1.5 million", "USD 1,500,000"),
        (None, []),
    ],
)
def test_spellings_of_one_value_agree(a, b):
    assert same_value(a, b)
    assert value_key(a) == value_key(b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("$5", "€5"),
        ("5 kg", "5 km"),
        ("12.99", "1299"),
        ("-5", "5"),
        (["Ana"], ["Ana", "Bo"]),
        ("Ana", None),
        ("+", "-"),
        ("A+", "A-"),
    ],
)
def test_different_values_differ(a, b):
    assert not same_value(a, b)
    assert value_key(a) != value_key(b)


@pytest.mark.parametrize(("a", "b"), [("$9,970", "9970"), ("1.320", "1320"), ("01/02/2024", "February 1, 2024")])
def test_a_vague_value_is_the_same_as_what_it_may_mean(a, b):
    assert same_value(a, b)
    assert same_value(b, a)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Nov 21, 1931 wide", "1931-11-21(美国)"),
        ("21 de noviembre de 1931", "1931"),
        ("approx. 125 min (cut)", "125"),
        ("$2.802 billion (2017 est.)", "2,802,000,000"),
        ("Ana Ruiz, Bo Lind", "Bo Lind (uncredited)"),
    ],
)
def test_texts_that_state_one_thing_share_a_key(a, b):
    assert set(match_keys(a)) & set(match_keys(b))


def test_missing_accents_may_be_a_spelling_but_are_voted_on():
    assert same_value("Peña", "Pena")
    assert value_key("Peña") != value_key("Pena")


def test_a_product_of_two_numbers_is_not_its_first_number():
    assert not set(match_keys("640 x 480")) & set(match_keys("640 x 360"))


def test_empty_answers_have_no_key():
    assert [match_keys(text) for text in ("Unknown", "N/A", "—", "未知", "Yes")] == [[]] * 5
    assert is_placeholder("n/a")
    assert is_flag("Sí")
    assert not is_placeholder("Nantes")
