"""Fixtures and helpers for the tests that drive the pages in headless Chromium. PYTEST_DONT_REWRITE"""

import json
import shutil
from urllib.parse import urlencode

import pytest
from conftest import ROOT, run, serving
from playwright.sync_api import expect, sync_playwright

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


@pytest.fixture
def page(chromium):
    """Fails the test if the page throws, breaks its content security policy, or asks for what is not the server's."""
    context = chromium.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    local = ("http://127.0.0.1:", "data:", "blob:")
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield page
    context.close()
    assert not faults, faults


@pytest.fixture(scope="module")
def every_model():
    with serving("--models", ROOT / "models", "--grammars", ROOT / "grammars") as url:
        yield url


def settle(page):
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")


def visit(page, url, **settings):
    page.goto(f"{url}/#{urlencode(settings)}")
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()
    settle(page)


def copied(page, button):
    page.click(button)
    expect(page.locator("#copied")).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def copied_call_sentences(page):
    """Runs the page's curl call in a shell."""
    return json.loads(run("sh", "-c", copied(page, "#copy-curl")))["documents"][0]["sentences"]


def labels(marks):
    return [(mark.text_content(), mark.get_attribute("data-label")) for mark in marks.all()]
