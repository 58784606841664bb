"""The JSON API, and the protocols of other tools, with the requests that their clients send."""

import base64
import json
import time

import pytest
from libretranslatepy import LibreTranslateAPI

from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.service import keys, projects, translation, webhooks
from crowdmt_streams.web.app import create_app

API = "/api/projects/es-en"
UNSEEN = "Mi hijo tiene tos y fiebre."


@pytest.fixture
def client(client, project, clinic):
    translation.learn(project, [PairRow(*pair) for pair in clinic.pool], "pool")
    return client


def post(http, path, **body):
    response = http.post(path, json=body)
    assert response.is_success, response.text
    return response.json()


def test_an_editor_is_helped_and_audits_a_translation(client):
    http = client("editor")
    [best] = post(http, f"{API}/translate", texts=[UNSEEN])["translations"]
    listed = post(http, f"{API}/alternatives", text=UNSEEN, count=3)
    assert (listed[0]["text"], len({each["text"] for each in listed})) == (best, 3)
    for word in listed[0]["words"]:
        assert best[word["start"] : word["end"]] == word["text"]
        assert 0 <= word["confidence"] <= 1
    assert post(http, f"{API}/complete", text=UNSEEN, prefix="My ch")["text"].startswith("My ch")
    assert post(http, f"{API}/matches", text=UNSEEN, threshold=0.3)[0]["similarity"] >= 0.3
    assert "fever" in [row["target"] for row in post(http, f"{API}/phrases", text="fiebre")]

    phrases = post(http, f"{API}/explain", text=UNSEEN)["phrases"]
    assert all(best[p["start"] : p["end"]] == p["target"] for p in phrases)
    pair = phrases[0]["pairs"][0]
    path = f"{API}/pairs/{pair['id']}/alignment"
    shown = http.get(path).json()
    assert (shown["pair"], shown["correction"]) == (pair, None)
    saved = http.put(path, json={"links": [[0, 1]], "id": "c1"}).json()
    assert http.put(path, json={"links": [[0, 1]], "id": "c1"}).json() == saved
    assert http.get(path, params={"position": saved["position"]}).json()["links"] == [[0, 1]]
    post(http, f"{API}/undo", id=saved["id"])
    assert http.get(path).json() == shown


def test_an_edit_that_breaks_the_glossary_is_kept_and_pointed_out(client):
    admin, term = client("admin"), {"source": "tos", "target": "hack"}
    post(admin, f"{API}/glossary", **term)
    post(admin, f"{API}/glossary/import", terms=[{"source": "Sol", "target": None}])
    assert admin.delete(f"{API}/glossary", params={"source": "sol"}).is_success
    assert admin.get(f"{API}/glossary").json() == [term]
    assert post(admin, f"{API}/edits", source="la tos", target="it")["broken_terms"] == [term]
    assert post(admin, "/suggest", q="mi tos", s="mine")["broken_terms"] == [term]
    assert post(admin, "/translate", q=["la tos", "tos"])["translatedText"] == ["it", "hack"]


def test_held_pairs_give_a_quality_curve(client, clinic):
    admin = client("admin")
    assert admin.post(f"{API}/tune").status_code == 400
    pairs = [{"source": source, "references": [target]} for source, target in clinic.test]
    assert post(admin, f"{API}/held/test", pairs=pairs)["rows"] == len(pairs)
    assert len(admin.get(f"{API}/held/test").json()) == len(pairs)
    [point] = admin.get(f"{API}/quality").json()
    assert (point["pairs"], point["quality"]["sentences"]) == (len(clinic.pool), len(pairs))
    assert admin.post(f"{API}/tune").status_code == 202


