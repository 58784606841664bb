import csv
from collections import defaultdict

from sacrebleu import corpus_bleu

from crowdmt.crowd.methods import AGREEMENT, RANDOM, VOTE
from crowdmt.crowd.panel import Panel


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def test_agreement_beats_the_vote_which_beats_chance(public_data):
    folder, panel, references = public_data / "crowd" / "zaidan-ur-en", Panel(), defaultdict(list)
    for row in rows(folder / "submissions.csv"):
        panel.learn(*row)
    panel.refresh()
    for sentence, reference in rows(folder / "references.csv"):
        references[sentence].append(reference)
    files = list(zip(*references.values(), strict=True))
    chance, vote, agreement = (
        corpus_bleu([panel.best(sentence, method).text for sentence in references], files).score
        for method in (RANDOM, VOTE, AGREEMENT)
    )
    assert chance + 3 < vote < agreement - 6
    assert len(panel.workers()) == 45
