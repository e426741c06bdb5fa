"""The textbook's words: jieba for Han runs, lower-cased words and symbols elsewhere."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from dechaff.core.characters import HAN
from dechaff.core.classifier_settings import ClassifierSettings
from dechaff.core.reading import Reading

Cut = Callable[[str], Iterable[str]]

_PIECE = re.compile(rf"([{HAN}]{{1,100}})|([^\W{HAN}]+(?:'[a-z]+)?)|(\S)")
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass(frozen=True)
class Tokenizer:
    settings: ClassifierSettings
    cut: Cut  # jieba, for Han runs; or the operator's own, for whole messages
    stop_words: frozenset[str] = frozenset()

    def __call__(self, reading: Reading) -> list[str]:
        if self.settings.tokenizer:
            tokens = list(self.cut(reading.raw))
        else:
            tokens = [*self._words(reading.plain), *(link.host for link in reading.links)]
        return [token for token in tokens if token not in self.stop_words]

    def _words(self, text: str) -> Iterable[str]:
        shortest = self.settings.shortest_word
        for han, word, symbol in _PIECE.findall(text):
            if han:
                yield from (piece for piece in self.cut(han) if len(piece) >= shortest)
            elif word.isdigit():
                if word in self.settings.keep_numbers or _YEAR.fullmatch(word):
                    yield word
            elif len(word) >= shortest:
                yield word
            elif symbol and self.settings.keep_symbols:
                yield symbol
