"""What makes two URLs alike: their pattern, and the parameters in which they differ."""

import re
from typing import Final
from urllib.parse import urlsplit

from msgspec import Struct

_TOKEN: Final = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z]*\d)[A-Za-z0-9]{16,}")
"""A generated id. Session ids have 16 characters or more, and words of that length have no digit."""
_NUMBER: Final = re.compile(r"%[0-9A-Fa-f]{2}|(\d+)")
_PARAMETER: Final = re.compile(r"(?<=[?&;])([^=&;?/]+)=([^&;?]*)")
_PATH_PARAMETER: Final = re.compile(r";[^/]*")
_FOLDERS: Final = 3
"""The folders that tell a site's sections apart. Deeper ones are ignored, since a path can grow without end."""


class Parameter(Struct, frozen=True):
    """A part of a URL that may be a session id."""

    name: str
    value: str
    rest: str
    """The URL without it."""


def patterns(url: str) -> tuple[str, str]:
    """The URL with its numbers and ids masked, and a wider pattern that also masks its last name and its values."""
    parts = urlsplit(url)
    path, query = _mask(parts.path), _mask(parts.query)
    *folders, name = _PATH_PARAMETER.sub("", path).strip("/").split("/")
    wide_path = "/".join((*folders[:_FOLDERS], name if "#" in name else "*"))
    names = sorted({pair.partition("=")[0] for pair in query.split("&")})
    return f"{parts.netloc}{path}?{query}", f"{parts.netloc}/{wide_path}?{'&'.join(names)}"


def parameters(url: str) -> list[Parameter]:
    """Each `name=value` of the query or the path, and under the name "" all the generated ids together."""
    found = [Parameter(match[1], match[2], _without(url, match)) for match in _PARAMETER.finditer(url)]
    if tokens := _TOKEN.findall(url):
        found.append(Parameter("", " ".join(tokens), _TOKEN.sub("#", url)))
    return found


def bare(url: str) -> str:
    """The URL without anything that could be a session id."""
    address = _PATH_PARAMETER.sub("", url.partition("#")[0].partition("?")[0])
    return _TOKEN.sub("#", address).replace("/#/", "/")


def _mask(text: str) -> str:
    return _NUMBER.sub(lambda match: "#" if match[1] else match[0], _TOKEN.sub("#", text))


def _without(url: str, parameter: re.Match[str]) -> str:
    before, after = url[: parameter.start()], url[parameter.end() :]
    return before + after[1:] if after.startswith("&") else before[:-1] + after
