"""Files that list URLs, one on each line. They name pages to fetch, and are not pages themselves."""

import re
from pathlib import Path
from typing import Final

URL_LIST: Final = "a list of URLs, not a page"

_SAMPLE_BYTES: Final = 4096
_URL: Final = re.compile(r"https?://\S*", re.IGNORECASE)


def is_url_list(data: bytes) -> bool:
    """Whether most of the first lines are one web address each."""
    lines = text_lines(data[:_SAMPLE_BYTES])
    return 2 * sum(bool(_URL.fullmatch(line)) for line in lines) > len(lines)


def listed_urls(file: Path) -> list[str]:
    """The lines of a file of URLs. Any other file gives none."""
    try:
        if not file.is_file():
            return []
        with file.open("rb") as stream:
            start = stream.read(_SAMPLE_BYTES)
            return text_lines(start + stream.read()) if is_url_list(start) else []
    except OSError:
        return []  # The file readers name the cause.


def text_lines(data: bytes) -> list[str]:
    """The lines, without blanks and `#` comments."""
    from w3lib.encoding import html_to_unicode

    # A byte-order mark, as on what Notepad and PowerShell save, outranks the charset.
    lines = (line.strip() for line in html_to_unicode("text/plain; charset=utf-8", data)[1].splitlines())
    return [line for line in lines if line and not line.startswith("#")]
