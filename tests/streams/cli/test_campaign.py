import json

from harness import write_lines

ROWS = [
    f"{segment},{system},{rater},{10 * (segment % 4) + bonus + lenience}"
    for segment in range(40)
    for system, bonus in (("=better", 30), ("worse", 0))
    for rater, lenience in (("x", 0), ("y", 25))
]


def test_outside_ratings_are_imported_reported_and_exported(crowdmt, project, tmp_path):
    ratings = write_lines(tmp_path / "in.csv", ["segment_id,system,rater,score", *ROWS])
    crowdmt("campaign", "create", "c")
    crowdmt("campaign", "import", "c", ratings)
    report = crowdmt.json("campaign", "report", "c", "--experts", ratings)
    assert [(row["system"], row["cluster"]) for row in report["systems"]] == [
        ("=better", 1),
        ("worse", 2),
    ]
    assert len(report["segments"]) == 80 and report["can_stop"]
    assert report["experts"]["translation_kendall"] > 0.9
    workers = crowdmt.json("workers")
    assert all(row["rater_reliability"] > 0.7 for row in workers) and len(workers) == 2

    crowdmt("campaign", "export", "c", tmp_path / "out.csv")
    assert ",=better" not in (tmp_path / "out.csv").read_text()
    crowdmt("campaign", "create", "again")
    crowdmt("campaign", "import", "again", tmp_path / "out.csv")
    crowdmt("campaign", "report", "again", "-o", tmp_path / "report.json")
    assert json.loads((tmp_path / "report.json").read_text())["systems"] == report["systems"]
    crowdmt("verify")


def test_a_campaign_is_made_from_files(crowdmt, project, clinic, tmp_path):
    sources, targets = zip(*clinic.test, strict=True)
    source, reference = write_lines(tmp_path / "es", sources), write_lines(tmp_path / "en", targets)
    short = write_lines(tmp_path / "short", targets[1:])
    create = "campaign", "create", "c", "--source", source, "--reference", reference
    assert "short has 49" in crowdmt.error(*create, "--system", short)
    crowdmt(*create, "--system", f"untouched={source}", "--system", reference)
    crowdmt("campaign", "report", "c", "--table", "metrics", "-o", tmp_path / "metrics.csv")
    assert "en,100.0" in (tmp_path / "metrics.csv").read_text()
    assert " 0.001" in crowdmt("campaign", "report", "c", "--table", "metrics")
    crowdmt("campaign", "report", "c", "-o", tmp_path / "report.html")
    assert "untouched" in (tmp_path / "report.html").read_text()
    assert [row["status"] for row in crowdmt.json("campaign", "list")] == ["collecting"]
