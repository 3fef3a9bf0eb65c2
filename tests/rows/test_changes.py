"""Saved patterns on pages that have changed: the right values, or an empty column and exit code 3."""

import csv
import re

import pytest
from bridges import BRIDGES, details, listing, page
from generated import ship
from typer.testing import CliRunner

import gleanery
from gleanery.cli import app

OLD, NEW = BRIDGES[:10], BRIDGES[10:]
NAME, ENGINEER, LENGTH = "<h3>{name}</h3>", "<p class=by>{engineer}</p>", "<p class=span>{length}</p>"
TOWN = "<p class=near>{town}, {year}</p>"
CARD = f"<div class=card>{NAME}{ENGINEER}{LENGTH}{TOWN}</div>"
BARE = "<li><b>{name}</b><p>{engineer}</p><p>{length}</p></li>"
ROW = "<tr><td>{name}<td>{engineer}<td>{length}<td>{year}"
HEAD = "<table><tr><th>Bridge<th>Engineer<th>Length<th>Opened{}</table>"
FACTS = "<h1>{name}</h1><dl><dt>Engineer<dd>{engineer}<dt>Length<dd>{length}<dt>Town<dd>{town}<dt>Opened<dd>{year}</dl>"
EXAMPLES = [{"bridge": b.name, "engineer": b.engineer, "length": b.length} for b in OLD[:3]]


def cards(template, bridges=NEW, around="<main>{}</main>"):
    return listing("a.example", template, around, bridges)


def pages(template, bridges=NEW):
    return details("a.example", template, bridges)


def expected(*empty):
    rows = ({"bridge": b.name, "engineer": b.engineer, "length": b.length} for b in NEW)
    return [row | dict.fromkeys(empty, "") for row in rows]


@pytest.fixture
def rerun(tmp_path):
    """Learns from some pages and applies to others. Gives the rows, the exit code and the warnings."""

    def run(before, after, job="rows", **question):
        old, new = (gleanery.Corpus(tmp_path / name, workers=1) for name in ("old", "new"))
        old.add(list(before.items()))
        new.add(list(after.items()))
        getattr(old, job)(**(question or {"examples": EXAMPLES}), save_patterns=tmp_path / "saved.json")
        words = ["apply", str(tmp_path / "saved.json"), str(new.path), "--workers", "1", "-o", str(tmp_path / "o.csv")]
        code = CliRunner().invoke(app, words).exit_code
        rows = csv.DictReader((tmp_path / "o.csv").read_text("utf-8-sig").splitlines())
        warnings = new.apply(tmp_path / "saved.json").warnings
        assert all(notice.site and notice.site in notice.line and notice.url in after for notice in warnings)
        return sorted(rows, key=lambda row: list(row.values())), code, {(n.kind, n.column) for n in warnings}

    return run


@pytest.mark.parametrize(
    "made", [lambda some: cards(CARD, some), lambda some: pages(FACTS, some)], ids=["list", "pages"]
)
def test_newer_pages_are_read_quietly(rerun, made):
    assert rerun(made(OLD), made(NEW)) == (expected(), 0, set())


@pytest.mark.parametrize(
    ("before", "after", "moved"),
    [
        (CARD, CARD.replace(LENGTH, "<p>Free to cross</p>" + LENGTH), []),
        (BARE, BARE.replace("<p>{length}", "<p>Free to cross</p><p>{length}"), ["length"]),
        (BARE, "<li><b>{name}</b><p>{length}</p><p>{engineer}</p></li>", ["engineer", "length"]),
        (CARD, CARD.replace("=by", "=x71").replace("=span", "=x98"), ["engineer", "length"]),
        (CARD, CARD.replace("=by", "=x").replace("=span", "=by").replace("=x", "=span"), ["engineer", "length"]),
        (CARD, CARD.replace("=card", "=k1").replace("=by", "=k2").replace("=span", "=k3"), ["engineer", "length"]),
        (CARD, f"<section><div class=card><div class=body>{NAME}{ENGINEER}{LENGTH}{TOWN}</div></div></section>", []),
    ],
    ids=["line added", "line added, no classes", "swapped", "renamed", "classes swapped", "all renamed", "wrapped"],
)
def test_a_field_that_is_recognisable_is_read(rerun, before, after, moved):
    rows, code, warnings = rerun(cards(before, OLD), cards(after))
    assert (rows, code) == (expected(), 0)
    assert {column for kind, column in warnings if kind == "field moved"} >= set(moved)
    assert {kind for kind, _ in warnings} <= {"field moved", "items moved"}


@pytest.mark.parametrize(
    ("row", "head"),
    [
        ("<tr><td>{name}<td>{town}<td>{engineer}<td>{length}<td>{year}", HEAD.replace("<th>Eng", "<th>Town<th>Eng")),
        ("<tr><td>{name}<td>{engineer}<td>{year}<td>{length}", HEAD.replace("Length<th>Opened", "Opened<th>Length")),
        (ROW, HEAD.replace("Length", "Overall span")),
    ],
    ids=["column added", "swapped", "header reworded"],
)
def test_a_table_that_has_changed(rerun, row, head):
    assert rerun(cards(ROW, OLD, HEAD), cards(row, NEW, head))[:2] == (expected(), 0)


@pytest.mark.parametrize(
    "after",
    [
        FACTS.replace("Engineer", "Designed by"),
        FACTS.replace("<dt>Length", "<dt>Toll<dd>None<dt>Length"),
        FACTS.replace("<dl>", "<section class=facts><dl>").replace("h1>", "h2>"),
    ],
    ids=["label reworded", "line added", "wrapped"],
)
def test_pages_about_one_thing_that_have_changed(rerun, after):
    assert rerun(pages(FACTS, OLD), pages(after))[:2] == (expected(), 0)


