"""How a shard's tokens nest. An element is known by the position of its start tag."""

from collections.abc import Collection
from typing import Final

import numpy as np
import polars as pl
from numpy.typing import NDArray

from gleanery.corpus.tokens import Indexes, Tokens

_POSITION_BITS: Final = 32


class Tree:
    """Each array has an item for each token."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.step = tokens.tags.step.take(tokens.tag)
        self.level, order, self.holder = _nest(self.step)
        """How many elements are open around the token's text, and the innermost of them."""
        self.starts = tokens.tags.starts.take(tokens.tag)
        """Whether its tag starts an element."""
        self._counted = np.empty(len(order), np.int32)
        in_order = self.starts.take(order)
        self._counted[order] = in_order.cumsum(dtype=np.int32) - in_order
        self._roots = np.flatnonzero(self.starts & (self.level == 0))

    def page(self, positions: Indexes) -> Indexes:
        """The page of each of these tokens, which are in order."""
        return np.repeat(
            np.arange(len(self._roots)), np.diff(positions.searchsorted(self._roots), append=len(positions))
        )

    def named(self, names: Collection[str]) -> NDArray[np.bool_]:
        """Whether a token's tag starts or ends one of these elements."""
        return np.asarray(self.tokens.tags.name.is_in(list(names)).to_numpy().take(self.tokens.tag))

    def innermost(self, names: Collection[str], positions: Indexes) -> Indexes:
        """The innermost such element around the text of each of these tokens, or -1."""
        marks = self.named(names) & (self.step != 0)
        marked = np.flatnonzero(marks)
        level, _, holder = _nest(self.step.take(marked))
        around = np.append(np.where(level > 0, marked.take(holder), -1), -1)
        following: Indexes = marks.cumsum().take(positions - 1)
        return np.asarray(around.take(following))

    def elder_siblings(self, positions: Indexes) -> NDArray[np.int32]:
        """How many elements of the same parent stand before each of these tokens."""
        return self._counted.take(positions) - self._counted.take(self.holder.take(positions) + 1)

    def forks(self, positions: Indexes) -> tuple[Indexes, Indexes]:
        """On the way to each of these tokens from the one before: the least depth, and the last token at that depth."""
        # The space between pages counts as the root's.
        depth = np.maximum(self.level, 1).astype(np.int64)
        keys = (depth << _POSITION_BITS) - np.arange(1, len(depth) + 1)
        least = np.minimum(between(np.minimum, keys, positions), keys.take(positions))
        return least >> _POSITION_BITS, ~least & (2**_POSITION_BITS - 1)

    def chains(self, kinds: pl.Series) -> NDArray[np.uint64]:
        """For each element, a hash of the kinds of all that hold it and its own. `kinds` has one for each of `tags`."""
        weights = pl.int_range(int(self.level.max()) + 1, eager=True).hash(1).to_numpy() | 1
        terms = kinds.hash().to_numpy().take(self.tokens.tag) * weights.take(self.level)
        # What a start tag adds to the running sum, its end tag takes away.
        terms *= self.step > 0
        ends = np.flatnonzero(self.step < 0)
        terms[ends] = -terms.take(self.holder.take(ends))
        return np.asarray(terms.cumsum(), np.uint64)


def between(how: np.ufunc, values: np.ndarray, positions: Indexes) -> np.ndarray:
    """`values` reduced up to each position, from the one before it."""
    return how.reduceat(values, np.concatenate(([0], positions)))[:-1]


def _nest(step: NDArray[np.int8]) -> tuple[NDArray[np.int16], Indexes, Indexes]:
    """Each token's level, the tokens in the order of their levels, and the start tag that holds each."""
    # The parser nests no deeper than 512 elements, as browsers do.
    level = step.cumsum(dtype=np.int16) - step
    order = level.argsort(kind="stable")
    # In that order an element's content stands together, and begins just after its start tag.
    firsts = np.flatnonzero(np.roll(step, 1).take(order) > 0)
    holder = np.zeros(len(step), np.intp)
    if len(firsts):
        holder[order[firsts[0] :]] = np.repeat(order.take(firsts) - 1, np.diff(firsts, append=len(order)))
    return level, order, holder
