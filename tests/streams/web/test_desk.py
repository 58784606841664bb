"""Documents on the post-edit desk, through the JSON API."""

import gzip
import random

import pytest

from crowdmt_streams.events.documents import SegmentSaved
from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.service import desk, documents, glossary, history, translation

API = "/api/projects/es-en"
PO = """\
msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\\n"

msgid "Guardar"
msgstr "Save"

msgid "Abrir"
msgstr ""

msgid "Cerrar"
msgstr ""
"""


@pytest.fixture
def http(client):
    return client("editor")


def upload(http, name, data, **query):
    return http.post(f"{API}/documents/upload", params={"name": name, **query}, content=data)


def path_of(response):
    assert response.is_success, response.text
    return f"{API}/documents/{response.json()['id']}"


def shown(http, path):
    return [(row["target"], row["status"]) for row in http.get(f"{path}/segments").json()]


def standing_edits(project):
    return [change.summary for change in history.history(project, 1000) if not change.undone]


def test_only_the_latest_confirmation_is_learned(http, project):
    path = path_of(http.post(f"{API}/documents", json={"text": "Uno. Dos.\r\n\nUno.\n"}))
    http.put(f"{path}/segments/2/draft", json={"target": "Tw"})
    assert standing_edits(project) == []
    first = {"target": "A.", "id": "first"}
    http.put(f"{path}/segments/1", json=first)
    assert shown(http, path) == [("A.", "confirmed"), ("Tw", "draft"), ("A.", "machine")]

    glossary.add(project, "uno", "1")
    saved = http.put(f"{path}/segments/1", json={"target": "One."}).json()
    assert (saved["confirmed"], saved["broken_terms"]) == (1, [{"source": "uno", "target": "1"}])
    assert http.put(f"{path}/segments/1", json=first).json()["segment"]["target"] == "One."
    assert http.put(f"{path}/segments/2", json=first).status_code == 400
    assert standing_edits(project) == ["Uno. -> One.", "uno -> 1"]
    assert http.get(path).json()["first_unconfirmed"] == 2
    assert http.get(f"{path}/download").text == "One. Tw\r\n\nOne.\n"

    http.put(f"{path}/segments/1/draft", json={"target": "On"})
    assert shown(http, path)[0] == ("On", "draft")
    http.put(f"{path}/segments/1/draft", json={"target": None})
    assert shown(http, path)[0] == ("One.", "confirmed")


def test_any_order_of_writes_leaves_each_segments_last_confirmation(project):
    chance, last = random.Random(1), {}
    document = documents.add_text(project, "sí\nno\nsí\n").id
    for _ in range(25):
        number, target = chance.randint(1, 3), chance.choice("abc")
        if chance.random() < 0.5:
            desk.save_draft(project, document, number, chance.choice([target, None]))
        else:
            desk.confirm(project, document, number, target)
            last[number] = f"{'no' if number == 2 else 'sí'} -> {target}"
        assert sorted(standing_edits(project)) == sorted(last.values())
    restarted = documents.Work()
    restarted.catch_up(project.journal, document)
    assert restarted.written == documents.work(project, document).written
    assert restarted.confirmed == len(last)


def test_files_come_back_in_their_own_format(http, project):
    page = "<p>Pulse <b>aquí</b> &amp; ya.</p>"
    path = path_of(upload(http, "guía.es.html.gz", gzip.compress(page.encode())))
    saved = http.put(f"{path}/segments/1", json={"target": "Press <1>here</1> & go."}).json()
    assert saved["segment"]["source"] == "Pulse <1>aquí</1> & ya."
    assert standing_edits(project) == ["Pulse aquí & ya. -> Press here & go."]
    file = http.get(f"{path}/download")
    assert file.text == "<p>Press <b>here</b> &amp; go.</p>"
    assert file.headers["content-disposition"].endswith("gu%C3%ADa.en.html")

    path = path_of(upload(http, "app.po", PO))
    http.put(f"{path}/segments/2", json={"target": "Open"})
    assert [status for _, status in shown(http, path)] == ["existing", "confirmed", "machine"]
    kept, confirmed, machine = http.get(f"{path}/download").text.split("\n\n")[1:4]
    assert kept == 'msgid "Guardar"\nmsgstr "Save"'
    assert confirmed == 'msgid "Abrir"\nmsgstr "Open"'
    assert "fuzzy" in machine

    path = path_of(upload(http, "old.txt", "año".encode("cp1252"), encoding="cp1252"))
    assert http.get(f"{path}/segments").json()[0]["source"] == "año"


@pytest.mark.parametrize("name", ["a.txt", "a.html", "a.po", "a.xlf"])
def test_odd_characters_survive_a_download(http, name):
    unit = '<trans-unit id="1"><source>Uno</source></trans-unit>'
    xliff = f'<xliff version="1.2"><file source-language="es"><body>{unit}</body></file></xliff>'
    data = {"a.po": PO, "a.xlf": xliff}.get(name, "Uno")
    path = path_of(upload(http, name, data, encoding="cp1252"))
    assert http.put(f"{path}/segments/1", json={"target": 'x\x0b <i> & "ن" 😀 end'}).is_success
    file = http.get(f"{path}/download")
    assert (file.status_code, "end" in file.text) == (200, True)
    assert ("<i>" in file.text) == (name in ("a.txt", "a.po"))


