"""Whether different initial models end with the same labels, as in Yao et al.'s section 6.

    python benchmarks/convergence.py CORPUS MODEL MODEL... [--method paper]

A MODEL is a file with a label on each line, or labels with commas between them. Each is compared with the first, on
its frequent labels (those on more than 0.005 of its records) and on the pages that it read.
"""

import argparse
import time
from pathlib import Path

import gleanery
from gleanery.miners.records.model import frequent
from gleanery.miners.records.reader import outermost


def initial_labels(model: str) -> list[str]:
    """The labels in a file, or in the argument itself."""
    labels = Path(model).read_text(encoding="utf-8").splitlines() if Path(model).is_file() else model.split(",")
    return [label for label in labels if label.strip()]


def overlap(one: set[str], other: set[str]) -> float:
    """Jaccard's index."""
    return len(one & other) / max(1, len(one | other))


def main() -> None:
    """Print a line for each model, and the labels in which it differs from the first."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("models", nargs="+")
    parser.add_argument("--method", choices=("default", "paper"), default="default")
    arguments = parser.parse_args()
    corpus, first = gleanery.Corpus(arguments.corpus, workers=1), None
    print("records  labels  same labels  same pages  CPU s  model")
    for model in arguments.models:
        given, start = initial_labels(model), time.process_time()
        evidence = [row.evidence[0] for row in corpus.records(given, method=arguments.method).rows]
        seconds = time.process_time() - start
        labels, pages = (
            set(frequent([outermost(item.values) for item in evidence])),
            {item.page for item in evidence},
        )
        first = first or (labels, pages)
        same = f"{overlap(labels, first[0]):11.3f}  {overlap(pages, first[1]):10.3f}"
        print(f"{len(evidence):7}  {len(labels):6}  {same}  {seconds:5.1f}  {', '.join(given)}")
        if differing := sorted(labels ^ first[0]):
            print(f"         differs in: {', '.join(differing[:12])}")


if __name__ == "__main__":
    main()
