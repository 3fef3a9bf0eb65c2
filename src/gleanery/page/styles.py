"""Which elements a reader does not see, and which are struck out.

Only the page's own markup and `<style>` elements count, as on a wide screen. Linked style sheets are not fetched.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Final, NamedTuple

from turbohtml import Element

from gleanery.text.vocabularies import HIDING_CLASS, SHOWING_CLASS, STRIKING_CLASS

_HIDING: Final = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_SHOWING: Final = re.compile(r"(?<![\w-])(?:display\s*:\s*(?!\s|none)|visibility\s*:\s*visible)", re.IGNORECASE)
_COMMENT: Final = re.compile(r"/\*.*?\*/", re.DOTALL)
_BRACE: Final = re.compile(r"([{}])")
_LAST_NAME: Final = re.compile(r"[.#]([\w-]+)[^\s>+~]*$")
_AMOUNT: Final = re.compile(r"\D{0,20}\d.{0,30}", re.DOTALL)
_class_strikes = lru_cache(maxsize=2**14)(STRIKING_CLASS.search)
_STRIKING_TAGS: Final = frozenset(("del", "s", "strike"))


class Rule(NamedTuple):
    """A rule of a style sheet that hides or shows elements."""

    selector: str
    hides: bool


Rules = dict[str, list[Rule]]
"""By a class or id that the element must have."""


def rules_of(style_sheets: Iterable[str]) -> Rules:
    """The rules that bear on visibility."""
    return _parse("\n".join(sheet for sheet in style_sheets if "none" in sheet or "hidden" in sheet))


@lru_cache(maxsize=64)
def _parse(css: str) -> Rules:
    rules: Rules = {}
    opened: list[str] = []
    parts = _BRACE.split(_COMMENT.sub("", css))
    for text, brace in zip(parts[::2], parts[1::2], strict=False):
        if brace == "{":
            opened.append(text.rpartition(";")[2].strip())
        elif opened:
            selectors, hides = opened.pop(), bool(_HIDING.search(text))
            # A rule for print or for narrow screens does not apply.
            applies = all("min-width" in query and "max-width" not in query for query in opened)
            for selector in selectors.split(",") if applies and (hides or _SHOWING.search(text)) else ():
                if ":" not in selector.replace(":not(", "") and (name := _LAST_NAME.search(selector.strip())):
                    rules.setdefault(name[1], []).append(Rule(selector.strip(), hides))
    return rules


@lru_cache(maxsize=2**14)
def _class_hides(classes: str) -> bool:
    names = classes.split()
    return any(map(HIDING_CLASS.fullmatch, names)) and not any(map(SHOWING_CLASS.fullmatch, names))


def hides(element: Element, rules: Rules) -> bool:
    """Whether the element hides itself and its content."""
    attribute = element.attr
    classes, style = attribute("class"), attribute("style")
    if style and _HIDING.search(style):
        return True
    if (classes and _class_hides(classes)) or attribute("hidden") is not None or attribute("role") == "dialog":
        return True
    if not rules:
        return False
    verdicts = set()
    for name in (*(classes or "").split(), attribute("id") or ""):
        for rule in rules.get(name, ()):
            with suppress(ValueError):  # A selector that the parser does not know matches nothing.
                if element.matches(rule.selector):
                    verdicts.add(rule.hides)
    # Where rules disagree the cascade would decide. Showing loses no text.
    return verdicts == {True}


def strikes(element: Element) -> bool:
    """Whether the element strikes its content out, as shops do with an old price."""
    if element.tag in _STRIKING_TAGS or "line-through" in (element.attr("style") or ""):
        return True
    # A class may have such a word for other reasons, so it counts only on an amount.
    classes = element.attr("class")
    return bool(classes and _class_strikes(classes) and _AMOUNT.fullmatch(element.text.strip()))
