import subprocess
import sys
import zlib
from collections import Counter

import pytest

from dechaff.core.classifier_settings import ClassifierSettings
from dechaff.core.lesson import NORMAL, Lesson
from dechaff.core.model import Base, Model
from dechaff.core.reading import read
from dechaff.starter import cache, load_base
from dechaff.starter.examples import corpus_files, examples

SCAM = "Free Nitro giveaway, claim your gift now"


@pytest.fixture(scope="module")
def small():
    return Base().started(examples()[::20])


def lines_of(path):
    return path.read_text("utf-8").splitlines()


def score(base):
    return Model.taught(base, [Lesson("cheap mangoes here", "spam")]).score(read(SCAM))


def test_the_corpus_is_large_distinct_and_mostly_normal():
    lines = [line for path in corpus_files() for line in lines_of(path)]
    labels = Counter(path.parent.name for path in corpus_files() for _ in lines_of(path))
    assert len(set(lines)) == len(lines) >= 5000
    assert set(labels) == {NORMAL, "scam", "spam", "gambling", "adult", "abuse"}
    assert 0.6 < labels[NORMAL] / labels.total() < 0.75


def test_reserved_domains_are_not_what_it_learns():
    model = Model(load_base(ClassifierSettings()))
    real, reserved = (model.score(read(f"{SCAM} https://qwv.{x}/a")) for x in ("net", "example"))
    assert real.margin > reserved.margin - 0.5


def test_the_cache_gives_back_what_was_built(small, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    cache.compiled(lambda: small)
    assert score(cache.compiled(lambda: pytest.fail("built again"))) == score(small)


@pytest.mark.parametrize("kept", [0, 1000])
def test_a_damaged_cache_is_rebuilt(small, tmp_path, monkeypatch, kept):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    cache.compiled(lambda: small)
    (saved,) = tmp_path.iterdir()
    saved.write_bytes(saved.read_bytes()[:kept])
    assert cache.compiled(lambda: small) is small
    assert saved.stat().st_size > 1000


def test_it_works_where_nothing_can_be_written(small, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "file" / "cache")
    assert cache.compiled(lambda: small) is small


def test_another_process_builds_the_same_model(small):
    script = (
        "from dechaff.core.model import Base; from dechaff.starter.examples import examples;"
        "import zlib; print(zlib.crc32(Base().started(examples()[::20]).starter.table))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert int(printed.stdout) == zlib.crc32(small.starter.table)
