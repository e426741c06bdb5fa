"""Turn a picture's bytes into pixels and a fingerprint, within limits."""

import io
from itertools import islice

import numpy as np
from PIL import Image, ImageFilter, ImageOps, ImageSequence

from dechaff.core.errors import DechaffError
from dechaff.core.thumbprint import SIDE, thumbprint

MAX_PIXELS = 17_000_000
MAX_JPEG_PIXELS = 65_000_000  # a JPEG is unpacked at a fraction of its size
MAX_FRAMES = 4
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "AVIF")  # what Discord shows inline
_LARGEST = (1600, 1600)  # enough to read a screenshot's text
_BACKGROUND = (49, 51, 56)  # Discord's dark theme, on which a transparent picture is seen


def decode(data: bytes) -> tuple[Image.Image, bytes] | None:
    """Return the first frame that shows anything, as a member sees it, and its fingerprint."""
    with Image.open(io.BytesIO(data), formats=_FORMATS) as file:
        _check_size(file, MAX_JPEG_PIXELS)
        file.draft("RGB", _LARGEST)
        for frame in islice(ImageSequence.Iterator(file), MAX_FRAMES):
            _check_size(frame, MAX_PIXELS)
            picture = _as_seen(frame)
            if fingerprint := thumbprint(np.asarray(_grid(picture))):
                return picture, fingerprint
    return None


def _grid(picture: Image.Image) -> Image.Image:
    grid = picture.convert("L").resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    # Across a thin strip a cell is a pixel or two, which resizing does not preserve.
    aspect = picture.width / picture.height
    across, down = (min(max(ratio / 3 - 0.75, 0), 4) for ratio in (1 / aspect, aspect))
    return grid.filter(ImageFilter.GaussianBlur((across, down)))


def _check_size(picture: Image.Image, limit: int) -> None:
    if picture.width * picture.height > limit:
        raise DechaffError(f"the picture has more than {limit:,} pixels")


def _as_seen(frame: Image.Image) -> Image.Image:
    picture = frame.convert("RGBA" if frame.has_transparency_data else "RGB")
    picture.thumbnail(_LARGEST, Image.Resampling.BILINEAR)
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode == "RGB":
        return picture
    seen = Image.new("RGB", picture.size, _BACKGROUND)
    seen.paste(picture, mask=picture)
    return seen
