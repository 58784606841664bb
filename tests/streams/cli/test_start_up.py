import subprocess
import sys

import pytest

HEAVY = {"numpy", "numba", "pydantic", "fastapi", "babel", "lxml"}


@pytest.mark.parametrize("command", ["--help", "status"])
def test_a_quick_command_imports_no_heavy_library(crowdmt, project, command):
    words = [sys.executable, "-X", "importtime", "-m", "crowdmt_streams", command]
    done = subprocess.run(
        words, env=crowdmt.environment, capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported and not imported & HEAVY


def test_the_first_command_compiles_for_all_that_follow(crowdmt, project, tmp_path):
    crowdmt.environment["NUMBA_CACHE_DIR"] = str(tmp_path / "kernels")
    assert "Compiling" in crowdmt.run("edit", "Hola.", "Hello.").stderr
    words = [sys.executable, "-X", "importtime", "-m", "crowdmt_streams", "demo", "--no-serve"]
    environment = crowdmt.environment | {"CROWDMT_DATA": f"{crowdmt.data}-again"}
    done = subprocess.run(words, env=environment, capture_output=True, text=True, check=True)
    assert "Compiling" not in done.stderr
    assert "numba.np.arraymath" not in done.stderr, "loading needs no part of the compiler"
