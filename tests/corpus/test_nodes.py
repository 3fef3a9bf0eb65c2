import json
import random

import polars as pl
import pytest

from gleanery.corpus.build import Batch, build
from gleanery.corpus.nodes import Gap, without
from gleanery.corpus.page import RawPage
from gleanery.corpus.paths import Flag
from gleanery.corpus.shard import Shard
from gleanery.text.fold import fold, fold_column

URL = "https://films.example/a"


@pytest.fixture
def nodes(shards_of):
    return lambda html, *columns: shards_of({URL: html})[0].nodes("text", *columns).drop("page").rows()


@pytest.fixture
def grid(shards_of):
    def cells(html):
        (shard,) = shards_of({URL: html})
        placed = shard.nodes("text", "cell").join(shard.cells(), on="cell", maintain_order="left")
        return {text: tuple(rest) for text, *rest in placed.select("text", "row", "column", "rows", "columns").rows()}

    return cells


@pytest.fixture
def stored(tmp_path):
    def shard(*pages):
        assert not build(Batch(tmp_path, [("test", page) for page in pages]))
        return Shard(tmp_path)

    return shard


def test_gaps_are_what_a_reader_sees(nodes):
    assert nodes("<p>a<b>b</b> <i>c\n d&nbsp;</i>e<br>f</p>g<span>\u200b </span>h<pre>i\nj</pre>", "gap") == [
        ("a", Gap.BLOCK),
        ("b", Gap.NONE),
        ("c d", Gap.SPACE),
        ("e", Gap.SPACE),
        ("f", Gap.LINE),
        ("g", Gap.BLOCK),
        ("h", Gap.SPACE),
        ("i", Gap.BLOCK),
        ("j", Gap.LINE),
    ]


def test_fork_and_nth_count_empty_siblings(nodes):
    html = "<ul><li>a<b>b</b><li><li><i>c</i></ul><p>d"
    assert nodes(html, "depth", "fork", "nth") == [("a", 3, 0, 1), ("b", 4, 3, 0), ("c", 4, 2, 2), ("d", 2, 1, 1)]


def test_without_mends_forks_and_gaps(shards_of):
    table = shards_of({URL: "<p>a</p><p><sup>1</sup>b"})[0].nodes("text", "fork", "gap")
    assert without(table, (table["text"] == "1").to_numpy()).row(1) == (0, "b", 1, Gap.BLOCK)


def test_links_images_and_folding(nodes):
    html = '<a href="/x?a=1&amp;b=2"><b>Amélie!</b><img src="p.jpg"></a><img src="data:,">' + "z" * 201
    assert nodes(html, "link", "folded") == [
        ("Amélie!", "/x?a=1&b=2", "amelie"),
        ("", "p.jpg", ""),
        ("z" * 201, None, None),
    ]


def test_paths_leave_out_what_tells_items_apart(nodes):
    html = '<div id=list><p class="row odd r1">a<p class=row id=item-2><a itemprop=name>b</a><p class>c<p id>d'
    assert [tail for _, tail in nodes(html, "tail")] == [
        "body>div#list>p.row",
        "body>div#list>p.row>a.@name",
        "body>div#list>p",
        "body>div#list>p",
    ]


def test_hidden_text_is_flagged_and_scripts_are_gone(nodes):
    html = """<script>x</script><span style="DISPLAY: none"><b>a</b></span><i hidden>b</i><i class=sr-only>c</i>
        <i style="border: none">d</i><i class="hidden md:block">e</i><svg><text>y</text></svg><!-- z -->"""
    assert [(text, bool(flags & Flag.HIDDEN)) for text, flags in nodes(html, "flags")] == [
        *((text, True) for text in "abc"),
        *((text, False) for text in "de"),
    ]


@pytest.mark.parametrize("mark", ["role=dialog", "class='modal fade'", "class=tooltip-content"])
def test_a_pop_up_is_hidden(nodes, mark):
    found = nodes(f"<div {mark}><p>Sign in</div><p class=tooltip role=tooltip>Weight", "flags")
    assert found == [("Sign in", Flag.HIDDEN), ("Weight", 0)]


@pytest.mark.parametrize(
    "noise",
    [
        '<!-- <a href="x>y" class="z> <p> -- --><!---->',
        "<?php if (a < b) ?>",
        '<script>"</p><b>"</script>',
        '<i title="a > b <c class=" data-x=\'"\'></i>',
        "<a<b></a<b>",
    ],
)
def test_markup_that_is_no_markup_moves_nothing(nodes, noise):
    html = f'<p>{noise}<a title="x href=" class=k href="/?a&amp;lt;=&quot;">1 &lt; 2 &amp;amp;\f3</a>{noise}b'
    assert nodes(html, "tail", "link") == [("1 < 2 &amp; 3", "body>p>a.k", '/?a&lt;="'), ("b", "body>p", None)]


def test_spans(grid):
    html = '<table><tr><td rowspan=2>a<td colspan="2;">b<tr><td>c<td rowspan=0>d<tr><td colspan=0>e<td colspan=x>f<td>g'
    assert grid(html) == {
        "a": (0, 0, 2, 1),
        "b": (0, 1, 1, 2),
        "c": (1, 1, 1, 1),
        "d": (1, 2, 2, 1),
        "e": (2, 0, 1, 1),
        "f": (2, 1, 1, 1),
        "g": (2, 3, 1, 1),
    }


