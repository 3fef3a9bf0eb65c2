"""Time the writers and the report on a made-up result, or take a screenshot of a report.

uv run python benchmarks/report.py writers [--rows 1000000] [--labels 3000] [--formats csv,parquet]
uv run python benchmarks/report.py browser [--rows 50000] [--labels 3000]
uv run python benchmarks/report.py screenshot REPORT.html OUT.png [--cell ROW COLUMN] [--tab schema] [--dark]

The last two need `chromium` on the PATH.
"""

import argparse
import random
import resource
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from gleanery import Result
from gleanery.output.origin import Origin
from gleanery.results import Evidence, Findings, Place, Row

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
FACTS = 20
"""Of each row of a sparse result."""


def made_up(rows: int, labels: int, pages: int) -> Findings:
    """Rows of five columns, or with `labels` a sparse table, each stated by `pages` pages. A few of them disagree."""
    rng = random.Random(0)
    words = ["".join(rng.choices("aeioubdklmnrst", k=rng.randint(4, 9))).title() for _ in range(5000)]
    sparse = [f"{words[n % len(words)]} {n}" for n in range(labels)]
    columns = ["name", *(sparse or ["makers", "year", "length", "place"])]
    around = [Place(n, "td", " ".join(rng.sample(words, 6)), " ".join(rng.sample(words, 6))) for n in range(5000)]
    found = []
    for number in range(rows):
        values = {"name": " ".join(rng.sample(words, 3))}
        if sparse:
            values |= {label: rng.choice(words) for label in rng.sample(sparse, FACTS)}
        else:
            values |= {"makers": rng.sample(words, 2), "year": str(rng.randint(1900, 2020))}
            values |= {"length": f"{rng.randint(60, 200)} min", "place": rng.choice(words)}
        evidence = []
        for site in rng.sample(range(20), pages):
            stated = values | {"name": rng.choice(words)} if rng.random() < 0.05 else values
            places = {column: rng.choice(around) for column in values}
            evidence.append(Evidence(f"https://s{site}.example/{number}", stated, f"s{site}.example", places=places))
        found.append(Row(values, 1 - number / rows / 2, evidence))
    return Findings(columns, found, growth=[rows // 10, rows // 2, rows])


@contextmanager
def browser_page(**options: object) -> Iterator[Page]:
    chromium = shutil.which("chromium") or sys.exit("chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser.new_page(viewport={"width": 1360, "height": 800}, **options)
        browser.close()


def writers(args: argparse.Namespace) -> None:
    result = Result(made_up(args.rows, args.labels, pages=1))
    print(f"the result itself: peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
    with TemporaryDirectory() as folder:
        for extension in args.formats.split(","):
            path, start = Path(folder, f"result.{extension}"), time.process_time()
            result.write(path)
            seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"{extension:8}{seconds:6.1f} CPU-s{path.stat().st_size / 1e6:7.0f} MB   peak so far {peak:.0f} MB")


def browser(args: argparse.Namespace) -> None:
    with TemporaryDirectory() as folder, browser_page() as page:
        path = Path(folder, "report.html")
        findings = made_up(args.rows, args.labels, pages=1 if args.labels else 3)
        Result(findings, origin=Origin(findings)).write(path)
        print(f"{path.stat().st_size / 1e6:.0f} MB")
        steps = {
            "open": lambda: (page.goto(path.as_uri()), page.wait_for_selector("#cell-0-0", state="attached")),
            "first search": lambda: page.fill("#search", "ab"),
            "next search": lambda: page.fill("#search", ""),
            "sort": lambda: page.dispatch_event("#cell--1-0", "click"),
            "last row": lambda: page.press("#grid", "Control+ArrowDown"),
            "sources": lambda: (page.press("#grid", "Enter"), page.wait_for_selector(".source", state="attached")),
            "schema": lambda: page.dispatch_event("#tab-schema", "click"),
        }
        for name, step in steps.items():
            start = time.perf_counter()
            step()
            page.evaluate("new Promise(requestAnimationFrame)")
            print(f"{name:14}{time.perf_counter() - start:6.2f} s")


def screenshot(args: argparse.Namespace) -> None:
    with browser_page(color_scheme="dark" if args.dark else "light", device_scale_factor=args.scale) as page:
        page.goto(args.report.absolute().as_uri())
        if args.tab != "table":
            page.click(f"#tab-{args.tab}")
        else:
            disputed = page.locator("#body .dot")
            if args.cell or not disputed.count():
                row, column = args.cell or (1, 1)
                for key in ["ArrowDown"] * (row - 1) + ["ArrowRight"] * (column - 1) + ["Enter"]:
                    page.press("#grid", key)
            else:
                disputed.first.click()
            page.wait_for_selector("#sources h2")
        page.mouse.move(0, 0)
        page.screenshot(path=args.image)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for run, rows in ((browser, 50_000), (writers, 1_000_000)):
        command = commands.add_parser(run.__name__)
        command.set_defaults(run=run)
        command.add_argument("--rows", type=int, default=rows)
        command.add_argument("--labels", type=int, default=0, help="make a sparse table with this many columns")
    command.add_argument("--formats", default="csv,jsonl,parquet,xlsx")
    command = commands.add_parser("screenshot")
    command.set_defaults(run=screenshot)
    command.add_argument("report", type=Path)
    command.add_argument("image", type=Path)
    command.add_argument("--cell", type=int, nargs=2, help="counted from 1 [default: the first that is disputed]")
    command.add_argument("--tab", default="table", choices=["table", "schema", "coverage", "patterns"])
    command.add_argument("--dark", action="store_true")
    command.add_argument("--scale", type=float, default=2)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
