"""Installs crowdmt into .venv, with the tested versions, and runs it. Needs only Python.

python3 ops/run.py demo          any crowdmt command
python3 ops/run.py test [ARGS]   the tests; ARGS go to pytest
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)


def install(extras: str) -> None:
    wanted = (ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes()
    stamp = ENVIRONMENT / f"installed{extras}-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if stamp.exists():
        return
    print(f"Installing crowdmt into {ENVIRONMENT}", file=sys.stderr)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    for command in (
        [sys.executable, "-m", "venv", ENVIRONMENT],
        [*pip, "--constraint", "constraints.txt", "--editable", f".{extras}"],
    ):
        if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
            sys.exit("The installation failed; the cause is above.")
    stamp.touch()


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("crowdmt needs Python 3.11 or later.")
    arguments = sys.argv[1:]
    if arguments[:1] == ["test"]:
        install("[dev]")
        os.chdir(ROOT)
        module = ["pytest", *(arguments[1:] or ["--numprocesses=auto", "--maxprocesses=4"])]
    else:
        install("")
        module = ["crowdmt_streams", *arguments]
    command = [str(PYTHON), "-m", *module]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main()
