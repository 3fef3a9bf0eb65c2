import logging

import pytest
from web.loopback import Answer, in_turn, redirect

from gleanery import UsageError
from gleanery.results import Query
from gleanery.sources.web import client
from gleanery.sources.web.engines import mediawiki, open_engine
from gleanery.sources.web.engines.engine import Terms
from gleanery.sources.web.searches import Searches
from gleanery.sources.web.session import connect
from gleanery.sources.web.settings import Fetching

KEY = "k3y-of-the-user"


@pytest.fixture
def web():
    with connect(Fetching()) as connection:
        yield connection


@pytest.fixture
def search(serve, web, monkeypatch):
    """Asks a stand-in engine until nothing is left, and gives its yield and the requests that it had."""
    monkeypatch.setenv("BRAVE_API_KEY", KEY)

    def ask(kind, answer, *queries):
        server = serve({"*": answer})
        searches = Searches([open_engine(f"{kind}:{server.url}", web, 0)], lambda url: False)
        searches.set_queries(queries or [Query(("lakes",))])
        searches.ask(500, 100_000)
        searches.take(100_000)
        assert searches.exhausted
        return searches.engines[0], server.log

    return ask


def urls(*numbers):
    return [f"https://lakes.example/{number}" for number in numbers]


def searxng(*numbers, **more):
    return {"results": [{"url": url, "title": "A lake"} for url in urls(*numbers)], **more}


def brave(*numbers, more=False):
    return {"query": {"more_results_available": more}, "web": {"results": [{"url": url} for url in urls(*numbers)]}}


def brave_fault(status, code):
    return Answer({"type": "ErrorResponse", "error": {"code": code, "detail": f"You sent {KEY}"}}, status)


def wiki(*titles, **more):
    return {"query": {"search": [{"ns": 0, "title": title, "snippet": "<b>x</b>"} for title in titles]}, **more}


def test_searxng_is_paged_until_a_page_repeats(search):
    first = searxng(1)
    first["results"] += [{"url": None}, {"url": "file:///lakes"}]
    found, log = search("searxng", in_turn(first, searxng(2)))
    assert found.urls == set(urls(1, 2))
    assert [(asked.path, asked.query["pageno"], asked.query["format"]) for asked in log] == [
        ("/search", number, "json") for number in "123"
    ]


def test_text_from_pages_holds_no_operator(search):
    _, log = search("searxng", searxng(), Query(('!!go :de <9 "Big"  Lake', "-x")))
    assert log[0].query["q"] == '"go de 9 Big Lake" "-x"'


@pytest.mark.parametrize(
    ("answer", "cause", "requests"),
    [
        (Answer("Forbidden", 403), "add json to search.formats", 1),
        (Answer("Too Many Requests", 429), "limiter", client.TRIES),
        (redirect("/"), "redirects", 1),
        ("<p>A search form", "not the JSON", 3),
    ],
)
def test_searxng_faults_are_named_and_end_the_asking(search, answer, cause, requests):
    found, log = search("searxng", answer, *(Query((f"lake {number}",)) for number in range(9)))
    assert cause in found.fault
    assert (found.given_up, len(log)) == (True, requests)


def test_searxng_with_a_suspended_engine_may_find_nothing_and_is_still_asked(search):
    def answer(asked):
        found = [1] if "lake 8" in asked.query["q"] else []
        return searxng(*found, unresponsive_engines=[["one", "Suspended: CAPTCHA"]])

    found, _ = search("searxng", answer, *(Query((f"lake {number}",)) for number in range(9)))
    assert (found.urls, found.fault) == (set(urls(1)), "")
    assert "one: Suspended: CAPTCHA" in found.engine.advice


def test_brave_gets_its_key_and_is_never_asked_for_an_eleventh_page(search):
    def answer(asked):
        offset = int(asked.query["offset"])
        return brave(offset, more=True) if offset < 10 else brave_fault(422, "VALIDATION")

    found, log = search("brave", answer)
    assert (found.urls, found.fault) == (set(urls(*range(10))), "")
    assert {(asked.headers["X-Subscription-Token"], asked.query["spellcheck"]) for asked in log} == {(KEY, "false")}


def test_brave_without_web_has_found_nothing(search):
    found, _ = search("brave", {"type": "search", "query": {"original": "lakes"}})
    assert (found.answered, found.urls) == (1, set())


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (brave_fault(422, "SUBSCRIPTION_TOKEN_INVALID"), "does not accept the key in BRAVE_API_KEY"),
        (Answer(KEY, 401), "does not accept the key"),
        (brave_fault(400, "OPTION_NOT_IN_PLAN"), "plan"),
        (brave_fault(429, "QUOTA_LIMITED"), "quota"),
        (Answer("", 402), "quota"),
    ],
)
def test_brave_refusals_stop_at_once_and_never_show_the_key(search, answer, cause, caplog):
    caplog.set_level(logging.DEBUG)
    found, log = search("brave", answer, Query(("a",)), Query(("b",)))
    assert cause in found.fault
    assert len(log) == 1
    assert KEY not in found.fault + caplog.text


def test_the_key_follows_no_redirect(search, serve):
    other = serve({"*": brave(1)})
    assert search("brave", redirect(other.url))[0].given_up
    assert other.log == []


def limits(limit, remaining, reset):
    return {"X-RateLimit-Limit": limit, "X-RateLimit-Remaining": remaining, "X-RateLimit-Reset": reset}


