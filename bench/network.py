"""Fits the small network that scores passages, to share out each search's evidence."""

from typing import NamedTuple

import numpy as np

HIDDEN = 16
STEPS = 600
SEARCHES_OF_EACH_SET = 6
LEARNING_RATE = 0.01
# Keeps the hidden layer to what holds across corpora.
DECAY = 0.03


class Example(NamedTuple):
    """For each passage of one search, its features and its share of the evidence."""

    features: np.ndarray
    shares: np.ndarray


def fit(sets: list[list[Example]]) -> list[float]:
    """Adam on the cross-entropy of a softmax over each search. Every set counts the same."""
    rng = np.random.default_rng(0)
    sample = np.concatenate([example.features for own in sets for example in own[:100]])
    mean, scale = sample.mean(0), sample.std(0)
    is_used = scale > 0
    scale[~is_used] = 1
    # A row for each feature and for the bias; a column for each hidden unit and for the result.
    inputs = rng.normal(0, 0.1, (len(mean) + 1, HIDDEN + 1)).astype(np.float32)
    inputs[:-1][~is_used] = 0
    outputs = rng.normal(0, 0.1, HIDDEN).astype(np.float32)
    moments = [[np.zeros_like(part), np.zeros_like(part)] for part in (inputs, outputs)]
    for step in range(1, STEPS + 1):
        batch = [own[i] for own in sets for i in rng.integers(len(own), size=SEARCHES_OF_EACH_SET)]
        gradients = _gradients(batch, mean, scale, inputs, outputs)
        rate = LEARNING_RATE * min(1, 2 * (1 - step / STEPS))
        for part, gradient, (first, second) in zip(
            (inputs, outputs), gradients, moments, strict=True
        ):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            part -= rate * first / (np.sqrt(second / (1 - 0.99**step)) + 1e-8)
    # The engine is given features as they are.
    inputs[:-1] /= scale[:, None]
    inputs[-1] -= mean @ inputs[:-1]
    weights = (*inputs[:, :-1].ravel(), *inputs[:-1, -1], *outputs)
    return [round(float(weight), 4) + 0 for weight in weights]


def _gradients(
    batch: list[Example],
    mean: np.ndarray,
    scale: np.ndarray,
    inputs: np.ndarray,
    outputs: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    rows = (np.concatenate([example.features for example in batch]) - mean) / scale
    sizes = [len(example.shares) for example in batch]
    starts = np.cumsum([0, *sizes[:-1]])
    sums = rows @ inputs[:-1] + inputs[-1]
    hidden = np.maximum(sums[:, :-1], 0)
    odds = hidden @ outputs + sums[:, -1]
    odds = np.exp(odds - np.repeat(np.maximum.reduceat(odds, starts), sizes))
    shares = odds / np.repeat(np.add.reduceat(odds, starts), sizes)
    errors = (shares - np.concatenate([example.shares for example in batch])) / len(batch)
    of_sums = np.column_stack([np.outer(errors, outputs) * (hidden > 0), errors])
    of_inputs = np.vstack([rows.T @ of_sums + DECAY * inputs[:-1], of_sums.sum(0)])
    return of_inputs, errors @ hidden + DECAY * outputs
