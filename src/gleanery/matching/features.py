"""What speaks for a field being a column: the seeds' values, how well it aligns over the items, and how it is found."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple

from turbohtml import Element, Node, Text

from gleanery.matching.columns import Column
from gleanery.matching.seeds import Sample
from gleanery.page.labels import is_marked, label_key, own_texts
from gleanery.page.text import texts_beside
from gleanery.page.view import Page, Span, holder, is_inside, text_nodes
from gleanery.scores import Features
from gleanery.templates.cuts import EDGE, NOTES, Cut
from gleanery.templates.fields import Cell, Field, text_at
from gleanery.templates.items import Item
from gleanery.templates.locators import Locator
from gleanery.templates.names import share_named, words_of
from gleanery.templates.profiles import Profile, look
from gleanery.templates.selectors import classes_of, step_of, tag_of
from gleanery.templates.structure import context_of, headline, overlap
from gleanery.text.fold import squash
from gleanery.text.keys import typed_key
from gleanery.text.vocabularies import HEADINGS, MENUS

_COUNTED: Final = re.compile(r"\d{3}")
_STEP: Final = re.compile(r" > | ")
_COMPARED_MEMBERS: Final = 20
_COMPARED_ITEMS: Final = 6
_FAR: Final = 600
"""Elements."""
_LONGEST_MEMBER: Final = 40
"""Characters. Longer parts between semicolons are likelier clauses than the members of a list."""


class Aligned(NamedTuple):
    """What a locator finds in each item of a sample."""

    spans: tuple[list[Span], ...]
    matches: tuple[int, ...]
    """How many nodes fit the locator, whatever their position. Counting stops soon after the one that it takes."""
    nodes: tuple[object, ...]
    """The same for locators that find the same."""
    is_labelled: bool
    """Whether a label says which field it is, whatever its markup in one item or another."""


def of_locator(locator: Locator, column: Column, items: Iterable[Item]) -> Features:
    """How the field is found. Labels and classes hold on other pages more often than positions do."""
    selector = locator.selector
    own = _STEP.split(selector)[-1]
    is_beside = bool(locator.label) and locator.side in ("before", "after") and not locator.embedded
    labels = (label for item in items for label in item.labels(locator.label_selector, locator.label))
    label = next(labels, None) if is_beside else None
    return {
        "under a header": locator.side == "header",
        "by its column": locator.column is not None,
        "after a label": bool(locator.label) and locator.side == "before",
        "before a label": locator.side == "after",
        "marked label": label is not None and is_marked(label),
        "label with a number": any(map(str.isdigit, locator.label)),
        "label and selector": bool(selector) and (bool(locator.label) or locator.column is not None),
        "beside a word": locator.side == "inside",
        "by its class": "." in own or "[class~" in own,
        "by several classes": own.count(".") > 1,
        "by its name": "[" in own and "[class" not in own,
        "in a marked element": any(sign in selector.removesuffix(own) for sign in ".["),
        "by a mark with a number": _COUNTED.search(selector) is not None,
        "beside an icon": " + " in selector or ":has(" in selector,
        "by its tag alone": selector.isalnum() and selector not in HEADINGS and not locator.label,
        "by a heading's tag": any(tag in selector for tag in HEADINGS),
        "by positions": min(3, selector.count(":nth")) / 3,
        "steps": min(6, len(_STEP.findall(selector))) / 6,
        "not the first match": locator.nth != 0,
        "far from the first match": min(6, abs(locator.nth)) / 6,
        "all matches": locator.count == "all",
        "a run of matches": locator.count == "run",
        "in an attribute": bool(locator.attribute) and not column.address,
        "hidden": locator.hidden,
        "embedded": locator.embedded,
        "outside the item": locator.outside,
        "named as the column": share_named(
            words_of(column.name), words_of(f"{locator.label} {selector} {locator.attribute}")
        ),
    }


def of_cut(cut: Cut, column: Column) -> Features:
    """A value is a whole element more often than not."""
    delimiters = [text for text in (cut.left, cut.right) if text]
    return {
        "delimiters": len(delimiters) / 2,
        "cut at a space": sum(text == " " for text in delimiters),
        "cut at markup": sum(text in (EDGE, "\n") for text in delimiters),
        "cut at a word": sum(any(map(str.isalpha, text)) for text in delimiters),
        "cut at a later delimiter": (abs(cut.left_count) > 1) + (abs(cut.right_count) > 1) + (cut.pattern_count > 1),
        "cut from the end": (cut.left_count < 0) + bool(cut.right and cut.right_count < 0) + (cut.pattern_count < 0),
        "cut by shape": bool(cut.pattern) and not column.pattern,
        "optional cut": cut.optional,
        "without some elements": cut.omit not in ("", NOTES),
        "split at separators": bool(cut.separators) and column.longest > _LONGEST_MEMBER,
        "without notes": cut.omit == NOTES,
    }


class Judge:
    """Works out the features that need the whole sample, for the fields that could be one column."""

    def __init__(self, sample: Sample, column: int, name: str) -> None:
        self._sample, self._name = sample, squash(name)
        self._wanted = {n: seed.cells[column] for n, seed in sample.seeds.items()}
        self._profile = Profile.of(text for cell in self._wanted.values() for text in cell)
        is_key = all(seed.relation.anchor == column for seed in sample.seeds.values())
        self._is_subject = is_key and not sample.template.is_list
        self._total = sum(sample.weights)
        self._borrowed: dict[object, set[int]] = {}
        self._sources: list[dict[str, set[object]]] = [defaultdict(set) for _ in sample.items]

    def _mean(self, values: Iterable[tuple[int, float]], default: float = 0) -> float:
        """Over some items, by their weights."""
        weights = self._sample.weights
        pairs = [(weights[n], value) for n, value in values]
        total = sum([weight for weight, _ in pairs])
        return sum([weight * value for weight, value in pairs]) / total if total else default

    def of_alignment(self, aligned: Aligned) -> Features:
        """Whether a locator finds one node in each item, at the place where the seeds' items have theirs."""
        items = self._sample.items
        nodes = {n: spans[0][0] for n, spans in enumerate(aligned.spans) if spans}
        seeded = [n for n in nodes if self._wanted.get(n)]
        others = {n: node for n, node in nodes.items() if n not in seeded} or nodes
        contexts = list(dict.fromkeys(context_of(items[n].page, holder(nodes[n])) for n in seeded))[:_COMPARED_ITEMS]
        roles = {n: items[n].page.once(_role, node, items[n].limit) for n, node in nodes.items()}
        usual = {roles[n] for n in seeded}
        typical = [n for n in nodes if roles[n] in usual][:_COMPARED_ITEMS]
        borrowed = {
            role: any(_has_role(items[n], role, nodes[n], usual) for n in typical)
            for role in set(roles.values()) - usual
            if not aligned.is_labelled
        }
        inner = set().union(*(items[n].page.once(_inner_steps, aligned.spans[n][0]) for n in seeded))
        self._borrowed[aligned.nodes] = {n for n in others if borrowed.get(roles[n])}
        most = max((aligned.matches[n] for n in seeded), default=1)
        return {
            "same place": self._mean(
                (n, max(overlap(context_of(items[n].page, holder(node)), c) for c in contexts))
                for n, node in others.items()
            ),
            "same role": self._mean((n, roles[n] in usual) for n in others),
            "another field's place": _any(self._mean((n, borrowed.get(roles[n], False)) for n in others)),
            "other inner parts": self._mean(
                (n, not items[n].page.once(_inner_steps, aligned.spans[n][0]) <= inner) for n in others
            ),
            "several matches": self._mean((n, aligned.matches[n] > len(aligned.spans[n])) for n in nodes),
            "more matches than the seeds": _any(
                self._mean((n, aligned.matches[n] > max(most, len(aligned.spans[n]))) for n in others)
            ),
            "fewer matches than the seeds": _any(
                self._mean(
                    (n, aligned.matches[n] < min(aligned.matches[s] for s in seeded) and len(aligned.spans[n]) == 1)
                    for n in others
                )
            ),
            "near the top": 0
            if self._sample.template.is_list
            else self._mean((n, 1 / (1 + items[n].page.position(holder(node)) / 300)) for n, node in nodes.items()),
            "a key far below the heading": self._is_subject
            and self._mean((n, _is_far_down(items[n].page, holder(node))) for n, node in nodes.items()),
            "in a heading": self._mean(
                (n, holder(node).closest("h1, h2, h3, h4") is not None) for n, node in nodes.items()
            ),
            "in the head or a menu": self._mean(
                (n, holder(node).closest(f"title, {MENUS}") is not None) for n, node in nodes.items()
            ),
        }

    def note(self, field: Field, aligned: Aligned, cells: Sequence[Cell]) -> None:
        """Remember where a field has its values, so that fields at other places can corroborate it."""
        for sources, spans, cell in zip(self._sources, aligned.spans, cells, strict=True):
            if cell:
                node = spans[0][0]
                first = node if field.locator.attribute else next(text_nodes(node), node)
                sources[typed_key(" ".join(cell))].add((first, field.locator.attribute))

    def of_values(self, field: Field, aligned: Aligned, cells: Sequence[Cell]) -> Features:
        """Whether most items have a value, and one like the seeds'."""
        filled = {n: cell for n, cell in enumerate(cells) if cell}
        others = {n: cell for n, cell in filled.items() if n not in self._wanted} or filled
        fits = [(n, self._profile.fit(text)) for n, cell in others.items() for text in cell[:_COMPARED_MEMBERS]]
        counts = Counter(filled.values())
        is_varied = len(set(self._wanted.values())) > 1 or len(self._wanted) == 1
        # A value that is another field's fills no gap.
        own = filled.keys() - self._borrowed[aligned.nodes]
        fill = sum(self._sample.weights[n] for n in own) / self._total
        unseeded = [n for n in range(len(cells)) if n not in self._wanted]
        rests = self._rests(field, aligned, filled)
        seeds_rests = {rest for n, rest in rests.items() if n in self._wanted}
        corroborated = self._mean(
            (n, len(self._sources[n][typed_key(" ".join(cell))]) > 1) for n, cell in others.items()
        )
        return {
            "fill": fill,
            "gaps": _any(self._mean((n, n not in own) for n in unseeded)),
            "same kind": self._mean((n, fit.kind > 0) for n, fit in fits),
            "strays of another kind": _any(self._mean((n, fit.kind == 0) for n, fit in fits)),
            "same shape": self._mean((n, fit.shape) for n, fit in fits),
            "same length": self._mean((n, fit.length) for n, fit in fits),
            "variety": len(counts) / len(filled) if is_varied and filled else 0,
            "constant": len(counts) == 1 < len(filled),
            "constant, unlike the seeds": len(counts) == 1 < len(filled) and len(set(self._wanted.values())) > 1,
            "cut short": _any(self._mean((n, cell[-1].endswith(("...", "…"))) for n, cell in filled.items())),
            "in the page's title": self._is_subject
            and self._mean(
                (n, squash(cell[0]) in self._sample.items[n].page.once(headline)[0]) for n, cell in others.items()
            ),
            "named in the page's title": self._mean((n, self._is_titled(n, cell[0])) for n, cell in others.items()),
            "corroborated": corroborated,
            "cut where no seed is": _any(self._mean((n, any(rest)) for n, rest in rests.items()))
            * (seeds_rests <= {("", "")}),
            "cuts off other things": _any(self._mean((n, rest not in seeds_rests) for n, rest in rests.items())),
        }

    def _is_titled(self, n: int, value: str) -> bool:
        """Whether the title of an item's page has the value and then the column's name, as in "3 bedrooms"."""
        if self._sample.template.is_list or not self._name or not (letters := squash(value)):
            return False
        return letters + self._name in self._sample.items[n].page.once(headline)[0]

    def _rests(self, field: Field, aligned: Aligned, filled: dict[int, Cell]) -> dict[int, tuple[str, str]]:
        """What a field's cut leaves just before and after each value: a letter, a digit, a mark or nothing."""
        rests = {}
        for n, cell in filled.items() if field.cut != Cut() else ():
            if len(cell) == 1 == len(aligned.spans[n]) and not field.cut.resolve:
                whole = text_at(self._sample.items[n].page, aligned.spans[n][0], field.locator.attribute).text
                before, _, after = whole.replace("\n", " ").partition(cell[0])
                rests[n] = "".join(before.split()[-1:]), look(after.strip()[:1]).shape
        # A word that all the seeds have before the value is its label. Words that vary count only as words.
        is_label = len({before for n, (before, _) in rests.items() if n in self._wanted}) == 1
        return {n: (before if is_label else look(before[-1:]).shape, after) for n, (before, after) in rests.items()}


