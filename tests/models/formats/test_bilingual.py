import io
import shutil
import subprocess

import pytest
from babel.messages.pofile import read_po
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from crowdmt.errors import InputError
from crowdmt.formats import markup
from crowdmt.formats.files import read_answers, read_pairs, read_terms, write_pairs, write_terms
from crowdmt.formats.options import ReadOptions

HOLA = [("Hola", "Hello")]
COLUMNS = ["sentence_id", "source", "translation"]


def tmx(*units, prologue=""):
    return f'{prologue}<tmx version="1.4"><header/><body>{"".join(units)}</body></tmx>'


def tu(marks="", inside="", **texts):
    variants = "".join(
        f'<tuv xml:lang="{code.replace("_", "-")}"><seg>{text}</seg></tuv>'
        for code, text in (texts or {"es": "Hola", "en": "Hello"}).items()
    )
    return f"<tu {marks}>{inside}{variants}</tu>\n"


def xliff(units):
    return (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:mq="MQXliff" xmlns:sdl="urn:s">'
        f'<file source-language="es" target-language="en"><body>{units}</body></file></xliff>'
    )


def pairs(path, options):
    return [pair[:2] for pair in read_pairs(path, None, options)]


@pytest.mark.parametrize("name", ["a.tmx", "a.TMX.gz"])
def test_utf_16_and_codes_in_any_case_and_region(save, options, name):
    text = tmx(tu(EN_us="Bye", es_MX="Adiós"), prologue='<?xml version="1.0" encoding="UTF-16"?>')
    assert pairs(save(name, text.encode("utf-16")), options) == [("Adiós", "Bye")]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [("pt-BR", "pt-PT", "BP"), ("pt-PT", "es", "PS"), ("zh-Hant", "pt-br", "TB")],
)
def test_the_closest_variant_is_taken(save, source, target, expected):
    path = save("a.tmx", tmx(tu(pt_PT="P", pt_BR="B", spa="S", zh_Hans="H", zh_Hant_TW="T")))
    options = ReadOptions(source_language=source, target_language=target)
    assert pairs(path, options) == [tuple(expected)]


def test_other_codes_can_be_chosen(save, options):
    path = save("a.tmx", tmx(tu(qaa="Hola", en="Hello")))
    with pytest.raises(InputError, match=r"no language pair es and en. Its languages are qaa, en"):
        pairs(path, options)
    options.columns = {"source": "qaa"}
    assert pairs(path, options) == HOLA


def test_tmx_units_that_are_not_learned_are_counted(save, options):
    units = [
        tu('creationid="MT!"'),
        tu(inside='<prop type="x-Origin">mt</prop>'),
        tu(inside='<prop type="x-ConfirmationLevel">Draft</prop>'),
        tu(es="Hola", en=" "),
        tu(es="Hola", fr="Salut"),
        tu('creationid="MT!" changeid="ana"'),
    ]
    assert pairs(save("a.tmx", tmx(*units)), options) == HOLA
    expected = {"machine output": 2, "unfinished": 1, "empty target": 1, "other languages": 1}
    assert options.skipped == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('Pulse <g id="1">Guardar</g> ahora<x id="2"/>', "Pulse Guardar ahora"),
        ('<bpt id="1">&lt;b&gt;</bpt>Gu<ept id="1">&lt;/b&gt;</ept>ardar', "Guardar"),
        ('uno<ph id="1">&lt;br&gt;</ph>dos <x id="2"/> tres <x id="3"/>.', "uno dos tres."),
        ('a <mrk mtype="protected">ACME</mrk> <!-- no --><![CDATA[<b>]]>', "a ACME <b>"),
        ("\n    uno\n    dos\n", "uno dos"),
    ],
)
def test_inline_codes_go_and_all_the_text_stays(save, options, source, expected):
    unit = f"<trans-unit><source>{source}</source><target>x</target></trans-unit>"
    assert pairs(save("a.xlf", xliff(unit)), options) == [(expected, "x")]


@pytest.mark.parametrize(
    ("unit", "target", "reason"),
    [
        ("", 'state="new"', "unfinished"),
        ("", 'state="needs-review-translation"', "unfinished"),
        ('approved="no"', "", "unfinished"),
        ('mq:status="PartiallyEdited"', "", "unfinished"),
        ('mq:status="MachineTranslated"', "", "machine output"),
        ("", 'state="translated" state-qualifier="leveraged-mt"', "machine output"),
        ('translate="no"', "", "not to be translated"),
        ("", 'state="final" state-qualifier="mt-suggestion"', None),
        ('approved="no"', 'state="translated"', None),
    ],
)
def test_xliff_states(save, options, unit, target, reason):
    shape = "<trans-unit {}><source>Hola</source><target {}>Hello</target></trans-unit>"
    path = save("a.xlf", xliff(shape.format(unit, target) + shape.format("", "")))
    assert pairs(path, options) == HOLA * (1 if reason else 2)
    assert list(options.skipped) == ([reason] if reason else [])


