"""Wall time of whole commands, each in a new process, on a project that holds es-en-tatoeba."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import arguments, print_heading, print_row

RUNS = 5


def main():
    corpus = arguments(__doc__).parse_args().data / "parallel" / "es-en-tatoeba"
    with tempfile.TemporaryDirectory() as directory:

        def seconds(*words, text="", **settings):
            command = [sys.executable, "-m", "crowdmt_streams", *words]
            start = time.perf_counter()
            environment = os.environ | {"CROWDMT_DATA": f"{directory}/data"} | settings
            subprocess.run(
                command, input=text, env=environment, capture_output=True, text=True, check=True
            )
            return time.perf_counter() - start

        print_heading("command", "seconds")
        kernels = {"NUMBA_CACHE_DIR": f"{directory}/kernels", "CROWDMT_DATA": ""}
        os.environ["NUMBA_CACHE_DIR"] = kernels["NUMBA_CACHE_DIR"]
        print_row("the first `demo`, which compiles", seconds("demo", "--no-serve", **kernels))
        print_row("the next `demo`", seconds("demo", "--no-serve", **kernels))
        seconds("init", "es", "en")
        print_row(
            "`learn`, 118,376 pairs", seconds("learn", corpus / "train.es", corpus / "train.en")
        )
        print_row("`translate`, 2,000 lines", seconds("translate", corpus / "test.es"))
        quick = {
            "`--help`": lambda _: seconds("--help"),
            "`status`": lambda _: seconds("status"),
            "`edit`": lambda run: seconds("edit", f"Vi {run} ajolotes.", f"I saw {run} axolotls."),
            "`translate`, one line": lambda _: seconds("translate", text="Tom compró ajolotes.\n"),
        }
        for name, run in quick.items():
            print_row(f"{name}, median of {RUNS}", statistics.median(map(run, range(RUNS))))
        print_heading("on disk", "MB")
        for name, pattern in (("the journal", "journal.sqlite*"), ("snapshots", "*.snapshot")):
            print_row(
                name, sum(path.stat().st_size for path in Path(directory).rglob(pattern)) / 1e6
            )


if __name__ == "__main__":
    main()
