"""The corrections about merges, as pairs for the linker and as decisions for the schema."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, count, pairwise, product

from msgspec.structs import replace

from gleanery.corrections.edits import unmatched
from gleanery.corrections.model import PAGE, Corrections, Join, Part, Selector
from gleanery.corrections.named_rows import Columns, Matcher, described
from gleanery.errors import InputError
from gleanery.results import Findings
from gleanery.table.assembly import Layout, layout_of
from gleanery.table.revision import Decisions, Item
from gleanery.text.wording import counted


def decide(corrections: Corrections, table: Findings) -> Decisions:
    """What the corrections say of a table that was merged without them."""
    things, columns = _Things(corrections, table), _Columns(layout_of(table.patterns))
    idle = [
        *(things.unite(one.rows) for one in corrections.same),
        *(things.separate(one.rows) for one in corrections.different),
        *map(columns.part, corrections.part),
        *map(columns.join, corrections.join),
    ]
    done = [f"{counted(idle.count(''), 'correction')} made to merged rows and columns."] if "" in idle else []
    summary = [*done, *unmatched([words for words in idle if words])]
    return Decisions(
        [*things.same, *things.kept_together()], [*things.different, *things.kept_out()], columns.layout(), summary
    )


class _Things:
    """Collects pairs of items. A method that takes a correction gives "", or words for one that matches nothing."""

    def __init__(self, corrections: Corrections, table: Findings) -> None:
        self.same: list[tuple[Item, Item]] = []
        self.different: list[tuple[Item, Item]] = []
        self._table = table
        self._freed: set[Item] = set()
        selectors = [row for one in (*corrections.same, *corrections.different) for row in one.rows]
        matcher = Matcher(enumerate(selectors), Columns(table.columns))
        whole: dict[int, list[Item]] = defaultdict(list)
        single: dict[int, list[Item]] = defaultdict(list)
        for n, row in enumerate(table.rows if selectors else ()):
            for number in matcher.row(row):
                pages = selectors[number].get(PAGE)
                whole[number] += [(n, at) for at, item in enumerate(row.evidence) if not pages or item.url == pages]
            for at, item in enumerate(row.evidence):
                for number in matcher.cells(item.values, [item.url]):
                    single[number].append((n, at))
        self._records = {repr(one): single[n] or whole[n] for n, one in enumerate(selectors)}
        self._rows = {repr(one): whole[n] or single[n] for n, one in enumerate(selectors)}

    def unite(self, selectors: Sequence[Selector]) -> str:
        found = [(self._records if PAGE in one else self._rows)[repr(one)] for one in selectors]
        if not all(found):
            return f"the same thing, as no row has {described(selectors[found.index([])])}"
        # One item stands for its row, as the rest stay with it unless another correction parts them.
        self.same += pairwise(item for items in found for item in {row: (row, at) for row, at in items[::-1]}.values())
        return ""

    def separate(self, selectors: Sequence[Selector]) -> str:
        found = [self._records[repr(one)] for one in selectors]
        if not all(found):
            return f"different things, as no record has {described(selectors[found.index([])])}"
        pairs: list[tuple[Item, Item]] = []
        for one, other in combinations(map(set, found), 2):
            # A record that both name, as by a name and by that name and a page, belongs to the narrower.
            one, other = (one, other - one) if len(one) <= len(other) else (one - other, other)
            if not (one and other):
                return f"different things, as {described(selectors[0])} and the other name the same records"
            pairs += product(sorted(one), sorted(other))
        self.different += pairs
        self._freed |= {one for one, other in pairs if one[0] == other[0]}
        return ""

    def kept_together(self) -> list[tuple[Item, Item]]:
        """The other items of the rows that were named, which the linker might otherwise scatter."""
        rows = sorted({row for pair in (*self.same, *self.different) for row, _ in pair})
        return [pair for row in rows for pair in pairwise(self._staying(row))]

    def kept_out(self) -> list[tuple[Item, Item]]:
        """An item leaves its row even if the one that it differs from leaves too."""
        leaving = (one for one, other in self.different if one[0] == other[0] and other in self._freed)
        return [(item, rest) for item in leaving for rest in self._staying(item[0])[:1]]

    def _staying(self, row: int) -> list[Item]:
        return [(row, at) for at in range(len(self._table.rows[row].evidence)) if (row, at) not in self._freed]


class _Columns:
    """Moves labels between columns. A method gives "", or words for a correction that matches nothing."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._homes = {(site, label): home for site, homes in layout.labels.items() for label, home in homes.items()}

    def part(self, part: Part) -> str:
        field = part.site, part.label
        if field not in self._homes:
            return f"the label {part.label!r} of {part.site}, which no record has"
        if list(self._homes.values()).count(self._homes[field]) > 1:
            taken = {column.casefold() for column in (*self._homes.values(), *self._layout.columns)}
            names = (part.label if n == 0 else f"{part.label} ({part.site}{f' {n}' * (n > 1)})" for n in count())
            self._homes[field] = next(name for name in names if name.casefold() not in taken)
        return ""

    def join(self, join: Join) -> str:
        columns = Columns([*self._layout.own, *self._homes.values()])
        found = list(dict.fromkeys(filter(None, map(columns.find, join.columns))))
        # Saved patterns may hold the join already. The column's name is then one of the labels in it.
        inside = [
            name
            for (site, label), home in self._homes.items()
            if home in found
            for name in (label, f"{label} ({site})")
        ]
        if absent := [name for name in join.columns if not columns.find(name) and name not in inside]:
            return f"the join of {absent[0]!r}, which is no column"
        own = [column for column in found if column in self._layout.own]
        if own[1:]:
            raise InputError(f"{own[0]!r} and {own[1]!r} cannot be joined, as you asked for both. Ask for one of them")
        home = (own or found)[0]
        self._homes = {field: home if column in found else column for field, column in self._homes.items()}
        return ""

    def layout(self) -> Layout:
        labels: dict[str, dict[str, str]] = {}
        for (site, label), column in self._homes.items():
            labels.setdefault(site, {})[label] = column
        return replace(self._layout, labels=labels)
