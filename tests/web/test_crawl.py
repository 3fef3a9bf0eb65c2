import asyncio
import gzip
import itertools
import time
import zlib
from email.utils import formatdate

import httpx
import pytest
from web.loopback import Answer, add, in_turn, page, paths, reasons, redirect, stored

from gleanery import Corpus, CorpusError, UsageError
from gleanery.corpus.store import Store
from gleanery.sources.web import client
from gleanery.sources.web.block_pages import BLOCK_PAGE, SHELL
from gleanery.sources.web.journal import Journal

SITE = {
    "/": page("home", "/films/a", "films/b#cast", "/about", "/poster.jpg", "mailto:a@b.example", "//b.example/"),
    "/about": page("about", "/", "/gone", "/data"),
    "/data": Answer(b"%PDF", headers={"Content-Type": "application/pdf"}),
    "/films/a": page("a", "A", "a/"),
    "/films/A": page("capital a"),
    "/films/a/": page("a's folder"),
    "/films/b": '<base href="/deep/">' + page("b", "c"),
    "/deep/c": page("c"),
}


def gaps(requests):
    return [later.time - earlier.time for earlier, later in itertools.pairwise(requests)]


def test_a_url_gives_one_dated_page_and_the_client_names_itself(serve, corpus, monkeypatch):
    monkeypatch.setenv("GLEANERY_CONTACT", "me@films.example")
    site = serve(SITE)
    assert add(corpus, site.url).kept == 1
    assert [asked.path for asked in site.log] == ["/robots.txt", "/"]
    assert all(asked.headers["User-Agent"].startswith("gleanery/") for asked in site.log)
    assert site.log[0].headers["User-Agent"].endswith("(me@films.example)")
    assert Store(corpus).shards()[0].pages()["date"][0].endswith("Z")
    assert list(add(corpus, site.url).skipped) == ["already in the corpus"]


def test_a_crawl_fetches_each_page_of_the_site_once_and_leaves_nothing_behind(serve, corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    site = serve(SITE)
    tally = add(corpus, site.url, crawl=True)
    assert paths(corpus) == sorted(set(SITE) - {"/data"})
    assert reasons(tally) == {"/gone": "HTTP 404", "/data": "not HTML"}
    assert not any(skipped.damage for skipped in tally.skipped.values())
    assert sorted(asked.path for asked in site.log) == sorted([*SITE, "/gone", "/robots.txt", "/sitemap.xml"])
    assert list(tmp_path.iterdir()) == [corpus]
    assert not (corpus / "fetching").exists()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"max_depth": 0}, ["/"]),
        ({"max_depth": 1}, ["/", "/about", "/films/a", "/films/b"]),
        ({"max_pages": 3}, ["/", "/films/a", "/films/b"]),
        ({"include": "/films/*", "exclude": ["/A", "a/"]}, ["/", "/films/a", "/films/b"]),
    ],
)
def test_limits_and_patterns(serve, corpus, options, expected):
    add(corpus, serve(SITE).url, crawl=True, **options)
    assert paths(corpus) == expected


def test_sitemaps_indexed_and_gzipped(serve, corpus):
    site = serve({"/": page("home", "/sitemap.xml"), "/a": page("a"), "/b": page("b"), "/no": page("no")})
    xmlns = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    maps = "".join(f"<sitemap><loc>{site.url}/{name}</loc></sitemap>" for name in ("1.gz", "2.txt", "sitemap.xml"))
    index = f"<sitemapindex {xmlns}>{maps}</sitemapindex>"
    site.routes["/sitemap.xml"] = Answer(index, headers={"Content-Type": "application/xml"})
    listed = gzip.compress(f"<urlset {xmlns}><url><loc> {site.url}/a </loc></url></urlset>".encode())
    site.routes["/1.gz"] = Answer(listed, headers={"Content-Type": "application/gzip"})
    site.routes["/2.txt"] = Answer(f"{site.url}/b\n{site.url}/no", headers={"Content-Type": "text/plain"})
    add(corpus, site.url, crawl=True, sitemaps=False)
    assert paths(corpus) == ["/"]
    assert add(corpus, f"{site.url}/sitemap.xml", exclude="/no").kept == 2
    add(corpus, site.url, crawl=True)
    assert paths(corpus) == ["/", "/a", "/b", "/no"]


