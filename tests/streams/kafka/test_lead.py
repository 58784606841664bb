from fastapi.testclient import TestClient

from crowdmt_streams.service import keys, work
from crowdmt_streams.web.app import create_app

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
        work.answer(project, "ana", work.claim(project, "ana").grant, "I cough a lot.")
        assert http.post(f"{API}/pay/payouts", json={}).json()["amounts"] == {"ana": "0.30"}
        for action, status in (("block", "blocked"), ("unblock", "active")):
            http.post(f"{API}/worker/ruling", json={"worker": "ana", "action": action})
            assert http.get(f"{API}/dashboard").json()["crowd"]["statuses"][status] == 1
        assert "I cough a lot." in http.get(f"{API}/export").text
        for page in ("", "/data", "/collect", "/workers/one?name=ana", "/review", "/pay"):
            assert http.get(f"/p/es-en{page}").status_code == 200
