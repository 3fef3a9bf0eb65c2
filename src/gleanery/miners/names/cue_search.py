"""The first pass over a shard: find the type's noun, and parse whatever each occurrence announces."""

import re
from collections.abc import Iterator
from typing import Final

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from gleanery.corpus.page import resolve
from gleanery.corpus.paths import Flag
from gleanery.corpus.shard import Shard
from gleanery.layout.lines import COLUMNS, Line
from gleanery.miners.names import chinese, initializers, layout_cues, sentence_cues, spans
from gleanery.miners.names.candidates import PAPER_CUES, Anchor, Collection, Trigger
from gleanery.miners.names.initializers import Phrase
from gleanery.miners.names.name_reader import NameReader
from gleanery.miners.names.question import Target
from gleanery.text import words
from gleanery.text.languages import cues, grammar

MAX_HEADER_WORDS: Final = 4
"""A longer line with the type in the singular is no column header."""

_CATEGORIES: Final = re.compile(cues.CATEGORY_LABELS)


class CueResults(Struct):
    """What the cues of one shard give for one type."""

    collections: list[Collection] = []
    anchors: list[Anchor] = []
    rejected: int = 0
    """Cues that introduce nothing."""
    sizes: dict[str, int] = {}
    """For each of the paper's cues, the bytes of the pages that have it."""
    lines: int = 0
    """Lines with the type's noun."""


def find_cues(targets: list[Target], paper: bool, shard: Shard) -> list[CueResults]:
    """The collections that cues announce, for each type."""
    nodes = shard.nodes(*COLUMNS)
    nouns = [_noun(target, paper) for target in targets]
    any_noun = "|".join(nouns)
    whole_word = rf"(?-u:\b)(?:{any_noun})" if any_noun.isascii() else any_noun
    nodes = nodes.with_columns(hit=pl.col("text").str.contains(whole_word))
    nodes = nodes.filter(pl.col("page").is_in(nodes["page"].filter(nodes["hit"]).unique().implode()))
    if nodes.is_empty():
        return [CueResults() for _ in targets]
    reader = NameReader(shard, nodes.drop("hit"), shard.pages(), paper=paper)
    lines = reader.layout.read(reader.layout.lines_of(nodes["hit"])[0])
    lines = [line for line in lines if not reader.layout.flags.item(line.number) & Flag.MENU]
    return [
        _CueSearch(reader, target).run(lines, re.compile(noun)) for target, noun in zip(targets, nouns, strict=True)
    ]


def _noun(target: Target, paper: bool) -> str:
    """A pattern of plain alternatives, which both regular expression engines search fastest."""
    forms = [target.plural] if paper else [target.plural, target.singular]
    cased = (case for form in forms for case in (form, form.capitalize(), form.upper(), form[:-1].upper() + form[-1]))
    return "|".join(map(re.escape, dict.fromkeys(cased)))


