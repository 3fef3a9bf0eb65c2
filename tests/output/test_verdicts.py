"""Which cells of the report get a dot, and where they sort."""

import pytest

from gleanery.output.report.magnitudes import magnitude
from gleanery.output.report.verdicts import Judge
from gleanery.results import Evidence, Row


@pytest.mark.parametrize(
    ("stated", "chosen", "expected"),
    [
        ("AMELIE!", "Amélie", "same"),
        ("8 March 1996", "1996-03-08", "same"),
        ("Mar 8, 1996 wide", "1996-03-08 (Norway)", "same"),
        ("1 h 38 min", "98 min", "same"),
        (["b", "a"], ["a", "b"], "same"),
        ("Joel Coen, Ethan Coen", ["Joel Coen", "Ethan Coen"], "same"),
        ("a", ["a", "b"], "part"),
        ("1996", "8 March 1996", "part"),
        ("$309.2 million", "US$ 309 208 309", "part"),
        (["a", "b"], "a", "more"),
        ("unknown", "Oslo", "silent"),
        ("奥斯陆", "Oslo", "script"),
        ("170分钟", "162 minutes", "differs"),
        ("9 March 1996", "8 March 1996", "differs"),
        ("$309.4 million", "US$ 309 208 309", "differs"),
        ("€5", "$5", "differs"),
        ("5 km", "5 kg", "differs"),
        ("A+", "A-", "differs"),
        (["a", "c"], ["a", "b"], "differs"),
        ("1.5", "15", "differs"),
        ("-5", "5", "differs"),
        ("won 2 lost 1", "won 1 lost 2", "differs"),
        ("★★", "★★★", "differs"),
        ("a", None, "differs"),
    ],
)
def test_disagreement_is_more_than_spelling(stated, chosen, expected):
    assert Judge().verdict("column", stated, chosen) == expected


@pytest.mark.parametrize(
    ("stated", "chosen", "expected"),
    [
        ("Heat (1995 film)", "Heat", "same"),
        ("盗火线 Heat", "Heat", "same"),
        ("Heat (1986)", "Heat (1995)", "alias"),
        ("Heat 2", "Heat", "alias"),
        ("Fuego contra fuego", "Heat", "alias"),
    ],
)
def test_another_name_is_shown(stated, chosen, expected):
    assert Judge(naming=["name"]).verdict("name", stated, chosen) == expected


def test_translations_are_learned_member_by_member():
    cells = [("Spain", "España")] * 6 + [("Norway", "Noruega")] * 4 + [("Spain", "Noruega"), ("Peru", "Chile")]
    # Two sites that use the same words disagree, however often they do.
    cells += [("Drama", "Comedy")] * 3 + [("Drama", "Drama"), ("Comedy", "Comedy")] * 3
    rows = [Row({}, 1, [Evidence("", {"c": a}, "en"), Evidence("", {"c": b}, "es")]) for a, b in cells]
    judge = Judge(rows)
    assert judge.verdict("c", ["Noruega", "España"], "Spain, Norway") == "translation"
    assert judge.verdict("c", "Spain", ["España", "Noruega"]) == "part"
    assert {judge.verdict("c", *pair) for pair in cells[10:13]} == {judge.verdict("d", *cells[0])} == {"differs"}


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("Oct 4, 2013 wide", "2013-10-04"),
        ("2012-11-22(中国)", "22 November 2012"),
        ("May 3, 1990 – June 4, 1991", "1990-05-03"),
        ("Norway: 3 May 1990", "1990-05-03"),
        ("USD 177.200.000 (en Estados Unidos)", "177200000"),
        ("$5–7 million", "5000000"),
        ("$5 - 7 million", "5000000"),
        ("103-106 min", "1 h 43 min"),
        ("1990–1995", "1990"),
    ],
)
def test_a_note_or_a_range_does_not_hide_the_value(text, plain):
    assert magnitude(text) == magnitude(plain) is not None
