"""Learn, during a crawl, which URLs give new content.

Links wait behind others if the last pages of their URL pattern had nothing new, as an endless calendar's have. A link
is dropped only if it repeats a fetched URL but for a parameter that has never changed a page, such as a session id.
"""

import re
from collections import defaultdict
from collections.abc import Hashable
from typing import Final

from gleanery.corpus.page import host
from gleanery.sources.web.url_patterns import Parameter, bare, parameters, patterns

_WORD: Final = re.compile(r"\w+(?:[.,]\d+)?")
_DIGIT: Final = re.compile(r"\d")
_NEW_NUMBERS: Final = 2
"""One new number may be only a year or a visitor count."""
_PATIENCE: Final = 3
"""Pages in a row with nothing new, after which their pattern first drops in rank."""
_IDLE_VALUES: Final = 8
"""Values of a parameter that must change nothing before it counts as a session id. `page=1` is only one."""


class Novelty:
    def __init__(self) -> None:
        self._words: set[int] = set()
        self._stale_pages: dict[Hashable, int] = {}
        """For each group of URLs, how many of its latest pages had nothing new."""
        self._digests: dict[tuple[str | None, str], int] = {}
        """Of fetched pages: by a parameter's name and the URL without it, and by None and the whole URL."""
        self._contents: set[tuple[str, int]] = set()
        self._idle_values: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        """By host and parameter name, the values that gave the same page as another value."""
        self._significant: set[tuple[str, str]] = set()
        """The hosts and names of parameters that have changed a page."""

    def add_text(self, text: str) -> bool:
        """Remember a page's words, and say whether it had a new word or several new numbers."""
        new = [word for word in set(_WORD.findall(text)) if hash(word) not in self._words]
        self._words.update(map(hash, new))
        return len(new) >= _NEW_NUMBERS or any(not _DIGIT.search(word) for word in new)

    def is_duplicate(self, url: str, digest: int) -> bool:
        """Whether a fetched page had this content, at a URL that differs only in its parameters."""
        return (bare(url), digest) in self._contents

    def record(self, url: str, digest: int, new_content: bool) -> None:
        """Learn from a fetched page."""
        varied = self._varied(url)
        for group in _groups(url, varied):
            self._stale_pages[group] = 0 if new_content else self._stale_pages.get(group, 0) + 1
        for parameter in varied:
            if self._digest_without(parameter) == digest:
                self._idle_values[host(url), parameter.name].add(parameter.value)
            else:
                self._significant.add((host(url), parameter.name))
        self._contents.add((bare(url), digest))
        self._digests[None, url] = digest
        for parameter in parameters(url):
            self._digests[parameter.name, parameter.rest] = digest

    def rank(self, url: str) -> int:
        """0 for a promising URL. It rises by one each time that the run of stale pages in the URL's group doubles."""
        varied = self._varied(url)
        if any(self._is_untried(host(url), parameter) for parameter in varied):
            return 0
        stale = next((self._stale_pages[group] for group in _groups(url, varied) if group in self._stale_pages), 0)
        return (stale // _PATIENCE).bit_length()

    def differs_by_session_id(self, url: str) -> bool:
        """Whether the URL is a fetched one, but for a parameter that has proved to change nothing."""
        keys = ((host(url), parameter.name) for parameter in self._varied(url))
        return any(key not in self._significant and len(self._idle_values[key]) >= _IDLE_VALUES for key in keys)

    def _is_untried(self, site: str, parameter: Parameter) -> bool:
        """Whether fetching this value would help to tell if the parameter is a session id."""
        key = site, parameter.name
        return key not in self._significant and parameter.value not in self._idle_values[key]

    def _varied(self, url: str) -> list[Parameter]:
        """The parameters of which each is all that sets the URL apart from some fetched one."""
        return [parameter for parameter in parameters(url) if self._digest_without(parameter) is not None]

    def _digest_without(self, parameter: Parameter) -> int | None:
        return self._digests.get((parameter.name, parameter.rest), self._digests.get((None, parameter.rest)))


def _groups(url: str, varied: list[Parameter]) -> list[Hashable]:
    """The groups of URLs that predict this one, the narrowest first.

    Variants of fetched URLs are grouped apart, so that duplicates do not hold back new pages of the same pattern.
    """
    names = tuple(parameter.name for parameter in varied)
    return [(pattern, names) for pattern in patterns(url)]
