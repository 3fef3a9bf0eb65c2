"""Corrections and the choice of pages, through the questions."""

import re
import tomllib
from pathlib import Path

import pytest
from bridges import BRIDGES, PAIRS, details, listing, page
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from gleanery import Corpus, InputError, UsageError
from gleanery.cli import app
from gleanery.text.keys import exact_key

LABELS = ["Location|Island", "Height|Tower height", "Range"]
FACTS = "<h1>{name}</h1><dl><dt>Engineer<dd>{engineer}<dt>Town<dd>{town}<dt>Opened<dd>{year}<dt>Length<dd>{length}</dl>"
BRIDGE_EXAMPLES = [{"bridge": name, "designer": engineer} for name, engineer in PAIRS[:3]]


@pytest.fixture(scope="module")
def questions(sample, examples, tmp_path_factory):
    saved = tmp_path_factory.mktemp("saved") / "patterns.json"
    sample.table(examples, save_patterns=saved)
    asks = {
        "rows": lambda **options: sample.rows(examples, **options),
        "table": lambda **options: sample.table(examples, **options),
        "records": lambda **options: sample.records(LABELS, **options),
        "names": lambda **options: sample.names("lighthouses", **options),
        "apply": lambda **options: sample.apply(saved, **options),
    }
    return {job: (ask, ask()) for job, ask in asks.items()}


def cells(result):
    return [row.values for row in result]


def named(result, name):
    return [row for row in result if row.values[result.columns[0]] == name]


def urls(row):
    return {item.url for item in row.evidence}


@pytest.mark.parametrize("job", ["rows", "table", "records", "names", "apply"])
@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(data=st.data())
def test_marking_any_rows_leaves_all_others_unchanged(questions, job, data):
    ask, before = questions[job]
    first = before.columns[0]
    names = data.draw(st.sets(st.sampled_from([row.values[first] for row in before]), min_size=1))
    after = ask(wrong=[{first: name} for name in sorted(names)])
    assert list(after) == [row for row in before if exact_key(row.values[first]) not in map(exact_key, names)]
    assert after.columns == before.columns


@pytest.mark.parametrize("job", ["rows", "table", "records", "names", "apply"])
def test_pages_are_chosen_by_address(questions, job):
    ask, _ = questions[job]
    result = ask(include=["lights.example", "coast*.example/", "walkers", "nowhere"], exclude="fulmar")
    read = {url for row in result for url in urls(row)}
    assert read and not any("faros" in url or "fulmar" in url for url in read)
    assert "Pages chosen by address: 17 of 32." in result.summary
    assert any(line.startswith("--include 'nowhere' matches no page. Addresses look like ") for line in result.summary)
    assert len(ask(include="nowhere")) == 0
    with pytest.raises(UsageError, match="empty"):
        ask(exclude="")


