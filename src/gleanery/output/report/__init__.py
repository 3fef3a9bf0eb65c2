"""The report: one HTML file that opens offline, and shows the table with the evidence for each cell.

Text from pages travels as JSON, and the page's script sets it as text. No markup is ever built from it.
"""

import base64
import hashlib
import warnings
import zlib
from importlib.resources import files
from string import Template
from typing import BinaryIO

import msgspec

from gleanery.corrections.selectors import Names
from gleanery.output.origin import Origin
from gleanery.output.report.cells import Cells
from gleanery.output.report.overview import overview
from gleanery.output.view import View
from gleanery.table.assembly import JOB, layout_of
from gleanery.tabular.table import FORMULA, HARMLESS, JOINER

MAX_ROWS = 200_000
"""A browser holds the whole table in memory, and cannot scroll through many more."""
CHUNK_ROWS = 100
"""Rows whose evidence is packed together. It is most of the file, and is unpacked only when a cell is opened."""

_SCRIPTS = ("dom", "data", "search", "corrections", "files", "review", "columns", "grid", "sources", "overview", "main")


def write_report(view: View, file: BinaryIO, origin: Origin | None = None) -> None:
    """The report of the best `MAX_ROWS` rows. Its schema and its charts count every row."""
    findings = view.findings
    rows = findings.rows[:MAX_ROWS]
    summary = list(findings.summary)
    if len(rows) < len(findings.rows):
        summary.append(
            f"The report shows the best {len(rows):,} of {len(findings.rows):,} rows. Other formats hold all"
        )
        warnings.warn(summary[-1], stacklevel=2)
    top, _, bottom = _page().partition("<!-- data -->\n")
    file.write(top.encode())
    about = overview(view)
    sites = [site["name"] for site in about["sites"]]
    cells = Cells(view, rows, sites, Names(origin.findings, origin.key) if origin else None)
    checksum = zlib.crc32(_json([findings.columns, findings.corrections]))
    for start in range(0, len(rows), CHUNK_ROWS):
        chunk = range(len(rows))[start : start + CHUNK_ROWS]
        table, evidence = map(_json, zip(*map(cells.of, chunk), strict=True))
        checksum = zlib.crc32(table, checksum)
        file.write(_block("rows", "application/json", table))
        file.write(_block("evidence", "application/zlib", base64.b64encode(zlib.compress(evidence, 3))))
    about |= {
        "correcting": _correcting(origin) if origin else None,
        "id": checksum,
        "summary": summary,
        "chunkRows": CHUNK_ROWS,
        "csv": {"formula": FORMULA, "harmless": HARMLESS, "joiner": JOINER},
    }
    file.write(_block("about", "application/json", _json(about)))
    file.write(bottom.encode())


def _correcting(origin: Origin) -> dict[str, object]:
    """What was corrected already, and how to ask again. Only `table` has `labels`, and merges to correct."""
    patterns = origin.findings.patterns
    labels = None
    if any(pattern.job == JOB for pattern in patterns):
        homes = layout_of(patterns).labels
        labels = [(site, label, column) for site, columns in homes.items() for label, column in columns.items()]
    return {"applied": origin.findings.corrections, "rerun": origin.rerun, "labels": labels}


def _page() -> str:
    def read(name: str) -> str:
        return files(__name__).joinpath(name).read_text(encoding="utf-8")

    script = "\n".join(read(f"{name}.js") for name in _SCRIPTS)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template(read("page.html")).substitute(style=read("report.css"), script=script, digest=digest)


def _json(data: object) -> bytes:
    # With no "<", nothing in the data can end its element or open a comment.
    return msgspec.json.encode(data).replace(b"<", rb"\u003c")


def _block(name: str, kind: str, content: bytes) -> bytes:
    return f'<script class="{name}" type="{kind}">'.encode() + content + b"</script>\n"
