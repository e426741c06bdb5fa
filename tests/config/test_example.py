import re
from pathlib import Path

from dechaff.config import Config, load_config, resolve
from dechaff.config.schema import Layer, Metrics
from dechaff.core.classifier_settings import ClassifierSettings
from dechaff.core.settings import CategoryRule, Moderation

EXAMPLE = Path(__file__).parents[2] / "config.example.toml"
TEXT = EXAMPLE.read_text("utf-8")
UNCOMMENTED = re.sub(r"(?m)^#(?=\S)", "", TEXT)


def test_the_example_loads_as_it_is():
    assert resolve(load_config(EXAMPLE), 123, [789], {}).settings == Moderation()


def test_every_key_is_explained():
    tables = {"metrics", "classifier", "defaults", "guilds", "categories", "files"}
    sections = (Config, Metrics, ClassifierSettings, Layer, CategoryRule)
    keys = {key for section in sections for key in section.model_fields} - tables
    assert set(re.findall(r"(?m)^# .*\n#?(\w+) = ", TEXT)) == keys


def test_the_defaults_that_it_shows_are_the_real_ones(load):
    shown, real = load(re.sub(r"(?m)^.*# an example.*$", "", UNCOMMENTED)), load("")
    assert resolve(shown, 123, [789], {}).settings == Moderation()
    moderation = {"defaults", "guilds"}
    assert shown.model_dump(exclude=moderation) == real.model_dump(exclude=moderation)


def test_its_examples_load(load, tmp_path):
    (tmp_path / "stop_words.txt").touch()
    (tmp_path / "words.txt").touch()
    config = load(UNCOMMENTED.replace('method = "reweighted"', 'method = "multinomial"'))
    assert resolve(config, 123, [789], {}).settings.categories["spam"].strongest_action == "allow"
    assert config.classifier.user_dictionary == tmp_path / "words.txt"
    assert tmp_path / "stop_words.txt" in config.files
