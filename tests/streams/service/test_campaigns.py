import re
import time
from datetime import UTC, datetime

import pytest

from crowdmt.errors import InputError
from crowdmt.evaluation.protocols import MAX_SYSTEMS
from crowdmt.evaluation.results import Rating
from crowdmt_streams.events import evaluation
from crowdmt_streams.events.wire import check
from crowdmt_streams.service import (
    campaign_page,
    campaign_report,
    campaigns,
    history,
    rated,
    translation,
)
from crowdmt_streams.service.moments import position_at
from crowdmt_streams.topology import Topic

RATINGS = [
    Rating(str(segment), system, rater, segment % 3 + bonus)
    for segment in range(10)
    for system, bonus in (("<b>sí</b> & no", 2), ("=1+1", 0))
    for rater in ("<script>", "y")
]


def imported(project, name="c", ratings=RATINGS):
    campaigns.create(project, name)
    return campaigns.import_ratings(project, name, ratings, "ratings.csv")


def test_an_import_counts_once_in_each_campaign_and_can_be_undone(project):
    first = imported(project)
    assert imported(project).repeat and not imported(project, "other").repeat
    assert [row.ratings for row in campaigns.listing(project)] == [40, 40]
    history.undo(project, str(first.id))
    assert [row.ratings for row in campaigns.listing(project)] == [0, 40]
    assert not rated.export(project, "c") and not campaign_report.report(project, "c").systems


def test_a_bad_import_changes_nothing(project):
    campaigns.create(project, "c", protocol="adequacy")
    many = [Rating("1", str(n), "x", 3) for n in range(MAX_SYSTEMS + 1)]
    for name, ratings, message in [
        ("c", RATINGS, "off the scale"),
        ("c", many, "at most 200 systems"),
        ("missing", RATINGS, "no campaign 'missing'; there are: c"),
    ]:
        with pytest.raises(InputError, match=message):
            campaigns.import_ratings(project, name, ratings, "ratings.csv")
    assert not project.journal.last(Topic.RATINGS)


def test_a_name_is_taken_by_its_first_campaign(project):
    texts = campaigns.Texts(["uno"], {"a": ["one"], "b": ["1"]})
    assert campaigns.create(project, "c", texts) and not campaigns.create(project, "c", texts)
    for other in (None, campaigns.Texts(["dos"], texts.outputs)):
        with pytest.raises(InputError, match="already"):
            campaigns.create(project, "c", other)


def test_an_outside_rating_starts_its_campaign_and_is_answered_with_scores(project):
    fields = {"campaign": "new", "segment_id": "1", "system": "A", "rater": "x", "score": 70}
    position = project.perform(check({"type": "rating", **fields})).position
    [entry] = project.journal.read([Topic.SCORES])
    assert (entry.event.answers, entry.event.campaign) == (position, "new")
    assert [(row.system, row.score) for row in entry.event.systems] == [("A", 70)]


def test_outside_ratings_past_the_limit_of_systems_are_counted_and_do_no_harm(project):
    imported(project, ratings=[Rating("1", str(n), "x", n) for n in range(MAX_SYSTEMS)])
    project.perform(evaluation.Rating("c", "1", "one more", "x", 3))
    report = campaign_report.report(project, "c")
    assert (report.refused, len(report.systems)) == (1, MAX_SYSTEMS)


def test_the_translator_can_be_taken_from_an_earlier_point(project):
    before, then = str(project.journal.end()), datetime.now(UTC).isoformat()
    time.sleep(0.002)  # The journal counts whole milliseconds.
    translation.edit(project, "buenos días", "good morning")
    outputs = [
        campaigns.translations_at(project, at, ["buenos días"]) for at in (before, then, "now")
    ]
    assert outputs[0] == outputs[1] != outputs[2] == ["good morning"]
    for moment, message in [
        ("2001-01-01", "did not exist"),
        ("999", "no position"),
        ("x", "not now"),
    ]:
        with pytest.raises(InputError, match=message):
            position_at(project, moment)


@pytest.mark.parametrize("ratings", [RATINGS, RATINGS[:1]])
def test_the_page_shows_names_as_text_and_needs_no_script_or_inline_style(project, ratings):
    imported(project, ratings=ratings)
    body = campaign_page.fragment(campaign_report.report(project, "c"))
    assert "&lt;b&gt;sí&lt;/b&gt; &amp; no" in body and "<polyline" in body
    assert not re.search(r"<script|<style|style=|https?:|\bnan\b", body)
