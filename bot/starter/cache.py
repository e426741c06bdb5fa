"""Keep the compiled starter in the user's cache folder, as plain arrays."""

import contextlib
import hashlib
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import platformdirs

from dechaff import core
from dechaff.core.counts import Counts
from dechaff.core.fitting import Starter
from dechaff.core.model import Base
from dechaff.starter.examples import corpus_files

_KEPT = 3  # releases that may be installed side by side


def cache_folder() -> Path:
    return platformdirs.user_cache_path("dechaff")


def compiled(build: Callable[[], Base]) -> Base:
    """Load what `build` made of this corpus with this code, or else call it."""
    path = cache_folder() / f"starter-{_fingerprint()}.npz"
    with contextlib.suppress(OSError, EOFError, KeyError, ValueError, BadZipFile):
        return _load(path)
    base = build()
    with contextlib.suppress(OSError):  # it only saves time
        _save(base, path)
    return base


def _fingerprint() -> str:
    digest = hashlib.sha256(np.__version__.encode())
    code = [*Path(core.__file__).parent.glob("*.*"), *Path(__file__).parent.glob("*.py")]
    for path in [*sorted(code), *corpus_files()]:
        digest.update(f"{path.parent.name}/{path.name}".encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def _load(path: Path) -> Base:
    with path.open("rb") as file, np.load(file) as saved:
        counts = {
            label: Counts(saved[f"{label}.ids"], saved[f"{label}.values"], *saved[label].tolist())
            for label in saved["labels"].tolist()
        }
        scripts = dict(zip(saved["scripts"].tolist(), saved["normal_in"].tolist(), strict=True))
        return Base(None, counts, scripts, Starter(*(saved[name] for name in Starter._fields)))


def _save(base: Base, path: Path) -> None:
    assert base.starter
    arrays: dict[str, Any] = base.starter._asdict() | {
        "labels": list(base.counts),
        "scripts": list(base.scripts),
        "normal_in": list(base.scripts.values()),
    }
    for label, (ids, values, *sizes) in base.counts.items():
        arrays |= {f"{label}.ids": ids, f"{label}.values": values, label: sizes}
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        np.savez(draft, **arrays)
        draft.replace(path)
    for old in sorted(path.parent.glob("starter-*.npz"), key=lambda x: x.stat().st_mtime)[:-_KEPT]:
        old.unlink()
