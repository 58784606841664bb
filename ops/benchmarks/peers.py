"""Thot and crowd-kit beside the library, on the same files, in CPU time.

The peers run in a Python of their own, which has `sil-machine[thot]`, `crowd-kit`, `pandas<3`,
`sacrebleu` and `regex`. It runs this file, and is given Thot's work on standard input.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import print_heading, print_row, timed
from sacrebleu import corpus_bleu

import crowdmt

THOT_PAIRS, THOT_LINES, THOT_EDITS = 400, 100, 50


def run_thot():
    from thot_peer import Thot

    work = json.load(sys.stdin)
    with tempfile.TemporaryDirectory() as folder:
        thot = Thot(*zip(*work["pairs"], strict=True), Path(folder))
        translations, translating = timed(thot.translate, work["lines"])
        _, editing = timed(lambda: [thot.edit(*pair) for pair in work["edits"]])
    seconds = {"learn": thot.training_seconds, "translate": translating, "edit": editing}
    Path(work["reply"]).write_text(json.dumps([seconds, translations]), "utf-8")


def compare(folder, python, scale):
    from crowd import crowd_kit_picks
    from drivers import FEATURES, Library, options
    from workload import USUAL, Workload

    from crowdmt.formats.files import read_answers

    sizes = USUAL._replace(pairs=THOT_PAIRS, lines=THOT_LINES, edits=THOT_EDITS, pool=1, ratings=1)
    work, library = Workload(folder / "peers", sizes.times(scale)), Library()
    ours = {name: timed(getattr(library, name), work) for name in ("learn", "translate", "edit")}
    reply = work.folder / "thot.json"
    request = {"lines": work.lines, "edits": work.edits, "reply": str(reply)}
    request["pairs"] = [(row.source, row.target) for row in library.rows]
    environment = os.environ | {"PYTHONPATH": str(Path(crowdmt.__file__).parents[1])}
    subprocess.run(
        [python, __file__], input=json.dumps(request), text=True, env=environment, check=True
    )
    theirs, translations = json.loads(reply.read_text("utf-8"))

    print_heading("work", "peer", "the library, CPU s", "the peer, CPU s", "times as fast")
    for name, (count, seconds) in ours.items():
        label = f"{name}, {count:,} {FEATURES[name]}"
        print_row(label, "Thot", f"{seconds:.3f}", theirs[name], theirs[name] / seconds)
    _, seconds = timed(library.pick, work)
    rows = [(a.source, a.worker, a.translation) for a in read_answers(work.answers, options())]
    for method, (_, peer_seconds) in crowd_kit_picks(python, rows).items():
        label = f"pick, {len(rows):,} answers"
        print_row(label, f"crowd-kit {method}", seconds, peer_seconds, peer_seconds / seconds)
    bleu = [
        corpus_bleu(lines, [work.references], lowercase=True, force=True).score
        for lines in (library.translations, translations)
    ]
    print("\nBLEU: the library {:.1f}, Thot {:.1f}. Thot's tuning is not timed.".format(*bleu))


if __name__ == "__main__":
    run_thot()
