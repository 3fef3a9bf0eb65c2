"""Public vocabularies of markup: HTML, ARIA, schema.org, and the utility classes that CSS frameworks share."""

import re
from typing import Final

BLOCK_TAGS: Final = frozenset(
    """address article aside blockquote body button caption center dd details dialog dir div dl dt embedded-data
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li main menu nav ol
    optgroup option p pre section select summary table tbody td tfoot th thead title tr ul""".split()  # noqa: SIM905
)
UNSEEN_TAGS: Final = frozenset(
    "script style noscript template svg iframe noembed noframes textarea datalist annotation rt rp".split()  # noqa: SIM905
)
"""Elements whose text is no part of the page's text."""
HEADINGS: Final = ("h1", "h2", "h3", "h4", "h5", "h6")
LABEL_TAGS: Final = frozenset(("th", "dt", "label", "b", "strong", "caption", "legend", "summary", *HEADINGS[1:]))
MENUS: Final = (
    "nav, select, body > footer, body > header, [role=navigation], [role=menu], [role=menubar], [role=contentinfo]"
)
NAMING_ATTRIBUTES: Final = (
    *("itemprop", "itemtype", "property", "name", "rel", "role", "headers", "slot"),
    *("data-testid", "data-test", "data-test-id", "data-qa", "data-cy", "data-label", "data-title", "data-th"),
)
"""Attributes that, like a class, say what an element is."""

HIDING_CLASS: Final = re.compile(
    r"hidden|is-hidden|d-none|sr-only|visually-?hidden|screen-reader-text|modal|tooltip-content"
    r"|d-(?:sm|md|lg|xl)-none|(?:sm|md|lg|xl):hidden|hidden-lg|visible-xs[\w-]*|material-(?:icons|symbols)[\w-]*"
)
"""Classes of what a sighted reader with a wide screen does not see as text."""
SHOWING_CLASS: Final = re.compile(
    r"(?:(?:sm|md|lg|xl):|d-(?:sm|md|lg|xl)-)(?:block|flex|grid|inline|table|not-sr)[\w-]*"
)
"""`hidden md:block` is hidden on a phone only."""
STRIKING_CLASS: Final = re.compile(
    r"strike|struck|line-?through|crossed|compare[-_]?at|(?<![a-z])(?:old|was)[-_]?price|price[-_]*(?:old|was)\b",
    re.IGNORECASE,
)
LAZY_IMAGE: Final = re.compile(r"data-(?:[\w-]*src|original|lazy|image)")
"""Where lazy loaders keep an image's address while `src` holds a placeholder."""

GENERAL_TYPES: Final = frozenset(
    """OpenGraph WebSite WebPage ItemPage CollectionPage BreadcrumbList Breadcrumb ListItem ItemList SearchAction Thing
    Organization Person ImageObject VideoObject Article BlogPosting NewsArticle SiteNavigationElement WPHeader WPFooter
    WPSideBar CreativeWork Blog Comment AggregateRating Rating Review""".split()  # noqa: SIM905
)
"""Types of schema.org that pages on any subject have."""
LAYOUT_WORDS: Final = frozenset(
    """a b d g h i m p s u w x y js is has el ui col row sm md lg xl xs mb mt ml mr mx my px py pt pb pl pr ms me
    div span flex grid block inline left right center top bottom start end small large medium big bold normal font
    text txt color
    colour bg border container wrapper wrap inner outer box item items card content main module component element cell
    td tr li ul first last odd even active clearfix float hidden visible primary secondary muted nowrap truncate css sc
    value val data field line clamp full auto none gap space align justify size leading style styles default root list
    view views result results info meta body head header footer section column entry label link btn button
    absolute relative position pointer events hover noopener noreferrer nofollow object single black white light
    dark the of and""".split()  # noqa: SIM905
)
"""Words of class names that say how an element looks, or are too general to say what it holds."""
