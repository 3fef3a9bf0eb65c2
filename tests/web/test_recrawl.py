import pytest
from web.loopback import Answer, add, page, paths, reasons, redirect


@pytest.fixture
def site(serve, corpus):
    """Crawled once."""
    server = serve({"/": page("home", "/a", "/b"), "/a": page("a"), "/b": page("b")})
    add(corpus, server.url, crawl=True)
    return server


@pytest.mark.parametrize("status", [404, 410])
@pytest.mark.parametrize("links", [["/a", "/b"], ["/a"]])
def test_a_page_that_is_gone_is_retired_even_if_nothing_links_to_it(site, corpus, status, links):
    site.routes |= {"/": page("home", *links), "/b": Answer("", status)}
    tally = add(corpus, site.url, crawl=True)
    assert (tally.retired, reasons(tally)["/b"]) == (1, f"HTTP {status}")
    assert paths(corpus) == ["/", "/a"]


def test_a_url_that_was_given_is_retired_and_can_come_back(site, corpus):
    del site.routes["/b"]
    assert add(corpus, f"{site.url}/b").skipped["HTTP 404"].damage
    assert paths(corpus) == ["/", "/a"]
    site.routes["/b"] = page("b")
    add(corpus, f"{site.url}/b")
    assert paths(corpus) == ["/", "/a", "/b"]


def test_a_page_that_has_moved_is_used_only_at_its_new_address(site, corpus):
    site.routes |= {"/b": redirect("/c", 301), "/c": page("b")}
    add(corpus, site.url, crawl=True)
    assert paths(corpus) == ["/", "/a", "/c"]


@pytest.mark.parametrize("answer", [Answer("", 500), Answer("", 403), redirect("/", 302)])
def test_a_page_that_fails_for_now_stays(site, corpus, answer):
    site.routes["/b"] = answer
    add(corpus, site.url, crawl=True)
    assert paths(corpus) == ["/", "/a", "/b"]
