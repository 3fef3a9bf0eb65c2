"""Fitting a score's weights. Each starts from `priors.json`, which says what its feature is meant to do."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

import gleanery
from gleanery.scores import BIAS

PRIORS = json.loads(Path(__file__).with_name("priors.json").read_text())


def save(fitted: dict[str, dict[str, float]]) -> None:
    """Write some models' weights into the package."""
    file = Path(gleanery.__file__).with_name("weights.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | fitted, indent=1) + "\n")


class Choice(NamedTuple):
    """Some options, with a row of features for each, and how right each is."""

    names: list[str]
    features: np.ndarray
    right: np.ndarray

    @classmethod
    def of(cls, features: list[dict[str, float]], right: list[float]) -> Choice:
        names = list(features[-1])
        return cls(names, matrix(features, names).astype(np.float32), np.array(right))

    def columns(self, names: list[str]) -> np.ndarray:
        absent = np.zeros(len(self.right))
        return np.column_stack([self.features[:, self.names.index(n)] if n in self.names else absent for n in names])


def matrix(rows: list[dict[str, float]], names: list[str]) -> np.ndarray:
    return np.array([[float(row.get(name, name == BIAS)) for name in names] for row in rows])


def signs(prior: np.ndarray, names: list[str]) -> list[tuple[float | None, float | None]]:
    """A feature that is meant to speak for something may not come to speak against it."""
    return [
        (None, None) if name == BIAS or not w else (0, None) if w > 0 else (None, 0)
        for name, w in zip(names, prior, strict=True)
    ]


def fit_choice(groups: list[list], prior: dict[str, float], pull: float) -> dict[str, float]:
    """Weights under which each group's best options get most of the probability."""
    names = sorted(prior)
    start = np.array([prior.get(name, 0.0) for name in names])
    data = []
    for group in groups:
        right = group.right
        if right.max() > right.min() and right.max() > 0.5:
            data.append((group.columns(names), right >= right.max() - 1e-9, right.max() - right))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = pull * np.sum((weights - start) ** 2), 2 * pull * (weights - start)
        for x, is_best, cost in data:
            # A worse option must lose by a wider margin.
            scores = x @ weights + 3 * np.sqrt(cost)
            every, best = logsumexp(scores), logsumexp(scores[is_best])
            total += every - best
            gradient += np.exp(scores - every) @ x - np.exp(scores[is_best] - best) @ x[is_best]
        return total, gradient

    weights = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=signs(start, names)).x
    for label, w in (("priors", start), ("fitted", weights)):
        lost = [cost[np.argmax(x @ w)] for x, _, cost in data]
        wins = np.mean(np.array(lost) < 1e-9)
        print(f"  {label}: the best option wins in {wins:.3f} of {len(data)}, losing {np.mean(lost):.4f}")
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def fit_probability(groups: list[list], prior: dict[str, float], pull: float) -> dict[str, float]:
    """Logistic regression in which each group counts alike, however many rows it has."""
    names = sorted(prior)
    start = np.array([prior.get(name, 0.0) for name in names])
    x = matrix([features for group in groups for features, _ in group], names)
    y = np.array([right for group in groups for _, right in group], float)
    counts = np.concatenate([np.full(len(group), min(1, 10 / len(group))) for group in groups])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = x @ weights
        total = counts @ (np.logaddexp(0, scores) - y * scores) + pull * 10 * np.sum((weights - start) ** 2)
        return total, (counts * (expit(scores) - y)) @ x + pull * 20 * (weights - start)

    weights = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=signs(start, names)).x
    p = expit(x @ weights)
    lost, let_in = np.sum((p < 0.5) & (y > 0)), np.sum((p >= 0.5) & (y < 1))
    print(f"  {len(y)} cases, {y.mean():.3f} right; {lost} lost, {let_in} let in")
    return dict(zip(names, weights.round(2).tolist(), strict=True))
