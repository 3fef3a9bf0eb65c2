"""With no examples, `rows` gives the table that the pages are about."""

import pytest
from bridges import BRIDGES, details, listing, page, slug, table

from gleanery.errors import UsageError

CARD = "<li class=card><h3><a href=/b/{slug}>{name}</a></h3><span class=engineer>{engineer}</span>{more}</li>"


def cards(more, bridges=BRIDGES):
    def card(b):
        return CARD.format(slug=slug(b.name), more=more.format(**b._asdict()), **b._asdict())

    return listing("a.example", card, "<ul>{}</ul>", bridges)


def unaided(ask, pages, **options):
    return ask(pages, "", [], **options)


def test_cards_give_named_columns_in_the_pages_order(ask):
    found = unaided(ask, cards("<p><b>Town:</b> {town}</p><button>Save</button><span class=kind>Bridge</span>"))
    assert found.columns == ["name", "link", "engineer", "Town"]
    assert table(found) == {(b.name, f"https://a.example/b/{slug(b.name)}", b.engineer, b.town) for b in BRIDGES}


def test_a_table_has_its_headers(ask):
    pages = listing(
        "a.example", "<tr><td>{name}<td>{year}<td>{town}", "<table><tr><th>Bridge<th>Opened<th>Town{}</table>"
    )
    found = unaided(ask, pages)
    assert found.columns == ["Bridge", "Opened", "Town"]
    assert table(found) == {(b.name, b.year, b.town) for b in BRIDGES}


@pytest.mark.parametrize(
    "more",
    [
        "<p>{year} · {town}</p>",
        "<p>{year}<br>{town}</p>",
        "<p><span class=opened>{year}</span> {town}</p>",
        "<p>{year} ({town})</p>",
    ],
)
def test_each_value_of_a_line_is_a_column(ask, more):
    assert {frozenset(row[3:]) for row in table(unaided(ask, cards(more)))} == {
        frozenset((b.year, b.town)) for b in BRIDGES
    }


def test_the_words_beside_numbers_name_them(ask):
    found = unaided(ask, cards("<p>{year} votes, {length} span</p>"))
    assert found.columns[3:] == ["votes", "span"]
    assert {row[3:] for row in table(found)} == {(b.year, b.length) for b in BRIDGES}


def test_an_emphasised_word_stays_in_its_text(ask):
    found = unaided(ask, cards("<p>{town} has a <b class=hit>bridge</b> of {length}</p>"))
    assert {row[3:] for row in table(found)} == {(f"{b.town} has a bridge of {b.length}",) for b in BRIDGES}


def test_a_list_goes_on_across_pages(ask):
    pages = {f"https://a.example/{n}": html for n in range(2) for html in cards("", BRIDGES[n::2]).values()}
    assert {row[0] for row in table(unaided(ask, pages))} == {b.name for b in BRIDGES}


def test_pages_about_one_thing_each_give_a_row(ask):
    facts = "<dl><dt>Engineer<dd>{engineer}<dt>Opened<dd>{year}<dt>Town<dd>{town}</dl>"
    found = unaided(ask, details("a.example", "<h1>{name}</h1>" + facts))
    assert found.columns == ["name", "Engineer", "Opened", "Town"]
    assert table(found) == {(b.name, b.engineer, b.year, b.town) for b in BRIDGES}


def test_the_summary_offers_the_other_tables(ask):
    tolls = "".join(f"<tr><td>{kind}<td>${n}.50" for n, kind in enumerate(["Bicycle", "Car", "Lorry", "Coach"], 1))
    [html] = cards("").values()
    pages = {"https://a.example/": html.replace("</ul>", f"</ul><table><tr><th>Vehicle<th>Toll{tolls}</table>")}
    assert any("2: 4 rows, 2 columns" in line and "Bicycle" in line for line in unaided(ask, pages).summary)
    assert ("Lorry", "$3.50") in table(unaided(ask, pages, pick=2))
    with pytest.raises(UsageError, match="--pick takes 1 to 2"):
        unaided(ask, pages, pick=9)


def test_the_result_works_as_examples(ask):
    pages = cards("<p><b>Town:</b> {town}</p>")
    trimmed = [(row.values["name"], row.values["Town"]) for row in unaided(ask, pages).rows[:3]]
    assert table(ask(pages, "bridge place", trimmed)) == {(b.name, b.town) for b in BRIDGES}


def test_prose_has_no_table(ask):
    found = unaided(ask, {"https://a.example/": page("<p>Nothing repeats here.</p>")})
    assert len(found.rows) <= 1


def test_a_long_menu_is_not_the_table(ask):
    menu = "".join(
        f"<li><a href=/{a}{b}>Bridges of {a}</a> <a href=/{b}>Tours of {b}</a>" for a in "ABCDEFGH" for b in "STUVWXYZ"
    )
    [html] = cards("").values()
    found = unaided(ask, {"https://a.example/": html.replace("<ul>", f"<ol>{menu}</ol><ul>")})
    assert {row[0] for row in table(found)} == {b.name for b in BRIDGES}


def test_a_list_that_is_hidden_until_a_script_runs(ask):
    [html] = cards("").values()
    found = unaided(ask, {"https://a.example/": html.replace("<ul>", "<ul style='visibility: hidden'>")})
    assert {row[0] for row in table(found)} == {b.name for b in BRIDGES}
