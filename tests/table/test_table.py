import pytest
from bridges import BRIDGES, PAIRS, details, listing, page

from gleanery import table
from gleanery.errors import UsageError
from gleanery.miners import rows

EXAMPLES = rows.Question(("bridge", "designer"), tuple({"bridge": n, "designer": e} for n, e in PAIRS[:3]))
FIRST = (
    "<h1>{name}</h1><table><tr><th>Engineer<td>{engineer}<tr><th>Town<td>{town}"
    "<tr><th>Opened<td>4 May {year}<tr><th>Length<td>{length}</table>"
)
SECOND = (
    "<h2>{name} ({year})</h2><dl><dt>Design<dd>{engineer}<dt>Place<dd>{town}"
    "<dt>Completed<dd>May 4, {year}<dt>Span<dd>{length}<dt>Toll<dd>{year} pence</dl>"
)
THIRD = "<h1>{name}</h1><p><b>Ingeniero:</b> {engineer}<br><b>Ciudad:</b> {town}<br><b>Longitud:</b> {length}</p>"


def sites(first=BRIDGES[:14], second=BRIDGES[4:18], third=BRIDGES[6:]):
    return (
        details("a.example", FIRST, first) | details("b.example", SECOND, second) | details("c.example", THIRD, third)
    )


@pytest.fixture
def ask(shards_of, executor):
    return lambda pages, **question: table.mine(table.Question(**question), shards_of(pages), executor)


def by_name(found):
    return {row.values[found.columns[0]]: row for row in found.rows}


def test_one_row_for_each_thing_with_every_fact_in_merged_columns(ask):
    found = ask(sites(), examples=EXAMPLES)
    assert found.columns[:2] == ["bridge", "designer"]
    assert len(found.columns) == 6 and found.columns[-1] == "Toll"
    assert sorted(by_name(found)) == [bridge.name for bridge in BRIDGES] and len(found.rows) == 20
    row = by_name(found)["Heron Leap"]
    assert {"Heron Leap", "Ada Brandt", "Holt", "379 m", "1929 pence"} < set(row.values.values())
    labels = {item.site: item.places["designer"].label for item in row.evidence}
    assert labels == {"a.example": "Engineer", "b.example": "Design", "c.example": "Ingeniero"}


def test_from_labels_alone(ask):
    found = ask(sites(), labels=("engineer", "length|span", "town"))
    assert found.columns[:4] == ["name", "engineer", "length", "town"]
    assert len(found.rows) == 20
    assert {row.values["engineer"] for row in found.rows} == {engineer for _, engineer in PAIRS}


def test_from_a_type_alone(ask):
    named = listing("d.example", "<li>{name}", "<h1>List of bridges</h1><ul>{}</ul>", BRIDGES[:12])
    found = ask(sites() | named, type="bridges")
    assert len(found.rows) == 20
    assert "379 m" in by_name(found)["Heron Leap"].values.values()


def test_with_no_page_about_any_of_them_the_names_are_the_table(ask):
    names = listing("d.example", "<li>{name}", "<h1>List of bridges</h1><ul>{}</ul>")
    again = {f"https://d.example/{n}": page(f"<p>Bridges such as {b.name} are old.") for n, b in enumerate(BRIDGES[:3])}
    found = ask(names | again, type="bridges")
    assert found.columns == ["name"]
    assert sorted(row.values["name"] for row in found.rows) == [bridge.name for bridge in BRIDGES]
    assert len(by_name(found)["Alder Crossing"].evidence) == 2


def test_a_list_page_adds_its_things_and_its_evidence(ask):
    listed = listing("d.example", "<li><b>{name}</b> <i>{engineer}</i>", "<ul>{}</ul>")
    found = by_name(ask(details("a.example", FIRST, BRIDGES[:10]) | listed, examples=EXAMPLES))
    assert [item.site for item in found["Heron Leap"].evidence] == ["a.example", "d.example"]
    assert found["Teasel Chain"].values == {"bridge": "Teasel Chain", "designer": "Piet van Dalen"}


@pytest.mark.parametrize("engineer", ["Lena Voss", BRIDGES[8].engineer], ids=["namesake", "remake"])
def test_namesakes_stay_apart(ask, engineer):
    other = BRIDGES[8]._replace(engineer=engineer, year="2021", town="Zeal", length="77 m")
    pages = sites() | {"https://b.example/b/other": page(SECOND.format(**other._asdict()))}
    found = [row for row in ask(pages, examples=EXAMPLES).rows if row.values["bridge"] == other.name]
    assert sorted(len(row.evidence) for row in found) == [1, 3]


def column_with(found, value):
    return next(column for row in found.rows for column, cell in row.values.items() if cell == value)


def test_the_majority_wins_and_the_other_value_stays_in_the_evidence(ask):
    first = [b._replace(length="999 m") if b.name == "Heron Leap" else b for b in BRIDGES[:14]]
    found = ask(sites(first=first), examples=EXAMPLES)
    row, column = by_name(found)["Heron Leap"], column_with(found, "120 m")
    assert row.values[column] == "379 m"
    assert [item.values[column] for item in row.evidence if item.site == "a.example"] == ["999 m"]


