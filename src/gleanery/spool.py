"""Sequences of more records than memory should hold: a million rows with their evidence are gigabytes as objects."""

import tempfile
import weakref
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import IO, Any, Final, overload

import msgspec

HELD: Final = 25_000
"""Items that stay objects. So many records of twenty labels take about 250 MB."""
RECENT: Final = 512
"""Decoded items that are kept, since a reader of one column after another comes back to the same records."""


class Lazy[T](Sequence[T]):
    """`function` of each key, worked out whenever it is read. A slice or a pickled copy is a list."""

    def __init__(self, function: Callable[[Any], T], keys: Sequence[Any]) -> None:
        self._function, self._keys = function, keys

    def __len__(self) -> int:
        return len(self._keys)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        keys = self._keys[index]
        return list(map(self._function, keys)) if isinstance(index, slice) else self._function(keys)

    def __iter__(self) -> Iterator[T]:
        return map(self._function, self._keys)

    def __reduce__(self) -> tuple[type, tuple[list[T]]]:
        return list, (list(self),)


def mapped[K, T](function: Callable[[K], T], keys: Sequence[K]) -> Sequence[T]:
    """`function` of each key: a list of few, or else a lazy sequence."""
    return list(map(function, keys)) if len(keys) <= HELD else Lazy(function, keys)


class Spool[T]:
    """Takes items of one type. Once they are many, they are kept in a temporary file."""

    def __init__(self, kind: type[T], items: Iterable[T] = ()) -> None:
        self._decode = msgspec.msgpack.Decoder(kind).decode
        self._held: list[T] = []
        self._file: IO[bytes] | None = None
        self._ends = array("q", [0])
        self.extend(items)

    def __len__(self) -> int:
        return len(self._held) + len(self._ends) - 1

    def extend(self, items: Iterable[T]) -> None:
        """Add some items at the end."""
        for item in items:
            self._held.append(item)
            if len(self._held) > (RECENT if self._file else HELD):
                self._write()

    def items(self) -> Sequence[T]:
        """All so far, in order."""
        if self._file is None:
            return self._held.copy()
        self._write()
        return Lazy(lru_cache(RECENT)(self._read), range(len(self)))

    def _write(self) -> None:
        if self._file is None:
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        encoded = list(map(msgspec.msgpack.encode, self._held))
        self._file.seek(self._ends[-1])
        rest = memoryview(b"".join(encoded))
        while rest:
            rest = rest[self._file.write(rest) :]
        for item in encoded:
            self._ends.append(self._ends[-1] + len(item))
        self._held = []

    def _read(self, number: int) -> T:
        assert self._file
        self._file.seek(self._ends[number])
        return self._decode(self._file.read(self._ends[number + 1] - self._ends[number]))
