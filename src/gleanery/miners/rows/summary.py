"""The summary's own lines, and the explanation: what each round learned, with its scores, and what was rejected."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gleanery.matching.likeness import KIND_MODEL, Joined
from gleanery.miners.rows.loop import Loop
from gleanery.results import Pattern, Row
from gleanery.scores import breakdown
from gleanery.templates.words import field_in_words, in_words
from gleanery.templates.wrappers import Wrapper
from gleanery.text.wording import counted, listed

_REASONS = 3


def summarise(run: Loop, rows: Sequence[Row], joined: Sequence[Joined]) -> Iterator[str]:
    """What a user should know besides the result and the warnings."""
    unsure = sum(bool(row.extractions) for row in run.fusion.rows) - len(rows)
    if not rows:
        yield f"Nothing found: {_why_nothing(run, unsure)}."
        return
    if joined:
        reasons = Counter(name for one in joined for name, _ in breakdown(KIND_MODEL, one.features)[:_REASONS])
        evidence = ", ".join(name for name, _ in reasons.most_common(_REASONS))
        sites = listed([one.outline.site for one in joined])
        yield f"Joined by likeness alone ({evidence}): {sites}. --no-alike leaves them out."
    barren = sorted(run.families.keys() - {evidence.site for row in rows for evidence in row.evidence})
    if barren and run.examples:
        yield f"No rows from {listed(barren)}. An example from a site opens it up."
    key = ", ".join(run.relation.columns[n].name for n in run.relation.key)
    yield f"Rows are told apart by {key}." + (f" {unsure:,} less sure left out." if unsure else "")


def _why_nothing(run: Loop, unsure: int) -> str:
    if not len(run.pages):
        return "the corpus has no pages"
    if unsure:
        return f"only {counted(unsure, 'row')} below the cut, which --min-confidence lowers"
    if not run.examples:
        return "no list or template repeats on these pages. Give a few example rows"
    return "no page holds the examples in a way that repeats. Copy two rows from one site"


def explain(run: Loop, patterns: Sequence[Pattern], joined: Sequence[Joined]) -> Iterator[str]:
    """Each pattern with the score of each of its matches."""
    names = [column.name for column in run.relation.columns]
    kinds = {one.outline.site: one for one in joined}
    for number, total in enumerate(run.growth, 1):
        yield f"Round {number}: {counted(total, 'row')}"
        for pattern in (pattern for pattern in patterns if pattern.round == number):
            figures = f"{counted(pattern.pages, 'page')}, confidence {pattern.confidence:.2f}"
            yield f"  {pattern.site or 'any site'}: {pattern.words} ({figures})"
            if one := kinds.get(run.origins[pattern.id].site):
                yield f"    of the kind, {one.probability:.2f}: {_terms(breakdown(KIND_MODEL, one.features))}"
            if isinstance(rule := run.rules[pattern.id], Wrapper):
                yield from _matches(rule, names)
    for found, agreement in run.rejected:
        words = in_words(found.rule, names) if isinstance(found.rule, Wrapper) else found.rule.in_words(names)
        yield f"Rejected, with an agreement of {agreement:.2f}: {found.site or 'any site'}: {words}"


def _matches(wrapper: Wrapper, names: Sequence[str]) -> Iterator[str]:
    for name, match in zip(names, wrapper.matches, strict=True):
        if match is None:
            yield f"    {name}: no field"
        elif match.evidence:
            yield f"    {name}: score {sum(term for _, term in match.evidence):.1f} = {_terms(match.evidence)}"
            yield from (f"      rejected, score {score:.1f}: {field_in_words(field)}" for field, score in match.rivals)


def _terms(terms: Sequence[tuple[str, float]]) -> str:
    return ", ".join(f"{name} {term:+.1f}" for name, term in terms)
