"""The accuracy of the peers, of the default and of `--method paper`, on the same pages and by the same metrics.

    uv run --group benchmarks python benchmarks/peers.py DATA [lists] [sites] [rows] [records] [schema] [--work DIR]

A peer is favoured: it is shown the pages that state the examples, and the gold picks its best setting (for rows, on
each site apart). gleanery runs with its defaults.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import rivals
import sets

import gleanery

type Scores = dict[str, float]
type Lines = Iterator[tuple[str, Scores]]

METHODS = ("default", "paper")
PAGES_PER_SITE = 60


class Contest:
    """Each public method gives a line of scores for each contestant."""

    def __init__(self, data: Path, work: Path) -> None:
        self._data, self._work, self._metrics = data, work, sets.scoring(data)

    def lists(self) -> Lines:
        """List sites: three examples. The figure is the F1 of wholly right rows, the mean over the sites."""
        f1s: dict[str, list[float]] = defaultdict(list)
        for file in sorted(self._data.glob("lists/*/examples.csv")):
            pages = dict(sets.pages(sets.unpacked(file.with_name("pages.warc"), self._work)))
            gold, examples = sets.read(file.with_name("rows.jsonl")), sets.read(file)
            answers = {
                "gleanery, default": [self._written(self._corpus(pages).rows(file))],
                "autoscraper": rivals.autoscraper(pages, sets.example_pages(examples, gold)).values(),
            }
            for name, settings in answers.items():
                sure = ([{"confidence": 1} | row for row in rows] for rows in settings)
                f1s[name].append(max((self._metrics.one_list(rows, gold, examples, [])[0] for rows in sure), default=0))
        for name, own in f1s.items():
            yield name, {"f1": mean(own), "solved": mean(f1 >= 0.95 for f1 in own)}

    def sites(self) -> Lines:
        """SWDE: three examples of one site. The figure is F1, the mean over sites and columns."""
        f1s: dict[str, dict[str, list[float]]] = defaultdict(dict)
        for file in sorted(self._data.glob("swde/*/examples.csv")):
            pages = dict(sets.pages(sets.unpacked(file.with_name("pages.warc"), self._work)))
            gold, corpus = sets.read(file.with_name("rows.jsonl")), self._corpus(pages)
            # The pages that are not scored are the examples', in their order.
            unscored = [url for url in pages if url not in {line["url"] for line in gold}]
            stating = {url: [row] for url, row in zip(unscored, sets.read(file), strict=True)}
            answers = {f"gleanery, {method}": self._written(corpus.rows(file, method=method)) for method in METHODS}
            answers |= {f"autoscraper ({name})": rows for name, rows in rivals.autoscraper(pages, stating).items()}
            for name, rows in answers.items():
                f1s[name][file.parent.name] = self._metrics.site_f1s(rows, gold, [])
        overall = {name: mean(f1 for found in by_site.values() for f1 in found) for name, by_site in f1s.items()}
        complete = [name for name in f1s if len(f1s[name]) == len(f1s["gleanery, default"])]
        peer = max((name for name in complete if name.startswith("autoscraper")), key=overall.__getitem__)
        for name in (*(f"gleanery, {method}" for method in METHODS), peer):
            yield name, {"f1": overall[name]} | {site: mean(found) for site, found in f1s[name].items()}

    def rows(self) -> Lines:
        """Films: five examples. Recall is the mean over the sites, whose own figures follow."""
        gold = [line for line in self._films("rows.jsonl") if line["url"] in self._pages or line["optional"]]
        gold_of = {name: [g for g in gold if g["url"] in pages] for name, pages in self._sample.items()}

        def scores(rows: list[dict[str, Any]]) -> Scores:
            recalls = {name: self._metrics.rows(rows, lines, [])["recall"] for name, lines in gold_of.items()}
            # Each page's row is judged alone, since the peer does not merge the sites.
            stated = ({"values": e["values"], "evidence": [e]} for row in rows for e in row["evidence"])
            distinct = {repr(list(map(self._metrics.members, row["values"].values()))): row for row in stated}
            precision = self._metrics.rows(list(distinct.values()), self._films("rows.jsonl"), [])["precision"]
            return {"precision": precision, "recall": mean(recalls.values())} | recalls

        corpus = self._corpus(self._pages)
        for method in METHODS:
            yield f"gleanery, {method}", scores(self._written(corpus.rows(self._films("examples.csv"), method=method)))
        best = []
        for name, pages in self._sample.items():
            answers = rivals.autoscraper(pages, self._stating).values()
            best += max(answers, key=lambda rows: self._metrics.rows(rows, gold_of[name], [])["f1"], default=[])
        yield "autoscraper", scores(best)

    def records(self) -> Lines:
        """Films: four labels. The figures are means over the sites, whose own F1 follows."""
        gold = [page for page in self._films("records.jsonl") if page["url"] in self._pages]
        labels = (self._data / "films" / "labels.txt").read_text("utf-8").splitlines()

        def scores(records: list[dict[str, Any]]) -> Scores:
            overall = self._metrics.records(records, gold, [])
            gold_of = {name: [g for g in gold if g["url"] in pages] for name, pages in self._sample.items()}
            by_site = {name: self._metrics.records(records, of, [])["f1"] for name, of in gold_of.items() if of}
            return {key: overall[key] for key in ("f1", "precision", "recall")} | by_site

        corpus = self._corpus(self._pages)
        for method in METHODS:
            yield f"gleanery, {method}", scores(self._written(corpus.records(labels, method=method)))
        yield _best("pandas.read_html and rules", rivals.read_html(self._pages, labels), scores)

    def schema(self) -> Lines:
        """Cameras, with only the labels that the gold scores."""
        gold, files = sets.read(self._data / "cameras" / "schema.csv"), []
        scored, folder = {(line["source"], line["label"]) for line in gold}, Path(mkdtemp(dir=self._work))
        for packed in sorted(self._data.glob("cameras/sources/*.xz")):
            file = sets.unpacked(packed.with_suffix(""), self._work)
            rows = ({k: str(v) for k, v in row.items() if (file.stem, k) in scored} for row in sets.read(file))
            if lines := [json.dumps(row) for row in rows if row]:
                files.append(folder / file.name)
                files[-1].write_text("\n".join(lines))

        def scores(attributes: dict[str, Any]) -> Scores:
            return self._metrics.schema(attributes, gold, [])

        for method in METHODS:
            yield f"gleanery, {method}", scores(self._written(gleanery.schema(*files, method=method), "json"))
        yield _best("Coma", rivals.coma(files), scores)

    @cached_property
    def _stating(self) -> dict[str, list[dict[str, str]]]:
        return sets.example_pages(self._films("examples.csv"), self._films("rows.jsonl"))

    @cached_property
    def _sample(self) -> dict[str, dict[str, str]]:
        warc = sets.unpacked(self._data / "films" / "pages.warc", self._work)
        return sets.sample(warc, PAGES_PER_SITE, set(self._stating))

    @cached_property
    def _pages(self) -> dict[str, str]:
        return {url: html for pages in self._sample.values() for url, html in pages.items()}

    def _films(self, name: str) -> Any:
        return sets.read(sets.unpacked(self._data / "films" / name, self._work))

    def _corpus(self, pages: dict[str, str]) -> gleanery.Corpus:
        corpus = gleanery.Corpus(mkdtemp(dir=self._work))
        corpus.add(pages.items())
        return corpus

    def _written(self, result: gleanery.Result, suffix: str = "jsonl") -> Any:
        result.write(file := self._work / f"result.{suffix}")
        return sets.read(file)


def _best(peer: str, answers: dict[str, Any], scores: Callable[[Any], Scores]) -> tuple[str, Scores]:
    """The setting with the highest first score."""
    lines = [(f"{peer} ({setting})", scores(answer)) for setting, answer in answers.items()]
    return max(lines, key=lambda line: next(iter(line[1].values())))


def report(lines: dict[str, Scores]) -> None:
    """A column for each contestant. The peer is the last."""
    print("\n".join(f"  {n}: {name}" for n, name in enumerate(lines, 1)))
    ours, *_, theirs = lines.values()
    for figure in ours:
        wins = "  the peer wins" if round(theirs[figure], 3) > round(ours[figure], 3) else ""
        print(f"  {figure:26}" + "".join(f"{scores[figure]:8.3f}" for scores in lines.values()) + wins, flush=True)


def main() -> None:
    """Run the contests that are named, or all."""
    contests = ("lists", "sites", "rows", "records", "schema")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("contests", nargs="*", help=f"default: {', '.join(contests)}")
    parser.add_argument("--work", type=Path, help="keep unpacked pages here, and use those that are there")
    options = parser.parse_args()
    if unknown := set(options.contests).difference(contests):
        parser.error(f"no such contest: {', '.join(sorted(unknown))}")
    with TemporaryDirectory() as scratch:
        (work := options.work or Path(scratch)).mkdir(parents=True, exist_ok=True)
        contest = Contest(options.data, work)
        for name in options.contests or contests:
            print(f"{name}. {getattr(contest, name).__doc__}")
            report(dict(getattr(contest, name)()))


if __name__ == "__main__":
    main()
