"""Which files of a folder are read. Folders on disk and inside archives follow the same rules."""

from collections.abc import Callable, Iterator, Mapping
from typing import Final

from gleanery.corpus.page import Skip
from gleanery.corpus.store import MANIFEST
from gleanery.sources.neighbours import Parts

MAX_FOLDER_DEPTH: Final = 100
"""Mirrors of real sites go about 20 deep."""

PAGE_SUFFIXES: Final = (".html", ".htm", ".xhtml", ".shtml")
ASSET_SUFFIXES: Final = (
    *("_files", ".files", "_file", "_archivos", "_arquivos", "_bestanden", "_bylos", "-Dateien", "_datoteke"),
    *("_dosyalar", "_elemei", "_failid", "_fails", "_fajlovi", "_ficheiros", "_fichiers", "-filer", "_fitxategiak"),
    *("_fitxers", "_pliki", "_soubory", "_tiedostot"),
)
"""What a browser adds to a saved page's name for its folder of assets. The list is Windows's, of "connected files"."""

type Listing = Callable[[Parts], Mapping[str, bool]]
"""The names in a folder, each with whether it is a folder too."""


def walk(name: str, listing: Listing, parts: Parts = ()) -> Iterator[Parts | Skip]:
    """The files to read, in sorted order, and a skip for each file or folder that is left alone."""
    try:
        names = listing(parts)
    except OSError as error:
        yield Skip(legible("/".join((name, *parts))), unreadable(error), damage=True)
        return
    if MANIFEST in names:
        yield Skip(legible("/".join((name, *parts))), "a corpus folder")
        return
    # A HAR comes first, as it says which of the files beside it are its bodies.
    for child, is_folder in sorted(names.items(), key=lambda item: (not _is_har(item[0]), item[0])):
        whole = legible("/".join((name, *parts, child)))
        if child.startswith(".") or child == "__MACOSX":
            yield Skip(whole, "hidden")
        elif not is_folder:
            yield (*parts, child)
        elif _holds_assets(child, names):
            yield Skip(whole, "a saved page's assets")
        elif len(parts) >= MAX_FOLDER_DEPTH:
            yield Skip(whole, f"over {MAX_FOLDER_DEPTH} folders deep", damage=True)
        else:
            yield from walk(name, listing, (*parts, child))


def _is_har(name: str) -> bool:
    return ".har." in f"{name.lower()}."


def _holds_assets(folder: str, names: Mapping[str, bool]) -> bool:
    stems = (folder.removesuffix(suffix) for suffix in ASSET_SUFFIXES if folder.endswith(suffix))
    return any(stem + suffix in names or stem + suffix.upper() in names for stem in stems for suffix in PAGE_SUFFIXES)


def unreadable(error: OSError) -> str:
    """The reason for a skip, in the system's words."""
    return f"cannot be read: {error.strerror or type(error).__name__}"


def legible(name: str) -> str:
    """A file's name as text that can be stored, even if its bytes are not UTF-8."""
    return name.encode(errors="backslashreplace").decode()