def test_roles_and_limits(client, runtime, project):
    projects.create(runtime, "ur", "en")
    reader, editor, end = client("reader"), client("editor"), project.journal.end()
    imported = editor.get(f"{API}/history").json()[0]["id"]
    for http, path, body, status in [
        (client(), "translate", {"texts": ["a"]}, 401),
        (client("admin", "ur-en"), "translate", {"texts": ["a"]}, 404),
        (reader, "explain", {"text": "a"}, 403),
        (reader, "edits", {"source": "a", "target": "b"}, 403),
        (editor, "undo", {"id": imported}, 403),
        (editor, "glossary", {"source": "a", "target": "b"}, 403),
        (client("admin"), "glossary", {"source": "a\0", "target": "b"}, 400),
        (client("admin"), "held/dev", {"pairs": [{"source": "a", "references": []}]}, 400),
        (editor, "edits", {"source": "a\0", "target": "b"}, 400),
        (reader, "translate", {"texts": ["a"] * 1001}, 400),
        (reader, "translate", {"texts": ["a" * 50_001]}, 400),
        (reader, "translate?position=999", {"texts": ["a"]}, 400),
        (reader, "alternatives", {"text": "a", "count": 101}, 400),
        (reader, "complete", {"text": "a" * 10_001, "prefix": ""}, 400),
        (reader, "translate", {"texts": ["Un secreto."]}, 200),
        (reader, "alternatives", {"text": ""}, 200),
        (editor, "explain", {"text": ""}, 200),
        (editor, "matches", {"text": ""}, 200),
        (editor, "phrases", {"text": ""}, 200),
    ]:
        assert http.post(f"{API}/{path}", json=body).status_code == status, (path, status)
    assert project.journal.end() == end


def test_a_read_fetches_the_write_that_it_waits_for(client, project, monkeypatch):
    monkeypatch.setattr(project, "sync", lambda: translation.edit(project, "hola", "howdy"))
    wanted = project.journal.end() + 1
    assert post(client("reader"), "/translate", q="hola", position=wanted) == {
        "translatedText": "howdy"
    }


def test_openapi_describes_the_results(runtime):
    schemas = create_app(runtime).openapi()["components"]["schemas"]
    assert "confidence" in schemas["Word"]["properties"]
    assert "bleu_interval" in schemas["Quality"]["properties"]


def test_weblate_checks_the_service_and_keeps_its_placeholders(client, runtime):
    projects.create(runtime, "en", "pt-BR")
    http, key = client(), client("reader").key
    assert {"es", "en", "pt"} <= {each["code"] for each in http.get("/languages").json()}
    check = {"api_key": key, "source": "en", "target": "de"}
    assert post(http, "/translate", q=["test"], **check) == {"translatedText": ["test"]}
    assert http.post("/translate", data={"q": "test", **check}).json() == {"translatedText": "test"}
    assert http.post("/translate", json={"q": ["other"], **check}).status_code == 400
    assert http.post("/translate", json={"q": ["test"], **check, "api_key": ""}).status_code == 401
    texts = ["[X0X] tiene [X12X] pastillas.", "Tengo[X5X]fiebre[X16X][X20X]"]
    first, second = post(http, "/translate", q=texts, api_key=key, source="es", target="en")[
        "translatedText"
    ]
    assert [first.count(mark) for mark in ("[X0X]", "[X12X]")] == [1, 1]
    assert [second.count(mark) for mark in ("[X5X]", "[X16X]", "[X20X]")] == [1, 1, 1]


def test_the_source_is_detected_and_alternatives_are_listed(client, runtime):
    translation.edit(projects.create(runtime, "fr", "en"), "bonjour madame", "hello madam")
    http = client("reader")
    assert post(http, "/detect", q="My son has a fever.")[0] == {
        "language": "en",
        "confidence": 100,
    }
    assert "fr" not in str(post(client("reader", "es-en"), "/detect", q="bonjour"))
    assert post(http, "/translate", q="bonjour madame", source="auto", target="en") == {
        "translatedText": "hello madam",
        "detectedLanguage": {"language": "fr", "confidence": 100},
    }
    form = {"q": UNSEEN, "source": "auto", "target": "en", "alternatives": "2", "format": "text"}
    one = http.post("/translate", data=form).json()
    assert len({one["translatedText"], *one["alternatives"]}) == 3
    assert post(http, "/translate", **form | {"q": [UNSEEN]}) == {k: [v] for k, v in one.items()}
    assert http.post("/translate", data=form | {"format": "pdf"}).status_code == 400


