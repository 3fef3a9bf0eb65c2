"""Initializer analysis (paper, section 5): what the words around a type's noun say, by their parts of speech."""

import re
from typing import Final

from msgspec import Struct

from gleanery.text import words
from gleanery.text.languages import cues, grammar

WINDOW: Final = 120
"""How many characters on each side of the noun are analysed."""
MAX_LABEL: Final = 110
"""A longer line is a sentence, and no heading or label."""

_TOKEN: Final = re.compile(r"\w+(?:[-.]\w+)*|[^\w\s]")
SENTENCE_END: Final = re.compile(r"(?<![A-Z])(?<!\bSt)(?<!e\.g)[.!?](?:\s|$)")
_MODIFIER_TAGS: Final = ("JJ", "NN", "VBN", "VBG", "VBD", "CD", "RBS", "FW")
_OPENERS: Final = grammar.PREPOSITIONS | grammar.RELATIVES | grammar.PAST_PARTICIPLES
_CLAUSE_END: Final = re.compile(rf"[:;()\[]|,(?!\d)| [-–—|] |{SENTENCE_END.pattern}|{cues.ORDERING}")
_COORDINATED: Final = re.compile(
    rf"(?:, ?[a-z]+s)*(?:,? (?:{'|'.join(grammar.COORDINATORS)}|&) | ?/ ?)(?:[a-z-]+ )??[a-z]+[^\Wsu]s\b", re.IGNORECASE
)
_PERIOD: Final = re.compile(cues.PERIODS)
_POINTS_AHEAD: Final = re.compile(cues.POINTS_AHEAD)


class Phrase(Struct, frozen=True):
    """The noun phrase around one occurrence of the type's noun."""

    preceding: list[str]
    """The sentence's words before the phrase, in lower case."""
    modifiers: list[str]
    """The adjectives and nouns before the noun."""
    end: int
    """Where the noun ends, with any other that is joined to it by "and"."""
    shared: bool
    """Whether another plural is joined to it."""

    @property
    def governors(self) -> list[str]:
        """`preceding`, less the phrase's own determiners."""
        return _undetermined(self.preceding)

    @property
    def is_head(self) -> bool:
        """Whether the noun is what its phrase is about, and not the object of a preposition."""
        preceding = self.governors
        if not preceding or preceding[-1] not in grammar.PREPOSITIONS:
            return True
        return len(preceding) == 1 or (preceding[-1] == grammar.OF and preceding[-2] in cues.PARTITIVES)

    @property
    def is_listed(self) -> bool:
        """Whether it follows "list of"."""
        preceding = self.governors
        return len(preceding) > 1 and preceding[-1] == grammar.OF and preceding[-2] in cues.STRUCTURE_NOUNS

    @property
    def is_following(self) -> bool:
        """Whether it follows "the following", or "the following are"."""
        preceding = self.governors if self.preceding[-1:] != [cues.FOLLOWING] else self.preceding
        return preceding[-1:] == [cues.FOLLOWING] or (
            preceding[-2:-1] == [cues.FOLLOWING] and preceding[-1] in cues.PRESENTING_VERBS
        )

    @property
    def refers(self) -> bool:
        """Whether it sends the reader elsewhere."""
        return cues.SEE in self.preceding


def _undetermined(preceding: list[str]) -> list[str]:
    end = len(preceding)
    while end and (preceding[end - 1] in grammar.DETERMINERS or words.tag(preceding[end - 1]) == "CD"):
        end -= 1
    return preceding[:end]


def phrase(text: str, start: int, end: int) -> Phrase:
    """The phrase around the noun at this place."""
    tokens = _TOKEN.findall(SENTENCE_END.split(text[max(0, start - WINDOW) : start])[-1])
    at = len(tokens)
    while at and (_is_modifier(tokens[at - 1]) or _joins_adjectives(tokens[max(0, at - 2) : at + 1])):
        at -= 1
    preceding = [token.lower() for token in tokens[:at]]
    shared = (
        len(preceding) > 1
        and preceding[-1] in (*grammar.COORDINATORS, ",", "&", "/")
        and words.tag(preceding[-2]) == "NNS"
    )
    joined = _COORDINATED.match(text, end)
    return Phrase(preceding, tokens[at:], joined.end() if joined else end, shared or bool(joined))


