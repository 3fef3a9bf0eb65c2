import gzip
import io
import zlib

import brotli
import pytest
import zstandard
from archive_samples import DATE, arc, html, http, record, records, url

from gleanery.corpus.document import decode
from gleanery.corpus.page import MAX_PAGE_BYTES
from gleanery.sources.warc import read_warc

BODY = html(0).encode()
TYPE = "Content-Type: text/html"


def chunked(body):
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (body[:9], body[9:], b""))


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        (["Transfer-Encoding: chunked"], chunked(BODY)),
        (["Content-Encoding: gzip"], gzip.compress(BODY)),
        (["content-encoding: br"], brotli.compress(BODY)),
        (["Content-Encoding: zstd"], zstandard.compress(BODY)),
        (["Content-Encoding: deflate"], zlib.compress(BODY)),
        (["Content-Encoding: gzip", "Transfer-Encoding: chunked"], chunked(gzip.compress(BODY))),
        (["Content-Encoding: gzip", "Transfer-Encoding: chunked"], BODY),
        (["Content-Encoding: br"], BODY),
        (["Content-Encoding: deflate"], BODY),
        (["Content-Encoding: deflate"], zlib.compress(BODY, wbits=-15)),
        (["Content-Encoding: gzip"], gzip.compress(BODY[:30]) + gzip.compress(BODY[30:])),
        (["Content-Encoding: gzip"], gzip.compress(BODY) + b"\n<!-- cached -->"),
        (["Content-Encoding: gzip"], gzip.compress(BODY)[:-8]),
        (["Content-Length: 9999"], BODY),
    ],
    ids=range(14),
)
def test_bodies_are_decoded(read_file, headers, body):
    (page,) = read_file("a.warc", record(url(0), http(body, headers=[TYPE, *headers]))).pages
    assert (page.url, page.body, page.date) == (url(0), BODY, DATE)


PRICES = (
    b"<html><body><div>" + b"".join(b"<p>Lamp %d: <b>$%d.50</b>" % (n, n * n) for n in range(200)) + b"</div></html>"
)
START = PRICES[: PRICES.index(b"$169") + 3]


@pytest.mark.parametrize(
    "warc",
    [
        record(url(0), http(b"<p>$16"), Truncated="length"),
        record(url(0), b"<p>$16", "resource", content_type="text/html", Truncated="time"),
        record(url(0), b"$16", "conversion", content_type="text/plain", Truncated="length"),
        record(url(0), http(b"<p>$16", headers=[TYPE, "Content-Length: 99"])),
        record(url(0), http(START)),
        record(url(0), http(b"<html><body><p>Lamp<p cla")),
        record(url(0), http(chunked(PRICES)[:300], headers=[TYPE, "Transfer-Encoding: chunked"])),
        record(url(0), http(gzip.compress(PRICES)[:400], headers=[TYPE, "Content-Encoding: gzip"])),
        record(url(0), http(zlib.compress(PRICES, wbits=-15)[:400], headers=[TYPE, "Content-Encoding: deflate"])),
        record(url(0), http(brotli.compress(PRICES)[:300], headers=[TYPE, "Content-Encoding: br"])),
        record(url(0), http(PRICES[50:], "206 Partial", [TYPE, f"Content-Range: bytes 50-99/{len(PRICES)}"])),
        record(url(0), http(b"<p>a\r\n\r\n<p>b")).replace(b"Length: 71", b"Length: 63"),
    ],
    ids=range(12),
)
def test_a_response_that_ends_early_is_lost_and_named(read_file, warc):
    reading = read_file("a.warc", warc + records()[1])
    assert reading.urls == [url(1)]
    assert (reading.skips[0].name, reading.skips[0].damage) == (url(0), True)


@pytest.mark.parametrize(
    ("body", "headers", "fields"),
    [
        (PRICES + b"\n<!-- 0.1 s -->\n", [], {"Truncated": "disconnect"}),
        (b"<!doctype html><title>A</title><table><tr><td>1</table><p>End tags are optional", [], {}),
        (b"<html><div>Sloppy", ["Content-Length: 17"], {}),
        (b"<html><div>Sloppy</html><script>count()</script>", [], {}),
    ],
    ids=range(4),
)
def test_a_whole_page_is_not_taken_for_a_cut_one(read_file, body, headers, fields):
    (page,) = read_file("a.warc", record(url(0), http(body, headers=[TYPE, *headers]), **fields)).pages
    assert page.body == body


def test_a_text_sitemap_is_no_page(read_file):
    sitemap = http(f"{url(1)}\n{url(2)}\n".encode(), headers=["Content-Type: text/plain"])
    assert read_file("a.warc", record(url("sitemap.txt"), sitemap)).reasons == ["a list of URLs, not a page"]


