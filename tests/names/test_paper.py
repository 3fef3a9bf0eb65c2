"""The published method: four cues, three parsers, the post-filters, initializers and the preset."""

import pytest

from gleanery.errors import UsageError
from gleanery.miners.names import initializers
from gleanery.miners.names.question import Question, targets
from gleanery.results import Query

THREE = {"Orlen", "Tavira", "Melk"}
ITEMS = "<ul><li>Orlen<li>Tavira<li>Melk</ul>"
both_methods = pytest.mark.parametrize("method", ["paper", "default"])


@both_methods
@pytest.mark.parametrize(
    "body",
    [
        "<p>It is fed by rivers such as the Orlen, Tavira and Melk, which freeze.",
        "<p>We saw such rivers as <a href=o>Orlen</a>, <b>Tavira</b>, or Melk.",
        "<p>Boats use the following rivers: Orlen, Tavira and Melk.",
        f"<p>Here is a list of rivers:{ITEMS}",
        "<p>Boats use the following rivers:<br>1. Orlen<br>2. Tavira - in summer<br>3. Melk, at times",
        "<p>This is a list of rivers.<table><tr><td>Orlen<td>12<tr><td>Tavira<td>40<tr><td>Melk<td>7</table>",
    ],
)
def test_each_cue_and_parser(names, body, method):
    assert names(body, "rivers", method=method) == THREE


def test_the_paper_has_only_its_four_cues(names):
    assert not names(f"<p>Rivers, including Orlen and Melk.<h2>Rivers</h2>{ITEMS}", "rivers", method="paper")


def test_a_list_must_be_within_four_lines(names):
    assert not names(f"<p>Here is a list of rivers.{'<p>Some more words.' * 4}{ITEMS}", "rivers", method="paper")
    assert names(f"<p>Here is a list of rivers.{'<p>Some more words.' * 3}{ITEMS}", "rivers", method="paper") == THREE


def test_post_filters(names):
    items = ["The Orlen", "TAVIRA", "* Melk in spate", "Click Here", "Water", "me@Host", "Aa Bb Cc Dd Ee Ff"]
    assert names("<p>A list of rivers:<ul><li>" + "<li>".join(items), "rivers", method="paper") == THREE


@both_methods
def test_an_anchor_leads_to_the_list_on_its_page(find, method):
    pages = {
        "https://a.example/x/": "<p>See our <a href='../all#top'>list of rivers in Ruritania</a>.",
        "https://a.example/all": f"<h1>Waters</h1>{ITEMS}",
    }
    found = find(pages, "rivers", method=method)
    assert {row.values["name"] for row in found.rows} == THREE
    (evidence,) = found.rows[0].evidence
    assert (evidence.url, evidence.pattern, evidence.differentia) == (
        "https://a.example/all",
        "list of/anchor",
        "in Ruritania",
    )
    assert not [query for query in found.queries if query.url]


def test_an_anchor_to_a_missing_page_becomes_a_query(find):
    found = find({"https://a.example/x/": "<p><a href='all'>List of rivers</a>"}, "rivers")
    assert found.queries[4:] == [Query(url="https://a.example/x/all")]


@pytest.mark.parametrize(
    ("sentence", "introduces"),
    [
        ("Here is a list of companies in Latvia.", True),
        ("The following is a partial list of the largest companies.", True),
        ("A list of companies that trade here is given below.", True),
        ("We thank the following companies.", True),
        ("The following are companies that we own:", True),
        ("Ask the long list of companies who have failed in Japan.", False),
        ("It was ninth on a list of companies by revenue.", False),
        ("A list of companies was sent to the minister.", False),
        ("It left the market, following companies that had gone before.", False),
    ],
)
def test_the_initializer_filter(sentence, introduces):
    start = sentence.index("companies")
    assert initializers.introduces(initializers.phrase(sentence, start, start + 9), sentence) == introduces


@both_methods
def test_a_cue_that_introduces_nothing_brings_nothing(names, method):
    assert not names(f"<p>Ask the long list of companies who have failed.{ITEMS}", "companies", method=method)


@both_methods
def test_the_differentia_is_kept_and_can_be_asked_for(find, names, method):
    pages = [
        "<p>This is a list of universities in Vietnam.<ul><li>Lam Son University<li>Song Da University</ul>",
        "<p>This is a list of private universities in Peru.<ul><li>Andina University<li>Rimac University</ul>",
        "<ul><li>Lam Son University<li>Song Da University<li>Andina University</ul>",
    ]
    rows = find(pages, "universities", method=method).rows
    assert {row.values["name"]: row.evidence[0].differentia for row in rows} == {
        "Lam Son University": "in Vietnam",
        "Song Da University": "in Vietnam",
        "Andina University": "private in Peru",
        "Rimac University": "private in Peru",
    }
    assert names(pages, "universities in Vietnam", method=method) == {"Lam Son University", "Song Da University"}


def test_the_preset_gives_type_class_and_the_yield_figures(find):
    pages = [
        f"<p>It has rivers such as Orlen and Melk.<p>A list of rivers:{ITEMS}",
        "<p>We met film directors such as Jane Roe, and car makers such as ZMW.",
    ]
    found = find(pages, preset=True, method="paper")
    assert found.columns == ["name", "type", "class"]
    assert {tuple(row.values.values()) for row in found.rows} == {
        *((name, "rivers", "location") for name in THREE),
        ("Jane Roe", "film directors", "person"),
        ("ZMW", "car makers", "organisation"),
    }
    (figures,) = (line for line in found.summary if line.startswith('"list of"'))
    assert figures == (
        f'"list of": 3 candidates (enumerations 0, lists 3, anchors 0); productivity {3e6 / len(pages[0]):,.1f} a MB;'
        " enumerations to lists 0.00; redundancy 1.00."
    )
    assert len(targets(Question(preset=True))) == 34


def test_the_preset_runs_with_the_default_method_too(find):
    (row,) = find("<p>We met singers, including Jane Roe.", preset=True).rows
    assert row.values == {"name": "Jane Roe", "type": "singers", "class": "person"}


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        (Question(), "give a type"),
        (Question("  ?"), "needs a letter"),
        (Question("rivers", preset=True), "its own types"),
        (Question("rivers", ("Melk",), "paper"), "no examples"),
    ],
)
def test_a_senseless_question_is_refused(question, cause):
    with pytest.raises(UsageError, match=cause):
        targets(question)
