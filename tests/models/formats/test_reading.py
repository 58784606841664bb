import pytest

from crowdmt.errors import InputError
from crowdmt.formats.files import AnswerRow, PairRow, read_answers, read_pairs, read_sentences

CLEAN = [PairRow("Sí, señora.", "Yes, madam."), PairRow("Adiós", "Bye")]
COMMAS = '"Sí, señora.","Yes, madam."\nAdiós,Bye\n'
SEMICOLONS = "Sí, señora.;Yes, madam.\nAdiós;Bye\n"
TABS = "Sí, señora.\tYes, madam.\nAdiós\tBye\n"
SWAPPED = '"Yes, madam.","Sí, señora."\nBye,Adiós\n'

AS_SAVED = {
    "clean.csv": "source,target\n" + COMMAS,
    "clean.csv.gz": "source,translation\n" + COMMAS,
    "semicolons.csv": "source;target\n" + SEMICOLONS,
    "tabs.csv": "source\ttarget\n" + TABS,
    "windows.CSV": "\ufeff" + ("source,target\n" + COMMAS).replace("\n", "\r\n"),
    "declared.csv": "sep=;\nsource;target\n" + SEMICOLONS,
    "declared-only.csv": "sep=;\n" + SEMICOLONS,
    "order.csv": "TARGET, Source Text\n" + SWAPPED,
    "codes.csv": "EN-us,es_MX\n" + SWAPPED,
    "names.csv": "English,Spanish\n" + SWAPPED,
    "own-names.csv": "Inglés (EE. UU.),Espanol\n" + SWAPPED,
    "spaces.csv": ' source , target \n "Sí, señora." , "Yes, madam." \n Adiós\xa0, Bye \n',
    "empty-rows.csv": "\n,\nsource,target\n\n" + COMMAS + ",\n \n",
    "title.csv": "Clinic phrases\nExported,2024-05-01\n\nsource,target\n" + COMMAS,
    "title-semicolons.csv": "Phrases, May;\nsource;target\n" + SEMICOLONS,
    "margins.csv": ",source,target,\n" + "".join(f",{row},\n" for row in COMMAS.splitlines()),
    "notes.csv": 'id,source,note,target\n1,"Sí, señora.",,"Yes, madam."\n2,Adiós,ok,Bye\n',
    "joined.csv": "".join(f"source,target\n{row}\n" for row in COMMAS.splitlines()),
    "bare.csv": COMMAS,
    "bare-semicolons.csv": SEMICOLONS,
    "clean.tsv": "es\ten\n" + TABS,
    "bare.tsv": TABS,
    "bare.txt": TABS,
    "quoted.tsv": '"source"\t"target"\n"Sí, señora."\t"Yes, madam."\n"Adiós"\t"Bye"\n',
    "clean.jsonl": '{"source":"Sí, señora.","target":"Yes, madam."}\n\n'
    '{"Target":"Bye","Source":" Adi\\u00f3s","tags":[1]}',
    "nested.jsonl.gz": '{"translation":{"en":"Yes, madam.","es":"Sí, señora."}}\n'
    '{"translation":{"en":"Bye","es":"Adiós"}}\n',
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_tables_as_people_save_them(save, options, name):
    assert list(read_pairs(save(name, AS_SAVED[name]), None, options)) == CLEAN


REFUSED = {
    "two.csv": (
        "source,target,translation\na,b,c\n",
        r'2 "target", 3 "translation".*--column target=',
    ),
    "regions.csv": ("es,en-US,en-GB\na,b,c\n", r'2 "en-US", 3 "en-GB".*--column target='),
    "half.csv": ("es,fr\na,b\n", r'no column for target among 1 "es", 2 "fr"'),
    "other-pair.csv": ("fr,de\na,b\n", r'no column for source among 1 "fr", 2 "de"'),
    "other-names.tsv": ("French\tGerman\na\tb\n", "no column for source"),
    "three.tsv": ("a\tb\tc\n", "--column source="),
    "either.csv": ("a,b;c\n", "separator could be"),
    "wide.csv": ('source,target\n"a\nb",c\nSí, señora,Yes\n', "line 4: 3 cells"),
    "open.csv": ('source,target\na,b\n"c,d\ne,f\n', "line 3: .*double quote"),
    "open-twice.csv": ('source,target\n"c,d\n"e",f\n', "line 2: .*double quote"),
    "return.csv": ("source,target\na\rb,c\n", "line 2: .*carriage return"),
    "mac.csv": ("source,target\ra,b\r", "line 1: .*carriage return"),
    "run-on.tsv": ('source\ttarget\n"a\nb"\tc\n', "line 2: .*line 3"),
    "run-on-target.tsv": ('source\ttarget\na\t"b\nc\nd"\n', "line 2: .*line 4"),
    "old.csv": ("source,target\naño,year\n".encode("cp1252"), "line 2: not UTF-8.*--encoding"),
    "long.csv": (f"source,target\na,{'x' * 50_001}\n", "line 2: target .*50,000"),
    "longer.csv": (f"source,target\na,{'x' * 200_000}\n", "line 2: .*50,000"),
    "longest.tsv": (f"source\ttarget\na\t{'x' * 3_000_000}\n", "line 2: .*limit"),
    "endless.csv": ("source,target\n" + f'"{"x" * 999}\n",' * 3000, "line 2: .*limit"),
    "id.csv": (f"source,target,sentence_id\na,b,{'1' * 201}\n", "line 2: sentence_id .*200"),
    "train.es": ("Hola, amigo.\nAdiós.\n", "needs a second file"),
    "stray-tab.es": ("Hola.\nUno\tdos.\nAdiós.\n", "needs a second file"),
    "broken.jsonl": ('{"source":"a","target":"b"}\n{"source":\n', "line 2: not valid JSON"),
    "list.jsonl": ('["a","b"]\n', "line 1: .*object"),
    "keys.jsonl": ('{"a":"x","b":"y"}\n', "--column source="),
    "type.jsonl": ('{"source":["a"],"target":"b"}\n', "line 1: source must be a string"),
    "half.jsonl": ('{"source":"\\ud83d","target":"b"}\n', "line 1: .*surrogate"),
    "nul.jsonl": ('{"source":"a\\u0000","target":"b"}\n', "line 1: .*NUL"),
    "deep.jsonl": ("[" * 100_000, "line 1: "),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(save, options, name):
    content, cause = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        list(read_pairs(save(name, content), None, options))


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("source,target,translation\n", {"target": "Translation"}),
        ("source,target,translation\n", {"translation": "3"}),
        ("Frase,Nota,Versión\n", {"source": "frase", "target": "Versión"}),
        ("Title\nFrase,Nota,Versión\n", {"source": "1", "target": "Versión"}),
        ("source,target,translation\n", {"source": "1", "target": "3"}),
        ("", {"source": "1", "target": "3"}),
    ],
)
def test_the_column_option_settles_it(save, options, header, columns):
    options.columns = columns
    assert list(read_pairs(save("a.csv", header + "a,b,c\n"), None, options)) == [PairRow("a", "c")]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"sauce": "1"}, 'no field "sauce"'),
        ({"source": "frase"}, 'no column "frase" for source'),
        ({"source": "9"}, 'no column "9" for source'),
        ({"sentence_id": "key"}, 'no column "key" for sentence_id'),
        ({"source": "1", "target": "1"}, "cannot be both"),
    ],
)
def test_a_wrong_column_option_is_explained(save, options, columns, cause):
    options.columns = columns
    with pytest.raises(InputError, match=cause):
        list(read_pairs(save("a.csv", "source,target\na,b\n"), None, options))


