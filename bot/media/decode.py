"""Turn a picture's bytes into pixels and a fingerprint, within limits. Call these off the loop."""

import io

import numpy as np
from PIL import Image, ImageOps

from dechaff.core.errors import DechaffError
from dechaff.core.thumbprint import SIDE, thumbprint

MAX_PIXELS = 25_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")  # what Discord shows inline
_LONGEST_SIDE = 1600  # enough to read a screenshot's text
_BACKGROUND = (49, 51, 56)  # Discord's dark theme, on which a transparent picture is seen


def decode(data: bytes) -> Image.Image:
    """Return the first frame as a member sees it."""
    with Image.open(io.BytesIO(data), formats=_FORMATS) as file:
        file.draft("RGB", (_LONGEST_SIDE, _LONGEST_SIDE))
        if file.width * file.height > MAX_PIXELS:
            raise DechaffError(f"the picture has more than {MAX_PIXELS:,} pixels")
        picture = file.convert("RGBA" if file.has_transparency_data else "RGB")
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode == "RGB":
        return picture
    seen = Image.new("RGB", picture.size, _BACKGROUND)
    seen.paste(picture, mask=picture)
    return seen


def fingerprint(picture: Image.Image) -> bytes | None:
    grey = picture.convert("L").resize((4 * SIDE, 4 * SIDE), Image.Resampling.BILINEAR)
    grid = grey.resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    return thumbprint(np.asarray(grid))
