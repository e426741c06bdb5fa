"""The config file, and the cascade that joins it with what was set from Discord."""

from dechaff.config.cascade import Resolved, Source, resolve
from dechaff.config.keys import CATEGORY_KEYS, SETTING_KEYS, parse_setting, setting_key
from dechaff.config.load import find_config, load_config
from dechaff.config.schema import Config

__all__ = [
    "CATEGORY_KEYS",
    "SETTING_KEYS",
    "Config",
    "Resolved",
    "Source",
    "find_config",
    "load_config",
    "parse_setting",
    "resolve",
    "setting_key",
]
