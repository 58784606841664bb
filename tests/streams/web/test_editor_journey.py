"""The desk, the audit and the campaign pages, in a browser."""

import socket
import threading

import pytest
import uvicorn
from playwright.sync_api import expect

from crowdmt_streams.events.evaluation import Rating
from crowdmt_streams.events.translation import PairRow
from crowdmt_streams.service import (
    audit,
    campaigns,
    documents,
    history,
    keys,
    projects,
    translation,
)
from crowdmt_streams.web.app import create_app
from harness import eventually, write_lines


@pytest.fixture
def visit(runtime, new_page):
    """Opens a page with a role's key. The server is in this process, whose kernels are loaded."""
    config = uvicorn.Config(create_app(runtime), log_level="warning", timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener, new_page() as page:
        thread = threading.Thread(target=server.run, args=([listener],))
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"

        def visit(role, path):
            key = keys.create(runtime, keys.Role(role))
            page.context.add_cookies([{"name": "crowdmt_key", "value": key, "url": origin}])
            page.goto(origin + path)
            return page

        thread.start()
        yield visit
        page.close()
        server.should_exit = True
        thread.join()


def test_an_editor_post_edits_a_document_from_the_keyboard(visit, project, clinic):
    translation.learn(project, [PairRow(*pair) for pair in clinic.pool], "pool")
    page = visit("editor", "/p/es-en/desk")
    text = "Mi hijo tiene zurrumbo. Tengo zurrumbo. Mi hija tiene fiebre.\n<b>sí</b> & no\n"
    page.get_by_label("Text to translate").fill(text)
    page.get_by_role("button", name="Start editing").click()
    rows, boxes = page.locator("#segments > li"), page.get_by_role("textbox")
    expect(boxes.first).to_be_focused()
    expect(rows.first.locator("mark", has_text="zurrumbo")).to_be_visible()
    expect(rows.last.locator(".source")).to_have_text("<b>sí</b> & no")

    boxes.first.fill("My son has dizziness.")
    page.keyboard.press("Enter")
    expect(rows.nth(1).locator(".mirror")).to_contain_text("dizziness")
    expect(boxes.nth(1)).to_be_focused()
    page.keyboard.press("Alt+ArrowDown")
    match = page.locator("#suggestions button", has_text="match").first
    offered = match.locator(".text").first.inner_text()
    page.keyboard.press(f"Control+{match.locator('kbd').inner_text()}")
    expect(boxes.nth(2)).to_have_value(offered)
    boxes.nth(2).fill("My dau")
    expect(rows.nth(2).locator(".completion")).to_contain_text("ghter")
    page.keyboard.press("Tab")
    page.reload()
    expect(boxes.nth(2)).to_have_value("My daughter")
    expect(rows.locator(".badge")).to_have_text(["Confirmed", "Machine", "Draft", "Machine"])
    assert [change.kind for change in history.history(project)] == ["edit", "import"]

    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    translated = download.value.path().read_text()
    assert translated.startswith("My son has dizziness. ")
    assert " My daughter\n" in translated
    page.get_by_role("link", name="Post-edit").click()
    expect(page.get_by_text("1 of 4 confirmed")).to_be_visible()
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("There are no documents")).to_be_visible()


def test_confirming_turns_the_page_and_comes_back_for_what_was_skipped(visit, project):
    document = documents.add_text(project, "\n".join(f"Frase {n}" for n in range(26))).id
    page = visit("editor", f"/p/es-en/desk/{document}?at=25")
    for number in (25, 26):
        expect(page.get_by_label(f"Segment {number}")).to_be_focused()
        page.keyboard.press("Enter")
    expect(page.get_by_label("Segment 1", exact=True)).to_be_focused()
    expect(page.get_by_text("2 of 26 confirmed")).to_be_visible()


@pytest.mark.parametrize(
    ("languages", "source", "target", "onward"),
    [
        (("en", "ur"), "COVID fever cough", "COVID بخار کھانسی", "ArrowLeft"),
        (("ur", "en"), "COVID بخار کھانسی", "COVID fever cough", "ArrowRight"),
    ],
)
def test_links_are_mended_by_keyboard_in_each_direction(
    visit, runtime, languages, source, target, onward
):
    project = projects.create(runtime, *languages)
    pair = str(translation.edit(project, source, target))
    audit.correct(project, pair, [(0, 0), (1, 2), (2, 1)])
    asked, (_, right, wrong) = source.split()[1], target.split()
    for role in ("reader", "editor"):
        page = visit(role, f"/p/{project.name}/audit")
        page.get_by_role("textbox").fill(asked)
        page.keyboard.press("Control+Enter")
        expect(page.locator("#output")).to_have_text(wrong, ignore_case=True)
        expect(page.locator("#output").get_by_role("button")).to_have_count(int(role == "editor"))

    page.locator("#output").get_by_role("button").press("Enter")
    expect(page.locator("#choices button")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("gridcell", name=f"{asked} – {wrong}")).to_be_focused()
    lefts = [header.bounding_box()["x"] for header in page.locator("thead th").all()]
    assert lefts == sorted(lefts, reverse=onward == "ArrowLeft")
    directions = page.locator("#pairs .text").evaluate_all("all => all.map(each => each.dir)")
    assert directions == ["rtl" if language == "ur" else "ltr" for language in languages]

    back = {"ArrowLeft": "ArrowRight", "ArrowRight": "ArrowLeft"}[onward]
    presses = (
        f"Control+Home ArrowDown {onward} Space End Space ArrowDown Space {back} Space Tab Enter"
    )
    for key in presses.split():
        page.keyboard.press(key)
    expect(page.locator("#outcome")).to_contain_text(right, ignore_case=True)
    assert audit.alignment(project, pair).links == [(0, 0), (1, 1), (2, 2)]
    page.get_by_role("button", name="Undo the correction").click()
    expect(page.locator("#output")).to_have_text(wrong, ignore_case=True)


def test_a_lead_starts_follows_and_closes_a_campaign(visit, project, tmp_path):
    page = visit("admin", "/p/es-en/campaigns")
    page.get_by_role("link", name="New campaign").click()
    page.get_by_label("Name", exact=True).fill("spring / <b>")
    page.get_by_label("Source sentences").set_input_files(write_lines(tmp_path / "es", "ab"))
    page.get_by_label("Other systems").set_input_files(write_lines(tmp_path / "rival.txt", "xy"))
    page.get_by_role("button", name="Start the campaign").click()
    expect(page.get_by_role("heading", name="spring / <b>")).to_be_visible()
    assert campaigns.design_of(project, "spring / <b>").systems == ["rival", "crowdmt now"]

    ratings = ["segment_id,system,rater,score", "1,rival,r,2", "1,crowdmt now,r,4"]
    page.get_by_label("Ratings file").set_input_files(write_lines(tmp_path / "r.csv", ratings))
    page.get_by_role("button", name="Import").click()
    page.get_by_label("Experts' scores").set_input_files(tmp_path / "r.csv")
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("[data-figure=system_correlation]")).not_to_be_empty()
    page.get_by_role("button", name="Close the campaign").click()
    eventually(lambda: campaigns.listing(project)[0].status == "closed")
    expect(page.get_by_role("button", name="Open it again")).to_be_visible()
    page.get_by_role("link", name="Campaigns").click()
    expect(page.get_by_text("2 ratings")).to_be_visible()
    project.perform(Rating("spring / <b>", "2", "rival", "r", 1))
    expect(page.get_by_text("3 ratings")).to_be_visible()
