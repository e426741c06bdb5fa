"""Read the starter's corpus: corpus/<label>/*.txt, a message a line, with \\n for a line break."""

import re
from pathlib import Path
from zlib import crc32

from dechaff.core.lesson import NORMAL, Lesson

CORPUS = Path(__file__).parent / "corpus"

_RESERVED = re.compile(r"(?:\bexample\.(?:com|org|net)|(?<=\w)\.(?:example|test|invalid))\b")
_SUFFIXES = ("com",) * 5 + (
    "net",
    "org",
    "io",
    "co",
    "app",
    "info",
    "cc",
    "ru",
    "site",
    "top",
    "xyz",
)
_SENTENCE_START = re.compile(r"(?:^|(?<=[.!?] ))(?!http)[a-z]|\bi(?=m?\b)")


def corpus_files() -> list[Path]:
    return sorted(CORPUS.glob("*/*.txt"))


def examples() -> list[Lesson]:
    written = [
        Lesson(_as_if_real(line.replace("\\n", "\n"), path.parent.name), path.parent.name)
        for path in corpus_files()
        for line in path.read_text(encoding="utf-8").splitlines()
        if line
    ]
    # Few normal messages are long, so some are joined, or length itself would be suspect.
    chat = [text for text, label in written if label == NORMAL]
    starts = enumerate(range(0, len(chat), 16))
    return written + [Lesson(" ".join(chat[at : at + 3 + n % 10]), NORMAL) for n, at in starts]


def _as_if_real(text: str, label: str) -> str:
    """Take out what tells how the corpus was written, and not what a message is."""
    dice = crc32(text.encode())
    suffix = _SUFFIXES[dice % len(_SUFFIXES)]
    text = _RESERVED.sub(lambda found: f"{'' if found[0][0] == '.' else f'x{dice}'}.{suffix}", text)
    if label != NORMAL:
        text = re.sub("(?i)example", "", text)
    # Both sides get tidy and careless writers.
    style = dice // len(_SUFFIXES) % 3
    if style == 1 and text.isascii():
        text = _SENTENCE_START.sub(lambda found: found[0].upper(), text)
        return f"{text}." if text[-1].isalpha() and "/" not in text.split()[-1] else text
    return (text.lower().rstrip(".!。！") or text) if style == 2 else text
