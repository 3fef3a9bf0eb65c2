"""Web addresses as text: telling them from files, spelling each one way, and matching the user's patterns."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Final
from urllib.parse import unquote, urlsplit

from gleanery.corpus.page import host
from gleanery.errors import InputError

SCHEMES: Final = ("http://", "https://")
_HOST: Final = re.compile(r"[\w.:-]+")


def is_url(text: str) -> bool:
    """Whether the text is meant as a web address."""
    return text.lstrip().lower().startswith(SCHEMES)


def normal(url: str) -> str | None:
    """The URL as it is requested, with no fragment or password. None if it is no valid http(s) address."""
    import httpx

    try:
        parsed = httpx.URL(url.strip())
        if parsed.scheme not in ("http", "https") or not parsed.host or not 0 <= (parsed.port or 0) < 2**16:
            return None
        result = f"{parsed.scheme}://{parsed.netloc.decode()}{parsed.raw_path.decode()}"
        return result if _HOST.fullmatch(host(result)) else None
    except httpx.InvalidURL, ValueError:
        return None


def given(url: str) -> str:
    """A URL that the user typed, in its normal form."""
    if "@" in url.partition("//")[2].partition("/")[0]:
        raise InputError("a URL holds a user name or password, which would be stored with its pages; leave it out")
    if (result := normal(url)) is None:
        raise InputError(f"{url} is not a valid http or https address")
    return result


def origin(url: str) -> str:
    """The scheme, host and port of a normal URL: what one robots.txt speaks for."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def site(url: str) -> str:
    """What a crawl stays within. Sites link to themselves both with and without `www.`."""
    return host(url).removeprefix("www.")


def passes(url: str, include: Sequence[str], exclude: Sequence[str]) -> bool:
    """Whether the user's patterns let the URL through."""
    if any(_holds(url, pattern) for pattern in exclude):
        return False
    return not include or any(_holds(url, pattern) for pattern in include)


def _holds(url: str, pattern: str) -> bool:
    """A pattern matches anywhere in a URL, escaped or not. `*` is any text; `?` is too common in URLs to be special."""
    glob = "*" + pattern.replace("[", "[[]").replace("?", "[?]") + "*"
    return fnmatchcase(url, glob) or fnmatchcase(unquote(url), glob)