def test_html_keeps_its_markup(client, project):
    translation.edit(project, "Tengo tos.", "I have a cough & more.")
    page = '<p class="tos">Tengo tos.</p><script>tos()</script>'
    assert post(client("reader"), "/translate", q=page, format="html", alternatives=1) == {
        "translatedText": '<p class="tos">I have a cough &amp; more.</p><script>tos()</script>',
        "alternatives": [],
    }


def test_the_python_client_detects_and_translates(crowdmt, runtime, project):
    translation.edit(project, "hola", "hello")
    with crowdmt.serving() as http:
        client = LibreTranslateAPI(str(http.base_url), keys.create(runtime, keys.Role.READER))
        assert client.detect("hola")[0]["language"] == "es"
        assert client.translate("hola", "auto", "en") == "hello"


def test_omegat_translates_through_apy(client, project):
    translation.edit(project, "¿Sí & no?", "Yes & no?")
    http, key = client(), client("reader").key
    path = "/translate?q=%C2%BFS%C3%AD+%26+no%3F&markUnknown=no&langpair={}&key={}"
    for pair in ("es|en_US", "spa|eng"):
        assert http.get(path.format(pair, key)).json() == {
            "responseData": {"translatedText": "Yes & no?"},
            "responseDetails": None,
            "responseStatus": 200,
        }
    for pair in ("es|de", "es"):
        assert http.get(path.format(pair, key)).json()["responseStatus"] == 400
    assert http.get(path.format("es|en", "wrong")).status_code == 401
    assert http.get("/listPairs", params={"key": key}).json()["responseData"] == [
        {"sourceLanguage": "es", "targetLanguage": "en"}
    ]


def test_signatures_match_the_standard_webhooks_example():
    secret = base64.b64decode("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
    signed = webhooks.sign(
        secret, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, b'{"test": 2432232314}'
    )
    assert signed == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_weblates_signed_corrections_are_learned_once(client, project):
    admin = client("admin")
    secret = base64.b64decode(post(admin, f"{API}/weblate/secret")["secret"])

    def send(message_id, secret=secret, age=0, **changes):
        message = {
            "change_id": 7,
            "action": "Translation changed",
            "source": ["un niño", "niños"],
            "target": ["a kid", "kids"],
            "translation": "en_GB",
        }
        body, sent = json.dumps(message | changes).encode(), time.time() - age
        headers = {
            "webhook-id": message_id,
            "webhook-timestamp": str(sent),
            "webhook-signature": "v1,old " + webhooks.sign(secret, message_id, int(sent), body),
        }
        return client().post(f"{API}/weblate", content=body, headers=headers)

    first = send("a").json()
    assert translation.translate(project, ["un niño", "niños"]) == ["a kid", "kids"]
    assert len(send("b", target=["one", "few", "children"]).json()["edits"]) == 1
    end = project.journal.end()
    assert send("a").json() == first
    for ignored in ({"translation": "de"}, {"action": "Automatically translated"}, {"target": []}):
        assert send("c", **ignored).json() == {"edits": []}
    assert send("d", secret=b"wrong").status_code == send("d", age=600).status_code == 401
    assert send("d", source=5).status_code == 400
    assert admin.delete(f"{API}/weblate/secret").is_success
    assert send("d").status_code == 401
    assert project.journal.end() == end
    assert translation.translate(project, ["niños"]) == ["children"]


def test_a_damaged_journal_stops_no_other_project_translating(client, runtime):
    (directory := runtime.data / "projects" / "damaged").mkdir()
    (directory / "journal.sqlite").write_bytes(b"nonsense" * 1000)
    http = client("admin")
    assert post(http, "/translate", q=UNSEEN, source="es", target="en")["translatedText"]
    assert post(http, "/detect", q=UNSEEN)[0]["language"] == "es"
    assert "is damaged" in http.get("/api/projects").text
