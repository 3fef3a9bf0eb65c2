"""Where a name starts and ends: the name pattern, the enumeration parser and the post-filters (paper, section 3).

The paper's name is a run of capitalised words. The default also lets small words such as "of" stand inside one.
"""

import re
from functools import lru_cache
from typing import Final

from gleanery.text import words
from gleanery.text.fold import fold
from gleanery.text.languages import grammar
from gleanery.text.languages.cues import SECTION_WORDS, STOP_WORDS

type Span = tuple[int, int]

PAPER_WORDS: Final = 5
"""The paper drops a candidate of more words."""
MAX_WORDS: Final = 9
"""Room for "University of North Carolina at Chapel Hill"."""
REACH: Final = 300
"""How many characters before a cue are searched for its enumeration."""
MAX_ITEM: Final = 400
"""Only this many characters of an item are read."""

# The `re` module has no class for capitals. These are the Latin, Vietnamese, Greek and Cyrillic ones.
_UPPER: Final = f"[{''.join(filter(str.isupper, map(chr, (*range(0x220), *range(0x1E00, 0x1F00)))))}Ά-ΩЀ-Я]"
_WORD: Final = (
    rf"(?:(?:{'|'.join(grammar.ABBREVIATIONS)})\.|(?:[A-ZÀ-Þ]\.)+(?!\w)"
    rf"|(?:{'|'.join(grammar.NAME_PREFIXES)}|[a-zʻ])?{_UPPER}\w*+(?:[-–'’&]\w++)*+[+#]{{0,2}})"
)


def _name(*particles: str) -> str:
    return rf"{_WORD}(?: (?:(?:{'|'.join(('&', *particles))}) )?{_WORD}){{0,{MAX_WORDS}}}+"


NAME: Final = re.compile(_name(*grammar.NAME_PARTICLES))
_PAPER_NAME: Final = re.compile(_name())
_ITEM_NAME: Final = re.compile(_name(*grammar.NAME_PARTICLES, *grammar.ITEM_PARTICLES) + r"(?: \d{1,3})?")
_NOUNS: Final = re.compile(
    rf"(?:(?!(?:{'|'.join(grammar.COORDINATORS)})\b)[^\W\d_][\w-]*+ ?){{1,3}}+(?<! )|[^\W\d_][\w-]*(?: [\w-]+){{0,2}}"
)
_THE: Final = re.compile(rf"(?:{grammar.ARTICLE} )?[\"“]?")
_SEPARATOR: Final = re.compile(
    r"[\"”]?(?: ?\([^()]{0,120}\)| ?\[[^\]]{0,20}\]| \d[\d,.]* ?(?:%|[a-z]{1,3}\b(?=[,;]|$))?)*"
    rf"(?:(?P<mark> ?[,;] ?| [·•|/] )(?:(?P<last>{'|'.join(grammar.COORDINATORS)}) )?"
    rf"| (?P<bare>{'|'.join(grammar.COORDINATORS)}) )"
)
_ITEM_MARK: Final = re.compile(r"(?:[\s*•·▪►→\"“'†‡#–—-]|\(?(?:\d{1,4}|[a-z])[.)、]\s*(?!\d))*")
_SECTION_NUMBER: Final = re.compile(
    rf"(?:(?:[A-Z]|\d{{1,3}})(?:\.\d{{1,3}})+\.|[A-Z](?:\.\d{{1,3}})+|[IVX]{{2,5}}\.|§ ?[\d.]+"
    rf"|(?:{'|'.join(SECTION_WORDS)}) (?:[A-Z]|[IVX]+|[\d.]+)[.:]"
    # Without its last point, "3.2" may be an amount, as in "3.2 million".
    rf"|\d{{1,3}}(?:\.\d{{1,3}})+(?= +(?:{_UPPER}|\w+_))) +"
)
_IDENTIFIER: Final = re.compile(r"[a-z]+(?:[_A-Z\d]\w*)(?:-\w+)*|[a-z]+(?:-\w+)+")
"""A name from software, such as "pg_trgm", "xml2" or "uuid-ossp"."""
_PART_END: Final = re.compile(r"\s*(?:,(?!\d{3})|[;:()\[\]|，：（）/]+|\s[-–—]+\s|—|\s·\s)\s*")
_DEBRIS: Final = re.compile(r"[@{}#$!?=<>]")
_CASELESS: Final = re.compile(rf"[{words.HAN}][{words.HAN}·A-Za-z]{{0,15}}")
_TRAILING: Final = " *†‡\"”'。"


