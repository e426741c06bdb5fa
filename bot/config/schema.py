"""What a config file may hold."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, PlainValidator, ValidationInfo, field_validator

from dechaff.config.lists import SPELLERS, read_list
from dechaff.core.classifier_settings import ClassifierSettings
from dechaff.core.errors import DechaffError, phrase
from dechaff.core.lesson import NORMAL, category_name
from dechaff.core.settings import CategoryRule, Days, Moderation, Section, Snowflake


class Folder:
    """Reads the files that a config names, each once, relative to the config."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.files: list[Path] = []
        self._lists: dict[tuple[Path, Callable[[str], str]], frozenset[str]] = {}

    def locate(self, name: str | Path) -> Path:
        try:
            return self.path / Path(name).expanduser()
        except RuntimeError:
            raise ValueError("no such home folder: write the path in full") from None

    def existing(self, name: str | Path) -> Path:
        path = self.locate(name)
        if not os.path.isfile(path):  # noqa: PTH113 - never raises, unlike Path.is_file
            raise ValueError(f"there is no file {path}")
        self.files.append(path)
        return path

    def entries(self, name: str, spell: Callable[[str], str]) -> frozenset[str]:
        source = (self.existing(name), spell)
        if source not in self._lists:
            self._lists[source] = read_list(*source)
        return self._lists[source]


def _folder(info: ValidationInfo) -> Folder:
    return info.context or Folder(Path.cwd())


def _list_file(name: object, info: ValidationInfo) -> frozenset[str]:
    if not isinstance(name, str):
        raise ValueError("give one file's path, in quotes")
    spell = SPELLERS[str(info.field_name).removesuffix("_file")]
    try:
        return _folder(info).entries(name, spell) if name else frozenset()
    except DechaffError as error:
        raise ValueError(str(error)) from None


def unwanted_category(name: str) -> str:
    try:
        category = category_name(name)
    except DechaffError as error:
        raise ValueError(str(error)) from None
    if category == NORMAL:
        raise ValueError(phrase("normal messages are always allowed, so they take no rule"))
    return category


ListFile = Annotated[frozenset[str], PlainValidator(_list_file)]


class Layer(Moderation):
    """The moderation settings of one scope. Only the keys that were given count."""

    categories: dict[Annotated[str, AfterValidator(unwanted_category)], CategoryRule] = Field(
        default_factory=dict
    )
    allowed_domains_file: ListFile = frozenset()
    blocked_domains_file: ListFile = frozenset()
    allowed_invites_file: ListFile = frozenset()
    blocked_invites_file: ListFile = frozenset()

    @field_validator(*Moderation.model_fields, mode="before")
    @classmethod
    def _no_switch_for_a_number(cls, value: object, info: ValidationInfo) -> object:
        """pydantic would take `keep_days = true` for one day; as a word, it is refused."""
        is_switch = cls.model_fields[str(info.field_name)].annotation is bool
        return str(value).lower() if isinstance(value, bool) and not is_switch else value

    @field_validator(*SPELLERS)
    @classmethod
    def _spelled(cls, entries: frozenset[str], info: ValidationInfo) -> frozenset[str]:
        return frozenset(map(SPELLERS[str(info.field_name)], entries))

    @cached_property
    def given(self) -> dict[str, Any]:
        """The values that this scope sets, category rules under dotted keys."""
        keys = self.model_fields_set - {"categories", "channels"}
        return {key: getattr(self, key) for key in keys} | {
            f"categories.{name}.{key}": getattr(rule, key)
            for name, rule in self.categories.items()
            for key in rule.model_fields_set
        }


class GuildLayer(Layer):
    channels: dict[Snowflake, Layer] = Field(default_factory=dict)


class Metrics(Section):
    enabled: bool = False
    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"  # an empty host means every address
    port: Annotated[int, Field(ge=0, le=65535)] = 9464


class Config(Section):
    """config.example.toml explains each key."""

    database: str = Field(default="dechaff.db", min_length=1, repr=False, validate_default=True)
    learn_from_members: bool = False
    ocr: bool = True
    removal_grace_days: Days = 30
    metrics: Metrics = Field(default_factory=Metrics)
    classifier: ClassifierSettings = Field(default_factory=ClassifierSettings)
    defaults: Layer = Field(default_factory=Layer)
    guilds: dict[Snowflake, GuildLayer] = Field(default_factory=dict)
    files: tuple[Path, ...] = ()  # every path that was read; the loader's to set, not the file's

    @field_validator("classifier")
    @classmethod
    def _files_located(cls, given: ClassifierSettings, info: ValidationInfo) -> ClassifierSettings:
        paths = {key: value for key, value in given if isinstance(value, Path)}
        return given.model_copy(update={key: _folder(info).existing(paths[key]) for key in paths})

    @field_validator("database")
    @classmethod
    def _located(cls, location: str, info: ValidationInfo) -> str:
        scheme, is_url, rest = location.partition("://")
        kind = scheme.lower().partition("+")[0]
        if is_url and kind in ("postgresql", "postgres"):
            return f"postgresql://{rest}"
        if is_url and kind != "sqlite":
            raise ValueError("use a SQLite file's path, or a postgresql:// URL")
        name = rest.removeprefix("/") if is_url else location
        if name in ("", ":memory:") or "\0" in name:
            raise ValueError('name a file, such as "dechaff.db"')
        return str(_folder(info).locate(name))
