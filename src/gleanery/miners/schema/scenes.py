"""The scene of each occurrence of a label, and the paper's maximum-entropy classifier over it (section 5.2.1)."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from gleanery.link.cells import Field
from gleanery.miners.schema.label_index import LabelIndex
from gleanery.miners.schema.vectors import Rows, unit
from gleanery.results import members
from gleanery.sampling import even_sample
from gleanery.text.fold import fold, squash

SCENES = 30
"""Occurrences sampled for each label of each source."""

RETRAIN = 1.1
"""The paper trains again for every group. This trains when the schema has grown by a tenth."""

STEPS = 60
"""Iterations of L-BFGS, the paper's limited-memory variable metric method."""


class Classifier:
    """Gives a group of labels the likeliest type of the schema so far."""

    def __init__(self, index: LabelIndex) -> None:
        self._index = index
        self._type_of: dict[int, int] = {}
        self._model: Any = None

    def likeliest(self, labels: list[int], types: list[list[int]]) -> tuple[float, int]:
        """Equation 3: the highest mean probability over the labels' scenes, and the place in `types` that has it."""
        if len(types) < 2:
            return 0.0, 0
        if sum(map(len, types)) >= RETRAIN * len(self._type_of):
            self._train(types)
        scenes = [found for label in labels if (found := list(self._scenes(label)))]
        means = np.mean([self._model.predict_proba(found).mean(axis=0) for found in scenes], axis=0)
        return float(means.max()), int(self._model.classes_[means.argmax()])

    def _train(self, types: list[list[int]]) -> None:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline

        self._type_of = {label: number for number, labels in enumerate(types) for label in labels}
        examples = [(scene, number) for label, number in self._type_of.items() for scene in self._scenes(label)]
        self._model = make_pipeline(DictVectorizer(), LogisticRegression(max_iter=STEPS))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            warnings.filterwarnings("ignore", "The number of unique classes")
            self._model.fit(*map(list, zip(*examples, strict=True)))

    def _scenes(self, label: int) -> Iterator[dict[str, str]]:
        for number in even_sample(self._index.records_with[label], SCENES):
            yield scene(self._index, label, number, self._type_of)


def neighbours(index: LabelIndex) -> tuple[Rows, Rows]:
    """For each label, the labels that come just before it, and those just after. The default's part of the scene."""
    ours, next_ones = [], []
    for number in sorted(
        {number for records_with in index.records_with for number in even_sample(records_with, SCENES)}
    ):
        record = index.records[number]
        order = [index.number[Field(record.source, label)] for label, value in record.values.items() if value]
        ours += order[:-1]
        next_ones += order[1:]
    after = csr_array((np.ones(len(ours)), (ours, next_ones)), shape=(len(index),) * 2)
    return unit(csr_array(after.T)), unit(after)


def scene(index: LabelIndex, label: int, number: int, type_of: dict[int, int]) -> dict[str, str]:
    """A label's value, the labels on either side and their types, and the words on either side."""
    record, text = index.records[number], index.fields[label].label
    order = [other for other, value in record.values.items() if value]
    place = order.index(text)
    found = {"value": squash(" ".join(members(record.values[text])))}
    for side, neighbours in (("previous", order[:place][-1:]), ("next", order[place + 1 :][:1])):
        found[f"{side} label"] = squash(neighbours[0]) if neighbours else "\0"
        known = type_of.get(index.number[Field(record.source, neighbours[0])]) if neighbours else "\0"
        if known is not None:
            found[f"{side} type"] = str(known)
    # What stands before a value ends with its label, and the word after a label is its value's first.
    before = fold(record.places[text].before).removesuffix(fold(text)) if text in record.places else ""
    found["word before"] = "".join(before.split()[-1:])
    found["word after"] = "".join(fold(members(record.values[text])[0]).split()[:1])
    return found
