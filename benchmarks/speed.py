"""Time each job through the command line and through Python, with its peers in the same run, and print the ratios.

    uv run --group benchmarks python benchmarks/speed.py DATA [JOB...] [--runs 3] [--work DIR] [--only command]

DATA holds the sets films, web and cameras. A JOB is a name or the part of one before its colon, and brings its peers
with it. A command's time is that of its whole process. A call's leaves out starting Python and importing the interface.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import inputs
import sets
from jobs import GLEANERY, Job, Jobs, clear
from measuring import Cost, measure

WAYS = ("command", "python")
TARGETS = {
    "rows-warc": ("scraper", 2.3, 1),
    "apply-warc": ("scraper", 1.8, 0.7),
    "rows": ("scraper", 1, 0.5),
    "table": ("scraper", 2, 1),
    "rows-web": ("parse-web", 3, 1),
    "add": ("parse", 3.5, 2),
    "names": ("parse-web", 1, 0.4),
}
"""A job's peer, and the multiples of that peer's time that are its must and its goal."""
DISK_TARGET = (1.5, 1)

_TIMED = "import time; {}; start = time.perf_counter(); {}; print(time.perf_counter() - start)"


class Timing(NamedTuple):
    """The seconds that count, and the cost of the process that took them."""

    seconds: float
    cost: Cost


def run(job: Job, ways: list[str]) -> dict[str, Timing]:
    """One run in each way."""
    timings = {}
    if job.words and ("command" in ways or not job.call):
        clear(job)
        cost = measure([GLEANERY, *job.words])
        timings["command"] = Timing(cost.wall, cost)
    if job.call and ("python" in ways or not job.words):
        clear(job)
        cost = measure([sys.executable, "-c", _TIMED.format(job.setup, job.call)])
        timings["python"] = Timing(float(cost.printed.split()[-1]), cost)
        if not job.words:
            timings["command"] = Timing(cost.wall, cost)
    return timings


def time_all(jobs: dict[str, Job], ways: list[str], runs: int) -> dict[str, dict[str, Timing]]:
    """The best of each job's runs. The jobs take turns, so that a busy minute does not fall on one alone."""
    best: dict[str, dict[str, Timing]] = {}
    for name, job in list(jobs.items()) * runs:
        try:
            timings = run(job, ways)
        except RuntimeError as error:
            print(f"{name} failed: {error}", file=sys.stderr)
            continue
        for way, timing in timings.items():
            best.setdefault(name, {})[way] = min(timing, best.get(name, {}).get(way, timing))
    return best


def print_times(best: dict[str, dict[str, Timing]]) -> None:
    """A line for each job."""
    print(f"{'job':16}{'command s':>10}{'Python s':>10}{'CPU s':>10}{'peak MB':>10}")
    for name, timings in best.items():
        seconds = "".join(f"{timings[way].seconds:10.2f}" if way in timings else " " * 10 for way in WAYS)
        cost = (timings.get("command") or timings["python"]).cost
        print(f"{name:16}{seconds}{cost.cpu:10.2f}{cost.memory:10.0f}")


def judge(what: str, ratio: float, must: float, goal: float) -> bool:
    """Print a ratio beside its targets, and tell whether it meets the must."""
    sign = 1 if goal > must else -1
    verdict = "goal met" if sign * ratio >= sign * goal else "must met" if sign * ratio >= sign * must else "MISSED"
    print(f"{what:50}{ratio:6.2f}   must {must:<4} goal {goal:<4} {verdict}")
    return verdict != "MISSED"


def judge_times(best: dict[str, dict[str, Timing]], way: str) -> list[bool]:
    """The ratios of the jobs that ran."""
    seconds = {name: timings[way].seconds for name, timings in best.items() if way in timings}
    return [
        judge(f"{name} over {peer} ({way})", seconds[name] / seconds[peer], must, goal)
        for name, (peer, must, goal) in TARGETS.items()
        if {name, peer} <= seconds.keys()
    ]


def judge_disk(jobs: Jobs) -> bool:
    """The films corpus against the same pages as a crawler would keep them."""
    if not (packed := jobs.work / "films.warc.gz").exists():
        packed.write_bytes(inputs.gzipped_warc(dict(sets.pages(jobs.warc("films")))))
    size = sum(file.stat().st_size for file in jobs.corpus("films").rglob("*.*"))
    return judge(f"corpus of {size / 1e6:.0f} MB over gzipped WARC", size / packed.stat().st_size, *DISK_TARGET)


def main() -> int:
    """Exit with 1 if a job fails or misses its must."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "jobs", nargs="*", help=f"default: all, which are disk, {', '.join(Jobs(Path(), Path()).by_name)}"
    )
    parser.add_argument("--runs", type=int, default=3, help="report the best of this many")
    parser.add_argument("--work", type=Path, help="keep unpacked pages and corpora here, and use those that are there")
    parser.add_argument("--only", choices=WAYS)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        jobs = Jobs(options.data.resolve(), (options.work or Path(scratch)).resolve())
        jobs.work.mkdir(parents=True, exist_ok=True)
        asked = set(options.jobs or [*jobs.by_name, "disk"])
        if unknown := asked - {"disk", *jobs.by_name, *(name.partition(":")[0] for name in jobs.by_name)}:
            parser.error(f"no such job: {', '.join(sorted(unknown))}")
        asked |= {"apply-few"} if "autoscraper" in asked else set()
        asked |= {TARGETS[name][0] for name in asked & TARGETS.keys()}
        chosen = {name: make() for name, make in jobs.by_name.items() if {name, name.partition(":")[0]} & asked}
        ways = [options.only] if options.only else list(WAYS)
        best = time_all(chosen, ways, options.runs)
        print_times(best)
        if "scraper" in best:
            score = sets.scoring(jobs.data).rows(sets.read(jobs.work / "scraped.jsonl"), jobs.gold, [])
            print(f"The scraper's recall is {score['recall']:.3f}, and {score['worst_site_recall']:.3f} at worst.")
        met = [one for way in ways for one in judge_times(best, way)]
        met += [judge_disk(jobs)] if "disk" in asked else []
    return not all(met) or len(best) < len(chosen)


if __name__ == "__main__":
    sys.exit(main())
