"""What speed is measured against: a loop that only parses, and a scraper written by hand for the films set."""

import json
from collections.abc import Callable, Iterator
from itertools import takewhile
from pathlib import Path

import turbohtml
from fastwarc.warc import ArchiveIterator, WarcRecordType
from selectolax.lexbor import LexborHTMLParser, LexborNode
from sets import pages, site

type Films = Iterator[tuple[str, list[str]]]


def parse_only(warc: str) -> None:
    """Read, decode and parse every page, and keep nothing."""
    for _, html in pages(warc):
        turbohtml.parse(html, positions=False)


def scrape(warc: str, output: str) -> None:
    """Write each film's title and directors, as a result's JSON Lines. The pages are UTF-8, and go in as bytes."""
    with Path(warc).open("rb") as file, Path(output).open("w", encoding="utf-8") as out:
        for record in ArchiveIterator(file, record_types=WarcRecordType.response):
            url = record.headers["WARC-Target-URI"]
            for title, directors in _SITES[site(url)](LexborHTMLParser(record.reader.read())):
                values = {"title": title, "director": directors}
                out.write(json.dumps({"values": values, "evidence": [{"url": url, "values": values}]}) + "\n")


def _text(node: LexborNode) -> str:
    return " ".join(node.text().split())


def _by_selectors(title: str, directors: str) -> Callable[[LexborHTMLParser], Films]:
    def films(page: LexborHTMLParser) -> Films:
        if heading := page.css_first(title):
            yield _text(heading), [_text(node) for node in page.css(directors)]

    return films


def _by_label(title: str, row: str, label: str) -> Callable[[LexborHTMLParser], Films]:
    def films(page: LexborHTMLParser) -> Films:
        heading = page.css_first(title)
        for line in page.css(row):
            cells = list(line.iter())
            if heading and len(cells) == 2 and _text(cells[0]).startswith(label):
                names = cells[1].css("a:not(sup a)") or cells[1].css("li") or [cells[1]]
                yield _text(heading), [_text(name) for name in names]
                return

    return films


def _search_results(page: LexborHTMLParser) -> Films:
    for cell in page.css("td.title"):
        credit = cell.css_first("span.credit")
        if credit and "Dir:" in credit.text():
            before_cast = takewhile(lambda node: "With:" not in node.text(), credit.iter(include_text=True))
            yield _text(cell.css_first("a")), [_text(node) for node in before_cast if node.tag == "a"]


_SITES = {
    "www.allmovie.com": _by_selectors("h2.movie-title", "h3.movie-director a"),
    "movie.douban.com": _by_selectors('span[property="v:itemreviewed"]', 'a[rel="v:directedBy"]'),
    "www.rottentomatoes.com": _by_label("h1#movie-title", "li.meta-row", "Directed By"),
    "en.wikipedia.org": _by_label("table.infobox th", "table.infobox tr", "Directed by"),
    "es.wikipedia.org": _by_label("table.infobox th", "table.infobox tr", "Dirección"),
    "pt.wikipedia.org": _by_label("table.infobox th", "table.infobox tr", "Direção"),
    "www.imdb.com": _search_results,
}
