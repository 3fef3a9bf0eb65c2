"""Names of a type, after Jacquemin & Bush (2000), "Combining Lexical and Formatting Cues for Named Entity Acquisition".

1. `cue_search` finds the type's noun. `initializers` analyses the words around it.
2. `sentence_cues`, `chinese` and `layout_cues` find the enumerations and lists that it announces, and `spans` and
   `name_reader` cut the names out of them. These are the `candidates`.
3. `expansion` follows links such as "list of rivers". `--method paper` ends here, with four cues and its filters.
4. The default also cleans up names (`repairs`), lets `expansion` add the lists that overlap trusted ones, and scores
   every list against the others (`scores`).
"""

from functools import partial
from typing import Final

from gleanery.corpus.shard import Shard
from gleanery.miners.names.cue_search import find_cues
from gleanery.miners.names.example_type import likely_type, type_votes
from gleanery.miners.names.expansion import expand
from gleanery.miners.names.question import Question, targets
from gleanery.miners.names.report import findings
from gleanery.miners.names.type_search import TypeSearch
from gleanery.parallel import Executor
from gleanery.results import Findings

__all__ = ["Question", "mine"]

PASSES_FROM_EXAMPLES: Final = 2
"""With no type there are no cues to give the first names, so expansion runs twice."""


def mine(question: Question, shards: list[Shard], executor: Executor) -> Findings:
    """The names that the question asks for, best first."""
    wanted = targets(question)
    if not wanted[0].phrase:
        wanted = [likely_type(executor.map(partial(type_votes, question.like), shards), question.like)]
    searches = [TypeSearch(question, target) for target in wanted]
    paper, typed = question.method == "paper", bool(wanted[0].phrase)
    if typed:
        for results in executor.map(partial(find_cues, wanted, paper), shards):
            for search, found in zip(searches, results, strict=True):
                search.add_cue_results(found)
        for search in searches:
            search.score()
    for _ in range(1 if typed else PASSES_FROM_EXAMPLES):
        tasks = [search.next_expansion() for search in searches]
        if not any(len(task.counted) or task.anchors for task in tasks):
            break
        for expansions in executor.map(partial(expand, tasks, paper), shards):
            for search, expansion in zip(searches, expansions, strict=True):
                search.add_expansion(expansion)
        for search in searches:
            search.score()
    return findings(searches, bool(shards))
