"""Large inputs are read with less work, and give the same rows."""

import pytest
from bridges import BRIDGES, PAIRS, details, page, table
from generated import ship

import gleanery
from gleanery.corpus import build, ingest
from gleanery.miners.rows import text_search
from gleanery.miners.rows.saved import saved_rule

SHIPS = [(name, facts[0]) for name, facts in map(ship, range(500))]
FACTS = "<h1>{}</h1><dl><dt>Builder<dd>{}<dt>Yard number<dd>{}<dt>Berth<dd>{}</dl>"
PROSE = "<p>She sailed for many a year, and was <i>sold</i> in the end.</p>" * 400
BRIDGE = "<h1>{name}</h1><dl><dt>Engineer<dd>{engineer}<dt>Town<dd>{town}</dl>"


def ship_pages(body, ships=SHIPS[:210]):
    return {f"https://a.example/ship/{n}": page(body(n, *pair), pair[0]) for n, pair in enumerate(ships)}


def facts(n, name, builder):
    return FACTS.format(name, builder, n, n % 7)


def test_facts_at_the_top_are_read_from_the_head_and_others_from_the_whole_page(ask):
    def body(n, *pair):
        # The facts of some pages stand beyond the head, and one value runs across its end.
        if n == 107:
            return facts(n, pair[0], f"{pair[1][:4]}<!--{' ' * 9000}-->{pair[1][4:]}") + PROSE
        return PROSE + facts(n, *pair) if n % 50 == 49 else facts(n, *pair) + PROSE

    found = ask(ship_pages(body), "ship builder", SHIPS[:3])
    assert 0 < saved_rule(found.patterns[0]).reads.head < len(PROSE) / 2
    assert table(found) == set(SHIPS[:210])


def test_a_list_that_goes_on_below_the_head_keeps_its_members(ask):
    def body(n, name, builder):
        links = (f"<a class=by href=/b>{text}</a>" for text in (builder, SHIPS[-n - 1][1]))
        return f"<h1>{name}</h1><p>{next(links)}</p>{PROSE}<p>{next(links)}</p>"

    wanted = [(name, (builder, SHIPS[-n - 1][1])) for n, (name, builder) in enumerate(SHIPS[:210])]
    assert table(ask(ship_pages(body), "ship builder", [(a, list(b)) for a, b in wanted[:3]])) == set(wanted)


def test_running_text_on_many_pages_gives_all_its_rows(ask, monkeypatch):
    monkeypatch.setattr(text_search, "SAMPLED_PAGES", 100)
    sentence = "<p>Everybody knows that {} was constructed by {} long ago, and many come to see her.</p>"
    found = ask(
        {f"https://blog{n}.example/": page(sentence.format(*pair)) for n, pair in enumerate(SHIPS)},
        "ship builder",
        SHIPS[:3],
        alike=False,
    )
    assert table(found) == set(SHIPS)


def test_vague_words_that_few_known_rows_confirm_give_no_rows(ask):
    listed = ship_pages(facts, SHIPS[:150])
    renamed = [*SHIPS[:6], *((name, SHIPS[n][0]) for n, (name, _) in enumerate(SHIPS[200:300]))]
    prose = " ".join(f"{'.' * (n % 3)}{chr(97 + n % 26)} {one} (now {other})" for n, (one, other) in enumerate(renamed))
    found = ask(listed | {"https://b.example/charts": page(f"<p>{prose}")}, "ship builder", SHIPS[10:13])
    assert table(found) == set(SHIPS[:150])


def test_a_page_that_only_mentions_an_example_is_no_row(ask):
    name, engineer = PAIRS[0]
    mention = page(f"<h1>Notes</h1><p><b>Seen:</b> <i>{name}</i></p><p><b>Met:</b> <i>{engineer}</i></p>")
    found = ask(details("a.example", BRIDGE) | {"https://diary.example/may": mention}, "name engineer", PAIRS[:3])
    assert {item.site for row in found.rows for item in row.evidence} == {"a.example"}


@pytest.mark.parametrize("first", [BRIDGES[0].name, "&#65;lder Cr&#111;ssing"], ids=["plain", "escaped"])
def test_a_large_source_gives_what_its_corpus_gives(tmp_path, monkeypatch, first):
    monkeypatch.setattr(build, "SMALL_SOURCE", 0)
    monkeypatch.setattr(ingest, "SHARD_PAGES", 12)
    other = "<h2>{name} ({year})</h2><p>Design: {engineer}</p>"
    pages = details("a.example", BRIDGE, BRIDGES[:14]) | details("b.example", other, BRIDGES[9:])
    for url, html in pages.items():
        file = tmp_path / "saved" / url.removeprefix("https://").replace("/b/", "/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.with_suffix(".html").write_text(html.replace(BRIDGES[0].name, first), "utf-8")
    corpus = gleanery.Corpus(tmp_path / "corpus", workers=1)
    corpus.add(tmp_path / "saved")
    examples = [{"name": name, "engineer": engineer} for name, engineer in PAIRS[:3]]
    straight = gleanery.Corpus(tmp_path / "saved", workers=1).rows(examples)
    assert table(straight) == table(corpus.rows(examples)) == set(PAIRS)
