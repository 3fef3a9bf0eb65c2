"""The paper's Algorithm 1: find regions, learn, read, grow the model, and go round again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Final

from msgspec import structs

from gleanery.corpus.shard import Shard
from gleanery.miners.records import model as models
from gleanery.miners.records import report
from gleanery.miners.records.learner import Learned, Sample, learn
from gleanery.miners.records.model import Model
from gleanery.miners.records.progress import Found, Progress
from gleanery.miners.records.question import Question
from gleanery.miners.records.rules import JOB, pattern_of, rule_of
from gleanery.miners.records.sampler import TRIES, Sampler, batches
from gleanery.parallel import Executor
from gleanery.results import MIN_CONFIDENCE, Findings, Pattern

MAX_ROUNDS: Final = 12
"""A round learns one template of each site. The measured sets take up to four."""


def mine(question: Question, shards: Sequence[Shard], executor: Executor) -> Findings:
    """Every record of the kind that the question describes."""
    attributes = question.attributes()
    model = models.initial(attributes, question.type, question.method == "paper")
    progress = Progress(shards, executor)
    sampler = Sampler(question, progress)
    trusted: list[Found] = []
    labels: list[Sequence[str]] = []
    growth: list[int] = []
    while len(growth) < MAX_ROUNDS and (
        taught := _round(question, progress, model, _stages(sampler, model, trusted), len(growth) + 1)
    ):
        # What is too unsure to show by default teaches nothing, wherever the user has put the cut.
        trusted = [row for row in progress.found if row.confidence >= MIN_CONFIDENCE]
        labels = [row.labels for row in trusted]
        growth.append(sum(row.confidence >= question.min_confidence for row in progress.found))
        # Things of any kind embed a name, an image and a description, so embedded data teaches no labels.
        embedded = {pattern.id for pattern in progress.patterns if pattern.rule.get("embedded")}
        model = model.grown(_by_site(row for row in trusted if row.pattern not in embedded))
        model = model.knowing(value for learned in taught for value in learned.values)
        if model.paper and models.has_enough(labels, growth):
            break
    joined = _join_alike(question, progress, model, len(growth) + 1) if question.alike and not model.paper else []
    if joined:
        growth.append(sum(row.confidence >= question.min_confidence for row in progress.found))
    enough = models.has_enough(labels, (*question.history, len(trusted)) if question.history else growth)
    queries = [] if enough else models.queries(attributes, question.type, _by_site(trusted))
    return report.mined(question, progress, models.frequent(labels), growth, queries, joined)


def apply(patterns: Sequence[Pattern], shards: Sequence[Shard], executor: Executor) -> Findings:
    """The records that saved patterns read from these pages. Other miners' patterns are passed over."""
    own = [pattern for pattern in patterns if pattern.job == JOB]
    # What a reader sees comes before embedded data.
    ordered = sorted(own, key=lambda pattern: rule_of(pattern).embedded)
    progress = Progress(shards, executor)
    counted = {pattern.id: pattern for pattern in reversed(progress.read(ordered))}
    progress.patterns = [counted[pattern.id] for pattern in own]
    return report.applied(progress)


def _stages(sampler: Sampler, model: Model, rows: Sequence[Found]) -> Iterator[tuple[bool, list[Sample]]]:
    """Samples, surest first, each with whether it looks at embedded data. The paper has only the first kind."""
    for embedded in (False,) if model.paper else (False, True):
        for _ in range(TRIES):
            yield embedded, sampler.by_labels(model, embedded)
        if not (model.paper and model.keys):
            yield embedded, sampler.by_things(rows, embedded, lone=False)
        if not model.paper:
            yield embedded, sampler.by_type() if embedded else sampler.by_family()
    if not rows:
        yield False, sampler.by_things(rows, False, lone=True)


def _round(
    question: Question, progress: Progress, model: Model, stages: Iterator[tuple[bool, list[Sample]]], number: int
) -> list[Learned]:
    """Learn and read, up to the first stage that finds records. Gives what led to them."""
    given = tuple(map(tuple, question.attributes()))
    for embedded, samples in stages:
        found = progress.executor.map(partial(learn, model, embedded, question.unlabelled), batches(samples))
        taught = sorted((learned for batch in found for learned in batch), key=lambda learned: learned.site)
        patterns = progress.read(
            [pattern_of(one.site, structs.replace(one.rule, given=given), one.confidence, number) for one in taught]
        )
        if useful := [pattern for pattern in patterns if pattern.pages]:
            progress.patterns += useful
            return [learned for learned, pattern in zip(taught, patterns, strict=True) if pattern.pages]
    return []


def _join_alike(question: Question, progress: Progress, model: Model, number: int) -> list[str]:
    """Read the sites that are only like the others, and give their names. Being less sure, they teach no labels."""
    if not progress.found or len({pattern.site for pattern in progress.patterns}) == len(progress.sites):
        return []
    from gleanery.miners.records import alike

    samples, joined = alike.samples(question, progress), list[str]()
    for embedded in (False, True):
        stage = embedded, [sample for sample in samples if sample.site not in joined]
        joined += (learned.site for learned in _round(question, progress, model, iter([stage]), number))
    return joined


def _by_site(rows: Iterable[Found]) -> list[list[tuple[str, ...]]]:
    sites = defaultdict(list)
    for row in rows:
        sites[row.site].append(row.labels)
    return [sites[site] for site in sorted(sites)]
