"""A lead invites, and a worker on a phone joins, translates and rates, in Chromium."""

from playwright.sync_api import expect

from crowdmt.evaluation.protocols import PROTOCOLS
from crowdmt_streams.events.evaluation import PageRated, Qualification, Span
from crowdmt_streams.service import (
    campaigns,
    invitations,
    raters,
    review,
    tasks,
)
from crowdmt_streams.topology import Topic

ANSWER = "<b>sí</b> & no"
TO_MARK = "😀 The nurse eats the bandage now"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def join(page):
    page.get_by_label("I accept").check()
    press(page, "Start")
    expect(page.locator("#task")).to_be_visible()


def translate_on_a_poor_connection(page):
    box, sentence = page.get_by_label("Your translation"), page.locator("#source")
    first = sentence.inner_text()
    box.fill(ANSWER)
    page.reload()
    expect(box).to_have_value(ANSWER)
    expect(sentence).to_have_text(first)

    def lose_the_reply(route):
        route.fetch()
        route.abort("connectionreset")

    page.route("**/translation", lose_the_reply)
    press(page, "Send")
    expect(page.locator("#trouble")).to_contain_text("No connection")
    page.unroute("**/translation")
    page.reload()
    expect(page.locator("#answered")).to_have_text("1")

    second = sentence.inner_text()
    page.get_by_text("Report a problem").click()
    page.get_by_label("What is wrong").fill("It is cut off")
    press(page, "Report and skip")
    expect(sentence).not_to_have_text(second)
    box.fill("The last one")
    box.press("Control+Enter")


def mark_errors(page):
    card = page.locator("fieldset", has_text="nurse")
    for word in ("eats", "eats", "the", "the"):
        card.get_by_text(word, exact=True).tap()
    page.keyboard.press("End")
    page.keyboard.press("Space")
    press(page, "Send")
    expect(page.locator("#trouble")).to_contain_text("score every")
    for slider in page.get_by_role("slider").all():
        slider.fill("40")
    page.reload()
    expect(card.locator(".major")).to_have_count(2)


def choose_in_turn(page):
    for place, choices in enumerate(page.locator("fieldset").all()):
        choices.get_by_role("radio").nth(place).check()


def test_a_worker_joins_translates_and_rates(crowdmt, runtime, project, open_tasks, new_page):
    open_tasks(5, rate_per_task="0.10", budget="5")
    texts = campaigns.Texts(
        ["La enfermera cambia la venda"], {"a": [TO_MARK], "b": ["She changes the dressing"]}
    )
    test = Qualification("Hola", ["best", "fair", "poor"], [5, 4, 3])
    for protocol in PROTOCOLS:
        design = (
            {"qualification": test, "questions": ["Your job?"]} if protocol == "fluency" else {}
        )
        campaigns.create(project, protocol, texts, protocol=protocol, control_share=0, **design)

    with crowdmt.serving() as server:
        lead = new_page(server.sign_in)
        lead.goto(str(server.base_url.join("/p/es-en/invite")))
        lead.get_by_label("Most tasks for each").fill("2")
        lead.get_by_text("Recruit on a platform").click()
        lead.get_by_label("Parameter that").fill("PROLIFIC_PID")
        lead.get_by_label("Completion code", exact=True).fill("C0DE42")
        press(lead, "Make a link")
        link = lead.get_by_label("Invitation link").input_value()

        phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True}
        page = new_page(f"{link}?PROLIFIC_PID=p1", **phone)
        page.get_by_label("Where do you live?").select_option("PE")
        page.get_by_label("Spanish").check()
        join(page)
        translate_on_a_poor_connection(page)
        expect(page.get_by_label("Your completion code")).to_have_value("C0DE42")
        expect(page.locator("#earned")).to_have_text("0.20 USD")
        assert sorted(a.translation for a in review.every_answer(project)) == [
            ANSWER,
            "The last one",
        ]
        assert [report.report for report in tasks.reports(project)] == ["It is cut off"]

        for protocol in PROTOCOLS:
            conditions = invitations.Conditions(campaign=protocol)
            invitation = invitations.create(runtime.registry, project, conditions)
            page.goto(str(server.base_url.join(invitation.path)))
            join(page)
            if protocol == "fluency":
                expect(page.get_by_text("This page is the entry test.")).to_be_visible()
                for text, label in [("best", "Flawless"), ("fair", "Good"), ("poor", "Disfluent")]:
                    page.locator("fieldset", has_text=text).get_by_label(label).check()
                press(page, "Send")
                expect(page.get_by_text(TO_MARK)).to_be_visible()
            expect(page.get_by_text("cambia la venda")).to_be_visible(visible=protocol != "fluency")
            (mark_errors if protocol == "esa" else choose_in_turn)(page)
            press(page, "Send")
            expect(page.get_by_role("link", name="Look for more tasks")).to_be_visible()
            if protocol == "fluency":
                page.get_by_label("Your job?").fill("midwife")
                press(page, "Send")
                expect(page.get_by_label("Your job?")).to_be_hidden()
        assert raters.questionnaires(runtime.registry, project, "fluency")[0]["answer"] == "midwife"
        events = [entry.event for entry in project.journal.read([Topic.RATINGS])]
        rated = {event.campaign: event for event in events if isinstance(event, PageRated)}
        assert rated.keys() == PROTOCOLS.keys()
        [marked] = [given for given in rated["esa"].judgements if given.systems == ["a"]]
        start, end = TO_MARK.index("eats"), len(TO_MARK)
        assert marked.spans == [Span(start, start + 8, "major"), Span(end, end, "minor")]

        lead.get_by_label("Language code").fill("ur")
        lead.get_by_label("from right to left").check()
        lead.get_by_text("Buttons and messages: joining").click()
        lead.get_by_label("Continue", exact=True).fill("جاری رکھیں")
        press(lead, "Save the texts")
        expect(lead.locator("#toast")).to_have_text("Saved.")

        press(page, "Make a recovery link")
        recovery = page.locator("#link:visible").input_value()
        press(page, "Sign out")
        expect(page.get_by_text("You are signed out.")).to_be_visible()
        page.goto(recovery)
        expect(page.locator("html")).to_have_attribute("dir", "rtl")
        press(page, "جاری رکھیں")
        expect(page.locator("#earned")).to_have_text("0.20 USD")
