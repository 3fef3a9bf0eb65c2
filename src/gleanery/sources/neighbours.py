"""The files beside a file, where a HAR may keep its bodies and a saved page its frames."""

from collections.abc import Callable

from msgspec import Struct

type Parts = tuple[str, ...]
"""A path within a source or an archive, a name for each step."""


class Neighbours(Struct, frozen=True):
    """A view of one folder, on disk or inside an archive."""

    read_file: Callable[[Parts], bytes | None]
    """The bytes of a file that is at most the size of a page, or None if there is no such file."""
    folder: Parts
    claimed: set[Parts]
    """Files that are part of another file. The folder's reader passes over them."""

    def claim(self, path: str) -> None:
        """Mark a file below this folder as part of another."""
        self.claimed.add((*self.folder, *path.split("/")))

    def read(self, path: str) -> bytes | None:
        """A file below this folder. The path comes from a file's content, so it may not lead up or to a hidden file."""
        steps = path.split("/")
        if any(not step or step.startswith(".") or not {"\\", ":", "\0"}.isdisjoint(step) for step in steps):
            return None
        return self.read_file((*self.folder, *steps))


NO_NEIGHBOURS = Neighbours(lambda parts: None, (), set())
