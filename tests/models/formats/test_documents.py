import contextlib
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from crowdmt.errors import InputError
from crowdmt.formats.documents import open_document, suggest, translate_html
from crowdmt.formats.files import read_pairs
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.tags import has_tags, transferred, without_tags

XLIFF_1 = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="es"><body><!-- kept -->
<trans-unit id="1"><source>Pulse <g id="1">Guardar</g> ahora<x id="2"/></source></trans-unit>
<trans-unit id="2"><source>Sí</source><target state="new">Sí</target><note>n</note></trans-unit>
<trans-unit id="3"><source>No</source><target>Nope</target></trans-unit>
<trans-unit id="4"><source>Uno. Dos.</source><seg-source><g id="1"><mrk mtype="seg" mid="1">Uno.\
</mrk> <mrk mtype="seg" mid="2">Dos.</mrk></g></seg-source></trans-unit>
</body></file></xliff>"""
XLIFF_2 = """<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="es">
<file id="f"><unit id="1"><segment><source>Un <pc id="1">gato <sc id="2"/>negro</pc> y
<ec startRef="2"/>otro <mrk id="m" translate="no">ACME</mrk> más</source></segment></unit>
</file></xliff>"""
TEMPLATE = """# A template
msgid ""
msgstr ""
"Content-Type: text/plain; charset=CHARSET\\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\\n"

#: a.c:1
#, c-format
msgid "un gato\\n"
msgid_plural "%d gatos\\n"
msgstr[0] ""
msgstr[1] ""

msgid   "hecho"
msgstr "do"
  "ne"

