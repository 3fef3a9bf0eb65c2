"""The cues and enumerations of Chinese, which has no plurals, capitals or spaces."""

import re
from collections.abc import Iterator
from statistics import median
from typing import Final

from gleanery.miners.names.candidates import Trigger
from gleanery.miners.names.sentence_cues import Hit
from gleanery.miners.names.spans import REACH, Span
from gleanery.text.languages import cues

MAX_LABEL: Final = 30
"""A longer line is a sentence, and no heading or label."""
RUN_ON: Final = 3
"""An enumeration's outer member with this many characters more than the usual has run into the sentence."""

_LINK: Final = re.compile(rf"(?:{cues.ZH_LIST})?(?:{cues.ZH_FOLLOWING})?{cues.ZH_LINK}")
_RUN: Final = rf"(?:[\w·《》“”{cues.ZH_COMMA}]|(?<=[A-Za-z]) (?=[A-Za-z])|[（(][^()（）]{{0,40}}[)）])"
_AHEAD: Final = re.compile(rf" ?((?:(?!{cues.ZH_ETCETERA}){_RUN})+)")
_BEHIND: Final = re.compile(rf"{cues.ZH_ETCETERA}+(\w{{0,8}})$")
_RUNS: Final = re.compile(f"{_RUN}+")
_OPENER: Final = re.compile(rf".*(?:{cues.ZH_OPENERS})")
_MEMBER: Final = re.compile(r"[（(][^()（）]*[)）]|(\w[\w· ]*)")
_AND: Final = re.compile(rf"(?<=\w\w)(?:{cues.ZH_AND})(?=\w\w)|^(?:以及)")
_LABEL_END: Final = re.compile(rf"(?P<list>{cues.ZH_LIST})?(?:{cues.ZH_FOLLOWING})?(?:$|[:：（(\[]| ?[-–—_|])")
_CLAUSE: Final = re.compile(r"\w*$")


def enumeration(text: str, start: int, end: int) -> list[Span]:
    """The members of "A、B和C"."""
    names = [member.span(1) for member in _MEMBER.finditer(text, start, end) if member[1]]
    if names and (joint := _AND.search(text[slice(*names[-1])])):
        first, last = names.pop()
        names += [(first, first + joint.start()), (first + joint.end(), last)]
    names = [(first, last) for first, last in names if first < last]
    if len(names) < 2:
        return []
    usual = median(last - first for first, last in names)
    runs_on = [span for span in (names[0], names[-1]) if span[1] - span[0] > 2 * usual + RUN_ON]
    return [span for span in names if span not in runs_on and cues.ZH_OF not in text[slice(*span)]]


def around(text: str, start: int, end: int) -> Iterator[Hit]:
    """The enumerations of "河流，例如A、B" and "如A、B等河流"."""
    if (link := _LINK.match(text, end)) and (run := _AHEAD.match(text, link.end())):
        yield (
            Trigger("such as", text[max(0, start - 20) : link.end()], before(text, start)),
            enumeration(text, *run.span(1)),
        )
    elif etcetera := _BEHIND.search(text, max(0, start - 12), start):
        runs = list(_RUNS.finditer(text, max(0, etcetera.start() - REACH), etcetera.start()))
        if runs and runs[-1].end() == etcetera.start():
            first, last = runs[-1].span()
            trigger = Trigger("such as", text[first:end], etcetera[1].removesuffix(cues.ZH_OF))
            yield trigger, _after_opener(text, first, last)


def enumerations(text: str) -> list[list[Span]]:
    """Every enumeration of a text."""
    return [_after_opener(text, *run.span(1)) for run in _AHEAD.finditer(text) if cues.ZH_COMMA in run[1]]


def _after_opener(text: str, start: int, end: int) -> list[Span]:
    comma = text.find(cues.ZH_COMMA, start, end)
    opener = _OPENER.match(text, start, (comma if comma > 0 else end) - 2)
    return enumeration(text, opener.end() if opener else start, end)


def before(text: str, start: int) -> str:
    """The differentia: the clause's words before the noun."""
    clause = _CLAUSE.search(text[max(0, start - MAX_LABEL) : start])
    return re.sub(f"^.*(?:{cues.ZH_FOLLOWING})是?", "", clause[0] if clause else "").removesuffix(cues.ZH_OF)


def label(text: str, start: int, end: int) -> Trigger | None:
    """The claim of a line that names the type and may head a list, such as "中国河流列表"."""
    ending = _LABEL_END.match(text, end)
    following = re.search(cues.ZH_FOLLOWING, text)
    if not (following or (ending and len(text) <= MAX_LABEL)):
        return None
    cue = "following" if following else "list of" if ending and len(ending["list"] or "") > 1 else "label"
    return Trigger(cue, text, before(text, start))
