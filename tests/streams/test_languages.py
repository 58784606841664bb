"""Scripts and inputs that have broken other tools, from a file to a translation and an export."""

import pytest
from lxml import etree
from msgspec.structs import asdict

from crowdmt.errors import InputError
from crowdmt.formats.documents import translate_html
from crowdmt.formats.files import read_answers, read_pairs, write_pairs
from crowdmt.formats.lines import read_lines
from crowdmt.formats.options import ReadOptions
from crowdmt.text.tokens import count_words
from crowdmt_streams.events.crowd import SubmissionRow
from crowdmt_streams.events.selection import SentenceRow
from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.service import crowd, projects, scoring, selection, translation
from crowdmt_streams.service.export import Pair, best_pairs
from harness import write_lines


def options_of(project):
    return ReadOptions("utf-8", project.created.source_language, project.created.target_language)


def learn(project, path, target_path=None):
    options = options_of(project)
    rows = (PairRow(*row) for row in read_pairs(path, target_path, options))
    translation.learn(project, rows, path.name)
    return options


def teach(project, pairs):
    translation.learn(project, [PairRow(*pair[:2]) for pair in pairs], "pairs")


def submit(project, path):
    rows = (SubmissionRow(*row) for row in read_answers(path, options_of(project)))
    return crowd.submit(project, rows, path.name)


def export(project, path, target_path=None):
    rows = (asdict(pair) | {"origin": pair.origin.name} for pair in best_pairs(project))
    write_pairs(path, target_path, rows, Pair.__struct_fields__, ("es", "en"))
    return path


def corpus(project):
    return [(pair.source, pair.translation) for pair in best_pairs(project)]


def translated(project, text):
    return translation.translate(project, [text])[0]


def test_false_line_ends_and_empty_sides_leave_the_lines_paired(project, tmp_path):
    pairs = [("uno\u2028dos", "one two"), ("tres\x85", "three"), ("a\x0cb", "c"), ("fin", "end")]
    sources, targets = zip(("", "blank"), ("vacío", " "), *pairs, strict=True)
    paths = write_lines(tmp_path / "a.es", sources), write_lines(tmp_path / "a.en", targets)
    assert learn(project, *paths).skipped == {"empty source": 1, "empty target": 1}
    assert corpus(project) == pairs
    assert translation.translate(project, ["uno\u2028dos", "", "fin"]) == ["one two", "", "end"]


def test_unequal_files_teach_nothing(project, tmp_path):
    paths = write_lines(tmp_path / "a.es", "a" * 1000), write_lines(tmp_path / "a.en", "b" * 999)
    with pytest.raises(InputError, match=r"a\.es has 1000.*a\.en has 999"):
        learn(project, *paths)
    assert corpus(project) == []


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.csv",
            b"source,target\nNA,null\nNone,nan\n",
            [("NA", "null"), ("None", "nan")],
        ),
        (
            "a.tsv",
            b'"Hola, dijo.\t"Hello, he said.\nuno\tone\n',
            [('"Hola, dijo.', '"Hello, he said.'), ("uno", "one")],
        ),
        (
            "a.tmx",
            '<tmx><body><tu><tuv xml:lang="EN-us"><seg>first\nsecond</seg></tuv><tuv '
            'xml:lang="es-MX"><seg>primera\nsegunda</seg></tuv></tu></body></tmx>'.encode("utf-16"),
            [("primera\nsegunda", "first\nsecond")],
        ),
        (
            "a.xlf",
            b'<xliff><file><trans-unit><source>Pulse <g id="1">Guardar</g> ahora<x id="2"/>'
            b'</source><target>Press <g id="1">Save</g> now<x id="2"/></target></trans-unit>'
            b"</file></xliff>",
            [("Pulse Guardar ahora", "Press Save now")],
        ),
        (
            "a.po",
            b'msgid "gato"\nmsgid_plural "gatos"\nmsgstr[0] "cat"\nmsgstr[1] "cats"\n'
            b'#, fuzzy\nmsgid "a"\nmsgstr "b"\nmsgid "c"\nmsgstr ""\n#~ msgid "d"\n#~ msgstr "e"\n',
            [("gato", "cat"), ("gatos", "cats")],
        ),
    ],
    ids=["missing values", "quotes", "UTF-16 and line breaks", "inline markup", "PO"],
)
def test_a_file_is_learned_and_exported_line_for_line(project, tmp_path, name, content, expected):
    (tmp_path / name).write_bytes(content)
    learn(project, tmp_path / name)
    assert corpus(project) == expected
    assert translated(project, expected[0][0]) == expected[0][1]
    paths = tmp_path / "out.es", tmp_path / "out.en"
    export(project, *paths)
    assert [len(list(read_lines(path))) for path in paths] == [len(expected)] * 2


