import pytest

from dechaff.config import load_config


@pytest.fixture
def load(tmp_path):
    """Load a config from its text."""

    def load(text):
        path = tmp_path / "config.toml"
        path.write_bytes(text.encode())
        return load_config(path)

    return load
