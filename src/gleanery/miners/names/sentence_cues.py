"""The cues of running text: from one occurrence of the type's noun to the names in the same sentence."""

import re
from collections.abc import Iterator
from typing import Final

from gleanery.miners.names import initializers, spans
from gleanery.miners.names.candidates import Trigger
from gleanery.miners.names.initializers import WINDOW, Phrase
from gleanery.miners.names.spans import Span
from gleanery.text import words
from gleanery.text.languages import cues, grammar

type Hit = tuple[Trigger, list[Span]]

_LINK_NAMES: Final = list(cues.LINKS)
_LINK: Final = re.compile(
    rf"([^.;:(]{{0,90}}?)(?:{'|'.join(f'({link})' for link in cues.LINKS.values())}|({cues.AS})) "
)
_APPOSITION: Final = re.compile(rf"(?: {grammar.OF} |, | \( ?| )")
_BESIDE_ONE: Final = re.compile(rf"(?: {grammar.OF})? ")
_AND_OTHER: Final = re.compile(cues.AND_OTHER)
_IS_A: Final = re.compile(cues.IS_A + r"((?:[\w-]+,? ){0,5})$")
_ASIDE: Final = re.compile(r"(?: ?\(.{0,200}\)|, [^,]{1,80},)?")
_CLOSES: Final = re.compile(rf"[.,;]|$| (?:{'|'.join((*grammar.PREPOSITIONS, *grammar.RELATIVES, grammar.AND))})\b")
_NEXT_WORD: Final = re.compile(r" ([a-z]+)")


def after_plural(text: str, start: int, found: Phrase, *, paper: bool) -> Hit | None:
    """The enumeration that a plural announces: "rivers in Peru, such as A, B and C"."""
    link = _LINK.match(text, found.end)
    if not link or not link.lastindex:
        return None
    between = link[1].strip(" ,")
    cue = [*_LINK_NAMES, "such … as"][link.lastindex - 2]
    if cue == "such … as" and found.preceding[-1:] != [cues.SUCH]:
        return None
    if cue in cues.SUBJECT_LINKS and (found.is_listed or found.is_following):
        if not initializers.introduces(found, text):
            return None
        cue = "list of" if found.is_listed else "following"
    elif (cue in cues.SUBJECT_LINKS and not found.is_head) or not _attaches(between, cue):
        return None
    names = spans.enumeration(text, link.end(), paper=paper)
    if not names and not paper and cue != "are":
        names = spans.common_nouns(text, link.end())
    if len(names) < (2 if cue in ("are", "colon", "like") else 1):
        return None
    after = between if initializers.opens_differentia(between) else ""
    return Trigger(
        cue, text[max(0, start - 40) : link.end()], initializers.differentia(found, after), found.shared
    ), names


def _attaches(between: str, cue: str) -> bool:
    """Whether the enumeration belongs to our noun. In "rivers in countries such as" it belongs to a nearer plural."""
    if not between:
        return True
    tags = [words.tag(word.strip(",")) for word in between.split()]
    nearer = "NNS" in tags or (
        cue not in cues.SUBJECT_LINKS and tags[-1] == "NN" and between.split()[-2:-1] != [grammar.ARTICLE]
    )
    return initializers.opens_differentia(between) and not nearer


