"""Which of the unread pages to learn from next."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from heapq import nsmallest
from typing import Final

from gleanery.corpus.families import families, usual_paths
from gleanery.corpus.shard import Shard
from gleanery.miners.records import other_sites, survey
from gleanery.miners.records.learner import Sample
from gleanery.miners.records.model import Model
from gleanery.miners.records.progress import Found, PageRef, Progress
from gleanery.miners.records.question import Question
from gleanery.miners.records.reader import NAME
from gleanery.miners.records.record_names import spellings
from gleanery.miners.records.rules import rule_of
from gleanery.page.pairs import loose_key
from gleanery.results import Pattern, Row, members

SAMPLE: Final = 16
"""Pages of a site that a rule is learned from. Twice as many gave the same rules on the measured sets."""
TRIES: Final = 2
"""Samples of a site that may teach nothing before it is left alone, until the model grows."""
BATCH: Final = SAMPLE**2 // 2
"""The work in one task, as half the square of each sample's pages: one full sample."""
TASKS: Final = 16
LARGEST_BATCH: Final = 32 * BATCH
"""With more tasks than that, each takes more samples, so that a shard is opened less often."""
NAMESAKES: Final = 5
"""Records of one name whose facts a page is compared with."""
ON_TOPIC: Final = 0.1
"""The share of a corpus's pages that must bear known names for a name alone to vouch for a lone page or embedded data.

Among pages on any subject, such pages taught menus and the metadata of news.
"""


