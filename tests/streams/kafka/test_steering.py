from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.service import (
    audit,
    desk,
    documents,
    glossary,
    history,
    projects,
    translation,
    tuning,
)


def steer(runtime, clinic):
    project = projects.create(runtime, "es", "en")
    translation.learn(project, [PairRow(*pair) for pair in clinic.pool[:200]], "pairs")
    glossary.add(project, "tos", "hack")
    pair = str(translation.edit(project, "gato negro", "cat black"))
    audit.correct(project, pair, [(0, 1), (1, 0)])
    history.undo(project, audit.correct(project, pair, []))
    tuning.hold(project, "test", clinic.test, "test")
    tuning.hold(project, "dev", clinic.pool[200:], "dev")
    assert not any(projects.verify(project).values())
    found = [(point.trial, point.quality) for point in tuning.curve(project)]
    assert len(found) == 2
    return found, audit.alignment(project, pair).links, translation.translate(project, ["la tos"])


def post_edit(runtime):
    project = runtime.project("es-en")
    # Blank lines make it larger than one record of the broker.
    document = documents.add_text(project, "Zas. Pum. Zas." + (" " * 999 + "\n") * 1200).id
    desk.confirm(project, document, 1, "Bang.")
    desk.confirm(project, document, 1, "Whack.")
    desk.save_draft(project, document, 2, "Bo")
    assert [change.undone for change in history.history(project, 2)] == [False, True]
    return desk.translated(project, document)[1].strip()


def test_steering_and_post_editing_are_the_same_on_both_runtimes(deployment, runtime, clinic):
    deployment.start("all")
    with deployment.client() as kafka:
        assert steer(kafka, clinic) == steer(runtime, clinic)
        assert post_edit(kafka) == post_edit(runtime) == b"Whack. Bo Whack."