#~ msgid "viejo"
#~ msgstr ""
"""
PAGE = """<!DOCTYPE html><html lang=es><title>Hola</title><script>a = "<p>no</p>"</script>
<P class='x'>Uno <a href="?a=1&b" title='dos "y"'>tres</a> &amp; <code>no</code>.
  Cuatro<br>cinco <img src=a alt=seis><p translate="no">no <b>no</b><p>siete</html>"""
SAMPLES = {"a.xlf": XLIFF_1, "b.xlf": XLIFF_2, "a.pot": TEMPLATE, "a.html": PAGE}


def shout(texts):
    return [text.upper() for text in texts]


def opened(name, text=None, target="en"):
    options = ReadOptions(source_language="es", target_language=target)
    return open_document((SAMPLES[name] if text is None else text).encode(), name, options)


def test_a_page_keeps_its_markup():
    assert opened("a.html").translated(shout).decode() == (
        '<!DOCTYPE html><html lang="en"><title>HOLA</title><script>a = "<p>no</p>"</script>\n'
        """<P class='x'>UNO <a href="?a=1&b" title="DOS &quot;Y&quot;">TRES</a> &amp; """
        '<code>no</code>. CUATRO<br>CINCO <img src=a alt="SEIS"><p translate="no">no <b>no</b>'
        "<p>SIETE</html>"
    )


def test_a_translation_is_text_and_never_markup():
    [page] = translate_html(["<p title=a>b</p>"], lambda texts: ['"><script>'] * len(texts))
    assert page == '<p title="&quot;&gt;&lt;script&gt;">"&gt;&lt;script&gt;</p>'


def test_a_menu_is_cut_at_its_links_and_a_sentence_is_not():
    page = opened("a.html", "<a>Uno</a> | <a>Dos</a><p><b>Tres <i>y &lt;1></i> más.</b> Fin.")
    assert [s.source for s in page.segments] == ["Uno", "Dos", "Tres <3>y <1></3> más.", "Fin."]


def test_the_plain_text_gives_the_wording_and_tags_follow_their_words():
    known = {"El gato negro.": "The black cat.", "El <1>gato</1> negro.": "The <1>cat</1> black."}
    translated = translate_html(["El <b>gato</b> negro."], lambda texts: map(known.get, texts))
    assert translated == ["The black <b>cat</b>."]


def test_text_keeps_its_layout():
    document = opened("a.txt", "  Uno.  Dos. Tres.\r\n\r\n42\r\n")
    assert document.render(["One.", "二。", "三。"]).decode() == "  One.  二。三。\r\n\r\n42\r\n"


def test_xliff_targets_are_filled_and_marked():
    filled = opened("a.xlf").translated(shout).decode()
    target = '<target state="needs-review-translation" state-qualifier="mt-suggestion">'
    for part in (
        f'{target}PULSE <g id="1">GUARDAR</g> AHORA<x id="2"/></target>',
        f"{target}SÍ</target><note>n</note>",
        "<target>Nope</target>",
        f'</seg-source>{target}<g id="1"><mrk mtype="seg" mid="1">UNO.</mrk> <mrk mtype="seg"',
        'target-language="en"><body><!-- kept -->',
    ):
        assert part in filled
    assert (
        '<target>UN <pc id="1">GATO <sc id="2"/>NEGRO</pc> Y <ec startRef="2"/>OTRO '
        '<mrk id="m" translate="no">ACME</mrk> MÁS</target>'
    ) in opened("b.xlf").translated(shout).decode()


def test_a_template_gets_the_plural_forms_of_its_language():
    filled = opened("a.pot", target="ru").translated(shout).decode()
    assert "charset=UTF-8" in filled and "nplurals=3" in filled and "Language: ru" in filled
    assert '# Machine translation by crowdmt\n#: a.c:1\n#, fuzzy, c-format\nmsgid "un' in filled
    assert '[0] "UN GATO\\n"\nmsgstr[1] "%D GATOS\\n"\nmsgstr[2] "%D GATOS\\n"' in filled
    assert filled.endswith(TEMPLATE[TEMPLATE.index("\nmsgid   ") :])


@pytest.mark.parametrize("name", ["a.xlf", "b.xlf", "a.pot"])
def test_machine_output_is_not_learned_until_it_is_edited(save, options, name):
    def learned(data):
        try:
            return {pair.source for pair in read_pairs(save(name, data), None, options)}
        except InputError:
            return set()

    drafted = opened(name).translated(shout)
    assert learned(drafted) <= {"No", "hecho"} and options.skipped["machine output"]
    desk = opened(name, drafted.decode())
    edits = suggest(desk.segments, shout)
    assert len(learned(desk.render(edits, edited=range(len(edits))))) == len(edits)


def test_a_file_for_other_languages_is_refused():
    with pytest.raises(InputError, match="from es into fr, but the project translates es into en"):
        opened("a.xlf", XLIFF_1.replace('"es"', '"es" target-language="fr"'))


def test_an_edit_is_learned_without_its_tags():
    assert (
        without_tags("a<1/>b <2>c</2> <3/>. <4>", ["<1/>", "<2>", "</2>", "<3/>"]) == "a b c. <4>"
    )


PARTS = ["<1>", "</1>", "<2/>", "<3>", "</3>", "<", "1>", " ", "gato", "a", ".", "猫", "\x0b", "&"]
TYPED = st.lists(st.sampled_from(PARTS), max_size=12).map("".join)


@given(TYPED)
def test_tags_are_placed_in_any_text_without_changing_its_words(text):
    tags = ["<1>", "<2/>", "</1>", "<3>", "</3>"]
    placed = transferred("a <1>gato<2/> a</1> <3>gato</3>.", text, tags)
    assert has_tags(placed, tags)
    assert without_tags(placed, tags).replace(" ", "") == without_tags(text, tags).replace(" ", "")


@given(TYPED)
def test_any_edit_gives_xliff_with_each_code_once(text):
    root = etree.fromstring(opened("b.xlf").render([text]))
    source, target = (root.find(f".//{{*}}{side}") for side in ("source", "target"))
    assert sorted(e.tag for e in source.iterdescendants()) == sorted(
        e.tag for e in target.iterdescendants()
    )


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_documents_are_translated_or_refused(save, name):
    chance = random.Random(0)
    outcomes = set()
    for _ in range(400):
        parts = re.findall(r"<[^<>]*>|\w+|.", SAMPLES[name], re.S)
        for _ in range(chance.randint(1, 4)):
            start = chance.randrange(len(parts))
            parts[start : start + chance.randrange(4)] = chance.sample(parts, chance.randrange(3))
        text = "".join(parts)
        try:
            document = opened(name, text)
            filled = document.translated(shout)
        except InputError as error:
            assert name in str(error)
            outcomes.add("refused")
            continue
        outcomes.add("translated")
        if name == "a.html":
            page = opened(name, text, target=None)
            assert page.render([None] * len(page.segments)).decode() == text
        else:
            assert len(opened(name, filled.decode()).segments) == len(document.segments), text
            with contextlib.suppress(InputError):
                list(read_pairs(save(name, text), None, ReadOptions("utf-8", "es", "en")))
    assert "translated" in outcomes


@pytest.mark.parametrize("part", ["<a ", "<!--", "<b>a", "<b>a </b>", "<i translate=no></b>", "&"])
def test_long_runs_of_markup_do_not_hang(part):
    [page] = translate_html([part * 5000], shout)
    assert page.count("<") == part.count("<") * 5000


def respaced(texts):
    """Like the translator, it knows only plain spaces."""
    return [" ".join(text.upper().split()) for text in texts]


@pytest.mark.parametrize(
    "page",
    [
        "<p>a <b>b</b>&nbsp;c</p>",
        "<p>a&nbsp;<b>b</b> c</p>",
        "<p><b>a:&nbsp;</b>b c</p>",
        "<p>a <i>&nbsp;b</i> c</p>",
        "<p>a&nbsp;&nbsp;<img>&nbsp;b</p>",
        "<p>a <b>b</b>&nbsp;<i>c</i> d</p>",
        "<p>a <b><i>b</i></b>&nbsp;c</p>",
        "<p>a<span>&nbsp;</span>b</p>",
        "<p>&nbsp;<b>a</b> b&nbsp;</p>",
        "<p>a b&nbsp;c d&nbsp;&nbsp;e</p>",
        "<p>a&nbsp;b <b>c&nbsp;d</b> e &nbsp;f</p>",
        "<p>a &lt;1/&gt; 10&nbsp;km&nbsp;!</p>",
    ],
)
def test_a_no_break_space_stays_in_its_place(page):
    [translated] = translate_html([page], respaced)
    assert translated != page and translated.lower() == page


def test_a_no_break_space_follows_its_words_and_adds_no_space():
    known = {
        "Mide 10\xa0km\xa0!": "It is about 10 km!",
        "Mide 10<1/> km<2/> !": "It is 10<1/> km<2/> !",
    }
    pages = translate_html(["Mide 10&nbsp;km&nbsp;!"], lambda texts: [known[t] for t in texts])
    assert pages == ["It is about 10&nbsp;km!"]


@pytest.mark.parametrize(
    ("label", "plain", "translation", "written"),
    [
        ("&Abrir", "Abrir", "Open", "&Open"),
        ("Gua&rdar", "Guardar", "Store", "Sto&re"),
        ("&Salir de %s", "Salir de %s", "%s: quit", "%s: &quit"),
        ("&Guardar...", "Guardar...", "保存...", "保存(&G)..."),
        ("保存(&S)", "保存", "Save", "&Save"),
        ("&Abrir", "Abrir", "Op&en", "Op&en"),
        ("&Cortar && pegar", "Cortar && pegar", "Cut && paste", "&Cut && paste"),
        ("I&D &amp; a=1&b=2 & más", "I&D &amp; a=1&b=2 & más", "Other", "Other"),
    ],
)
def test_a_shortcut_key_is_no_part_of_a_word(options, save, label, plain, translation, written):
    document = open_document(f'msgid "{label}"\nmsgstr ""\n'.encode(), "app.po", options)
    assert [segment.source for segment in document.segments] == [plain]
    filled = document.render([translation], edited=[0])
    assert f'msgstr "{written}"' in filled.decode()
    options.columns = {"source": "msgid"}
    [pair] = read_pairs(save("app.po", filled), None, options)
    assert pair[:2] == (plain, translation.replace("p&e", "pe"))


def test_a_page_of_too_many_tags_is_refused(options):
    with pytest.raises(InputError, match="1,000,000 tags"):
        open_document(b"<br>" * 1_000_001, "page.html", options)
