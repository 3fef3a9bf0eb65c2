# /// script
# requires-python = ">=3.14"
# dependencies = ["valentine==1.0.1", "scikit-learn"]
# ///
"""Print the scores that Valentine's Coma gives to pairs of columns of JSON Lines files, for each setting."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nltk
import pandas as pd
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from valentine import valentine_match
from valentine.algorithms import Coma

SAMPLE = 200
"""Rows of each file that are compared."""


def scores(files: list[Path]) -> dict[str, list[list[str | float]]]:
    """For each setting: the two files' names and columns, and their score."""
    frames = [pd.DataFrame(map(json.loads, file.read_bytes().splitlines())) for file in files]
    found = {}
    for setting, instances in (("names", False), ("names and values", True)):
        matches = valentine_match(frames, Coma(use_instances=instances), [file.stem for file in files], SAMPLE)
        found[setting] = [[*pair, score] for pair, score in matches.items()]
    return found


if __name__ == "__main__":
    # Valentine would download NLTK's stop words. It is given scikit-learn's, so that it needs no network.
    with TemporaryDirectory() as folder:
        (words := Path(folder, "corpora", "stopwords")).mkdir(parents=True)
        (words / "english").write_text("\n".join(sorted(ENGLISH_STOP_WORDS)))
        nltk.data.path.insert(0, folder)
        nltk.corpus.stopwords.words("english")
        json.dump(scores([Path(name) for name in sys.argv[1:]]), sys.stdout)
