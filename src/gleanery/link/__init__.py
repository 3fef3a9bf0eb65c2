"""Which records are about one thing: keys of values, blocking, training, scoring pairs, and clustering."""

from gleanery.link.cells import Cells
from gleanery.link.entities import Links, link
from gleanery.link.record import Record, records_of

__all__ = ["Cells", "Links", "Record", "link", "records_of"]