class Sampler:
    """Remembers what was tried, so that no page is tried twice with the same knowledge."""

    def __init__(self, question: Question, progress: Progress) -> None:
        self._question = question
        self._progress = progress
        self._names = {key for name in question.names for key in spellings(name)}
        self._hits: dict[bool, tuple[Model, list[tuple[PageRef, survey.Hit]]]] = {}
        self._tried: dict[tuple[bool, PageRef], int] = {}
        self._tries: Counter[tuple[bool, str, int]] = Counter()
        self._subjects: dict[PageRef, tuple[str, ...]] | None = None
        self._joined: set[tuple[bool, tuple[PageRef, ...]]] = set()
        self._families: dict[str, str] | None = None
        self._sampled: set[tuple[str, str]] = set()

    def by_labels(self, model: Model, embedded: bool) -> list[Sample]:
        """For each site, pages with the model's labels: those with most, and others by chance."""
        learned = Counter(pattern.site for pattern in self._progress.patterns)
        # On a site that is known to use the user's labels, a page with none of them is about something else.
        seeded = {p.site for p in self._progress.patterns if _keys(p) & model.seeds.keys() and not model.paper}
        first = {pattern.site: pattern for pattern in reversed(self._progress.patterns)}
        sites = defaultdict(list)
        for page, hit in self._surveyed(model, embedded) if model.keys else ():
            if not hit.seeds and page.site in seeded:
                continue
            knows_more = self._tried.get((embedded, page), 0) < _knowledge(hit, model)
            if knows_more and page.number in self._progress.unread[page.shard]:
                sites[page.site].append((page, hit))
        samples = []
        for site, hits in sorted(sites.items()):
            state = (embedded, site, len(model.learned) + learned[site])
            self._tries[state] += 1
            if self._tries[state] <= TRIES:
                hits.sort(key=lambda found: (-found[1].seeds, -found[1].known, found[0].id))
                others = sorted(hits[SAMPLE // 2 :], key=lambda found: (found[1].seeds < model.least, found[0].id))
                sample = hits[: SAMPLE // 2] + others[: SAMPLE // 2]
                self._tried |= {(embedded, page): _knowledge(hit, model) for page, hit in sample}
                core = _core(first[site], model) if site in first else None
                samples.append(self._sample([page for page, _ in sample])._replace(core=core))
        return samples

    def by_things(self, rows: Sequence[Found], embedded: bool, lone: bool) -> list[Sample]:
        """For each site with no pattern, pages about things that are known.

        A site's only such page counts if there are facts to check it by, or with `lone`.
        """
        taught = {pattern.site for pattern in self._progress.patterns}
        if not (rows or self._names or self._question.about) or taught >= self._progress.sites.keys():
            return []
        named = {page: keys for page, keys in self._named(taught).items() if page.site not in taught}
        known: dict[str, list[Found]] = {key: [] for keys in named.values() for key in keys} if rows else {}
        for row in rows:
            for key in known.keys() & spellings(row.name):
                known[key].append(row)
        by_name = {page for page, keys in named.items() if not self._names.isdisjoint(keys)}
        if (lone or embedded) and len(by_name) < ON_TOPIC * self._progress.pages:
            by_name.clear()
        sites = defaultdict(list)
        for page, keys in named.items():
            same = [row for key in keys for row in known.get(key, ())[:NAMESAKES]]
            given = spellings(self._question.about.get(page.id, ""))
            if same or not given.isdisjoint(keys) or page in by_name or page.id in self._question.described:
                sites[page.site].append((page, same))
        samples = []
        for _, found in sorted(sites.items()):
            sample = sorted(found, key=lambda item: (item[0].id not in self._question.typed, item[0].id))[:SAMPLE]
            pages = tuple(page for page, _ in sample)
            described = [self._question.described[page.id] for page in pages if page.id in self._question.described]
            if (len(sample) > 1 or lone or sample[0][1] or described) and (embedded, pages) not in self._joined:
                self._joined.add((embedded, pages))
                facts = {page.id: _facts(self._progress.rows(same) if same else ()) for page, same in sample}
                samples.append(self._sample(pages)._replace(facts=facts, confidence=max(described, default=1)))
        return samples

    def by_family(self) -> list[Sample]:
        """For each site with no pattern, some pages, if a site that is built alike has one."""
        progress = self._progress
        taught = {pattern.site: rule_of(pattern).parts[0] for pattern in reversed(progress.patterns)}
        # Only a class shows that two boxes are the same box of one template.
        parts = {site: part for site, part in sorted(taught.items()) if part.layout == "text" and "." in part.selector}
        if not parts or taught.keys() >= progress.sites.keys():
            return []
        family = self._families = self._families or families(usual_paths(progress.shards, progress.executor))
        known = {family[site]: part for site, part in parts.items()}
        pages = (page for unread in progress.unread for page in unread.values())
        alike = (page for page in pages if page.site not in taught and family[page.site] in known)
        wanted = samples_of(progress.shards, alike)
        return [sample._replace(like=known[family[sample.site]]) for sample in self._once("family", wanted)]

    def by_type(self) -> list[Sample]:
        """For each site with no pattern, pages whose embedded data declares the wanted type."""
        progress, type = self._progress, self._question.type
        if not type or ("type", "") in self._sampled:
            return []
        self._sampled.add(("type", ""))
        tasks = progress.tasks(progress.sites.keys() - {pattern.site for pattern in progress.patterns})
        found = progress.executor.map(partial(survey.declaring, type), ((progress.shards[n], own) for n, own in tasks))
        pages = (progress.unread[n][page] for (n, _), own in zip(tasks, found, strict=True) for page in own)
        return [sample._replace(type=type) for sample in samples_of(progress.shards, pages)]

    def _once(self, reason: str, samples: list[Sample]) -> list[Sample]:
        new = [sample for sample in samples if (reason, sample.site) not in self._sampled]
        self._sampled.update((reason, sample.site) for sample in new)
        return new

    def _sample(self, pages: Sequence[PageRef]) -> Sample:
        return samples_of(self._progress.shards, pages)[0]

    def _surveyed(self, model: Model, embedded: bool) -> list[tuple[PageRef, survey.Hit]]:
        if embedded not in self._hits or self._hits[embedded][0] != model:
            progress, tasks = self._progress, self._progress.tasks()
            work = ((progress.shards[n], pages) for n, pages in tasks)
            found = zip(tasks, progress.executor.map(partial(survey.survey, model, embedded), work), strict=True)
            self._hits[embedded] = (
                model,
                [(progress.unread[n][hit.page], hit) for (n, _), hits in found for hit in hits],
            )
        return self._hits[embedded][1]

    def _named(self, taught: set[str]) -> dict[PageRef, tuple[str, ...]]:
        if self._subjects is None:
            progress, tasks = self._progress, self._progress.tasks(self._progress.sites.keys() - taught)
            work = ((progress.shards[n], pages) for n, pages in tasks)
            found = zip(tasks, progress.executor.map(survey.subjects, work), strict=True)
            self._subjects = {progress.unread[n][page]: keys for (n, _), pages in found for page, keys in pages.items()}
        return self._subjects


def samples_of(shards: Sequence[Shard], pages: Iterable[PageRef], size: int = SAMPLE) -> list[Sample]:
    """For each site, some of its pages. Their ids are hashes, so the first are as good as a random choice."""
    sites = defaultdict(list)
    for page in pages:
        sites[page.site].append(page)
    chosen = {site: sorted(nsmallest(size, own, key=lambda page: page.id)) for site, own in sorted(sites.items())}
    return [Sample(site, [(shards[page.shard], page.number) for page in own]) for site, own in chosen.items()]


def batches(samples: Sequence[Sample]) -> Iterator[list[Sample]]:
    """Samples in tasks, with the small sites of one shard together."""
    batch: list[Sample] = []
    size, limit = 0, min(max(BATCH, sum(map(_work, samples)) // TASKS), LARGEST_BATCH)
    for sample in sorted(samples, key=lambda sample: sample.pages[0][0].folder):
        batch.append(sample)
        size += _work(sample)
        if size >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _knowledge(hit: survey.Hit, model: Model) -> int:
    return hit.known + model.counts_values


def _work(sample: Sample) -> int:
    return len(sample.pages) ** 2 // 2 + 1


def _keys(pattern: Pattern) -> set[str]:
    return set(map(loose_key, (label for part in rule_of(pattern).parts if not part.further for label in part.labels)))


def _core(first: Pattern, model: Model) -> dict[str, int]:
    """The user's labels if a site's first pattern has enough of them, or else that pattern's own."""
    rule = rule_of(first)
    keys = {loose_key(label) for part in rule.parts for label in part.labels}
    if len({model.seeds[key] for key in keys & model.seeds.keys()}) >= model.least:
        return model.seeds
    return {key: n for n, key in enumerate(sorted(keys))}


def _facts(rows: Sequence[Row]) -> frozenset[str] | None:
    values = (text for row in rows for label, value in row.values.items() if label != NAME for text in members(value))
    return other_sites.facts_of(values) if rows else None
