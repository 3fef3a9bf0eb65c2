"""Fit the score by which `apply` recognises a saved column, on the runs of `changed_pages.py` that are not left out.

python benchmarks/fit_changes.py DATA
"""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from changed_pages import Run, Trial, chosen, trials
from fitting import PRIORS, Choice, fit_choice, save

from gleanery.api import patterns
from gleanery.corpus.shard import Shard
from gleanery.matching.baselines import SAMPLED_ITEMS
from gleanery.matching.changes import item_sets
from gleanery.matching.recognition import MODEL, Comparison
from gleanery.miners import rows
from gleanery.page.view import pages_of
from gleanery.parallel import Executor
from gleanery.sampling import staggered_sample
from gleanery.scores import BIAS
from gleanery.templates.fields import Cell
from gleanery.text.fold import squash

PULL = 0.6
AGREEING = 0.9


def is_column(cells: tuple[Cell, ...], run: Run, column: int) -> bool:
    """Whether some items' values are a column's, and about as many."""
    wanted = Counter(squash("".join(row[column])) for row in run.expected if row[column])
    got = [squash("".join(cell)) for cell in cells if cell]
    is_as_full = abs(len(got) / len(cells) - wanted.total() / max(1, len(run.expected))) < 0.15
    is_as_varied = len(set(got)) >= 0.6 * len(wanted) * min(1, len(got) / max(1, wanted.total()))
    return is_as_full and is_as_varied and sum(text in wanted for text in got) >= AGREEING * len(got)


def choices(trial: Trial, executor: Executor) -> Iterator[Choice]:
    """For each column in each run, its candidates and the option that it is gone."""
    saved = rows.saved_rule(patterns.describe("rows", trial.learned, [Shard(trial.folder)], executor).patterns[0])
    for run in trial.runs if saved.baseline else ():
        pages = list(pages_of(Shard(run.folder)))[:12]
        for _, items in islice(item_sets(saved.reads, saved.baseline, pages), 1):
            # Where these are not the items, a column's own field would count as wrong.
            if trial.learned.patterns[1:] or not 0.8 < len(items) / max(1, len(run.expected)) < 1.25:
                continue
            comparison = Comparison(saved.reads, saved.baseline, staggered_sample(items, SAMPLED_ITEMS))
            for n, match in enumerate(saved.reads.matches):
                found = comparison.candidates(n, match) if match and saved.baseline.columns[n] else []
                right = [is_column(one.aligned.cells, run, n) for one in found]
                if found:
                    features = [{BIAS: 0}, *({BIAS: 1} | one.features for one in found)]
                    yield Choice.of(features, [float(one) for one in (not any(right), *right)])


def main() -> None:
    data = Path(sys.argv[1])
    with Executor(workers=1) as executor:
        tuning = [*chosen(data, False, False), *chosen(data, False, True)]
        groups = [c for site in tuning for trial in trials(site, data, executor) for c in choices(trial, executor)]
    save({MODEL: fit_choice(groups, PRIORS[MODEL], PULL)})


if __name__ == "__main__":
    main()
