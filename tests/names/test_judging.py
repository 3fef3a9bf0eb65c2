"""Whole lists, independent support, the paper's four kinds of error, examples and corrections."""

import pytest


def items(*names):
    return "<ul><li>" + "<li>".join(names) + "</ul>"


RIVERS = ("Orlen", "Tavira", "Melk", "Sarn")
CUED = f"<h1>List of rivers</h1>{items(*RIVERS)}"
PEOPLE = (
    "Jane Roe",
    "Omar Vance",
    "Ilse Brandt",
    "Tomas Reyl",
    "Mina Okafor",
    "Pavel Dorn",
    "Lucia Ferro",
    "Anil Sethi",
)


def confidences(found):
    return {row.values["name"]: row.confidence for row in found.rows}


def test_a_trusted_list_brings_in_those_that_overlap_it(find):
    found = find([CUED, items(*RIVERS, "Ebrach"), items("Orlen", "Zenda", "Hentz", "Sapt", "Tarlen")], "rivers")
    assert set(confidences(found)) == {*RIVERS, "Ebrach"}
    assert found.growth == [4, 5]
    assert [pattern.id for pattern in found.patterns] == ["list of/list", "overlap/list"]


@pytest.mark.parametrize("frame", ["<nav>{}</nav>", "<h2>See also</h2>{}", "<h2>References</h2>{}"])
def test_asides_bring_nothing_by_overlap(names, frame):
    assert names([CUED, frame.format(items(*RIVERS, "Ebrach"))], "rivers") == set(RIVERS)


def test_a_list_in_the_frame_of_every_page_is_a_menu(names):
    menu = f"<div><h5>Rivers</h5>{items('Zenda', 'Hentz', 'Sapt', 'Tarlen', 'Strelsau')}</div>"
    pages = {f"https://a.example/{n}": f"<p>Page {n}.</p>{menu}" for n in range(20)}
    assert names({**pages, "https://b.example/": CUED}, "rivers") == set(RIVERS)


def test_overlap_picks_the_part_of_an_item(names):
    towns = ("Zenda", "Hentz", "Sapt", "Tarlen", "Strelsau")
    pairs = (f"{town}: {river}" for town, river in zip(towns, (*RIVERS, "Ebrach"), strict=True))
    assert names([CUED, f"<h2>Rivers</h2>{items(*pairs)}"], "rivers") == {*RIVERS, "Ebrach"}


def test_the_pages_of_a_site_are_a_list(names):
    pages = {f"https://a.example/{name}": f"<title>{name} - Atlas</title><p>Wet." for name in (*RIVERS, "Ebrach")}
    assert names({**pages, "https://b.example/": CUED}, "rivers") == {*RIVERS, "Ebrach"}


def test_confidence_grows_with_independent_pages_and_not_with_copies(find):
    page = "<p>It has rivers such as Orlen and Melk."
    alone = confidences(find(page, "rivers"))
    copies = find([page, page + "<p>Mirrored.", "<p>Ad.</p>" + page], "rivers")
    assert confidences(copies) == pytest.approx(alone, abs=0.01)
    assert len(copies.rows[0].evidence) == 3
    assert confidences(find([page, "<p>Rivers include Melk and Sarn."], "rivers"))["Melk"] > alone["Melk"] + 0.1


def test_a_cue_shared_with_another_type_needs_more_support(names):
    shared = "<p>His clients are stars and athletes such as Jane Roe and Omar Vance."
    assert not names(shared, "athletes")
    assert names([shared, "<p>We train athletes, including Omar Vance."], "athletes") == {"Omar Vance"}


def test_another_sense_of_the_type_is_left_out(names):
    pages = [
        f"<h2>Actors</h2>{items(*PEOPLE)}",
        f"<p>It starred actors such as {', '.join(PEOPLE[2:])}.",
        f"<p>The engine has the following actors:{items('WaspSwarm', 'TriggerLight', 'PathNode')}",
    ]
    assert names(pages, "actors") == set(PEOPLE)


def test_a_surname_joins_the_one_full_name_that_has_it(find):
    pages = [f"<h2>Authors</h2>{items(*PEOPLE, 'Karl Brandt')}", "<p>Read such authors as Okafor and Brandt."]
    spellings = {row.values["name"]: {e.values["name"] for e in row.evidence} for row in find(pages, "authors").rows}
    assert spellings["Mina Okafor"] == {"Mina Okafor", "Okafor"}
    assert spellings["Ilse Brandt"] == {"Ilse Brandt"}
    assert "Okafor" not in spellings


def test_titles_and_debris_are_cut(names):
    body = items(
        "Director Jane Roe", "Dr. Omar Vance*", "3. Ilse Brandt [1]", "Tomas Reyl", "Mina Okafor", "Total", "x=1"
    )
    assert names(f"<h2>Authors</h2>{body}", "authors") == set(PEOPLE[:5])


