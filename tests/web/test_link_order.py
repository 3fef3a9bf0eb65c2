"""Session ids and endless calendars must not use up a crawl."""

import calendar
import itertools

import pytest
from web.loopback import add, page, paths, stored

from gleanery.sources.web.visitor import DUPLICATE

NAMES = ["".join(letters).title() for letters in itertools.product("bdklm", "aeiou", ("ra", "no"))]


def shop_with_sessions(address):
    """Gives a new session id on every page. `address` joins a path and an id."""
    ids = itertools.count(0xA1B2C3D4E5F60001)

    def answer(asked):
        session, number = f"{next(ids):x}", asked.path.partition("/item/")[2].partition(";")[0]
        if not number:
            return page("Shop", *(address(f"/item/{n}", session) for n in range(0, 30, 10)))
        neighbours = (f"/item/{(int(number) + step) % 30}" for step in (-1, 1, 2))
        return page(NAMES[int(number)], *(address(path, session) for path in ("/", *neighbours)))

    return {"*": answer}


SESSIONS = {
    "query": lambda path, session: f"{path}?lang=en&s={session[-4:]}",
    "path parameter": lambda path, session: f"{path};jsessionid={session}",
    "folder": lambda path, session: f"/{session}{path}",
    "two ids": lambda path, session: f"{path}?id={session}&token={session[::-1]}",
}


def headings(corpus):
    return sorted(html[4 : html.index("</h1>")] for html in stored(corpus).values())


@pytest.mark.parametrize("kind", SESSIONS)
def test_each_page_of_a_site_with_session_ids_is_kept_once_and_the_crawl_ends(serve, corpus, kind):
    site = serve(shop_with_sessions(SESSIONS[kind]))
    tally = add(corpus, site.url, crawl=True, sitemaps=False)
    assert headings(corpus) == sorted([*NAMES[:30], "Shop"])
    assert len(site.log) < 100
    assert not any(skipped.damage or "--max-pages" in reason for reason, skipped in tally.skipped.items())


def test_a_second_crawl_under_new_session_ids_doubles_no_page(serve, corpus):
    site = serve(shop_with_sessions(SESSIONS["query"]))
    for _ in range(2):
        add(corpus, site.url, crawl=True, sitemaps=False)
    assert headings(corpus) == sorted([*NAMES[:30], "Shop"])


@pytest.mark.parametrize("address", ["/events?month={}", "/events/{}/", "/events-{}.html"])
def test_an_endless_calendar_waits_for_a_long_chain_of_real_pages(serve, corpus, address):
    def answer(asked):
        number = int("".join(filter(str.isdigit, asked.target)))
        if asked.path.startswith("/list"):
            return page(NAMES[number], f"/list?page={min(number + 1, 49)}")
        month = f"{calendar.month_name[number % 12 + 1]} {number // 12}</h1><h1>No events"
        return page(month, *(address.format(number + step) for step in (-12, -1, 1, 12)))

    site = serve({"/": page("home", address.format(24_000), "/list?page=0"), "*": answer})
    add(corpus, site.url, crawl=True, sitemaps=False, max_pages=100)
    assert paths(corpus).count("/list") == 50


def test_a_parameter_that_often_changes_nothing_is_still_followed(serve, corpus):
    """`page=1` repeats each of 20 lists, and only the last has a second page."""

    def answer(asked):
        number = int(asked.path[1:])
        if asked.query.get("page") == "2":
            return page("The second page")
        return page(NAMES[number], f"/{number}?page=1", f"/{number + 1}" if number < 19 else "/19?page=2")

    site = serve({"*": answer})
    tally = add(corpus, f"{site.url}/0", crawl=True, sitemaps=False)
    assert headings(corpus) == sorted([*NAMES[:20], "The second page"])
    assert tally.skipped[DUPLICATE].count == 20


def test_pages_that_differ_only_in_a_picture_or_a_number_are_all_kept(serve, corpus):
    links = [f"/{kind}?id={number}" for kind in ("photo", "score") for number in range(20)]
    routes = {
        "/": page("home", *links),
        "/photo": lambda asked: f"<h1>Photo</h1><img src='/picture?id={asked.query['id']}'>",
        "/score": lambda asked: page(f"Score {asked.query['id']}"),
    }
    assert add(corpus, serve(routes).url, crawl=True).kept == 41
