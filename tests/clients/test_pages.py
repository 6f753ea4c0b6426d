"""The playground's views of an analysis, and the API reference."""

import re
from xml.etree import ElementTree

import pytest
import requests
from browser import copied, copied_call_sentences, labels, press, settle, visit
from playwright.sync_api import expect

pytest_plugins = ["browser"]

AMBIGUOUS = "The man saw the dog with the telescope."
LONG = "We packed " + "a rope, " * 20 + "and a map."
# Sentences on which a parser is in doubt.
AWKWARD = """Buffalo police help dog bite victim near bank fined over loan rates.
The old man the boats, as said before by those in charge of what little was left to man.
Prices up again, staff say, not that anyone there minds much either way come Monday.
That that is is that that is not is not.
Time flies like an arrow and fruit flies like a banana left out on the table by the door."""


def test_typing_updates_the_trees_and_tags(page, url):
    visit(page, url)
    page.fill("#text", "We left.")
    expect(page.locator("#cards .word")).to_have_text(["We", "left", "."])
    press(page, "Phrases")
    expect(page.locator("#cards .phrase")).to_have_text(["S", "NP", "VP"])
    press(page, "Words")
    expect(page.locator("#cards tbody tr").nth(1)).to_contain_text("leaveVERB")
    page.fill("#text", "")
    expect(page.locator("#analysis")).to_be_hidden()


def test_one_call_serves_every_view_of_the_trees(page, url):
    calls = []
    page.on("request", lambda request: request.method == "POST" and calls.append(request.url.removeprefix(url)))
    visit(page, url, model="en", doubt=1)
    for view in ["Phrases", "Clauses", "Enhanced", "Words", "Dependencies"]:
        press(page, view)
    assert calls == ["/v1/analyze"]


@pytest.mark.parametrize("model", ["en", "en-transition"])
def test_the_picture_the_table_and_the_copies_have_the_same_trees(page, every_model, model):
    visit(page, every_model, text=AWKWARD, model=model, doubt=1)
    sentences = copied_call_sentences(page)
    assert all(len(sentence["alternatives"]["dependency"]) > 1 for sentence in sentences)
    for sentence, picture in zip(sentences, page.locator(".card > figure").all(), strict=True):
        drawn = [label.split()[0] for label in picture.locator(".relation").all_text_contents()]
        assert sorted(drawn) == sorted(word["deprel"] for word in sentence["words"])
    arcs = [[str(word["head"]), word["deprel"]] for sentence in sentences for word in sentence["words"]]
    press(page, "Words")
    assert [row.split("\t")[5:7] for row in page.locator("#cards tbody tr").all_inner_texts()] == arcs
    lines = copied(page, "#copy-conllu").splitlines()
    assert [line.split("\t")[6:8] for line in lines if re.match(r"\d+\t", line)] == arcs


def test_the_copied_call_works_in_a_shell(page, url):
    text = 'It isn\'t $HOME or "`x`".'
    visit(page, url, text=text)
    assert copied_call_sentences(page)[0]["text"] == text


def test_an_arc_is_as_doubtful_as_its_head_or_its_relation(page, url):
    visit(page, url, text=AWKWARD, doubt=1)
    words = [word for sentence in copied_call_sentences(page) for word in sentence["words"]]
    assert any(word["deprel_prob"] < 0.9 and word["head_prob"] > 0.95 for word in words)
    doubts = [(word["deprel"], min(word["head_prob"], word["deprel_prob"])) for word in words]
    expected = sorted(f"{deprel} {prob:.0%}" if prob < 0.95 else deprel for deprel, prob in doubts)
    assert sorted(page.locator(".card > figure .relation").all_text_contents()) == expected


def test_the_services_own_picture_has_the_same_doubts(page, url):
    visit(page, url, text=AWKWARD, doubt=1)
    request = {"text": AWKWARD, "confidence": True, "layers": ["upos", "dependency"]}
    picture = ElementTree.fromstring(requests.post(f"{url}/v1/analyze?format=svg", json=request).content)
    relations = sorted(label.text for label in picture.iterfind(".//*[@class='relation']"))
    assert relations == sorted(page.locator(".card > figure .relation").all_text_contents())


