"""The repetition check: text that says far less than its length suggests."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise

from dechaff.core.characters import HAN
from dechaff.core.reading import Reading
from dechaff.core.settings import Moderation
from dechaff.core.verdict import Action, Signal

_WALL_LETTERS = 1000
_WALL_NOVELTY = 0.05  # the share of its pairs of tokens that are not repeats
_CODE_BLOCK = re.compile(r"```.*?```", re.DOTALL)
_TOKEN = re.compile(rf":\w{{1,32}}:|[{HAN}{{}}]|[^\W_{HAN}]+")
_CHEER = re.compile(
    r":.*|[哈呵嘿嘻啊呜哇草]|a?(?:[hj][aei]++)++h?|l[ol]+|lmao+|xd+|g+|[fwㅋ]+|[ха]+|(\d)\1+|23+"
)


def entropy(tokens: Sequence[Hashable]) -> float:
    """Return the Shannon entropy of the tokens, in bits."""
    total = len(tokens)
    return sum(count / total * math.log2(total / count) for count in Counter(tokens).values())


def repetition(reading: Reading, settings: Moderation) -> Signal | None:
    """Flag repeated words, and delete a wall of them. Laughter, emoji and code are innocent."""
    text, words, least = reading.plain, reading.words, settings.repetition_min_variety
    if len(text) < 4 * settings.repetition_min_words:
        return None
    if least <= 0.5 and 2 * len(set(words)) > len(words) > len(text) / 12:
        return None  # words of the usual length and mostly different, as in nearly all chat
    if "```" in reading.raw:
        text = _CODE_BLOCK.sub(" ", reading.raw).lower()
    tokens = [token for token in _TOKEN.findall(text) if not _CHEER.fullmatch(token)]
    if len(tokens) < settings.repetition_min_words:
        return None
    variety = entropy(tokens) / math.log2(len(tokens))
    if variety >= least:
        return None
    novelty = len(set(pairwise(tokens))) / len(tokens)
    is_wall = sum(map(len, tokens)) >= _WALL_LETTERS and novelty < _WALL_NOVELTY
    return Signal("repetition", Action.DELETE if is_wall else Action.FLAG, variety)
