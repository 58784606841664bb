"""Translation quality and speed, and learning from edits, beside Thot if it is installed.

    python ops/benchmarks/translation.py [PART...] [--no-peers]

quality    BLEU with default and tuned weights, and CPU time to learn, tune and translate
online     BLEU after learning one pair at a time, against learning at once
streams    trained on es-en-tatoeba: translate each line of a document, then learn its reference
negations  how often the output of a negative dev or held-out sentence has no negative word
postedits  the edit rate on postedit-ro-en, as its post-edits are learned from nothing

BLEU and TER are sacreBLEU's, in lower case. Thot runs on es-en-tatoeba only, and takes about
an hour.
"""

import re
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import thot_peer
from measuring import arguments, print_heading, print_row, read_lines, timed
from sacrebleu.metrics import TER

from crowdmt.evaluation.metrics import score
from crowdmt.mt.engine import Engine
from crowdmt.mt.origin import Origin
from crowdmt.text.tokens import count_words

TATOEBA, NEWS = "es-en-tatoeba", "es-en-news"
CORPORA = [TATOEBA, NEWS, "es-en-pydocs", "ur-en", "ja-en"]
STREAMS = ["es-en-pydocs", "es-en-tico19"]
PARTS = ["quality", "online", "streams", "negations", "postedits"]
LAST_EDITS = 300
FIRST_LINES = 1250  # Thot gives only blank lines from line 1,440 of es-en-tico19
POSTEDITS_PER_ROW = 1000
HELD_OUT = 3000
NEGATIVE = {
    "en": r"n't|\b(not|no|never|nothing|nobody|cannot|none|neither|nor|without"
    r"|nowhere|unless|hardly)\b",
    "es": r"\bno\b",
    "ja": "ない|ません|なかっ",
}


def bleu(output, references):
    return score(output, references, "en", lowercase=True).bleu


def translate_test_set(system, sources, references):
    output, seconds = timed(system.translate, sources)
    return bleu(output, references), f"{sum(map(count_words, sources)) / seconds:,.0f}"


def tune(engine, sources, references):
    by_sentence = list(zip(*references, strict=True))
    engine.translator.weights = engine.translator.tune(sources, by_sentence)


def follow(translate, edit, sources, targets):
    """Each line's translation before it was learned, and the wall seconds that learning took."""
    output, seconds = [], []
    for source, target in zip(sources, targets, strict=True):
        output += translate([source])
        seconds.append(timed(edit, source, target, clock=time.perf_counter)[1])
    return output, seconds