def test_a_header_does_not_span_into_the_body(grid):
    assert grid("<table><thead><tr><th rowspan=2>a<th>b<tbody><tr><td>c<td>d")["c"] == (1, 0, 1, 1)


def test_huge_spans_are_cut(grid):
    assert grid("<table><tr><td colspan=99999999999 rowspan=99999>a<tr><td>b") == {
        "a": (0, 0, 2, 1000),
        "b": (1, 1000, 1, 1),
    }


def test_nested_tables(shards_of):
    (shard,) = shards_of({URL: "<table><tr><th>a<td><table><tr><td>b</table>c<tr><td>d"})
    assert shard.nodes("cell")["cell"].to_list() == [0, 2, 1, 3]
    assert shard.cells().select("table", "row", "column", "header", "outer").rows() == [
        (0, 0, 0, True, -1),
        (0, 0, 1, False, -1),
        (2, 0, 0, False, 1),
        (0, 1, 0, False, -1),
    ]


@pytest.mark.parametrize("tag", ["<div>", "<b>", "<table><td>", "<pre>", "<div itemscope itemprop=a>"])
def test_deep_nesting_is_flattened(nodes, tag):
    text, depth = nodes(tag * 5000 + "x", "depth")[0]
    assert text == "x"
    assert depth < 600


def embedded(nodes, html):
    return [text for text, flags in nodes(html + "<p>x", "flags") if flags & Flag.EMBEDDED]


def ld(text):
    return f'<script type="application/ld+json">{text}</script>'


def test_embedded_data(nodes):
    film = '{"@type": "Movie", "price": 12.50, "director": [{"name": "Joel"}, {"name": "Ethan"}]}'
    assert embedded(nodes, ld(film)) == ["price", "12.50", "director", "Joel", "Ethan"]
    assert embedded(nodes, ld(f'//<![CDATA[\n{{"@graph": [{film}]}};//]]>'))[:2] == ["price", "12.50"]
    assert embedded(nodes, "<div itemscope><meta itemprop=year content=1996></div>") == ["year", "1996"]
    assert embedded(nodes, '<meta property="og:title" content="Fargo">') == ["title", "Fargo"]


@pytest.mark.parametrize("broken", ['{"a": ', "", "5", '{"a":' * 5000, '{"@type": {"x": 1}, "@graph": 3}', "[null]"])
def test_broken_json_ld_costs_only_itself(nodes, broken):
    assert embedded(nodes, ld(broken) + ld('{"name": "Fargo"}')) == ["name", "Fargo"]


def test_half_a_character_in_json_ld(nodes):
    assert embedded(nodes, ld(json.dumps({"@type": "\ud83d", "n\ud83d": "Up\ud83d"}))) == ["n", "Up"]


TEXTS = {
    "gbk": "这部电影的导演是张艺谋，讲述了一个普通家庭在几十年间的生活故事。",
    "big5": "這部電影的導演是侯孝賢，講述了一個普通家庭在幾十年間的生活故事。",
    "shift_jis": "この映画の監督は黒澤明で、ある村を守る七人の侍の物語です。",
    "windows-1252": "Le fabuleux destin d’Amélie Poulain coûte 12 € à l’entrée.",
    "utf-16": "Amélie 电影",
}


@pytest.mark.parametrize("encoding", TEXTS)
def test_encodings_give_the_same_text(stored, encoding):
    html = f"<p>{TEXTS[encoding]}"
    shard = stored(
        RawPage(URL, html.encode()),
        RawPage(URL, html.encode("utf-8-sig")),
        RawPage(URL, html.encode(encoding)),
        RawPage(URL, html.encode(encoding), f"text/html; charset={encoding}"),
        RawPage(URL, f"<meta charset={encoding}>{html}".encode(encoding)),
    )
    assert shard.nodes("text")["text"].to_list() == [TEXTS[encoding]] * 5
    assert set(shard.html()["html"][:4]) == {html}


def test_plain_text_keeps_its_signs_and_its_lines(stored):
    shard = stored(RawPage(URL, b"Born: <1950> *a*\r\nDied: &amp; 2_0_1\r\n\r\n- Nile\r\n- Congo", "text/plain"))
    assert shard.nodes("text", "gap", "tag").drop("page").rows() == [
        ("Born: <1950> *a*", Gap.BLOCK, "p"),
        ("Died: &amp; 2_0_1", Gap.LINE, "p"),
        ("Nile", Gap.BLOCK, "li"),
        ("Congo", Gap.BLOCK, "li"),
    ]


def test_markdown_has_tables(stored):
    assert len(stored(RawPage(URL, b"|a|b|\n|-|-|\n|1|2|", "text/markdown")).cells()) == 4


