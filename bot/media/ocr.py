"""Read the English and Chinese text in a picture, with the `ocr` extra."""

from functools import cached_property
from importlib.util import find_spec
from typing import Any

from PIL import Image


def ocr_installed() -> bool:
    return all(find_spec(name) for name in ("rapidocr", "onnxruntime"))


class Reader:
    """Slow, and loads its models at first use: call it from one thread, off the loop."""

    @cached_property
    def _engine(self) -> Any:
        from rapidocr import RapidOCR

        return RapidOCR(
            params={
                "Global.use_cls": False,
                "Global.log_level": "critical",
                "Det.limit_type": "max",
                "EngineConfig.onnxruntime.intra_op_num_threads": 1,
                "EngineConfig.onnxruntime.inter_op_num_threads": 1,
            }
        )

    def read(self, picture: Image.Image) -> str:
        return "\n".join(self._engine(picture).txts or ())
