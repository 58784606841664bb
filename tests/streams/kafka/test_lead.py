from fastapi.testclient import TestClient

from crowdmt_streams.runtime import errands
from crowdmt_streams.service import (
    campaign_report,
    campaigns,
    invitations,
    keys,
    members,
    projects,
    wording,
    work,
)
from crowdmt_streams.web.app import create_app
from harness import eventually

API = "/api/projects/es-en"


def test_a_lead_collects_and_pays_while_another_process_decides(deployment):
    deployment.start("all")
    with deployment.client() as kafka:
        bearer = {"Authorization": f"Bearer {keys.create(kafka, keys.Role.ADMIN)}"}
        http = TestClient(create_app(kafka), headers=bearer)
        http.post("/api/projects", json={"source": "es", "target": "en"})
        http.post(f"{API}/uploads/pool?name=pool.txt", content="Tengo mucha tos.\n")
        http.patch(f"{API}/settings", json={"rate_per_word": 0.1, "budget": 5, "most_answers": 1})
        assert http.post(f"{API}/select", json={"words": 10}).json()["sentences"] == 1
        project = kafka.project("es-en")
        task = errands.start(project, work.claiming(project, "ana")).result(300)
        answering = work.answering(project, "ana", task.grant, "I cough a lot.")
        assert not errands.start(project, answering).result(300).repeat
        assert http.post(f"{API}/pay/payouts", json={}).json()["amounts"] == {"ana": "0.30"}
        for action, status in (("block", "blocked"), ("unblock", "active")):
            http.post(f"{API}/worker/ruling", json={"worker": "ana", "action": action})
            assert http.get(f"{API}/dashboard").json()["crowd"]["statuses"][status] == 1
        assert "I cough a lot." in http.get(f"{API}/export").text
        for page in ("", "/data", "/collect", "/workers/one?name=ana", "/review", "/pay"):
            assert http.get(f"/p/es-en{page}").status_code == 200


def test_a_rater_joins_on_one_server_and_goes_on_at_another(deployment, outsider):
    deployment.start("all")
    with deployment.client("one") as one, deployment.client("two") as two:
        project = projects.create(one, "es", "en")
        texts = campaigns.Texts(["Tengo tos."], {"a": ["I have a cough."], "b": ["I am cough."]})
        campaigns.create(project, "c", texts, control_share=0)
        invitation = invitations.create(one.registry, project, invitations.Conditions(campaign="c"))
        browser = TestClient(create_app(one), headers={"X-Crowdmt-Page": "1"})
        consent = {"token": invitation.token, "accepted_version": wording.Wording().version}
        worker = browser.post("/api/join", json=consent).json()["worker"]
        grant = browser.post(f"/api/work/{invitation.id}/claim").json()["page"]["grant"]

        elsewhere = TestClient(create_app(two), headers=browser.headers, cookies=browser.cookies)
        ratings = {"ratings": [{"score": 5}, {"score": 2}]}
        address = f"/api/work/{invitation.id}/tasks/{grant}/ratings"
        assert elsewhere.post(address, json=ratings).status_code == 204
        outside = {"project": "es-en", "type": "rating", "campaign": "c", "segment_id": "1"}
        outsider.send("ratings", outside | {"system": "a", "rater": "r", "score": 4})
        eventually(lambda: campaigns.listing(project)[0].ratings == 3)
        assert len(campaign_report.report(project, "c").systems) == 2
        assert outsider.read("scores")

        members.erase(one.registry, project, worker)
        eventually(lambda: elsewhere.get(f"/api/work/{invitation.id}").status_code == 401)
