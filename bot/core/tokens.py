"""The textbook's words: jieba for Han runs, lower-cased words and symbols elsewhere."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from dechaff.core.classifier_settings import ClassifierSettings
from dechaff.core.reading import Reading

Cut = Callable[[str], Iterable[str]]

HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
_PIECE = re.compile(rf"([{HAN}]{{1,100}})|([^\W{HAN}]+(?:'[a-z]+)?)|(\S)")
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass(frozen=True)
class Tokenizer:
    settings: ClassifierSettings
    cut_han: Cut
    stop_words: frozenset[str] = frozenset()
    cut_all: Cut | None = None  # the operator's own, in place of ours

    def __call__(self, reading: Reading) -> list[str]:
        if self.cut_all:
            tokens = list(self.cut_all(reading.raw))
        else:
            tokens = [*self._cut(reading.plain), *(link.host for link in reading.links)]
        return [token for token in tokens if token not in self.stop_words]

    def _cut(self, text: str) -> Iterable[str]:
        shortest = self.settings.shortest_word
        for han, word, symbol in _PIECE.findall(text):
            if han:
                yield from (piece for piece in self.cut_han(han) if len(piece) >= shortest)
            elif word.isdigit():
                if word in self.settings.keep_numbers or _YEAR.fullmatch(word):
                    yield word
            elif len(word) >= shortest:
                yield word
            elif symbol and self.settings.keep_symbols:
                yield symbol