def test_a_refused_sitemap_is_no_loss(serve, corpus):
    assert add(corpus, serve({"/": page("home"), "/sitemap.xml": Answer("", 403)}).url, crawl=True).skipped == {}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_of_urls_on_several_hosts(serve, corpus, tmp_path, encoding):
    port = serve(SITE).server_port
    lines = ["# films", "", "not a url", *(f"http://s{n}.example:{port}/films/a" for n in range(80))]
    (tmp_path / "urls.txt").write_text("\r\n".join(lines), encoding)
    tally = add(corpus, tmp_path / "urls.txt")
    assert (tally.read, tally.kept) == (81, 80)


def test_robots_txt_is_obeyed_by_name_and_after_a_redirect(serve, corpus):
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: gleanery\nDisallow: /secret"
    site = serve({"/robots.txt": rules, "/": page("home", "/secret/a", "/r", "/ok"), "/r": redirect("/secret/b")})
    site.routes["*"] = page("any")
    tally = add(corpus, site.url, crawl=True)
    assert reasons(tally) == dict.fromkeys(["/secret/a", "/secret/b"], "forbidden by robots.txt")
    assert paths(corpus) == ["/", "/ok"]
    assert not any("secret" in asked.path for asked in site.log)
    assert add(corpus, f"{site.url}/secret/a", robots=False).kept == 1


@pytest.mark.parametrize(
    ("agent", "ours"),
    [("Glean", False), ("glean*", False), ("gleanery-news", False), ("GLEANERY", True), ("gleanery/0.1 # us", True)],
)
@pytest.mark.parametrize("newline", ["\n", "\r"])
def test_a_group_of_robots_txt_is_ours_only_by_our_whole_name(serve, corpus, agent, ours, newline):
    rules = newline.join(["User-agent: *", "Disallow: /a", f"User-agent : {agent}", "Disallow: /b"])
    add(corpus, serve({"/robots.txt": rules, "*": page("any", "/a", "/b")}).url, crawl=True)
    assert paths(corpus) == ["/", "/a" if ours else "/b"]


def test_an_unreadable_robots_txt_allows_nothing(serve, corpus):
    site = serve({"/robots.txt": Answer("", 500), "/": page("home")})
    assert reasons(add(corpus, site.url)) == {"/": "its robots.txt cannot be read (HTTP 500)"}
    assert site.asked("/") == []


@pytest.mark.parametrize(("rules", "delay"), [("User-agent: *\nCrawl-delay: 0.3", 0), ("", 0.3)])
def test_requests_to_a_host_are_spaced_even_across_sources(serve, corpus, rules, delay):
    site = serve({"/robots.txt": rules, "/": page("home", "/a", "/b"), "*": page("any")})
    Corpus(corpus).add(site.url, f"{site.url}/c", crawl=True, sitemaps=False, delay=delay)
    assert len(site.log) == 5
    # robots.txt arrives before any page is asked for, however late the server sees the first of them.
    assert site.log[-1].time - site.log[0].time >= 3 * 0.3


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_obeyed(serve, corpus, status):
    site = serve({"/": in_turn(Answer("", status, {"Retry-After": "1"}), page("home"))})
    assert add(corpus, site.url).kept == 1
    assert gaps(site.asked("/"))[0] >= 1


def test_retry_after_may_be_a_date():
    def wait(text):
        return client.Reply("", 429, httpx.Headers({"Retry-After": text})).retry_after

    assert 3000 < wait(formatdate(time.time() + 3600, usegmt=True)) <= 3600
    assert wait("soon") is None


