"""Files that hold members' text: private from the first byte, and never half-written."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dechaff.core.errors import DechaffError


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give an empty, owner-only file, which takes the target's place once it is on disk."""
    try:
        if target.exists() and not target.is_file():
            raise DechaffError(f"cannot write {target}: it is not an ordinary file")
        real = target.resolve()
        handle, name = tempfile.mkstemp(".partial", f"{real.name}.", real.parent)
        os.close(handle)
        partial = Path(name)
        try:
            yield partial
            with partial.open("r+b") as file:
                os.fsync(file)
            partial.replace(real)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise DechaffError(f"cannot write {target}: {error.strerror}") from None