class _CueSearch:
    """The search for one type in one shard."""

    def __init__(self, reader: NameReader, target: Target) -> None:
        self.reader, self.target, self.found = reader, target, CueResults()
        self._links: list[tuple[Trigger, int, int]] = []
        self._cued: set[tuple[str, int]] = set()

    def run(self, lines: list[Line], noun: re.Pattern[str]) -> CueResults:
        is_chinese = words.has_han(self.target.plural)
        for line in lines:
            text = line.text
            for match in noun.finditer(text):
                start, end = match.span()
                if is_chinese:
                    found = self._chinese(line, start, end)
                elif text[start - 1 : start].isalnum() or text[end : end + 1].isalnum():
                    continue
                else:
                    found = self._english(line, start, end)
                self.found.lines += 1
                for collection in found:
                    self._keep(collection, line)
        self._resolve_links()
        sizes = dict(self.reader.page_table.select("page", "size").rows()) if self._cued else {}
        for cue, page in self._cued:
            self.found.sizes[cue] = self.found.sizes.get(cue, 0) + sizes[page]
        return self.found

    def _keep(self, collection: Collection, line: Line) -> None:
        if self._fits(collection.trigger, line):
            self.found.collections.append(collection)
        elif not (self.reader.paper or self.target.narrow) and len(collection.mentions) > 1:
            # "Languages such as" is no cue for programming languages, but its names may overlap theirs.
            self.found.collections.append(replace(collection, trigger=replace(collection.trigger, cue="overlap")))

    def _fits(self, trigger: Trigger, line: Line) -> bool:
        if self.reader.paper and trigger.cue not in PAPER_CUES:
            return False
        if trigger.cue in PAPER_CUES:
            self._cued.add((trigger.cue, self.reader.layout.page.item(line.number)))
        if self.target.fits(trigger.differentia):
            return True
        # A bare "Rivers" on a page about Peru is about the rivers of Peru.
        title = (
            trigger.cue in ("heading", "header", "label") and not trigger.differentia and self.reader.title(line.number)
        )
        return bool(title and self.target.fits(title.text))

    def _chinese(self, line: Line, start: int, end: int) -> Iterator[Collection]:
        if self.reader.lists.aside[line.number]:
            return
        hits = [hit for hit in chinese.around(line.text, start, end) if hit[1]]
        for trigger, names in hits:
            yield from self.reader.enumerated(trigger, line, names)
        if not hits and (label := chinese.label(line.text, start, end)):
            yield from self._announced(label, line, start, is_label=len(line.text) <= chinese.MAX_LABEL)

    def _english(self, line: Line, start: int, end: int) -> Iterator[Collection]:
        text, reader = line.text, self.reader
        noun = text[start:end].lower()
        if noun == self.target.plural:
            yield from self._plural(line, start, end)
        if reader.paper or reader.lists.aside[line.number]:
            return
        if text[start].isupper() and (name := sentence_cues.name_around(text, start, end)):
            first, last = name
            context = text[max(0, first - 30) : last + 30]
            yield from reader.enumerated(Trigger("named", context), line, [name])
        if noun != self.target.singular:
            return
        if text[start].islower():
            for trigger, names in sentence_cues.around_singular(text, start, end):
                yield from reader.enumerated(trigger, line, names)
        if text.count(" ") < MAX_HEADER_WORDS and reader.layout.cell[line.number] >= 0 and noun != self.target.plural:
            found = initializers.phrase(text, start, end)
            if (
                initializers.is_label(found, text)
                and not _is_name(found, text[start:end])
                and not initializers.trailing(text, end)
            ):
                shared = "/" in text or any(f" {word} " in text for word in grammar.COORDINATORS)
                trigger = Trigger("label", text, initializers.differentia(found, ""), shared)
                yield from layout_cues.announced_by(reader, trigger, line, plural=False)

    def _plural(self, line: Line, start: int, end: int) -> Iterator[Collection]:
        text, reader = line.text, self.reader
        if _CATEGORIES.match(text):
            yield from self._category(line, start, end)
            return
        found = initializers.phrase(text, start, end)
        announces = found.is_listed or found.is_following
        is_name = _is_name(found, text[start:end]) and not announces
        if not reader.lists.aside[line.number]:
            hit = None if is_name else sentence_cues.after_plural(text, start, found, paper=reader.paper)
            if not (hit or reader.paper) and (not is_name or found.preceding[-1:] == [grammar.AND]):
                hit = sentence_cues.around_plural(text, start, end, found)
            if hit and hit[1]:
                yield from reader.enumerated(hit[0], line, hit[1])
                return
        in_link = found.is_listed and self._is_anchor(line, start)
        if announces and not in_link and not initializers.introduces(found, text):
            self.found.rejected += 1
            return
        is_label = initializers.is_label(found, text)
        rest = text[found.end :]
        opens_list = rest.endswith(":") and found.is_head and len(rest) < initializers.WINDOW and ". " not in rest
        if announces or (not is_name and (is_label or opens_list)):
            cue = "list of" if found.is_listed else "following" if announces else "label" if is_label else "colon"
            narrowing = initializers.differentia(found, initializers.trailing(text, found.end))
            # A capitalised phrase such as "Twin Cities" may be a name, and not a heading over cities.
            may_be_name = not announces and text[start].isupper() and bool(found.modifiers)
            wording = text[max(0, start - initializers.WINDOW) : end + initializers.WINDOW]
            trigger = Trigger(cue, wording, narrowing, found.shared or may_be_name)
            yield from self._announced(trigger, line, start, is_label=is_label)

    def _announced(self, trigger: Trigger, line: Line, start: int, *, is_label: bool) -> list[Collection]:
        """The lists that a cue announces on its own page. A cue in a link is kept for `expansion` to follow."""
        reader, node = self.reader, line.node_at(start)
        if trigger.cue == "list of" and self._is_anchor(line, start):
            if self._fits(trigger, line):
                self._links.append(
                    (trigger, reader.layout.page.item(line.number), reader.layout.node_number.item(node))
                )
            return []
        if reader.lists.aside[line.number] or (reader.paper and trigger.cue not in PAPER_CUES):
            return []
        if is_label and not reader.paper:
            return layout_cues.announced_by(reader, trigger, line, plural=True)
        return layout_cues.next_list(reader, trigger, line.number)

    def _is_anchor(self, line: Line, start: int) -> bool:
        """Whether the cue is a link. A link on the noun alone does not count: it leads to a definition."""
        node = line.node_at(start)
        if self.reader.layout.node_flags.item(node) & (Flag.LINK | Flag.HEADING) != Flag.LINK:
            return False
        first, last = line.piece_at(start)
        return last - first > len(self.target.plural)

    def _category(self, line: Line, start: int, end: int) -> list[Collection]:
        """The page's subject, if one of the categories that it is filed under is the type."""
        first, last = line.piece_at(start)
        text = line.text[first:last]
        found = initializers.phrase(text, start - first, end - first)
        if not initializers.is_label(found, text) or _is_name(found, line.text[start:end]):
            return []
        title = self.reader.title(line.number)
        subject = title and next(iter(spans.parts(title.text[: spans.MAX_ITEM])), None)
        if not (title and subject):
            return []
        narrowing = initializers.differentia(found, initializers.trailing(text, found.end))
        trigger = Trigger("category", text, narrowing, found.shared)
        return [replace(c, parser="page") for c in self.reader.enumerated(trigger, title, [subject])]

    def _resolve_links(self) -> None:
        if not self._links:
            return
        wanted = pl.DataFrame([link[1:] for link in self._links], {"page": pl.UInt32, "node": pl.UInt32}, orient="row")
        links = wanted.join(
            self.reader.shard.nodes("node", "link", pages=set(wanted["page"])), ["page", "node"], maintain_order="left"
        ).join(self.reader.page_table.select("page", "base"), "page", maintain_order="left")
        for (trigger, _, _), (link, base) in zip(self._links, links.select("link", "base").rows(), strict=True):
            if link and not link.startswith("#"):
                self.found.anchors.append(Anchor(trigger, resolve(base, link).partition("#")[0]))


def _is_name(found: Phrase, noun: str) -> bool:
    """Whether a capitalised noun ends a name, as in "Marshall Islands" and not in "Largest Islands"."""
    if not (noun[0].isupper() and found.modifiers):
        return False
    last = found.modifiers[-1]
    return last[0].isupper() and not (
        words.is_common(last) and words.tag(last.lower()) in ("JJ", "JJS", "NN", "VBN") and not found.preceding
    )
