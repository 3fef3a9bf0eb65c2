"""Pattern files that the first release wrote, one for each layout of its tests, still give the rows that they gave."""

import json
import lzma
from pathlib import Path

import pytest

from gleanery.api import patterns

FILE = Path(__file__).parents[1] / "released/layouts-1.jsonl.xz"
SAVED = [json.loads(line) for line in lzma.decompress(FILE.read_bytes()).splitlines()]


@pytest.mark.parametrize("saved", SAVED, ids=lambda saved: saved["name"].removeprefix("test_"))
def test_a_pattern_file_of_format_1(saved, shards_of, executor, tmp_path):
    (tmp_path / "patterns.json").write_text(json.dumps(saved["file"]))
    found = patterns.apply(patterns.read(tmp_path / "patterns.json"), 0.5, shards_of(saved["pages"]), executor)
    assert sorted((row.values for row in found.rows), key=repr) == sorted(saved["rows"], key=repr)
