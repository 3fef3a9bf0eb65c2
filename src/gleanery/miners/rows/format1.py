"""Pattern format 1, converted on load.

That format finds a value's first text node by a conjunction of clues. A clue about words becomes a locator's label, and
the clues about markup become one XPath expression.
"""

import re
from collections.abc import Mapping
from typing import Any, Final

from gleanery.miners.rows.dipre import name_pattern
from gleanery.page.attributes import IMAGE
from gleanery.page.labels import label_key
from gleanery.templates.cuts import EDGE, Cut, member_pattern
from gleanery.templates.fields import Field
from gleanery.templates.items import XPATH, Extent, Template
from gleanery.templates.locators import Locator, Side
from gleanery.templates.wrappers import Match, Wrapper
from gleanery.text.members import AND, MARKUP
from gleanery.text.vocabularies import BLOCK_TAGS

_TITLE, _MENU, _IMAGE, _EMBEDDED, _HIDDEN = 32, 64, 512, 1024, 1
_SIDES: Final[dict[str, Side]] = {
    "header": "header",
    "starts": "before",
    "before": "before",
    "row": "before",
    "after": "after",
    "section": "before",
    "first": "inside",
    "ends": "inside",
}
"""The clues that name a label, the most exact first."""
_EXTENTS: Final[dict[str, Extent]] = {"column": "column", "after": "following", "before": "preceding"}
_BEFORE_ASIDES: Final = r"^.+?(?=(?:\s*(?:\([^()]*\)|（[^（）]*）|\[[^][]*\]))*$)"
_BEFORE_QUALIFIER: Final = r"^.+?(?=(?:\s*[(（](?:\d{4}\b|[a-z]{3})[^()]*[)）])?$)"
"""A year or a remark in lower case, as in "Vertigo (1958)" and "Mercury (planet)". Others may be the name's own."""

_TEXT: Final = "text()[normalize-space()]"
_IS_BLOCK: Final = f"contains(' {' '.join(sorted(BLOCK_TAGS))} ', concat(' ', name(), ' '))"
_BLOCK: Final = f"ancestor::*[{_IS_BLOCK}][1]"
_STARTS_BLOCK: Final = f"count(. | {_BLOCK}/descendant::{_TEXT}[1]) = 1"
_STARTS_PARENT: Final = f"count(. | {_BLOCK}/../descendant::{_TEXT}[1]) = 1"
_OUTERMOST: Final = "ancestor-or-self::node()[preceding-sibling::node()[normalize-space()]][1]"
"""The largest node that starts with a text."""
_BEFORE: Final = f"{_OUTERMOST}/preceding-sibling::node()[self::* or normalize-space()][1]"
_STARTS_LINE: Final = f"{_STARTS_BLOCK} or {_BEFORE}[self::br or {_IS_BLOCK}]"
_OPENS: Final = (
    f"not({_STARTS_LINE})",
    f"({_STARTS_LINE}) and not({_STARTS_BLOCK})",
    f"{_STARTS_BLOCK} and not({_STARTS_PARENT})",
    _STARTS_PARENT,
)
_IN_MENU: Final = "ancestor::*[self::nav or self::footer or self::select or self::button or @role='navigation']"


def is_format_1(rule: Mapping[str, Any]) -> bool:
    """Whether a saved rule is a wrapper of that format. Text patterns have not changed."""
    return isinstance(rule.get("reads"), dict) and "slots" in rule["reads"]


def converted(rule: Mapping[str, Any]) -> Wrapper:
    """Today's wrapper for a saved one."""
    old, columns, key = rule["reads"], rule["relation"]["columns"], rule["relation"]["key"][0]
    slots, template = old["slots"], Template()
    if old.get("is_list"):
        pairings = [slot["pairing"] for slot in slots if slot]
        extent: Extent = next((own for pairing, own in _EXTENTS.items() if pairing in pairings), "around")
        reach = max(slot["reach"] for slot in slots if slot and _EXTENTS.get(slot["pairing"], "around") == extent)
        if extent == "column":
            start = "ancestor::*[self::td or self::th][1]"
        else:
            start = ".." if extent == "around" or not reach else _BLOCK + "/.." * (reach - 1)
        texts = _texts(slots[key]["clues"], True, old.get("keep", 0))
        # A header finds its cells under spans too, which no XPath expression does.
        template = (
            Template("tr") if "header" in dict(slots[key]["clues"]) else Template(f"{XPATH}{texts}/{start}", extent)
        )
    matches = [
        Match((_field(slot, column, old.get("keep", 0), template),), foreign=n in old.get("foreign", ()))
        if slot
        else None
        for n, (slot, column) in enumerate(zip(slots, columns, strict=True))
    ]
    return Wrapper(template, tuple(matches), key, () if template.is_list else tuple(old.get("landmarks", ())))


