"""Multinomial and complement naive Bayes, in log space. Rows are categories, columns features."""

import numpy as np

from dechaff.core.weights import Array


def log_likelihoods(counts: Array, totals: Array, vocabulary: int, alpha: float) -> Array:
    """Return log P(feature | category). A category's total is of tokens, not of messages."""
    return np.asarray(np.log((counts + alpha) / (totals[:, None] + alpha * vocabulary)))


def multinomial_weights(counts: Array, alpha: float) -> Array:
    return log_likelihoods(counts, counts.sum(axis=1), counts.shape[1], alpha)


def complement_weights(counts: Array, alpha: float) -> Array:
    """Weigh each feature by how rare it is in all the other categories."""
    return -multinomial_weights(counts.sum(axis=0) - counts, alpha)


def shares(scores: Array) -> Array:
    """Turn log scores into shares that sum to one."""
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())
