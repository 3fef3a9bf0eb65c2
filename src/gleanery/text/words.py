"""English words: their parts of speech, their plurals, and which are common words and no names."""

import re
from functools import cache
from importlib.metadata import distribution
from typing import Final

from gleanery.errors import GleaneryError
from gleanery.text.languages.grammar import PLURAL_ENDINGS, SUFFIX_TAGS

HAN: Final = "\u3400-\u9fff"
"""The Chinese characters, for a character class."""
_HAN: Final = re.compile(f"[{HAN}]")


def has_han(text: str) -> bool:
    """Whether `text` has a Chinese character."""
    return bool(_HAN.search(text))


@cache
def _lexicon() -> dict[str, str]:
    """Each word's most frequent tag in Brill's lexicon, which `hatch_build.py` puts in the installed package."""
    text = distribution("gleanery").read_text("extra_metadata/english-lexicon.tsv")
    if text is None:
        raise GleaneryError("this installation has no English lexicon. Reinstall gleanery: in a clone, run `uv sync`")
    return {word: tag for word, _, tag in (line.partition("\t") for line in text.splitlines()) if tag}


def tag(word: str) -> str:
    """The word's most frequent Penn Treebank tag, which is the first stage of Brill's tagger."""
    if known := _lexicon().get(word):
        return known
    if word[:1].isdigit():
        return "CD"
    if word[:1].isupper():
        return "NNP"
    return "JJ" if "-" in word else next((guess for suffix, guess in SUFFIX_TAGS if word.endswith(suffix)), "NN")


def is_common(word: str) -> bool:
    """Whether the word, in lower case, is in the lexicon as something other than a name."""
    return not _lexicon().get(word.lower(), "NNP").startswith("NNP")


def is_proper(word: str) -> bool:
    """Whether the lexicon has the word, as it is written, as a name."""
    return _lexicon().get(word, "").startswith("NNP")


def forms(noun: str) -> tuple[str, str]:
    """The singular and the plural of a lower-case noun that is in either."""
    singulars = [noun.removesuffix(many) + one for one, many in PLURAL_ENDINGS if noun.endswith(many)]
    known = [singular for singular in singulars if _lexicon().get(singular) == "NN"]
    if singulars and not noun.endswith(("ss", "us", "is")) and (noun.endswith("s") or tag(noun) == "NNS"):
        # The shortest change that gives a known noun: "bases" is of "base", and "cities" of "city".
        return (known[-1] if known and noun not in singulars else singulars[0]), noun
    plurals = [noun.removesuffix(one) + many for one, many in PLURAL_ENDINGS if noun.endswith(one)]
    return noun, next((plural for plural in plurals if plural in _lexicon()), plurals[0])
