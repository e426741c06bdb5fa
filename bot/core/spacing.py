"""Join letters and Han characters that were pulled apart by spaces or punctuation."""

import re
from collections import Counter

from dechaff.core.characters import HAN, LETTER
from dechaff.core.lexicon import is_word, split_words
from dechaff.core.spelling import read_digits

_SINGLE = "|".join(rf"[{kind}](?<![{kind}].)(?![{kind}])" for kind in (LETTER, HAN, "0-9"))
_RUN = re.compile(rf"(?:{_SINGLE})(?:[\W_]{{0,24}}+(?:{_SINGLE}))+")
_GAPS = re.compile(r"([\W_]+)")
_LONGEST_WORD = 18
_LIST_GAPS = (",", "、", ", ")
_HAN_CHARACTER = re.compile(f"[{HAN}]")
_RUSSIAN_WORD = re.compile("[а-я]{5,}")
_HANDLE = re.compile(r"[a-z\d]{6}")
_ENGLISH = re.compile("[a-z]{3,}")
# Between Han characters: a gap before every one or two, and symbols that no sentence needs.
_HAN_PAIRS = re.compile(rf"[{HAN}](?<![{HAN}].)[{HAN}]?(?: [{HAN}]{{1,2}}+(?![{HAN}])){{3,}}")
_HAN_FILLER = re.compile(rf"[*_|`~^·•★☆](?<=[{HAN}].)[*_|`~^·•★☆]{{0,7}}+(?=[{HAN}])")


def join_spaced(text: str, marks: list[str]) -> str:
    """Rejoin a lower-case text, if any run of single characters in it spells something."""
    runs = [_GAPS.split(run) for run in _RUN.findall(text)]
    gaps = {_letter_gap(run) for run in runs if len(run) >= 5 and _spells_something(run)}
    if not gaps:
        return text
    # Evenly spaced letters do not show where their words end.
    between = Counter(part for run in runs for part in run[1::2])
    wide = sum(count for part, count in between.items() if part.isspace() and part not in gaps)
    even = {gap for gap in gaps if gap.isspace() and between[gap] > 12 * wide}
    joined = _RUN.sub(lambda run: _join(_GAPS.split(run[0]), gaps, even), text)
    if len(text) - len(joined) >= 3 and gaps.difference(_LIST_GAPS):
        marks.append("disguise:spaced")
    return joined


def join_han(text: str) -> str:
    """Drop lighter padding from Chinese. It is too common in honest chat to earn a mark."""
    if " " in text:
        text = _HAN_PAIRS.sub(lambda run: run[0].replace(" ", ""), text)
    return _HAN_FILLER.sub("", text)


def _letter_gap(run: list[str]) -> str:
    """What stands between the letters of a run, or "" if that changes from letter to letter."""
    [(gap, count)] = Counter(run[1::2]).most_common(1)
    return gap if count * 5 > len(run) - 1 or gap.isspace() else ""


def _without_gap(between: str, gap: str) -> str:
    if between == gap or not (gap or between.isspace()):
        return ""
    if len(gap) == 1 and len(between) % 2 and not between[::2].strip(gap):
        return between[1::2]  # the text's own spaces and punctuation were spaced out as well
    return between


def _joined(run: list[str], gap: str) -> str:
    return "".join(_without_gap(part, gap) if at % 2 else part for at, part in enumerate(run))


def _spells_something(run: list[str]) -> bool:
    gap = _letter_gap(run)
    joined = _joined(run, gap)
    if not joined.isascii():
        han = len(set(_HAN_CHARACTER.findall(joined)))
        if han >= (3 if gap and gap not in _LIST_GAPS else 5) or _RUSSIAN_WORD.search(joined):
            return True
        if han and gap.isspace() and _HANDLE.search(joined):
            return True
    sample = " ".join(_ENGLISH.findall(read_digits(joined[:60], [])))
    words = [word for word in split_words(sample).split() if len(word) > 2 and is_word(word)]
    return sum(map(len, words)) >= min(max(4, len(sample) / 2), 12) and len(set(sample)) > 2


def _join(run: list[str], gaps: set[str], even: set[str]) -> str:
    if len(run) == 1:
        return run[0]
    between = Counter(run[1::2])
    gap = max(sorted(gaps), key=between.__getitem__)
    if not between[gap] and ("" not in gaps or len(run) < 5):
        return "".join(run)
    joined = _joined(run, gap if between[gap] else "")
    return split_words(joined, longer_than=2 if gap in even else _LONGEST_WORD)