def test_trados_marks_each_segment(save, options):
    marked = "".join(f'<mrk mtype="seg" mid="{n}">text {n}</mrk>' for n in (1, 2, 3))
    unit = (
        f"<trans-unit><source>x</source><seg-source>{marked}</seg-source><target>{marked}</target>"
        '<sdl:seg-defs><sdl:seg id="1" conf="Draft"/><sdl:seg id="2" conf="Draft" origin="mt"/>'
        '<sdl:seg id="3" conf="Translated" origin="interactive"/></sdl:seg-defs></trans-unit>'
    )
    assert pairs(save("a.sdlxliff", xliff(unit)), options) == [("text 3", "text 3")]
    assert options.skipped == {"unfinished": 1, "machine output": 1}


PO = """msgid ""
msgstr "Language: en\\n"

msgid "un gato"
msgid_plural "%d gatos"
msgstr[0] "one cat"
msgstr[1] "%d cats"

#, fuzzy
msgid "perro"
msgstr "cat"
msgid "vaca"
msgstr ""

#~| msgid "antes"
#~ msgid "viejo"
#~ msgstr "old"

#~ msgid "otro"
#~ msgstr ""
#~ "other"

msgctxt "a"
msgid ""
"uno\u2028"
"\\"dos\\""
msgstr "one\\ttwo"
"""


