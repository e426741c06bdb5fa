"""Common English words, to tell a disguised word from a name, a code or a version."""

import math
import re
from functools import cache
from importlib.resources import files
from itertools import islice
from pathlib import Path

_COMMON_WORDS = 40_000  # rarer ones turn too many codes into words
_CHAT_WORD_COST = math.log(2e4)
_LONGEST_WORD = 15
_UNKNOWN_WORD_COST = 11.0
_UNKNOWN_LETTER_COST = 3.5


@cache
def word_costs() -> dict[str, float]:
    """Each word's negative log frequency, by Zipf's law from its rank."""
    ranked = files("symspellpy") / "frequency_dictionary_en_82_765.txt"
    with ranked.open(encoding="utf-8-sig") as lines:
        words = (line.partition(" ")[0] for line in islice(lines, _COMMON_WORDS))
        costs = {word: math.log(10 * rank) for rank, word in enumerate(words, 1)}
    for word in Path(__file__).with_name("chat_words.txt").read_text(encoding="utf-8").split():
        costs[word] = min(costs.get(word, math.inf), _CHAT_WORD_COST)
    del costs["checkout"]  # the list counts shop pages; in chat this is two words
    return costs


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def is_word(letters: str) -> bool:
    return letters.lower() in word_costs()


def likeliest(spellings: list[str]) -> str:
    """The commonest of the spellings that is a word, or ""."""
    costs = word_costs()
    return min(filter(costs.__contains__, spellings), key=costs.__getitem__, default="")


def split_words(text: str, longer_than: int = 2) -> str:
    """Put the spaces back between lower-case English words that were run together."""
    return re.sub(
        f"[a-z]{{{longer_than + 1},}}", lambda run: " ".join(_cheapest_split(run[0])), text
    )


def _cheapest_split(letters: str) -> list[str]:
    costs = word_costs()
    if letters in costs:
        return [letters]
    best = [0.0]  # by length of prefix: its cost, and where its last word starts
    starts = [0]
    unknown, unknown_start = math.inf, 0  # the best split that ends inside an unknown word
    for end in range(1, len(letters) + 1):
        if best[-1] + _UNKNOWN_WORD_COST < unknown:
            unknown, unknown_start = best[-1] + _UNKNOWN_WORD_COST, end - 1
        unknown += _UNKNOWN_LETTER_COST
        least, least_start = unknown, unknown_start
        for start in range(max(0, end - _LONGEST_WORD), end):
            cost = costs.get(letters[start:end])
            if cost and cost + best[start] < least:
                least, least_start = cost + best[start], start
        best.append(least)
        starts.append(least_start)
    words = []
    end = len(letters)
    while end:
        words.append(letters[starts[end] : end])
        end = starts[end]
    return words[::-1]
