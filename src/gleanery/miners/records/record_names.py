"""The name of the thing that a record describes.

A name can stand in several places, here called its sources. A site's pages show which source is the one to trust.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from os.path import commonprefix
from statistics import fmean
from typing import Final
from urllib.parse import unquote

from turbohtml import Element, Node, Text

from gleanery.page.pairs import Pair, loose_key
from gleanery.page.text import plain, shown, texts_beside
from gleanery.page.view import Page, ancestors, holder, text_nodes
from gleanery.scores import Features, score
from gleanery.templates.selectors import ANY_HEADING, classes_of, tag_of
from gleanery.text.fold import squash
from gleanery.text.languages.labels import CONTROLS, NAME_LABELS
from gleanery.text.vocabularies import MENUS

LABEL: Final = "label"
LEAD: Final = "lead"
NEARBY: Final = "nearby"
ADDRESS: Final = "address"
OWN_SOURCES: Final = (LABEL, LEAD, NEARBY)
"""The sources that belong to one record, and so serve on a page of several."""

MAX_NAME: Final = 200
"""Characters. Books with subtitles and advertisements come near it."""
FIRST_HEADINGS: Final = 6
"""A page's subject is among its first headings, after those of the site's banner and side bars."""
LEAD_REACH: Final = 40
"""How many texts before a record its own heading may stand."""

_PROMINENT: Final = f"{ANY_HEADING}, b, strong, th, caption, legend"
_IN_BODY: Final = ("heading", "text", LEAD, NEARBY)
"""Sources that may be one and the same text, and so cannot confirm each other."""
_NAME_KEYS: Final = frozenset(map(loose_key, NAME_LABELS))
_EMBEDDED_NAMES: Final = ("name", "title", "og:title", "headline")
_TITLE_PARTS: Final = re.compile(r"\s+(?:[—·•»]|::)\s+|\s*[|｜_]\s*")
_DASH: Final = re.compile(r"\s+[-–]\s+|:\s|(?<=[\u3400-\u9fff])-")
_QUALIFIER: Final = re.compile(r"\s*[(（](?:[^()]*\b(?:1[89]|20)\d\d\b[^()]*|[a-z]{3}[^()]*)[)）]$")
_BRACKETS: Final = re.compile(r"\s*[(（][^()]*[)）]$")
_NO_NAME: Final = re.compile(rf"\s*(?:\[ ?(?:{'|'.join(CONTROLS)}) ?\]|\{{\{{.*?\}}\}})\s*", re.IGNORECASE)
_LEADING_LABEL: Final = re.compile(r"\w+(?:: |：)")
_TWO_SCRIPTS: Final = re.compile(r"(.*[\u3040-\u9fff\uac00-\ud7af]\S*) ([^\u3040-\u9fff\uac00-\ud7af]{2,})")


def spellings(name: str) -> set[str]:
    """The keys under which a name is sought: whole, without its brackets, and each half of "活着 To Live"."""
    bare = _BRACKETS.sub("", name)
    halves = _TWO_SCRIPTS.fullmatch(bare)
    return {squash(text) for text in {name, bare, *(halves.groups() if halves else ())}} - {""}


def slug(url: str) -> str:
    """The last part of an address, as words."""
    last = unquote(url.partition("?")[0].rstrip("/").rpartition("/")[2])
    return re.sub(r"\.\w{3,5}$", "", last).replace("_", " ")


def title_parts(title: str) -> dict[str, str]:
    """The parts of a page's title, as sources. A dash or colon may part them too, or may belong to the name."""
    found = {}
    for n, part in enumerate(_TITLE_PARTS.split(title), 1):
        found[f"title {n} whole"] = part
        if dashes := list(_DASH.finditer(part)):
            found[f"title {n} head"] = part[: dashes[-1].start()]
            found[f"title {n} start"] = part[: dashes[0].start()]
            found[f"title {n} tail"] = part[dashes[0].end() :]
    return found


