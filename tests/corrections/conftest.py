from pathlib import Path

import pytest

import gleanery

SAMPLE = Path(__file__).parents[2] / "sample"


@pytest.fixture(scope="package")
def sample(tmp_path_factory):
    corpus = gleanery.Corpus(tmp_path_factory.mktemp("sample") / "corpus", workers=1)
    corpus.add(SAMPLE / "pages")
    return corpus


@pytest.fixture(scope="package")
def examples():
    return SAMPLE / "examples.csv"