def test_the_exact_code_beats_another_region(save, options):
    options.target_language = "en-GB"
    path = save("a.csv", "es,en-US,en_gb\ncolor,color,colour\n")
    assert list(read_pairs(path, None, options)) == [PairRow("color", "colour")]


def test_words_that_look_like_missing_values_are_words(save, options):
    path = save("a.csv", "source,target\nNA,null\nNone,nan\n")
    assert list(read_pairs(path, None, options)) == [PairRow("NA", "null"), PairRow("None", "nan")]


@pytest.mark.parametrize("header", ["", "source\ttarget\n"])
def test_quotes_in_tsv_are_text(save, options, header):
    pairs = [('"Hola, dijo.', '"Hello, he said.'), ('Ya."', 'Now."'), ('"Sí"', '"Yes"'), ("a", "b")]
    path = save("a.tsv", header + "".join(f"{source}\t{target}\n" for source, target in pairs))
    assert [pair[:2] for pair in read_pairs(path, None, options)] == pairs


def test_a_spreadsheets_doubled_quotes_in_tsv_are_undone(save, options):
    path = save("a.tsv", '"Dijo ""sí""."\tHe agreed.\n')
    assert list(read_pairs(path, None, options)) == [PairRow('Dijo "sí".', "He agreed.")]


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.tsv", "\t")])
def test_false_line_ends_stay_in_their_cell(save, options, name, separator):
    text = "uno\u2028dos\x85tres\x0ccuatro"
    path = save(name, f"{text}{separator}one\nfin{separator}end\n")
    assert list(read_pairs(path, None, options)) == [PairRow(text, "one"), PairRow("fin", "end")]


