import pytest

from crowdmt.errors import InputError
from crowdmt_streams.events.selection import SentenceRow
from crowdmt_streams.service import selection, settings, translation, work


def test_text_is_read_as_the_settings_type_and_none_restores_the_default(project):
    settings.change(project, open_tasks="25", paused="true")
    assert [settings.everything(project)[name] for name in ("open_tasks", "paused")] == [25, True]
    settings.change(project, open_tasks=None)
    assert settings.everything(project)["open_tasks"] == 0


def test_one_bad_value_changes_nothing(project):
    with pytest.raises(InputError, match="invalid setting"):
        settings.change(project, paused="true", open_tasks="many")
    assert project.journal.end() == 1


def test_the_currency_is_fixed_once_paid_work_has_started(project):
    settings.change(project, budget="10", rate_per_task="0.1")
    settings.change(project, currency="EUR")
    selection.add(project, [SentenceRow("Me duele la cabeza.")], "pool")
    selection.select(project, sentences=1)
    work.claim(project, "w1")
    with pytest.raises(InputError, match="the ledger is in EUR"):
        settings.change(project, currency="JPY")


def test_translated_text_is_stored_only_where_the_project_says_so(project):
    def is_stored():
        translation.translate(project, ["Mi diagnóstico es privado."])
        return any(b"privado" in record.body for record in project.journal.records())

    assert not is_stored()
    settings.change(project, requests="pool")
    assert is_stored()


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("rate_per_word", "0,01", "with a point"),
        ("budget", "$5", "no currency sign"),
        ("open_tasks", "1,000", "whole number"),
        ("gold_share", "10%", "with a point"),
        ("most_answers", "99", "number <= 8"),
        ("paused", "yes", "true or false"),
    ],
)
def test_a_bad_value_is_named_with_what_to_give(project, name, value, advice):
    with pytest.raises(InputError) as refusal:
        settings.change(project, **{name: value})
    assert f"{name}={value}: " in str(refusal.value)
    assert advice in str(refusal.value)
