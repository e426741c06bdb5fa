"""How alike two messages are, by their sketches."""

from collections.abc import Sequence

from dechaff.core.sketch import DISTINCTIVE_WORDS, Sketch

_MOSTLY = 0.55  # of words and of phrases; one word in five changed leaves about 0.7
_MANY_WORDS = 10


class Probe:
    """A message, ready to be compared with many others."""

    def __init__(self, message: Sketch) -> None:
        self._links = {*message.links}
        self._detail = message.detail
        self._words = {*self._detail.words}
        self._phrases = {*self._detail.phrases}

    def similarity(self, other: Sketch) -> float:
        """Return how much the two have in common, from 0 to 1."""
        theirs = other.detail
        shared = _share(self._words, theirs.words) * theirs.word_count
        shared += len(self._links.intersection(other.links))
        total = len(self._links) + self._detail.word_count + len(other.links) + theirs.word_count
        return min(1.0, 2 * shared / total)

    def copies(self, original: Sketch) -> float:
        """Return how much of the original this message holds, or 0 if it is no near-copy."""
        theirs = original.detail
        if self._detail.warns and not theirs.warns:
            return 0.0
        if theirs.size < DISTINCTIVE_WORDS:
            return float(self._repeats_link(original))
        same_link = not self._links.isdisjoint(original.links)
        # Spam often echoes an honest message and adds a link: the honest one is no copy of that.
        # And two videos' previews may share every word.
        if original.links and not same_link and (original.media or not self._links):
            return 0.0
        held = (_share(self._words, theirs.words) + _share(self._phrases, theirs.phrases)) / 2
        # The less the original says, the more of it an innocent message can hold by chance.
        return held if held >= _MOSTLY + (0 if same_link else 1.4 / theirs.size) else 0.0

    def _repeats_link(self, original: Sketch) -> bool:
        """A link with hardly a word is copied only by that link with the same words."""
        theirs = original.detail
        if not self._links.issuperset(original.links):
            return False
        if len(self._words.symmetric_difference(theirs.words)) <= 2:
            return True
        return len(theirs.phrases) >= 3 and _share(self._phrases, theirs.phrases) >= 0.75


def are_variations(one: Sketch, other: Sketch) -> bool:
    """Say whether two live messages could be one with variations, whichever came first."""
    if bool(one.links) != bool(other.links):
        return False
    same_link = bool(one.links) and not {*one.links}.isdisjoint(other.links)
    words = len({*one.words}.intersection(other.words))
    fewest, most = sorted((len(one.words), len(other.words)))
    if not same_link and (one.media or other.media or words < min(most / 3, _MANY_WORDS)):
        return False
    mine, theirs = one.detail, other.detail
    if mine.warns != theirs.warns:
        return False
    if min(mine.size, theirs.size) < DISTINCTIVE_WORDS:
        if same_link:
            return words >= 2 or max(mine.size, theirs.size) < DISTINCTIVE_WORDS
        return words >= max(2, most - 1)
    phrases = len({*mine.phrases}.intersection(theirs.phrases))
    held = (words / fewest + phrases / min(len(mine.phrases), len(theirs.phrases))) / 2
    if same_link or words >= _MANY_WORDS * (2 if mine.unspaced else 1):
        return held >= _MOSTLY - 0.2
    return held >= _MOSTLY and words >= most / 3


def _share(held: set[int], wanted: Sequence[int]) -> float:
    return len(held.intersection(wanted)) / len(wanted) if wanted else 0.0
