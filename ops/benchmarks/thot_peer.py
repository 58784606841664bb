"""Thot, through `sil-machine[thot]`, with its HMM aligner and default settings."""

import time
from importlib.util import find_spec
from pathlib import Path

from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from crowdmt.text.tokens import words

_tokenise_as_scored = Tokenizer13a()


def is_installed():
    return find_spec("machine") is not None and find_spec("thot") is not None


def _source(line):
    return " ".join(words(line))


def as_output(line):
    """A target line as Thot learns it and gives it back: cut as BLEU will cut it, in lower case."""
    return _tokenise_as_scored(line.lower())


class Thot:
    """Trains, then tunes on 1,000 pairs that it holds out and learns afterwards."""

    def __init__(self, sources, targets, folder: Path):
        from machine.corpora import TextFileTextCorpus
        from machine.translation.thot import ThotSmtModelTrainer, ThotSmtParameters

        corpora = []
        for name, lines in (("source", map(_source, sources)), ("target", map(as_output, targets))):
            path = folder / f"{name}.txt"
            path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
            corpora.append(TextFileTextCorpus(path))
        parameters = ThotSmtParameters(
            translation_model_filename_prefix=str(folder / "tm" / "src_trg"),
            language_model_filename_prefix=str(folder / "lm" / "trg.lm"),
        )
        start, tuning_from = time.process_time(), []

        def note_tuning(status):
            if not tuning_from and (status.message or "").startswith("Tuning"):
                tuning_from.append(time.process_time())

        with ThotSmtModelTrainer("hmm", corpora[0].align_rows(corpora[1]), parameters) as trainer:
            trainer.train(note_tuning)
            trainer.save()
            self._parameters = trainer.parameters
        self.training_seconds = tuning_from[0] - start
        self.tuning_seconds = time.process_time() - tuning_from[0]
        self._model = None
        self.reload()

    def reload(self):
        """Go back to the trained model, without the edits learned since."""
        from machine.translation.thot import ThotSmtModel

        if self._model is not None:
            self._model.close()
        self._model = ThotSmtModel("hmm", self._parameters)

    def translate(self, lines):
        return [" ".join(self._model.translate(_source(line)).target_tokens) for line in lines]

    def edit(self, source, target):
        self._model.train_segment(_source(source), as_output(target))