def test_brave_too_fast_waits_and_a_monthly_limit_of_0_is_none(search):
    fast = brave_fault(429, "RATE_LIMITED")
    fast.headers = limits("1, 0", "0, 0", "1, 1419704")
    found, log = search("brave", in_turn(fast, brave(1, more=True), brave(2)))
    assert found.urls == set(urls(1, 2))
    assert log[1].time - log[0].time >= 1


def test_brave_stops_when_the_month_is_spent(search):
    found, log = search("brave", Answer(brave(1, more=True), headers=limits("50, 2000", "49, 0", "1, 1419704")))
    assert (found.urls, len(log)) == (set(urls(1)), 1)
    assert "quota" in found.fault


def test_a_long_query_is_cut_to_the_engines_limits(web, monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    terms = Terms(("a " * 90, "lake" * 20 + " shore" * 90, "Ness"), ("loch",))
    for name, characters in (("brave", 400), ("wikipedia", 300)):
        text = open_engine(name, web, 0).query_text(terms)
        assert len(text) <= characters
        assert len(text.split()) <= 50
        assert text.endswith('"Ness" -loch')


def test_mediawiki_continues_and_builds_urls_from_titles(search):
    going_on = {"continue": {"sroffset": 50, "continue": "-||"}}
    first = wiki("AC/DC", "Why not?", "A&B 100%", **going_on)
    first["query"]["general"] = {"articlepath": "/index.php?title=$1"}
    found, log = search("mediawiki", in_turn(first, wiki("Léman (lake)")))
    titles = ["A%26B_100%25", "AC/DC", "L%C3%A9man_(lake)", "Why_not%3F"]
    assert sorted(url.split("/", 3)[3] for url in found.urls) == [f"index.php?title={title}" for title in titles]
    assert (log[1].path, log[1].query["sroffset"], log[1].query["continue"]) == ("/w/api.php", "50", "-||")


def test_mediawiki_errors_come_inside_a_200(search):
    found, log = search("mediawiki", {"error": {"code": "cirrussearch-query-too-long", "info": "Too long"}})
    assert (found.fault, len(log)) == ("error cirrussearch-query-too-long", 1)
    found, _ = search("mediawiki", in_turn({"error": {"code": "maxlag"}}, wiki("Ness")))
    assert (found.fault, len(found.urls)) == ("", 1)


def test_the_mediawiki_ceiling_is_an_end_and_no_fault(search):
    last = wiki("Ness", **{"continue": {"sroffset": 10_000}})
    found, _ = search("mediawiki", in_turn(last, {"error": {"code": "cirrussearch-offset-too-large"}}))
    assert (found.fault, found.answered) == ("", 2)


def test_mediawiki_retry_after(search):
    found, log = search("mediawiki", in_turn(Answer("", 429, {"Retry-After": "1"}), wiki("Ness")))
    assert len(found.urls) == 1
    assert log[1].time - log[0].time >= 1


def test_wikipedia_has_a_language_and_asks_for_a_contact(web, monkeypatch):
    assert mediawiki.wikipedia_address("de") == "https://de.wikipedia.org/w/api.php"
    monkeypatch.delenv("GLEANERY_CONTACT", raising=False)
    assert "GLEANERY_CONTACT" in open_engine("wikipedia", web, 0).advice
    monkeypatch.setenv("GLEANERY_CONTACT", "me@lakes.example")
    assert open_engine("wikipedia", web, 0).advice == ""
    assert web.named_hosts == set()


@pytest.mark.parametrize("choice", ["other", "searxng", "mediawiki:lakes", "wikipedia:a.example/", "brave"])
def test_a_bad_choice_of_engine_is_wrong_usage(web, monkeypatch, choice):
    monkeypatch.setenv("BRAVE_API_KEY", f"{KEY}\n{KEY}")
    with pytest.raises(UsageError, match="--search") as refusal:
        open_engine(choice, web, 0)
    assert KEY not in str(refusal.value)


def test_a_query_with_new_results_is_paged_before_more_empty_ones_are_asked(search):
    def answer(asked):
        offset = int(asked.query["offset"])
        return brave(*range(5 * offset, 5 * offset + 5), more=offset < 2) if "rich" in asked.query["q"] else brave()

    _, log = search("brave", answer, *(Query((word,)) for word in ("rich", "a", "b", "c")))
    assert [asked.query["q"].strip('"') for asked in log] == ["rich", "a", "rich", "rich", "b", "c"]


@pytest.mark.parametrize(("expand", "expected"), [(False, 20), (True, 64)])
def test_recursive_query_expansion_gets_past_the_cap(search, expand, expected):
    words = ["deep", "salt", "cold", "blue", "long", "high"]
    texts = {n: {"lakes", *(word for bit, word in enumerate(words) if n * 37 >> bit & 1)} for n in range(64)}

    def two_to_a_page(asked):
        terms, start = asked.query["q"].replace('"', "").split(), 2 * int(asked.query["offset"])
        hits = [n for n, text in texts.items() if all((term.lstrip("-") in text) != (term[0] == "-") for term in terms)]
        results = [{"url": urls(n)[0], "description": " ".join(texts[n])} for n in hits[start : start + 2]]
        return {"query": {"more_results_available": len(hits) > start + 2}, "web": {"results": results}}

    found, _ = search("brave", two_to_a_page, Query(("lakes",), expand=expand))
    assert len(found.urls) == expected