def test_a_long_document_is_stored_in_parts_and_shown_by_the_page(http):
    lines = [f"Frase {number} {'larga' * 120}" for number in range(2000)]
    response = upload(http, "long.txt", "\n".join(lines))
    path = path_of(response)
    [row] = http.get(f"{path}/segments", params={"start": 2000}).json()
    assert (row["number"], row["source"][:10]) == (2000, "Frase 1999")
    page = http.get(f"/p/es-en/desk/{response.json()['id']}", params={"at": 1990}).text
    assert (page.count("<textarea"), "1,976 to 2,000 of 2,000" in page) == (25, True)


def test_a_file_is_listed_once_and_starts_afresh_after_removal(http):
    path, other = path_of(upload(http, "a.txt", "Uno.")), path_of(upload(http, "b.txt", "Uno."))
    assert path_of(upload(http, "a.txt", "Uno.")) == path != other
    http.put(f"{path}/segments/1", json={"target": "One."})
    listed = http.get(f"{API}/documents").json()
    assert [(each["name"], each["confirmed"]) for each in listed] == [("b.txt", 0), ("a.txt", 1)]
    assert http.get(f"{API}/documents", params={"before": listed[0]["id"]}).json() == listed[1:]
    assert http.delete(path).is_success
    assert (http.get(path).status_code, http.get(f"{API}/documents").json()) == (404, listed[:1])
    assert shown(http, path_of(upload(http, "a.txt", "Uno."))) == [("One.", "machine")]


def test_edits_outlive_another_way_of_cutting(http, project):
    document = documents.add_text(project, "Uno. Dos. Tres.").id
    project.write(SegmentSaved(document, "Uno. Dos.", 0, "One, two."))
    project.write(SegmentSaved(document, "Tres.", 0, "Three."))
    path = f"{API}/documents/{document}"
    assert shown(http, path)[2] == ("Three.", "draft")
    assert http.get(path).json()["strays"] == [{"source": "Uno. Dos.", "target": "One, two."}]
    assert "One, two." in http.get(f"/p/es-en/desk/{document}").text


def test_unknown_words_are_doubtful_and_each_choice_has_its_sentences(http, project, clinic):
    translation.learn(project, [PairRow(*pair) for pair in clinic.pool], "pool")
    path = path_of(upload(http, "a.html", "<p>Mi <b>hijo</b> tiene zurrumbo.</p>"))
    [row] = http.get(f"{path}/segments").json()
    doubtful = [row["target"][start:end] for start, end in row["doubtful"]]
    assert "zurrumbo" in doubtful
    assert "My" not in doubtful
    choices = http.post(f"{API}/choices", json={"text": "Tiene"}).json()
    assert len(choices) > 1
    for choice in choices:
        assert choice["pairs"]
        for pair in choice["pairs"]:
            assert "tiene" in pair["source"].lower()
            assert all(word in pair["target"].lower() for word in choice["target"].split())


def test_bad_input_is_refused_with_its_cause_and_stores_nothing(http, project):
    path, end = path_of(upload(http, "a.html", "<p>a <b>b</b></p>")), project.journal.end()
    for response, cause in [
        (upload(http, "a.docx", "x"), "Save it as plain text"),
        (upload(http, "a.txt", " \n"), "no text"),
        (upload(http, "a.txt", b"\xf1"), "line 1"),
        (upload(http, "a.txt", "x", encoding="rot13"), "rot13"),
        (upload(http, "a.xlf", "<xliff"), "a.xlf"),
        (upload(http, "a.txt", "a\n" * 20_001), "20,000"),
        (upload(http, "a.txt.gz", gzip.compress(b"a" * 20_000_001)), "20,000,000"),
        (http.put(f"{path}/segments/1", json={"target": "<1> </1>"}), "write a translation"),
        (http.put(f"{path}/segments/1/draft", json={"target": "\0"}), "NUL"),
        (http.put(f"{path}/segments/0", json={"target": "a"}), "1 to 1"),
    ]:
        assert (response.status_code, cause in response.json()["error"]) == (400, True), cause
    for missing in (1, -1, 10**30):
        assert http.get(f"{API}/documents/{missing}").status_code == 404
    assert project.journal.end() == end


def test_the_desk_shows_what_the_translator_gives(http, project, clinic):
    translation.learn(project, [PairRow(*pair) for pair in clinic.seed], "seed")
    sources = [source for source, _ in [*clinic.test[:25], *clinic.seed[:5]]]
    path = path_of(http.post(f"{API}/documents", json={"text": "\n".join(sources)}))
    rows = http.get(f"{path}/segments").json()
    assert any(row["doubtful"] for row in rows)
    assert [row["target"] for row in rows] == translation.translate(
        project, [row["plain"] for row in rows]
    )
