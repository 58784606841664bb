"""Every route of the app, with every kind of caller, against a table of who may use it."""

import re

import pytest
from fastapi.routing import iter_route_contexts
from fastapi.testclient import TestClient

from crowdmt_streams.service import keys, projects
from crowdmt_streams.web import live
from crowdmt_streams.web.app import create_app

OWN_PAGE = {"X-Crowdmt-Page": "1"}
KEYS = {
    "reader": ("reader", "es-en"),
    "editor": ("editor", "es-en"),
    "admin": ("admin", "es-en"),
    "server admin": ("admin", None),
    "other project's admin": ("admin", "ur-en"),
}
CALLERS = {"nobody", "worker", "other project's worker", *KEYS}
ADMINS = {"admin", "server admin"}

# `api:` stands for /api/projects/{project}, `page:` for /p/{project}, and `work:` for
# /api/work/{invitation}. A new route fails the tests until it has its place here.
WHO_MAY = [
    (
        CALLERS,
        """GET /health; GET /languages; GET /static
        GET /join/{token}; GET /join/again/{token}
        GET /api/join/{token}; POST /api/join; POST /api/join/again""",
    ),
    # Their proof is a key in the link or form, or a signature; a caller's own is no use.
    (set(), "GET /sign-in; POST /sign-in; POST api:/weblate"),
    ({"worker", "other project's worker"}, "GET /work"),
    (
        {"worker"},
        """GET /work/{invitation}; GET /work/{invitation}/account
        GET work:; POST work:/claim; GET work:/earnings; POST work:/consent
        POST work:/tasks/{grant}/translation; POST work:/tasks/{grant}/ratings
        POST work:/tasks/{grant}/skip; POST work:/questionnaire; POST work:/recovery-link
        DELETE work:/session; PUT work:/contact""",
    ),
    # These find the project by the key.
    (
        set(KEYS),
        """GET /; GET /api/projects; GET /openapi.json; DELETE /sign-in
        POST /translate; POST /detect; GET /translate; GET /listPairs""",
    ),
    (set(KEYS) - {"reader"}, "POST /suggest"),
    (
        {*ADMINS, "other project's admin"},
        "GET /keys; GET /api/keys; POST /api/keys; DELETE /api/keys/{key_id}",
    ),
    ({"server admin"}, "POST /api/projects; GET /api/backup"),
    (
        {"reader", "editor", *ADMINS},
        """GET page:/audit; GET api:/glossary
        POST api:/translate; POST api:/alternatives; POST api:/complete""",
    ),
    (
        {"editor", *ADMINS},
        """POST api:/matches; POST api:/explain; POST api:/phrases; POST api:/choices
        GET api:/pairs/{pair}/alignment; PUT api:/pairs/{pair}/alignment
        POST api:/edits; GET api:/history; POST api:/undo
        GET page:/desk; GET page:/desk/{document}
        GET api:/documents; POST api:/documents; POST api:/documents/upload
        GET api:/documents/{document}; DELETE api:/documents/{document}
        GET api:/documents/{document}/segments; GET api:/documents/{document}/download
        PUT api:/documents/{document}/segments/{number}
        PUT api:/documents/{document}/segments/{number}/draft""",
    ),
    (
        ADMINS,
        """GET page:; GET page:/live; GET api:/status; GET api:/dashboard
        GET page:/data; POST api:/uploads/{kind}; POST api:/uploads/{kind}/preview
        GET api:/upload-progress; GET api:/export
        POST api:/glossary; DELETE api:/glossary; POST api:/glossary/import
        GET api:/held/{use}; POST api:/held/{use}; POST api:/tune; GET api:/quality
        POST api:/weblate/secret; DELETE api:/weblate/secret
        GET page:/collect; GET api:/settings; PATCH api:/settings; POST api:/select; GET api:/pool
        POST api:/select/for
        GET api:/tasks; POST api:/tasks/cancel; GET api:/tasks/reports
        GET page:/workers; GET page:/workers/one; GET api:/workers; GET api:/worker
        GET api:/worker/answers; GET api:/worker/pages; GET api:/worker/ratings
        POST api:/worker/ruling
        GET api:/worker/details; DELETE api:/worker/details
        GET page:/review; GET api:/doubtful; GET api:/sentence; POST api:/sentence/choice
        POST api:/answers/approve; POST api:/answers/reject
        GET page:/pay; GET api:/pay; GET api:/pay/workers; GET api:/pay/ledger
        GET api:/pay/report
        POST api:/pay/bonuses; GET api:/pay/payouts; POST api:/pay/payouts
        GET api:/pay/payouts/{number}/list; DELETE api:/pay/payouts/{number}
        GET page:/invite; GET api:/invitations; POST api:/invitations
        DELETE api:/invitations/{invitation}; POST api:/recovery-links
        GET api:/wording; PATCH api:/wording; GET api:/wording/labels; GET api:/wording/versions
        GET page:/campaigns; GET page:/campaigns/live; GET page:/campaigns/new
        GET page:/campaigns/report; GET page:/campaigns/report.css
        GET api:/campaigns; POST api:/campaigns; POST api:/campaigns/switch
        POST api:/campaigns/read-lines; POST api:/campaigns/read-test
        POST api:/campaigns/ratings; POST api:/campaigns/experts
        GET api:/campaigns/report; GET api:/campaigns/report.html; GET api:/campaigns/export""",
    ),
]