def test_a_site_that_asks_for_a_long_wait_is_left_alone(serve, corpus):
    links = [f"/{number}" for number in range(20)]
    site = serve({"/": page("home", *links), "*": Answer("", 429, {"Retry-After": "86400"})})
    tally = add(corpus, site.url, crawl=True, sitemaps=False)
    assert reasons(tally) == dict.fromkeys(links, "the site asks for a wait of 86400 s (HTTP 429)")
    assert sum(asked.path in links for asked in site.log) <= 8  # Those in flight when the first answer came.


def test_a_fault_is_tried_again_a_few_times(serve, corpus):
    cut = Answer([b"<p>half"].__iter__(), headers={"Content-Length": "100"})
    routes = {"/": page("home", "/a", "/b", "/c"), "/a": in_turn(Answer("", 500), page("a")), "/b": Answer("", 502)}
    site = serve(routes | {"/c": in_turn(cut, page("c"))})
    assert reasons(add(corpus, site.url, crawl=True)) == {"/b": "HTTP 502"}
    assert len(site.asked("/b")) == client.TRIES
    assert stored(corpus)[f"{site.url}/c"] == page("c")


def test_a_link_trap_ends_at_the_page_limit_and_starves_no_page(serve, corpus):
    trap = lambda asked: page(asked.path, f"{asked.path}/x", f"{asked.path}/y")  # noqa: E731
    site = serve({"/": page("home", "/trap", "/a"), "/a": page("a", "/b"), "/b": page("b"), "*": trap})
    tally = add(corpus, site.url, crawl=True, max_pages=40)
    assert tally.kept == 40
    assert "/b" in paths(corpus)
    assert list(tally.skipped) == ["not fetched, past --max-pages 40"]


def test_the_limit_on_bytes(serve, corpus):
    site = serve({"*": lambda asked: page("word " * 80_000, f"{asked.path}x")})
    tally = add(corpus, site.url, crawl=True, max_megabytes=1)
    assert (tally.kept, list(tally.skipped)) == (3, ["not fetched, past --max-megabytes 1"])


def trickle(asked):
    return Answer(time.sleep(0.05) or b"<p>." for _ in itertools.count())


def test_a_slow_response_is_tried_again_and_then_given_up(serve, corpus):
    site = serve({"/": page("home", "/slow", "/a"), "/slow": trickle, "/a": in_turn(trickle(None), page("a"))})
    assert reasons(add(corpus, site.url, crawl=True, timeout=1.5)) == {
        "/slow": "no whole answer in 1.5 s (see --timeout)"
    }
    assert paths(corpus) == ["/", "/a"]


def test_a_page_without_a_length_that_ends_early_is_fetched_again_or_reported(serve, corpus):
    whole = b"<html><body><b>Price</b> <span>$183.50</span><a href=/cut>more</a>"
    cut = whole[: whole.index(b"3.50")]
    site = serve({"/": in_turn(Answer(iter([cut])), Answer(iter([whole]))), "/cut": lambda asked: Answer(iter([cut]))})
    assert reasons(add(corpus, site.url, crawl=True)) == {"/cut": "the response ends in mid-page"}
    assert list(stored(corpus).values()) == [whole.decode()]


def test_an_endless_response_and_a_gzip_bomb_are_cut_off(serve, corpus):
    zipped = {"Content-Encoding": "gzip"}
    site = serve(
        {
            "/": Answer(gzip.compress(page("home", "/endless", "/bomb").encode()), headers=zipped),
            "/endless": Answer(itertools.repeat(b"x" * 2**20)),
            "/bomb": Answer(gzip.compress(bytes(40 * 2**20), 1), headers=zipped),
        }
    )
    assert reasons(add(corpus, site.url, crawl=True)) == dict.fromkeys(["/endless", "/bomb"], "larger than 32 MiB")


