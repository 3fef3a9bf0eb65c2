import gzip
import itertools
import json
import time

import pytest
from web.loopback import Answer, add, in_turn, page, paths, reasons, run, stored

from gleanery import InputError

PATTERN = "films.example/*"
NOTHING = Answer({"message": "No Captures found for: films.example/"}, 404)


class Mirror:
    """An index and a data server. `pages` holds the index's answer for each of its pages."""

    def __init__(self, serve):
        self.file, self.pages = b"", []
        self.server = serve({"/new-index": self.index, "/crawl/a.warc.gz": self.data})
        snapshots = [{"id": name, "cdx-api": f"{self.server.url}/{name}-index"} for name in ("new", "old")]
        self.server.routes |= {"/collinfo.json": snapshots, "/old-index": NOTHING}

    def capture(self, path, text=None, head="", **fields):
        url = f"https://films.example{path}"
        block = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nX-Crawler-Content-Encoding: gzip\r\n\r\n"
        block += page(text or path)
        record = gzip.compress(
            f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Date: 2025-08-02T23:24:28Z\r\nWARC-Target-URI: {url}\r\n{head}"
            f"Content-Length: {len(block)}\r\n\r\n{block}\r\n\r\n".encode()
        )
        return self.listed(url, record, **fields)

    def arc_capture(self, path, head=""):
        """As in the snapshots up to 2012."""
        url, block = f"https://films.example{path}", f"HTTP/1.1 200 OK\r\nContent-Type:text/html\r\n{head}\r\n"
        block += page(path)
        return self.listed(
            url, gzip.compress(f"{url} 192.0.2.1 20120204093938 text/html {len(block)}\n{block}\n".encode())
        )

    def listed(self, address, record, **fields):
        line = {"url": address, "status": "200", "timestamp": "20250802", "mime-detected": "text/html"}
        line |= {"filename": "crawl/a.warc.gz", "offset": str(len(self.file)), "length": str(len(record))}
        self.file += record
        return json.dumps(line | fields) + "\n"

    def index(self, asked):
        assert (asked.query["url"], asked.query["filter"]) == (PATTERN, "=status:200")
        if "showNumPages" in asked.query:
            return {"pages": len(self.pages), "pageSize": 5, "blocks": 1}
        answer = self.pages[int(asked.query["page"])]
        return answer(asked) if callable(answer) else answer

    def data(self, asked):
        first, last = map(int, asked.headers["Range"].removeprefix("bytes=").split("-"))
        return Answer(self.file[first : last + 1], 206)


@pytest.fixture
def mirror(serve, monkeypatch):
    mirror = Mirror(serve)
    monkeypatch.setenv("GLEANERY_COMMON_CRAWL_INDEX", mirror.server.url)
    monkeypatch.setenv("GLEANERY_COMMON_CRAWL_DATA", mirror.server.url)
    return mirror


def take(corpus, **options):
    return add(corpus, common_crawl=PATTERN, **options)


def test_the_command_takes_each_pages_newest_capture(mirror, corpus):
    first = mirror.capture("/a", "old", timestamp="20250801") + mirror.capture("/a", "new")
    others = mirror.capture("/moved", status="301") + mirror.capture("/p", **{"mime-detected": "application/pdf"})
    past_the_end = Answer({"message": "Page 3 invalid: First Page is 0, Last Page is 2"}, 400)
    mirror.pages = [first + others, NOTHING, mirror.capture("/b"), past_the_end]
    done = run("add", corpus, "--common-crawl", PATTERN, "--delay", 0)
    assert done.stderr.startswith(f"common-crawl:{PATTERN}: 3 read = 2 kept + 1 skipped\n")
    assert stored(corpus) == {"https://films.example/a": page("new"), "https://films.example/b": page("/b")}
    assert len(mirror.server.asked("/crawl/a.warc.gz")) == 2


def test_a_404_in_json_is_empty_and_any_other_a_fault(mirror, corpus, tmp_path):
    assert take(corpus, snapshot="old").read == 0
    del mirror.server.routes["/old-index"]
    assert "HTTP 404" in next(iter(take(tmp_path / "other", snapshot="old").skipped))
    with pytest.raises(InputError, match="no snapshot older; the newest are new, old"):
        take(corpus, snapshot="older")


def test_a_503_and_a_cut_line_are_asked_again_and_the_answer_is_cached(mirror, corpus):
    lines = mirror.capture("/a") + mirror.capture("/b")
    mirror.pages = [in_turn(Answer("Slow down", 503), lines[:-30], lines)]
    assert take(corpus, max_pages=1).kept == 1
    mirror.server.log.clear()
    assert take(corpus).kept == 1
    assert {asked.path for asked in mirror.server.log} == {"/crawl/a.warc.gz"}


def test_a_slow_answer_of_the_index_is_asked_again(mirror, corpus):
    endless = Answer(time.sleep(0.05) or b" " for _ in itertools.count())
    mirror.pages = [in_turn(endless, mirror.capture("/a"))]
    assert take(corpus, timeout=1.5).skipped == {}
    assert paths(corpus) == ["/a"]


def test_the_arc_records_of_old_snapshots_are_read(mirror, corpus):
    truncated = "x-commoncrawl-ContentTruncated:TruncatedInDownload\r\n"
    mirror.pages = [mirror.arc_capture("/a") + mirror.arc_capture("/cut", truncated)]
    assert reasons(take(corpus)) == {"/cut": "the response ends in mid-page"}
    assert stored(corpus) == {"https://films.example/a": page("/a")}


def test_an_ignored_range_is_not_read(mirror, corpus):
    mirror.pages = [mirror.capture("/a")]
    mirror.server.routes["/crawl/a.warc.gz"] = Answer(itertools.repeat(bytes(2**16)))
    assert reasons(take(corpus)) == {"/a": "the data server ignored the byte range"}


def test_short_truncated_and_misplaced_records_are_named(mirror, corpus):
    mirror.pages = [
        mirror.capture("/cut", head="WARC-Truncated: length\r\n")
        + mirror.capture("/other", url="https://films.example/misplaced")
        + mirror.capture("/whole")
        + mirror.capture("/short", length="5000")
    ]
    assert reasons(take(corpus)) == {
        "/cut": "the response ends in mid-page",
        "/misplaced": "the record is of another URL than the index says",
        "/short": "the data server sent a record of the wrong length",
    }
    assert paths(corpus) == ["/whole"]


def test_it_gives_up_on_a_server_that_refuses_and_goes_on_next_time(mirror, corpus):
    mirror.pages = ["".join(mirror.capture(f"/{number}") for number in range(8))]
    routes, log = mirror.server.routes, mirror.server.log
    routes["/crawl/a.warc.gz"] = lambda asked: mirror.data(asked) if len(log) < 6 else Answer("", 403)
    tally = take(corpus)
    assert (tally.kept, len(log)) == (2, 8)
    assert any("the same command goes on" in reason for reason in tally.skipped)
    routes["/crawl/a.warc.gz"] = mirror.data
    assert (take(corpus).kept, len(log)) == (6, 14)
