"""What is asked: a type, taken apart into its head noun and what narrows it, or some examples."""

import re
from typing import Final

from msgspec import Struct

from gleanery.errors import UsageError
from gleanery.results import MIN_CONFIDENCE, Method
from gleanery.text import words
from gleanery.text.fold import fold
from gleanery.text.languages import cues, grammar
from gleanery.text.languages.presets import PAPER_TYPES

STEM: Final = 5
"""Modifiers agree if they share this many first letters, as "Vietnam" and "Vietnamese" do."""

_JOINERS: Final = grammar.PREPOSITIONS | grammar.RELATIVES


class Question(Struct, frozen=True):
    """The arguments of `gleanery names`."""

    type: str | None = None
    like: tuple[str, ...] = ()
    method: Method = "default"
    min_confidence: float = MIN_CONFIDENCE
    preset: bool = False
    """Ask for the paper's 34 types at once."""


class Target(Struct, frozen=True, cache_hash=True):
    """One type to look for. With examples alone, every field is empty."""

    phrase: str = ""
    """The whole type, in the plural."""
    singular: str = ""
    plural: str = ""
    modifiers: tuple[str, ...] = ()
    """The other words that a cue must have, folded."""
    narrow: bool = False
    """Whether it is a subset such as "rivers of Peru". Expansion is then off, as it would add other rivers."""
    paper_class: str = ""
    """Its class in the paper's preset."""

    def fits(self, context: str) -> bool:
        """Whether the words around a cue have all the modifiers."""
        if not self.modifiers:
            return True
        folded = fold(context)
        if words.has_han(self.plural):
            return all(modifier in folded for modifier in self.modifiers)
        return all(any(_agree(modifier, word) for word in folded.split()) for modifier in self.modifiers)


def _agree(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return one == other or (len(short) >= STEM and long.startswith(short[: max(STEM, len(short) - 1)]))


def targets(question: Question) -> list[Target]:
    """The types that the question asks for."""
    if question.preset:
        if question.type or question.like:
            raise UsageError("the preset has its own types: give it no type and no --like")
        return [target(phrase, paper_class) for paper_class, phrases in PAPER_TYPES.items() for phrase in phrases]
    for text in (*question.like, *([] if question.type is None else [question.type])):
        if not fold(text):
            raise UsageError(f"a type or an example needs a letter or a digit, and {text!r} has none")
    if question.like and question.method == "paper":
        raise UsageError("the paper's method takes no examples: leave out --like or --method paper")
    if not (question.type or question.like):
        raise UsageError('give a type, such as "rivers", or some examples with --like')
    return [target(question.type) if question.type else Target()]


def target(phrase: str, paper_class: str = "") -> Target:
    """The analysis of a type such as "river", "film directors" or "universities in Vietnam"."""
    if words.has_han(phrase):
        owner, _, head = phrase.strip().rpartition(cues.ZH_OF)
        head = head or phrase.strip()
        return Target(phrase.strip(), head, head, tuple(fold(owner).split()), bool(owner))
    tokens = re.findall(r"\w(?:\S*[\w+#])?", phrase)
    end = next((at for at, token in enumerate(tokens) if at and _opens_differentia(tokens[at - 1], token)), len(tokens))
    singular, plural = words.forms(tokens[end - 1].lower())
    before, after = tokens[: end - 1], tokens[end:]
    modifiers = [word for word in fold(" ".join(before + after)).split() if word not in _JOINERS | grammar.DETERMINERS]
    narrow = bool(after) or any(words.tag(word) == "JJ" and word[0].isupper() for word in before)
    head = tokens[end - 1] if tokens[end - 1].lower() == plural else plural
    return Target(" ".join((*before, head, *after)), singular, plural, tuple(modifiers), narrow, paper_class)


def _opens_differentia(previous: str, token: str) -> bool:
    return token.lower() in _JOINERS or (words.tag(previous.lower()) == "NNS" and words.tag(token).startswith("VB"))
