"""What all servers share: the starter model, and the textbook's tokenizer."""

from dechaff.core import reading
from dechaff.core.classifier_settings import ClassifierSettings
from dechaff.core.model import Base
from dechaff.starter import cache
from dechaff.starter.examples import examples
from dechaff.starter.tokenizer import load_tokenizer


def load_base(settings: ClassifierSettings) -> Base:
    """Slow: call it once, off the event loop."""
    reading.warm()
    if settings.method == "reweighted":
        return cache.compiled(lambda: Base().started(examples())) if settings.starter else Base()
    base = Base(load_tokenizer(settings))
    return base.started(examples()) if settings.starter else base
