"""A picture's fingerprint: a coarse hash to find it by, and a small grey grid to be sure by.

A perceptual hash alone sees a screenshot's layout and hardly its text. The grid sees a changed
line, and averages away what resizing and recompression do.
"""

import numpy as np
from numpy.typing import NDArray

SIDE = 64

_VERSION = b"\x01"
_BANDS = 16  # of 16 bits each; hashes less than 16 bits apart always share one
_GRID_START = len(_VERSION) + 2 * _BANDS
_LENGTH = _GRID_START + SIDE * SIDE
_WAVES = np.cos(np.pi / SIDE * np.outer(np.arange(1, 17), np.arange(SIDE) + 0.5))
_MIN_CORNERS = 8  # blanks, gradients and stripes have none
_MAX_BITS = 32


def thumbprint(grid: NDArray[np.uint8]) -> bytes | None:
    """Fingerprint a picture that has been shrunk to SIDE × SIDE greys, unless it is flat."""
    greys = grid.astype(np.float64)
    corners = np.abs(np.diff(np.diff(greys, axis=0), axis=1)) > 4
    if corners.sum() < _MIN_CORNERS:
        return None
    spectrum = _WAVES @ greys @ _WAVES.T
    return _VERSION + np.packbits(spectrum > np.median(spectrum)).tobytes() + grid.tobytes()


def bands(fingerprint: bytes) -> list[int]:
    """Return the keys under which a picture's copies are found; none for a foreign format."""
    if len(fingerprint) != _LENGTH or not fingerprint.startswith(_VERSION):
        return []
    code = fingerprint[len(_VERSION) : _GRID_START]
    return [band << 16 | code[2 * band] << 8 | code[2 * band + 1] for band in range(_BANDS)]


def distance(one: bytes, other: bytes) -> int:
    """Count the bits in which the coarse hashes differ."""
    return (int.from_bytes(one[:_GRID_START]) ^ int.from_bytes(other[:_GRID_START])).bit_count()


def same_picture(one: bytes, other: bytes) -> bool:
    if one == other:
        return True
    if distance(one, other) > _MAX_BITS:
        return False
    # Recompression changes every cell a little. Other text changes a few cells much.
    change = _grid(one) - _grid(other)
    return bool(np.abs(change).max() <= min(2 + 6 * change.std(), 16))


def _grid(fingerprint: bytes) -> NDArray[np.float64]:
    grid = np.frombuffer(fingerprint, np.uint8, offset=_GRID_START)
    return grid.reshape(SIDE, SIDE).astype(np.float64)