@pytest.mark.parametrize(
    "pages",
    [
        ["<p>Visit countries such as Cuba, Trinidad and Tobago, and Peru."],
        ["<p>Visit countries such as Cuba, Peru and <a href=t>Trinidad and Tobago</a>."],
        ["<p>Visit countries such as Cuba, Peru and Trinidad and Tobago.", "<h1>Trinidad and Tobago</h1>"],
        [f"<h2>Countries</h2>{items('Cuba', 'Trinidad and Tobago', 'Peru')}"],
    ],
)
def test_a_name_with_and_stays_whole(names, pages):
    assert names(pages, "countries") == {"Cuba", "Trinidad and Tobago", "Peru"}


def test_a_name_with_of_stays_whole(names):
    page = "<p>She taught at universities such as the University of Oslo and St. Olaf University."
    assert names(page, "universities") == {"University of Oslo", "St. Olaf University"}


def test_spellings_merge_and_evidence_keeps_each(find):
    pages = [
        f"<p>{n} rivers such as {name}." for n, name in enumerate(("the Órlen", "ORLEN", "Orlen River", "River Orlen"))
    ]
    (row,) = find(pages, "rivers").rows
    assert {evidence.values["name"] for evidence in row.evidence} == {"Órlen", "ORLEN", "Orlen River", "River Orlen"}


def test_examples_grow_without_a_type(find):
    pages = [items(*RIVERS), "<p>We swam the Melk, Orlen, Tavira and Ebrach.", items("Zenda", "Hentz", "Orlen", "Sapt")]
    found = find(pages, like=("orlen", "Melk", "Nowhere"), min_confidence=0.4)
    assert set(confidences(found)) == {*RIVERS, "Ebrach"}
    assert {row.values["name"] for row in found.rows[:2]} == {"Orlen", "Melk"}
    assert 'The example "Nowhere" is in no list that was read.' in found.summary


def test_one_example_is_enough(names):
    assert names([items(*RIVERS), items("Zenda", "Hentz")], like=("Melk",)) == set(RIVERS)


def test_examples_find_their_type(find):
    pages = ["<p>It has rivers such as Orlen and Melk.", "<p>Rivers? Big rivers include Melk, Sarn and Tavira."]
    found = find(pages, like=("Orlen", "Melk"))
    assert found.summary[0] == 'Pages call the examples "rivers".'
    assert set(confidences(found)) == set(RIVERS)


def test_examples_settle_an_ambiguous_type(names):
    pages = [
        "<p>Use languages such as Perl, Ruby and Lua.",
        "<p>They speak languages such as Basque, Welsh and Breton.",
    ]
    assert len(names(pages, "languages")) == 6
    assert names(pages, "languages", like=("Perl",)) == {"Perl", "Ruby", "Lua"}
    assert names(pages, "languages", like=("Welsh",)) == {"Basque", "Welsh", "Breton"}


ADDONS = (*(f"{tree}_tool" for tree in ("ash", "elm", "fir", "oak", "yew", "box", "fig", "bay", "gum", "may")), "xml2")
ADDONS += ("uuid-ossp", "hstore")


@pytest.mark.parametrize("number", ["B.{}. ", "4.{}. ", "{}. ", "B.{} ", "Chapter {}: ", "§ {} "])
def test_examples_are_found_behind_the_numbers_of_a_table_of_contents(names, number):
    entries = (f"<a href=/{name}>{number.format(n)}{name}</a>" for n, name in enumerate(ADDONS, 1))
    page = f"<nav>{items('Home', *ADDONS[:3], 'Shop')}</nav><div class=toc>{items(*entries)}</div>"
    assert names(page, like=ADDONS[:3]) == set(ADDONS)


def test_a_section_number_is_no_part_of_a_name(names):
    assert names(f"<h1>List of rivers</h1>{items(*(f'2.{n} {x}' for n, x in enumerate(RIVERS)))}", "rivers") == {
        *RIVERS
    }


def test_a_phrase_of_stop_words_names_nothing(names):
    filler = "Others, such as these, and " + "other others and such others, " * 300
    page = f"<p>We stock woods such as teak, larch and others. {filler}<p>Woods such as these, those and others."
    assert names(page, "woods") == {"teak", "larch"}


def test_the_title_of_an_index_page_is_not_one_of_its_entries(names):
    pages = {f"https://docs.example/{name}": f"<title>{name}</title><p>It does a job." for name in ADDONS}
    pages["https://docs.example/"] = f"<title>Extra tools</title>{items(*ADDONS)}"
    assert names(pages, like=ADDONS[:3]) == set(ADDONS)
