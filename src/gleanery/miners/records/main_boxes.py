"""Which boxes hold a page's own facts: those with 0.7 of a query's labels, and those that belong to them."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from statistics import fmean, median
from typing import Final

from gleanery.miners.records import record_names
from gleanery.miners.records.box_groups import runs, values_of
from gleanery.miners.records.candidates import MIN_PAGES, NEAR, RECURRING, Candidate, Group
from gleanery.miners.records.model import QUERY_SIZE, Model, attributes_in, least_core, least_labels
from gleanery.page.boxes import COLON
from gleanery.page.pairs import Box, loose_key
from gleanery.page.view import Page, holder
from gleanery.scores import Features, score
from gleanery.templates.selectors import ANY_HEADING, step_of
from gleanery.text.keys import exact_key
from gleanery.text.vocabularies import LABEL_TAGS

KNOWN_SHARE: Final = 0.5
"""Without enough of the user's labels, more than this share of a box's must be known; the user's count twice.

The boxes of albums, books and people share up to four labels in ten with those of films.
"""
FAMILIAR: Final = 0.8
"""The share of a site's pages with a known value. Neighbouring kinds share some, as films and games do genres."""


def by_labels(groups: Sequence[Group], model: Model, core: Mapping[str, Hashable]) -> tuple[list[Group], list[Page]]:
    """The groups that hold the query's labels on most pages, and those pages.

    `core` has the labels that the site is known to use for the wanted kind.
    """
    boxes: dict[Page, list[Candidate]] = {}
    home: dict[int, Group] = {}
    for group in groups:
        # A menu may have the labels too, but with the same neighbours on every page.
        if model.paper or len(group.pages) < MIN_PAGES or group.variety >= 1 / QUERY_SIZE:
            for member in group.members:
                boxes.setdefault(member.page, []).append(member)
                home[id(member)] = group
    is_alike = model.counts_values and not core and any(_has_familiar_values(group, model) for group in groups)
    chosen = {page: [home[id(one)] for one in _region(page, own, model, core, is_alike)] for page, own in boxes.items()}
    firsts = Counter(own[0] for own in chosen.values() if own)
    if not firsts:
        return [], []
    # A second template is learned in a later round, from the pages that are still unread.
    [(first, _)] = firsts.most_common(1)
    pages = [page for page, own in chosen.items() if first in own]
    counts = Counter(group for page in pages for group in dict.fromkeys(chosen[page]) if group is not first)
    return [first, *(group for group, count in counts.items() if count >= RECURRING * len(pages))], pages


def worded_values(one: Candidate, model: Model) -> list[tuple[int, str]]:
    """The user's attributes with the key of each member that a box gives. Things of any kind share numbers."""
    members = ((model.seeds[pair.key], text) for pair in one.filled if pair.key in model.seeds for text in pair.members)
    return [(attribute, exact_key(text)) for attribute, text in members if not any(map(str.isdigit, text))]


def _has_familiar_values(group: Group, model: Model) -> bool:
    """Whether nearly every page has a value that other sites give for the same attribute, and not always the same."""
    known = [model.values.intersection(worded_values(own[0], model)) for own in group.pages.values()]
    return len(frozenset[object]().union(*known)) >= MIN_PAGES <= len(known) and fmean(map(bool, known)) >= FAMILIAR


def _region(
    page: Page, boxes: list[Candidate], model: Model, core: Mapping[str, Hashable], is_alike: bool
) -> list[Candidate]:
    least = max(1, model.least - (is_alike or names_the_type(page, model.type)))
    if found := _holding(boxes, model.seeds, least):
        return found
    kinds: dict[str, Hashable] = {**{key: key for key in model.learned}, **model.seeds}
    familiar = [one for one in boxes if model.paper or _is_familiar(one.box, model)] if model.learned else []
    found = _holding(familiar, kinds, least_labels(QUERY_SIZE))
    stated = {kind for one in found for kind in attributes_in(one.box, core)}
    return found if model.paper or len(stated) >= least_core(len(set(core.values()))) else []


def _holding(boxes: list[Candidate], kinds: Mapping[str, Hashable], least: int) -> list[Candidate]:
    """A box, and others that go with it, that have values for `least` of the `kinds`. It maps keys to attributes."""
    having = [(stated, one) for one in boxes if (stated := attributes_in(one.box, kinds))]
    # A page's own facts come before its tables of statistics, however many of the labels those have.
    having.sort(key=lambda x: (-min(len(x[0]), least), _is_a_table(x[1].box), -len(x[0]), -len(x[1].box.keys)))
    found: list[Candidate] = []
    seen: set[Hashable] = set()
    for stated, one in having:
        goes = any(one.distance(other) <= NEAR or _are_twins(one.box, other.box) for other in found)
        if not found or (goes and stated - seen and _adds(one, found) and len(seen) < least):
            found.append(one)
            seen |= stated
    return found if len(seen) >= least else []


def _adds(one: Candidate, found: list[Candidate]) -> bool:
    is_listed = any(_is_a_table(other.box) for other in (one, *found))
    return not is_listed and not any(map(one.overlaps, found))


def _is_a_table(box: Box) -> bool:
    return box.layout == "header" and sum(pair.opens for pair in box.pairs) > 1


def _are_twins(one: Box, other: Box) -> bool:
    """Whether two boxes are marked up alike. Tables all are, so that says nothing of them."""
    return one.layout == "text" and (one.mark, _markup(one)) == (other.mark, _markup(other))


