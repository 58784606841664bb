"""The phrase-based translator."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from crowdmt.arrays.columns import chunks
from crowdmt.mt.decoder import Decoder, Effort
from crowdmt.mt.knowledge import Knowledge
from crowdmt.mt.origin import Origin
from crowdmt.text.sentences import Sentences, join_translations, split_sentences
from crowdmt.text.tokens import join

_CHARACTERS_PER_BATCH = 40_000


class Translator(Knowledge):
    """Queries change nothing, so any number of threads may run them while none is learning."""

    effort = Effort()

    def translate(self, lines: Sequence[str], threads: int = 1) -> list[str]:
        """One translation for each line, which may be blank or hold many sentences."""
        splits = self._split(lines)
        sentences = list(dict.fromkeys(part for split in splits for part in split.sentences))
        known = zip(sentences, self._known(sentences), strict=True)
        done = {text: self.pairs.targets[pair] for text, pair in known if pair is not None}
        unknown = [sentence for sentence in sentences if sentence not in done]
        sizes = np.fromiter(map(len, unknown), np.int64)
        limit = min(_CHARACTERS_PER_BATCH, int(sizes.sum()) // max(threads, 1) + 1)
        batches = [unknown[chunk] for chunk in chunks(sizes, limit)]
        with ThreadPoolExecutor(max(threads, 1)) as pool:
            decoded = (pool.map if threads > 1 else map)(self._decode, batches)
            for batch, translations in zip(batches, decoded, strict=True):
                done.update(zip(batch, translations, strict=True))
        return [join_translations(split, [done[s] for s in split.sentences]) for split in splits]

    def _decode(self, sentences: Sequence[str]) -> list[str]:
        decoder = Decoder(self, sentences, self.effort)
        return [join(decoder.spell(i, decoder.read(i)[0])) for i in range(len(sentences))]

    def _split(self, lines: Sequence[str]) -> list[Sentences]:
        """A known line stays whole."""
        return [
            split_sentences(line) if pair is None else Sentences([line], ["", ""])
            for line, pair in zip(lines, self._known(lines), strict=True)
        ]

    def _known(self, sentences: Sequence[str]) -> list[int | None]:
        return [pair if self._is_allowed(pair) else None for pair in self.pairs.known(sentences)]

    def _is_allowed(self, pair: int | None) -> bool:
        """The glossary binds everything but a person's edit."""
        if pair is None or not self.glossary or self.pairs.origins.view[pair] == Origin.EDIT:
            return True
        return not self.glossary.broken(self.pairs.sources[pair], self.pairs.targets[pair])
