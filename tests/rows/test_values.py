import pytest
from bridges import BRIDGES, PAIRS, details, listing, page, slug, table

SOME = [PAIRS[1], PAIRS[4], PAIRS[9]]
FACT = "<h1>{name}</h1><dl><dt>Town<dd>{town}<dt>Fact<dd>{fact}<dt>Opened<dd>{year}</dl>"


def with_fact(fact):
    return details("a.example", lambda b: FACT.format(fact=fact(b), **b._asdict()))


def test_examples_as_a_person_types_them(ask):
    pages = details("a.example", lambda b: f"<h1>{b.name.replace(' ', '&nbsp;')}’s End</h1><p>By <b>{b.engineer}</b>")
    typed = [
        ("cinder  arch's end", "INES MULLER"),
        ("Juniper Bow's End", "ines\xa0muller"),
        ("Ember Gates End", "greta lindqvist"),
    ]
    assert table(ask(pages, "name engineer", typed)) == {(f"{name}’s End", engineer) for name, engineer in PAIRS}


@pytest.mark.parametrize(
    ("shown", "typed"),
    [
        ("March 14, {year}", "{year}-03-14"),
        ("14 de marzo de {year}", "14 March {year}"),
        ("${year},500", "{year}500"),
        ("{year},50 €", "{year}.50"),
    ],
)
def test_dates_and_numbers_match_in_any_spelling_and_come_out_as_the_page_has_them(ask, shown, typed):
    shown = shown.replace("{year},500", "{short},500")
    typed = typed.replace("{year}500", "{short}500")

    def spell(form, bridge):
        return form.format(year=bridge.year, short=bridge.year[1:].lstrip("0"))

    found = ask(with_fact(lambda b: spell(shown, b)), "name fact", [(b.name, spell(typed, b)) for b in BRIDGES[:3]])
    assert table(found) == {(b.name, spell(shown, b)) for b in BRIDGES}


def test_nothing_is_retyped(ask):
    facts = dict(zip(BRIDGES, ["1.320,00", "01", "12345678901234567890", "007", "600,00"] * 4, strict=True))
    wanted = [(b.name, fact) for b, fact in facts.items()]
    assert table(ask(with_fact(facts.get), "name fact", wanted[:3])) == set(wanted)


@pytest.mark.parametrize("with_year", [True, False])
def test_output_has_the_granularity_of_the_examples(ask, with_year):
    pages = details("a.example", "<h1>{name} <span>({year})</span></h1><p>Engineer: {engineer}")
    wanted = [(f"{b.name} ({b.year})" if with_year else b.name, b.engineer) for b in BRIDGES]
    assert table(ask(pages, "name engineer", wanted[:3])) == set(wanted)


def test_a_value_over_several_nodes(ask):
    wanted = [(b.name, f"{b.year} Mill Road {b.town} AB{b.year}") for b in BRIDGES]
    pages = with_fact(lambda b: f"<b>{b.year}</b> Mill Road<br><span>{b.town}</span> <span>AB{b.year}</span>")
    assert table(ask(pages, "name address", wanted[:3])) == set(wanted)


def test_a_long_value(ask):
    wanted = [
        (b.name, f"It opened in {b.year}. " + "People cross it, and boats pass under it. " * 8 + "Go.") for b in BRIDGES
    ]
    texts = dict(wanted)
    assert table(ask(with_fact(lambda b: texts[b.name]), "name story", wanted[:3])) == set(wanted)


LISTED = {
    "links": lambda names: ", ".join(f"<a href=/e>{name}</a>" for name in names),
    "links and": lambda names: " and ".join(f"<a href=/e>{name}</a> (lead)" for name in names),
    "slashes": " / ".join,
    "commas": ", ".join,
    "lines": "<br>".join,
    "items": lambda names: "<ul>" + "".join(f"<li>{name}" for name in names) + "</ul>",
    "definitions": "<dd>".join,
    "spans": lambda names: "".join(f"<span class=who>{name}</span>" for name in names),
}