def _markup(box: Box) -> tuple[str, str]:
    return step_of(box.element).partition(".")[0], step_of(holder(holder(box.pairs[0].label).parent or box.element))


def _is_familiar(box: Box, model: Model) -> bool:
    keys = box.keys
    return len(keys & model.learned) + len(keys & model.seeds.keys()) > KNOWN_SHARE * len(keys)


def names_the_type(page: Page, type: str | None) -> bool:
    """Whether the page's title, a heading or its embedded data names the type. That is worth one label."""
    if not type:
        return False
    words = [element.text for element in page.root.select(f"title, caption, {ANY_HEADING}")]
    words += [item.attr("class") or "" for item in page.embedded.select("[role=item]")]
    return any(loose_key(type) in "".join(map(loose_key, text.split())) for text in words)


def further(groups: Sequence[Group], main: Sequence[Group], pages: Sequence[Page], model: Model) -> Iterator[Group]:
    """The other groups that state facts of the same thing."""
    taken = {page: [one for group in main for one in group.pages.get(page, ())] for page in pages}
    if median(len(list(runs(one.box.pairs))) for own in taken.values() for one in own) > 1:
        return
    least = max(min(2, len(pages)), RECURRING / 2 * len(pages))
    others = [group for group in groups if group not in main and len(taken.keys() & group.pages.keys()) >= least]
    scores = {group: _score(group, taken, model) for group in others}
    for group in sorted(others, key=lambda group: -scores[group]):
        own = [one for one in group.members if one.page in taken]
        if scores[group] > 0 and 2 * sum(any(map(one.overlaps, taken[one.page])) for one in own) < len(own):
            yield group
            for one in own:
                taken[one.page].append(one)


def _score(group: Group, main: Mapping[Page, list[Candidate]], model: Model) -> float:
    """Above 0 if a group belongs to the records in `main`."""
    own = [(found, main[page]) for page, found in group.pages.items() if main.get(page)]
    features = _features(group, own, len(main), model)
    # These take longest and can only count against a group, so one that has failed is spared them.
    if score("further box", features) > 0:
        titles = {_own_title(found[0]) for found, _ in own} - {""}
        features["contradicts the main box"] = fmean(_contradicts(found[0], others) for found, others in own)
        features["has its own title"] = 2 * len(titles) > len(own) > 1
    return score("further box", features)


def _features(
    group: Group, own: Sequence[tuple[list[Candidate], list[Candidate]]], pages: int, model: Model
) -> Features:
    """`own` has the group's boxes and the record's, for each of the `pages` that has both."""
    firsts = [(found[0], others) for found, others in own]
    pairs = [pair for one, _ in firsts for pair in one.filled]
    usual = {key for key, texts in group.values.items() if len(texts) > 1}
    distance = median(min(map(one.distance, others)) for one, others in firsts)
    return {
        "values vary": group.variety if pages > 1 else 0,
        "labels recur": fmean(pair.key in usual for pair in pairs),
        "on every page": len(own) / pages,
        "near": max(0, 1 - (distance / NEAR) ** 2),
        "marked up like the main box": fmean(any(_are_twins(one.box, x.box) for x in others) for one, others in firsts),
        "labels are set off": fmean(is_set_off(one) for one, _ in firsts),
        "adds a label of the query": fmean(_adds_an_attribute(one, others, model) for one, others in firsts),
        "has known labels": fmean(pair.key in model.keys for pair in pairs),
        "one pair": fmean(len(one.filled) == 1 for one, _ in firsts),
        "long values": fmean(sum(map(len, pair.members)) > NEAR for pair in pairs),
        "one value for all labels": fmean(
            len({p.members[0] for p in one.filled}) == 1 < len(one.filled) for one, _ in firsts
        ),
        "labels have numbers": fmean(any(map(str.isdigit, pair.path[0])) for pair in pairs),
        "labels are links": fmean(one.box.mark != COLON and _is_linked(one) for one, _ in firsts),
        "repeats on a page": fmean(len(found) > 1 or len(list(runs(found[0].box.pairs))) > 1 for found, _ in own),
    }


def is_set_off(one: Candidate) -> float:
    """How far a reader would take the labels for labels, without knowing their words."""
    if one.box.layout != "text" or one.box.mark == COLON:
        return 1
    label = holder(one.box.pairs[0].label)
    return 0.75 if label.tag in LABEL_TAGS or holder(label.parent or label).tag in LABEL_TAGS else 0


def _adds_an_attribute(one: Candidate, others: list[Candidate], model: Model) -> bool:
    stated = {kind for other in others for kind in attributes_in(other.box, model.seeds)}
    return not attributes_in(one.box, model.seeds) <= stated


def _is_linked(one: Candidate) -> bool:
    return all(holder(pair.label).closest("a, button, form") is not None for pair in one.filled)


def _contradicts(one: Candidate, others: list[Candidate]) -> bool:
    said = values_of([pair for other in others for pair in other.box.pairs])
    return any(said.get(path, value) != value for path, value in values_of(one.box.pairs).items())


def _own_title(one: Candidate) -> str:
    """The bold line that a box starts with."""
    source, name = record_names.lead(one.page, one.box.pairs)
    return name if source == record_names.LEAD and " ".join(one.box.element.text.split()).startswith(name) else ""
