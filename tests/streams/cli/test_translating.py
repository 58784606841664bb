"""The post-editor's commands, each in a new process."""

import json
import subprocess
import sys

import pytest

from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.service import projects, translation
from harness import write_lines

LAW = [
    ("Le pays garde la taxe.", "The country keeps the tax."),
    ("Le pays garde la loi.", "The country keeps the law."),
    ("Le juge rejette la loi.", "The judge rejects the law."),
    ("Le juge rejette la taxe.", "The judge rejects the tax."),
    ("Le ministre défend la loi.", "The minister defends the law."),
    ("Le ministre défend la taxe.", "The minister defends the tax."),
    # The French leaves out the crime, so the words in its place are linked to the penalty.
    ("La peine capitale le sanctionne.", "The crime punishable by death penalty."),
]


def learn(project, pairs):
    translation.learn(project, [PairRow(*pair) for pair in pairs], "pairs")


def test_peine_capitale_is_traced_to_one_pair_and_mended_there(crowdmt, runtime):
    learn(projects.create(runtime, "fr", "en"), LAW)
    sentence = "Le juge rejette la peine capitale."
    before = crowdmt.json("explain", sentence)
    assert "crime punishable" in before["text"]
    [culprit] = {p["id"] for w in before["phrases"] if "crime" in w["target"] for p in w["pairs"]}
    assert LAW[-1][0] in crowdmt("explain", sentence)
    assert "1:peine" in crowdmt("alignment", culprit)

    mended = crowdmt.json("alignment", culprit, "--set", "0-0 1-5 2-4 3-1 4-2 4-3 5-6")
    assert crowdmt("translate", input=sentence) == "The judge rejects the death penalty.\n"
    assert "correction" in crowdmt("history")
    crowdmt("undo", mended["correction"])
    assert crowdmt("translate", input=sentence) == before["text"] + "\n"
    assert "undone before" in crowdmt.run("undo", mended["correction"]).stderr


def test_the_glossary_round_trips_and_an_edit_that_breaks_it_is_told(crowdmt, project, tmp_path):
    table = ["Spanish;English", "banco;bench", "Sol;Sol", "luna;"]
    report = crowdmt.json("glossary", "import", write_lines(tmp_path / "terms.csv", table))
    assert (report["rows"], report["skipped"]) == (2, {"empty target": 1})
    assert "'banco' is 'bench'" in crowdmt.run("edit", "el banco", "the bank").stderr
    crowdmt("glossary", "add", "=Mar", "--do-not-translate")
    listed = crowdmt.json("glossary", "list")
    assert [term["target"] for term in listed] == [None, "bench", None]
    crowdmt("glossary", "export", tmp_path / "out.csv")
    crowdmt("glossary", "remove", "=mar")
    crowdmt("glossary", "import", tmp_path / "out.csv")
    assert crowdmt.json("glossary", "list") == listed
    long = write_lines(tmp_path / "long.csv", ["source,target", "a,b", "a " * 40 + ",b"])
    assert "32 words" in crowdmt.error("glossary", "import", long)


def test_an_editor_gets_alternatives_matches_and_completions(crowdmt, project):
    learn(project, LAW)
    sentence = "Le juge garde la loi."
    assert "confidence" in crowdmt("alternatives", sentence)
    assert "Le juge rejette la loi." in crowdmt("matches", sentence)
    assert crowdmt("complete", sentence, "The judge k") == "The judge keeps the law.\n"
    assert "judge" in crowdmt("phrases", "juge")


def test_several_references_score_as_in_sacrebleu_and_so_when_held(
    crowdmt, project, clinic, tmp_path
):
    learn(project, clinic.pool)
    sources, targets = zip(*clinic.test, strict=True)
    variants = [str, str.lower, lambda text: "Well, " + text, lambda text: text.split(" ", 1)[-1]]
    references = [write_lines(tmp_path / f"r{n}", map(v, targets)) for n, v in enumerate(variants)]
    files = write_lines(tmp_path / "source", sources), *references
    ours = crowdmt.json("score", *files, "-o", tmp_path / "out")
    options = ["-i", tmp_path / "out", "-m", "bleu", "chrf", "-w", "6", "-f", "json"]
    command = [sys.executable, "-m", "sacrebleu", *references, *options]
    bleu, chrf = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (ours["bleu"], ours["chrf"]) == pytest.approx((bleu["score"], chrf["score"]))
    assert ours["bleu_signature"] == bleu["signature"]

    crowdmt("hold", "test", *files)
    assert crowdmt.json("score") == ours
    assert f"{ours['bleu']:.1f} (" in crowdmt("quality")
    assert sources[0] in crowdmt("held", "test")
    assert "BLEU on these 50 pairs" in crowdmt.run("tune", *files).stderr
    assert "too few dev pairs" in crowdmt.error("tune")


def test_documents_and_lines_are_translated_into_files(crowdmt, project, tmp_path):
    translation.edit(project, "Hola", "Hello")
    page = write_lines(tmp_path / "page.html", ["<h1>Hola</h1>"])
    assert crowdmt("translate", page) == "<h1>Hello</h1>\n"
    messages = write_lines(tmp_path / "messages.po", ['msgid "Hola"', 'msgstr ""'])
    crowdmt("translate", messages, "-o", messages)
    assert 'msgstr "Hello"' in messages.read_text()
    crowdmt("translate", "-o", tmp_path / "out.txt", input="Hola\n\nHola\n")
    assert (tmp_path / "out.txt").read_text() == "Hello\n\nHello\n"


def test_a_line_of_five_thousand_words_is_translated_and_learned(crowdmt, project):
    learn(project, LAW)
    line = " ".join(["juge", "loi", "taxe", "pays"] * 1250)
    [output] = crowdmt("translate", input=line).splitlines()
    assert output.lower().split().count("judge") == 1250
    edit = crowdmt.json("edit", line, "word " * 5000)["id"]
    assert translation.translate(project, [line]) == ["word " * 5000]
    assert "at most 1,000 words" in crowdmt.error("alignment", edit, "--set", "0-0")