def test_a_runner_up_has_its_differences_marked(page, url):
    visit(page, url, text=AMBIGUOUS, doubt=1)
    runner_up = page.locator(".runner-up").first
    expect(runner_up.locator("summary")).to_contain_text(re.compile("“telescope” is (nmod of “dog”|obl of “saw”)$"))
    expect(runner_up.locator(".relation.marked")).to_have_text([re.compile("nmod|obl")])
    press(page, "Phrases")
    expect(runner_up.locator("summary")).to_contain_text("NP “the dog with the telescope”")
    expect(runner_up.locator("text.marked").first).to_be_visible()


def test_entities_chunks_clauses_and_enhanced_arcs_are_shown(page, url):
    visit(page, url, text="The crew didn't load or sell the boat near Oslo.", view="clauses")
    expect(page.locator("#document")).to_have_text("The crew didn't load or sell the boat near Oslo.")
    assert labels(page.locator("#document mark")) == [("Oslo", "LOC")]
    expect(page.locator("#document .chunk")).to_have_text(["The crew", "the boat", "Oslo"])
    expect(page.locator(".clause b")).to_have_text(["load", "sell"])
    expect(page.locator(".clause").last).to_contain_text("SubjectThe crewPredicatesell negated")
    press(page, "Enhanced")
    assert "nsubj" in page.locator(".relation.marked").all_text_contents()


def test_the_language_is_detected_and_a_fused_word_reads_as_written(page, url):
    text = "Le vieux bateau est resté au port jusqu'à la fin de la tempête."
    visit(page, url, text=text)
    expect(page.locator("#summary")).to_contain_text("French (detected) · model fr")
    expect(page.locator("#document")).to_have_text(text)
    assert page.locator("#cards .word").all_text_contents()[5:8] == ["à", "le", "port"]
    expect(page.get_by_role("button", name="Phrases")).to_be_hidden()


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("markdown", "# Tides\n\n- Salt &amp; **fresh** water [mix](x.md).\n\n```\nskipped\n```"),
        ("html", '<h1>Tides</h1><li>Salt &amp; <b class="a b">fresh</b> water mix.</li><script>skipped()</script>'),
    ],
)
def test_markup_gives_blocks_and_no_words(page, url, markup, text):
    visit(page, url, text=text, markup=markup)
    expect(page.locator("#document p")).to_have_text(["Tides", "Salt & fresh water mix."])
    expect(page.locator("#document p")).to_have_class(["heading", "item"])
    expect(page.locator("#cards .word")).to_have_text(["Tides", "Salt", "&", "fresh", "water", "mix", "."])


def test_terms_become_entities_and_a_mistake_names_its_line(page, url):
    terms = 'Rust = TOOL\n\n/OPS-\\d+/ = TICKET\n{"text": "the importer", "label": "JOB"}'
    visit(page, url, text="We rewrote the importer in Rust for OPS-7.", terms=terms)
    assert labels(page.locator("#document mark")) == [("the importer", "JOB"), ("Rust", "TOOL"), ("OPS-7", "TICKET")]
    page.select_option("#model", "fr")
    expect(page.locator("#summary")).to_contain_text("model fr")
    expect(page.locator("#document mark")).to_have_count(3)
    page.fill("#terms", "Rust\n\n/(/ = OPEN")
    expect(page.locator("#error")).to_contain_text("Terms, line 3")


def test_the_users_text_stays_text(page, url):
    text = "We saw <script>document.title='hit'</script> and <img src=x> (twice) \x07."
    visit(page, url, text=text, sentences="single", model="en", doubt=1)
    expect(page.locator("#document")).to_have_text(text)
    words = [word["text"].replace("\x07", "\ufffd") for word in copied_call_sentences(page)[0]["words"]]
    for view in ["Clauses", "Enhanced", "Words", "Transitions", "Surprisal", "Dependencies", "Phrases"]:
        press(page, view)
        assert page.locator("main script, main img").count() == 0
    assert page.title() == "treeline playground"
    with page.expect_download() as saved:
        press(page, "Save SVG")
    assert [word.text for word in ElementTree.parse(saved.value.path()).iterfind("*[@class='word']")] == words


