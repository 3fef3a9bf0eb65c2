"""The first release's `records` and `table` pattern files, one for each layout of its tests, still give their rows."""

import json
import lzma
from pathlib import Path

import pytest

from gleanery.api import patterns

FILE = Path(__file__).parents[1] / "released/records-1.jsonl.xz"
SAVED = list(map(json.loads, lzma.decompress(FILE.read_bytes()).splitlines()))


def as_text(rows):
    # That release wrote a power as a plain digit.
    return sorted(json.dumps(row, sort_keys=True, ensure_ascii=False).replace("²", "2") for row in rows)


@pytest.mark.parametrize("saved", SAVED, ids=lambda saved: saved["name"].removeprefix("test_"))
def test_a_pattern_file_of_format_1(saved, shards_of, executor, tmp_path):
    (tmp_path / "patterns.json").write_text(json.dumps(saved["file"]))
    found = patterns.apply(patterns.read(tmp_path / "patterns.json"), 0.5, shards_of(saved["pages"]), executor)
    assert as_text(row.values for row in found.rows) == as_text(saved["rows"])
