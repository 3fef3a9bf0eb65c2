"""What the user may set about fetching, with the defaults that the command line and Python share."""

from collections.abc import Callable, Sequence
from typing import Final, TypedDict

from msgspec import Struct

from gleanery.errors import UsageError

MAX_PAGES: Final = 1000
"""Enough to learn a site's templates, and about ten minutes at the default delay."""
MAX_MEGABYTES: Final = 1000
MAX_SECONDS: Final = 3600.0
DELAY: Final = 0.5
"""Seconds between requests to one host: about what cdx_toolkit leaves between Common Crawl's records."""
TIMEOUT: Final = 30.0
"""Seconds for one whole response, however it trickles in."""

MAX_QUERIES: Final = 30
"""Three minutes at Wikipedia's rate for clients that give no contact, and a thirtieth of Brave's free month."""
MAX_HARVEST_PAGES: Final = 300


class FetchOptions(TypedDict, total=False):
    """The fields of `Fetching`, as keyword arguments."""

    crawl: bool
    max_pages: int | None
    max_depth: int | None
    max_megabytes: int
    max_seconds: float
    include: Sequence[str]
    exclude: Sequence[str]
    sitemaps: bool
    robots: bool
    delay: float
    timeout: float
    render: bool
    allow_host: Sequence[str]
    common_crawl: Sequence[str]
    snapshot: str | None


class SearchOptions(TypedDict, total=False):
    """The fields of `Searching`, as keyword arguments of a question."""

    search: Sequence[str]
    max_queries: int
    max_pages: int
    delay: float
    allow_host: Sequence[str]
    progress: Callable[[str], None] | None


class Searching(Struct, kw_only=True):
    """How a question uses search engines. With no engine in `search`, it stays offline."""

    search: Sequence[str] = ()
    max_queries: int = MAX_QUERIES
    max_pages: int = MAX_HARVEST_PAGES
    delay: float = DELAY
    allow_host: Sequence[str] = ()
    progress: Callable[[str], None] | None = None
    """Called with a line of text at each step."""

    def __post_init__(self) -> None:
        self.search = tuple(dict.fromkeys(_several(self.search)))
        for name in ("max_queries", "max_pages"):
            _require_positive(name, getattr(self, name))


class Fetching(Struct, kw_only=True):
    """How `add` treats URLs. The limits hold for each source. docs/web.md explains every field."""

    crawl: bool = False
    max_pages: int | None = None
    max_depth: int | None = None
    max_megabytes: int = MAX_MEGABYTES
    max_seconds: float = MAX_SECONDS
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    sitemaps: bool = True
    robots: bool = True
    delay: float = DELAY
    timeout: float = TIMEOUT
    render: bool = False
    allow_host: Sequence[str] = ()
    common_crawl: Sequence[str] = ()
    snapshot: str | None = None

    def __post_init__(self) -> None:
        for name in ("include", "exclude", "allow_host", "common_crawl"):
            setattr(self, name, _several(getattr(self, name)))
        for name in ("max_pages", "max_megabytes", "max_seconds", "timeout"):
            _require_positive(name, getattr(self, name))
        for name in ("max_depth", "delay"):
            if (getattr(self, name) or 0) < 0:
                raise UsageError(f"{_flag(name)} must be 0 or more, not {getattr(self, name)}")
        if self.max_depth is not None and not self.crawl:
            raise UsageError("--max-depth counts links, so it needs --crawl")
        if self.snapshot and not self.common_crawl:
            raise UsageError("--snapshot needs --common-crawl")


def _several(texts: Sequence[str] | None) -> tuple[str, ...]:
    """A repeatable option's values. One string is one value, and not its letters."""
    return (texts,) if isinstance(texts, str) else tuple(texts or ())


def _require_positive(name: str, value: float | None) -> None:
    """Refuse a limit that would allow nothing."""
    if value is not None and not value > 0:
        raise UsageError(f"{_flag(name)} must be more than 0, not {value}")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