@pytest.mark.parametrize(
    ("encoding", "pack"),
    [
        ("gzip", lambda data: gzip.compress(data[:9]) + gzip.compress(data[9:])),
        ("deflate", zlib.compress),
        ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ],
    ids=["two members", "zlib", "raw deflate"],
)
def test_a_compressed_body_is_read_whole_or_reported(serve, corpus, encoding, pack):
    body, headers = pack(page("a whole page").encode()), {"Content-Encoding": encoding}
    site = serve({"/": Answer(body, headers=headers), "/cut": Answer(body[:-10], headers=headers)})
    add(corpus, site.url)
    assert list(stored(corpus).values()) == [page("a whole page")]
    assert reasons(add(corpus, f"{site.url}/cut")) == {"/cut": "damaged compression"}


def test_the_time_limit_drops_requests_in_flight_and_the_next_run_goes_on(serve, corpus):
    site = serve({"/": page("home", "/slow"), "/slow": trickle})
    for seconds in (1, 4, 16):  # A loaded machine may need longer to get as far as /slow.
        left = reasons(add(corpus, site.url, crawl=True, max_seconds=seconds, timeout=600))
        if "/slow" in left:
            break
    assert f"--max-seconds {seconds}" in left["/slow"]
    site.log.clear()
    site.routes["/slow"] = page("slow")
    assert add(corpus, site.url, crawl=True).kept == 1
    assert site.asked("/") == []


def test_redirect_loops_and_endless_chains(serve, corpus):
    site = serve({"/": page("home", "/a", "/self", "/n"), "/a": redirect("/b"), "/b": redirect("/a")})
    site.routes |= {"/self": redirect("/self"), "*": lambda asked: redirect(f"{asked.path}n")}
    tally = add(corpus, site.url, crawl=True)
    assert {reason: skipped.count for reason, skipped in tally.skipped.items()} == {"a redirect loop": 3}


def test_a_crawl_takes_the_site_that_its_start_redirects_to(serve, corpus):
    new = serve(SITE, "127.0.0.2")
    add(corpus, serve({"/": redirect(new.url, 301)}).url, crawl=True, max_depth=1, allow_host=["127.0.0.2"])
    assert sorted(stored(corpus)) == [new.url + path for path in ("/", "/about", "/films/a", "/films/b")]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Answer("<p>No.", 403), BLOCK_PAGE + " (HTTP 403)"),
        (Answer("<title>Just a moment...</title><script></script>", 503), BLOCK_PAGE + " (HTTP 503)"),
        ("<h1>One more step</h1><p>Please verify you are human to go on.", BLOCK_PAGE),
        ('<div id="app"></div><script src="a.js"></script>', SHELL),
        ("<h1>Access Denied</h1><p>Director: Ann Lee<p>Year: 1997", None),
    ],
)
def test_block_pages_and_shells_are_reported_as_such(serve, corpus, answer, reason):
    tally = add(corpus, serve({"/": answer}).url)
    assert (reasons(tally).get("/"), tally.kept) == (reason, int(reason is None))


def test_a_full_disk_ends_the_crawl_with_its_cause(serve, corpus, monkeypatch):
    def append(self, visit):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Journal, "append", append)
    with pytest.raises(CorpusError, match=r"cannot write the corpus.*No space"):
        add(corpus, serve(SITE).url, crawl=True)


def test_it_works_inside_a_running_event_loop(serve, corpus):
    async def notebook_cell():
        return add(corpus, serve(SITE).url)

    assert asyncio.run(notebook_cell()).kept == 1


@pytest.mark.parametrize("options", [{"crawl": True}, {"max_depth": 1}, {"max_pages": 0}, {"include": "a"}])
def test_options_that_make_no_sense_are_refused(corpus, options):
    with pytest.raises(UsageError, match="--"):
        add(corpus, [("https://films.example/", page("a"))], **options)
