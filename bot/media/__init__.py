"""Downloads, picture fingerprints and OCR."""

from dechaff.media.download import Downloader
from dechaff.media.pictures import Pictures, Seen

__all__ = ["Downloader", "Pictures", "Seen"]
