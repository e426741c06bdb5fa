"""Load what the textbook's tokenizer needs: jieba, word lists and the operator's own function."""

import contextlib
import io
import logging
import pkgutil
import warnings
from functools import lru_cache
from pathlib import Path

from dechaff.core.classifier_settings import ClassifierSettings
from dechaff.core.errors import DechaffError
from dechaff.core.normalise import simplifier
from dechaff.core.reading import read
from dechaff.core.tokens import Cut, Tokenizer
from dechaff.starter.cache import cache_folder


def load_tokenizer(settings: ClassifierSettings) -> Tokenizer:
    listed = [*settings.stop_words, *_text(settings.stop_words_file, "stop_words_file").split()]
    stop_words = frozenset({*listed, *(read(word).plain for word in listed)})
    if settings.tokenizer:
        return Tokenizer(settings, _imported(settings.tokenizer), stop_words)
    return Tokenizer(
        settings, _jieba(_text(settings.user_dictionary, "user_dictionary")), stop_words
    )


def _text(path: Path | None, key: str) -> str:
    try:
        return path.read_text(encoding="utf-8-sig") if path else ""
    except (OSError, UnicodeDecodeError) as error:
        raise DechaffError(f"classifier.{key}: cannot read {path} as UTF-8: {error}") from error


def _imported(name: str) -> Cut:
    try:
        cut: Cut = pkgutil.resolve_name(name)
        "".join(cut("a first try"))
    except Exception as error:  # the operator's code may raise anything
        raise DechaffError(f"classifier.tokenizer: {name} does not work: {error!r}") from error
    return cut


@lru_cache(maxsize=1)
def _jieba(user_dictionary: str) -> Cut:
    with warnings.catch_warnings(action="ignore"):  # its own, about escapes and pkg_resources
        import jieba

    jieba.setLogLevel(logging.CRITICAL)
    cutter = jieba.Tokenizer()
    cutter.tmp_dir = str(cache_folder())  # not the shared temporary folder
    with contextlib.suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
    cutter.load_userdict(io.StringIO(simplifier().convert(user_dictionary)))
    return lambda run: cutter.lcut(run, HMM=False)