@pytest.mark.parametrize("name", ["a.po", "a.po.gz"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_po_details(save, options, name, end):
    expected = [("un gato", "one cat"), ("%d gatos", "%d cats"), ('uno\u2028"dos"', "one\ttwo")]
    assert pairs(save(name, PO.replace("\n", end)), options) == expected
    assert options.skipped == {"fuzzy": 1, "empty target": 1, "obsolete": 2}


def test_the_singular_is_the_form_that_the_header_gives_for_one(save, options):
    text = PO.replace("Language: en", "Plural-Forms: nplurals=2; plural=n==1;")
    assert pairs(save("a.po", text), options)[:2] == [
        ("%d gatos", "one cat"),
        ("un gato", "%d cats"),
    ]


def test_the_direction_of_a_po_file_can_be_chosen(save, options):
    options.columns = {"source": "msgstr"}
    assert pairs(save("a.po", 'msgid "Hello"\nmsgstr "Hola"'), options) == HOLA


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.po", 'msgid "a"\nmsgstr "cut sho', "line 2: not valid PO"),
        ("a.po", 'msgid "a"\n\nmsgid "b"\nmsgstr "c"', "needs a msgid and then its msgstr"),
        ("a.po", 'msgid "a"\nmsgstr "é"'.encode("cp1252"), "line 2: not UTF-8"),
        ("a.tmx", tmx(tu(), tu())[:-30], "line 2: not well-formed"),
        ("a.tmx", tmx(tu(es="é", en="e")).encode("cp1252"), "--encoding"),
        ("a.tmx", "", "not well-formed"),
        ("a.tmx", xliff(""), "starts with <xliff>"),
        ("a.tmx", tmx(tu(es="a" * 50_001, en="b")), "limit of 50,000"),
        ("a.tmx", tmx(tu(es="&nbsp;", en="b"), prologue='<!DOCTYPE tmx SYSTEM "a.dtd">'), "nbsp"),
        ("a.tmx", tmx(tu(es="a&nbsp;", en="b")), "line 1.*nbsp"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_are_named(save, options, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        pairs(save(name, content), options)


def test_an_encoding_overrides_the_declared_one(save, options):
    options.encoding = "cp1252"
    assert pairs(save("a.tmx", tmx(tu(es="é", en="e")).encode("cp1252")), options) == [("é", "e")]


def test_answers_cannot_come_from_a_memory(save, options):
    with pytest.raises(InputError, match="Give a table"):
        list(read_answers(save("a.tmx", tmx(tu())), options))


def test_entities_reach_no_file_and_do_not_multiply(save, options):
    private = save("private.txt", "not for sharing")
    laughs = "".join(f'<!ENTITY e{n} "{f"&e{n + 1};" * 10}">' for n in range(12))
    for entities in (f'<!ENTITY e0 SYSTEM "{private.as_uri()}">', laughs + '<!ENTITY e12 "ha">'):
        text = tmx(tu(es="&e0;", en="x"), prologue=f"<!DOCTYPE tmx [{entities}]>")
        with pytest.raises(InputError, match="entit") as refusal:
            pairs(save("a.tmx", text), options)
        assert "sharing" not in str(refusal.value)


def test_xml_that_never_ends_a_unit_is_refused(save, options):
    with pytest.raises(InputError, match="limit"):
        pairs(save("a.tmx.gz", tmx("<a/>" * 1_100_000)), options)


def test_units_that_were_read_are_let_go(options):
    stream = io.BytesIO(tmx(*[tu()] * 5000).encode())
    held = [len(u.getparent()) for u in markup.read_elements(stream, "a", options, ["tmx"], ["tu"])]
    assert len(held) == 5000 and max(held) < 1000


@pytest.mark.parametrize(
    "shape",
    [
        ("martif", "termEntry", "langSet", "tig"),
        ('tbx xmlns="urn:iso:std:iso:30042:ed-2"', "conceptEntry", "langSec", "termSec"),
    ],
)
def test_every_source_term_gets_the_preferred_target(save, options, shape):
    root, concept, language, group = shape

    def section(code, **terms):
        note = '<termNote type="administrativeStatus">{}Term-admn-sts</termNote>'.format
        inner = "".join(f"<{group}><term>{t}</term>{note(s)}</{group}>" for t, s in terms.items())
        return f'<{language} xml:lang="{code}">{inner}</{language}>'

    body = section("EN", seat="deprecated", pew="admitted", bench="preferred")
    body += section("es-ES", banco="preferred", banca="admitted")
    path = save("a.tbx", f"<{root}><{concept}>{body}</{concept}></{root.split()[0]}>")
    assert list(read_terms(path, options)) == [("banco", "bench"), ("banca", "bench")]


@pytest.mark.parametrize("ending", ["tbx", "csv", "tsv", "xlsx", "jsonl", "tmx"])
def test_a_glossary_comes_back(tmp_path, options, ending):
    terms = [("banco", "bench"), ("ACME <&>", None), ("=uno", "+one")]
    assert write_terms(tmp_path / f"a.{ending}", terms, ("es", "en")) == 3
    assert list(read_terms(tmp_path / f"a.{ending}", options)) == terms


AWKWARD = [
    "<b>",
    "&amp;",
    "]]>",
    '"',
    "\\",
    "\\n",
    "\n",
    "\r",
    "\t",
    "\u2028",
    "\x85",
    "=1+1",
    "#N/A",
]
LETTERS = st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufffe\uffff")
TEXT = st.lists(st.sampled_from(AWKWARD) | LETTERS, max_size=8).map("".join).map(str.strip)
ROWS = st.lists(
    st.tuples(st.sampled_from([None, "s1", 'é "<1>']), TEXT.filter(bool), TEXT.filter(bool)),
    min_size=1,
    max_size=4,
)


@pytest.mark.parametrize("ending", ["tmx", "tmx.gz", "xlf", "xlf2", "po", "xlsx"])
@given(rows=ROWS)
def test_any_export_comes_back(tmp_path_factory, ending, rows):
    path = tmp_path_factory.getbasetemp() / f"round.{ending}"
    records = (dict(zip(COLUMNS, row, strict=True)) for row in rows)
    assert write_pairs(path, None, records, COLUMNS, ("es", "en-GB")) == len(rows)
    options = ReadOptions(source_language="es", target_language="en-GB")
    assert [(p.sentence_id, p.source, p.target) for p in read_pairs(path, None, options)] == rows


def test_other_tools_open_exports_with_control_characters_and_repeats(tmp_path):
    rows = [{"source": "uno\x0bdos\x04", "translation": "one\ntwo"}] * 2
    for name in ("a.tmx", "a.po"):
        write_pairs(tmp_path / name, None, rows, COLUMNS, ("es", "en"))
    assert etree.parse(tmp_path / "a.tmx").findtext(".//seg") == "uno dos "
    with (tmp_path / "a.po").open("rb") as file:
        assert [message.string for message in read_po(file) if message.id] == ["one\ntwo"] * 2
    if shutil.which("msgfmt"):
        subprocess.run(["msgfmt", "-o", tmp_path / "a.mo", tmp_path / "a.po"], check=True)
