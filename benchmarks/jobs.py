"""The jobs that `speed.py` times, each as a command and as a Python call, and the files that they need."""

import json
import shutil
import sys
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import inputs
import sets
import sites
from measuring import measure

GLEANERY = Path(sys.executable).with_name("gleanery")
OUTPUTS = ("csv", "tsv", "jsonl", "parquet", "xlsx", "html")
FORMAT_PAGES = 60
"""Of each site, in the input formats' files."""
AUTOSCRAPER_PAGES = 12
"""Of each site. It would take minutes over the whole set."""


class Job(NamedTuple):
    """`call` is timed in a new process, after `setup`. A peer has no `words`: its command is that process."""

    words: Sequence[str | Path] | None
    call: str | None
    setup: str = "from gleanery import Corpus, schema"
    makes: Path | None = None
    """A corpus that must be gone before each run."""


class Jobs:
    """Makes a job's inputs only when it is asked for, and keeps them in `work`."""

    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data, work
        self.examples = data / "films" / "examples.csv"
        self.by_name: dict[str, Callable[[], Job]] = {
            "parse": partial(self._parse, "films"),
            "scraper": lambda: self._peer("scrapers", "scrape", self.warc("films"), work / "scraped.jsonl"),
            "autoscraper": self._autoscraper,
            "apply-few": self._apply_few,
            "rows-warc": lambda: self._straight(self.warc("films"), self.examples),
            "apply-warc": lambda: self._apply(self.warc("films")),
            "rows-web": lambda: self._straight(self.corpus("web"), data / "countries" / "examples.csv"),
            "unaided": lambda: self._straight(self.corpus("films")),
            "one-list": self._one_list,
            "corrections": self._corrections,
            "add": lambda: self._add(self.warc("films")),
            "rows": lambda: self._ask("films", "rows", [self.examples], repr(str(self.examples))),
            "table": lambda: self._ask("films", "table", ["--examples", self.examples], repr(str(self.examples))),
            "parse-web": partial(self._parse, "web"),
            "names": lambda: self._ask("web", "names", ["rivers"], "'rivers'"),
            "records": lambda: self._ask("films", "records", self._label_words, repr(self._labels)),
            "schema:films": lambda: self._schema([self._made("records.jsonl", "records", *self._label_words, "-o")]),
            "schema:cameras": lambda: self._schema(
                [sets.unpacked(file.with_suffix(""), work) for file in sorted(data.glob("cameras/sources/*.xz"))]
            ),
            "apply": lambda: self._apply(self.corpus("films")),
            **{f"write:{suffix}": partial(self._write, suffix) for suffix in OUTPUTS},
            **{f"read:{kind}": partial(self._read, kind) for kind in inputs.WRITERS},
            "ten-pages": self._ten_pages,
            "help": lambda: Job(["--help"], None),
        }

    def warc(self, name: str) -> Path:
        """A set's pages."""
        return sets.unpacked(self.data / name / "pages.warc", self.work)

    def corpus(self, name: str) -> Path:
        """A set's corpus."""
        if not (corpus := self.work / f"{name}.corpus").exists():
            measure([GLEANERY, "add", corpus, self.warc(name)])
        return corpus

    @cached_property
    def gold(self) -> list[dict]:
        """The true rows of the films set."""
        return sets.read(sets.unpacked(self.data / "films" / "rows.jsonl", self.work))

    @cached_property
    def _stating(self) -> dict[str, list[dict[str, str]]]:
        return sets.example_pages(sets.read(self.examples), self.gold)

    @cached_property
    def _labels(self) -> list[str]:
        return (self.data / "films" / "labels.txt").read_text("utf-8").splitlines()

    @cached_property
    def _label_words(self) -> list[str]:
        return [word for label in self._labels for word in ("--label", label)]

    @cached_property
    def _format_pages(self) -> dict[str, str]:
        return {url: html for found in self._sample(FORMAT_PAGES).values() for url, html in found.items()}

    def _sample(self, per_site: int) -> dict[str, dict[str, str]]:
        return sets.sample(self.warc("films"), per_site, set(self._stating))

    def _made(self, name: str, verb: str, *words: str | Path) -> Path:
        """The file that a question about the films writes, when its name follows `words`."""
        if not (file := self.work / name).exists():
            measure([GLEANERY, verb, self.corpus("films"), *words, file])
        return file

    def _peer(self, module: str, function: str, *paths: Path) -> Job:
        return Job(None, f"{module}.{function}(*{list(map(str, paths))})", f"import {module}")

    def _parse(self, name: str) -> Job:
        return self._peer("scrapers", "parse_only", self.warc(name))

    def _autoscraper(self) -> Job:
        import wrappers

        if not (folder := self.work / "autoscraper").exists():
            wrappers.save(self._sample(AUTOSCRAPER_PAGES), self._stating, folder)
        return Job(None, f"wrappers.apply_saved({str(folder)!r})", "import wrappers")

    def _add(self, source: Path) -> Job:
        new = self.work / "new.corpus"
        return Job(["add", new, source], f"Corpus({str(new)!r}).add({str(source)!r})", makes=new)

    def _ask(self, name: str, verb: str, words: Sequence[str | Path], arguments: str) -> Job:
        corpus, out = self.corpus(name), self.work / "out.csv"
        return Job(
            [verb, corpus, *words, "-o", out], f"Corpus({str(corpus)!r}).{verb}({arguments}).write({str(out)!r})"
        )

    def _schema(self, files: list[Path]) -> Job:
        out = self.work / "schema.json"
        return Job(["schema", *files, "-o", out], f"schema(*{list(map(str, files))}).write({str(out)!r})")

    def _straight(self, source: Path, *examples: Path) -> Job:
        out = self.work / "out.csv"
        call = f"Corpus({str(source)!r}).rows(*{list(map(str, examples))}).write({str(out)!r})"
        return Job(["rows", source, *examples, "-o", out], call)

    def _apply(self, source: Path, workers: int | None = None) -> Job:
        patterns, out = self._made("patterns.json", "rows", self.examples, "--save-patterns"), self.work / "out.csv"
        call = f"Corpus({str(source)!r}, workers={workers}).apply({str(patterns)!r}).write({str(out)!r})"
        return Job(["apply", patterns, source, "-o", out, *["--workers", str(workers)] * bool(workers)], call)

    def _apply_few(self) -> Job:
        """The pages that autoscraper is timed on, and like it on one core."""
        self._autoscraper()
        if not (source := self.work / "few.warc").exists():
            own = (json.loads(file.read_text()) for file in (self.work / "autoscraper").glob("*.pages"))
            inputs.WRITERS["warc"](source, {url: html for pages in own for url, html in pages.items()})
        return self._apply(source, workers=1)

    def _one_list(self) -> Job:
        """The first list site that no weight was fitted on."""
        folder = next(site.folder for site in sites.sites(self.data, ("lists",)) if site.is_left_out)
        return self._straight(sets.unpacked(folder / "pages.warc", self.work), folder / "examples.csv")

    def _corrections(self) -> Job:
        """`rows` with its first hundred rows marked as wrong."""
        rows = self._made("rows.csv", "rows", self.examples, "-o").read_text("utf-8").splitlines(keepends=True)
        (wrong := self.work / "wrong.csv").write_text("".join(rows[:101]), "utf-8")
        return self._ask(
            "films", "rows", [self.examples, "--wrong", wrong], f"{str(self.examples)!r}, wrong={str(wrong)!r}"
        )

    def _write(self, suffix: str) -> Job:
        """The command finds the rows too. The call only writes them."""
        corpus, out = self.corpus("films"), self.work / f"out.{suffix}"
        setup = f"from gleanery import Corpus; result = Corpus({str(corpus)!r}).rows({str(self.examples)!r})"
        return Job(["rows", corpus, self.examples, "-o", out], f"result.write({str(out)!r})", setup)

    def _read(self, kind: str) -> Job:
        if not (source := self.work / f"pages.{kind}").exists():
            inputs.WRITERS[kind](source, self._format_pages)
        return self._add(source)

    def _ten_pages(self) -> Job:
        """A first try: a question put straight to a small file."""
        source = self.work / "ten.warc"
        if not source.exists():
            pages = self._sample(10)[sets.site(next(iter(self._stating)))]
            inputs.WRITERS["warc"](source, dict(islice(pages.items(), 10)))
        return self._straight(source, self.examples)


def clear(job: Job) -> None:
    """Undo what a run of the job did."""
    if job.makes:
        shutil.rmtree(job.makes, ignore_errors=True)
