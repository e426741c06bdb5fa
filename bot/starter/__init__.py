"""What all servers share: the tokenizer and the starter model."""

from dechaff.core.classifier_settings import ClassifierSettings
from dechaff.core.model import Base
from dechaff.core.tokens import Tokenizer


def load_base(settings: ClassifierSettings) -> Base:
    return Base(settings, Tokenizer(settings, list))
