"""Finding templates with no examples: runs of siblings that are built alike, and pages that are built alike."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from math import sqrt
from typing import Final

from turbohtml import Element

from gleanery.page.labels import label_key
from gleanery.page.view import Page, holder, text_nodes
from gleanery.sampling import staggered_sample
from gleanery.scores import mean
from gleanery.templates.items import Item, Template
from gleanery.templates.selectors import classes_of, step_of, tag_of
from gleanery.templates.structure import overlap, parts_of, usual
from gleanery.text.vocabularies import HEADINGS, MENUS

LEAST_ITEMS: Final = 3
ALIKE: Final = 0.55
"""The overlap of parts from which two items, or two pages, are of one template."""
_PAGES_SEARCHED: Final = 3
_COMPARED: Final = 12
_TEXTS: Final = 6
_MENU: Final = 0.2
_HIDDEN: Final = 0.4
_NO_ITEMS: Final = frozenset(
    ("script", "style", "option", "td", "th", "br", "meta", "link", "path", "source", "col", "tbody", "dd")
)


def list_templates(pages: Sequence[Page], count: int) -> list[tuple[Template, list[Item]]]:
    """The lists with most content, each with its items that are built alike."""
    proposed: Counter[Template] = Counter()
    for page in pages[:_PAGES_SEARCHED]:
        for parent in page.root.iter_elements():
            if len(parent) > 1 or parent.tag == "table":
                proposed.update(dict(_runs(page, parent)))
    found: dict[object, tuple[float, Template, list[Item]]] = {}
    for template, _ in proposed.most_common(10 * count):
        items = [item for page in pages for item in template.items(page) if item.element.closest(MENUS) is None]
        alike = built_alike(items)
        if len(alike) >= LEAST_ITEMS and not _is_on_every_page(alike, len(pages)):
            # Items that a selector takes in by mistake would have to be told apart on every page.
            content = _content(alike) * standing(alike) * len(alike) / len(items)
            found.setdefault(tuple(item.nodes for item in alike), (content, template, alike))
    ranked = sorted(found.values(), key=lambda entry: -entry[0])
    return [(template, items) for _, template, items in ranked[:count]]


def _is_on_every_page(items: Sequence[Item], pages: int) -> bool:
    """Whether the items start alike from page to page, as a menu's do, or the labelled facts of each page's thing."""
    firsts = {
        (item.page, next((t.data.strip() for node in item.nodes for t in text_nodes(node)), "")) for item in items
    }
    counts = Counter(label_key(text.partition(":")[0]) for _, text in firsts)
    repeated = sum(count for text, count in counts.items() if text and count >= max(3, pages / 3))
    return repeated > 0.6 * len(items)


def _runs(page: Page, parent: Element) -> Iterator[tuple[Template, float]]:
    """Templates for the children that share a tag, each with a first guess at its content."""
    by_tag: dict[str, list[Element]] = defaultdict(list)
    for child in parent:
        if type(child) is Element and child.tag not in _NO_ITEMS:
            by_tag[child.tag].append(child)
    if parent.tag == "table" and len(rows := parent.select(":scope > tbody > tr")) >= LEAST_ITEMS:
        yield Template(f"{step_of(parent)} > tbody > tr"), _worth(list(rows[-1].stripped_strings)) * len(rows)
    for tag, children in by_tag.items():
        if len(children) < 2 or parent.tag == "html":
            continue
        some = children[:_COMPARED]
        sizes = sorted(_worth(list(child.stripped_strings)) for child in some)
        guess = sizes[len(sizes) // 2] * len(children)
        classes = Counter(name for child in children for name in classes_of(child))
        above = (
            step_of(parent)
            if classes_of(parent) or type(parent.parent) is not Element
            else f"{step_of(parent.parent)} > {tag_of(parent)}"
        )
        yield Template(f"{above} > {tag_of(children[0])}"), guess
        if not classes and (mark := _inner_mark(some)):
            yield Template(f"{tag_of(children[0])}:has(> {mark})"), guess
        for name, count in classes.most_common(2):
            if count > 1:
                yield Template(tag_of(children[0]) + name), guess * count / len(children)
        if tag in ("dt", *HEADINGS) and len(children) >= LEAST_ITEMS:
            yield (
                Template(f"{above} > {tag}", "following"),
                _worth(list(parent.stripped_strings)[:40]) / 8 * len(children),
            )


def _inner_mark(elements: Sequence[Element]) -> str:
    """The path down to a class that most of some bare elements have near their start."""

    def path(element: Element) -> str:
        inner = element.select_one(":scope > [class], :scope > * > [class]")
        if inner is None or not classes_of(inner):
            return ""
        above = "" if inner.parent is element else f"{tag_of(holder(inner.parent or inner))} > "
        return above + tag_of(inner) + classes_of(inner)[0]

    [(mark, count)] = Counter(map(path, elements)).most_common(1)
    return mark if 2 * count > len(elements) else ""


def _worth(texts: list[str]) -> float:
    """More parts count for more than a longer text, and a lone text, as in a menu, for little."""
    distinct = list(dict.fromkeys(texts))[:_TEXTS]
    return sum(sqrt(min(len(text), 100)) for text in distinct) * min(1, len(distinct) / 2)


def built_alike(items: Sequence[Item]) -> list[Item]:
    """The items that have text, and the parts that most of those have."""
    worded = [item for item in items if any(node.text.strip() for node in item.nodes) and not _is_header(item)]
    parts = list(map(parts_of, worded))
    typical = usual(parts, 0.4)
    return [
        item
        for item, own in zip(worded, parts, strict=True)
        if overlap(own, typical) >= ALIKE or (own > typical > frozenset() and len(typical) > 3)
    ]


def _is_header(item: Item) -> bool:
    return bool(item.cells) and all(cell is None or cell.tag == "th" for cell in item.cells)


def _content(items: Sequence[Item]) -> float:
    """The worth of the items' texts that are not on most of them. Blocks that are only roughly alike count less."""
    some = staggered_sample(items, 2 * _COMPARED)
    texts = [[text for node in item.nodes for text in islice(node.stripped_strings, 40)] for item in some]
    repeated = usual([frozenset(own) for own in texts])
    worths = sorted(_worth([text for text in own if text not in repeated]) for own in texts)
    parts = list(map(parts_of, some))
    evenness = mean(overlap(own, other) for own, other in pairwise(parts))
    return worths[len(worths) // 2] * len(items) * evenness**3 * len(set(map(tuple, texts))) / len(texts)


def standing(items: Sequence[Item]) -> float:
    """1 for a list, and less for a menu, which is only links or boxes to tick, or for what is hidden."""
    some = staggered_sample(items, _COMPARED)
    texts = [text for item in some for node in item.nodes for text in islice(text_nodes(node), 40)]
    is_plain = mean(any(map(str.isdigit, text.data)) for text in texts) < 0.1
    has_pictures = 2 * sum(bool(item.select("img")) for item in some) > len(some)
    is_menu = (
        is_plain and not has_pictures and mean(holder(text).closest("a, label") is not None for text in texts) > 0.9
    )
    return (_MENU if is_menu else 1) * (_HIDDEN if all(item.hidden_by is not None for item in some) else 1)


def page_templates(pages: Sequence[Page]) -> list[list[Page]]:
    """The pages in groups that are built alike, the largest first."""
    groups: list[tuple[frozenset[str], list[Page]]] = []
    for page in pages:
        own = frozenset(
            step_of(element)
            for element in page.root.iter_elements()
            if not any(map(str.isdigit, element.attr("class") or ""))
        )
        group = next((group for group in groups if overlap(own, group[0]) >= ALIKE), None)
        if group:
            group[1].append(page)
        else:
            groups.append((own, [page]))
    return sorted((members for _, members in groups), key=len, reverse=True)
