import gzip

import pytest

from crowdmt.errors import InputError
from crowdmt_streams.events.translation import PostEdit
from crowdmt_streams.service import backup, keys, projects


@pytest.fixture
def copy(runtime, project, tmp_path):
    other = projects.create(runtime, "ur", "en")
    for each in (project, other):
        each.write(PostEdit("línea\nrota", "broken\u2028line"))
        keys.create(runtime, keys.Role.READER, each.name)
    keys.create(runtime, keys.Role.ADMIN)
    backup.back_up(runtime, runtime.projects(), tmp_path / "copy.gz")
    return tmp_path / "copy.gz"


@pytest.fixture
def elsewhere(tmp_path):
    return projects.open_runtime(tmp_path / "elsewhere")


def test_everything_comes_back_to_the_byte(runtime, copy, elsewhere):
    backup.restore(elsewhere, copy)
    for project in runtime.projects():
        restored = elsewhere.project(project.name)
        assert list(restored.journal.records()) == list(project.journal.records())
    assert elsewhere.registry.items() == runtime.registry.items()


def test_one_project_brings_only_its_own_keys(copy, elsewhere):
    backup.restore(elsewhere, copy, "ur-en")
    assert elsewhere.names() == ["ur-en"]
    assert [key.project for key in keys.listing(elsewhere)] == ["ur-en"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: lines[:-1], "incomplete"),
        (lambda lines: lines[:1] + lines[2:], "line 2: entries are missing"),
        (lambda lines: [*lines[:4], b"{\n", *lines[5:]], "line 5: damaged"),
        (lambda lines: [b'["crowdmt-backup",99]\n', *lines[1:]], "newer crowdmt"),
        (lambda lines: [x.replace(b'"ur-en"', b'"../up"') for x in lines], "cannot name a project"),
        (lambda lines: [], "incomplete"),
    ],
)
def test_a_damaged_backup_restores_nothing(copy, elsewhere, damage, cause):
    lines = gzip.decompress(copy.read_bytes()).splitlines(keepends=True)
    copy.write_bytes(gzip.compress(b"".join(damage(lines))))
    with pytest.raises(InputError, match=cause):
        backup.restore(elsewhere, copy)
    assert (elsewhere.names(), elsewhere.registry.items()) == ([], {})
