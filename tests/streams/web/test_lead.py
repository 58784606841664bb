"""The lead's JSON API, and the pages that show it."""

import csv
import html
import io
import json
import zipfile
from decimal import Decimal
from typing import get_args

from fastapi.testclient import TestClient
from openpyxl import load_workbook

from crowdmt.formats.options import ReadOptions
from crowdmt.formats.ratings import read_ratings
from crowdmt.simulation.workers import SimulatedCrowd
from crowdmt_streams.events.crowd import SubmissionRow
from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.service import (
    backup,
    campaigns,
    crowd,
    invitations,
    joining,
    keys,
    platforms,
    projects,
    review,
    roster,
    selection,
    translation,
    tuning,
    uploads,
    wording,
    work,
)
from crowdmt_streams.topology import AGGREGATOR
from crowdmt_streams.web import transfers
from crowdmt_streams.web.lead.data import Content, Format
from harness import eventually

API = "/api/projects/es-en"
PAGES = ["/", "/keys", *(f"/p/es-en{p}" for p in ("", "/data", "/collect", "/workers", "/review"))]
PAGES.append("/p/es-en/pay")
MARKUP = '<b>sí</b> & "no"/../=1+1'
PAIRS = "source,translation\nBuenos días.,Good morning.\n,nothing\nTengo tos.,I have a cough.\n"


def ok(response):
    assert response.is_success, response.text
    is_json = response.content and "json" in response.headers["content-type"]
    return response.json() if is_json else response


def refusal(response):
    assert response.is_client_error, response.text
    return response.json()["error"]


def upload(http, kind, name, body, **query):
    return http.post(f"{API}/uploads/{kind}", params={"name": name, **query}, content=body)


def test_a_file_is_previewed_with_choices_then_imported_and_undone(http, project):
    body = "a;b;c\n1;Good morning.;Buenos días.\n2;Nothing;\n".encode("cp1252")
    assert "cp1252" in refusal(upload(http, "memory/preview", "m.csv", body))
    choices = {"encoding": "cp1252", "source_column": "c", "translation_column": "2"}
    shown = ok(upload(http, "memory/preview", "m.csv", body, **choices))
    assert shown["rows"] == [["Buenos días.", "Good morning."]]
    assert project.journal.end() == 1

    taken = ok(upload(http, "memory", "m.csv", body, ticket="t", **choices))
    assert (taken["rows"], taken["skipped"]) == (1, {"empty source": 1})
    assert ok(upload(http, "memory", "m.csv", body, **choices))["repeat"]
    assert ok(http.get(f"{API}/upload-progress?ticket=t")) is None
    ok(http.post(f"{API}/undo", json={"id": str(taken["id"])}))
    assert ok(http.get(f"{API}/status"))["pairs"] == 0


def test_every_kind_of_file_goes_where_it_belongs(http):
    answers = "source,worker,translation\nHola.,ana,Hello.\nAdiós.,ana,Bye.\n"
    for kind in get_args(uploads.Kind):
        body = answers if kind == "answers" else PAIRS.replace("tos", f"tos {kind}")
        body = "Hello.\n\nBye.\n" if kind == "target-text" else body
        assert len(ok(upload(http, f"{kind}/preview", "f.csv", body))["rows"]) == 2
    for kind in ("dev", "test", "pool", "gold", "mt-outputs", "glossary"):
        assert ok(upload(http, kind, "f.csv", PAIRS))["rows"] == 2
    listed = [change["summary"] for change in ok(http.get(f"{API}/history"))]
    assert ok(upload(http, "pool/preview", "big.txt", "Buenos días.\n" * 100_000))["read"] == 2000
    kinds = ["terms", "machine outputs", "gold", "sentences", "held pairs", "held pairs"]
    assert listed == [f"f.csv ({kind}: 2)" for kind in kinds]


