"""Downloads, picture fingerprints, OCR and the chart."""

from dechaff.media.chart import Chart, Painter
from dechaff.media.download import Downloader
from dechaff.media.pictures import Pictures, Seen

__all__ = ["Chart", "Downloader", "Painter", "Pictures", "Seen"]
