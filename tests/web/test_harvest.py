import re

import pytest
from web.loopback import Answer, page, paths

from gleanery import Corpus, GleaneryError, InputError, UsageError
from gleanery.api.user_settings import UserSettings
from gleanery.results import Evidence, Findings, Query, Row
from gleanery.sources.web import client
from gleanery.sources.web.engines import mediawiki


def numbers(shards, executor):
    """A miner that reads numbers, and would like a search for each and for its successor."""
    rows = []
    for shard in shards:
        for url, text in shard.nodes("text").join(shard.pages(), on="page").select("url", "text").iter_rows():
            rows += [Row({"n": text}, 1, [Evidence(url, {"n": text})])] if text.isdigit() else []
    rows.sort(key=lambda row: int(row.values["n"]))
    wanted = [0, *(int(row.values["n"]) + step for row in rows for step in (0, 1))]
    return Findings(["n"], rows, [f"{len(rows)} numbers"], queries=[Query((str(n),)) for n in wanted])


def ask(corpus, miner=numbers, **options):
    return Corpus(corpus, workers=1)._ask(miner, UserSettings([], None, (), ()), [], {"delay": 0, **options})


@pytest.fixture
def site(serve):
    return serve({"*": lambda asked: page(asked.path.rpartition("/")[2])})


@pytest.fixture
def engine(serve, site):
    """Makes a stand-in SearXNG whose results for a number are the pages of `results(number)`."""

    def start(results):
        def answer(asked):
            found = results(int(asked.query["q"].strip('"'))) if asked.query["pageno"] == "1" else []
            return {"results": [{"url": n if isinstance(n, str) else f"{site.url}/{n}"} for n in found]}

        return serve({"/search": answer})

    return start


def test_rounds_grow_a_missing_corpus_and_the_answer_is_the_offline_one(corpus, site, engine):
    searched = engine(lambda n: [n] if n < 4 else [])
    result = ask(corpus, search=f"searxng:{searched.url}")
    assert [row.values["n"] for row in result.rows] == ["0", "1", "2", "3"]
    assert result.summary[1] == "4 numbers"
    assert "Nothing was left to ask." in result.summary[2]
    assert result.summary[-1] == "search: 4 read = 4 kept + 0 skipped"
    assert len({asked.target for asked in searched.log}) == len(searched.log)
    requests = len(site.log), len(searched.log)
    assert ask(corpus).rows == result.rows
    assert (len(site.log), len(searched.log)) == requests
    ask(corpus, search=f"searxng:{searched.url}")
    assert len(site.log) == requests[0]


def test_the_budget_holds_and_is_spread_over_rounds(corpus, engine):
    searched, sizes = engine(lambda n: range(10 * n, 10 * n + 10)), []

    def watched(shards, executor):
        sizes.append(sum(len(shard.pages()) for shard in shards))
        return numbers(shards, executor)

    result = ask(corpus, watched, search=[f"searxng:{searched.url}"], max_queries=10, max_pages=20)
    assert sizes == [0, 4, 8, 12, 16, 20]
    assert len(searched.log) == 10
    assert "10 of 10 queries, 20 of 20 pages" in result.summary[2]


def test_two_engines_give_their_yields_and_overlap(corpus, engine):
    first, second = engine(lambda n: [] if n else [0, 1, 2]), engine(lambda n: [] if n else [2, 3])
    summary = "\n".join(ask(corpus, search=[f"searxng:{first.url}", f"searxng:{second.url}"]).summary)
    assert re.search(rf"{first.url}: queries \d+, results 3, results with evidence 3", summary)
    assert re.search(rf"{second.url}: queries \d+, results 2, results with evidence 2", summary)
    assert f"{second.url}: 1 of 4 results" in summary


def test_a_failed_engine_is_named_and_fatal_only_alone(corpus, serve, engine):
    broken, working = serve({"*": Answer("", 403)}), engine(lambda n: [0])
    with pytest.raises(GleaneryError, match=r"no search engine answered.*search\.formats"):
        ask(corpus, search=f"searxng:{broken.url}")
    result = ask(corpus, search=[f"searxng:{broken.url}", f"searxng:{working.url}"])
    assert len(result.rows) == 1
    assert any("Given up: HTTP 403" in line for line in result.summary)


