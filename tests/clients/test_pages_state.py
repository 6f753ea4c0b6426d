"""The playground's URL, its signs of work, and its errors."""

import pytest
from browser import copied, press, settle, visit
from conftest import serving
from playwright.sync_api import expect

pytest_plugins = ["browser"]

BUSY = {"status": 429, "headers": {"Retry-After": "1"}, "json": {"code": "overloaded", "detail": "the queue is full"}}


def test_a_reload_and_a_link_keep_the_view(page, url):
    text = "We paid 5% & left #2 + more.\nThey stayed."
    visit(page, url)
    page.fill("#text", text)
    page.select_option("#model", "en")
    page.check("#doubt")
    press(page, "Words")
    press(page, "Grammar")
    page.fill("#rules", "S -> 'go'")
    page.fill("#sentence", "go")
    page.reload()
    expect(page.locator("#parses .word")).to_have_text(["go"])
    press(page, "Analyse")
    link = copied(page, "#copy-link")
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#cards thead").first).to_contain_text("P(relation)")
    assert [page.input_value(control) for control in ["#text", "#model", "#rules"]] == [text, "en", "S -> 'go'"]


def test_back_undoes_a_choice_but_not_each_key(page, url):
    visit(page, url, text="We")
    page.locator("#text").press("End")
    page.locator("#text").press_sequentially(" left")
    press(page, "Ambiguity")
    page.go_back()
    expect(page.locator("#cards .word")).to_have_text(["We", "left"])
    expect(page.locator("#doubt")).not_to_be_checked()
    page.go_back()
    assert page.url == "about:blank"


def test_a_link_with_unknown_settings_still_opens(page, url):
    visit(page, url, tool="constructor", view="none", markup="rtf", traced="9", other="1")
    expect(page.locator("#cards .word").first).to_have_text("The")
    page.goto(f"{url}/#model=<b>gone")
    expect(page.locator("#error")).to_have_text("This server has no model “<b>gone”. Choose another under “Model”.")


def test_work_is_shown_and_a_slow_reply_never_replaces_a_newer_one(page, url):
    visit(page, url, model="en")
    held = []
    page.route("**/v1/analyze", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/analyze"):
        page.fill("#text", "Slow.")
    expect(page.locator("#summary")).to_have_text("Working…")
    expect(page.locator("#results")).to_have_css("opacity", "0.45")
    expect(page.locator("#copy-curl")).to_be_disabled()
    with page.expect_event("requestfailed", lambda request: "Slow." in request.post_data):
        page.fill("#text", "We left.")
    expect(page.locator("#cards .word")).to_have_text(["We", "left", "."])


def test_a_busy_server_is_asked_again(page, url):
    page.route("**/v1/analyze", lambda route: route.fulfill(**BUSY), times=1)
    visit(page, url, text="We left.")
    expect(page.locator("#cards .word")).to_have_text(["We", "left", "."])


def test_a_failed_call_keeps_the_results_and_can_be_tried_again(page, url):
    visit(page, url, text="We left.")
    page.route("**/v1/analyze", lambda route: route.abort(), times=1)
    page.fill("#text", "They stayed.")
    expect(page.locator("#error p")).to_have_text("The server cannot be reached.")
    expect(page.locator("#summary")).to_contain_text("before the last change")
    expect(page.locator("#cards .word").first).to_have_text("We")
    assert "We left." in copied(page, "#copy-curl")
    press(page, "Try again")
    expect(page.locator("#cards .word").first).to_have_text("They")
    expect(page.locator("#error")).to_be_empty()


@pytest.mark.parametrize(("view", "path"), [("surprisal", "score"), ("transitions", "oracle")])
def test_a_further_call_that_fails_costs_only_its_view(page, url, view, path):
    page.route(f"**/v1/{path}", lambda route: route.fulfill(status=502, body="Bad gateway"))
    visit(page, url, text="We left.", view=view)
    expect(page.locator("#cards .error")).to_contain_text("status 502")
    expect(page.locator("#document")).to_have_text("We left.")
    press(page, "Dependencies")
    expect(page.locator("#cards .word")).to_have_count(3)


def test_errors_name_what_is_on_the_screen(page, url):
    visit(page, url, text="We left.\nWe packed " + "a rope, " * 90 + "and a map.", sentences="lines", doubt=1)
    expect(page.locator("#cards .card").first.locator("svg").first).to_be_visible()
    expect(page.locator("#cards .error")).to_contain_text("“Confidence and runners-up”")
    page.fill("#text", "Το παλιό πλοίο δεν έφυγε από το λιμάνι μέχρι να περάσει η καταιγίδα.")
    expect(page.locator("#error")).to_contain_text("The text looks like Greek")
    page.fill("#text", "a" * 50_001)
    expect(page.locator("#error")).to_contain_text("the playground takes 50,000")


def test_a_key_is_asked_for_and_never_shared(page):
    with serving("--api-keys", "sesame") as url:
        visit(page, url, model="en")
        expect(page.locator("#error")).to_contain_text("needs a key")
        page.fill("#key", "sésame")
        expect(page.locator("#error")).to_contain_text("does not accept that key")
        page.fill("#key", "sesame")
        settle(page)
        expect(page.locator("#cards svg")).to_be_visible()
        assert "sesame" not in copied(page, "#copy-curl") + copied(page, "#copy-link")


@pytest.mark.parametrize("tool", ["analyse", "search", "grammar"])
def test_every_example_works_at_a_phones_width(page, url, tool):
    page.set_viewport_size({"width": 360, "height": 700})
    visit(page, url, tool=tool)
    for example in page.locator(f".examples[data-tools={tool}] button").all():
        example.click()
        settle(page)
        assert page.locator(".error:visible").all_text_contents() == [], example.text_content()
        expect(page.locator("#results article:visible").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
