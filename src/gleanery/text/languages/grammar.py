"""The closed word classes and the plurals of English, and the small words that stand inside names."""

from typing import Final


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PLURAL_ENDINGS: Final = (
    ("person", "people"),
    ("woman", "women"),
    ("man", "men"),
    ("child", "children"),
    ("mouse", "mice"),
    ("goose", "geese"),
    ("tooth", "teeth"),
    ("genus", "genera"),
    ("fungus", "fungi"),
    ("cactus", "cacti"),
    ("bacterium", "bacteria"),
    ("phenomenon", "phenomena"),
    ("species", "species"),
    ("series", "series"),
    ("craft", "craft"),
    ("ware", "ware"),
    ("sheep", "sheep"),
    ("deer", "deer"),
    ("fish", "fish"),
    ("ife", "ives"),
    ("lf", "lves"),
    ("eaf", "eaves"),
    ("sis", "ses"),
    ("o", "oes"),
    *((f"{vowel}y", f"{vowel}ys") for vowel in "aeou"),
    ("y", "ies"),
    *((hiss, f"{hiss}es") for hiss in ("s", "x", "z", "ch", "sh")),
    ("", "s"),
)
"""Singular and plural endings, the most particular first."""

SUFFIX_TAGS: Final = (
    ("ing", "VBG"),
    ("ed", "VBN"),
    ("ly", "RB"),
    *((suffix, "JJ") for suffix in ("ous", "ful", "ive", "able", "ic")),
    ("ss", "NN"),
    ("s", "NNS"),
)
"""The Penn Treebank tag of a word that the lexicon lacks."""

ARTICLE: Final = "the"
OF: Final = "of"
IN: Final = "in"
AND: Final = "and"
COORDINATORS: Final = ("and", "or", "as well as")
DETERMINERS: Final = _words("the a an this these those its their his her our some many several all other")
PREPOSITIONS: Final = _words(
    """of in on at from with by for to within near around along across throughout outside inside under over between
    among without into through during per"""
)
RELATIVES: Final = _words("who whose which that where whom")
FUNCTION_WORDS: Final = (
    DETERMINERS
    | PREPOSITIONS
    | RELATIVES
    | _words(
        """also and are been but can could each had has have here just more most much must not only should than
    them then there they very was were what when while will would you your"""
    )
)
"""Any English text has them, whatever it is about."""
PAST_PARTICIPLES: Final = _words("known spoken found held built born written grown made seen taught sold")

NAME_PARTICLES: Final = (
    *("of the", "of", "de la", "de los", "van der", "van den", "de", "del", "della", "di", "da", "do", "dos", "das"),
    *("du", "des", "la", "le", "van", "von", "der", "den", "bin", "ibn", "al", "el", "es", "y", "am", "upon", "sur"),
)
"""Lower-case words that join the capitalised words of one name, even in running text."""
ITEM_PARTICLES: Final = ("and the", "and", "at", "for", "in", "on", "the", "to", "a", "an", "et", "und", "für")
"""Those that do so only where the layout shows the name's ends."""
NAME_PREFIXES: Final = ("d'", "d’", "l'", "l’", "al-", "el-")
ABBREVIATIONS: Final = ("St", "Ste", "Ss", "Mt", "Ft", "Dr", "Mr", "Mrs", "Ms", "Prof", "Jr", "Sr")
POSSESSIVES: Final = ("'s", "’s")

TITLES: Final = _words(
    """mr mrs ms miss dr prof professor sir dame director president chairman senator governor mayor minister prime
    secretary judge captain colonel coach manager producer writer author actor actress singer composer editor chief
    executive former vice reverend rev ceo"""
)
"""Folded. What may stand before a person's name and is no part of it."""

SHORT_FORMS: Final = {"st": "saint", "ste": "sainte", "mt": "mount", "ft": "fort", "and": ""}
"""Folded. Words that one spelling of a name has and another writes out, or writes as a sign."""
