"""Examples from one site read the sites of that kind that share no row with it."""

import json

import pytest
from bridges import BRIDGES, details, listing, page, table

HOME, AWAY = BRIDGES[:10], BRIDGES[10:]
COLUMNS = "name engineer length"
FACTS = "<h1>{name}</h1><dl><dt>Engineer<dd>{engineer}<dt>Opened<dd>{year}<dt>Length<dd>{length}<dt>Town<dd>{town}</dl>"
OTHER = (
    "<div class=head><h1>{name}</h1></div><table><tr><th>Town<td>{town}<tr><th>Total length<td>{length}"
    "<tr><th>Chief engineer<td>{engineer}<tr><th>Opened<td>{year}</table>"
)


def rows(bridges):
    return [(b.name, b.engineer, b.length) for b in bridges]


def with_home(pages):
    return details("a.example", FACTS, HOME) | pages


def test_a_site_with_other_markup_joins_with_less_confidence(ask):
    found = ask(with_home(details("b.example", OTHER, AWAY)), COLUMNS, rows(HOME[:3]))
    assert table(found) == set(rows(BRIDGES))
    of_site = {
        site: [r.confidence for r in found.rows if r.evidence[0].site == site] for site in ("a.example", "b.example")
    }
    assert max(of_site["b.example"]) < sum(of_site["a.example"]) / len(HOME)
    assert any(line.startswith("Joined by likeness") and "b.example" in line for line in found.summary)


def test_an_option_turns_it_off(ask):
    found = ask(with_home(details("b.example", OTHER, AWAY)), COLUMNS, rows(HOME[:3]), alike=False)
    assert table(found) == set(rows(HOME))


def test_a_field_that_the_site_lacks_is_null(ask):
    lacking = OTHER.replace("<tr><th>Total length<td>{length}", "")
    found = ask(with_home(details("b.example", lacking, AWAY)), COLUMNS, rows(HOME[:3]))
    assert table(found) == {*rows(HOME), *((b.name, b.engineer, None) for b in AWAY)}


def test_a_list_joins_a_list(ask):
    home = "<li class=bridge><h3>{name}</h3><p>Engineer: {engineer}</p><p>Length: {length}</p></li>"
    header = "<table><tr><th>Length<th>Name<th>Engineer{}</table>"
    pages = listing("a.example", home, "<ul>{}</ul>", HOME)
    pages |= listing("b.example", "<tr><td>{length}<td>{name}<td>{engineer}", header, AWAY)
    assert table(ask(pages, COLUMNS, rows(HOME[:3]))) == set(rows(BRIDGES))


def test_another_kind_of_thing_stays_out(ask):
    def soup(b):
        return f"<h1>Soup {b.year}</h1><dl><dt>Serves<dd>{len(b.name)}<dt>Cooking time<dd>{len(b.town)} minutes</dl>"

    assert table(ask(with_home(details("b.example", soup, AWAY)), COLUMNS, rows(HOME[:3]))) == set(rows(HOME))


@pytest.mark.parametrize("strangers", [0, 40])
def test_sites_of_one_page_join_through_what_they_declare(ask, strangers):
    def lone(n, b):
        data = {
            "@type": "Bridge",
            "name": b.name,
            "architect": {"@type": "Person", "name": b.engineer},
            "span": b.length,
        }
        body = f"<h1>{b.name}</h1><div class=own{n}><p>By {b.engineer}</p><p>{b.length}</p></div>" if n < 3 else "<p>Hi"
        return page(f"{body}<script type=application/ld+json>{json.dumps(data)}</script>", f"{b.name} | Site {n}")

    pages = {f"https://site{'x' * n}.example/": lone(n, b) for n, b in enumerate(BRIDGES)}
    pages |= {f"https://a{'y' * n}.example/": page(f"<h1>Diary {n}</h1><p>It rained.</p>") for n in range(strangers)}
    assert table(ask(pages, COLUMNS, rows(BRIDGES[:3]))) == set(rows(BRIDGES))


def test_a_heading_with_a_dash_is_the_whole_name(ask):
    away = [b._replace(name=f"{b.name} - North Span") if n % 2 else b for n, b in enumerate(AWAY)]
    found = ask(with_home(details("b.example", OTHER, away)), COLUMNS, rows(HOME[:3]))
    assert table(found) == set(rows([*HOME, *away]))
