"""Sites that share neither labels nor things with the one that the question fits."""

import pytest
from records.people import LAYOUTS, people, relabelled, values

import gleanery
from gleanery import table
from gleanery.miners import rows

OURS = people(10)
THEIRS = relabelled(people(20, 30), ("Date of birth", "Trade", "Stature", "Married to", "From"))
SHIPS = [
    {"name": f"HMS Gull {n}", "Tonnage": f"{n}400 t", "Rig": ["Sloop", "Ketch", "Brig"][n % 3], "Launched": f"18{n}1"}
    for n in range(10)
]


def plain_site(host, records, layout):
    return {
        f"https://{host}/{n}": f"<title>{name}</title><h1>{name}</h1>{LAYOUTS[layout](dict(facts))}"
        for n, ((_, name), *facts) in enumerate(record.items() for record in records)
    }


PAGES = (
    plain_site("who.example", OURS, "th and td")
    | plain_site("folk.example", THEIRS, "definition list")
    | plain_site("ships.example", SHIPS, "bold and colon")
)


def confidences(found, host):
    return [row.confidence for row in found.rows if row.evidence[0].site == host]


def test_a_site_of_the_kind_joins_with_less_confidence_and_is_named(ask):
    found = ask(PAGES)
    assert values(found, "folk.example") == THEIRS and not values(found, "ships.example")
    assert max(confidences(found, "folk.example")) < min(confidences(found, "who.example"))
    assert "Joined by the likeness of their values alone: folk.example. --no-alike leaves them out." in found.summary


@pytest.mark.parametrize("options", [{"alike": False}, {"method": "paper"}])
def test_it_stays_out_on_request(ask, options):
    assert values(ask(PAGES, **options)) == OURS


def test_the_option_reaches_the_miner(tmp_path):
    for url, html in PAGES.items():
        (file := tmp_path / f"{url.removeprefix('https://')}.html").parent.mkdir(exist_ok=True)
        file.write_text(f"<link rel=canonical href={url}>{html}")
    corpus, labels = gleanery.Corpus(tmp_path, workers=1), ["Born", "Occupation", "Height"]
    assert [len(corpus.records(labels, alike=alike)) for alike in (True, False)] == [20, 10]
    assert [len(corpus.table(labels=labels, alike=alike)) for alike in (True, False)] == [20, 10]


@pytest.mark.parametrize("alike", [True, False])
def test_examples_from_one_site_give_a_table_with_the_facts_of_both(shards_of, executor, alike):
    columns = {"person": "name", "born": "Born", "occupation": "Occupation", "height": "Height"}
    examples = tuple({column: record[label] for column, label in columns.items()} for record in OURS[:3])
    question = table.Question(rows.Question(tuple(columns), examples, alike=alike), alike=alike)
    found = table.mine(question, shards_of(PAGES), executor)
    stated = {row.values["person"]: set(row.values.values()) for row in found.rows}
    assert stated == {record["name"]: set(record.values()) for record in OURS + THEIRS * alike}
    assert max(confidences(found, "folk.example"), default=0) < min(confidences(found, "who.example"))
    assert any("likeness" in line and "folk.example" in line for line in found.summary) == alike
