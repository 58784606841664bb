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


def test_a_second_run_loads_every_kernel_without_the_compiler(crowdmt):
    crowdmt("demo", "--no-serve")
    words = [sys.executable, "-X", "importtime", "-m", "crowdmt_streams", "demo", "--no-serve"]
    environment = crowdmt.environment | {"CROWDMT_DATA": f"{crowdmt.data}-again"}
    done = subprocess.run(words, env=environment, capture_output=True, text=True, check=True)
    assert "Compiling" not in done.stderr and "numba.np.arraymath" not in done.stderr
