"""`Corpus`: a folder of pages, and the questions that it answers."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from msgspec.structs import replace

from gleanery.api import arguments, inventory, patterns, questions
from gleanery.api.user_settings import UserSettings
from gleanery.corpus.batch import Use
from gleanery.corpus.shard import Shard
from gleanery.corpus.store import Tally
from gleanery.output.destination import check_output, write_json
from gleanery.output.origin import Origin
from gleanery.output.result import Result
from gleanery.parallel import Executor
from gleanery.results import MIN_CONFIDENCE, Findings, Method
from gleanery.sources.web.settings import Fetching, FetchOptions, Searching, SearchOptions

if TYPE_CHECKING:
    from gleanery.api.add import SourceLike
    from gleanery.api.arguments import SchemaSource, WrongSource
    from gleanery.corrections import CorrectionsSource
    from gleanery.tabular import TableSource

type _Saving = tuple[patterns.Job, str | Path | None]


class Corpus:
    """The corpus at `path`. For a question, `path` may also be a source, such as a WARC or a folder of pages.

    In every question, `wrong` is a table of rows that must stay out, `corrections` is a corrections file, `include`
    and `exclude` choose pages by address, `min_confidence` is the cut, `save_patterns` is a file for `apply`, and
    `search` names engines through which more pages are fetched.
    """

    def __init__(self, path: str | Path, *, workers: int | None = None, cluster: str | None = None) -> None:
        self.path = Path(path)
        self._executor = partial(Executor, workers, cluster)

    def __repr__(self) -> str:
        return f"Corpus({str(self.path)!r})"

    def add(
        self,
        *sources: SourceLike,
        progress: Callable[[int], None] = lambda pages: None,
        **options: Unpack[FetchOptions],
    ) -> dict[str, Tally]:
        """Add the sources' new pages, and tell what became of each. The options, such as `crawl`, are for URLs."""
        from gleanery.api.add import add

        with self._executor() as executor:
            return add(self.path, sources, executor, progress, Fetching(**options))

    def info(self) -> inventory.Info:
        """Its pages, sites and sources, and what was skipped and why."""
        return inventory.info(self.path)

    def remove(self, *names: str | Path) -> int:
        """Delete the pages of these sites and sources, and give their number."""
        return inventory.remove(self.path, names)

    def rows(
        self,
        examples: TableSource | None = None,
        *,
        pick: int = 1,
        alike: bool = True,
        key: str | Sequence[str] = (),
        value_patterns: Mapping[str, str] | None = None,
        method: Method = "default",
        columns: str | Sequence[str] = (),
        typed: bool = False,
        wrong: WrongSource | None = None,
        corrections: CorrectionsSource | None = None,
        include: str | Sequence[str] = (),
        exclude: str | Sequence[str] = (),
        min_confidence: float = MIN_CONFIDENCE,
        save_patterns: str | Path | None = None,
        **search: Unpack[SearchOptions],
    ) -> Result:
        """Every row like the examples: a file, a list of dicts or a data frame. With none, the pages' main table.

        `key` names the columns that tell one row from another. `value_patterns` gives a column a regular expression.
        Without `alike`, a site must share rows with another. With no examples, `pick` chooses among the pages' tables.
        """
        from gleanery.miners.rows import mine

        settings = UserSettings(arguments.wrong_tables(wrong), corrections, include, exclude)
        table = None if examples is None else settings.teach(examples, key)
        question = arguments.rows_question(table, key, value_patterns, method, min_confidence, alike, pick)
        use: Use = "skimming" if question.examples and method != "paper" else "asking"
        saving: _Saving = ("rows", save_patterns)
        return self._ask(partial(mine, question), settings, [table], search, saving, columns, typed, use=use)

    def names(
        self,
        type: str | None = None,
        *,
        like: str | Sequence[str] = (),
        preset: bool = False,
        method: Method = "default",
        wrong: WrongSource | None = None,
        corrections: CorrectionsSource | None = None,
        include: str | Sequence[str] = (),
        exclude: str | Sequence[str] = (),
        min_confidence: float = MIN_CONFIDENCE,
        **search: Unpack[SearchOptions],
    ) -> Result:
        """The names of things of a type, such as "rivers", or of the things like some examples.

        `preset` asks for the paper's 34 types at once. `wrong` may also be a list of names.
        """
        from gleanery.miners.names import Question, mine

        arguments.check(method, min_confidence)
        settings = UserSettings(arguments.wrong_names(wrong), corrections, include, exclude)
        question = Question(type, arguments.several(like), method, min_confidence, preset)
        return self._ask(partial(mine, question), settings, [], search)

    def records(
        self,
        labels: str | Sequence[str],
        *,
        type: str | None = None,
        alike: bool = True,
        method: Method = "default",
        columns: str | Sequence[str] = (),
        min_fill: float = 0,
        typed: bool = False,
        wrong: WrongSource | None = None,
        corrections: CorrectionsSource | None = None,
        include: str | Sequence[str] = (),
        exclude: str | Sequence[str] = (),
        min_confidence: float = MIN_CONFIDENCE,
        save_patterns: str | Path | None = None,
        **search: Unpack[SearchOptions],
    ) -> Result:
        """Every labelled fact of every thing that has such labels. `|` joins a label's synonyms.

        Without `alike`, a site must share labels or things with another.
        """
        from gleanery.miners.records import Question, mine

        arguments.check(method, min_confidence)
        settings = UserSettings(arguments.wrong_tables(wrong), corrections, include, exclude)
        question = Question(arguments.several(labels), type, method, min_confidence, alike=alike)
        counts: list[int] = []

        def miner(shards: list[Shard], executor: Executor) -> Findings:
            # The first count is from before any search.
            findings = mine(replace(question, history=tuple(counts[1:])), shards, executor)
            counts.append(len(findings.rows))
            return findings

        return self._ask(miner, settings, [], search, ("records", save_patterns), columns, typed, min_fill)

    def table(
        self,
        examples: TableSource | None = None,
        *,
        type: str | None = None,
        labels: str | Sequence[str] = (),
        key: str | Sequence[str] = (),
        schema: SchemaSource | None = None,
        columns: str | Sequence[str] = (),
        min_fill: float = 0,
        typed: bool = False,
        merge: bool = True,
        alike: bool = True,
        wrong: WrongSource | None = None,
        corrections: CorrectionsSource | None = None,
        include: str | Sequence[str] = (),
        exclude: str | Sequence[str] = (),
        min_confidence: float = MIN_CONFIDENCE,
        save_patterns: str | Path | None = None,
        **search: Unpack[SearchOptions],
    ) -> Result:
        """One row for each thing, with every fact that any site states. Give examples, a type or labels, or several.

        `schema` is an edited result of `schema`. `columns` picks some, and `typed` gives them real types.
        `min_fill` drops the columns that a smaller share of the rows fill. Without `merge`, each record is a row.
        """
        from gleanery.table import Question, mine

        arguments.check(min_confidence=min_confidence)
        settings = UserSettings(arguments.wrong_tables(wrong), corrections, include, exclude)
        table, edited = None if examples is None else settings.teach(examples, key), arguments.loaded_schema(schema)
        rows = None if table is None else arguments.rows_question(table, key, None, "default", min_confidence, alike)
        decided, revise = arguments.decisions(edited), settings.revise()
        question = Question(rows, type, arguments.several(labels), decided, min_confidence, merge, revise, alike)
        saving: _Saving = ("table", save_patterns)
        return self._ask(partial(mine, question), settings, [table, edited], search, saving, columns, typed, min_fill)

    def apply(
        self,
        patterns_file: str | Path,
        *,
        columns: str | Sequence[str] = (),
        min_fill: float = 0,
        typed: bool = False,
        merge: bool = True,
        wrong: WrongSource | None = None,
        corrections: CorrectionsSource | None = None,
        include: str | Sequence[str] = (),
        exclude: str | Sequence[str] = (),
        min_confidence: float = MIN_CONFIDENCE,
    ) -> Result:
        """Run saved patterns on these pages. The result's `warnings` name each field that moved or was lost."""
        arguments.check(min_confidence=min_confidence)
        settings = UserSettings(arguments.wrong_tables(wrong), corrections, include, exclude)
        saved = patterns.read(Path(patterns_file))
        settings.saved_lists = saved.lists
        revise = settings.revise() if saved.job == "table" else None
        miner = partial(patterns.apply, saved, min_confidence, merge=merge, revise=revise)
        return self._ask(
            miner, settings, [patterns_file], {}, columns=columns, typed=typed, min_fill=min_fill, use="skimming"
        )

    def _ask(
        self,
        miner: questions.Miner,
        settings: UserSettings,
        inputs: list[object],
        search: SearchOptions,
        saving: _Saving | None = None,
        columns: str | Sequence[str] = (),
        typed: bool = False,
        min_fill: float = 0,
        use: Use = "asking",
    ) -> Result:
        from gleanery.api import summary

        arguments.check(min_fill=min_fill)
        inputs = [self.path, *inputs, *settings.inputs]
        job, file = saving or ("rows", None)
        learned: list[patterns.PatternFile] = []
        if file:
            check_output(Path(file), inputs, (".json",))

        def learning(shards: list[Shard], executor: Executor) -> Findings:
            shards, notes = settings.scope.narrow(shards)
            findings = miner(shards, executor)
            learned[:] = [patterns.describe(job, findings, shards, executor)] if file else []
            warnings = [*findings.warnings, *summary.block_pages(findings, shards)]
            return replace(findings, summary=[*notes, *findings.summary], warnings=warnings)

        with self._executor() as executor:
            findings = arguments.with_notes(
                questions.ask(self.path, learning, executor, Searching(**search), use), inputs
            )
        findings, uncorrected = settings.correct(findings), findings
        if file:
            write_json(Path(file), replace(learned[0], lists=settings.lists(uncorrected)))
        picked = summary.led_by_result(arguments.pick(findings, arguments.several(columns), min_fill))
        return Result(picked, typed=typed, inputs=inputs, origin=Origin(findings, settings.key))
