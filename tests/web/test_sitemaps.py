import gzip

import pytest
from web.loopback import Answer, add, page, paths, reasons

RSS = "<rss><channel><link>{0}/home</link><item><link>{0}/a</link></item></channel></rss>"
ATOM = (
    '<feed xmlns="http://www.w3.org/2005/Atom"><link href="{0}/home"/>'
    '<entry><link rel="edit" href="{0}/edit"/><link href="/a"/></entry></feed>'
)


@pytest.mark.parametrize(
    ("path", "kind", "body"),
    [
        ("/sitemap.txt", "text/plain", "{0}/a\r\n"),
        ("/pages", "text/html", "{0}/a\n"),
        ("/news", "application/rss+xml", RSS),
        ("/sitemap-news.xml", "text/html", RSS),
        ("/feed.xml", "application/atom+xml", ATOM),
    ],
)
def test_text_rss_and_atom_give_their_pages_whether_given_or_named_in_robots_txt(serve, tmp_path, path, kind, body):
    site = serve({"/robots.txt": f"Sitemap: {path}", "*": lambda asked: page(asked.path)})
    site.routes[path] = Answer(body.format(site.url), headers={"Content-Type": kind})
    assert add(tmp_path / "given", site.url + path).skipped == {}
    assert paths(tmp_path / "given") == ["/a"]
    assert add(tmp_path / "crawled", site.url, crawl=True).skipped == {}
    assert paths(tmp_path / "crawled") == ["/", "/a"]


@pytest.mark.parametrize("pack", [bytes, lambda data: gzip.compress(data, 1)], ids=["plain", "gzip"])
def test_a_sitemap_may_have_50_megabytes(serve, corpus, pack):
    site = serve({"/a": page("a")})
    padding = f"<!--{'x' * 2**16}-->" * 790
    xml = f"<urlset>{padding}<url><loc>{site.url}/a</loc></url></urlset>"
    site.routes["/sitemap.xml"] = Answer(pack(xml.encode()), headers={"Content-Type": "application/xml"})
    add(corpus, f"{site.url}/sitemap.xml", timeout=600)
    assert paths(corpus) == ["/a"]


def test_a_page_that_shows_a_list_of_urls_is_a_page(serve, corpus):
    add(corpus, serve({"/": "<pre>\n" + "http://films.example/a\n" * 9}).url)
    assert paths(corpus) == ["/"]


def test_a_feed_that_gives_no_page_says_why(serve, corpus):
    site = serve({"/news": Answer(RSS.format("http://other.example"), headers={"Content-Type": "text/xml"})})
    assert reasons(add(corpus, f"{site.url}/news")) == {"/news": "a sitemap or feed that lists no page of its own site"}
