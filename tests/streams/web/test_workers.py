"""Invitations and the workers' API, in process."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from decimal import Decimal
from itertools import product

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from crowdmt.errors import InputError
from crowdmt_streams.cli.invitations import cli
from crowdmt_streams.events.crowd import OwnOutput, ReferenceRow
from crowdmt_streams.events.evaluation import Qualification
from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.service import (
    campaigns,
    crowd,
    invitations,
    joining,
    members,
    money,
    platforms,
    projects,
    raters,
    records,
    settings,
    translation,
    wording,
)
from crowdmt_streams.service.invitations import Conditions
from crowdmt_streams.topology import Topic
from crowdmt_streams.web.worker.join import Joining
from harness import eventually

API = "/api/projects/es-en"
VERSION = wording.Wording().version
PLATFORM = {"platform_parameter": "PROLIFIC_PID", "completion_code": "C0DE42"}


class Browser(TestClient):
    def __init__(self, app):
        super().__init__(app, headers={"X-Crowdmt-Page": "1"})

    def try_to_join(self, invitation, **fields):
        body = {"token": invitation["token"], "accepted_version": VERSION} | fields
        return self.post("/api/join", json=body)

    def join(self, invitation, **fields):
        response = self.try_to_join(invitation, **fields)
        assert response.status_code == 200, response.text
        self.worker, self.own = response.json()["worker"], f"/api/work/{invitation['id']}"
        return self

    def claim(self):
        return self.post(f"{self.own}/claim").json()

    def answer(self, grant, text="an answer"):
        return self.post(f"{self.own}/tasks/{grant}/translation", json={"translation": text})

    def do_task(self):
        task = self.claim()["task"]
        assert self.answer(task["grant"]).status_code == 200
        return task


@pytest.fixture
def lead(http):
    return http


@pytest.fixture
def invite(lead):
    def make(**conditions):
        response = lead.post(f"{API}/invitations", json=conditions)
        assert response.status_code == 200, response.text
        return response.json()

    return make


@pytest.fixture
def paying(open_tasks):
    return open_tasks(10, rate_per_task="0.10", budget="5")


def test_the_completion_code_comes_only_with_the_last_task(app, invite, paying):
    invitation = invite(max_tasks=2, **PLATFORM)
    assert "C0DE42" not in Browser(app).get(invitation["link"] + "?PROLIFIC_PID=p1").text
    ana = Browser(app).join(invitation, platform_id="p1")
    first = ana.do_task()
    assert ana.answer(first["grant"], "sent twice").json()["repeat"]
    assert ana.get(ana.own).json()["completion_code"] is None
    assert "C0DE42" not in ana.get(f"/work/{invitation['id']}/account").text
    ana.do_task()
    assert ana.claim()["stop"]["reason"] == "task-limit"
    assert ana.get(ana.own).json()["completion_code"] == "C0DE42"
    assert Decimal(ana.get(f"{ana.own}/earnings").json()["earned"]) == Decimal("0.2")
    assert not any(projects.verify(paying).values())


def test_the_lead_finds_and_pays_a_worker_by_the_name_they_gave(
    app, invite, paying, lead, crowdmt, tmp_path
):
    invitation = invite()
    ana, bo = Browser(app).join(invitation, contact="Ana Paz, 0300"), Browser(app).join(invitation)
    ana.do_task(), bo.do_task()
    found = lead.get(f"{API}/workers", params={"search": "ana paz"}).json()["workers"]
    assert [each["worker"] for each in found] == [ana.worker]
    assert "Ana Paz, 0300" in lead.get("/p/es-en/workers").text
    assert "Ana Paz, 0300" in crowdmt("pay", "report")
    crowdmt("pay", "report", "-o", tmp_path / "pay.csv")
    assert (tmp_path / "pay.csv").read_bytes() == lead.get(f"{API}/pay/report").content
    assert "Ana Paz, 0300" in crowdmt("pay", "out")


def test_work_that_the_budget_declined_can_be_approved_from_the_page(app, invite, paying, lead):
    ana = Browser(app).join(invite())
    ana.do_task()
    lead.post(f"{API}/answers/reject", json={"worker": ana.worker, "reason": "a slip"})
    settings.change(paying, budget="0.01")
    approved = lead.post(f"{API}/answers/approve", json={"worker": ana.worker}).json()
    assert approved["unmoved"] == "0.10"
    assert "answers/approve" in lead.get("/p/es-en/workers/one", params={"name": ana.worker}).text


def test_a_second_invitation_keeps_the_worker_and_counts_afresh(app, invite, paying):
    first, second = invite(max_tasks=2, completion_code="A"), invite(max_tasks=1)
    ana = Browser(app).join(first)
    name, old = ana.worker, ana.own
    ana.do_task()
    assert ana.join(second).worker == name
    ana.do_task()
    assert ana.claim()["stop"]["reason"] == "task-limit"
    assert ana.post(f"{old}/claim").json()["stop"]["reason"] == "revoked"
    assert ana.get(old).json()["completion_code"] is None


def test_gold_looks_like_any_other_task(app, invite, paying, clinic):
    gold = dict(clinic.test[:1])
    crowd.add_gold(paying, [ReferenceRow(*pair) for pair in gold.items()], "gold")
    settings.change(paying, entry_answers=1, entry_score=0, gold_share=0)
    ana = Browser(app).join(invite())
    test, plain = ana.do_task(), ana.do_task()
    assert test["source"] in gold and plain["source"] not in gold
    assert {name for name in test if test[name] != plain[name]} <= {"grant", "source", "expires"}


def test_knowing_an_id_makes_nobody_that_worker(app, invite, paying, lead):
    invitation = invite(**PLATFORM)
    ana = Browser(app).join(invitation, platform_id="p1")
    grant, thief = ana.claim()["task"]["grant"], Browser(app)
    for copied in ("p1", "P1"):
        assert "already" in thief.try_to_join(invitation, platform_id=copied).json()["error"]
    forged = f"es-en.{ana.worker}.{'a' * 43}"
    assert thief.post("/api/join/again", json={"token": forged}).status_code == 404
    assert (
        thief.get(ana.own, headers={"Cookie": f"crowdmt_worker_es-en={forged}"}).status_code == 401
    )
    assert lead.get(ana.own).status_code == 401
    assert "no task" in thief.join(invitation, platform_id="p2").answer(grant).json()["error"]
    assert "Another worker" in thief.try_to_join(invitation, platform_id="p3").json()["error"]
    assert thief.get(f"{API}/invitations").status_code == 401
    del ana.headers["X-Crowdmt-Page"]
    assert ana.answer(grant).status_code == 401
    assert ana.try_to_join(invitation, platform_id="p4").status_code == 400


def test_a_recovery_link_moves_a_worker_and_no_secret_is_stored(app, invite, runtime, lead):
    ana, phone = Browser(app).join(invite()), Browser(app)
    cookie = ana.cookies["crowdmt_worker_es-en"]
    old = lead.post(f"{API}/recovery-links", json={"worker": ana.worker}).json()["link"]
    link = ana.post(f"{ana.own}/recovery-link").json()["link"]
    token = link.rpartition("/")[2]
    stored = repr(runtime.registry.items())
    assert not any(secret.rpartition(".")[2] in stored for secret in (cookie, token))
    assert ana.worker in phone.get(link).text and phone.get(old).status_code == 404
    assert phone.post("/api/join/again", json={"token": cookie}).status_code == 404
    assert phone.post("/api/join/again", json={"token": token}).json()["worker"] == ana.worker
    assert (phone.get(ana.own).status_code, ana.get(ana.own).status_code) == (200, 401)
    kept = {"Cookie": f"crowdmt_worker_es-en={phone.cookies['crowdmt_worker_es-en']}"}
    phone.delete(f"{ana.own}/session")
    assert phone.get(ana.own, headers=kept).status_code == 401


def test_a_join_whose_answer_was_lost_can_be_sent_again(app, invite, lead):
    invitation, ana = invite(max_joins=1, **PLATFORM), Browser(app)
    ana.get(invitation["link"])
    before = dict(ana.cookies)
    name = ana.join(invitation, platform_id="p1").worker
    ana.cookies = before
    assert ana.join(invitation, platform_id="p1").worker == name
    assert [(i["joins"], i["status"]) for i in lead.get(f"{API}/invitations").json()] == [
        (1, "full")
    ]


def test_the_cap_on_joins_holds_across_servers(runtime, project, tmp_path):
    invitation = invitations.create(runtime.registry, project, Conditions(max_joins=5))
    with projects.open_runtime(tmp_path / "data") as other, ThreadPoolExecutor(8) as threads:
        servers = [project, other.project(project.name)] * 12
        assert sum(threads.map(lambda each: invitations.take_place(each, invitation), servers)) == 5
    with pytest.raises(InputError, match="no places"):
        application = joining.Application(accepted_version=VERSION)
        joining.join(runtime.registry, project, invitation, application)


def test_expiry_stops_joins_and_revoking_stops_tasks(app, invite, lead, runtime, paying):
    invitation = invite()
    ana = Browser(app).join(invitation)
    stored = invitations.with_id(runtime.registry, invitation["id"])
    stored.expires = datetime.now(UTC)
    records.store(runtime.registry, invitations.PREFIX + stored.id, stored)
    assert "expired" in Browser(app).try_to_join(invitation).json()["error"]
    held = ana.claim()["task"]
    assert lead.delete(f"{API}/invitations/{invitation['id']}").status_code == 204
    assert ana.answer(held["grant"]).status_code == 200
    assert ana.claim()["stop"]["reason"] == "revoked"
    assert Decimal(ana.get(f"{ana.own}/earnings").json()["owed"]) == Decimal("0.1")


def test_required_regions_and_languages(app, invite, lead):
    invitation, ana = invite(regions="peru, BO", languages="Quechua,es"), Browser(app)
    assert (invitation["regions"], invitation["languages"]) == (["BO", "PE"], ["es", "qu"])
    for region, languages in [("ES", ["es", "qu"]), (None, ["es", "qu"]), ("PE", ["es"])]:
        assert "Sorry" in ana.try_to_join(invitation, region=region, languages=languages).text
    ana.join(invitation, region="PE", languages=["qu", "es-PE"])
    assert lead.get(f"{API}/invitations").json()[0]["joins"] == 1
    for bad in (
        {"regions": "Narnia"},
        {"completion_url": "javascript:alert(1)"},
        {"campaign": "x"},
    ):
        assert lead.post(f"{API}/invitations", json=bad).status_code in (400, 404)


def test_new_terms_must_be_accepted_and_each_version_is_kept(app, invite, lead, runtime, paying):
    invitation = invite()
    ana = Browser(app).join(invitation)
    changes = {"licence": "<b>CC0</b>", "labels": {"new-terms": "نئی شرائط"}, "right_to_left": True}
    assert lead.patch(f"{API}/wording", json=changes).status_code == 200
    assert ana.claim()["stop"] == {"reason": "new-terms", "message": "نئی شرائط"}
    assert Browser(app).try_to_join(invitation).json()["error"] == "نئی شرائط"
    shown = ana.get("/work").text
    assert "&lt;b&gt;CC0" in shown and 'dir="rtl"' in shown
    old, new = lead.get(f"{API}/wording/versions").json()
    assert (old["version"], old["licence"]) == (VERSION, wording.LICENCE)
    assert ana.post(f"{ana.own}/consent", json={"version": VERSION}).status_code == 400
    ana.post(f"{ana.own}/consent", json={"version": new["version"]})
    assert ana.claim()["task"]
    consents = members.details(runtime.registry, paying, ana.worker).consents
    assert [consent.version for consent in consents] == [VERSION, new["version"]]
    assert lead.patch(f"{API}/wording", json={"labels": {"nope": "x"}}).status_code == 400


def test_erasure_leaves_the_pay_and_nothing_personal(app, invite, runtime, project):
    settings.change(project, budget="5")
    texts = campaigns.Texts(["uno", "dos"], {"a": ["one", "two"], "b": ["won", "too"]})
    campaigns.create(project, "c", texts, pay=50_000, control_share=0, questions=["Your job?"])
    ana = Browser(app).join(
        invite(campaign="c", **PLATFORM),
        platform_id="pid-77",
        region="PE",
        other_languages="Aymara",
    )
    token = ana.post(f"{ana.own}/recovery-link").json()["link"].rpartition("/")[2]
    address = f"{ana.own}/tasks/{ana.claim()['page']['grant']}/ratings"
    assert ana.post(address, json={"ratings": [{"score": 9}, {"score": 1}]}).status_code == 400
    assert ana.post(address, json={"ratings": [{"score": 5}, {"score": 1}]}).status_code == 204
    ana.post(f"{ana.own}/questionnaire", json={"answers": ["midwife"]})
    personal = ["pid-77", '"PE"', "Aymara", "midwife"]
    assert all(detail in repr(runtime.registry.items()) for detail in personal)
    project.refresh()

    members.erase(runtime.registry, project, ana.worker)
    kept = repr(runtime.registry.items()) + repr(list(project.journal.read(list(Topic))))
    assert not any(detail in kept for detail in personal)
    assert platforms.holder(runtime.registry, project.name, "pid-77") is None
    assert raters.questionnaires(runtime.registry, project, "c") == []
    assert ana.get(ana.own).status_code == 401
    assert ana.post("/api/join/again", json={"token": token}).status_code == 404
    assert [(pay.worker, pay.owed) for pay in money.report(project)] == [
        (ana.worker, Decimal("0.1"))
    ]
    assert members.details(runtime.registry, project, ana.worker).consents[0].version == VERSION


def test_no_input_fails_the_server(app, invite, lead, paying):
    invitation = invite()
    ana = Browser(app).join(invitation)
    task = f"{ana.own}/tasks/{ana.claim()['task']['grant']}"
    joins = {"token": invitation["token"], "accepted_version": VERSION}
    targets = [
        *((Browser(app), "POST", "/api/join", joins, name) for name in Joining.model_fields),
        *((lead, "POST", f"{API}/invitations", {}, name) for name in Conditions.model_fields),
        *((lead, "PATCH", f"{API}/wording", {}, name) for name in ("language", "terms", "labels")),
        (lead, "POST", f"{API}/recovery-links", {}, "worker"),
        (ana, "POST", "/api/join/again", {}, "token"),
        (ana, "POST", f"{task}/translation", {}, "translation"),
        (ana, "POST", f"{task}/skip", {}, "problem"),
        (ana, "POST", f"{task}/ratings", {}, "ratings"),
        (ana, "POST", f"{ana.own}/questionnaire", {}, "answers"),
    ]
    odd = ["\ud800", "\0", " ", ["\ud800"], {"send": "\ud800"}, None, 10**30, float("nan")]
    for (client, method, path, base, name), value in product(targets, odd):
        body, kind = json.dumps(base | {name: value}), {"Content-Type": "application/json"}
        assert client.request(method, path, content=body, headers=kind).status_code < 500
    assert lead.get("/p/es-en/invite").status_code == 200
    assert ana.answer(10**30).status_code == 400


@hypothesis_settings(max_examples=50, derandomize=True)
@given(st.text(), st.integers(0, 20), st.integers(0, 20))
def test_a_version_names_one_pair_of_terms_and_licence(text, first, second):
    one, other = (wording.Wording(terms=text[:n], licence=text[n:]) for n in (first, second))
    assert (one.version == other.version) == (one == other)


def test_the_commands(app, project, tmp_path):
    def run(*words):
        result = CliRunner().invoke(cli, ["--data", str(tmp_path / "data"), *words])
        assert result.exit_code == 0, result.exception
        return result.stdout

    link = run("invite", "create", "--max-joins", "3", "--regions", "Peru").strip()
    [invitation] = json.loads(run("invite", "list", "--json"))
    assert (invitation["link"], invitation["max_joins"]) == (link, 3)
    ana = Browser(app).join(invitation, region="PE")
    assert "Peru" in run("member", "show", ana.worker)
    assert ana.get(run("member", "recover", ana.worker).strip()).status_code == 200
    run("member", "erase", ana.worker)
    assert "Peru" not in run("member", "show", ana.worker)
    run("invite", "revoke", invitation["id"])
    assert "revoked" in run("invite", "list")


def test_our_own_translation_is_noted_soon_after_a_claim(app, invite, paying, clinic):
    translation.learn(paying, [PairRow(*pair) for pair in clinic.seed], "seed")
    source = Browser(app).join(invite()).claim()["task"]["source"]
    [noted] = eventually(lambda: list(paying.journal.read([Topic.SUBMISSIONS])))
    assert noted.event == OwnOutput(source, *translation.translate(paying, [source]))


def test_a_payout_lists_how_to_pay_and_can_leave_out_the_blocked(app, lead, invite, paying):
    invitation = invite()
    ana, bo = Browser(app).join(invitation, contact="Ana, 555 0100"), Browser(app).join(invitation)
    ana.do_task(), bo.do_task()
    assert bo.put(f"{bo.own}/contact", json={"contact": "=Bo"}).status_code == 204
    assert "=Bo" in bo.get(bo.own.removeprefix("/api") + "/account").text
    crowd.rule(paying, bo.worker, "block")
    assert "Leave out the 1 flagged or blocked worker" in lead.get("/p/es-en/pay").text

    def listed(**choice):
        paid = lead.post(f"{API}/pay/payouts", json=choice).json()
        return lead.get(f"{API}/pay/payouts/{paid['id']}/list").text.splitlines()[1:]

    assert listed(skip_suspects=True) == [f'{ana.worker},,0.10,USD,"Ana, 555 0100"']
    assert listed() == [f"{bo.worker},,0.10,USD,'=Bo"]
    assert len(lead.get(f"{API}/pay/report").text.splitlines()) == 3
    lead.delete(f"{API}/worker/details", params={"name": ana.worker})
    assert not any(b"555 0100" in value for value in app.state.runtime.registry.items().values())


def test_review_has_the_open_tasks_that_the_budget_cannot_finish(app, lead, invite, paying):
    settings.change(paying, budget="0.30")
    assert "likely to cost 2.00 USD" in lead.get("/p/es-en/collect").text
    source = Browser(app).join(invite()).do_task()["source"]
    paying.refresh()
    assert lead.get(f"{API}/doubtful").json() == []
    settings.change(paying, budget="0.15")
    assert [each["source"] for each in lead.get(f"{API}/doubtful").json()] == [source]


def test_a_paid_campaign_asks_for_a_budget_and_tells_raters_of_its_end(app, lead, invite, project):
    texts = campaigns.Texts(["Hola.", "Adiós."], {"a": ["Hi.", "Bye."], "b": ["Hey.", "Go."]})
    campaigns.create(project, "c", texts, pay=10_000, control_share=0)
    pages = ("/p/es-en", "/p/es-en/campaigns/report?campaign=c")
    assert all("there is no budget" in lead.get(page).text for page in pages)
    settings.change(project, budget="5")
    assert not any("there is no budget" in lead.get(page).text for page in pages)

    ana = Browser(app).join(invite(campaign="c"))
    grant = ana.claim()["page"]["grant"]
    ana.post(f"{ana.own}/tasks/{grant}/ratings", json={"ratings": [{"score": 2}, {"score": 4}]})
    assert lead.get(f"{API}/worker/pages", params={"name": ana.worker}).json() == [grant]
    [rated] = lead.get(f"{API}/worker/ratings", params={"name": ana.worker}).json()
    assert [given["score"] for given in rated["ratings"]] == [2, 4]
    rejected = lead.post(f"{API}/answers/reject", json={"rater": ana.worker, "reason": "<Rushed>"})
    assert rejected.json()["reviewed"] == 1
    shown = lead.get("/p/es-en/workers/one", params={"name": ana.worker}).text
    wanted = ("1 rating page", rated["ratings"][0]["translation"], "2 · Little", "&lt;Rushed&gt;")
    assert all(text in shown for text in wanted)
    campaigns.switch(project, "c", False)
    assert "finished" in ana.claim()["stop"]["message"]
    assert "finished" in ana.get(ana.own).json()["stop"]["message"]


def test_an_entry_test_is_announced_only_where_there_is_gold_for_it(app, invite, paying):
    settings.change(paying, entry_answers=2)
    link = invite()["link"]
    assert "entry test" not in Browser(app).get(link).text
    crowd.add_gold(paying, [ReferenceRow("Hola.", "Hello.")], "gold")
    assert "entry test" in Browser(app).get(link).text


def test_a_rater_who_failed_the_test_is_told_so_and_the_lead_sees_why(app, lead, invite, paying):
    settings.change(paying, entry_answers=1)
    crowd.add_gold(paying, [ReferenceRow("Hola.", "Hello.")], "gold")
    test = Qualification("Hola.", ["Hello.", "Hi you.", "Wave."], [5, 3, 1])
    campaigns.create(paying, "c", campaigns.Texts(["Sí."], {"a": ["Yes."]}), qualification=test)
    ana = Browser(app).join(invite(campaign="c"))
    grant = ana.claim()["page"]["grant"]
    ana.post(f"{ana.own}/tasks/{grant}/ratings", json={"ratings": [{"score": 2}] * 3})
    assert ana.claim()["stop"]["reason"] == "failed-test"
    assert "more tasks" not in ana.get(ana.own.removeprefix("/api") + "/account?stopped=1").text
    address = f"/p/es-en/workers/one?name={ana.worker}"
    assert address in lead.get("/p/es-en/campaigns/report?campaign=c").text
    shown = lead.get(address).text
    assert "entry test, failed" in shown and "are taking the entry test" not in shown
