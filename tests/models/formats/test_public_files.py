"""Files from real tools: each gives its right result, or its true cause."""

import shutil
import subprocess

import pytest
from lxml import etree

from crowdmt.errors import InputError
from crowdmt.formats.documents import open_document, read_document
from crowdmt.formats.files import read_pairs, read_sentences
from crowdmt.formats.options import ReadOptions

# The language beside English, the number of pairs, and one pair.
READ = {
    "tmx/ImportTest1A.tmx": ("fr", 2, "First segment with [\t\t", "Premier segment avec [\t\t"),
    "tmx/ImportTest1C.tmx": ("ja", 3, "Third entry in US English", "Third entry in Japanese"),
    "tmx/ImportTest1L.tmx": ("fr", 1, "Text of the segment.", "Texte du segment."),
    "tmx/ImportTest2A.tmx": ("fr", 7, "Some text with a part highlighted.", "Du texte avec une p"),
    "tmx/ImportTest2B.tmx": ("fr", 7, "The big black cat sleeps.", "Le gros chat noir dors."),
    "tmx/ImportTest2C.tmx": ("fr", 1, "Click to start.", "Cliquez pour commencer."),
    "tmx/Paragraph_TM.tmx": ("de", 7, "Touch Retry to resume the", "Zur Fortsetzung des Verf"),
    "tmx/html_test.tmx": ("fr", 11, "First header tag", "FXrst hXader tXg"),
    "tmx/sample14b.tmx": ("de", 25, "Touch Retry.", "'Wiederholen' drücken."),
    "tmx/en-US_en-GB_fr_sr.tmx": ("sr", 1, "XXx", "ZZZ"),
    "tmx/test-level1.tmx": ("be", 4, "lang1z", "tr1"),
    "tmx/project_save.tmx": ("fr", 5, "Error while reading MT", "Erreur lors de la lecture"),
    "xliff/TS09-12-Test01.sdlxliff": ("de", 1, "Getting Started", "Erste Schritte"),
    "xliff/SF-12-Test02.xlf": ("es", 89, "Version {0} - Build {1}", "Versión {0} - Distribución"),
    "xliff/JMP-11-Test01.xlf": ("fr", 9, "File", "Fichier"),
    "xliff/segmented.xlf": ("de", 3, "Segment two.", "Segment zwei."),
    "xliff/Manual-12-AltTrans.xlf": ("fr", 2, "Text number 3", "Texte numéro 3"),
    "xliff/file-with-notes-nobase64.po.sdlxliff": ("fr", 6, "Activate your", "Attiva il tuo"),
    "xliff/sample-20.xlf": ("fr", 2, "Hello World!", "Bonjour le Monde !"),
    "xliff/everything-core.xlf": ("fr", 2, "Segment's content.", "Contenu du segment."),
    "xliff/withReorderedCodes.xlf": ("fr", 2, "text", "text"),
    "xliff/withMatches.xlf": ("fr", 1, "Text", "Texte2"),
    "po/AllCasesTest.po": ("fr", 6, "%d files", "%d fichiers"),
    "po/Test_DrupalRussianCP1251.po": ("ru", 11, "Allows filtered input", "Позволяет вводить"),
    "po/Test_nautilus.af.po": ("af", 1155, "approximately %'d hour", "omtrent %'d uur"),
    "po/python-tutorial-errors.es.po": ("es", 69, "Syntax Errors", "Errores de sintaxis"),
}
REFUSED = {
    "xliff/MQ-12-Test01.xlf": ("en", "fr", r"no finished targets.*118 \(empty target\)"),
    "xliff/sourceOnly.xlf": ("en", "fr", "no finished targets"),
    "po/plurals.po": ("fr", "en", "no finished targets"),
    "po/msgctxt_notes.po": ("en", "fr", "line 1: not valid PO"),
}
TO_FILL = {
    **{name: row[0] for name, row in READ.items() if not name.startswith("tmx")},
    "xliff/MQ-12-Test01.xlf": "fr",
    "xliff/sourceOnly.xlf": "fr",
}


@pytest.fixture
def folder(public_data):
    return public_data / "formats"


def between(source, target):
    return ReadOptions(source_language=source, target_language=target)


def shout(texts):
    return [text.replace("e", "E") + " é" for text in texts]


def test_no_file_is_left_out(folder):
    names = {f"{path.parent.name}/{path.name}" for path in folder.glob("[ptx]*/*")}
    assert names == READ.keys() | REFUSED.keys()


@pytest.mark.parametrize("name", READ)
def test_a_file_is_read_in_both_directions(folder, name):
    language, count, source, target = READ[name]
    pairs = [pair[:2] for pair in read_pairs(folder / name, None, between("en", language))]
    assert len(pairs) == count
    assert any(s.startswith(source) and t.startswith(target) for s, t in pairs)
    turned = read_pairs(folder / name, None, between(language, "en"))
    assert [(pair.target, pair.source) for pair in turned] == pairs
    sentences = {row.text for row in read_sentences(folder / name, between("en", language))}
    assert sentences >= {source for source, _ in pairs}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_is_refused_with_its_cause(folder, name):
    source, target, cause = REFUSED[name]
    with pytest.raises(InputError, match=cause):
        list(read_pairs(folder / name, None, between(source, target)))


@pytest.mark.parametrize(
    "name", ["tmx/sample14b.tmx", "xliff/segmented.xlf", "po/python-tutorial-errors.es.po"]
)
def test_another_language_pair_is_named(folder, name):
    with pytest.raises(
        InputError, match=r"no language pair en and sw. Its languages are .*(de|es)"
    ):
        list(read_pairs(folder / name, None, between("en", "sw")))


@pytest.mark.parametrize("name", TO_FILL)
def test_filling_adds_machine_output_and_keeps_the_rest(folder, name, tmp_path):
    path, language = folder / name, TO_FILL[name]
    before = read_document(path, between("en", language))
    filled = before.translated(shout)
    after = open_document(filled, name, between("en", language))
    assert [each.source for each in after.segments] == [each.source for each in before.segments]
    for old, new in zip(before.segments, after.segments, strict=True):
        if old.existing:
            assert (new.existing, new.status) == (old.existing, old.status)
        else:
            assert new.existing.endswith("é") and new.status == "machine output"
    if name.startswith("xliff"):
        assert outside_targets(filled) == outside_targets(path.read_bytes())
    elif shutil.which("msgfmt"):
        command = ["msgfmt", "-o", tmp_path / "a.mo", "-"]
        subprocess.run(command, input=filled, check=True)


def outside_targets(data):
    tree = etree.fromstring(data).getroottree()
    etree.strip_elements(tree, "{*}target")
    marks = ("state", "subState", "conf", "origin", "origin-system", "{MQXliff}status", "trgLang")
    etree.strip_attributes(tree, *marks)
    return etree.tostring(tree)
