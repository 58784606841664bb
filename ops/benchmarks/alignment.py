"""Alignment error rate and CPU time, beside eflomal if it is installed; case and spacing.

    python ops/benchmarks/alignment.py

Each aligner learns from the folder's own text, without its gold links. The gold pairs are split in
two by a hash of the source; the aligner's settings were chosen on the first half.
"""

import statistics
import tempfile
import zlib
from importlib.util import find_spec
from itertools import product
from pathlib import Path

from measuring import arguments, print_heading, print_row, read_lines, timed
from processes import cpu_seconds

from crowdmt.mt.alignment.aligner import Aligner
from crowdmt.mt.alignment.links import format_links
from crowdmt.text.surface import Surface
from crowdmt.text.tokens import words

GOLD_SETS = ["es-en-europarl", "fr-en-hansards"]
WRITTEN_SETS = [
    ("es-en-tatoeba", "es", "en"),
    ("es-en-pydocs", "es", "en"),
    ("es-en-news", "es", "en"),
    ("ja-en", "en", "ja"),
]


def link_set(line):
    return {tuple(map(int, link.split("-"))) for link in line.split()}


def error_rate(found, gold):
    """Och and Ney's, in percent. Gold links are sure (i-j) or possible (i?j)."""
    right = total = 0
    for links, line in zip(found, gold, strict=True):
        sure = link_set(" ".join(link for link in line.split() if "-" in link))
        right += len(links & sure) + len(links & link_set(line.replace("?", "-")))
        total += len(links) + len(sure)
    return 100 * (1 - right / total)


def ours(sources, targets):
    tokens = ([line.split() for line in lines] for lines in (sources, targets))
    return list(map(link_set, format_links(Aligner().align_tokens(*tokens))))


def eflomal(sources, targets):
    import eflomal

    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("forward", "reverse")]
        eflomal.Aligner().align(sources, targets, *map(str, files))
        directions = [map(link_set, read_lines(file)) for file in files]
    return list(map(grow_diag_final_and, *directions))


def grow_diag_final_and(forward, reverse):
    """The usual way to join a peer's two directions (Koehn and others, 2005)."""
    links = forward & reverse

    def free_ends(i, j):
        return all(i != link[0] for link in links) + all(j != link[1] for link in links)

    size = None
    while size != len(links):
        size = len(links)
        for i, j in sorted((forward | reverse) - links):
            around = product(range(i - 1, i + 2), range(j - 1, j + 2))
            if not links.isdisjoint(around) and free_ends(i, j):
                links.add((i, j))
    for link in sorted(forward) + sorted(reverse):
        if free_ends(*link) == 2:
            links.add(link)
    return links


def compare(data, aligners, limit):
    print_heading("data", "aligner", "error rate", "first half", "second half", "CPU s")
    for name, (aligner, align) in product(GOLD_SETS, aligners.items()):
        folder = data / "alignment" / name
        parts = [part for part in ("gold", "train") if (folder / f"{part}.en").exists()]
        sources, targets = (
            [line for part in parts for line in read_lines(folder / f"{part}.{language}", limit)]
            for language in name.split("-")[:2]
        )
        gold = read_lines(folder / "gold.align", limit)
        found, seconds = timed(align, sources, targets, clock=cpu_seconds)
        halves = [zlib.crc32(" ".join(line.split()).encode()) % 2 for line in sources[: len(gold)]]
        rates = []
        for wanted in ({0, 1}, {0}, {1}):
            rows = [row for row, half in enumerate(halves) if half in wanted]
            rates.append(error_rate([found[row] for row in rows], [gold[row] for row in rows]))
        print_row(name, aligner, *rates, seconds)


def time_learning(data, limit):
    aligner = Aligner()

    def learn(sources, targets):
        pairs = aligner.add(sources, targets)
        aligner.accept(pairs, aligner.propose(pairs))

    def read(part):
        folder = data / "parallel" / "es-en-tatoeba"
        return (read_lines(folder / f"{part}.{language}", limit) for language in ("es", "en"))

    _, at_once = timed(learn, *read("train"))
    singly = [
        timed(learn, [source], [target])[1] for source, target in zip(*read("dev"), strict=True)
    ]
    print_heading("data", "all pairs, CPU s", "one more pair, median CPU ms")
    print_row("es-en-tatoeba", at_once, 1000 * statistics.median(singly))


def restore_references(data, limit):
    print_heading("data", "target", "lines given back exactly, %", "apart from case")
    for name, source, target in WRITTEN_SETS:
        training, sources, references = (
            read_lines(data / "parallel" / name / file, limit)
            for file in (f"train.{target}", f"dev.{source}", f"dev.{target}")
        )
        surface = Surface()
        surface.learn(training)
        output = list(map(surface.restore, map(words, references), sources))
        same = (
            map(str.__eq__, map(case, output), map(case, references)) for case in (str, str.lower)
        )
        print_row(name, target, *(100 * sum(lines) / len(output) for lines in same))


def main():
    parser = arguments(__doc__)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--lines", type=int, help="read only this many lines of each file")
    options = parser.parse_args()
    aligners = {"crowdmt": ours}
    if not options.no_peers and find_spec("eflomal"):
        aligners["eflomal"] = eflomal
    ours(["compile first"], ["compile first"])
    compare(options.data, aligners, options.lines)
    time_learning(options.data, options.lines)
    restore_references(options.data, options.lines)


if __name__ == "__main__":
    main()
