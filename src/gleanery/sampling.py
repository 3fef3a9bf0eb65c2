"""Samples that are the same in every run."""

from collections.abc import Sequence


def even_sample[T](things: Sequence[T], most: int) -> list[T]:
    """At most so many, evenly spaced."""
    return list(things) if len(things) <= most else [things[n * len(things) // most] for n in range(most)]


def staggered_sample[T](things: Sequence[T], most: int) -> list[T]:
    """At most so many, from all over. The steps are uneven, so that things of two kinds in turn give both."""
    if len(things) <= most:
        return list(things)
    step = len(things) / most
    return [things[int(n * step) + n % 2 * (step >= 2)] for n in range(most)]
