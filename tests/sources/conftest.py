import pytest

from gleanery.corpus.page import Gone, RawPage, Skip
from gleanery.sources.local import open_source


class Reading:
    def __init__(self, source):
        items = [item.as_skip() if isinstance(item, Gone) else item for item in open_source(source).items]
        self.pages = [item for item in items if isinstance(item, RawPage)]
        self.skips = [item for item in items if isinstance(item, Skip)]
        self.urls = [page.url for page in self.pages]
        self.reasons = [skip.reason for skip in self.skips]
        self.damage = [skip.reason for skip in self.skips if skip.damage]


@pytest.fixture
def read():
    return Reading


@pytest.fixture
def read_file(tmp_path):
    def write_and_read(name, data):
        (tmp_path / name).write_bytes(data)
        return Reading(tmp_path / name)

    return write_and_read