def _field(slot: Mapping[str, Any], column: Mapping[str, Any], keep: int, template: Template) -> Field:
    clues, extent = dict(slot["clues"]), slot["extent"]
    zone = int(clues.get("zone", 0))
    kind = next((kind for kind in _SIDES if kind in clues), "")
    side = "header" if kind == "row" and template.extent == "column" else _SIDES.get(kind, "before")
    label = label_key(clues[kind]) if kind else ""
    position = int(clues["column"]) if "column" in clues and template.is_list and not label else None
    is_address = "link" in extent
    texts = _texts(slot["clues"], not label, keep)
    if zone & _IMAGE:
        selector = "img"
    elif is_address:
        selector = f"{XPATH}{texts}/ancestor::a[1]"
    elif (label and side != "inside" and kind != "section") or (position is not None and extent != "element"):
        selector = ""
    elif extent in ("node", "element", "parent"):
        selector = f"{XPATH}{texts}/..{'/..' * (extent == 'parent')}"
    else:
        outer = "/.." * {"box": 1, "outer box": 2}.get(extent, 0)
        selector = f"{XPATH}{texts}[{_STARTS_BLOCK}]/{_BLOCK}{outer} | {texts}[not({_STARTS_BLOCK})]/.."
    locator = Locator(
        selector,
        label,
        side,
        column=position if not selector else None,
        nth=slot["ordinal"],
        count="run" if selector and "sibling" in slot["splits"] and not clues.keys() & {"nth", "column"} else "one",
        attribute=(IMAGE if zone & _IMAGE else "href") * is_address,
        outside=slot["pairing"] == "above",
        hidden=bool(keep & _HIDDEN),
        embedded=bool(zone & _EMBEDDED),
    )
    return Field(locator, _cut(slot, column, is_labelled=kind == "starts", is_whole=not selector))


def _cut(slot: Mapping[str, Any], column: Mapping[str, Any], is_labelled: bool, is_whole: bool) -> Cut:
    old, splits = slot["cut"], slot["splits"]
    separators = {MARKUP if name == "sibling" else name for name in splits} | ({"、"} if "," in splits else set())
    # Commas and "and" split plain text only where the examples showed it, or between full names.
    if not (slot["splits_text"] or (column["wordy"] and column["fewest_words"] >= 2)):
        separators -= {",", AND}
    stops = [{AND: " and ", "line": "\n", "sibling": EDGE}.get(name, name) for name in slot["stops"]]
    stop = next(iter(stops), "\n" if "line" not in splits and slot["extent"] == "line" else "")
    left, right = "" if is_labelled else old["left"] or old["opening"], old["right"] or old["closing"]
    pattern = f"^{name_pattern(is_title=False)}".replace(r"\d]", "]") if old["name"] else ""
    if not pattern and not column["bracketed"] and "link" not in slot["extent"]:
        pattern = _BEFORE_ASIDES if splits or old["asides"] else _BEFORE_QUALIFIER
    return Cut(
        omit="*" * (slot["extent"] == "node"),
        left=left,
        left_count=old["left_count"] if old["left"] else 1,
        right=right or stop,
        right_count=old["right_count"] if old["right"] else -1 if right else 1,
        pattern=column.get("pattern") or pattern,
        optional=(old["left_optional"] or not old["left"] or is_labelled) and not column.get("pattern"),
        separators=tuple(sorted(separators)),
        asides=not column["bracketed"] and bool(splits),
        member=member_pattern(column["capitalised"], column["most_words"]) if splits else "",
        resolve=slot["extent"] == "link",
    )


def _texts(clues: list[list[str]], with_words: bool, keep: int) -> str:
    """An XPath expression for the text nodes of which the clues are true."""
    tests = (_test(kind, value) or (_word_test(kind, value) if with_words else "") for kind, value in clues)
    conditions = "".join(f"[{test}]" for test in tests if test)
    if keep & _IMAGE:
        # Pictures were nodes like texts, so a text after one did not start its line.
        conditions = conditions.replace(f"::{_TEXT}", f"::node()[self::img or self::{_TEXT}]")
        conditions = conditions.replace(
            "node()[normalize-space()]", "node()[normalize-space() or descendant-or-self::img]"
        )
    return f"descendant-or-self::{_TEXT}[not(parent::script or parent::style)]{conditions}"


