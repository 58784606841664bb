"""A lead goes from an empty server to a paid, exported corpus, in a browser alone."""

from playwright.sync_api import expect

from crowdmt_streams.service import work

SOURCE = "Mañana vendrá la doctora."


def test_from_an_empty_server_to_an_exported_corpus(crowdmt, runtime, new_page):
    with crowdmt.serving() as http, new_page() as page:

        def press(name, role="button"):
            page.get_by_role(role, name=name, exact=True).first.click()

        def see(text):
            expect(page.get_by_text(text).first).to_be_visible()

        page.goto(http.link)
        page.get_by_label("From").fill("Spanish")
        page.get_by_label("Into").fill("en")
        press("Start the project")
        press("Upload your text", "link")

        page.wait_for_url("**/data")
        page.get_by_text("How to read it").click()
        page.get_by_label("Encoding").fill("cp1252")
        file = {"name": "pool.txt", "mimeType": "text/plain", "buffer": SOURCE.encode("cp1252")}
        page.locator("#file").set_input_files(file)
        see(SOURCE)
        press("Import")
        see("pool.txt (sentences: 1)")
        press("Next: set pay, and choose what to translate", "link")

        page.wait_for_url("**/collect")
        page.get_by_label("Pay for each source word").fill("0.05")
        page.locator("[name=budget]").fill("20")
        page.get_by_label("Fewest answers").fill("2")
        page.get_by_label("Most answers").fill("2")
        press("Save")
        see("Saved.")
        press("Open tasks")
        see("1 open task")
        press("Cancel all")
        see("Cancelled 1 tasks.")
        page.get_by_text("Choose for a particular text").click()
        page.get_by_label("The text", exact=True).set_input_files(file)
        page.get_by_label("Text encoding").select_option("cp1252")
        press("Open tasks for it")
        see("Opened 1 tasks")
        press("Dashboard", "link")

        see("Workers appear here")
        project = runtime.project("es-en")
        for worker, text in (("ana", "The doctor will come tomorrow."), ("<b>sí</b> & no", "Eh?")):
            work.answer(project, worker, work.claim(project, worker).grant, text)
        expect(page.locator("#spent")).to_have_text("0.40 USD")
        press("Block <b>sí</b> & no")
        press("Unblock <b>sí</b> & no")
        see("2 active")
        press("ana", "link")
        page.wait_for_url("**/one?name=ana")
        page.get_by_label("Amount in USD").fill("1")
        page.get_by_label("What it is for").fill("Good work")
        press("Give the bonus")
        see("1.20 still owed")

        press(SOURCE, "link")
        page.wait_for_url("**/review?*")
        page.get_by_text("Write a better one").click()
        page.get_by_label("Your translation").fill("The doctor is coming tomorrow.")
        press("Use mine")
        see("Undo my choice")

        press("Pay", "link")
        page.wait_for_url("**/pay")
        press("Record a payout")
        see("Recorded 1.40 USD")

        press("Data", "link")
        page.get_by_label("Format").select_option("tmx")
        with page.expect_download() as download:
            press("Download")
        assert "The doctor is coming tomorrow." in download.value.path().read_text()

        press("Keys", "link")
        page.wait_for_url("**/keys")
        press("Make the key")
        see("Revoke")
        bearer = {"Authorization": f"Bearer {page.locator('#made-key').input_value()}"}
        assert http.get("/api/projects", headers=bearer).status_code == 200
        press("Revoke")
        see("Revoked.")
        assert http.get("/api/projects", headers=bearer).status_code == 401