@pytest.mark.parametrize(
    "files",
    [
        {"a.es": " \nsolo\nuno\n", "a.en": "alone\n\none\n"},
        {"a.csv": "source,target\n ,alone\nsolo\nuno,one\n"},
        {"a.tsv": "\talone\nsolo\t\nuno\tone\n"},
        {"a.jsonl": '{"es":null,"en":"alone"}\n{"es":"solo"}\n{"es":"uno","en":"one"}\n'},
    ],
)
def test_an_empty_side_is_skipped_and_counted(save, options, files):
    first, second, *_ = [save(name, content) for name, content in files.items()] + [None]
    assert list(read_pairs(first, second, options)) == [PairRow("uno", "one")]
    assert options.skipped == {"empty source": 1, "empty target": 1}


def test_a_table_is_not_one_of_two_aligned_files(save, options):
    with pytest.raises(InputError, match="give it alone"):
        list(read_pairs(save("a.csv", "a,b\n"), save("b.csv", "c,d\n"), options))


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl", "a.txt"])
def test_an_empty_file_has_no_rows(save, options, name):
    assert list(read_pairs(save(name, "\ufeff\n"), None, options)) == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Sí, señora.\n\nAdiós\n"),
        ("a.csv", '"Sí, señora."\nAdiós\n'),
        ("a.csv", "Sí, señora.\nAdiós\n"),
        ("a.csv", "Text\nSí, señora.\nAdiós\n"),
        ("a.csv", "My list\n\nEspañol\nSí, señora.\nAdiós\n"),
        ("a.csv", "source;target\n" + SEMICOLONS),
        ("a.tsv", "Sí, señora.\nAdiós\n"),
        ("a.tsv", "source\nSí, señora.\nAdiós\n"),
        ("a.jsonl", '{"text":"Sí, señora."}\n{"text":"Adiós"}\n'),
    ],
)
def test_sentences(save, options, name, content):
    sentences = read_sentences(save(name, content), options)
    assert list(sentences) == [("Sí, señora.", None), ("Adiós", None)]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_an_entry_in_a_list_is_not_taken_for_its_header(save, options, name):
    entries = ["a", "b", "c", "d", "español", "Hablo inglés, español, y francés.", "e"]
    assert [row.text for row in read_sentences(save(name, "\n".join(entries)), options)] == entries


def test_a_first_pair_of_short_words_is_not_a_header(save, options):
    assert list(read_pairs(save("a.csv", "no,no\n"), None, options)) == [PairRow("no", "no")]


def test_sentences_in_unnamed_columns_are_not_guessed(save, options):
    with pytest.raises(InputError, match="--column source="):
        list(read_sentences(save("a.csv", "1,Hola\n2,Adiós\n"), options))


def test_ids_keep_their_spelling(save, options):
    table = save("a.csv", "Sentence ID,source\n007,a\n,b\n")
    assert list(read_sentences(table, options)) == [("a", "007"), ("b", None)]
    objects = save("a.jsonl", '{"sentence_id":1.10,"source":"a"}\n')
    assert list(read_sentences(objects, options)) == [("a", "1.10")]


def test_answers(save, options):
    path = save(
        "a.csv",
        "Translation;WorkerId;sentence_id;source\n"
        "coffee;w1;1;café\ncafe;w2;1;cafe\u0301\n;w3;1;café\ncoffee;w1;2;café\n",
    )
    assert list(read_answers(path, options)) == [
        AnswerRow("café", "w1", "coffee", "1"),
        AnswerRow("cafe\u0301", "w2", "cafe", "1"),
        AnswerRow("café", "w1", "coffee", "2"),
    ]
    assert options.skipped == {"empty translation": 1}


def test_one_id_with_two_sources_names_both_lines(save, options):
    path = save("a.csv", "sentence_id,source,worker,translation\n1,a,w,x\n2,b,w,y\n1,c,w,z\n")
    with pytest.raises(InputError, match=r'line 4: sentence_id "1" .* line 2'):
        list(read_answers(path, options))


def test_answers_need_a_worker_column(save, options):
    with pytest.raises(InputError, match="--column worker="):
        list(read_answers(save("a.csv", "source,translation\na,b\n"), options))


def test_real_answers(public_data, options):
    answers = list(read_answers(public_data / "crowd/zaidan-ur-en/submissions.csv", options))
    assert len(answers) == 4002
    assert len({answer.worker for answer in answers}) == 45
    assert len({answer.sentence_id for answer in answers}) == 1010