def name_of(page: Page, record: Sequence[Pair], sources: Iterable[str], earlier: Sequence[Pair] = ()) -> str | None:
    """The name from the first of the sources that the page has. `earlier` is the record before this one."""
    for source in sources:
        name = " ".join(_NO_NAME.sub(" ", _text(page, record, source, earlier)).split())
        if 0 < len(name) <= MAX_NAME:
            return _QUALIFIER.sub("", name) or name
    return None


def _text(page: Page, record: Sequence[Pair], source: str, earlier: Sequence[Pair]) -> str:
    kind, _, rest = source.partition(" ")
    if kind == LABEL:
        return next((p.members[0] for p in record if p.members and len(p.path) == 1 and p.key in _NAME_KEYS), "")
    if kind in (LEAD, NEARBY):
        found, name = lead(page, record, earlier)
        return name if found == kind else ""
    if kind in ("heading", "text"):
        texts = (_line(page, element) for element in _seen(page, rest))
        return next((text for text in texts if text and (kind == "heading" or text in page.once(_title))), "")
    if kind == "title":
        return title_parts(page.once(_title)).get(source, "")
    return page.once(_embedded_names).get(source, "") if kind == "embedded" else slug(page.info.url)


def _title(page: Page) -> str:
    title = page.root.select_one("title:not(svg title)")
    return plain(title.text).text if title is not None else ""


def _line(page: Page, node: Node) -> str:
    """The first line, since a subtitle may follow. A mere break in one text only wraps it."""
    text = shown(page, (node,)).text
    is_wrapped = "\n" in text and len({own.parent for own in text_nodes(node)}) == 1
    return text.replace("\n", " ") if is_wrapped else text.partition("\n")[0]


def _seen(page: Page, selector: str) -> Iterator[Element]:
    """A heading that is hidden comes last: its twin for other screens may be there."""
    found = [element for element in page.select(selector) if element.tag == "h1" or not element.closest(MENUS)]
    yield from (element for element in found if page.hidden_by(element) is None)
    yield from (element for element in found if element.tag == "h1" and page.hidden_by(element) is not None)


def _embedded_names(page: Page) -> dict[str, str]:
    found: dict[str, str] = {}
    for term in page.embedded.select('[role=item]:not([class=""]) > dl > dt'):
        if term.text in _EMBEDDED_NAMES and term.next_sibling is not None:
            kind = next(islice(ancestors(term), 1, None)).attr("class")
            found.setdefault(f"embedded {kind}", _TITLE_PARTS.split(term.next_sibling.text)[0])
    return found


def lead(page: Page, record: Sequence[Pair], earlier: Sequence[Pair] = ()) -> tuple[str, str]:
    """The line that heads a record: a bold one in the nearest element that has any, or else a link, or any."""
    first = next((pair for pair in record if pair.members), record[0])
    if _is_a_row(page, first):
        # "Station name" comes before the first column, unless there are several such, as in "First name", "Last name".
        naming = [pair for pair in record if loose_key(pair.path[-1].rpartition(" ")[2]) in _NAME_KEYS]
        names = (name for pair in (*naming[: len(naming) == 1], *record) for name in pair.members[:1])
        return LEAD, next((name for name in names if any(map(str.isalpha, name))), "")
    start = record[0].label
    own = {*first.span, *record[0].span}
    depths = {element: n for n, element in enumerate(ancestors(start))}
    taken = {node for pair in earlier for node in (pair.label, *pair.span)}
    lines = []
    for n, text in enumerate(islice(texts_beside(page, start, forward=False), LEAD_REACH)):
        around = list(ancestors(text))
        if not taken.isdisjoint((text, *around)):
            break
        if (
            any(map(str.isalnum, text.data))
            and own.isdisjoint((text, *around))
            and not holder(text).closest(f"head, {MENUS}")
        ):
            bold, link = (
                holder(text).closest(ANY_HEADING) or holder(text).closest(_PROMINENT),
                holder(text).closest("a"),
            )
            distance = next((depths[element] for element in around if element in depths), len(depths))
            # Of headings that are siblings, the last is the record's. Of bold lines, the first is its title.
            order = (0, n) if bold is not None and bold.matches(ANY_HEADING) else (1, -n)
            lines.append((bold is None, bold is None and link is None, distance, order, bold or link or text))
    if not lines:
        return "", ""
    is_plain, *_, node = min(lines, key=lambda line: line[:4])
    return NEARBY if is_plain else LEAD, _line(page, node)