def test_results_and_a_miners_links_meet_the_address_rule_and_robots_txt(corpus, serve, site, engine):
    other = serve({"*": page("private")}, "127.0.0.2")
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /1"
    queries = [Query(("0",)), Query(url=f"{site.url}/7"), Query(url=f"{other.url}/link"), Query(url="file:///a")]
    searched = engine(lambda n: [0, 1, f"{other.url}/result"])
    result = ask(corpus, lambda shards, executor: Findings([], [], queries=queries), search=f"searxng:{searched.url}")
    assert paths(corpus) == ["/0", "/7"]
    assert f"  2 lost: {client.PRIVATE}" in result.summary
    assert other.log == []


def test_the_key_reaches_neither_the_corpus_nor_the_sites(corpus, serve, site, monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", "k3y-of-the-user")
    searched = serve({"*": {"web": {"results": [{"url": f"{site.url}/0", "description": "the engine's snippet"}]}}})
    result = ask(corpus, search=f"brave:{searched.url}")
    written = b"".join(file.read_bytes() for file in corpus.rglob("*") if file.is_file())
    seen = str([(asked.target, str(asked.headers)) for asked in site.log]) + str(result.summary)
    assert len(result.rows) == 1
    assert b"k3y" not in written + seen.encode()
    assert b"snippet" not in written


def test_names_from_wikipedia_and_an_empty_folder(corpus, serve, monkeypatch):
    from functools import partial

    from gleanery.miners.names import Question, mine

    rivers = ["Aldwen", "Brannock", "Corvane", "Dunmere"]
    text = "<h1>Wessary</h1><p>The following rivers flow through it:</p><ul><li>" + "<li>".join(rivers) + "</ul>"
    wiki = serve({"/en/api.php": {"query": {"search": [{"title": "Wessary"}]}}, "/wiki/Wessary": text})
    monkeypatch.setattr(mediawiki, "WIKIPEDIA", wiki.url + "/{language}/api.php")
    corpus.mkdir()
    miner = partial(mine, Question("rivers", (), "default", 0.5))
    result = ask(corpus, miner, search="wikipedia", allow_host="127.0.0.1")
    assert sorted(row.values["name"] for row in result.rows) == rivers
    assert "rivers" in wiki.log[0].query["srsearch"]


def test_search_needs_a_corpus_and_not_a_source(tmp_path):
    (tmp_path / "a.html").write_text(page("1"))
    with pytest.raises(UsageError, match="name a corpus or a new folder"):
        ask(tmp_path, search="searxng:http://engine.example")


def test_a_question_takes_a_url_and_tells_of_a_damaged_source(site, tmp_path):
    assert ask(f"{site.url}/5").rows[0].values == {"n": "5"}
    (tmp_path / "cut.warc").write_text("WARC/1.0\r\nWARC-Type: response\r\nContent-Length: 900\r\n\r\nHTTP/1.1 200")
    with pytest.raises(InputError, match=r"no page could be read[\s\S]*cut\.warc"):
        ask(tmp_path)
    (tmp_path / "a.html").write_text(page("1"))
    assert ask(tmp_path).summary[1] == f"{tmp_path}: 2 read = 1 kept + 1 skipped"


def test_records_stops_asking_after_seven_searches_with_few_records(monkeypatch, shards_of):
    shards = shards_of({"https://a.example/": "<h1>Ada Quill</h1><p>Born: 1900<br>Height: 2 m<br>Town: Ivel"})
    asking = []

    def search_in_vain(location, miner, executor, searching, use):
        rounds = [miner(shards, executor) for _ in range(8)]
        asking.extend(bool(findings.queries) for findings in rounds)
        return rounds[-1]

    monkeypatch.setattr("gleanery.api.questions.ask", search_in_vain)
    assert len(Corpus("unused").records(["Born", "Height", "Town"])) == 1
    assert asking == [True] * 7 + [False]
