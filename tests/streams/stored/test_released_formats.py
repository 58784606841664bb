"""What a released crowdmt stored must open, whole, in every later one.

Each archive here holds a data directory, a backup of it, and the facts that it gave when it was
made. Never change or remove one. To add one for a new format:

    PYTHONPATH=tests python tests/streams/stored/test_released_formats.py format-2.tar.xz
"""

import json
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import astuple

from crowdmt.sample import load
from crowdmt_streams.events.crowd import ReferenceRow, Submission
from crowdmt_streams.events.evaluation import Rating
from crowdmt_streams.service import (
    audit,
    backup,
    campaigns,
    crowd,
    demo,
    desk,
    documents,
    export,
    glossary,
    history,
    invitations,
    keys,
    money,
    payouts,
    projects,
    rating,
    review,
    selection,
    settings,
    translation,
    tuning,
    work,
)

ARCHIVES = sorted(Path(__file__).parent.glob("format-*.tar.xz"))


def facts(runtime):
    """What people put in, and what was decided: none of it may change with better models."""
    project = projects.find(runtime)
    project.refresh()
    counts, registry = projects.status(project), runtime.registry
    found = {
        "counts": [counts[name] for name in ("pool", "selected", "answers", "workers", "edits")],
        "pairs": [astuple(pair)[:4] for pair in export.standing_pairs(project)],
        "answers": [[a.source, a.worker, a.translation] for a in review.every_answer(project)],
        "ledger": [[line.worker, line.kind, line.amount] for line in money.ledger(project)],
        "budget": money.summary(project).budget,
        "terms": [list(term) for term in glossary.terms(project)],
        "held": [[pair.source, pair.references] for pair in tuning.held(project, "test")],
        "history": [[change.id, change.undone] for change in history.history(project)],
        "ratings": {each.campaign: each.ratings for each in campaigns.listing(project)},
        "documents": [desk.first_unconfirmed(project, d.id) for d in documents.listing(project)],
        "invitations": [each.id for each in invitations.listing(registry, project)],
        "keys": [[key.id, key.role] for key in keys.listing(runtime)],
        "edited": translation.translate(project, ["Tengo sarampión."]),
    }
    return json.loads(msgspec.json.encode(found))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name)
def stored(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def test_a_stored_project_opens_whole_and_goes_on(stored):
    with projects.open_runtime(stored / "data") as runtime:
        assert facts(runtime) == json.loads((stored / "facts.json").read_text())
        project = projects.find(runtime)
        translation.edit(project, "Tengo sarampión.", "I have the measles.")
        assert translation.translate(project, ["Tengo sarampión."]) == ["I have the measles."]
        assert not any(projects.verify(project).values())


def test_a_stored_backup_restores_whole(stored):
    with projects.open_runtime(stored / "restored") as runtime:
        backup.restore(runtime, stored / "backup.gz")
        assert facts(runtime) == json.loads((stored / "facts.json").read_text())


def use_everything(runtime):
    project, sample = projects.create(runtime, "es", "en"), load()
    for round_ in demo.run(project):
        if round_.round == 1:
            break
    source, target = sample.pool[0]
    crowd.add_gold(project, [ReferenceRow(source, target)], "gold")
    crowd.add_machine_outputs(project, [ReferenceRow(source, "machine output")], "outputs")
    project.perform(Submission("Hola.", "simulated-outsider", "Hello.", "outside-1"))
    review.choose(project, "outside-1", "Hi.")
    crowd.rule(project, "simulated-01", "block")
    settings.change(project, rate_per_task="0.25", budget="20", gold_share="0", requests="count")
    selection.select(project, sentences=3, wanted=[sample.test[0][0]])
    task = work.claim(project, "simulated-paid")
    work.answer(project, "simulated-paid", task.grant, dict(sample.pool)[task.source])
    work.skip(project, "simulated-paid", work.claim(project, "simulated-paid").grant, "unclear")
    money.bonus(project, "simulated-paid", "1.50", "careful work")
    payouts.pay_out(project)
    translation.learn_target_text(project, ["Wash your hands."], "text")
    history.undo(project, translation.edit(project, "Tengo sarampión.", "I have a rash."))
    edit = translation.edit(project, "Tengo sarampión.", "I have measles.")
    audit.correct(project, f"{edit}.0", [(0, 0), (0, 1), (1, 2), (2, 3)])
    glossary.add(project, "jarabe", "syrup")
    glossary.import_terms(project, [("VIH", None)], "terms")
    sources, targets = zip(*sample.test[:5], strict=True)
    outputs = {"right": targets, "wrong": targets[::-1]}
    campaigns.create(project, "rated", campaigns.Texts(sources, outputs))
    page = rating.next_page(project, "rated", "simulated-rater")
    scores = [rating.Answer(3) for sentence in page.sentences for _ in sentence.translations]
    rating.submit(project, "rated", "simulated-rater", page.grant, scores)
    campaigns.create(project, "imported")
    project.perform(Rating(campaign="imported", segment_id="1", system="a", rater="r", score=4.0))
    document = documents.add_text(project, "Tengo tos. Tengo fiebre.").id
    desk.confirm(project, document, 1, "I have a cough.")
    invitations.create(runtime.registry, project, invitations.Conditions())
    keys.create(runtime, keys.Role.READER)


def make(archive_path):
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        with projects.open_runtime(directory / "data") as runtime:
            use_everything(runtime)
            (directory / "facts.json").write_text(json.dumps(facts(runtime)))
            backup.back_up(runtime, runtime.projects(), directory / "backup.gz")
        shutil.rmtree(directory / "data" / "projects" / "es-en" / "cache")
        with tarfile.open(archive_path, "w:xz") as archive:
            for path in sorted(directory.iterdir()):
                archive.add(path, path.name)


if __name__ == "__main__":
    make(Path(__file__).parent / sys.argv[1])
