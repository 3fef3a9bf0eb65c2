"""A user's corrections: the file that holds them, and what each kind does to a question and its result."""

from gleanery.corrections.edits import correct
from gleanery.corrections.file import CorrectionsSource, read
from gleanery.corrections.model import Corrections
from gleanery.corrections.new_examples import taught

__all__ = ["Corrections", "CorrectionsSource", "correct", "read", "taught"]