@pytest.mark.parametrize("markup", LISTED.values(), ids=LISTED)
@pytest.mark.parametrize("shown", [True, False], ids=["in the examples", "not in the examples"])
def test_a_cell_holds_all_of_its_members(ask, markup, shown):
    teams = {b.name: (b.engineer, "Lena Voss") if n % 3 == 0 else (b.engineer,) for n, b in enumerate(BRIDGES)}
    examples = [(b.name, "; ".join(teams[b.name])) for b in (BRIDGES[1:4] if shown else BRIDGES[1:3])]
    found = ask(with_fact(lambda b: markup(teams[b.name])), "name engineers", examples)
    assert table(found) == {(name, team if team[1:] else team[0]) for name, team in teams.items()}


def test_a_comma_inside_a_value_does_not_split_it(ask):
    facts = {b.name: f"{b.town}ford" for b in BRIDGES} | {
        BRIDGES[8].name: "Warwick, R.I.",
        BRIDGES[9].name: "Salt and Pepper",
    }
    assert table(ask(with_fact(lambda b: facts[b.name]), "name place", list(facts.items())[:3])) == set(facts.items())


def test_what_every_example_leaves_out_stays_out(ask):
    pages = with_fact(lambda b: f"<a href=/t>{b.town}</a>, <a href=/c>Wessex</a>")
    wanted = [(b.name, b.town) for b in BRIDGES]
    assert table(ask(pages, "name place", wanted[:3])) == set(wanted)


@pytest.mark.parametrize("origin", ["https://a.example", ""], ids=["whole", "as written"])
def test_addresses_of_links_and_images(ask, origin):
    def item(b):
        return f"<li><img src='/i/{b.year}.jpg'><a href='/b/{slug(b.name)}'>{b.name}</a> <a href=/t>{b.town}</a>"

    wanted = [(b.name, f"{origin}/b/{slug(b.name)}", f"{origin}/i/{b.year}.jpg") for b in BRIDGES]
    assert table(ask(listing("a.example", item, "<ul>{}</ul>"), "name link photo", wanted[3:6])) == set(wanted)


@pytest.mark.parametrize("same", [1, 3], ids=["in one example", "in all"])
def test_one_string_in_two_columns(ask, same):
    builders = {b.name: b.engineer if n < same else "Lena Voss" for n, b in enumerate(BRIDGES)}
    pages = details(
        "a.example", lambda b: f"<h1>{b.name}</h1><p><b>Builder:</b> {builders[b.name]}<p><b>Engineer:</b> {b.engineer}"
    )
    wanted = [(b.name, b.engineer, builders[b.name]) for b in BRIDGES]
    assert table(ask(pages, "name engineer builder", wanted[:3])) == set(wanted)


def test_a_value_pattern_picks_the_value_out(ask):
    pages = with_fact(lambda b: f"about {b.length}" if b is BRIDGES[7] else b.length)
    wanted = [(b.name, b.length) for b in BRIDGES]
    assert table(ask(pages, "name length", wanted[:3], value_patterns={"length": r"\d+ m"})) == set(wanted)


def test_examples_of_one_word_do_not_cut_longer_names_short(ask):
    towns = {b.name: b.town if n < 9 else f"Upper {b.town}" for n, b in enumerate(BRIDGES)}
    pages = details("a.example", lambda b: f"<h1>{b.name}</h1><p>Nearest town {towns[b.name]} {b.year[2:]} km")
    assert table(ask(pages, "name town", list(towns.items())[:3])) == set(towns.items())


def test_the_heading_tells_two_small_numbers_apart(ask):
    spans = {b.name: (str(n % 4 + 1), str(n % 3 + 1)) for n, b in enumerate(BRIDGES)}
    pages = {
        f"https://a.example/{slug(name)}": page(
            f"<h1>{name}, {arches} arches</h1><h2>{name}</h2><p><b class=a>{lanes}</b><p><i class=b>{arches}</i>"
        )
        for name, (arches, lanes) in spans.items()
    }
    found = ask(pages, "name arches", [(BRIDGES[0].name, "1")])
    assert table(found) == {(name, arches) for name, (arches, _) in spans.items()}