def _test(kind: str, value: str) -> str:
    match kind:
        case "zone":
            title = "ancestor::title" if int(value) & _TITLE else "not(ancestor::title)"
            return f"{title} and {_IN_MENU if int(value) & _MENU else f'not({_IN_MENU})'}"
        case "within":
            return f"ancestor::*[position() <= 5][{_marks(value)}]"
        case "step" | "tag":
            return f"parent::*[{_marks(value)}]"
        case "beside":
            return f"preceding::{_TEXT}[1]/parent::*[{_marks(value)}]"
        case "block":
            return f"{_BLOCK}[{_marks(value)}]"
        case "depth":
            return f"count({_BLOCK}/ancestor::*) = {int(value)}"
        case "listed":
            return f"{'boolean' if value == 'true' else 'not'}(ancestor::*[self::li or self::dt or self::dd])"
        case "line":
            return _STARTS_LINE if value == "1" else _OPENS[0]
        case "opens":
            return _OPENS[int(value)]
        case "nth":
            return f"count({_OUTERMOST}/preceding-sibling::*) = {int(value) // 4} and ({_OPENS[int(value) % 4]})"
        case "column":
            return f"ancestor::*[self::td or self::th][1][count(preceding-sibling::*) = {int(value)}]"
        case "looks":
            start = {"9": r"\d", "a": r"[^\W\d]"}.get(value[0], re.escape(value[0]))
            digit, word = _matches(".", r"\d"), _matches(".", r"[^\W\d]{2}")
            return f"{digit} and {_matches('.', f'^{start}')} and {word if value.endswith('true') else f'not({word})'}"
    return ""


def _word_test(kind: str, value: str) -> str:
    """For the key of a list, which finds the items and so can have no label of its own."""
    words = r"\W*".join(
        "".join(re.escape(c) if not c.isascii() or c not in "aeiouycnsz" else r"\w" for c in word)
        for word in value.split()
    )
    whole, earlier = rf"^\W*{words}\W*s?\W*$", f"preceding::text()[{_matches('.', chr(92) + 'w')}]"
    cell = "ancestor::*[self::td or self::th][1]"
    match kind:
        case "before" | "before2":
            return _matches(f"{earlier}[{1 + (kind == 'before2')}]", whole)
        case "after":
            return _matches(f"following::{_TEXT}[1]", whole)
        case "starts" | "first":
            return _matches(".", rf"^\W*{words}")
        case "row":
            return f"{cell}[{_matches('preceding-sibling::*[last()]', whole)}]"
        case "header":
            header = f"ancestor::table[1]/*/tr/*[{_matches('.', whole)}][1]"
            is_under = f"count(preceding-sibling::*) = count(({header})[1]/preceding-sibling::*)"
            return f"{cell}[{is_under} and count(. | ({header})[1]) = 2]"
        case "lead":
            first = f"{_BLOCK}/descendant::{_TEXT}[1]"
            before = f"preceding::{_TEXT}[1]/{first}"
            opening, inner = _matches(before, whole), _matches(first, whole)
            return f"({_STARTS_BLOCK} and {opening}) or (not({_STARTS_BLOCK}) and {inner})"
        case "section":
            return _matches(
                "preceding::*[self::h1 or self::h2 or self::h3 or self::h4 or self::h5 or self::h6][1]", whole
            )
    return ""


def _matches(path: str, pattern: str) -> str:
    return f"re:test(normalize-space({path}), {_literal(pattern)}, 'i')"


def _literal(text: str) -> str:
    return "concat('', '" + text.replace("'", "', \"'\", '") + "')"


def _marks(step: str) -> str:
    """A test for a step such as `a.name.@author#top`. `@` marks an `itemprop`."""
    tests = []
    for sign, name in re.findall(r"(\.@|\.|#|^)([^.#]+)", step):
        attribute = {".@": "itemprop", ".": "class", "#": "id"}.get(sign)
        has = f"contains(concat(' ', normalize-space(@{attribute}), ' '), {_literal(f' {name} ')})"
        # These two stand for an attribute that hides, and for the role of a menu.
        if (sign, name) not in ((".", "hidden"), (".@", "menu")):
            tests.append(has if attribute else f"name() = {_literal(name)}")
    return " and ".join(tests) or "true()"
