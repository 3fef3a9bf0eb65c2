"""The peers' answers, in the form of gleanery's results. Each gives one answer for each of its settings."""

import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from itertools import product
from pathlib import Path
from typing import Any

import lxml.html
import numpy as np
import pandas as pd
import wrappers
from autoscraper import AutoScraper
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

type Answers = dict[str, list[dict[str, Any]]]

_COLON = re.compile(r"([^:：]{1,40})[:：]\s*(.{1,300})")


def _line(url: str, values: dict[str, Any]) -> dict[str, Any]:
    return {"values": values, "evidence": [{"url": url, "values": values}]}


def autoscraper(pages: dict[str, str], examples: wrappers.Examples) -> Answers:
    """One site's rows. Its rules are ranked by the examples, which its user would do by eye."""
    answers: Answers = defaultdict(list)
    for fuzz in (1.0, 0.8):
        try:
            scraper = wrappers.learn(pages, examples, fuzz)
            soups = {url: scraper._get_soup(html=html) for url, html in pages.items()} if scraper.stack_list else {}
        except ValueError:  # Its parser refuses an attribute whose name starts with a brace.
            continue
        for mode in ("exact", "similar"):
            apply = getattr(scraper, f"get_result_{mode}")
            found = {url: apply(url, soup=soup, grouped=True) for url, soup in soups.items()}
            ranked = _ranked(scraper, found, examples)
            for shape, (url, by_rule) in product(("first", "members", "zipped"), found.items()):
                cells = {c: next(filter(None, map(by_rule.get, rules)), []) for c, rules in ranked.items()}
                answers[f"{mode}, fuzz {fuzz}, {shape}"] += [_line(url, row) for row in _rows(cells, shape)]
    return answers


def _ranked(scraper: AutoScraper, found: dict[str, dict], examples: wrappers.Examples) -> dict[str, list[str]]:
    """Each column's rules: those that find the most examples first, then those that find the least else."""

    def merit(rule: dict[str, Any]) -> tuple[int, int]:
        given = {url: found[url].get(rule["stack_id"], []) for url in found.keys() & examples.keys()}
        hits = sum(row[rule["alias"]] in texts for url, texts in given.items() for row in examples[url])
        return -hits, sum(map(len, given.values()))

    ranked: dict[str, list[str]] = {column: [] for rows in examples.values() for column in rows[0]}
    for rule in sorted(scraper.stack_list, key=merit):
        ranked[rule["alias"]].append(rule["stack_id"])
    return ranked


def _rows(cells: dict[str, list[str]], shape: str) -> list[dict[str, Any]]:
    """A page's rows: the first of each column, the first key with all the rest, or a row for each key."""
    key, *others = cells
    if shape == "zipped":
        return [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=False)]
    row = {key: cells[key][:1]} | {column: cells[column][: 1 if shape == "first" else None] for column in others}
    return [row] if any(row.values()) else []


def read_html(pages: dict[str, str], labels: list[str]) -> Answers:
    """Two-column tables by pandas, `dt` and `dd`, and "label: value" lines: all, or the groups with a given label."""
    given = {synonym.casefold() for label in labels for synonym in label.split("|")}
    answers: Answers = defaultdict(list)
    for url, html in pages.items():
        groups = [*_tables(html), *_marked_up(html)]
        labelled = [group for group in groups if given & {label.casefold() for label in group}]
        first_table = next(filter(None, groups), {})
        for setting, chosen in (
            ("all", groups),
            ("labelled", labelled),
            ("labelled or first", labelled or [first_table]),
        ):
            answers[setting].append(_line(url, {k: v for group in reversed(chosen) for k, v in group.items()}))
    return answers


def _tables(html: str) -> Iterator[dict[str, str]]:
    with suppress(ValueError, IndexError):
        for table in pd.read_html(StringIO(html), flavor="lxml", thousands=None):
            rows = (list(dict.fromkeys(map(str, row.dropna()))) for _, row in table.iterrows())
            yield {row[0].rstrip(":： "): row[1] for row in rows if len(row) == 2}


def _marked_up(html: str) -> Iterator[dict[str, str]]:
    """The pairs of each element's children."""
    tree, groups = lxml.html.fromstring(html.encode(), parser=lxml.html.HTMLParser(encoding="utf-8")), defaultdict(dict)
    for element in list(tree.iter("script", "style")):
        element.drop_tree()
    for element in tree.iter("dt", "li", "p", "div", "span"):
        text = " ".join(element.text_content().split())
        if element.tag == "dt" and element.getnext() is not None:
            groups[element.getparent()][text.rstrip(":： ")] = " ".join(element.getnext().text_content().split())
        elif pair := _COLON.fullmatch(text):
            groups[element.getparent()][pair[1].strip()] = pair[2]
    yield from groups.values()


def coma(files: list[Path]) -> dict[str, dict[str, Any]]:
    """Attributes, from Coma's scores of pairs of labels, by two ways of clustering at every threshold."""
    # Valentine needs an older rapidfuzz than gleanery, and so an environment of its own.
    command = ["uv", "run", "-q", "--script", Path(__file__).with_name("coma.py"), *files]
    answers = {}
    for setting, matches in json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout).items():
        labels = sorted({(source, label) for match in matches for source, label in (match[:2], match[2:4])})
        number, distance = {label: n for n, label in enumerate(labels)}, 1 - np.eye(len(labels))
        for match in matches:
            a, b = number[tuple(match[:2])], number[tuple(match[2:4])]
            distance[a, b] = distance[b, a] = max(0, 1 - match[4])
        for method, percent in product(("single", "average"), range(2, 100, 2)):
            clusters = defaultdict(list)
            cut = fcluster(linkage(squareform(distance), method), 1 - percent / 100, "distance")
            for (source, label), cluster in zip(labels, cut, strict=True):
                clusters[cluster].append({"source": source, "label": label})
            attributes = [{"labels": members} for members in clusters.values()]
            answers[f"{setting}, {method} linkage at 0.{percent:02}"] = {"attributes": attributes}
    return answers
