"""The playground and the API reference, in headless Chromium."""

import json
import shutil

import pytest
from conftest import ROOT, run, serving
from playwright.sync_api import expect, sync_playwright

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


@pytest.fixture
def page(browser):
    """Fails the test if the page throws, or asks for anything that is not the server's."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    local = ("http://127.0.0.1:", "data:", "blob:")
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield page
    context.close()
    assert faults == []


def copied(page, button):
    page.click(button)
    expect(page.locator("#status")).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def test_typing_updates_the_trees_and_tags(page, url):
    page.goto(url)
    page.fill("#text", "We left.")
    expect(page.locator("#dependency .word")).to_have_text(["We", "left", "."])
    expect(page.locator("#constituency .phrase")).to_have_text(["S", "NP", "VP"])
    expect(page.locator("#words tbody tr").nth(1)).to_contain_text("leaveVERB")
    page.fill("#text", "")
    expect(page.locator("#dependency")).to_be_hidden()


def test_markup_stays_text(page, url):
    page.goto(url)
    text = "<script>document.title='hit'</script> <img src=x>"
    page.fill("#text", text)
    expect(page.locator("#dependency svg title").first).to_contain_text("<script>")
    assert page.locator("main script, main img").count() == 0
    assert page.title() == "treeline playground"


def test_the_copied_call_works_in_a_shell(page, url):
    page.goto(url)
    text = 'It isn\'t $HOME or "`x`".'
    page.fill("#text", text)
    expect(page.locator("#dependency .word").first).to_have_text("It")
    assert json.loads(run("sh", "-c", copied(page, "#copy-curl")))["documents"][0]["sentences"][0]["text"] == text
    page.fill("#text", "We left.")
    assert "2\tleft\tleave\tVERB" in copied(page, "#copy-conllu")


def test_a_long_sentence_scrolls_inside_a_narrow_page(page, url):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(url)
    page.fill("#text", "We packed " + "a rope, " * 20 + "and a map.")
    expect(page.locator("#dependency .word")).to_have_count(66)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_entities_and_surprisal_are_shown(page, url):
    page.goto(url)
    page.fill("#text", "We flew to Oslo.")
    expect(page.locator("#entities td")).to_have_text(["Oslo", "LOC"])
    expect(page.locator("#surprisal span")).to_have_text(["We", "flew", "to", "Oslo", "."])
    heights = [bar.bounding_box()["height"] for bar in page.locator("#surprisal .bar").all()]
    assert heights[3] > 2 * heights[2]
    page.check("#confidence")
    page.select_option("#model", "en-lm")
    expect(page.locator("#dependency")).to_be_hidden()
    expect(page.locator("#surprisal")).to_be_visible()
    assert "v1/score" in copied(page, "#copy-curl")


def test_a_key_is_asked_for_and_the_model_can_be_switched(page, tmp_path):
    shutil.copy(ROOT / "models/en.model", tmp_path / "other.model")
    with serving("--api-keys", "sesame", "--models", tmp_path) as url:
        page.goto(url)
        page.fill("#key", "sesame")
        expect(page.locator("#words")).to_be_visible()
        with page.expect_response(lambda reply: reply.ok and '"other"' in (reply.request.post_data or "")):
            page.select_option("#model", "other")
        assert "sesame" not in copied(page, "#copy-curl")


def test_the_reference_lists_the_endpoints(page, url):
    page.goto(f"{url}/docs")
    page.get_by_text("Analyse text", exact=True).click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()


def test_confidence_and_the_runner_up_are_shown(page, url):
    page.goto(url)
    page.fill("#text", "The man saw the dog with the telescope.")
    page.check("#confidence")
    expect(page.locator("#words thead")).to_contain_text("P(relation)")
    expect(page.locator("#dependency .relation", has_text="%").first).to_be_visible()
    expect(page.locator("#runner-up")).to_contain_text("telescope")


def test_a_grammar_can_be_edited(page, url):
    page.goto(url)
    page.click("#grammar summary")
    expect(page.locator("#parses .tree")).to_have_count(2)
    page.fill("#sentence", "< go")
    page.fill("#rules", "S -> '<' Mod 'go' [1]\nMod -> [1]")
    expect(page.locator("#parses .tree")).to_have_text(["S<Modgo"])
    page.fill("#rules", "S -> 'go'\nS = 'stop'")
    expect(page.locator("#verdict")).to_contain_text("line 2")


def test_the_transitions_of_the_oracle_and_of_a_model_can_be_stepped_through(page):
    with serving("--models", ROOT / "models") as url:
        page.goto(url)
        page.fill("#text", "We left")
        page.click("#transitions summary")
        expect(page.locator("#buffer bdi")).to_have_text(["We", "left"])
        page.click("#forward", click_count=2)
        expect(page.locator("#stack bdi")).to_have_text(["ROOT", "We", "left"])
        expect(page.locator("#action")).to_have_text("3 of 4: left arc, nsubj(left, We)")
        page.select_option("#model", "en-transition")
        expect(page.locator("#action")).to_have_text("1 of 4: shift, 100.0%")
        page.fill("#step", "4")
        expect(page.locator("#arcs bdi")).to_have_text(["nsubj(left, We)", "root(ROOT, left)"])
