"""The phrases that announce a collection of names, in English and Chinese. Strings are regular expressions."""

from typing import Final

QUERIES: Final = ("list of {}", "following {}", "{} such as", "such {} as")
"""The four cues of Jacquemin & Bush (2000), as phrases to search for."""

LINKS: Final = {
    "such as": r",? \(?such as:?",
    "including": r"(?:,| ?[—–])? \(?(?:including|especially|(?:most )?notably|particularly|namely|among them"
    r"|for example,?|for instance,?|e\.g\.?,?):?",
    "like": r",? \(?like",
    "include": r" (?:also )?(?:includes?|included):?",
    "are": r",? (?:are|were|being):?",
    "colon": r" ?(?::|—| [-–])",
}
"""What stands between a type's plural, with its modifiers, and an enumeration. After Hearst (1992)."""
SUBJECT_LINKS: Final = ("include", "are", "colon")
"""Those that speak of the head of the whole phrase: "the capitals of these countries are" names no country."""
SUCH: Final = "such"
AS: Final = " as"
AND_OTHER: Final = r",? (?:and|or|among) (?:(?:many|several|some|various|most) )?other $"
IS_A: Final = r" (?:is|was) (?:an?|the) "
FOLLOWING: Final = "following"
SEE: Final = "see"

STRUCTURE_NOUNS: Final = ("list", "listing", "table", "index", "directory", "ranking", "selection")
PARTITIVES: Final = (*STRUCTURE_NOUNS, *("some", "many", "examples", "names", "name", "few", "most", "several", "all"))
"""Words before "of" that leave the noun after it as the head of the phrase."""
INTRODUCERS: Final = frozenset(("this", "here", "below", "following", "follows", "attached", "next"))
"""Words that point at a collection which is near."""
PRESENTING_VERBS: Final = frozenset(
    ("is", "are", "s", "follows", "contains", "provides", "gives", "shows", "presents", "includes", "lists", "find")
)
POINTS_AHEAD: Final = r"\b(?:follows?|following|below|includes?)\b"
PERIODS: Final = r"\b(?:seconds|minutes|hours|days|nights|weeks|months|years|decades|centuries|seasons)$"
"""After "the following", these mean "later"."""
ORDERING: Final = r" (?:(?:ordered|sorted|ranked|grouped|categori[sz]ed|listed) by|in (?:\w+ )?order)\b"
"""What starts to describe a list's order, and no longer its members."""
VAGUE_PLURALS: Final = frozenset(
    ("examples", "others", "ones", "names", "things", "items", "members", "parts", "cases", "types", "kinds", "words")
)
"""They introduce enumerations of anything, and so are no type."""

SECTION_WORDS: Final = ("Chapter", "Section", "Part", "Appendix")
"""Before the number of an entry in a table of contents."""
NAME_HEADERS: Final = ("name", "names", "english name", "common name", "title", "名称", "名字", "姓名")
"""Folded. The header of a column that names what its table is about."""
CATEGORY_LABELS: Final = r"(?:Categor(?:y|ies)|Filed under|分类|分類) ?[:：]"
ASIDES: Final = (
    *("see also", "references", "external links", "external link", "further reading", "notes", "footnotes"),
    *("sources", "bibliography", "notes and references", "related pages", "related articles", "related links"),
    *("contents", "navigation", "menu", "参见", "參見", "参考文献", "参考资料", "外部链接", "相关条目"),
)
"""Lower-case. The headings of sections that point away from the page's subject."""
MENU_WORDS: Final = r"(?i)[.#_-](?:nav|navbar|navigation|menu|sidebar|footer|breadcrumbs?|toc)(?:$|[.#>_-])"
"""What pages commonly call the elements that hold their menus."""
STOP_WORDS: Final = frozenset(
    (
        *("next", "previous", "top", "web", "click", "home", "back", "here", "page", "contact", "about", "login"),
        *("search", "edit", "more", "total", "totals", "other", "others", "unknown", "none", "various", "list"),
        *("lists", "see", "note", "notes", "source", "tba", "tbd", "n a", "etc", "yes", "no", "name", "all"),
        *("首页", "更多", "其他", "合计", "总计", "返回"),
    )
)
"""Folded. The words of controls and of empty cells."""
LEADING_STOPS: Final = frozenset(("list", "lists", "click", "see", "other", "total", "category", "main"))
"""Folded. No name starts with these."""

ZH_QUERIES: Final = ("{}列表", "以下{}", "{}例如", "{}包括")
ZH_LINK: Final = (
    r"[，,（(]?(?:主要|还|還)?(?:例如|比如|诸如|諸如|譬如|包括|分别是|分別是|如(?![果何今此下])|有|[:：])[:：，]?"
)
ZH_OPENERS: Final = r"例如|比如|诸如|諸如|譬如|包括|[如有是像在了]"
"""What may stand just before the first name of "A、B等"."""
ZH_ETCETERA: Final = "等"
ZH_COMMA: Final = "、"
ZH_AND: Final = r"以及|(?<![共呼])和|[与與或]|(?<!埃)及"
ZH_OF: Final = "的"
ZH_LIST: Final = "列表|一览表?|一覽表?|名单|名單|名录|名称|名"
ZH_FOLLOWING: Final = "以下|下列|如下"
