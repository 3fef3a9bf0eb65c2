"""The miner's stages, in order."""

from collections.abc import Sequence

from gleanery.link.cells import Cells
from gleanery.link.entities import Links, link
from gleanery.link.record import Record
from gleanery.miners.schema import paper
from gleanery.miners.schema.attributes import describe
from gleanery.miners.schema.clustering import join
from gleanery.miners.schema.groups import Groups
from gleanery.miners.schema.label_index import LabelIndex
from gleanery.miners.schema.model import Schema
from gleanery.miners.schema.similarity import LabelSimilarity
from gleanery.results import Method


def discover(
    records: Sequence[Record],
    *,
    method: Method = "default",
    decided: Schema | None = None,
    linked: tuple[Cells, Links] | None = None,
) -> Schema:
    """The attributes of `records`. What `decided` joins stays joined, and what it keeps apart stays apart.

    A caller that has `linked` the records already passes the result.
    """
    index = LabelIndex(records)
    groups = Groups(index, decided)
    if not index.counts.any():
        things = list(range(len(records)))
    elif method == "paper":
        things = paper.same_entities(records)
        paper.join(groups, things)
    else:
        cells, links = linked or (cells := Cells(records), link(cells))
        things = links.things
        join(groups, LabelSimilarity(index, links.nearest, cells))
    return describe(groups, things, decided)
