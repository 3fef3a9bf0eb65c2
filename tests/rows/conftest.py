import pytest

from gleanery.miners.rows import Question, mine


@pytest.fixture
def ask(shards_of, executor):
    """Runs `rows` on {url: html} with examples given as tuples."""

    def run(pages, columns, examples, per_shard=1000, **options):
        columns = tuple(columns.split())
        rows = tuple(dict(zip(columns, example, strict=True)) for example in examples)
        found = mine(Question(columns, rows, **options), shards_of(pages, per_shard), executor)
        print(*found.summary, *found.explanation, sep="\n")
        return found

    return run
