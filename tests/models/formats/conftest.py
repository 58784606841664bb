import gzip

import pytest

from crowdmt.formats.options import ReadOptions


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        data = content.encode() if isinstance(content, str) else content
        path = tmp_path / name
        path.write_bytes(gzip.compress(data) if name.lower().endswith(".gz") else data)
        return path

    return save


@pytest.fixture
def options():
    return ReadOptions(source_language="es", target_language="en")