@pytest.mark.parametrize(
    ("before", "after", "lost"),
    [
        (cards(CARD, OLD), cards(CARD.replace(LENGTH, "")), "length"),
        (cards(CARD, OLD), cards(CARD.replace("{length}", "Ask us")), "length"),
        (cards(BARE, OLD), cards(BARE.replace("<p>{engineer}</p>", "")), "engineer"),
        (pages(FACTS, OLD), pages(FACTS.replace("<dt>Engineer<dd>{engineer}", "")), "engineer"),
    ],
    ids=["removed", "replaced", "its neighbour moves up", "removed from pages"],
)
def test_a_field_that_is_gone_is_left_empty(rerun, before, after, lost):
    rows, code, warnings = rerun(before, after)
    assert (rows, code) == (expected(lost), 3)
    assert ("field lost", lost) in warnings


def test_a_field_that_could_be_either_of_two_is_left_empty(rerun):
    def twice(bridge):
        other = f"<p class=b>{NEW[NEW.index(bridge) - 1].length}</p>"
        return CARD.replace("=span", "=a").replace(ENGINEER, ENGINEER + other).format(**bridge._asdict())

    rows, code, _ = rerun(cards(CARD, OLD), cards(twice))
    assert (rows, code) == (expected("length"), 3)


def test_a_site_with_no_such_items_gives_no_rows(rerun):
    closed = cards("<li><a href=/x>Notice {year}</a></li>", around="<h1>We have moved</h1><ul>{}</ul>")
    assert rerun(cards(CARD, OLD), closed) == ([], 3, {("site changed", "")})


def test_an_optional_field_may_be_absent_from_a_newer_page(rerun):
    def some(bridge):
        return (CARD if bridge in OLD[:4] else CARD.replace(LENGTH, "")).format(**bridge._asdict())

    rows, code, _ = rerun(cards(some, OLD), cards(some))
    assert (rows, code) == (expected("length"), 0)


def test_only_the_changed_site_of_a_family_is_mended(rerun):
    def hosts(one, other, some):
        return listing("de.shop.example", one, "<ul>{}</ul>", some[:5]) | listing(
            "fr.shop.example", other, "<ul>{}</ul>", some[5:]
        )

    swapped = "<li><b>{name}</b><p>{length}</p><p>{engineer}</p></li>"
    assert rerun(hosts(BARE, BARE, OLD), hosts(BARE, swapped, NEW))[:2] == (expected(), 0)


LABELLED = {"records": {"labels": ["Engineer", "Length", "Town"]}, "table": {"labels": ["Engineer", "Length", "Town"]}}


@pytest.mark.parametrize("job", LABELLED)
@pytest.mark.parametrize(
    ("after", "town", "code", "warnings"),
    [
        (FACTS, True, 0, set()),
        (FACTS.replace("<dt>Town", "<dt>Nearest place"), True, 0, {("field moved", "Town")}),
        (FACTS.replace("<dt>Town<dd>{town}", ""), False, 3, {("field lost", "Town")}),
        (FACTS.replace("{town}", "{year}"), False, 3, {("values unlike", "Town")}),
        (FACTS.replace("{town}", "See map"), False, 3, {("values unlike", "Town")}),
        (FACTS.replace("{town}", "{town}<dd>Free parking"), False, 3, {("values unlike", "Town")}),
    ],
    ids=["newer", "reworded", "removed", "other values", "one value", "line added"],
)
def test_labelled_columns_that_have_changed(rerun, job, after, town, code, warnings):
    found = rerun(pages(FACTS, OLD), pages(after), job, **LABELLED[job])
    facts = ({"name": b.name, "Engineer": b.engineer, "Length": b.length, "Opened": b.year} for b in NEW)
    assert found == ([row | {"Town": b.town * town} for row, b in zip(facts, NEW, strict=True)], code, warnings)


def test_a_table_keeps_what_an_unchanged_site_states(rerun):
    before = pages(FACTS, OLD) | details("b.example", FACTS, OLD)
    after = pages(FACTS.replace("{town}", "See map")) | details("b.example", FACTS, NEW)
    rows, code, _ = rerun(before, after, "table", **LABELLED["table"])
    assert ([row["Town"] for row in rows], code) == ([b.town for b in NEW], 3)


def test_a_pattern_file_holds_no_value_that_only_one_item_has(rerun, tmp_path):
    rerun(cards(CARD, OLD), cards(CARD))
    saved = (tmp_path / "saved.json").read_text("utf-8").casefold()
    assert "brandt" in saved and not any(re.search(rf"\b{b.name.split()[0].casefold()}\b", saved) for b in OLD)


def test_a_word_added_to_every_value_is_never_read_quietly(rerun):
    found, code, _ = rerun(cards(CARD, OLD), cards(CARD.replace("{engineer}", "Listed {engineer}")))
    assert (found, code) in [(expected(), 0), (expected("engineer"), 3)]


def test_a_rare_template_is_not_judged_on_the_usual_pages(rerun):
    usual = "<h1>{}</h1><dl><dt>Builder<dd>{}<dt>Yard number<dd>{}</dl>"
    rare = "<h1>{}</h1><p class=old>Laid down by <em>{}</em></p>"
    ships = [(name, facts[0]) for name, facts in map(ship, range(80))]
    site = {
        f"https://a.example/ship/{n}": page((rare if n < 4 else usual).format(*pair, n), pair[0])
        for n, pair in enumerate(ships)
    }
    examples = [{"ship": name, "builder": builder} for name, builder in ships[2:7]]
    rows, code, warnings = rerun(site, site, examples=examples)
    assert ([tuple(row.values()) for row in rows], code, warnings) == (sorted(ships), 0, set())
