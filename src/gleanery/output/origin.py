"""What the report must know of a result's question, to write corrections for it and say how to run it again."""

from msgspec import Struct

from gleanery.results import Findings


class Rerun(Struct, frozen=True):
    """The question as a line for a shell, with the corrections file that the line names."""

    command: str
    file: str


class Origin(Struct, frozen=True):
    """A result with no origin, such as a schema, takes no corrections."""

    findings: Findings
    """With all their columns, since one that is not shown may be what tells two rows apart."""
    key: tuple[str, ...] = ()
    rerun: Rerun | None = None
