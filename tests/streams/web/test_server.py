from libretranslatepy import LibreTranslateAPI
from playwright.sync_api import expect

from crowdmt_streams.events.crowd import Submission
from crowdmt_streams.service import keys, projects, translation


def test_clients_translate_and_suggest(crowdmt, project):
    editor = crowdmt("key", "create", "--role", "editor").strip()
    with crowdmt.serving() as http:
        edit = {
            "q": "hola",
            "s": "hello",
            "source": "es",
            "target": "en",
            "api_key": editor,
            "id": "e1",
        }
        first = http.post("/suggest", data=edit).json()
        assert first["success"]
        assert http.post("/suggest", json=edit).json() == first
        client = LibreTranslateAPI(str(http.base_url), editor)
        assert client.translate("hola", "es", "en") == "hello"
        assert client.languages()[0]["targets"] == ["en"]

        crowdmt("edit", "hola", "hi")
        bearer = {"Authorization": f"Bearer {editor}"}
        several = http.post(
            "/translate", json={"q": ["hola", ""], "source": "ES-mx"}, headers=bearer
        )
        assert several.json() == {"translatedText": ["hi", ""]}
        for body in ({"q": 5}, {}, {"q": "a", "target": "de"}, ["q"]):
            refused = http.post("/translate", json=body, headers=bearer)
            assert (refused.status_code, list(refused.json())) == (400, ["error"])
        assert (
            http.post("/translate", data={"q": "a" * 3_000_000}, headers=bearer).status_code == 413
        )
    assert http.process.returncode == 0


def test_keys_open_only_what_they_were_made_for(crowdmt, runtime, project):
    translation.edit(projects.create(runtime, "ur", "en"), "secret", "secret")
    reader = keys.create(runtime, keys.Role.READER, "es-en")
    assert not any(reader.encode() in f.read_bytes() for f in runtime.data.glob("registry*"))
    with crowdmt.serving() as http:

        def status(path, **fields):
            return http.post(path, json={"q": "a", "s": "b", "source": "es", **fields}).status_code

        assert status("/translate") == status("/translate", api_key="wrong") == 401
        assert status("/translate", api_key=reader) == 200
        assert status("/suggest", api_key=reader) == 403
        assert status("/translate", api_key=reader, source="ur") == 400
        assert http.get("/").status_code == 401
        http.get(http.sign_in)
        assert http.get("/").status_code == 200
        assert status("/suggest") == 401
        crowdmt("key", "revoke", keys.look_up(runtime, reader).id)
        assert status("/translate", api_key=reader) == 401


def test_the_page_follows_answers_and_shows_names_as_typed(crowdmt, project, new_page):
    with crowdmt.serving() as http, new_page(http.sign_in) as page:
        page.get_by_role("link", name="es-en").click()
        expect(page.get_by_text("Workers appear here")).to_be_visible()
        project.write(Submission("sí", "<b>sí</b> & no", "yes"))
        expect(page.get_by_role("link", name="<b>sí</b> & no")).to_be_visible()
        expect(page.locator("#pairs")).to_have_text("1")
