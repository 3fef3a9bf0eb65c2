"""A priority queue of links whose priorities can drop while they wait."""

import heapq
from collections.abc import Callable, Iterator
from itertools import count
from typing import Final

from gleanery.sources.web.journal import Link

FIRST: Final = -1
"""The rank of a link that goes before all others, and stays there."""


class LinkQueue:
    """The lowest rank goes first, and of equals the oldest. Only the link at the head has its rank computed again."""

    def __init__(self, rank_of: Callable[[Link], int]) -> None:
        self._rank_of = rank_of
        self._heap: list[tuple[int, int, Link]] = []
        self._arrival: dict[str, int] = {}
        """By URL. A heap entry with another number was removed or replaced."""
        self._numbers = count()

    def __len__(self) -> int:
        return len(self._arrival)

    def __iter__(self) -> Iterator[Link]:
        return (link for _, number, link in sorted(self._heap) if self._arrival.get(link.url) == number)

    def add(self, link: Link, rank: int = 0) -> None:
        """Queue the link at this rank or behind it, in place of any other with its URL."""
        self._arrival[link.url] = number = next(self._numbers)
        heapq.heappush(self._heap, (rank, number, link))

    def discard(self, url: str) -> None:
        self._arrival.pop(url, None)

    def head(self) -> tuple[int, Link]:
        """The next link and its rank. The queue must not be empty."""
        while True:
            rank, number, link = self._heap[0]
            if self._arrival.get(link.url) != number:
                heapq.heappop(self._heap)
            elif rank != FIRST and (current := self._rank_of(link)) > rank:
                heapq.heapreplace(self._heap, (current, number, link))
            else:
                return rank, link
