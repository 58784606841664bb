import subprocess
import sys
from decimal import Decimal

import pytest

from crowdmt.errors import InputError
from crowdmt.mt.features import DEFAULT_WEIGHTS
from crowdmt.mt.translator import Translator
from crowdmt_streams.agents.tuner import GROWTH
from crowdmt_streams.events.crowd import HeldOutPick, HeldOutPicks, Submission
from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.events.tuning import WeightsSet
from crowdmt_streams.runtime.sequencer import chain
from crowdmt_streams.service import (
    export,
    history,
    money,
    projects,
    scoring,
    settings,
    translation,
    tuning,
)
from crowdmt_streams.topology import TRANSLATOR

BAD_WEIGHTS = {name: -weight for name, weight in DEFAULT_WEIGHTS.items()}


def learn(project, pairs):
    return translation.learn(project, [PairRow(*pair) for pair in pairs], "pairs")


def weights(project):
    with project.reading(TRANSLATOR) as agent:
        return agent.translator.weights


def test_quality_is_recorded_as_the_project_grows(project, clinic):
    tuning.hold(project, "test", clinic.test, "test")
    for start in range(0, 200, 20):
        learn(project, clinic.pool[start : start + 20])
    points = tuning.curve(project)
    assert GROWTH == 1.5
    assert [point.pairs for point in points] == [20, 40, 60, 100, 160]
    first, last = points[0].quality, points[-1].quality
    assert last.bleu > first.bleu
    assert last.sentences == len(clinic.test)
    assert last.bleu_interval[0] < last.bleu < last.bleu_interval[1]
    assert {pair.source for pair in export.best_pairs(project)}.isdisjoint(dict(clinic.test))
    assert scoring.evaluate_held(project).in_training_data == 0
    assert not any(projects.verify(project).values())


def test_each_point_has_the_money_spent_by_then(project, clinic):
    tuning.hold(project, "test", clinic.test[:5], "test")
    learn(project, clinic.seed)
    settings.change(project, budget="10")
    project.perform(Submission("hola", "w1", "hello"))
    money.bonus(project, "w1", "1.25", "careful work")
    learn(project, clinic.pool[:30])
    assert [point.spent for point in tuning.curve(project)] == [0, Decimal("1.25")]


def test_test_pairs_that_were_learned_are_left_out(project, clinic):
    learn(project, clinic.seed + clinic.test[:3])
    imported = tuning.hold(project, "test", [(*clinic.test[4], "Other."), *clinic.test[:4]], "test")
    [point] = tuning.curve(project)
    assert (point.quality.sentences, point.quality.left_out) == (2, 3)
    assert scoring.evaluate_held(project).in_training_data == 3
    history.undo(project, tuning.held(project, "test")[0].id)
    assert len(tuning.held(project, "test")) == 4
    history.undo(project, imported.id)
    with pytest.raises(InputError, match="no test pairs"):
        scoring.evaluate_held(project)


def test_better_weights_are_kept(project, clinic):
    learn(project, clinic.pool[:200])
    project.perform(WeightsSet(BAD_WEIGHTS))
    tuning.hold(project, "dev", clinic.pool[200:], "dev")
    [point] = tuning.curve(project)
    assert point.trial.kept
    assert point.trial.bleu_after > point.trial.bleu_before
    assert weights(project) != BAD_WEIGHTS


def test_worse_weights_are_not_and_the_judged_pairs_are_never_fitted(project, clinic, monkeypatch):
    fitted = []
    monkeypatch.setattr(Translator, "tune", lambda _, s, *__: fitted.extend(s) or BAD_WEIGHTS)
    learn(project, clinic.pool[:200])
    tuning.hold(project, "dev", clinic.pool[200:], "dev")
    [point] = tuning.curve(project)
    assert not point.trial.kept
    assert len(fitted) + point.trial.judged_on == len(clinic.pool[200:])
    assert weights(project) == DEFAULT_WEIGHTS
    assert tuning.tune_on_held_pairs(project) == point.trial


def test_tuning_on_given_pairs_stores_only_weights_and_can_be_undone(project, clinic):
    with pytest.raises(InputError, match="learn some pairs"):
        tuning.tune(project, clinic.test)
    learn(project, clinic.pool)
    project.perform(WeightsSet(BAD_WEIGHTS))
    tuned = tuning.tune(project, clinic.test + clinic.pool[:2])
    assert (tuned.sentences, tuned.left_out) == (len(clinic.test), 2)
    sources, targets = zip(*clinic.test, strict=True)
    assert scoring.evaluate(project, sources, [targets]).cased.bleu == tuned.bleu_after
    assert tuning.held(project, "dev") == []
    history.undo(project, tuned.id)
    assert weights(project) == BAD_WEIGHTS


def test_the_crowds_held_out_picks_join_the_sets(project, clinic):
    learn(project, clinic.seed)
    picks = [HeldOutPick(f"s{n}", "test", *pair) for n, pair in enumerate(clinic.test[:12])]
    withdrawn = HeldOutPick("s0", "test", picks[0].source, None)
    decisions = [HeldOutPicks(rows, answers=1) for rows in (picks, [withdrawn])]
    project.append(chain("stand-in", "", decisions))
    tuning.finish_checkpoints(project)
    assert [point.quality.sentences for point in tuning.curve(project)] == [11]


def test_without_held_pairs_it_loads_no_model_and_decides_nothing(project, clinic):
    learn(project, clinic.seed)
    assert tuning.curve(project) == []
    check = (
        "import sys, crowdmt_streams.agents.tuner; sys.exit('crowdmt.mt.translator' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
