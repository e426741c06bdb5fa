import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from dechaff.config import load_config


def test_unanswered_questions_give_the_safe_defaults(dechaff):
    assert "dechaff run" in dechaff("init").out
    config = load_config(Path("config.toml"))
    assert (config.defaults.mode, config.learn_from_members) == ("watch", False)


def test_answers_are_written_and_wrong_ones_asked_again(dechaff):
    answers = 'perhaps\nY\nyes\nmysql://db\ndata\\"名".db\n'
    assert "--config my.toml" in dechaff("init", "--config", "my.toml", stdin=answers).out
    config = load_config(Path("my.toml"))
    assert (config.defaults.mode, config.learn_from_members) == ("enforce", True)
    assert Path(config.database).name == 'data\\"名".db'


def test_a_config_is_replaced_only_by_force(dechaff):
    Path("config.toml").write_text("# mine")
    assert dechaff("init").code == 1
    assert Path("config.toml").read_text() == "# mine"
    assert dechaff("init", "--force").code == 0


def test_the_version_needs_nothing_that_is_slow_to_load():
    command = [sys.executable, "-X", "importtime", "-m", "dechaff", "--version"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == f"dechaff {version('dechaff')}\n"
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not imported & {"discord", "jieba", "numpy", "sqlalchemy"}
