"""From scored names to `Findings`: rows with evidence, patterns, queries and the summary."""

from collections import Counter
from itertools import starmap
from statistics import fmean
from typing import Final

from gleanery.miners.names import repairs
from gleanery.miners.names.candidates import CUES, PAPER_CUES, Collection
from gleanery.miners.names.scores import ScoredName
from gleanery.miners.names.type_search import TypeSearch
from gleanery.results import MIN_CONFIDENCE, Evidence, Findings, Pattern, Place, Query, Row, Value
from gleanery.spool import Spool
from gleanery.text import words
from gleanery.text.languages import cues

_PARSERS: Final = {
    "enumeration": "Names in running text",
    "list": "The items of lists",
    "table": "The columns of tables",
    "anchor": "The lists of linked pages",
    "page": "The subjects",
}
_MEGABYTE: Final = 1e6


def findings(searches: list[TypeSearch], has_pages: bool) -> Findings:
    """The answer to the question that these searches share."""
    question = searches[0].question
    accepted = [(scored, search) for search in searches for scored in search.accepted()]
    accepted.sort(key=lambda found: -found[0].confidence)
    rows = Spool(Row, starmap(_row, accepted)).items()
    summary = [line for search in searches for line in _summary(search)] if has_pages else ["The corpus has no pages."]
    if has_pages and (question.preset or question.method == "paper"):
        summary += _yield_figures(searches)
    linked = dict.fromkeys(anchor.url for search in searches for anchor in search.anchors.values())
    fetchable = [Query(url=url) for url in linked if url.startswith(("http://", "https://"))]
    if fetchable:
        summary.append(f"Linked lists that are not in the corpus: {len(fetchable):,}.")
    return Findings(
        columns=["name", "type", "class"] if question.preset else ["name"],
        rows=rows,
        summary=summary,
        patterns=[pattern for search in searches for pattern in _patterns(search)],
        growth=[sum(counts) for counts in zip(*(search.growth for search in searches), strict=True)],
        queries=[query for search in searches for query in _queries(search)] + fetchable,
    )


def _pattern_id(collection: Collection, search: TypeSearch) -> str:
    prefix = f"{search.target.phrase}: " if search.question.preset else ""
    return f"{prefix}{collection.trigger.cue}/{collection.parser}"


def _row(scored: ScoredName, search: TypeSearch) -> Row:
    more: dict[str, Value] = (
        {"type": search.target.phrase, "class": search.target.paper_class} if search.question.preset else {}
    )
    evidence: dict[str, Evidence] = {}
    # Of a page's mentions, the evidence is the most trusted one, unless another says more of the name.
    for collection, mention in scored.support:
        page, trigger = mention.page, collection.trigger
        if (earlier := evidence.get(page.id)) and (earlier.differentia or not trigger.differentia):
            continue
        label = trigger.text if trigger.cue in ("header", "label", "heading") else ""
        evidence[page.id] = Evidence(
            page.url,
            {"name": mention.name, **more},
            page.site,
            page.id,
            page.date,
            _pattern_id(collection, search),
            {"name": Place(mention.node, mention.path, mention.before, mention.after, label)},
            differentia=trigger.differentia,
        )
    return Row({"name": scored.name, **more}, scored.confidence, list(evidence.values()))


def _patterns(search: TypeSearch) -> list[Pattern]:
    """One for each kind of cue and list that gave evidence. It has a site if all its pages are of one."""
    used = {id(collection) for scored in search.accepted() for collection, _ in scored.support}
    kinds: dict[str, list[tuple[Collection, float]]] = {}
    for collection, trust in search.scores.trust:
        if id(collection) in used:
            kinds.setdefault(_pattern_id(collection, search), []).append((collection, trust))
    patterns = []
    for name, own in kinds.items():
        first, target = own[0][0], search.target
        pages = {mention.page for c, _ in own for mention in (c.mentions if c.parser == "page" else c.mentions[:1])}
        sites = {page.site for page in pages}
        cue = CUES[first.trigger.cue].words.format(plural=target.plural, singular=target.singular)
        patterns.append(
            Pattern(
                id=name,
                job="names",
                site=sites.pop() if len(sites) == 1 else "",
                words=f"{_PARSERS[first.parser]} {cue}.",
                confidence=round(fmean(trust for _, trust in own), 4),
                pages=len(pages),
                round=2 if first.trigger.cue == "overlap" or first.parser == "anchor" else 1,
                rule={"type": target.phrase, "cue": first.trigger.cue, "parser": first.parser},
            )
        )
    return sorted(patterns, key=lambda pattern: (pattern.round, -pattern.pages, pattern.id))


def _queries(search: TypeSearch) -> list[Query]:
    target, like = search.target, search.question.like
    forms = cues.ZH_QUERIES if words.has_han(target.phrase) else cues.QUERIES
    by_cue = [Query((form.format(target.phrase),)) for form in forms] if target.phrase else []
    by_examples = [Query(like)] if like else []
    return by_cue + by_examples if search.question.type else by_examples + by_cue


def _summary(search: TypeSearch) -> list[str]:
    question, scores, kept = search.question, search.scores, len(search.accepted())
    what = f'"{search.target.phrase}"' if search.target.phrase else "the examples"
    below = len(scores.names) - kept
    if kept:
        trusted = sum(trust >= MIN_CONFIDENCE for _, trust in scores.trust)
        lines = [f"Names for {what}: {kept:,}. Trusted lists and phrases: {trusted:,}. Names under the cut: {below:,}."]
    elif below:
        best = scores.names[0]
        lines = [
            f"No name for {what} reaches a confidence of {question.min_confidence}. Under it are {below:,}, the best"
            f' being "{best.name}" at {best.confidence:.2f}: lower --min-confidence to see them.'
        ]
    elif not search.target.phrase:
        lines = ["No list or enumeration holds the examples together."]
    elif search.lines:
        lines = [f'Pages have the word "{search.target.plural}", but nothing introduces names of {what}.']
    else:
        lines = [f'No page has the word "{search.target.plural}".']
    sure = (mention.name for scored in scores.names if scored.confidence == 1 for _, mention in scored.support)
    found = {repairs.identity(part, search.target) for name in sure for part in (name, name.split()[-1])}
    missing = [name for name in question.like if repairs.identity(name, search.target) not in found]
    if search.target.phrase and not (question.type or question.preset):
        lines.insert(0, f'Pages call the examples "{search.target.plural}".')
    return lines + [f'The example "{name}" is in no list that was read.' for name in missing]


def _yield_figures(searches: list[TypeSearch]) -> list[str]:
    """The paper's table 2, for each of its cues."""
    lines = [f"Cues that introduce nothing: {sum(search.rejected for search in searches):,}."]
    for cue in PAPER_CUES:
        own = [(at, c) for at, search in enumerate(searches) for c in search.cued if c.trigger.cue == cue]
        parsers = Counter(c.parser for _, c in own for _ in c.mentions)
        if not (total := parsers.total()):
            lines.append(f'"{cue}": no candidates.')
            continue
        distinct = len({(at, mention.name) for at, c in own for mention in c.mentions})
        size = max(1, sum(search.sizes[cue] for search in searches)) / _MEGABYTE
        listed = parsers["list"] + parsers["table"]
        ratio = f"{parsers['enumeration'] / listed:.2f}" if listed else "no lists"
        lines.append(
            f'"{cue}": {total:,} candidates (enumerations {parsers["enumeration"]:,}, lists {listed:,}, anchors'
            f" {parsers['anchor']:,}); productivity {total / size:,.1f} a MB; enumerations to lists {ratio};"
            f" redundancy {total / distinct:.2f}."
        )
    return lines