def _is_far_down(page: Page, element: Element) -> bool:
    """Where references and related things are."""
    _, heading = page.once(headline)
    return heading < page.position(element) - _FAR and element.closest("embedded-data") is None


def _any(share: float) -> float:
    """One item in a hundred is already a sign, so small shares are stretched."""
    return float(share**0.4)


class _Role(NamedTuple):
    """What sets an element apart from the other elements of its item."""

    step: str
    parent: str
    label: str
    label_tag: str


def _role(page: Page, node: Node, limit: Node | None) -> _Role:
    element = holder(node)
    own_texts(node)
    first = next(text_nodes(node), None)
    own = [first] if type(first) is Text and first is not node and is_marked(first) and ":" in node.text else []
    before = next(
        iter(own or (t for t in texts_beside(page, node, False, limit) if any(map(str.isalnum, t.data)))), None
    )
    label = label_key(before.data) if before is not None and is_marked(before) else ""
    parent = element.parent
    return _Role(
        step_of(element),
        step_of(parent) if type(parent) is Element else "*",
        label,
        tag_of(holder(before)) if label and before else "",
    )


def _has_role(item: Item, role: _Role, value: Node, usual: set[_Role]) -> bool:
    """Whether an item has an element in this role beside its value. Then the role is another field's."""
    if role.label and role.label not in {other.label for other in usual} and any(other.label for other in usual):
        return item.has_label(role.label_tag, role.label)
    if (role.step, role.parent) in {(other.step, other.parent) for other in usual}:
        return False
    own = {holder(value), *value.ancestors}
    return any(
        element not in own
        and not is_inside(element, value)
        and step_of(element) == role.step
        and bool(element.text.strip())
        for element in item.select(f"{role.parent} > {role.step}")[:20]
    )


def _inner_steps(page: Page, span: Span) -> frozenset[str]:
    """The classes and blocks inside a value."""
    inner = [
        e for node in span if type(node) is Element for e in node.select("[class], div, p, li")[:20] if e.text.strip()
    ]
    return frozenset(name for element in inner for name in classes_of(element)[:1] or (element.tag,))