def spelled_out(route):
    route = route.strip().replace("api:", "/api/projects/{project}")
    return route.replace("page:", "/p/{project}").replace("work:", "/api/work/{invitation}")


TABLE = {spelled_out(route): who for who, routes in WHO_MAY for route in re.split("[;\n]", routes)}


class Callers:
    """Two projects, each with a worker who joined on the web, and a key of each kind."""

    def __init__(self, runtime):
        for language in ("es", "ur"):
            projects.create(runtime, language, "en")
        self.app = create_app(runtime)
        self.keys = {
            name: keys.create(runtime, keys.Role(role), project)
            for name, (role, project) in KEYS.items()
        }
        self.cookies = {name: f"crowdmt_key={key}" for name, key in self.keys.items()}
        self.cookies["nobody"] = ""
        self._join("other project's worker", "ur-en")
        self.invitation = self._join("worker", "es-en")

    def _join(self, caller, project):
        http = TestClient(self.app, headers=OWN_PAGE)
        admin = {"Authorization": f"Bearer {self.keys['server admin']}"}
        made = http.post(f"/api/projects/{project}/invitations", json={}, headers=admin).json()
        token = made["link"].split("?")[0].rsplit("/", 1)[1]
        version = http.get(f"/api/join/{token}").json()["version"]
        joined = http.post("/api/join", json={"token": token, "accepted_version": version})
        self.cookies[caller] = "; ".join(f"{name}={value}" for name, value in http.cookies.items())
        return joined.json()["invitation"]

    def proof(self, caller):
        bearer = {"Authorization": f"Bearer {self.keys[caller]}"} if caller in KEYS else {}
        return {"Cookie": self.cookies[caller], **bearer, **OWN_PAGE}

    def routes(self):
        found = [
            f"{method} {route.path}"
            for route in iter_route_contexts(self.app.routes)
            for method in route.methods or ["GET"]
        ]
        # Last, since they end the worker's session and their invitation.
        return sorted(found, key=lambda route: (route.startswith("DELETE"), "invitations" in route))

    def is_let_in(self, http, route, headers, **body):
        method, path = route.split()
        path = path.replace("{project}", "es-en").replace("{invitation}", self.invitation)
        path = re.sub(r"{\w+}", "1", path).replace("/static", "/static/app.js")
        response = http.request(method, path, headers=headers, follow_redirects=False, **body)
        http.cookies.clear()
        assert response.status_code < 500 and response.status_code not in (405, 429), route
        assert "default-src 'self'" in response.headers["content-security-policy"], route
        assert not any(name.startswith("access-control-") for name in response.headers), route
        return response.status_code not in (401, 403) and "opens no project" not in response.text


@pytest.fixture
def callers(runtime, monkeypatch):
    monkeypatch.setattr(live, "STREAM_SECONDS", 0)
    return Callers(runtime)


def test_the_table_lists_exactly_the_routes_of_the_app(callers):
    assert set(callers.routes()) == set(TABLE)


def test_each_route_lets_in_whom_the_table_says(callers):
    wrong = {}
    with TestClient(callers.app) as http:
        for route in callers.routes():
            let_in = {
                name for name in CALLERS if callers.is_let_in(http, route, callers.proof(name))
            }
            if let_in != TABLE.get(route):
                wrong[route] = sorted(let_in)
    assert wrong == {}


def test_another_site_changes_nothing_with_a_visitors_cookies(callers, runtime):
    cookies = f"{callers.cookies['server admin']}; {callers.cookies['worker']}"
    forged = {"Cookie": cookies, "Origin": "https://other.example", "Sec-Fetch-Site": "cross-site"}
    before = runtime.registry.items(), runtime.project("es-en").journal.end()
    with TestClient(callers.app) as http:
        changing = [route for route in callers.routes() if not route.startswith("GET")]
        let_in = {route for route in changing if callers.is_let_in(http, route, forged, json={})}
        assert let_in == {"POST /api/join", "POST /api/join/again"}

        # Nor can it sign the visitor in as somebody else, or be allowed to send our header.
        key = {"api_key": callers.keys["reader"]}
        assert http.post("/sign-in", data=key, headers=forged).status_code == 403
        asked = {"Access-Control-Request-Method": "POST", **forged}
        assert http.options("/api/keys", headers=asked).status_code == 405
        assert (runtime.registry.items(), runtime.project("es-en").journal.end()) == before

        own = http.post(
            "/api/keys", json={"role": "reader"}, headers={"Cookie": cookies, **OWN_PAGE}
        )
        assert own.status_code == 201


def test_openapi_describes_every_api_route(callers):
    described = {
        f"{method.upper()} {path}"
        for path, methods in callers.app.openapi()["paths"].items()
        for method, operation in methods.items()
        if operation.get("description")
    }
    assert {route for route in callers.routes() if " /api/" in route} <= described