class Benchmark:
    def __init__(self, options, folder):
        self.options = options
        self.has_thot = not options.no_peers and thot_peer.is_installed()
        self.thot = cache(lambda: thot_peer.Thot(*self.training(TATOEBA), folder))

    def read(self, corpus, name):
        return read_lines(self.options.data / "parallel" / corpus / name, self.options.lines)

    def part(self, corpus, part):
        """The sources, and every reference."""
        files = sorted((self.options.data / "parallel" / corpus).glob(f"{part}.en*"))
        sources = self.read(corpus, f"{part}.{corpus[:2]}")
        return sources, [self.read(corpus, file.name) for file in files]

    def training(self, corpus):
        sources, (targets,) = self.part(corpus, "train")
        return sources, targets

    def trained(self, corpus):
        engine = Engine(corpus[:2], "en")
        return engine, timed(engine.learn, *self.training(corpus))[1]

    def quality(self):
        print_heading(
            *["data", "system", "learn, CPU s", "default BLEU", "words per CPU s"],
            *["tune, CPU s", "tuned BLEU", "words per CPU s"],
        )
        for corpus in self.options.corpora:
            test = self.part(corpus, "test")
            engine, learning = self.trained(corpus)
            default = translate_test_set(engine, *test)
            _, tuning = timed(tune, engine, *self.part(corpus, "dev"))
            tuned = translate_test_set(engine, *test)
            print_row(corpus, "crowdmt", learning, *default, tuning, *tuned)
            if corpus == TATOEBA and self.has_thot:
                thot = self.thot()
                thot.reload()
                tuned = translate_test_set(thot, *test)
                print_row(
                    corpus, "Thot", thot.training_seconds, "", "", thot.tuning_seconds, *tuned
                )

    def online(self):
        print_heading("data", "scored on", "BLEU, at once", "one at a time", "revisits per pair")
        for corpus in [name for name in (TATOEBA, NEWS) if name in self.options.corpora]:
            singly, revisits = Engine(corpus[:2], "en"), 0
            for source, target in zip(*self.training(corpus), strict=True):
                singly.learn([source], [target])
                revisits += singly.revisit()
            engines = self.trained(corpus)[0], singly
            for part in ("dev", "test"):
                sources, references = self.part(corpus, part)
                scores = (bleu(engine.translate(sources), references) for engine in engines)
                print_row(corpus, part, *scores, revisits / len(singly.aligner))

    def streams(self):
        print_heading(
            *["stream", "system", "static BLEU", "adapting", f"its first {FIRST_LINES:,} lines"],
            *[
                "an edit, median ms",
                "99th percentile",
                f"of the last {LAST_EDITS}, given back exactly",
            ],
        )
        base = self.trained(TATOEBA)[0]
        for stream in STREAMS:
            engine = base.copy()
            self.stream(stream, "crowdmt", engine.translate, editor(engine), str)
            if self.has_thot:
                thot = self.thot()
                thot.reload()
                self.stream(stream, "Thot", thot.translate, thot.edit, thot_peer.as_output)

    def stream(self, stream, system, translate, edit, as_output):
        sources, (targets,) = self.part(stream, "stream")
        static = translate(sources)
        adapting, seconds = follow(translate, edit, sources, targets)
        newest = dict(zip(sources, targets, strict=True))
        last = sources[-LAST_EDITS:]
        given_back = sum(map(str.__eq__, translate(last), (as_output(newest[s]) for s in last)))
        outputs = static, adapting, adapting[:FIRST_LINES]
        scores = (bleu(output, [targets[: len(output)]]) for output in outputs)
        print_row(stream, system, *scores, *1000 * np.percentile(seconds, [50, 99]), given_back)

    def negations(self):
        def is_negative(text, language):
            return re.search(NEGATIVE[language], text, re.IGNORECASE)

        print_heading("data", "training pairs", "negative sentences", "lost")
        for corpus, size in ((TATOEBA, 3000), (TATOEBA, 115_000), ("ja-en", 30_000)):
            language, training = corpus[:2], self.training(corpus)
            sources, (references,) = self.part(corpus, "dev")
            if corpus == TATOEBA:
                sources += training[0][-HELD_OUT:]
                references += training[1][-HELD_OUT:]
            negative = [
                source
                for source, reference in zip(sources, references, strict=True)
                if is_negative(source, language) and is_negative(reference, "en")
            ]
            engine = Engine(language, "en")
            engine.learn(*(side[:size] for side in training))
            lost = sum(not is_negative(line, "en") for line in engine.translate(negative))
            print_row(corpus, f"{size:,}", len(negative), lost)

    def postedits(self):
        print_heading("post-edits learned before", "TER of the next ones", "BLEU")
        sources, targets = (self.read("postedit-ro-en", f"train.{end}") for end in ("src", "pe"))
        engine = Engine("ro", "en")
        for start in range(0, len(sources), POSTEDITS_PER_ROW):
            block = slice(start, start + POSTEDITS_PER_ROW)
            edit = editor(engine, revisit=True)
            output, _ = follow(engine.translate, edit, sources[block], targets[block])
            edit_rate = TER(normalized=True).corpus_score(output, [targets[block]]).score
            print_row(f"{start:,}", edit_rate, bleu(output, [targets[block]]))


def editor(engine, revisit=False):
    def edit(source, target):
        engine.learn([source], [target], Origin.EDIT)
        if revisit:
            engine.revisit()

    return edit


def compile_kernels():
    engine = Engine("es", "en")
    engine.learn(["el gato come", "el perro duerme"], ["the cat eats", "the dog sleeps"])
    engine.learn(["el gato"], ["the cat"], Origin.EDIT)
    engine.translate(["el perro come"])
    tune(engine, ["el perro come"], [["the dog eats"]])


def main():
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help="all of them if none is named")
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=CORPORA)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--lines", type=int, help="read only this many lines of each file")
    options = parser.parse_args()
    if not set(options.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    compile_kernels()
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(options, Path(folder))
        for part in options.parts or PARTS:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
