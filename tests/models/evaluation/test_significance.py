import sacrebleu

from crowdmt import sample
from crowdmt.evaluation.significance import paired_bootstrap


def test_a_real_difference_is_significant_and_an_identical_output_is_not():
    references = [target for _, target in sample.load().test]
    cut = [line.rsplit(" ", 2)[0] for line in references]
    metrics = paired_bootstrap({"cut": cut, "same": cut, "whole": references}, [references], "en")
    first, same, whole = metrics.systems
    assert first.bleu == sacrebleu.corpus_bleu(cut, [references]).score
    assert first.chrf == sacrebleu.corpus_chrf(cut, [references]).score
    assert (first.bleu_p, same.bleu_p, same.chrf_p) == (None, 1, 1)
    assert whole.bleu_p < 0.01 and whole.chrf_p < 0.01
