"""The repetition check: text that says far less than its length suggests."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from dechaff.core.characters import HAN
from dechaff.core.reading import Reading
from dechaff.core.settings import Moderation
from dechaff.core.verdict import Action, Signal

WALL_CHARACTERS = 1000
WALL_SHARE = 0.95  # of its word pairs are repeats
_SHORTEST = 80  # characters; less than a line or two bothers nobody
_CODE_BLOCK = re.compile(r"```.*?```", re.DOTALL)
_TOKEN = re.compile(rf"[{HAN}{{}}]|[^\W\d_{HAN}]+")
_CHEER = re.compile(r"[哈呵嘿嘻啊呜哇草]|(?:a?h[aeio])+h?|l[ol]+|lmao+|xd+|g+|w+|[ха]+")


def entropy(tokens: Sequence[object]) -> float:
    """Return the Shannon entropy of the tokens, in bits."""
    total = len(tokens)
    return sum(count / total * math.log2(total / count) for count in Counter(tokens).values())


def repetition(reading: Reading, settings: Moderation) -> Signal | None:
    """Flag repeated words, and delete a wall of them. Laughter, emoji and code are innocent."""
    words = reading.words
    if len(reading.plain) < _SHORTEST or not settings.repetition:
        return None
    if len(set(words)) * 2 > len(words) > len(reading.plain) / 12:
        return None  # varied words of the usual length, as nearly all chat is
    text = _CODE_BLOCK.sub(" ", reading.raw).lower() if "```" in reading.raw else reading.plain
    tokens = [token for token in _TOKEN.findall(text) if not _CHEER.fullmatch(token)]
    if len(tokens) < settings.repetition_min_words:
        return None
    variety = entropy(tokens) / math.log2(len(tokens))
    if variety >= settings.repetition_min_variety:
        return None
    is_wall = sum(map(len, tokens)) >= WALL_CHARACTERS and len(set(words)) < len(tokens) * (
        1 - WALL_SHARE
    )
    return Signal("repetition", Action.DELETE if is_wall else Action.FLAG, variety)
