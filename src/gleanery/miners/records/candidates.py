"""The boxes of a sample of pages that could hold facts, in groups that are the same box from page to page."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from statistics import fmean, median
from typing import Final, NamedTuple, get_args

from turbohtml import Element, Node, Text

from gleanery.page.boxes import Boxes
from gleanery.page.labels import is_marked, own_texts
from gleanery.page.pairs import Box, Layout, Pair, first_text, is_left_out, text_key
from gleanery.page.view import Page, ancestors, holder
from gleanery.templates.selectors import step_of
from gleanery.text.vocabularies import MENUS

RECURRING: Final = 0.4
"""The share of a site's pages that a label of its template is on. Optional fields measured 0.35 to 0.9."""
MIN_PAGES: Final = 3
"""Two pages agree by chance too often to show what the template repeats."""
MAX_TEXTS: Final = 10_000
"""How much of a page is learned from. Few articles have more texts, and a list only repeats itself."""
TOP: Final = 500
"""Texts at the start of a page, among which its own facts nearly always begin."""
MAX_FACT: Final = 200
"""Characters in the usual value of a box of facts. Sections of prose measured over 400, facts under 100."""
NEAR: Final = 80
"""Texts between a record and a further box of it. In the measured sets, what lay further was about the site."""
_SETTING: Final = 3
"""Texts from a label to its value at most: the label, a colon, the value."""


class Candidate(NamedTuple):
    """A box on a page of the sample, and the numbers of the texts that it starts and ends at."""

    page: Page
    box: Box
    start: int
    end: int

    @property
    def filled(self) -> list[Pair]:
        """The pairs with a value."""
        return [pair for pair in self.box.pairs if pair.members]

    def distance(self, other: Candidate) -> int:
        """How many texts lie between two boxes of a page."""
        return max(self.start - other.end, other.start - self.end, 0)

    def overlaps(self, other: Candidate) -> bool:
        """Whether two boxes of a page are readings of the same texts."""
        return not self.distance(other) and (_holds(self, other) or _holds(other, self))


def _holds(outer: Candidate, inner: Candidate) -> bool:
    nodes = {node for pair in outer.filled for node in (pair.label, *pair.span)}
    return any(not nodes.isdisjoint((pair.label, *ancestors(pair.label))) for pair in inner.filled)


class Group:
    """Boxes that are marked up alike and share most of their labels."""

    def __init__(self) -> None:
        self.members: list[Candidate] = []
        self.counts: Counter[str] = Counter()

    @cached_property
    def pages(self) -> dict[Page, list[Candidate]]:
        """The members on each page."""
        found = defaultdict(list)
        for member in self.members:
            found[member.page].append(member)
        return dict(found)

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """For each label's key, its first value on each page."""
        found: dict[str, dict[Page, str]] = defaultdict(dict)
        for member in self.members:
            for pair in member.filled:
                found[pair.key].setdefault(member.page, "|".join(pair.members))
        return {key: list(by_page.values()) for key, by_page in found.items()}

    @property
    def variety(self) -> float:
        """From 0 to 1, how far the values of recurring labels differ from page to page. In a menu it is 0."""
        recurring = [texts for texts in self.values.values() if len(texts) > 1]
        changes = [1 - Counter(texts).most_common(1)[0][1] / len(texts) for texts in recurring]
        return fmean(min(1, change / RECURRING) for change in changes) if changes else 1

    def usual(self, pages: int) -> set[str]:
        """The keys of the labels that the template repeats."""
        return {key for key, texts in self.values.items() if key and len(texts) >= RECURRING * pages}


