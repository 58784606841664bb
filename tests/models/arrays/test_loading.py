import importlib

import pytest
from numba.core import config

from crowdmt.arrays import loading


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Gives a kernel afresh, as a new process would."""
    monkeypatch.setattr(config, "CACHE_DIR", "")
    path = tmp_path / "doubling.py"
    path.write_text(
        "from crowdmt.arrays.kernel import kernel\n@kernel\ndef double(x): return 2 * x\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    return lambda: importlib.reload(importlib.import_module("doubling")).double


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_file_that_was_cut_short_is_compiled_again_once(load, tmp_path, ending):
    load()(1)
    [path] = tmp_path.rglob(f"*.{ending}")
    path.write_bytes(path.read_bytes()[:20])
    assert load()(2) == 4
    assert (kernel := load())(3) == 6 and kernel.stats.cache_hits


def test_compiling_is_announced_and_loading_is_not(load, caplog):
    caplog.set_level("INFO")
    for announcements in (1, 0):
        caplog.clear()
        loading._announce_once.cache_clear()
        load()(1)
        assert caplog.text.count("Compiling") == announcements


def test_with_nowhere_to_write_a_kernel_still_runs(load, tmp_path, monkeypatch):
    (tmp_path / "__pycache__").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "__pycache__"))
    assert (kernel := load())(2) == 4 and kernel.stats.cache_path is None
