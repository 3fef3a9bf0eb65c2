from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gleanery.text.column_types import Typed, typed
from gleanery.text.values import readings


@pytest.mark.parametrize(
    ("form", "spellings"),
    [
        ("2010-06-29", ["June 29, 2010", "29 de junio de 2010", "2010年6月29日", "2010-06-29", "29.06.2010"]),
        ("2010-06-29", ["Tuesday, 29th June 2010", "29 июня 2010 г.", "2010년 6월 29일", "6/29/2010", "29-Jun-2010"]),
        ("2010-05", ["May 2010", "mayo de 2010", "2010年5月", "май 2010"]),
        ("9970", ["$9,970", "9970", "9 970", "9.970,00 €", "US$ 9.970", "９９７０", "٩٬٩٧٠", "९९७०"]),
        ("7500 s", ["2h 5min", "125 mins.", "125分钟", "2 hr. 5 min.", "2h 5m", "2小时5分钟", "125\xa0minutos"]),
        ("36000000", ["$36 million", "US$ 36 milhões", "36.000.000 de dólares", "$36M", "3600万美元"]),
        ("622984000000 m²", ["622,984.0 km²", "622 984 sq km"]),
        ("1.8034 m", ["5 ft 11 in", "5'11\"", "180.34 cm"]),
        ("123456", ["1,23,456", "123'456"]),
        ("-0.5", ["-0,5", "−.5", "-0.500"]),
        ("12345678901234567890123456789012", ["12345678901234567890123456789012"]),
    ],
)
def test_spellings_of_one_value_have_one_form(form, spellings):
    assert {text: readings(text) for text in spellings} == {text: {form} for text in spellings}


def test_an_ambiguous_text_has_two_readings():
    assert readings("01/02/2024") == {"2024-01-02", "2024-02-01"}
    assert readings("1.320") == {"1.32", "1320"}


@pytest.mark.parametrize(
    "text",
    ["", "Fargo", "12 Monkeys", "May", "1.2.3", "31 February 2010", "2001: A Space Odyssey", "tt012", "10⁶", "1,2,3"],
)
def test_plain_text_has_no_reading(text):
    assert readings(text) == frozenset()


@pytest.mark.parametrize(
    ("texts", "column"),
    [
        (["1", "", "-20"], Typed("integer", [1, None, -20])),
        (["1.234", "5.5"], Typed("float", [1.234, 5.5])),
        (["1.234", "5,5"], Typed("float", [1234.0, 5.5])),
        (["1,234", "1,000,000"], Typed("integer", [1234, 1000000])),
        (["$9,970", "$1.5 million"], Typed("integer", [9970, 1500000], "$")),
        (["2h 5min", "90 minutes", "1 hour"], Typed("integer", [125, 90, 60], "min")),
        (["01/02/2024", "13/02/2024"], Typed("date", [date(2024, 2, 1), date(2024, 2, 13)])),
        (["June 29, 2010", "2011-01-02"], Typed("date", [date(2010, 6, 29), date(2011, 1, 2)])),
        (["۲۵\u200f/۳\u200f/۲۰۱۹"], Typed("date", [date(2019, 3, 25)])),
        (["٣٫٥", "๔๒"], Typed("float", [3.5, 42.0])),
        (["4 May 1929 (age 97)"], Typed("date", [date(1929, 5, 4)])),
        (["312 (2020 census)[4]", "77*"], Typed("integer", [312, 77])),
        (["3,400 km² (1,313 sq mi)", "52 km2"], Typed("integer", [3400, 52], "km2")),
        (["180 cm / 5 ft 11 in", "165 cm", "6 ft (183 cm)"], Typed("integer", [180, 165, 183], "cm")),
        (["12.50", "3.99", "7"], Typed("float", [12.5, 3.99, 7.0])),
    ],
)
def test_a_clear_column_is_typed(texts, column):
    assert typed(texts) == column


@pytest.mark.parametrize(
    "texts",
    [
        [],
        [""],
        ["01", "2"],
        ["+240", "+33"],
        ["12345678901234567890"],
        ["1.234", "5"],
        ["1.234", "5,5", "6.5"],
        ["01/02/2024"],
        ["6/29/10"],
        ["June 2010", "June 29, 2010"],
        ["5", "June 29, 2010"],
        ["5 kg", "5 km"],
        ["5 kg", "5"],
        ["$5", "€5"],
        ["5", "unknown"],
        ["2.9", "2.10"],
        ["5 (million)", "7"],
        ["5 (in thousands)"],
        ["12 (kg)", "12 (lb)"],
        ["$9 (per month)", "$90 (per year)"],
        ["480 (BC)"],
        ["(5)"],
        ["90 min / 120 min"],
        ["4G", "5G"],
        ["1980s", "1990s"],
        ["10²"],
    ],
)
def test_a_column_that_is_ambiguous_or_would_lose_something_stays_text(texts):
    assert typed(texts) is None


def test_a_version_is_no_number():
    assert typed(["3.10", "3.11"], "Firmware version") is None


def test_the_rest_of_the_table_vouches_for_thousands_and_never_for_three_decimals():
    assert typed(["4,500"], decimal_mark=lambda: ".") == Typed("integer", [4500])
    assert typed(["4.500"], decimal_mark=lambda: ".") is None


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("0123456789٣²½.,-/ $'hmin年月日May", max_size=14))
def test_a_text_that_can_be_typed_has_a_reading(text):
    assert readings(text) or typed([text]) is None
