"""What a source gives the corpus: pages, skips, and addresses whose page is gone."""

from collections.abc import Iterable
from typing import Final
from urllib.parse import urljoin, urlsplit

from msgspec import Struct
from xxhash import xxh3_64_intdigest

MAX_PAGE_BYTES = 32 * 2**20
"""Common Crawl cuts pages at 5 MiB, and a table of 100,000 rows takes about 15. Parsing needs 25 times the size."""
TOO_LARGE = f"larger than {MAX_PAGE_BYTES >> 20} MiB"
MAX_TAGS = 3_000_000
"""Start and end tags on one page. A table of 100,000 rows and ten columns has 2.2 million; each takes 300 bytes."""


class RawPage(Struct, frozen=True):
    """A page as it was fetched or saved."""

    url: str
    """Where it was fetched from. For a saved page, a `file:` URL that names its file, or its member of an archive."""
    body: bytes
    content_type: str | None = None
    """The HTTP header, for its charset. `text/plain` and `text/markdown` are turned into HTML."""
    date: str | None = None
    """When it was fetched, in ISO 8601 and UTC."""
    folder: str | None = None
    """Marks a saved page. Its URL is then the one that the page gives; without one, this folder is its site."""
    saved_from: str | None = None
    """The URL that a saved page's file gives outside the HTML, as MHTML does."""
    request: str | None = None
    """For the answer to a form, a name for the method and the form's content."""
    record_names: tuple[str, ...] = ()
    """What a later WARC revisit may call it: its payload digest and its record's id."""

    @property
    def origin(self) -> str:
        """What it is a version of. Of the pages with one origin, the latest is used."""
        return _origin(self.url, self.request)

    def digest(self) -> int:
        """A hash of the page's content."""
        return xxh3_64_intdigest(self.body)


class Skip(Struct, frozen=True):
    """Something that was read and not kept."""

    name: str
    """Its URL or file name."""
    reason: str
    """A short phrase, the same for all of its kind, such as "not HTML"."""
    damage: bool = False
    """Whether pages may have been lost. The user is then given its name."""


class Revisit(Skip, frozen=True):
    """A fetch whose content an archive did not store again. Its `name` is the URL."""

    date: str | None = None
    refers_to: tuple[str, ...] = ()
    """Names for the fetch that has the content: its `record_names`, or its `capture_name`."""
    request: str | None = None

    @property
    def origin(self) -> str:
        """As for a `RawPage`."""
        return _origin(self.name, self.request)


class Gone(Struct, frozen=True):
    """An address that answered 404 or 410. Its pages go out of use, unless they were fetched later.

    `add` counts it as a skip, so a source yields no `Skip` beside it.
    """

    url: str
    date: str | None = None
    """When it answered so, in ISO 8601 and UTC. Without a date, it counts as the latest fetch so far."""
    status: int = 404
    damage: bool = False
    """As for a `Skip`."""
    reason: str | None = None
    """Why its pages go out of use, where the status does not say."""

    def as_skip(self) -> Skip:
        """How it is counted."""
        return Skip(self.url, self.reason or f"HTTP {self.status}", self.damage)


GONE_STATUSES: Final = (404, 410)

type Item = RawPage | Skip | Gone


class Source(Struct, frozen=True):
    """One thing that the user added."""

    name: str
    """An absolute path or a URL. `remove` takes the same name."""
    items: Iterable[Item]


def _origin(url: str, request: str | None) -> str:
    return f"{url}#{request}" if request else url


def capture_name(url: str, date: str) -> str:
    """Names the fetch of a URL at a time."""
    return f"{url} {date}"


def host(url: str) -> str:
    """A URL's host in lower case, or "" if it has none."""
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def resolve(base: str, link: str) -> str:
    """A link as a whole address. One that is no URL stays as it is."""
    try:
        return urljoin(base, link.strip())
    except ValueError:
        return link
