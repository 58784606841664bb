import pytest
from fastapi.testclient import TestClient

from crowdmt_streams.service import keys
from crowdmt_streams.web.app import create_app

PATIENCE_MS = 120_000


@pytest.fixture
def app(runtime, project):
    return create_app(runtime)


@pytest.fixture
def client(app, runtime):
    """Makes a client of `app`, with a new key of the role, if one is given."""

    def make(role=None, project=None):
        http = TestClient(app)
        if role:
            http.key = keys.create(runtime, keys.Role(role), project)
            http.headers["Authorization"] = f"Bearer {http.key}"
        return http

    return make


@pytest.fixture
def http(client):
    return client("admin")


@pytest.fixture
def new_page(browser):
    """Opens a page in a browser of its own. No page may log an error."""
    from playwright.sync_api import expect

    contexts, errors = [], []

    def open_page(address=None, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda said: said.type == "error" and errors.append(said.text))
        page.on("dialog", lambda dialog: dialog.accept())
        if address:
            page.goto(address)
        return page

    expect.set_options(timeout=PATIENCE_MS)
    yield open_page
    for context in contexts:
        context.close()
    # A test may cut a connection on purpose.
    assert [error for error in errors if "ERR_CONNECTION_RESET" not in error] == []
