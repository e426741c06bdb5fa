"""The project's own files agree with each other."""

import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SETUPTOOLS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def package_of(path):
    for package, folder in SETUPTOOLS["package-dir"].items():
        if path.is_relative_to(ROOT / folder):
            return ".".join((package, *path.parent.relative_to(ROOT / folder).parts))
    raise AssertionError(f"{path} is in no package")


def shipped(pattern):
    found = (
        path
        for folder in SETUPTOOLS["package-dir"].values()
        for path in (ROOT / folder).rglob(pattern)
    )
    return [path for path in found if path.is_file() and "__pycache__" not in path.parts]


def test_every_package_is_listed():
    assert {package_of(path) for path in shipped("*.py")} == set(SETUPTOOLS["packages"])


def test_every_data_file_is_listed():
    listed = {
        path
        for package, patterns in SETUPTOOLS["package-data"].items()
        for pattern in patterns
        for path in ROOT.joinpath("bot", *package.split(".")[1:]).glob(pattern)
    }
    assert {path for path in shipped("*") if path.suffix != ".py"} == listed


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
