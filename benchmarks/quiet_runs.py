"""Whether the summary of `rows` warns on the list sites that it gets wrong, and is quiet on those that it solves.

python benchmarks/quiet_runs.py DATA [--left-out] [--faults]
"""

import argparse
from collections import Counter
from pathlib import Path

from changed_pages import SOLVED, chosen, learn, score

from gleanery.parallel import Executor

DRAWS = (0, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--left-out", action="store_true", help="the sites that no threshold was set on")
    parser.add_argument("--faults", action="store_true", help="print each run that is unsolved or has a warning")
    options = parser.parse_args()
    counts: Counter[tuple[bool, bool]] = Counter()
    with Executor(workers=1) as executor:
        for site, draw in ((site, draw) for site in chosen(options.data, options.left_out, False) for draw in DRAWS):
            found = learn(examples := site.examples(draw), site.shard(), executor)
            f1 = score(site, found, examples, options.data)
            counts[f1 >= SOLVED, bool(found.warnings) or not found.rows] += 1
            if options.faults and (found.warnings or f1 < SOLVED):
                print(f"{site.name} {draw}: {f1:.2f}", *(notice.problem for notice in found.warnings), sep="\n    ")
    for is_solved, name in ((True, "Solved"), (False, "Unsolved")):
        print(f"{name}: {counts[is_solved, True]} with a warning, {counts[is_solved, False]} without")


if __name__ == "__main__":
    main()