def test_of_two_sites_the_one_that_agrees_more_often_wins(ask):
    careless = [b._replace(length=f"{n} m") if n in (5, 7, 9, 11) else b for n, b in enumerate(BRIDGES[:14])]
    found = ask(sites(first=careless), examples=EXAMPLES)
    row = by_name(found)[BRIDGES[5].name]
    assert {item.site for item in row.evidence} == {"a.example", "b.example"}
    assert row.values[column_with(found, "120 m")] == BRIDGES[5].length


def test_spellings_of_one_date_outvote_another_date(ask):
    def third(bridge):
        day = 9 if bridge.name == "Heron Leap" else 4
        return THIRD.format(**bridge._asdict()).replace("</p>", f"<br><b>Apertura:</b> {day} de mayo de {bridge.year}")

    found = ask(sites(third=[]) | details("c.example", third, BRIDGES[6:]), examples=EXAMPLES)
    assert by_name(found)["Heron Leap"].values[column_with(found, "4 May 1880")] in ("4 May 1929", "May 4, 1929")


def test_an_empty_table_says_why(ask):
    found = ask({"https://a.example/": page("<p>Nothing here</p>")}, examples=EXAMPLES)
    assert not found.rows and found.columns == ["bridge", "designer"]
    assert {warning.kind for warning in found.warnings} == {"example not found"}
    with pytest.raises(UsageError, match="--examples, --type or --label"):
        ask({})


def test_pages_with_one_row_teach_their_labels_whatever_their_headings_say(ask):
    facts = "<h1>Facts</h1><dl><dt>Title<dd>{name}<dt>Engineer<dd>{engineer}<dt>Town<dd>{town}<dt>Span<dd>{length}</dl>"
    pages = {f"https://a.example/{n}": page(facts.format(**bridge._asdict())) for n, bridge in enumerate(BRIDGES)}
    found = ask(pages, examples=EXAMPLES)
    assert len(found.rows) == 20
    assert by_name(found)["Heron Leap"].values == {
        "bridge": "Heron Leap",
        "designer": "Ada Brandt",
        "Town": "Holt",
        "Span": "379 m",
    }


def test_well_filled_fields_with_no_label_are_kept_under_readable_names(ask, shards_of, executor):
    shop = FIRST.replace("</h1>", "</h1><img src='/{year}.jpg'><p class=cost>${year}.50</p><p>Old and strong</p>")
    pages = details("a.example", shop, BRIDGES[:8])
    found = ask(pages, labels=("engineer", "length", "town"))
    row = by_name(found)["Heron Leap"].values
    assert (row["price"], row["image"]) == ("$1929.50", "https://a.example/1929.jpg")
    assert len(found.columns) == 7
    assert by_name(table.apply(found.patterns, shards_of(pages), executor))["Heron Leap"].values == row


def test_parts_of_prose_and_links_to_other_things_are_no_fields(ask):
    prose = f"<p>It is <a class=ref href='/{{town}}'>near {{town}}</a>. {'It is old and strong. ' * 6}</p>"
    pages = details("a.example", f"{FIRST}<div class=page-output>{prose}<div>End</div></div>", BRIDGES[:8])
    assert ask(pages, labels=("engineer", "length", "town")).columns == ["name", "engineer", "length", "town", "Opened"]


CARD = "<li><img src='/{year}.jpg'><h3><a href='/b/{year}'>{name}</a></h3>%s<p class=cost>${year}.50</p>"
ON_CARD = {"price": "$1929.50", "image": "https://d.example/1929.jpg", "link": "https://d.example/b/1929"}


def test_a_lists_other_fields_are_kept_beside_the_examples(ask, shards_of, executor):
    pages = listing("d.example", CARD % "<p><i>{engineer}</i></p><p><b>Town:</b> {town}</p>", "<ul>{}</ul>")
    found = ask(pages, examples=EXAMPLES)
    expected = {"bridge": "Heron Leap", "designer": "Ada Brandt", "Town": "Holt", **ON_CARD}
    assert by_name(found)["Heron Leap"].values == expected
    assert by_name(table.apply(found.patterns, shards_of(pages), executor))["Heron Leap"].values == expected


def test_a_tables_other_columns_are_kept_beside_the_examples(ask):
    head = "<table><tr><th>Bridge<th>Engineer<th>Span{}</table>"
    found = ask(listing("d.example", "<tr><td>{name}<td>{engineer}<td>{length}", head), examples=EXAMPLES)
    assert by_name(found)["Heron Leap"].values == {"bridge": "Heron Leap", "designer": "Ada Brandt", "Span": "379 m"}


def test_cards_with_labels_keep_their_unlabelled_fields(ask):
    facts = "<dl><dt>Engineer<dd>{engineer}<dt>Town<dd>{town}<dt>Span<dd>{length}</dl>"
    found = ask(listing("d.example", CARD % facts, "<ul>{}</ul>"), labels=("Engineer", "Town", "Span"))
    labelled = {"name": "Heron Leap", "Engineer": "Ada Brandt", "Town": "Holt", "Span": "379 m"}
    assert by_name(found)["Heron Leap"].values == labelled | ON_CARD