def test_each_sentence_scrolls_fits_and_zooms_by_itself_on_a_phone(page, url):
    page.set_viewport_size({"width": 360, "height": 700})
    visit(page, url, text=f"{LONG} We left.")
    long, short = page.locator("#cards svg").all()
    short_width = short.bounding_box()["width"]
    assert long.bounding_box()["width"] > 2000 and page.evaluate("document.documentElement.scrollWidth") <= 360
    press(page, "Fit")
    fitted = long.bounding_box()["width"]
    press(page, "Zoom in")
    assert 250 < fitted < 360 < long.bounding_box()["width"]
    assert short.bounding_box()["width"] == short_width
    page.evaluate("scrollTo(0, 0)")
    expect(page.get_by_role("button", name="Grammar")).to_be_in_viewport()


def test_every_sentence_of_a_long_text_can_be_reached(page, url):
    visit(page, url, text="\n\n".join(f"We caught {count} fish." for count in range(60)))
    expect(page.locator("#cards .card")).to_have_count(25)
    page.locator("#document .sentence").nth(29).click()
    expect(page.locator("#cards .card", has_text="caught 29")).to_be_in_viewport()
    press(page, "Show more (30 sentences left)")
    press(page, "Show more (5 sentences left)")
    expect(page.locator("#cards .card")).to_have_count(60)


def test_surprisal_is_shown(page, url):
    visit(page, url, text="We flew to Oslo.", view="surprisal")
    expect(page.locator(".bars span")).to_have_text(["We", "flew", "to", "Oslo", "."])
    heights = [bar.bounding_box()["height"] for bar in page.locator(".bar").all()]
    assert heights[3] > 2 * heights[2]
    assert "perplexity" in copied_call_sentences(page)[0]


def test_the_transitions_of_the_oracle_and_of_a_model_can_be_stepped_through(page, every_model):
    visit(page, every_model, text="We left", view="transitions")
    expect(page.locator("#buffer bdi")).to_have_text(["We", "left"])
    page.click("#forward", click_count=2)
    expect(page.locator("#stack bdi")).to_have_text(["ROOT", "We", "left"])
    expect(page.locator("#action")).to_have_text("3 of 4: left arc, nsubj(left, We)")
    page.select_option("#model", "en-transition")
    expect(page.locator("#action")).to_have_text("1 of 4: shift, 100.0%")
    page.fill("#step", "4")
    expect(page.locator("#built .relation")).to_have_text(["root", "nsubj"])


def test_every_model_has_a_description_and_analyses_its_sample(page, every_model):
    visit(page, every_model, doubt=1)
    for model in requests.get(f"{every_model}/v1/models").json()["models"]:
        page.select_option("#model", model["name"])
        settle(page)
        expect(page.locator("#about-model")).to_contain_text(model["description"].replace("`", "") or "grammar")
        expect(page.locator("#summary")).to_contain_text(f"model {model['name']} · 1 sentence")
        assert page.locator(".error").all_text_contents() == [], model["name"]
        assert page.input_value("#text").startswith("The old ferry") == (model["language"] == "en"), model["name"]


def test_the_users_own_text_stays_until_the_sample_is_asked_for(page, url):
    visit(page, url, text="We left.")
    page.select_option("#model", "telescope")
    expect(page.locator("#cards .error")).to_contain_text("left")
    press(page, "Use its sample")
    expect(page.locator("#cards .word").last).to_have_text("telescope")


def test_the_reference_lists_the_endpoints(page, url):
    page.goto(f"{url}/docs")
    page.get_by_text("Analyse text", exact=True).click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()
