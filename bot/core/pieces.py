"""Put the weights of features down to pieces of a message that a person can read."""

import re
from collections.abc import Callable
from itertools import compress, groupby

import numpy as np

from dechaff.core import features
from dechaff.core.characters import HAN
from dechaff.core.reading import Reading
from dechaff.core.weights import Array

Weigh = Callable[[Array], Array]

_WORD = re.compile(f"[^\\s{HAN}]+")
_HAN_RUN = re.compile(f"[{HAN}]+")
_EDGES = ".,:;\"'()[]*_。、"
_MOST = 300  # pieces of each kind
_LONGEST_WORD = 40
_LONGEST_PHRASE = 6
_FAINT = 0.15
_KNOWN = 0.8  # of a word's features


def weigh(reading: Reading, weights: Weigh) -> dict[str, float]:
    owned = {link.host: features.of_link(link) for link in reading.links[:_MOST]}
    for word in list(dict.fromkeys(_WORD.findall(reading.plain)))[:_MOST]:
        if shown := word.strip(_EDGES)[:_LONGEST_WORD]:
            owned[shown] = features.of_word(word)
    found = _shared_out(owned, weights) if owned else {}
    for run in _HAN_RUN.findall(reading.plain)[:_MOST]:
        found |= _phrases(run, weights)
    return {piece: weight for piece, weight in found.items() if abs(weight) >= _FAINT}


def _shared_out(owned: dict[str, Array], weights: Weigh) -> dict[str, float]:
    """A feature counts once in a message, so the pieces that have it share its weight."""
    ids, places, owners = np.unique(
        np.concatenate([*owned.values()]), return_inverse=True, return_counts=True
    )
    sizes = np.array([*map(len, owned.values())])
    shares, starts = (weights(ids) / owners)[places], sizes.cumsum() - sizes
    sums = np.add.reduceat(shares, starts)
    # A word that was never seen leans normal only by the chance of its letters.
    telling = (sums > 0) | (np.add.reduceat(shares != 0, starts) >= _KNOWN * sizes)
    return dict(compress(zip(owned, sums.tolist(), strict=True), telling))


def _phrases(run: str, weights: Weigh) -> dict[str, float]:
    """Cut Han characters into phrases whose neighbouring pairs all lean one way."""
    singles, pairs = weights(features.han_runs(run)).reshape(2, 2, -1).sum(axis=0)
    if len(run) == 1:
        return {run: float(singles[0])}
    strengths = np.abs(pairs[:-1])
    known = strengths >= strengths.mean() / 3
    leanings = np.sign(pairs[:-1] + (singles[:-1] + singles[1:]) / 2) * known
    alone, paired, phrases = singles.tolist(), pairs.tolist(), {}
    for leaning, group in groupby(range(len(leanings)), leanings.tolist().__getitem__):
        places = list(group)
        for start in places[::_LONGEST_PHRASE] if leaning else ():
            end = min(start + _LONGEST_PHRASE, places[-1] + 2)
            phrases[run[start:end]] = sum(alone[start:end] + paired[start : end - 1])
    return phrases
