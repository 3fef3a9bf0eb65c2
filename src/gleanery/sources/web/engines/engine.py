"""What all search engines share: the query's text, a page of results, and faults."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar
from urllib.parse import urlencode

import msgspec
from msgspec import Struct

from gleanery.sources.web.client import FetchError, Reply
from gleanery.sources.web.session import Session


class RefusalError(FetchError):
    """The engine will refuse every other query too."""


class Terms(Struct, frozen=True):
    """Pages that hold every phrase, and no word of `without`."""

    phrases: tuple[str, ...]
    without: tuple[str, ...] = ()


class Hit(Struct, frozen=True):
    url: str
    text: str
    """Its title and snippet. They only guide query expansion, and are never stored."""


class Hits(Struct, frozen=True):
    """One page of results."""

    hits: list[Hit]
    next: Mapping[str, str | int] | None = None
    """The parameters that ask for the next page."""
    capped: bool = False
    """Whether, if the pages end here, the engine may have results that it will not give."""


class Engine(ABC):
    ADDRESS: ClassVar[str] = ""
    """Where it is, if the user need not say."""
    MAX_CHARACTERS: ClassVar[int] = 400
    MAX_WORDS: ClassVar[int] = 50

    def __init__(self, name: str, address: str, session: Session, delay: float) -> None:
        self.name, self._address, self._session, self._pause = name, address, session, delay
        self.advice = ""
        """Something that the user could do to get more from it."""

    @abstractmethod
    def search(self, terms: Terms, page: Mapping[str, str | int]) -> Hits:
        """`page` is empty at first, and then the last answer's `next`. Raises `FetchError`."""

    def query_text(self, terms: Terms) -> str:
        """The query's text. Phrases come from pages, so they are quoted and can hold no operator."""
        words = [self._words(phrase) for phrase in terms.phrases]
        excluded = [f"-{word}" for word in terms.without]
        while True:
            text = " ".join([*(f'"{" ".join(phrase)}"' for phrase in words if phrase), *excluded])
            if (len(text) <= self.MAX_CHARACTERS and len(text.split()) <= self.MAX_WORDS) or not any(words):
                return text
            max(words, key=lambda phrase: sum(map(len, phrase))).pop()

    def _words(self, phrase: str) -> list[str]:
        return phrase[: self.MAX_CHARACTERS].translate(dict.fromkeys(map(ord, '"“”„\\'), " ")).split()

    def _url(self, parameters: Mapping[str, str | int]) -> str:
        return f"{self._address}?{urlencode(parameters)}"


def decode[T](reply: Reply, type: type[T]) -> T:
    """A successful answer's JSON."""
    if reply.location:
        raise RefusalError("it redirects, which is not followed; check its address, or whether it limits this client")
    if not reply.ok:
        fault = RefusalError if reply.status in (401, 403, 404) else FetchError
        raise fault(f"HTTP {reply.status}", transient=reply.transient)
    try:
        return msgspec.json.decode(reply.body, type=type)
    except msgspec.DecodeError, UnicodeError:
        raise FetchError("its answer is not the JSON of such an engine; check its address") from None