def test_wrong_is_repeated_beside_a_corrections_file(sample, examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text("lighthouse\nOld Beacon\n")
    Path("b.csv").write_text("lighthouse\nTern Spit\n")
    Path("c.toml").write_text('[[wrong]]\nrow = { lighthouse = "Kelp Sound" }\n')
    words = ["rows", str(sample.path), str(examples), "--workers", "1", "--wrong", "a.csv", "--wrong", "b.csv"]
    assert CliRunner().invoke(app, [*words, "--corrections", "c.toml", "-o", "out.csv"]).exit_code == 0
    lines = Path("out.csv").read_text("utf-8-sig").splitlines()
    assert len(lines) == 15 and not any(line.startswith(("Old", "Tern", "Kelp")) for line in lines)
    assert "replace the input" in str(CliRunner().invoke(app, [*words, "-o", "a.csv"]).exception)


@pytest.mark.parametrize("job", ["rows", "table"])
@pytest.mark.parametrize("column", ["lighthouse", "island"])
@pytest.mark.parametrize("name", ["Gannet Head", "Kelp Sound", "Nowhere"])
def test_a_right_value_that_is_on_no_page_changes_only_its_cell(questions, job, column, name):
    ask, before = questions[job]
    after = ask(corrections={"right": [{"row": {"lighthouse": name}, "column": column, "value": "Atlantis"}]})
    expected = [row | {column: "Atlantis"} if row["lighthouse"] == name else row for row in cells(before)]
    assert sorted(cells(after), key=str) == sorted(expected, key=str)
    assert any("matches nothing" in line for line in after.summary) == (name == "Nowhere")


def test_a_right_value_teaches_its_column(corpus_of):
    other = "<h2>{name}</h2><p class=a>{town}</p><p class=b>Studio {year}</p>"
    corpus = corpus_of(details("a.example", FACTS, BRIDGES[:10]) | details("b.example", other, BRIDGES[10:]))
    assert len(corpus.rows(BRIDGE_EXAMPLES)) == 10
    right = [{"row": {"bridge": b.name}, "column": "designer", "value": f"Studio {b.year}"} for b in BRIDGES[10:13]]
    after = corpus.rows(BRIDGE_EXAMPLES, corrections={"right": right})
    assert named(after, BRIDGES[17].name)[0].values["designer"] == f"Studio {BRIDGES[17].year}"


@pytest.mark.parametrize("job", ["table", "apply"])
@pytest.mark.parametrize("other", ["Tern Spit", "Old Beacon"])
def test_two_rows_are_one_thing(questions, job, other):
    ask, before = questions[job]
    pair = [{"lighthouse": "Gannet Head"}, {"lighthouse": other}]
    right = [
        {"row": one, "column": column, "value": "x"} for one, column in zip(pair, ("Range", "Colour"), strict=True)
    ]
    after = ask(corrections={"same": [{"rows": pair}], "right": right})
    [merged] = named(after, "Gannet Head") + named(after, other)
    assert urls(merged) == urls(named(before, "Gannet Head")[0]) | urls(named(before, other)[0])
    assert merged.values["Range"] == merged.values["Colour"] == "x"
    assert all(row.values in cells(before) for row in after if row != merged)
    assert len(after) == len(before) - 1 and set(after.columns) == set(before.columns)


@pytest.mark.parametrize("job", ["table", "apply"])
def test_any_page_is_parted_from_its_row(questions, job):
    ask, before = questions[job]
    [row] = named(before, "Fulmar Cliff")
    for url in sorted(urls(row)):
        pair = [{"lighthouse": "Fulmar Cliff", "_page": url}, {"lighthouse": "Fulmar Cliff"}]
        after = ask(corrections={"different": [{"rows": pair}]})
        parted = named(after, "Fulmar Cliff")
        assert sorted(map(urls, parted), key=len) == [{url}, urls(row) - {url}]
        assert all(one.values in cells(before) for one in after if one not in parted)


def test_a_merge_does_not_tip_the_votes_of_other_rows(corpus_of):
    # Three sites agree on all but the first bridge's length, so the least shift in their trust would decide it.
    pages = {}
    for n, site in enumerate(("a.example", "b.example", "c.example")):
        pages |= details(site, FACTS, [BRIDGES[0]._replace(length=f"9{n} m"), *BRIDGES[1:10], BRIDGES[10 + n]])
    corpus = corpus_of(pages)
    first = named(corpus.table(BRIDGE_EXAMPLES), BRIDGES[0].name)
    for n in range(3):
        same = [{"rows": [{"bridge": BRIDGES[10 + n].name}, {"bridge": BRIDGES[10 + (n + 1) % 3].name}]}]
        assert named(corpus.table(BRIDGE_EXAMPLES, corrections={"same": same}), BRIDGES[0].name) == first


def test_corrections_that_contradict_each_other_are_refused(questions):
    pair = {"rows": [{"lighthouse": "Gannet Head"}, {"lighthouse": "Tern Spit"}]}
    with pytest.raises(InputError, match="one thing"):
        questions["table"][0](corrections={"same": [pair], "different": [pair]})
    with pytest.raises(InputError, match="'lighthouse' and 'island' cannot be joined"):
        questions["table"][0](corrections={"join": [{"columns": ["lighthouse", "island"]}]})


@pytest.mark.parametrize("job", ["table", "apply"])
def test_a_label_is_parted_from_its_column(questions, job):
    ask, before = questions[job]
    part = [{"site": "faros.example", "label": "Altura"}]
    after = ask(corrections={"part": part})
    assert set(after.columns) == {*before.columns, "Altura"}
    [row] = named(after, "Tern Spit")
    assert row.values["Altura"] == named(before, "Tern Spit")[0].values["Tower height"]
    assert not row.values.get("Tower height")
    again = ask(corrections={"part": part, "join": [{"columns": ["tower height", "Altura"]}]})
    assert cells(again) == cells(before)


def test_joined_columns_hold_through_saved_patterns(corpus_of, tmp_path):
    second = FACTS.replace("<dt>Length<dd>{length}", "<dt>Keeper<dd>Mr {town}")
    pages = details("a.example", FACTS, BRIDGES[:12]) | details("b.example", second, BRIDGES[6:])
    corpus = corpus_of(pages | listing("c.example", "<li><b>{name}</b> <i>{engineer}</i>"))
    join = {"join": [{"columns": ["Length", "Keeper"]}]}
    before = corpus.table(BRIDGE_EXAMPLES, save_patterns=tmp_path / "before.json")
    after = corpus.table(BRIDGE_EXAMPLES, corrections=join, save_patterns=tmp_path / "after.json")
    for result in (after, *(corpus.apply(tmp_path / name, corrections=join) for name in ("before.json", "after.json"))):
        assert set(result.columns) == set(before.columns) - {"Keeper"}
        assert named(result, BRIDGES[19].name)[0].values["Length"] == f"Mr {BRIDGES[19].town}"
        assert not any("matches nothing" in line for line in result.summary)


def test_every_correction_that_matches_nothing_is_named(questions):
    pair = [{"rows": [{"lighthouse": "Gannet Head"}, {"lighthouse": "Nowhere"}]}]
    idle = {
        "same": pair,
        "different": pair,
        "join": [{"columns": ["Range", "Nowhere"]}],
        "part": [{"site": "faros.example", "label": "Nowhere"}],
    }
    ask, before = questions["table"]
    after = ask(corrections=idle)
    assert list(after) == list(before)
    assert sum("matches nothing" in line and "'Nowhere'" in line for line in after.summary) == 4
    assert "they are for `table`" in questions["rows"][0](corrections=idle).summary[-1]


def test_the_manual_s_file_is_applied_in_full(questions):
    manual = (Path(__file__).parents[2] / "docs/corrections.md").read_text("utf-8")
    result = questions["table"][0](corrections=tomllib.loads(re.search(r"```toml\n(.*?)```", manual, re.S)[1]))
    assert not [line for line in result.summary if "matches nothing" in line]


@pytest.mark.parametrize("job", ["rows", "table"])
def test_an_unwanted_table_stays_out_of_saved_patterns(tmp_path, job):
    def corpus(name, standing, planned):
        tables = "".join(
            f"<h2>{heading}</h2><table><tr><th>Bridge<th>Designer"
            + "".join(f"<tr><td>{bridge.name}<td>{bridge.engineer}" for bridge in bridges)
            + "</table>"
            for heading, bridges in (("Standing", standing), ("Planned", planned))
        )
        made = Corpus(tmp_path / name, workers=1)
        made.add([("https://a.example/list", page(tables))])
        return made

    def bridges(result):
        return {row.values["bridge"] for row in result}

    def marks(*some):
        return {"wrong": [{"row": {"bridge": bridge.name}} for bridge in some]}

    old, new = corpus("old", BRIDGES[:6], BRIDGES[6:10]), corpus("new", BRIDGES[10:16], BRIDGES[16:])
    standing, later = ({bridge.name for bridge in some} for some in (BRIDGES[:6], BRIDGES[10:16]))
    ask, plain, marked = getattr(old, job), tmp_path / "plain.json", tmp_path / "marked.json"
    assert len(ask(BRIDGE_EXAMPLES, save_patterns=plain)) == 10
    assert bridges(ask(BRIDGE_EXAMPLES, corrections=marks(*BRIDGES[6:8]), save_patterns=marked)) == standing
    for saved in (plain, marked):
        again = old.apply(saved, corrections=marks(*BRIDGES[6:8]))
        assert bridges(again) == standing and any("2 more rows left out" in line for line in again.summary)
        assert bridges(new.apply(saved, corrections=marks(*BRIDGES[16:18]))) == later
        assert len(new.apply(saved, corrections=marks(*BRIDGES[10:12]))) == 8
        assert len(new.apply(saved)) == 10
    # The marked rows have left the page, and their table has not.
    assert bridges(new.apply(marked, corrections=marks(*BRIDGES[6:8]))) == later
