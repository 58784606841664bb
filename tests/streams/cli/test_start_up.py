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
