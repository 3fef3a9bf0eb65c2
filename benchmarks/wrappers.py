"""autoscraper, taught from the pages that state the examples, with a set of rules for each site."""

import json
from collections import defaultdict
from pathlib import Path

from autoscraper import AutoScraper

type Examples = dict[str, list[dict[str, str]]]
"""The example rows that each URL states."""


def learn(pages: dict[str, str], examples: Examples, fuzz: float = 1.0) -> AutoScraper:
    """Rules for one site. There are none if no page of it states an example."""
    scraper = AutoScraper()
    for url in filter(examples.__contains__, pages):
        wanted = defaultdict(list)
        for column, value in (cell for row in examples[url] for cell in row.items() if cell[1]):
            wanted[column].append(value)
        scraper.build(url, html=pages[url], wanted_dict=wanted, update=True, text_fuzz_ratio=fuzz)
    return scraper


def save(sites: dict[str, dict[str, str]], examples: Examples, folder: Path) -> None:
    """Learn, and keep the rules and the pages of each site that gave some."""
    folder.mkdir(exist_ok=True)
    for name, pages in sites.items():
        if (scraper := learn(pages, examples)).stack_list:
            scraper.save(folder / f"{name}.rules")
            (folder / f"{name}.pages").write_text(json.dumps(pages))


def apply_saved(folder: str) -> None:
    """Apply what `save` kept."""
    for rules in Path(folder).glob("*.rules"):
        scraper = AutoScraper()
        scraper.load(rules)
        for url, html in json.loads(rules.with_suffix(".pages").read_text()).items():
            scraper.get_result_similar(url, html=html, group_by_alias=True)
