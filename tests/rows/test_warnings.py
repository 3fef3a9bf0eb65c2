"""The summary: the result first, a warning for what looks wrong, and nothing more when all is well."""

import pytest
from bridges import BRIDGES, details, listing
from typer.testing import CliRunner

from gleanery.cli import app

CARD = "<div class=card><h3>{name}</h3><p class=by>{engineer}</p><p class=span>{length}</p></div>"
FACTS = "<h1>{name}</h1><dl><dt>Engineer<dd>{engineer}<dt>Length<dd>{length}<dt>Town<dd>{town}</dl>"
EXAMPLES = [{"bridge": b.name, "engineer": b.engineer, "length": b.length} for b in BRIDGES[:3]]
LIST = "https://a.example/list"


def cards(later=CARD, first=CARD, start=10):
    """A list whose items are built in another way from `start` on."""
    return listing("a.example", lambda b: (first if b in BRIDGES[:start] else later).format(**b._asdict()))


def only_warning(result, kind, column=""):
    """Every warning has a site, a page and advice, and is in the summary right after the result."""
    [notice] = result.warnings
    assert (notice.kind, notice.site, notice.column) == (kind, "a.example", column)
    assert result.summary[1] == notice.line
    assert all(part and part in notice.line for part in (column or notice.site, notice.url, notice.advice))
    return notice


def test_a_right_result_is_quiet(corpus_of):
    result = corpus_of(cards() | details("b.example", FACTS)).rows(EXAMPLES)
    assert result.summary == [
        "20 rows from 2 sites. Filled: bridge 100%, engineer 100%, length 100%.",
        "Rows are told apart by bridge.",
    ]
    assert result.warnings == []


def test_the_first_line_counts_the_rows_that_are_written(corpus_of):
    corpus = corpus_of(cards(CARD.replace("{length}", ""), start=15))
    result = corpus.rows(EXAMPLES, wrong=[{"bridge": BRIDGES[5].name}])
    assert result.summary[0] == "19 rows from 1 site. Filled: bridge 100%, engineer 100%, length 74%."
    assert (len(result), result.fill) == (19, {"bridge": 1, "engineer": 1, "length": 14 / 19})
    result = corpus.rows(EXAMPLES, wrong=[{"bridge": bridge.name} for bridge in BRIDGES[1:]])
    assert result.summary[0].startswith("1 row from 1 site.")


def test_an_example_that_comes_back_different(corpus_of):
    examples = [*EXAMPLES, {"bridge": BRIDGES[3].name, "engineer": BRIDGES[3].engineer, "length": "999 m"}]
    notice = only_warning(corpus_of(cards()).rows(examples), "example differs", "length")
    assert "“231 m”" in notice.problem and notice.url == LIST


@pytest.mark.parametrize(("name", "words"), [("Dunlyn Viadukt", "“Dunlin Viaduct”"), ("Qqq", "no text is like")])
def test_an_example_that_is_on_no_page(corpus_of, name, words):
    examples = [*EXAMPLES, {"bridge": name, "engineer": BRIDGES[3].engineer, "length": BRIDGES[3].length}]
    assert words in only_warning(corpus_of(cards()).rows(examples), "example not found", "bridge").problem


def test_a_column_that_is_far_emptier(corpus_of):
    pages = details("a.example", FACTS, BRIDGES[:5]) | details("a.example", FACTS.replace("{length}", ""), BRIDGES[5:])
    notice = only_warning(corpus_of(pages).rows(EXAMPLES), "column emptier", "length")
    assert "25%" in notice.problem and " m<" not in pages[notice.url]


@pytest.mark.parametrize(("start", "share"), [(10, "50%"), (17, "15%")])
def test_a_column_with_values_unlike_the_examples(corpus_of, start, share):
    result = corpus_of(cards(CARD.replace("{length}", "Not surveyed"), start=start)).rows(EXAMPLES)
    notice = only_warning(result, "values unlike", "length")
    assert share in notice.problem and "“Not surveyed”" in notice.problem


def test_items_that_give_no_row(corpus_of):
    result = corpus_of(cards(CARD.replace("{name}", ""), start=16)).rows(EXAMPLES)
    assert len(result) == 16 and "4 items of the list" in only_warning(result, "items missed").problem


def test_a_first_column_that_repeats_may_be_a_wider_relation(corpus_of):
    corpus, examples = corpus_of(cards()), [{"engineer": b.engineer, "bridge": b.name} for b in BRIDGES[:3]]
    notice = only_warning(corpus.rows(examples), "wider relation", "bridge")
    assert "“Ada Brandt” also has “Heron Leap”" in notice.problem
    assert corpus.rows(examples, key="bridge").warnings == []


def test_two_fields_that_the_examples_do_not_tell_apart(corpus_of):
    card = CARD.replace("<p class=span>{length}</p>", "<p class=a>{length}</p><p class=b>OTHER</p>")
    corpus = corpus_of(cards(card.replace("OTHER", "{year} m"), card.replace("OTHER", "{length}")))
    assert BRIDGES[10].name in only_warning(corpus.rows(EXAMPLES), "two fields", "length").problem
    settled = corpus.rows([*EXAMPLES, {"bridge": BRIDGES[10].name, "engineer": "Tomas Okafor", "length": "490 m"}])
    assert settled.warnings == [] and [row.values["length"] for row in settled] == [b.length for b in BRIDGES]


@pytest.mark.parametrize("job", ["rows", "table"])
def test_a_saved_block_page(corpus_of, job):
    refusal = "<title>Access denied</title><h1>Access denied</h1><p>Please verify you are a human to go on.</p>"
    result = getattr(corpus_of(details("a.example", FACTS) | {"https://a.example/b/x": refusal}), job)(EXAMPLES)
    notice = only_warning(result, "block page")
    assert len(result) == 20 and "has 1 block page," in notice.problem and notice.url == "https://a.example/b/x"


def test_many_warnings_make_a_few_lines(corpus_of):
    refusal = "<title>Access denied</title><h1>Access denied</h1><p>Please verify you are a human, {}.</p>"
    result = corpus_of(cards() | {f"https://s{n}.example/": refusal.format(n) for n in range(7)}).rows(EXAMPLES)
    assert len(result.warnings) == 7 and sum(line.startswith("Warning") for line in result.summary) == 6
    assert "And 1 more warning, which --explain shows." in result.summary
    assert result.warnings[6].line in result.explanation


def test_explain_prints_the_scores_and_what_was_rejected(corpus_of, tmp_path):
    card = CARD.replace("<p class=span>{length}</p>", "<p class=span>{length}</p><i>OTHER</i>")
    corpus = corpus_of(cards(card.replace("OTHER", "{town}"), card.replace("OTHER", "{length}")))
    (tmp_path / "e.csv").write_text("bridge,length\n" + "".join(f"{b.name},{b.length}\n" for b in BRIDGES[:3]))
    words = ["rows", str(corpus.path), str(tmp_path / "e.csv"), "--workers", "1"]
    plain, explained = (CliRunner().invoke(app, words + more).stderr.splitlines() for more in ([], ["--explain"]))
    result = corpus.rows(tmp_path / "e.csv")
    assert (plain, explained) == (result.summary, result.summary + result.explanation)
    [n] = [n for n, line in enumerate(explained) if line.startswith("    length: score ")]
    assert "gives the seeds +" in explained[n] and explained[n + 1].startswith("      rejected, score ")