@pytest.mark.parametrize(
    ("head", "url", "site"),
    [
        ("<!-- saved from url=(0019)http://a.example/1 --><base href=//b.example>", "http://a.example/1", "a.example"),
        ("<link rel=Canonical href=//A.example/1>", "https://A.example/1", "a.example"),
        ("<link rel=canonical href=/1><meta property=og:url content=//a.example>", "https://a.example", "a.example"),
        ("<link rel=canonical href=http://[>", "file:///shop/1.html", "shop"),
    ],
)
def test_a_saved_page_names_its_url(stored, head, url, site):
    page = RawPage("file:///shop/1.html", f"{head}<p>x".encode(), folder="shop")
    assert stored(page).pages().select("url", "site").row(0) == (url, site)


def test_a_fetched_page_keeps_its_url(stored):
    page = RawPage(URL, b"<link rel=canonical href=https://b.example/><base href=/docs/><p>x")
    assert stored(page).pages().select("url", "base").row(0) == (URL, "https://films.example/docs/")


def test_a_page_that_raises_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr("gleanery.corpus.document.Comment", lambda text: 1 / 0)
    bodies = [b"<p>a", b"<table><td>x<td><script>y", b"<table><td>b"]
    skips = build(Batch(tmp_path, [("test", RawPage(URL, body)) for body in bodies]))
    assert [skip.reason for _, skip in skips] == ["could not be parsed (ZeroDivisionError)"]
    assert Shard(tmp_path).nodes("text", "cell").rows() == [(0, "a", -1), (1, "b", 0)]


SOUP = """<table> </table> <tr> <td> <td|rowspan=3> <th|colspan=9> <thead> <caption> <a|href=x> </a> <p|class> <pre>
<select> <template> <svg> <math> <frameset> <plaintext> <img|src=y> <br> <b|id=a> <!-- --> <html|class=a> <body|hidden>
<i|itemscope|itemref=a> <i|id=a|itemprop=b|itemscope> <script|type=application/ld+json> {"a":[ </script> <base|href=//[>
&#0; &#xD800; &#x200b; text é \0 \ufeff <meta|charset=utf-16> <meta|property=og:x> <ruby><rt> <title> <xmp>""".split()  # noqa: SIM905


def test_any_bytes_give_a_page_or_a_counted_skip(tmp_path):
    dice = random.Random(8)
    bodies = [dice.randbytes(dice.randrange(200)) for _ in range(300)]
    bodies += ["".join(dice.choices(SOUP, k=dice.randrange(40))).replace("|", " ").encode() for _ in range(1500)]
    types = (None, None, None, "text/plain", "text/markdown", "text/html; charset=nonsense")
    pages = [("test", RawPage(f"{URL}{n}", body, dice.choice(types), folder="x")) for n, body in enumerate(bodies)]
    skips = build(Batch(tmp_path, pages))
    shard = Shard(tmp_path)
    assert len(shard.pages()) + len(skips) == len(bodies)
    assert not [skip for _, skip in skips if skip.damage]
    table = shard.nodes("node", "text", "flags", "fork", "depth", "gap")
    assert table.filter(pl.col("node") == 0).select("fork", "gap").unique().rows() == [(0, Gap.BLOCK)]
    assert (table["fork"] <= table["depth"]).all()
    assert ((table["text"] == "") == (table["flags"] & Flag.IMAGE > 0)).all()


def test_folding_in_bulk_equals_fold():
    dice = random.Random(8)
    letters = [chr(code) for code in range(0x3400)] + list("½ﬁ㎒한ﷺ😀") * 50 + list("aB -") * 3000
    texts = ["".join(dice.choices(letters, k=dice.randrange(8))) for _ in range(5000)]
    assert fold_column(pl.Series([None, *texts])).to_list() == [None, *map(fold, texts)]


def test_too_many_tags_are_refused(tmp_path):
    ((_, skip),) = build(Batch(tmp_path, [("test", RawPage(URL, b"<p>x" * 3_000_001))]))
    assert skip.reason == "over 3,000,000 tags"


def test_a_page_of_invisible_characters_alone(shards_of):
    assert shards_of({URL: "<p>\u200b"})[0].nodes("text", "folded").is_empty()


def test_a_skimmed_shard_makes_the_nodes_of_just_the_pages_asked_for(tmp_path, shards_of, monkeypatch):
    monkeypatch.setattr("gleanery.corpus.build.SMALL_SOURCE", 0)
    pages = {f"https://a.example/{n}": f"<h1>Page {n}</h1><table><td>{n}<td><b>bold</b></table>" for n in range(9)}
    [kept] = shards_of(pages)
    raw = [("test", RawPage(url, html.encode())) for url, html in pages.items()]
    build(Batch(tmp_path, raw, "skimming"))
    skimmed, columns = Shard(tmp_path, retired=(4,)), ("node", "text", "path", "flags")
    for some in ([7, 2, 4], [7], []):
        assert skimmed.nodes(*columns, pages=some).equals(kept.nodes(*columns, pages=set(some) - {4}))
        assert skimmed.html(some).equals(kept.html(set(some) - {4}))
    assert not skimmed.is_tabulated
    assert skimmed.nodes("cell", pages=[7]).equals(kept.nodes("cell", pages=[7]))
    assert skimmed.is_tabulated
