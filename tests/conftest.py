import pytest

import gleanery
from gleanery.corpus.build import Batch, build
from gleanery.corpus.page import RawPage
from gleanery.corpus.shard import Shard
from gleanery.parallel import Executor


@pytest.fixture
def shards_of(tmp_path_factory):
    """Makes shards of {url: html}, in this process. `per_shard` spreads the pages over several."""

    def make(pages, per_shard=1000):
        raw = [("test", RawPage(url, html.encode(), "text/html; charset=utf-8")) for url, html in pages.items()]
        shards = []
        for start in range(0, len(raw), per_shard):
            folder = tmp_path_factory.mktemp("shard")
            build(Batch(folder, raw[start : start + per_shard]))
            shards.append(Shard(folder))
        return shards

    return make


@pytest.fixture
def executor():
    with Executor(workers=1) as one_process:
        yield one_process


@pytest.fixture
def corpus_of(tmp_path):
    """Makes a corpus of {url: html}."""

    def make(pages):
        corpus = gleanery.Corpus(tmp_path / "corpus", workers=1)
        corpus.add(list(pages.items()))
        return corpus

    return make
