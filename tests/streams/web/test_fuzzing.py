"""schemathesis sends requests to every route and page of a busy project: none may give a 500.

For a longer run, with other draws: FUZZ_EXAMPLES=200 FUZZ_SEED=1 pytest THIS_FILE
"""

import os
import socket
import threading
from contextlib import contextmanager
from random import Random
from urllib.parse import quote

import pytest
import requests
import schemathesis
import uvicorn
from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute, iter_route_contexts
from hypothesis import HealthCheck, Phase, given, seed, settings

from crowdmt.evaluation.results import Rating
from crowdmt_streams.events.crowd import SubmissionRow
from crowdmt_streams.events.selection import SentenceRow
from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.service import campaigns, crowd, keys, selection, translation, wording
from crowdmt_streams.service import settings as project_settings
from crowdmt_streams.web import live, rates
from crowdmt_streams.web.app import create_app

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 4))
SEED = int(os.environ.get("FUZZ_SEED", 0))
API = "/api/projects/es-en"
ENDINGS = ("txt", "csv", "tsv", "xlsx", "jsonl", "tmx", "xlf", "po", "tbx", "html", "gz")
TABLE = "source,translation,worker,segment_id,system,rater,score\nHola.,Hi.,ana,1,a,ana,3\n"
AWKWARD = [
    *("", " ", "\x00", "\ud800", "é" * 199, "../x", "%", "hex", "idna", "unicode_escape"),
    *("²", "1.0", "1e999", "1e-99", "NaN", "9" * 30, "9" * 5000, "0001-01-01", "9999-12-31T23:59"),
    *(0, -1, 2**31, 2**63, 10**30, 1e308, None, True, [], {}, [[]], ["\ud800"]),
]
IN_ADDRESS = [str(value) for value in AWKWARD if value != "\ud800"]
PARTS = ("params", "data", "json")
TEXTS = {"sources": ["Hola."], "systems": [{"name": "a", "lines": ["Hi."]}], "references": [["Hi"]]}
TEST = {"source": "Hola.", "translations": ["a", "b", "c"], "scores": [1, 2, 3]}
# Bodies that chance would hardly give, by the last part of their path.
BODIES = {
    "bonuses": {"worker": "ana", "amount": "0.5", "reason": "Good work", "id": "b"},
    "payouts": {"workers": ["ana"], "platform_only": False, "id": "p"},
    "approve": {"answers": [0], "worker": "ana", "grants": []},
    "reject": {"answers": [1], "reason": "Wrong"},
    "undo": {"id": "2.1"},
    "ratings": {"ratings": [{"score": 3, "spans": []}] * 2},
    "campaigns": {"name": "d", "translator": ["now"], "pay": "0", "qualification": TEST, **TEXTS},
    "settings": {"budget": "9", "rate_per_word": "0.01", "lease_minutes": 5, "task_days": 1},
    "alignment": {"links": [[0, 0]], "id": "a"},
}


@contextmanager
def serving(app):
    server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def described(app):
    """The API's description, with the pages added."""
    routes = [
        APIRoute(route.path, route.endpoint, methods=route.methods, response_model=None)
        for route in iter_route_contexts(app.routes)
        if route.methods and not route.include_in_schema
    ]
    pages, api = get_openapi(title="", version="", routes=routes), app.openapi()
    schemas = pages["components"]["schemas"] | api["components"]["schemas"]
    return api | {"paths": pages["paths"] | api["paths"], "components": {"schemas": schemas}}


def fill(project, clinic):
    translation.learn(project, [PairRow(*pair) for pair in clinic.seed[:30]], "seed")
    selection.add(project, [SentenceRow(source) for source, _ in clinic.pool[:40]], "pool")
    selection.select(project, sentences=20)
    crowd.submit(project, [SubmissionRow("Hola.", w, w, "s1") for w in ("ana", "bo")], "answers")
    project_settings.change(project, budget=100)
    texts = campaigns.Texts(["Hola.", "Adiós."], {"a": ["Hi.", "Bye."], "b": ["Hey.", "Go."]})
    campaigns.create(project, "c", texts, questions=["How was it?"])
    campaigns.import_ratings(project, "c", [Rating("1", s, "ana", 3) for s in "ab"], "ratings")


