"""Reading a corrections file, which is TOML, or the same from Python as a dict."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from gleanery.corrections.model import Corrections, Selector
from gleanery.errors import InputError

type CorrectionsSource = str | Path | Mapping[str, Any]


def read(source: CorrectionsSource | None) -> Corrections:
    """The corrections, or an `InputError` that names the one at fault."""
    if source is None:
        return Corrections()
    is_file = isinstance(source, str | Path)
    name = str(source) if is_file else "corrections"
    try:
        found = msgspec.convert(_as_text(_parsed(Path(name)) if is_file else source), Corrections)
    except msgspec.ValidationError as error:
        raise InputError(f"{name}: {_in_words(str(error))}") from None
    for kind, number, selector in _selectors(found):
        if not any(selector.values()):
            raise InputError(f"{name}: [[{kind}]] number {number} names a row by no value. Give at least one cell")
    return found


def _parsed(path: Path) -> dict[str, Any]:
    try:
        # A decimal stays as it was typed: version 1.10 is not 1.1.
        return tomllib.loads(path.read_text("utf-8-sig"), parse_float=str)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        advice = "" if path.suffix.lower() == ".toml" else ". A table of wrong rows goes with --wrong"
        raise InputError(f"{path} is not valid TOML: {error}{advice}") from None


def _as_text(data: object) -> object:
    """Cells are text, but people leave the quotes off a number or a date."""
    if isinstance(data, Mapping):
        return {key: _as_text(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_as_text(item) for item in data]
    return data if data is None else str(data)


def _in_words(message: str) -> str:
    """msgspec's message, with the place as a reader of the file would count it."""
    cause, _, place = message.partition(" - at ")
    cause = cause.replace("Object contains unknown field", "unknown key")
    cause = cause.replace("Object missing required field", "it needs the key")
    if found := re.search(r"\$\.(\w+)\[(\d+)\]\.?(\w*)", place):
        kind, index, key = found.groups()
        return f"[[{kind}]] number {int(index) + 1}{f', `{key}`' if key else ''}: {cause}"
    kinds = ", ".join(f"[[{kind}]]" for kind in Corrections.__struct_fields__)
    return f"{cause}. Each correction starts with one of {kinds}"


def _selectors(found: Corrections) -> Iterator[tuple[str, int, Selector]]:
    for kind, single in (("wrong", found.wrong), ("right", found.right)):
        yield from ((kind, n + 1, single[n].row) for n in range(len(single)))
    for kind, several in (("same", found.same), ("different", found.different)):
        yield from ((kind, n, row) for n, things in enumerate(several, 1) for row in things.rows)
