import random
import shutil
import uuid
from types import SimpleNamespace

import pytest

from crowdmt import sample
from crowdmt_streams.events.selection import SentenceRow
from crowdmt_streams.service import imports, projects, selection, settings
from harness import Commands


@pytest.fixture(autouse=True)
def seeded_import_ids(monkeypatch):
    """An import's id seeds a campaign's pages and control items."""
    draw = random.Random(0)
    seeded = SimpleNamespace(uuid4=lambda: uuid.UUID(int=draw.getrandbits(128)))
    monkeypatch.setattr(imports, "uuid", seeded)


@pytest.fixture
def runtime(tmp_path):
    with projects.open_runtime(tmp_path / "data") as opened:
        yield opened


@pytest.fixture
def project(runtime):
    return projects.create(runtime, "es", "en")


@pytest.fixture
def crowdmt(tmp_path):
    """The command line, on the same data directory as `runtime` and `project`."""
    return Commands(tmp_path / "data")


@pytest.fixture(scope="session")
def clinic():
    return sample.load()


@pytest.fixture
def open_tasks(project, clinic):
    """Opens so many tasks in `project`, on these terms."""

    def open_them(count, **terms):
        pool = [SentenceRow(source) for source, _ in clinic.pool[: 2 * count]]
        selection.add(project, pool, "pool")
        selection.select(project, sentences=count)
        settings.change(project, **terms)
        return project

    return open_them


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("browser tests need `chromium` on the PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        yield launched
        launched.close()