def real_values(http, url):
    """By field, values that get a request past the check that what it names exists."""

    def post(path, **body):
        response = http.post(url + path, json=body)
        assert response.ok, response.text
        return response.json()

    version = wording.Wording().version
    made = [post(f"{API}/invitations", campaign=name) for name in ("", "c")]
    joined = [post("/api/join", token=each["token"], accepted_version=version) for each in made]
    claims = [post(f"/api/work/{each['id']}/claim") for each in made]
    workers = ["ana", joined[0]["worker"]]
    return {
        "project": ["es-en"],
        "invitation": [each["id"] for each in made],
        "token": [each["token"] for each in made],
        "grant": [(claim["task"] or claim["page"])["grant"] for claim in claims],
        "document": [post(f"{API}/documents", text="Tengo tos. Hola.")["id"]],
        "name": ["c", *workers, *(f"file.{ending}" for ending in ENDINGS)],
        "worker": workers,
        "campaign": ["c"],
        "sentence_id": ["s1"],
        "sentence": ["s1"],
        "number": [1, 2],
        "sentences": [1],
        "pair": ["2.0"],
        "position": [1],
        "encoding": ["utf-8"],
        "source": ["es"],
        "target": ["en"],
        "langpair": ["es|en"],
        **{name: [version] for name in ("version", "accepted_version")},
    }


def made_real(value, real, random, name=""):
    if isinstance(value, dict):
        return {key: made_real(part, real, random, key) for key, part in value.items()}
    return random.choice(real[name]) if name in real and random.random() < 0.9 else value


def spoiled(value, awkward):
    """Every copy of the value that has one part replaced by an awkward one."""
    if isinstance(value, dict):
        for key, part in value.items():
            yield from ({**value, key: other} for other in spoiled(part, awkward))
    elif isinstance(value, list) and value:
        yield from ([other, *value[1:]] for other in spoiled(value[0], awkward))
    else:
        yield from awkward


def drawn(operation, url, real, random):
    """Arguments for `requests`, from schemathesis."""
    found = []

    @seed(SEED)
    @settings(
        max_examples=EXAMPLES,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
        database=None,
        deadline=None,
    )
    @given(operation.as_strategy())
    def draw(case):
        case.path_parameters = made_real(case.path_parameters, real, random)
        request = case.as_transport_kwargs(base_url=url)
        request |= {
            part: made_real(request[part], real, random) for part in PARTS if part in request
        }
        if case.media_type == "application/octet-stream" and random.random() < 0.7:
            request["data"], request["params"]["name"] = TABLE.encode(), "table.csv"
        found.append(request)

    draw()
    if body := BODIES.get(operation.path.rpartition("/")[2]):
        typed = [each for each in found if isinstance(each.get("json"), dict)]
        found += [each | {"json": body, "params": {}} for each in typed[:5]]
    return found


def variants(request):
    """A good request gets far, so each of its fields in turn is given what parsers trip on."""
    for part in PARTS:
        if isinstance(request.get(part), dict):
            awkward = AWKWARD if part == "json" else IN_ADDRESS
            yield from (request | {part: other} for other in spoiled(request[part], awkward))
    head, _, last = request["url"].rpartition("/")
    if last[:1].isdigit():
        yield from (request | {"url": f"{head}/{quote(other, '')}"} for other in IN_ADDRESS)


def answers_to(operation, http, url, real):
    random = Random(f"{SEED} {operation.label}")

    def sent(request):
        status = http.request(**request, allow_redirects=False).status_code
        return status, operation.label, request

    answers = [sent(request) for request in drawn(operation, url, real, random)]
    _, _, best = max(answers, key=lambda answer: (answer[0] < 400, str(answer[2]).count(":")))
    others = list(variants(best))
    return answers + [sent(each) for each in random.sample(others, min(len(others), 4 * EXAMPLES))]


@pytest.mark.timeout(600 + 30 * EXAMPLES)
def test_no_request_gives_a_server_error(runtime, project, clinic, monkeypatch):
    monkeypatch.setattr(live, "STREAM_SECONDS", 0)
    monkeypatch.setattr(rates.Tally, "admits", lambda *_: True)
    fill(project, clinic)
    app = create_app(runtime)
    operations = [
        each.ok() for each in schemathesis.openapi.from_dict(described(app)).get_all_operations()
    ]
    # Workers come before the lead can stop them, and whatever ends something comes last.
    operations.sort(
        key=lambda each: (each.method in ("delete", "patch"), "/work/" not in each.path)
    )
    with serving(app) as url, requests.Session() as http:
        http.trust_env = False
        key = keys.create(runtime, keys.Role.ADMIN)
        http.headers.update({"Authorization": f"Bearer {key}", "X-Crowdmt-Page": "1"})
        real = real_values(http, url)
        answers = [found for each in operations for found in answers_to(each, http, url, real)]
    failed = {label: request for status, label, request in answers if status >= 500}
    assert not failed, "\n".join(f"{request!a:.600}" for request in failed.values())
    succeeded = {label for status, label, _ in answers if status < 400}
    assert len(succeeded) > 0.8 * len(operations)
