"""Puts an English lexicon in the wheel, for `names`.

The lexicon comes from textblob. Importing that loads nltk, which would add over a second to every process, so it is
imported once, here, and is not needed at run time.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

NAME = "english-lexicon.tsv"
CREDIT = """\
Each word's most frequent part of speech, from TextBlob (MIT licence).
From the lexicon of Eric Brill's tagger 1.14. Copyright 1993 by the Massachusetts Institute of Technology and the
University of Pennsylvania. All rights reserved. MIT licence.
With words from the Twitter Part-of-Speech Annotated Data, by Kevin Gimpel, Nathan Schneider, Brendan O'Connor et al.
(2011), Carnegie Mellon University, under the Creative Commons Attribution 3.0 Unported licence.

"""


class LexiconHook(BuildHookInterface):
    """The file goes beside the package's metadata, where an editable install has it too."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        from textblob.en import lexicon

        self._folder = TemporaryDirectory()
        file = Path(self._folder.name, NAME)
        file.write_bytes((CREDIT + "".join(f"{word}\t{tag}\n" for word, tag in lexicon.items())).encode())
        build_data["extra_metadata"][str(file)] = NAME

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
