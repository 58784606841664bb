"""A lead runs campaigns through the JSON API."""

import csv
import io

import pytest

from crowdmt_streams.service import campaigns, translation

API = "/api/projects/es-en/campaigns"
NAME = "a/b? <i>&"
NAMED = {"campaign": NAME}
DESIGN = {"name": NAME, "sources": ["uno"], "systems": [{"name": "x", "lines": ["one"]}]}


def test_the_translator_is_compared_with_its_earlier_self(http, project):
    earlier = translation.edit(project, "uno", "old")
    translation.edit(project, "uno", "new")
    table = "source,translation,score\nsí,yes,5\nsí,no,1\nsí,maybe,3\n"
    test = http.post(f"{API}/read-test", params={"name": "t.csv"}, content=table).json()
    design = DESIGN | {"translator": [str(earlier), "now"], "qualification": test, "pay": "0.015"}
    assert [http.post(API, json=design).json()["repeat"] for _ in "12"] == [False, True]
    with campaigns.reading(project, NAME) as campaign:
        assert list(campaign.outputs.segment(0).outputs) == ["one", "old", "new"]
        assert (campaign.design.pay, campaign.design.qualification.scores) == (15_000, [5, 1, 3])
    for is_open, status in ((False, "closed"), (True, "collecting")):
        http.post(f"{API}/switch", params=NAMED, json={"open": is_open})
        assert [each["status"] for each in http.get(API).json()] == [status]


def test_imported_ratings_are_reported_and_exported(http):
    http.post(API, json={"name": NAME})
    rows = [
        f"{n},{s},r{r},{q + (n + r) % 2}"
        for n in range(6)
        for r in range(3)
        for s, q in (("good", 4), ("=bad", 1))
    ]
    table, upload = "\n".join(["segment_id,system,rater,score", *rows]), NAMED | {"name": "r.csv"}
    imports = [http.post(f"{API}/ratings", params=upload, content=table).json() for _ in "12"]
    assert [(each["rows"], each["repeat"]) for each in imports] == [(36, False), (36, True)]
    report = http.get(f"{API}/report", params=NAMED | {"method": "z"}).json()
    assert [row["system"] for row in report["systems"]] == ["good", "=bad"]
    experts = http.post(f"{API}/experts", params=upload, content=table).json()
    assert experts["system_correlation"] == pytest.approx(1)
    exported = http.get(f"{API}/export", params=NAMED).content.decode("utf-8-sig")
    systems = [row["system"] for row in csv.DictReader(io.StringIO(exported))]
    assert (len(systems), any(name.startswith("=") for name in systems)) == (36, False)
    for name in ("questionnaire", "systems", "segments", "raters"):
        assert http.get(f"{API}/export", params=NAMED | {"table": name}).is_success
    for path in (f"{API}/report.html", "/p/es-en/campaigns/report", "/p/es-en/campaigns"):
        assert "a/b? &lt;i&gt;&amp;" in http.get(path, params=NAMED).text


def test_a_bad_design_is_refused_with_its_cause_and_stores_nothing(http, project):
    for change, cause in [
        ({"sources": ["uno", "dos"]}, "x has 1 lines"),
        ({"sources": None}, "sentences to rate"),
        ({"systems": []}, "1 to 200 systems"),
        ({"translator": ["now", "now"]}, "same name"),
        ({"translator": ["1999-01-01"]}, "did not exist"),
        ({"protocol": "taste"}, "protocol must be"),
        ({"pay": "-1"}, "amount"),
        ({"rounds": 0}, "rounds"),
        ({"name": " "}, "blank"),
        ({"qualification": {"source": "a", "translations": ["b"], "scores": []}}, "one score"),
    ]:
        response = http.post(API, json=DESIGN | change)
        assert (response.status_code, cause in response.json()["error"]) == (400, True), cause
    assert http.post(API, content=b"\xff").status_code == 400
    assert http.get(f"{API}/report", params=NAMED).status_code == 404
    assert project.journal.end() == 1


def test_the_design_is_described_and_may_be_large(http):
    schemas = http.get("/openapi.json").json()["components"]["schemas"]
    assert {"NamedLines", "QualificationTest"} <= set(schemas)
    lines = ["palabra " * 1000] * 150
    design = DESIGN | {"sources": lines, "systems": [{"name": "x", "lines": lines}]}
    assert http.post(API, json=design).is_success
