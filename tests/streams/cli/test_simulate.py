import csv

import pytest

from crowdmt.selection.names import STRATEGIES
from harness import write_lines


@pytest.fixture
def files(tmp_path, clinic, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sources, targets = zip(*clinic.pool[:40], strict=True)
    return write_lines(tmp_path / "a.es", sources), write_lines(tmp_path / "a.en", targets)


def test_a_small_file_needs_no_options_and_no_project(crowdmt, files, tmp_path):
    report = crowdmt.json("simulate", *files)
    assert {row["strategy"] for row in report["comparison"]} == set(STRATEGIES)
    assert all(row["margin"] is not None for row in report["comparison"])
    assert (tmp_path / report["plot"]).read_bytes().startswith(b"\x89PNG")
    rows = list(csv.DictReader((tmp_path / report["csv"]).read_text().splitlines()))
    assert [int(row["words"]) for row in rows] == [point["words"] for point in report["points"]]
    assert not crowdmt.data.exists()


def test_the_published_table_has_a_column_for_each_round(crowdmt, files):
    header, _, *rows = crowdmt("simulate", *files, "--table", "--rounds", 2).splitlines()
    assert header.endswith("round 2") and len(rows) >= 5


def test_mistakes_are_named_before_the_run(crowdmt, files, tmp_path):
    short = write_lines(tmp_path / "short.en", ["one"])
    assert "short.en" in crowdmt.error("simulate", files[0], short)
    assert "no directory" in crowdmt.error("simulate", *files, "--csv", "missing/curves.csv")
    assert ".png" in crowdmt.error("simulate", *files, "--plot", "curves.docx")
    assert "leaves none" in crowdmt.error("simulate", *files, "--start", 1000)
