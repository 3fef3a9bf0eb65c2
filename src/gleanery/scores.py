"""Scores: each is a sum of a few named features, with weights that `benchmarks/fit_weights.py` fits."""

import json
from collections.abc import Iterable, Mapping
from importlib.resources import files
from math import exp
from typing import Final

type Features = dict[str, float]

BIAS: Final = "bias"
WEIGHTS: Final[dict[str, dict[str, float]]] = json.loads(files("gleanery").joinpath("weights.json").read_text("utf-8"))


def score(model: str, features: Mapping[str, float]) -> float:
    """The weighted sum."""
    weights = WEIGHTS[model]
    return weights.get(BIAS, 0) + sum([weights.get(name, 0) * value for name, value in features.items() if value])


def probability(model: str, features: Mapping[str, float]) -> float:
    """The score as log-odds."""
    return 1 / (1 + exp(-score(model, features)))


def breakdown(model: str, features: Mapping[str, float]) -> tuple[tuple[str, float], ...]:
    """What each feature adds to the score, the largest first."""
    terms = ((name, round(WEIGHTS[model].get(name, 0) * value, 2)) for name, value in features.items())
    return tuple(sorted((term for term in terms if term[1]), key=lambda term: -abs(term[1])))


def mean(values: Iterable[float]) -> float:
    """0 if there are none. Features take many means of a few numbers, for which `statistics.fmean` is slow."""
    numbers = list(values)
    return sum(numbers) / len(numbers) if numbers else 0