def candidates(
    pages: Sequence[Page], known: Collection[str], omit: str, embedded: bool, reach: int = MAX_TEXTS
) -> list[Candidate]:
    """The boxes around known labels, and around texts that are constant over the pages while their neighbours vary.

    With `known` labels, only constant texts that are near their boxes or look like them count, which saves most work.
    `reach` is how many of a page's texts may be such constants.
    """
    texts = [page.once(_texts, embedded, omit) for page in pages]
    keys = [page.once(_keys, embedded, omit)[:reach] for page in pages]
    constant = _constant(texts, keys)
    found: list[Candidate] = []
    for page, own, own_keys in zip(pages, texts, keys, strict=True):
        numbers = {text: n for n, text in enumerate(own)}
        anchors = [text for text, key in zip(own, own_keys, strict=False) if key in known]
        led_to = [one for one in _around(page, anchors, numbers, omit) if not one.box.keys.isdisjoint(known)]
        near = {n for one in led_to for n in range(one.start - NEAR, one.end + NEAR)}
        looks = {step_of(holder(one.box.pairs[0].label)) for one in led_to if len(one.filled) > 1}
        # Few pages cannot show what is constant, so there the markup must say what is a label.
        labels = [
            text
            for n, (text, key) in enumerate(zip(own, own_keys, strict=False))
            if key in known
            or (
                (key in constant or (key and len(pages) < MIN_PAGES and is_marked(text)))
                and (not known or n in near or step_of(holder(text)) in looks)
            )
        ]
        found += _around(page, labels, numbers, omit)
    return found


def _around(page: Page, labels: list[Text], numbers: dict[Text, int], omit: str) -> Iterator[Candidate]:
    for box in _boxes(page.once(Boxes, omit), labels):
        filled = [pair for pair in box.pairs if pair.members]
        ends = (node for pair in (*filled[:1], *filled[-1:]) for node in (pair.label, pair.span[-1]))
        places = [numbers[text] for node in ends if (text := first_text(page, node, omit, False)) in numbers]
        if places and median(sum(map(len, pair.members)) for pair in filled) <= MAX_FACT:
            yield Candidate(page, box, min(places), max(places))


def _texts(page: Page, embedded: bool, omit: str) -> list[Text]:
    """The texts that a reader sees, in order, less the main heading and menus."""
    root = page.embedded if embedded else page.root
    skipped = set(root.select(", ".join(filter(None, ("head, h1", MENUS, omit)))))
    found: list[Text] = []
    waiting: list[Node] = [root]
    while waiting and len(found) < MAX_TEXTS:
        if type(node := waiting.pop()) is Text:
            found += () if node.data.isspace() else own_texts(node)
        elif type(node) is Element and node not in skipped and (node is root or not is_left_out(page, node, "")):
            waiting += reversed(node.children)
    return found


def _keys(page: Page, embedded: bool, omit: str) -> list[str]:
    return [text_key(text.data, embedded) for text in page.once(_texts, embedded, omit)]


def _constant(texts: list[list[Text]], keys: list[list[str]]) -> set[str]:
    counts = Counter(key for own in keys for key in set(own))
    least = max(2, RECURRING * len(texts))
    settings: dict[str, set[tuple[str, ...]]] = {key: set() for key, count in counts.items() if key and count >= least}
    for own, own_keys in zip(texts, keys, strict=True):
        around: dict[str, list[str]] = defaultdict(list)
        for n, key in enumerate(own_keys):
            if key in settings:
                around[key] += (text.data for text in own[max(0, n - 1) : n + _SETTING])
        for key, setting in around.items():
            settings[key].add(tuple(setting))
    return {key for key, seen in settings.items() if len(seen) > 1}


def _boxes(boxes: Boxes, labels: list[Text]) -> list[Box]:
    found: dict[object, Box] = {}
    for text in labels:
        for layout in get_args(Layout.__value__):
            if (box := boxes.at(text, layout)) and box.pairs:
                found.setdefault((box.element, box.mark, box.pairs[0].label), box)
    return list(found.values())


def groups_of(found: Sequence[Candidate]) -> list[Group]:
    """The groups. Each box joins the first that usually has most of its labels, so the surest should come first."""
    groups: list[Group] = []
    having: dict[tuple[str, str, str], list[Group]] = defaultdict(list)
    for one in found:
        keys, look = one.box.keys, (one.box.layout, one.box.mark.partition(" ")[0])
        shared = Counter(
            group
            for key in sorted(keys)
            for group in having[*look, key]
            if group.counts[key] >= RECURRING / 2 * len(group.members)
        )
        group = next((group for group, count in shared.most_common(1) if 2 * count > len(keys)), None)
        if group is None:
            groups.append(group := Group())
        group.members.append(one)
        for key in keys - group.counts.keys():
            having[*look, key].append(group)
        group.counts.update(keys)
    return groups
