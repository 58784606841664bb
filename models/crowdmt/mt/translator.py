"""The phrase-based translator."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, compress

import numpy as np

from crowdmt.arrays.columns import chunks
from crowdmt.errors import InputError
from crowdmt.mt import provenance, tuning
from crowdmt.mt.alternatives import as_translation, combine
from crowdmt.mt.batch import Batch
from crowdmt.mt.completion import Prefix
from crowdmt.mt.confidence import confidences
from crowdmt.mt.decoder import Decoder, Effort
from crowdmt.mt.features import as_vector
from crowdmt.mt.knowledge import Knowledge
from crowdmt.mt.memory import Reach, closest
from crowdmt.mt.origin import Origin
from crowdmt.mt.results import Basis, Explanation, Match, Phrase, PhrasePair, Translation
from crowdmt.text.sentences import MAX_TOKENS, Sentences, join_translations, split_sentences
from crowdmt.text.tokens import join, tokenise

MAX_ALTERNATIVES = 100
_CHARACTERS_PER_BATCH = 80_000
_LIST_FOR_CONFIDENCE = 30
_LIST_FOR_COMPLETION = 30
_MATCH_REACH = Reach(occurrences=100, compared=50)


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
        # Equal batches, and as many for each thread.
        threads = max(threads, 1)
        share = int(sizes.sum()) // threads
        limit = share // (share // _CHARACTERS_PER_BATCH + 1) + 1
        batches = [unknown[chunk] for chunk in chunks(sizes, limit)]
        with ThreadPoolExecutor(threads) as pool:
            decoded = (pool.map if threads > 1 else map)(self._decode, batches)
            for batch, translations in zip(batches, decoded, strict=True):
                done.update(zip(batch, translations, strict=True))
        return [join_translations(split, [done[s] for s in split.sentences]) for split in splits]

    def _decode(self, sentences: Sequence[str]) -> list[str]:
        decoder = Decoder(self, sentences, self.effort)
        return [join(decoder.spell(*numbered)) for numbered in enumerate(decoder.read_best())]

    def alternatives(self, line: str, count: int = 5) -> list[Translation]:
        """Up to `count` different translations, best first, with a confidence for each word."""
        if not 1 <= count <= MAX_ALTERNATIVES:
            raise InputError(f"ask for 1 to {MAX_ALTERNATIVES} translations, not {count}")
        return self._alternatives(line, count, None)

    def complete(self, line: str, prefix: str) -> str:
        """A translation that starts with `prefix` exactly, which may stop inside a word."""
        best = self.translate([line])[0]
        if best.startswith(prefix):
            return best
        typed = Prefix(prefix)
        return typed.finish(self, self._alternatives(line, _LIST_FOR_COMPLETION, typed))

    def _alternatives(self, line: str, count: int, prefix: Prefix | None) -> list[Translation]:
        split = self._split([line])[0]
        lists: list[list[Translation]] = []
        for decoder, index, pair in self._decoders(split.sentences):
            found = []
            if pair is not None:
                written = tokenise(self.pairs.targets[pair])
                found.append(as_translation(written, 0, [1.0] * len(written.tokens)))
            if decoder and len(found) < count:
                if prefix and not lists:
                    decoder.weigh(as_vector(self.weights), prefix.bonuses(decoder))
                readings = decoder.read(index, max(count, _LIST_FOR_CONFIDENCE))
                for reading, sure in zip(
                    readings, confidences(decoder, readings, count), strict=False
                ):
                    score = min(reading.score - readings[0].score, 0)
                    found.append(as_translation(decoder.spell(index, reading), score, sure))
            distinct = {each.text: each for each in reversed(found)}
            lists.append([each for each in found if distinct[each.text] is each][:count])
        return combine(split, lists, count)

    def explain(self, line: str, pairs_per_phrase: int = 5) -> Explanation:
        """The translation, the phrase pairs that made it, and training pairs behind each."""
        split, texts, phrases = self._split([line])[0], [], []
        for decoder, index, pair in self._decoders(split.sentences):
            if pair is not None:
                texts.append(self.pairs.targets[pair])
                phrases.append(
                    Phrase(split.sentences[len(texts) - 1], texts[-1], Basis.KNOWN, [pair])
                )
            elif decoder:
                reading = decoder.read(index, 1)[0]
                texts.append(join(decoder.spell(index, reading)))
                phrases += provenance.phrases_used(
                    decoder, index, reading, max(pairs_per_phrase, 0)
                )
        return Explanation(join_translations(split, texts), phrases)

    def phrase_pairs(self, text: str) -> list[PhrasePair]:
        """What the phrase table holds for every run of words in `text`."""
        return provenance.phrase_pairs(self, text, self.effort.sampling)

    def matches(self, sentence: str, limit: int = 3, threshold: float = 0.5) -> list[Match]:
        """The linked pairs whose source is most like `sentence`: best, then newest, first."""
        (pairs,), (similarities,) = closest(self.store, Batch(self, [sentence]), _MATCH_REACH)
        close = list(zip(pairs.tolist(), similarities.tolist(), strict=True))[: max(limit, 0)]
        return [Match(self.pair(pair), alike) for pair, alike in close if 0 < alike >= threshold]

    def tune(
        self,
        sources: Sequence[str],
        references: Sequence[str | Sequence[str]],
        seed: int = 0,
        progress: Callable[[int, int], None] | None = None,
    ) -> dict[str, float]:
        """Weights fitted to these pairs, or the present ones if none do better. Changes nothing.

        Each source has one reference or several. `progress` gets the rounds done and in all.
        """
        if len(sources) != len(references):
            raise InputError(f"{len(sources):,} sources but {len(references):,} references")
        rows = [[row] if isinstance(row, str) else row for row in references]
        sources, rows = tuning.choose_pairs(self, sources, rows, seed)
        pairs = tuning.TuningSet(self, sources, rows, self.effort)
        return tuning.fit([pairs], self.weights, progress=progress)

    def _decoders(self, sentences: list[str]) -> Iterator[tuple[Decoder | None, int, int | None]]:
        """For each sentence: its decoder unless it is too long, its index there, and its pair."""
        for chunk in chunks(np.fromiter(map(len, sentences), np.int64), _CHARACTERS_PER_BATCH):
            fits = [len(tokenise(text).tokens) <= MAX_TOKENS for text in sentences[chunk]]
            decoder = Decoder(self, list(compress(sentences[chunk], fits)), self.effort)
            known = self._known(sentences[chunk])
            for fit, number, pair in zip(fits, accumulate(fits), known, strict=True):
                yield decoder if fit else None, number - 1, pair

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