def around_plural(text: str, start: int, end: int, found: Phrase) -> Hit | None:
    """An enumeration with no linking phrase: "the cities of A and B", "A and other rivers", "the A and B rivers"."""
    context = text[max(0, start - 40) : end + 40]
    opening = start - sum(len(word) + 1 for word in found.modifiers)
    if other := _AND_OTHER.search(text, max(0, opening - 30), opening):
        names = spans.enumeration_before(text, other.start()) or _nouns_before(text, other.start())
        after = initializers.trailing(text, found.end)
        ambiguous = found.shared or _has_adjective(text, names[-1:])
        return Trigger("and other", context, initializers.differentia(found, after), ambiguous), names
    joint = _APPOSITION.match(text, found.end)
    names = spans.enumeration(text, joint.end()) if joint else []
    if joint and "(" in joint[0]:
        names = names or spans.common_nouns(text, joint.end())
    if joint and len(names) > 1:
        closed = any(f" {word} " in text[names[0][1] : names[-1][0]] for word in grammar.COORDINATORS)
        # "The languages of India and Nepal" is worded like "the cities of Delhi and Agra", so it is ambiguous.
        if closed or len(names) > 2:
            ambiguous = found.shared or joint[0] != " "
            return Trigger("apposition", context, initializers.differentia(found, ""), ambiguous), names
    if found.modifiers and found.modifiers[-1][0].isupper() and found.preceding[-1:] == [grammar.AND]:
        names = spans.enumeration_before(text, start - 1)
        if len(names) > 1 and text[: names[0][0]].lower().endswith(f"{grammar.ARTICLE} "):
            return Trigger("apposition", context, "", _has_adjective(text, names)), names
    return None


def _has_adjective(text: str, names: list[Span]) -> bool:
    """Whether one may only describe the noun: "French and other makers" names no maker."""
    return any(words.tag(text[start:end]) == "JJ" for start, end in names)


def _nouns_before(text: str, end: int) -> list[Span]:
    start = max(0, end - WINDOW)
    last = [
        (start + first, start + stop)
        for names in spans.noun_enumerations(text[start:end])[-1:]
        for first, stop in names
    ]
    return last if last and last[-1][1] == end else []


def around_singular(text: str, start: int, end: int) -> Iterator[Hit]:
    """One name by a lower-case singular: "the island of A", "the actor A B", "A is a river in Peru"."""
    joint = _BESIDE_ONE.match(text, end)
    if joint and (name := spans.NAME.match(text, joint.end())) and not name[0].endswith(grammar.POSSESSIVES):
        before = text[max(0, start - 40) : start]
        yield Trigger("one", before + text[start : name.end()], "", joint[0] != " "), [name.span()]
    if _CLOSES.match(text, end) and (copula := _IS_A.search(text, max(0, start - 70), start)):
        modifiers = copula[1].replace(",", "").split()
        if grammar.PREPOSITIONS.isdisjoint(modifiers) and grammar.RELATIVES.isdisjoint(modifiers):
            window = max(0, copula.start() - spans.REACH)
            opening = max((stop.end() for stop in initializers.SENTENCE_END.finditer(text, window, start)), default=0)
            subject = spans.NAME.match(text, opening, copula.start())
            if subject and _ASIDE.fullmatch(text, subject.end(), copula.start()):
                span = spans.without_opener(text, subject.span())
                narrowing = " ".join((*modifiers, initializers.trailing(text, end))).strip()
                yield Trigger("is a", text[opening:end], narrowing), [span] if span[0] < span[1] else []


def name_around(text: str, start: int, end: int) -> Span | None:
    """The name that has the capitalised noun in it: "Amber River", "University of Oslo"."""
    at = max(text.rfind(", ", 0, start), start - 60, 0)
    while (name := spans.NAME.search(text, at)) and name.end() < end:
        at = name.end()
    if not name or name.start() > start:
        return None
    first, last = spans.without_opener(text, name.span())
    # In "Battle of the Amber River" and "Amber River Bridge" the name is of something else.
    if grammar.OF in text[first:start].split() or (first, last) == (start, end) or first > start:
        return None
    rest = text[end:last].split()
    if rest and rest[0][0].isupper() and (first < start or len(rest) > 2 or words.is_common(rest[-1])):
        return None
    if any(words.is_common(word) and words.tag(word.lower()) != "JJ" for word in rest[2:] if word[0].isupper()):
        return None
    if rest and words.is_common(rest[-1]) and (len(rest) == 1 or text.startswith(f" {grammar.AND} ", last)):
        return None
    following = _NEXT_WORD.match(text, last)
    is_modifier = following and words.tag(following[1]) in ("NN", "NNS", "JJ")
    is_owner = any(word.endswith(grammar.POSSESSIVES) for word in text[start:last].split())
    return None if is_modifier or is_owner or text[end : end + 1] == "-" else (first, last)