def _joins_adjectives(three: list[str]) -> bool:
    if len(three) < 3 or three[1] not in grammar.COORDINATORS or not three[0].islower():
        return False
    return words.tag(three[0]).startswith("JJ") and words.tag(three[2]).startswith("JJ")


def _is_modifier(token: str) -> bool:
    lower = token.lower()
    if lower in (cues.SUCH, cues.FOLLOWING) or lower in grammar.DETERMINERS or lower in _OPENERS:
        return False
    tag = words.tag(lower if words.is_common(token) else token)
    return token[0].isalnum() and tag.startswith(_MODIFIER_TAGS) and not (tag == "VBG" and lower in cues.LINKS)


def opens_differentia(text: str) -> bool:
    """Whether `text` starts with a prepositional phrase, a relative clause or a participle."""
    first = text.lstrip().partition(" ")[0].lower()
    return first in _OPENERS or (first not in cues.LINKS and words.tag(first) in ("VBN", "VBG"))


def trailing(text: str, end: int) -> str:
    """The modifier that follows the noun, up to the end of its clause or the sentence's verb."""
    rest = _CLAUSE_END.split(text[end : end + WINDOW], maxsplit=1)[0].strip()
    if not opens_differentia(rest):
        return ""
    tokens = rest.split()
    for at, token in enumerate(tokens):
        if token in grammar.RELATIVES:
            break
        if at and (
            words.tag(token) in ("VBZ", "VBP", "MD") or token in cues.LINKS or token in cues.INTRODUCERS - {"this"}
        ):
            return " ".join(tokens[:at])
    return rest


def differentia(found: Phrase, after: str) -> str:
    """What narrows the type: its modifiers on both sides, without counts."""
    return " ".join([word for word in found.modifiers if words.tag(word.lower()) != "CD"] + ([after] if after else []))


def introduces(found: Phrase, text: str) -> bool:
    """Whether "list of" or "following" announces a collection, as "Ask the long list of companies who…" does not."""
    rest, *later = SENTENCE_END.split(text[found.end :], maxsplit=1)
    if rest.rstrip().endswith(":"):
        return True
    if found.is_following:
        is_verb = found.preceding[-1] == cues.FOLLOWING and found.preceding[-2:-1] not in ([], [grammar.ARTICLE])
        return not is_verb and not _PERIOD.search(text, max(0, found.end - 20), found.end)
    preceding = found.governors[:-2]
    while (
        preceding
        and preceding[-1] not in cues.PRESENTING_VERBS
        and (preceding[-1] in grammar.DETERMINERS or _is_modifier(preceding[-1]))
    ):
        preceding = preceding[:-1]
    if preceding[-1:] == [cues.FOLLOWING] or (preceding and preceding[-1] in cues.PRESENTING_VERBS):
        return not cues.INTRODUCERS.isdisjoint(found.preceding)
    # Otherwise the list must open the sentence, which points ahead or stands alone as a heading does.
    if len(preceding) < 2 and _POINTS_AHEAD.search(rest):
        return True
    is_alone = not any(word.isalpha() and word not in cues.STOP_WORDS for word in preceding) and not found.refers
    return is_alone and (not later or ":" in rest)


def is_label(found: Phrase, text: str) -> bool:
    """Whether the whole line is this phrase, as in a heading."""
    preceding = [word for word in found.preceding if word.isalpha() and word not in cues.STOP_WORDS]
    rest = text[found.end :].strip()
    return (
        len(text) <= MAX_LABEL
        and found.is_head
        and (not _undetermined(preceding) or found.shared or found.governors[-1:] == [grammar.OF])
        and (not rest or rest[0] in "([:,-–—|" or opens_differentia(rest))
    )
