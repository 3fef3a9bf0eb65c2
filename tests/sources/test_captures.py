"""Fetches that take several records, judged by the pages that end up in use."""

import json
from itertools import permutations

import pytest
from archive_samples import http, record, url

from gleanery.api.add import add as add_sources
from gleanery.corpus.ingest import UNKNOWN_PAGE, UNKNOWN_VERSION
from gleanery.corpus.store import Store
from gleanery.parallel import Executor
from gleanery.sources.segments import MISSING

A, B = url("a"), url("b")


@pytest.fixture(scope="module")
def pool():
    with Executor(workers=1) as executor:
        yield executor


@pytest.fixture
def add(tmp_path, pool):
    """Adds files with these bytes in one command, and gives the last one's tally."""

    def add(*contents):
        files = [tmp_path / f"file{n}" for n in range(len(contents))]
        for file, data in zip(files, contents, strict=True):
            file.write_bytes(data)
        return add_sources(tmp_path / "corpus", files, pool)[str(files[-1])]

    return add


@pytest.fixture
def texts(tmp_path):
    return lambda: sorted(text for shard in Store(tmp_path / "corpus").shards() for text in shard.nodes("text")["text"])


def day(n):
    return f"2024-05-0{n}T00:00:00Z"


def response(text, n=1, target=A, **fields):
    return record(target, http(f"<p>{text}".encode()), date=day(n), **fields)


def revisit(n, target=A, status="200 OK", **fields):
    return record(target, http(b"", status), "revisit", day(n), **fields)


MESSAGE = http(b"<p>$183.50")
SEGMENTS = [
    record(A, MESSAGE[:-4], Record_ID="<urn:1>", Segment_Number=1),
    record(A, MESSAGE[-4:-2], "continuation", Segment_Origin_ID="<urn:1>", Segment_Number=2),
    record(A, b"50", "continuation", Segment_Origin_ID="<urn:1>", Segment_Number=3, Segment_Total_Length=len(MESSAGE)),
]


@pytest.mark.parametrize("files", [[b"".join(SEGMENTS)], *permutations(SEGMENTS)], ids=range(7))
def test_segments_are_joined_across_files(add, texts, files):
    assert not add(*files).skipped
    assert texts() == ["$183.50"]


@pytest.mark.parametrize("missing", range(3))
def test_a_record_without_one_of_its_segments_is_named(add, texts, missing):
    tally = add(b"".join(SEGMENTS[:missing] + SEGMENTS[missing + 1 :]))
    assert (texts(), tally.read, tally.skipped[MISSING].names) == ([], 1, [A])


FIRST = response("first", Record_ID="<urn:1>", Payload_Digest="sha1:ONE")
SECOND = response("second", 2)
REFERENCES = [{"Refers_To_Date": day(1)}, {"Payload_Digest": "sha1:ONE"}, {"Refers_To": "<urn:1>"}]


@pytest.mark.parametrize("reference", REFERENCES)
@pytest.mark.parametrize("step", [1, -1])
def test_a_revisit_brings_back_the_version_that_it_refers_to(add, texts, reference, step):
    for _ in range(2):
        add(*[FIRST, SECOND, revisit(3, **reference)][::step])
        assert texts() == ["first"]


def test_a_revisit_in_a_later_add(add, texts):
    add(FIRST + SECOND)
    assert add(revisit(3, Payload_Digest="sha1:ONE")).skipped[UNKNOWN_VERSION].names == [A]
    assert add(revisit(3, B, Payload_Digest="sha1:ONE")).skipped[UNKNOWN_PAGE].names == [B]
    assert add(revisit(3, status="304 Not Modified", Refers_To_Date=day(1))).superseded == 1
    assert texts() == ["first"]
    assert add(revisit(4, status="404 Not Found")).retired == 1
    assert texts() == []


def test_a_revisit_is_older_than_a_later_fetch(add, texts):
    add(FIRST + response("third", 3) + revisit(2, Refers_To_Date=day(1)))
    assert texts() == ["third"]


def test_a_revisit_of_another_urls_content_supersedes_its_own(add, texts):
    tally = add(FIRST + response("old", 1, B) + revisit(2, B, Refers_To_Target_URI=A, Refers_To_Date=day(1)))
    assert (texts(), tally.superseded, tally.retired) == (["first"], 1, 0)


EXCHANGES = [("GET", "", "one"), ("POST", "page=2", "stale"), ("POST", "page=3", "three"), ("POST", "page=2", "two")]


@pytest.mark.parametrize("link", ["request", "response", None])
@pytest.mark.parametrize("step", [1, -1])
def test_answers_to_different_forms_in_a_warc_are_different_pages(add, texts, link, step):
    warc = b""
    for n, (method, form, text) in enumerate(EXCHANGES):
        fields = {kind: {"Record_ID": f"<urn:{kind}{n}>"} for kind in ("request", "response")}
        if link:
            fields[link]["Concurrent_To"] = f"<urn:{'response' if link == 'request' else 'request'}{n}>"
        request = record(A, f"{method} /a HTTP/1.1\r\nHost: x\r\n\r\n{form}".encode(), "request", **fields["request"])
        warc += b"".join([request, response(text, **fields["response"])][::step])
    tally = add(warc)
    assert (texts(), tally.kept, tally.superseded) == (["one", "three", "two"], 4, 1)


def har(*entries):
    return json.dumps({"log": {"entries": entries}}).encode()


def exchange(text, method="GET", form=None, status=200, **content):
    return {
        "request": {"url": A, "method": method, "postData": form},
        "response": {"status": status, "content": {"mimeType": "text/html", "text": f"<p>{text}", **content}},
    }


@pytest.mark.parametrize(
    ("recorded", "used"),
    [
        (lambda form: {"text": form}, ["one", "three", "two"]),
        (lambda form: {"params": [{"name": "page", "value": form}]}, ["one", "three", "two"]),
        (lambda form: None, ["one", "stale", "three", "two"]),
    ],
)
def test_answers_to_different_forms_in_a_har_are_different_pages(add, texts, recorded, used):
    entries = [exchange(text, method, recorded(form)) for method, form, text in EXCHANGES]
    add(har(*entries, exchange("no such form", "POST", status=404)))
    assert texts() == used


def test_a_har_retires_a_page_but_does_not_replace_it_with_a_shortened_one(add, texts):
    assert add(har(exchange("$183.50", size=10), exchange("$18", size=10))).kept == 1
    assert texts() == ["$183.50"]
    assert add(har(exchange("", status=410))).retired == 1
