import doctest
import importlib
import pkgutil
from pathlib import Path

import pytest

import crowdmt

PAGE = Path(__file__).parents[1] / "docs" / "library.md"
WITH_EXAMPLES = [
    module.name
    for module in pkgutil.walk_packages(crowdmt.__path__, "crowdmt.")
    if ">>>" in Path(module.module_finder.find_spec(module.name).origin).read_text("utf-8")
]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_docstring_examples(name):
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert attempted and not failed


def test_the_library_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert attempted and not failed


@pytest.mark.parametrize("name", crowdmt.__all__)
def test_every_public_name_is_documented(name):
    assert getattr(crowdmt, name).__name__ == name
    assert f"`{name}`" in PAGE.read_text("utf-8")
