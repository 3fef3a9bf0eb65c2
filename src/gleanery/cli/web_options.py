"""The options that reach the network: those of `add`, and those with which a question searches."""

import sys
from typing import Annotated

from typer import Option

from gleanery.cli.deliver import say
from gleanery.sources.web.settings import MAX_PAGES, SearchOptions

Delay = Annotated[float, Option(min=0, metavar="SECONDS", help="Leave at least this between requests to one host.")]
AllowHost = Annotated[
    list[str] | None, Option(metavar="HOST", help="Let links and results lead to this private host. Repeat it.")
]

Search = Annotated[
    list[str] | None,
    Option(
        metavar="ENGINE",
        help="Add pages found by wikipedia[:LANGUAGE], mediawiki:API_URL, searxng:URL or brave. Repeat it.",
    ),
]
MaxQueries = Annotated[int, Option(min=1, metavar="N", help="With --search: ask the engines at most this often.")]
MaxSearchPages = Annotated[int, Option(min=1, metavar="N", help="With --search: fetch at most this many pages.")]

Crawl = Annotated[bool, Option("--crawl", help="Follow links within each URL's site.")]
MaxPages = Annotated[
    int | None,
    Option(min=1, metavar="N", help=f"For each source on the web. [default: {MAX_PAGES}, or all of a file of URLs]"),
]
MaxDepth = Annotated[int | None, Option(min=0, metavar="N", help="Go at most this many links from the start.")]
MaxMegabytes = Annotated[int, Option(min=1, metavar="N", help="For each source on the web.")]
MaxSeconds = Annotated[float, Option(metavar="SECONDS", help="For each source on the web; run again to go on.")]
Include = Annotated[
    list[str] | None, Option(metavar="PATTERN", help="Follow only URLs that hold this; * is any text. Repeat it.")
]
Exclude = Annotated[list[str] | None, Option(metavar="PATTERN", help="Follow no URL that holds this. Repeat it.")]
Sitemaps = Annotated[bool, Option(help="With --crawl: also fetch what the site's sitemaps list.")]
Robots = Annotated[bool, Option(help="Obey robots.txt. Turn it off only for a site of your own.")]
Timeout = Annotated[float, Option(metavar="SECONDS", help="Give up on a response after this long.")]
Render = Annotated[bool, Option("--render", help="Run each page's JavaScript in Chromium, Chrome or Edge.")]
CommonCrawl = Annotated[
    list[str] | None, Option(metavar="PATTERN", help="Take pages such as 'example.com/*' from Common Crawl. Repeat it.")
]
Snapshot = Annotated[
    str | None, Option(metavar="ID", help="Which Common Crawl, such as CC-MAIN-2025-33. [default: the newest]")
]


def searching(
    search: list[str] | None, max_queries: int, max_pages: int, delay: float, allow_host: list[str] | None
) -> SearchOptions:
    """A question's search options as its keyword arguments. Progress is shown only on a terminal."""
    return SearchOptions(
        search=search or (),
        max_queries=max_queries,
        max_pages=max_pages,
        delay=delay,
        allow_host=allow_host or (),
        progress=(lambda line: say([line])) if sys.stderr.isatty() else None,
    )