def test_an_upload_to_a_full_disk_says_so(http, project, monkeypatch, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    (scratch / "pool.txt").symlink_to("/dev/full")
    monkeypatch.setattr(transfers, "_scratch_file", lambda name: scratch / name)
    response = upload(http, "pool", "pool.txt", "Tengo tos.")
    assert response.status_code == 503 and "No space left" in response.json()["error"]
    assert project.journal.end() == 1


def test_target_text_is_learned_and_can_be_undone(http):
    taken = ok(upload(http, "target-text", "news.en", "Good day.\n\nI have a cough.\n"))
    assert (taken["rows"], taken["things"]) == (2, "lines")
    assert [change["id"] for change in ok(http.get(f"{API}/history"))] == [str(taken["id"])]
    ok(http.post(f"{API}/undo", json={"id": taken["id"]}))


def test_tasks_are_selected_for_a_text(http):
    pool = ["El tren sale mañana temprano de la estación.", "Mi hijo tiene fiebre."]
    ok(upload(http, "pool", "pool.txt", "\n".join(pool)))
    query = {"name": "wanted.txt", "sentences": 1}
    assert "wanted.txt" in refusal(http.post(f"{API}/select/for", params=query, content=b"\xff"))
    chosen = ok(http.post(f"{API}/select/for", params=query, content="Su hijo tiene fiebre."))
    assert chosen["sentences"] == 1
    assert [task["source"] for task in ok(http.get(f"{API}/tasks"))] == pool[1:]


def test_typed_answers_hold_all_that_the_services_give(http, project):
    ok(upload(http, "pool", "pool.txt", "Tengo tos."))
    crowd.submit(project, [SubmissionRow("Hola.", "ana", "Hello.")], "answers")
    description = ok(http.get("/openapi.json"))
    for path, kind, given in [
        ("status", "Status", projects.status(project)),
        ("pool", "Pool", selection.report(project)),
        ("worker?name=ana", "WorkerInFull", crowd.worker(project, "ana")),
    ]:
        assert ok(http.get(f"{API}/{path}")) == json.loads(json.dumps(given))
        assert given.keys() <= description["components"]["schemas"][kind]["properties"].keys()


def test_the_doubtful_come_least_certain_first_across_pages(http, project, clinic, monkeypatch):
    monkeypatch.setattr(review, "SENTENCES_PER_READ", 4)
    workers = SimulatedCrowd(size=8)
    rows = [
        SubmissionRow(source, answer.worker, answer.text)
        for source, target in clinic.pool[:30]
        for answer in workers.answers(source, target, 2)
    ]
    crowd.submit(project, rows, "answers")
    known = [review.sentence(project, a.sentence_id) for a in review.every_answer(project)][::2]
    expected = sorted(known, key=lambda each: each.confidence)
    review.choose(project, expected[0].sentence_id, "Mine.")
    project.drop_replica(AGGREGATOR)
    assert review.doubtful(project, 10, below=1) == expected[1:11]


def test_two_aligned_files_come_in_one_body_and_go_out_in_every_format(http):
    first, second = "Buenos días.\nTengo tos.\n".encode(), b"Good morning.\nI have a cough.\n"
    both = {"second_name": "t.en", "second_at": len(first)}
    unequal = refusal(upload(http, "memory", "t.es", first + second + b"More.\n", **both))
    assert "t.es" in unequal and "t.en" in unequal and "/" not in unequal
    ok(upload(http, "memory", "t.es", first + second, **both))

    def export(**query):
        return http.get(f"{API}/export", params=query)

    for ending in set(get_args(Format)) - {"zip"}:
        back = ok(upload(http, "memory/preview", f"f.{ending}", export(format=ending).content))
        assert back["rows"][1] == ["Tengo tos.", "I have a cough."], ending
    with zipfile.ZipFile(io.BytesIO(export(format="zip").content)) as archive:
        assert [archive.read(name) for name in archive.namelist()] == [first, second]
    assert "cough" not in ok(export(origin=["crowd", "edit"])).text
    for content in get_args(Content):
        for ending in get_args(Format):
            is_refused = (content, ending) == ("glossary", "zip")
            assert export(content=content, format=ending).status_code == (
                400 if is_refused else 200
            )


def test_paid_work_is_reviewed_and_paid_once(http, runtime, project):
    ok(upload(http, "pool", "pool.txt", "Tengo mucha tos hoy.\n"))
    terms = {"rate_per_word": 0.05, "budget": 10, "fewest_answers": 2, "most_answers": 2}
    assert ok(http.patch(f"{API}/settings", json=terms))["rate_per_word"] == "0.05"
    [sentence_id] = ok(http.post(f"{API}/select", json={"words": 100}))["sentence_ids"]
    ok(http.patch(f"{API}/settings", json={"paused": True}))
    assert work.claim(project, "ana").reason == "paused"
    ok(http.patch(f"{API}/settings", json={"paused": None}))
    work.skip(project, "eva", work.claim(project, "eva").grant, MARKUP)
    assert ok(http.get(f"{API}/tasks/reports"))[0]["report"] == MARKUP
    assert ok(http.get(f"{API}/tasks"))[0]["wanted"] == 2
    for worker, text in (("ana", "I cough a lot today."), (MARKUP, MARKUP)):
        work.answer(project, worker, work.claim(project, worker).grant, text)
    project.refresh()

    [doubt] = ok(http.get(f"{API}/doubtful?below=1"))
    good, bad = (answer["answer"] for answer in doubt["answers"])
    one = http.get("/p/es-en/workers/one", params={"name": MARKUP})
    for page in (one, *map(http.get, [*PAGES[2:], "/p/es-en/review?below=1"])):
        assert "<b>sí" not in ok(page).text
    assert MARKUP in html.unescape(one.text)
    choice = {"sentence_id": sentence_id, "answer": good}
    assert ok(http.post(f"{API}/sentence/choice", json=choice))["by_lead"]
    ok(http.post(f"{API}/answers/reject", json={"answers": [bad], "reason": "not English"}))
    for _ in range(2):
        bonus = {"worker": "ana", "amount": 0.5, "reason": "thanks", "id": "b"}
        assert ok(http.post(f"{API}/pay/bonuses", json=bonus))["owed"] == "0.70"

    platforms.set_id(runtime.registry, "es-en", "ana", "p1")
    paid = ok(http.post(f"{API}/pay/payouts", json={"id": "p", "platform_only": True}))
    assert ok(http.post(f"{API}/pay/payouts", json={"id": "p"})) == paid
    listing = f"{API}/pay/payouts/{paid['id']}/list"
    assert http.get(f"{listing}?format=prolific").text == "p1,0.70\n"
    assert "ana,p1,0.70,USD" in http.get(listing).text
    assert "Prolific" in http.get("/p/es-en/pay").text
    ok(http.delete(f"{API}/pay/payouts/{paid['id']}"))
    figures = ok(http.get(f"{API}/dashboard?exact=true"))
    assert (figures["money"]["owed"], figures["coverage"]["words"]) == ("0.70", 1.0)
    assert figures["tasks"]["answers_last_hour"] == 2
    table = http.get(f"{API}/pay/ledger").content.decode("utf-8-sig")
    ledger = list(csv.DictReader(io.StringIO(table)))
    signs = [Decimal(line["change"]) / Decimal(line["amount"]) for line in ledger]
    assert signs == [1, 1, -1, 1, -1, 1]
    sheet = load_workbook(io.BytesIO(http.get(f"{API}/pay/ledger?format=xlsx").content)).active
    assert [row[-2] for row in sheet.values][1:] == [float(line["change"]) for line in ledger]
    balances = {line["worker"]: Decimal(line["owed"]) for line in ledger}
    assert sum(balances.values()) == Decimal(http.get(f"{API}/pay").json()["owed"])
    assert [line["kind"] for line in ledger][2:] == ["reversal", "bonus", "payout", "payout-undone"]


def test_the_list_of_workers_keeps_up_with_answers_blocks_and_undo(http, project, clinic):
    simulated = SimulatedCrowd(size=8)

    def submit(pairs):
        rows = [
            SubmissionRow(s, a.worker, a.text) for s, t in pairs for a in simulated.answers(s, t)
        ]
        rows += [SubmissionRow(source, "copier", source) for source, _ in pairs]
        return crowd.submit(project, rows, "answers")

    def listed(**query):
        rows = ok(http.get(f"{API}/workers", params=query))["workers"]
        return [(row["worker"], row["reliability"], row["status"]) for row in rows]

    def expected():
        return [
            (row["worker"], row["reliability"], row["status"]) for row in crowd.workers(project)
        ]

    assert listed() == []
    imported = submit(clinic.pool[:20])
    assert listed() == expected()
    assert listed(offset=3, limit=2) == expected()[3:5]
    assert listed(search="COP") == listed(status="flagged") == expected()[-1:]
    assert "are copies of the source" in http.get("/p/es-en").text
    assert clinic.pool[19][0] in http.get("/p/es-en/workers/one?name=copier").text
    for action, status in (("block", "blocked"), ("unblock", "flagged"), ("overrule", "active")):
        ok(http.post(f"{API}/worker/ruling", json={"worker": "copier", "action": action}))
        assert listed() == expected()
        assert ok(http.get(f"{API}/worker?name=copier"))["status"] == status
    ok(http.post(f"{API}/undo", json={"id": str(imported.id)}))
    assert listed() == []


def test_someone_who_only_joined_is_found_by_platform_id_and_erased(http, runtime, project):
    conditions = invitations.Conditions(platform_parameter="PID")
    invitation = invitations.create(runtime.registry, project, conditions)
    version = wording.current(runtime.registry, "es-en").version
    application = joining.Application(
        accepted_version=version, platform_id="p77", region="KE", other_languages=MARKUP
    )
    member, _ = joining.join(runtime.registry, project, invitation, application, None, None)
    found = http.get("/p/es-en/workers?search=p77").text
    assert member.worker in found and "Kenya" in found and "<b>sí" not in found
    details = f"{API}/worker/details?name={member.worker}"
    ok(http.delete(details))
    assert ok(http.get(details))["platform_id"] is None
    assert "were erased" in http.get(f"/p/es-en/workers/one?name={member.worker}").text
    assert "No worker matches" in http.get("/p/es-en/workers?search=p77").text


def test_the_dashboard_draws_quality_and_rankings(http, project, clinic):
    tuning.hold(project, "test", clinic.test[:10], "test")
    translation.learn(project, [PairRow(*pair) for pair in clinic.seed], "seed")
    campaigns.create(project, MARKUP)
    rows = (f"{n},{s},r{n % 3},{n + 3 * len(s)}\n" for n in range(9) for s in ("old", "newer"))
    (file := project.cache / "r.csv").write_text("segment_id,system,rater,score\n" + "".join(rows))
    campaigns.import_ratings(project, MARKUP, read_ratings(file, ReadOptions()), "r.csv")
    shown = eventually(lambda: "newer" in (text := http.get("/p/es-en").text) and text)
    [point] = ok(http.get(f"{API}/dashboard"))["quality"]
    assert f"BLEU {point['quality']['bleu']:.1f}" in shown
    assert shown.index("newer") < shown.index(">old<") and "<b>sí" not in shown
    assert ok(http.get(f"{API}/workers"))["workers"][0]["ratings"] == 6


def test_the_dashboard_reads_few_of_many_workers_again(project, monkeypatch):
    from crowdmt.crowd import panel

    rows = [SubmissionRow(f"frase {n // 10}", f"w{n}", "sentence") for n in range(1000)]
    crowd.submit(project, rows, "answers")
    assert roster.overview(project, {}, 6).statuses["active"] == 1000
    crowd.rule(project, "w999", "block")
    reads, report = [], panel.report
    monkeypatch.setattr(panel, "report", lambda *given: reads.append(1) or report(*given))
    assert [each.worker for each in roster.overview(project, {}, 6).attention] == ["w999"]
    assert len(reads) < 2 * roster.WORKERS_PER_READ


def test_an_admin_of_one_project_manages_only_its_keys(http, runtime):
    assert ok(http.post("/api/projects", json={"source": "ur", "target": "en"}))["name"] == "ur-en"
    made = ok(http.post("/api/keys", json={"role": "admin", "project": "ur-en"}))
    lead = TestClient(http.app, headers={"Authorization": f"Bearer {made['key']}"})
    assert [each["name"] for each in ok(lead.get("/api/projects"))] == ["ur-en"]
    assert [each["id"] for each in ok(lead.get("/api/keys"))] == [made["id"]]
    assert "es-en" not in lead.get("/").text + lead.get("/keys").text
    for project in (None, "es-en"):
        assert (
            lead.post("/api/keys", json={"role": "reader", "project": project}).status_code == 403
        )
    [wider] = (key for key in keys.listing(runtime) if key.project is None)
    assert lead.delete(f"/api/keys/{wider.id}").status_code == 404
    assert "with another" in refusal(lead.delete(f"/api/keys/{made['id']}"))
    ok(http.delete(f"/api/keys/{made['id']}"))
    assert lead.get("/api/projects").status_code == 401


def test_a_downloaded_backup_restores(http, tmp_path):
    ok(upload(http, "pool", "f.csv", PAIRS))
    (tmp_path / "copy.gz").write_bytes(ok(http.get("/api/backup?project=es-en")).content)
    with projects.open_runtime(tmp_path / "other") as other:
        backup.restore(other, tmp_path / "copy.gz")
        assert other.project("es-en").journal.end() == ok(http.get(f"{API}/status"))["position"]


def test_no_value_in_any_field_makes_the_server_fail(http, project):
    ok(upload(http, "answers", "a.csv", "sentence_id,source,worker,translation\ns,Sí.,w,Yes.\n"))
    odd = [None, "", " ", "\0", "\ud800", "é" * 300, -1, 0, 10**30, 1e-9, float("nan"), ["\ud800"]]
    bodies = {
        "POST /api/projects": {"source": "es", "target": "en", "name": "es-en"},
        "POST /api/keys": {"role": "reader", "project": "es-en", "label": "a"},
        f"PATCH {API}/settings": dict.fromkeys(("budget", "currency", "open_tasks", "task_days")),
        f"POST {API}/select": {"words": 1, "strategy": None},
        f"POST {API}/tasks/cancel": {"sentence_ids": None},
        f"POST {API}/worker/ruling": {"worker": "w", "action": "unblock"},
        f"POST {API}/sentence/choice": {"sentence_id": "s", "answer": None, "translation": None},
        f"POST {API}/answers/reject": {"answers": [0], "worker": None, "reason": "no"},
        f"POST {API}/pay/bonuses": {"worker": "w", "amount": 1, "reason": "r", "id": None},
        f"POST {API}/pay/payouts": {"workers": None, "id": None},
    }
    for route, body in bodies.items():
        for sent in (json.dumps(body | {field: value}) for field in body for value in odd):
            headers = {"Content-Type": "application/json"}
            response = http.request(*route.split(), content=sent, headers=headers)
            assert response.status_code < 500, (route, sent)
    for value in ("", "\0", "é" * 150, "-1", "9" * 30, "nan", "rot13", "idna", ".."):
        for field in ("encoding", "source_column", "second_name", "second_at"):
            query = {"second_name": "b", "second_at": 4} if "second" in field else {}
            response = upload(
                http, "memory/preview", "a.tsv", "a\tb\nc\n", **query | {field: value}
            )
            assert response.status_code < 500, (field, value)
        for path in ("data?before", "workers?offset", "workers/one?name", "review?sentence"):
            assert http.get(f"/p/es-en/{path}={value.replace(chr(0), '%00')}").status_code < 500
    for page in PAGES:
        ok(http.get(page))


def test_an_error_page_ends_its_message_with_one_full_stop(http):
    address = f"{API}/uploads/pool?name=a.docx"
    assert "HTML.</p>" in http.post(address, content="x", headers={"Accept": "text/html"}).text