def test_answers_stay_as_typed_in_every_export(project, tmp_path):
    rows = ["source,worker,translation", "uno,=1+1,<b>sí</b> & no", "dos,w,=1+1", "tres,w,a\x0bb"]
    path = write_lines(tmp_path / "answers.csv", rows)
    assert [submit(project, path).repeat for _ in range(2)] == [False, True]
    assert {w["worker"]: w["answers"] for w in crowd.workers(project)} == {"=1+1": 1, "w": 2}
    for ending in ("csv", "tsv", "jsonl", "xlsx", "po", "tmx", "xlf"):
        back = read_pairs(export(project, tmp_path / f"a.{ending}"), None, options_of(project))
        last = "a b" if ending in ("tmx", "xlf") else "a\x0bb"
        assert {pair.target for pair in back} == {"<b>sí</b> & no", "=1+1", last}
    assert len(etree.parse(tmp_path / "a.tmx").findall(".//tu")) == 3


def test_two_unicode_forms_agree(project):
    answers = {"a": "tea", "b": "caf\u00e9", "c": "cafe\u0301"}
    crowd.submit(project, [SubmissionRow("bebida", *row) for row in answers.items()], "a", "vote")
    reliability = {worker["worker"]: worker["reliability"] for worker in crowd.workers(project)}
    assert reliability["b"] == reliability["c"] > reliability["a"]
    assert corpus(project)[0][1] != "tea"


def test_marks_joiners_and_apostrophes_stay_in_their_words(project):
    words = ["Ẹ", "káàárọ̀", "नमस्ते", "दुनिया", "می\u200cخواهم", "ශ්\u200dරී", "ng'ombe", "ñe'ẽ"]
    keys = ["Uno", "dos", "tres", "cuatro", "cinco", "seis", "siete", "ocho"]
    teach(project, zip(keys, words, strict=True))
    assert sorted(translated(project, " ".join(keys)).lower().split(" ")) == sorted(
        map(str.lower, words)
    )
    unknown = " ".join(words[1:])
    assert translated(project, unknown) == unknown
    assert count_words(" ".join(words)) == len(words)


@pytest.mark.parametrize(
    ("language", "cat", "eats"), [("ja", "猫", "食べる"), ("zh", "猫", "吃"), ("th", "แมว", "กิน")]
)
def test_scripts_without_spaces_are_learned_and_get_none(runtime, language, cat, eats):
    into, out_of = (
        projects.create(runtime, *codes) for codes in (("es", language), (language, "es"))
    )
    teach(into, [("gato", cat), ("come", eats)])
    teach(out_of, [(cat, "gato"), (eats, "come")])
    assert translated(into, "gato come") == cat + eats
    assert translated(out_of, cat + eats) == "gato come"


def test_placeholders_reserved_symbols_and_markup_come_through(project, clinic):
    symbols = ["|||", "<s>", "</s>", "<unk>", "[X]"]
    teach(project, [*clinic.seed, *clinic.pool, *[(f"hoy {s}", f"today {s}") for s in symbols]])
    placeholders = ["%(name)s", "{count}", "https://example.org/a?b=1"]
    result = translated(project, "Hola {}, tienes {} mensajes en {}".format(*placeholders))
    assert [result.count(each) for each in placeholders] == [1, 1, 1]
    for symbol in symbols:
        words = translated(project, f"agua {symbol} hoy").lower().split()
        assert sorted(words) == sorted(["water", symbol.lower(), "today"])
    translation.edit(project, "Beba agua limpia.", "Have some clean water.")
    [page] = translate_html(
        ["<p>Beba <b>agua</b> limpia.</p>"], lambda texts: translation.translate(project, texts)
    )
    assert page == "<p>Have some clean <b>water</b>.</p>"


def test_selection_counts_words_in_a_script_without_spaces(runtime, public_data):
    project = projects.create(runtime, "ja", "en")
    lines = list(read_lines(public_data / "parallel/ja-en/dev.ja"))[:200]
    selection.add(project, [SentenceRow(line) for line in lines], "dev.ja")
    picked = [task.text for task in selection.select(project, words=100)]
    assert set(picked) <= set(lines)
    assert 80 <= sum(map(count_words, picked)) <= 100 < sum(map(len, picked)) < 300


@pytest.mark.parametrize(
    ("source", "target", "tokeniser", "least_chrf"),
    [
        ("ja", "en", "13a", 20),
        ("en", "ja", "char", 10),
        ("ur", "en", "13a", 17),
        ("en", "ur", "13a", 11),
    ],
)
def test_a_language_needs_only_its_code(
    runtime, public_data, source, target, tokeniser, least_chrf
):
    folder = public_data / "parallel" / ("ja-en" if "ja" in (source, target) else "ur-en")

    def lines(part, count):
        return [list(read_lines(folder / f"{part}.{code}"))[:count] for code in (source, target)]

    project = projects.create(runtime, source, target)
    teach(project, zip(*lines("train", 2000), strict=True))
    sources, references = lines("dev", 50)
    report = scoring.evaluate(project, sources, [references])
    assert f"tok:{tokeniser}" in report.cased.bleu_signature
    assert report.cased.chrf > least_chrf
    if target == "ja":
        assert sum(" " in line for line in report.output) < len(sources) / 2