def enumeration(text: str, at: int, *, paper: bool = False) -> list[Span]:
    """The names of the enumeration that starts at `at`."""
    spans: list[Span] = []
    joints: list[re.Match[str]] = []
    pattern = _PAPER_NAME if paper else NAME
    while name := pattern.match(text, _end(_THE, text, at)):
        spans.append(name.span())
        if not (joint := _SEPARATOR.match(text, name.end())):
            break
        joints.append(joint)
        at = joint.end()
    if paper or not spans:
        return spans
    if text[slice(*spans[-1])].endswith(grammar.POSSESSIVES) or _modifies(text, spans[-1][1]):
        spans.pop()
    return _grouped(spans, joints[: len(spans) - 1])


def _end(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at


def _modifies(text: str, end: int) -> bool:
    """Whether the name that ends here only describes the next word, as in "and Danish traders"."""
    following = text[end : end + 30].split(" ", 2)
    if len(following) < 2 or following[0] or not following[1].islower():
        return False
    return words.tag(text[max(0, end - 40) : end].rpartition(" ")[2]) == "JJ" and words.tag(
        following[1].rstrip(".,;")
    ) in ("NN", "NNS")


def _grouped(spans: list[Span], joints: list[re.Match[str]]) -> list[Span]:
    """Tell the "and" inside a name from the one that closes the enumeration, and a name's address from a name."""
    marks = [(joint["mark"] or "").strip() for joint in joints]
    if ";" in marks[:3] and "," in marks[:1] and marks.count(";") * 3 >= len(marks):
        return [span for span, mark in zip(spans, [";", *marks], strict=True) if mark != ","]
    kept = spans[:1]
    last_comma = max((at for at, mark in enumerate(marks) if mark), default=-1)
    for at, joint in enumerate(joints):
        goes_on = last_comma > at + 1 or (last_comma > at and (joints[-1]["last"] or joints[-1]["bare"]))
        if joint["bare"] == grammar.AND and goes_on:
            kept[-1] = (kept[-1][0], spans[at + 1][1])
            continue
        kept.append(spans[at + 1])
        if (joint["last"] or joint["bare"]) and not (at + 1 < len(joints) and joints[at + 1]["bare"]):
            break
    return kept


def enumerations(text: str) -> list[list[Span]]:
    """Every enumeration of three names or more."""
    found, at = [], 0
    while name := NAME.search(text, at):
        names = enumeration(text, name.start())
        at = names[-1][1] if names else name.end()
        if len(names) > 2:
            first = without_opener(text, names[0])
            found.append([first, *names[1:]] if first[0] < first[1] else names[1:])
    return found


def enumeration_before(text: str, end: int) -> list[Span]:
    """The names of the enumeration that ends at `end`."""
    at = max(0, end - REACH, text.rfind(". ", 0, max(0, end - 40)))
    while name := NAME.search(text, at, end):
        spans = enumeration(text[:end], name.start())
        if spans and spans[-1][1] == end:
            return [span for span in (without_opener(text, span) for span in spans) if span[0] < span[1]]
        at = spans[-1][1] if spans else name.end()
    return []


def without_opener(text: str, span: Span) -> Span:
    """A name less a first word that has its capital only because it opens the sentence."""
    start, end = span
    first = text[start:end].partition(" ")[0]
    opens = text[max(0, start - 9) : start].rstrip(' "“(')[-1:] in ".!?:"
    if opens and words.is_common(first) and not words.tag(first.lower()).startswith(("NN", "JJ", "VB", "FW")):
        rest = NAME.search(text, start + len(first), end)
        return (rest.start() if rest else end), end
    return span


def common_nouns(text: str, at: int) -> list[Span]:
    """The members of a lower-case enumeration, such as "cumin, black pepper and mace"."""
    spans: list[Span] = []
    closing = False
    while (phrase := _NOUNS.match(text, at)) and phrase[0].islower():
        end = at
        for word in phrase[0].split():
            tag = words.tag(word)
            if not (tag in ("NN", "NNS", "JJ", "NNP", "FW") or (end == at and tag in ("VB", "VBP", "VBN"))):
                break
            end += len(word) + (end > at)
        if end == at:
            break
        spans.append((at, end))
        joint = _SEPARATOR.match(text, end)
        if closing or not joint:
            break
        at, closing = joint.end(), bool(joint["last"] or joint["bare"])
    return spans if len(spans) > 1 else []


def noun_enumerations(text: str) -> list[list[Span]]:
    """Every lower-case enumeration of a text."""
    found: list[list[Span]] = []
    for word in re.finditer(r"\b(?=([\w-]+)(?: [\w-]+)?,)", text):
        is_new = not found or word.start() > found[-1][-1][1]
        if is_new and not words.tag(word[1]).startswith("VB") and (names := common_nouns(text, word.start())):
            found.append(names)
    return found


@lru_cache(maxsize=1 << 15)
def parts(text: str) -> tuple[Span | None, ...]:
    """The first few parts of a list item, as "Lyon (France)" has two. One that is no name is None."""
    found: list[Span | None] = []
    at = _end(_ITEM_MARK, text, _end(_SECTION_NUMBER, text, 0))
    while at < len(text) and len(found) < 3:
        stop = _PART_END.search(text, at)
        end = stop.start() if stop else len(text)
        if any(map(str.isalpha, text[at:end])):
            found.append(whole(text, at, end))
        at = stop.end() if stop else end
    if len(found) > 1 and found[0] and found[1]:
        # In "Peru Lima, Peru" the first word is the caption of a flag.
        echo = text[slice(*found[1])] + " "
        rest = text[found[0][0] + len(echo) : found[0][1]]
        if text.startswith(echo, *found[0]) and rest[0].isupper() and not words.is_common(rest):
            found[0] = (found[0][0] + len(echo), found[0][1])
    return tuple(found)


def whole(text: str, start: int, end: int) -> Span | None:
    """The name that fills this stretch of text, if one does."""
    start = _end(_THE, text, start)
    end = start + len(text[start:end].rstrip(_TRAILING))
    name = _ITEM_NAME.match(text, start, end) or _CASELESS.match(text, start, end)
    if name and text[name.end() : end] in ("", "."):
        return name.span()
    if _IDENTIFIER.fullmatch(text, start, end) and not all(map(words.is_common, text[start:end].split("-"))):
        return start, end
    tokens = text[start:end].split()
    nouns = 0 < len(tokens) <= 3 and all(t.isalpha() and words.tag(t.lower())[:2] in ("NN", "JJ") for t in tokens)
    return (start, end) if nouns and text[start + 1 : end].islower() else None


def paper_item(text: str) -> Span | None:
    """The paper's reading of an item: the longest name before any apposition, unless the item has odd characters."""
    if _DEBRIS.search(text):
        return None
    start = _end(_ITEM_MARK, text, 0)
    stop = _PART_END.search(text, start)
    names = _PAPER_NAME.finditer(text, start, stop.start() if stop else len(text))
    return max((name.span() for name in names), key=lambda span: span[1] - span[0], default=None)


def paper_filter(name: str, paper_class: str) -> str | None:
    """The candidate that the paper's post-filters make of a name, if any."""
    tokens = name.split()
    if tokens[0].lower() == grammar.ARTICLE:
        tokens = tokens[1:]
    if name.isupper() and paper_class != "organisation":
        tokens = [token.title() for token in tokens]
    if not 0 < len(tokens) <= PAPER_WORDS or any(fold(token) in STOP_WORDS for token in tokens):
        return None
    return None if len(tokens) == 1 and (words.is_common(tokens[0]) or len(tokens[0]) < 2) else " ".join(tokens)