def _is_a_row(page: Page, pair: Pair) -> bool:
    """Whether a value is in one of several rows under its label."""
    row = pair.span[0].parent if pair.span and type(pair.label) is Element else None
    if not pair.opens or type(row) is not Element or row.tag != "tr" or row == pair.label.parent:
        return False
    return any(
        type(other) is Element and other != pair.label.parent and other.select_one("td") is not None
        for other in (*islice(row.previous_siblings, 2), *islice(row.next_siblings, 2))
    )


def ranked_sources(found: Sequence[tuple[Page, Sequence[Pair]]]) -> list[str]:
    """Sources, best first, from pages with one record each."""
    sources = list(dict.fromkeys(source for page, _ in found[:FIRST_HEADINGS] for source in _sources(page)))
    names = [{s: name for s in sources if (name := name_of(page, record, [s]))} for page, record in found]
    seen: dict[str, list[Features]] = defaultdict(list)
    for (page, record), own in zip(found, names, strict=True):
        keys = {source: squash(_BRACKETS.sub("", name)) for source, name in own.items()}
        for source in filter(keys.get, keys):
            seen[source].append(
                _features(page, source, keys) | {"one of several": source == LABEL and _has_several(record)}
            )
    scores = {}
    for source, each in seen.items():
        texts = {own[source] for own in names if source in own}
        distinct = len(texts)
        features = {name: fmean(own[name] for own in each) for name in each[0]}
        features |= {"fill": len(each) / len(found), "variety": distinct / len(each)}
        features["starts with a label"] = distinct > 2 and bool(_LEADING_LABEL.match(commonprefix(list(texts))))  # noqa: RUF071
        # The end of a title is the site's name, unless the pages show that it varies.
        features["ends the title"] /= distinct
        if distinct > 1 or len(each) == 1:
            scores[source] = score("record name", features)
    return sorted(scores, key=lambda source: (-scores[source], source))


def _has_several(record: Sequence[Pair]) -> bool:
    return any(len(pair.members) > 1 for pair in record if pair.key in _NAME_KEYS)


def _sources(page: Page) -> Iterator[str]:
    yield from (*OWN_SOURCES, ADDRESS, *title_parts(title := page.once(_title)))
    tops = list(islice(_seen(page, "h1"), FIRST_HEADINGS))
    for heading in (*tops, *islice(_seen(page, "h2, h3"), FIRST_HEADINGS)):
        yield from (f"heading {heading.tag}", f"heading {_step(heading)}")
    texts: Iterator[Node] = (node for node in page.root.descendants if type(node) is Text and title)
    repeated = (holder(text) for text in texts if len(own := text.text.strip()) > 1 and own in title)
    yield from (f"text {_step(e)}" for e in islice(repeated, 3 * FIRST_HEADINGS) if e.tag not in ("title", "a"))
    if len(tops) != 1:
        yield from page.once(_embedded_names)


def _step(element: Element) -> str:
    return tag_of(element) + "".join(classes_of(element)[:1])


def _features(page: Page, source: str, keys: dict[str, str]) -> Features:
    """`keys` has the name that each source gives on this page."""
    kind, own, title = source.partition(" ")[0], keys[source], squash(page.once(_title))
    holding, equal = set(), set()
    for other, key in keys.items():
        place = _place(other)
        if place != _place(source) and own in key:
            holding.add(place)
            equal |= {place} if own == key else set()
    return {
        f"in the {kind}": 1,
        "a main heading": source.startswith("heading h1"),
        "starts the title": title.startswith(own),
        "ends the title": title.endswith(own) and own != title,
        "said elsewhere": min(len(equal), 2) / 2,
        "part of a name elsewhere": min(len(holding), 2) / 2,
        "names the site": own in (squash(page.info.site), *page.info.site.split(".")),
        "a number": own.isdigit(),
    }


def _place(source: str) -> str:
    kind = source.partition(" ")[0]
    return "body" if kind in _IN_BODY else kind