def test_what_is_no_page_is_counted(read_file):
    warc = [
        record("", b"software: x", "warcinfo"),
        record(url(0), b"GET / HTTP/1.1\r\n\r\n", "request"),
        record(url(1), http(BODY, "301 Moved")),
        record(url(2), http(BODY, "404 Not Found")),
        record(url(3), http(b""), "revisit"),
        record(url(4), http(b"PNG", headers=["Content-Type: image/png"])),
        record(url(5), http(gzip.compress(BODY)[:-8] + bytes(8), headers=[TYPE, "Content-Encoding: gzip"])),
        record(f"<{url(6)}>", b"HTTP/1.1 100 Continue\r\n\r\n" + http(BODY, headers=[])),
        record(url(7), BODY, "resource", content_type="text/html"),
    ]
    reading = read_file("a.warc", b"".join(warc))
    assert reading.reasons == ["redirect", "HTTP 404", "revisit of an unchanged page", "not HTML", "damaged gzip body"]
    assert reading.urls == [url(6), url(7)]


def test_wet_lines_are_blocks_and_not_markup(read_file):
    (page,) = read_file("a.wet", record(url(0), b"1. a <b>\n*c*", "conversion", content_type="text/plain")).pages
    assert decode(page) == "<p>1. a &lt;b&gt;<p>*c*"


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zstandard.compress])
def test_a_cut_anywhere_inside_a_record_is_reported(read_file, pack):
    first, second = map(pack, records(2))
    for cut in range(1, len(second) - 4):
        reading = read_file("a.warc", first + second[:cut])
        assert reading.damage == ["cut off"], cut
        assert reading.urls[0] == url(0)
        assert all(html(n) == decode(page) for n, page in enumerate(reading.pages))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zstandard.ZstdCompressor(write_checksum=True).compress])
@pytest.mark.parametrize("victim", [0, 2])
def test_bytes_lost_in_the_middle_cost_one_record(read_file, pack, victim):
    parts = [pack(one) for one in records(5)]
    whole = parts[victim]
    for cut in range(12, len(whole) - 12):
        parts[victim] = whole[:cut]
        reading = read_file("a.warc", b"".join(parts))
        assert {url(n) for n in range(5) if n != victim} <= set(reading.urls), cut
        assert reading.damage, cut


@pytest.mark.parametrize("length", [b"7", b"400", b"999999", b"99999999999999", b"-1", b"x"])
def test_a_wrong_length_costs_one_record(read_file, length):
    parts = records(4)
    parts[1] = parts[1].replace(b"Content-Length: ", b"Content-Length: " + length + b"\r\nOld: ")
    reading = read_file("a.warc", b"".join(parts))
    assert (reading.urls, len(reading.damage)) == ([url(0), url(2), url(3)], 1)


def test_damage_in_an_arc(read_file):
    reading = read_file("a.arc", arc().replace(b"<h1>Page 1</h1>", b""))
    assert (reading.urls, reading.damage) == ([url(0), url(2)], ["damaged"])


def test_a_page_that_quotes_a_warc_is_whole(read_file):
    body = b"<pre>" + records(1)[0]
    reading = read_file("a.warc", record(url(5), http(body)) + records(1)[0])
    assert ([page.body for page in reading.pages], reading.skips) == ([body, BODY], [])


def test_a_huge_record_is_passed_over(read_file):
    huge = bytes(MAX_PAGE_BYTES + 2**17)
    video = record(url(8), http(huge, headers=["Content-Type: video/mp4"]))
    reading = read_file("a.warc", record(url(9), http(huge)) + records(1)[0] + video)
    assert (reading.urls, reading.reasons) == ([url(0)], ["larger than 32 MiB", "not HTML"])


def test_zstd_with_its_own_dictionary(read_file):
    dictionary = zstandard.train_dictionary(1024, records(200))
    packed = zstandard.compress(dictionary.as_bytes())
    frames = map(zstandard.ZstdCompressor(dict_data=dictionary).compress, records())
    reading = read_file(
        "a.warc.zst", b"\x5d\x2a\x4d\x18" + len(packed).to_bytes(4, "little") + packed + b"".join(frames)
    )
    assert (reading.urls, reading.skips) == ([url(0), url(1), url(2)], [])


@pytest.mark.parametrize("data", [records(1)[0], arc(1), arc(1)[arc(1).index(b"https:") :]], ids=range(3))
def test_one_fetched_record(data):
    (page,) = read_warc(io.BytesIO(gzip.compress(data)), "range")
    assert page.body == BODY
