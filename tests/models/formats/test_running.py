import textwrap

import pytest

from crowdmt.formats.files import read_sentences

SENTENCES = [
    "El Dr. Ruiz llegó tarde a la clínica del pueblo aquella mañana.",
    "¿Quién lo esperaba en la puerta desde hacía más de dos horas?",
    "Nadie supo decirlo, pero la sala estaba llena de gente que tosía sin parar.",
    "Al final atendió a todos los que habían bajado de la montaña.",
]


def texts(path, options):
    return [row.text for row in read_sentences(path, options)]


@pytest.mark.parametrize("width", [1000, 72, 60])
def test_running_text_is_cut_into_sentences(save, options, width):
    paragraph = textwrap.fill(" ".join(SENTENCES), width)
    path = save("a.txt", f"Capítulo uno\n\n{paragraph}\n\n{paragraph}\n")
    assert texts(path, options) == ["Capítulo uno", *SENTENCES, *SENTENCES]
    assert "--no-split" in options.notes[0] and not options.skipped


@pytest.mark.parametrize(
    "lines",
    [
        [" Hola.  ¿Cómo estás? ", "Bien. Gracias."],
        [*SENTENCES, "¡Sí! ¡No! ¡Quizá!"],
        [text.lower().rstrip(".?") for text in SENTENCES * 3],
    ],
)
def test_a_list_stays_exactly_as_it_is(save, options, lines):
    assert texts(save("a.txt", "\n".join(lines)), options) == lines
    assert not options.notes


def test_the_user_has_the_last_word(save, options):
    options.split = False
    assert texts(save("a.txt", " ".join(SENTENCES)), options) == [" ".join(SENTENCES)]
    options.split = True
    assert texts(save("a.txt", "今日は。元気？"), options) == ["今日は。", "元気？"]


def test_a_page_gives_its_sentences(save, options):
    path = save("a.html", "<h1>Uno</h1><style>p {}</style><p>Dos <b>tres</b>. Cuatro.")
    assert texts(path, options) == ["Uno", "Dos tres.", "Cuatro."]


def test_no_public_corpus_is_taken_for_running_text(public_data, options):
    paths = list(public_data.glob("parallel/*/[dst]*.??"))
    for path in paths:
        next(read_sentences(path, options))
    assert paths and not options.notes
