import pytest
from web.loopback import Answer, add, page, paths, reasons, redirect, stored

from gleanery.sources.web import client


def refresh(seconds, target):
    return f'<meta http-equiv="Refresh" content="{seconds}; URL={target}">'


@pytest.mark.parametrize("status", [301, 302])
@pytest.mark.parametrize("via", [None, "/welcome"])
def test_a_redirect_that_sets_a_cookie_and_returns_gives_the_page(serve, corpus, via, status):
    def with_cookie(path):
        return Answer("", status, {"Location": path, "Set-Cookie": f"{path[1:]}=1; Path=/"})

    def guarded(asked):
        if f"{asked.path[1:]}=1" in asked.headers.get("Cookie", ""):
            return page(asked.path, "/a", "/b")
        return redirect(f"{via}?back={asked.path}", status) if via else with_cookie(asked.path)

    site = serve({"*": guarded, "/welcome": lambda asked: with_cookie(asked.query["back"])})
    assert add(corpus, f"{site.url}/start", crawl=True).skipped == {}
    assert add(corpus, f"{site.url}/start", crawl=True).retired == 0
    assert paths(corpus) == ["/a", "/b", "/start"]


def test_a_loop_that_sets_ever_new_cookies_ends(serve, corpus):
    site = serve({"/": lambda asked: Answer("", 302, {"Location": "/", "Set-Cookie": f"n={asked.time}"})})
    assert reasons(add(corpus, site.url)) == {"/": client.REDIRECT_LOOP}


@pytest.mark.parametrize(
    ("html", "kept"),
    [
        (refresh(0, "new"), "/new"),
        (refresh(5, "'/new'") + "<p>This page has moved.", "/new"),
        (refresh(5, "/new") + "<p>A long article. " * 30, "/old"),
        (refresh(600, "/new") + page("Signed in"), "/old"),
        (refresh(5, "/old") + page("Live score"), "/old"),
        (refresh(0, "films://open") + page("Fargo"), "/old"),
        (f"<noscript>{refresh(0, '/new')}</noscript>" + page("Fargo"), "/old"),
    ],
)
def test_a_meta_refresh_is_a_redirect_if_the_page_is_only_there_for_it(serve, corpus, html, kept):
    site = serve({"/old": html, "/new": page("new")})
    assert add(corpus, f"{site.url}/old").skipped == {}
    assert paths(corpus) == [kept]


def test_a_meta_refresh_meets_the_rules_for_redirects(serve, corpus):
    other = serve({"*": page("private")}, "127.0.0.2")
    site = serve({"/a": refresh(0, "/b"), "/b": refresh(0, "/a"), "/away": refresh(0, f"{other.url}/private")})
    assert list(add(corpus, f"{site.url}/a").skipped) == [client.REDIRECT_LOOP]
    assert reasons(add(corpus, f"{site.url}/away")) == {"/private": client.PRIVATE}
    assert (stored(corpus), other.log) == ({}, [])
