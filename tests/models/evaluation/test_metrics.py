import json
import subprocess
import sys

import pytest

from crowdmt.errors import InputError
from crowdmt.evaluation.metrics import intervals, score, tokeniser_for

OUTPUT = ["The cat sat on the mat.", "it is Raining again today ", "", "今日は雨が降っています。"]
REFERENCES = [
    ["The cat sat on a mat.", "It is raining again today.", "Hello.", "今日は雨が降ります。"],
    ["A cat sat on the mat.", "Today it is raining again.", "", "今日は雨です。"],
]


@pytest.mark.parametrize(
    ("language", "lowercase"), [("en", False), ("en", True), ("ja", False), ("zh-Hant", False)]
)
def test_scores_equal_the_sacrebleu_command(tmp_path, language, lowercase):
    files = [tmp_path / name for name in ("out", "first", "second")]
    for file, lines in zip(files, [OUTPUT, *REFERENCES], strict=True):
        file.write_text("\n".join(lines) + "\n", encoding="utf-8")
    command = [sys.executable, "-m", "sacrebleu", *files[1:], "-i", files[0], "-w", "6"]
    command += ["-m", "bleu", "chrf", "-tok", tokeniser_for(language)]
    command += ["-lc", "--chrf-lowercase"] if lowercase else []
    bleu, chrf = json.loads(subprocess.check_output(command))
    ours = score(OUTPUT, REFERENCES, language, lowercase)
    assert (ours.bleu, ours.chrf) == pytest.approx((bleu["score"], chrf["score"]), abs=1e-5)
    assert (ours.bleu_signature, ours.chrf_signature) == (bleu["signature"], chrf["signature"])


def test_unspaced_scripts_are_not_scored_as_one_word():
    assert score(["今日は雨が降っています。"], [["今日は雨が降ります。"]], "ja_JP").bleu > 30


def test_interval_holds_the_score_and_narrows_with_more_sentences():
    small = intervals(OUTPUT * 5, [REFERENCES[0] * 5], "en")
    large = intervals(OUTPUT * 50, [REFERENCES[0] * 50], "en")
    bleu = score(OUTPUT, REFERENCES[:1], "en").bleu
    assert small.bleu[0] < large.bleu[0] < bleu < large.bleu[1] < small.bleu[1]
    assert large.sentences == 200


def test_unequal_or_empty_input_is_refused():
    with pytest.raises(InputError, match="Reference 2 has 1 lines"):
        score(["a", "b"], [["a", "b"], ["a"]], "en")
    with pytest.raises(InputError, match="nothing to score"):
        score([], [[]], "en")
