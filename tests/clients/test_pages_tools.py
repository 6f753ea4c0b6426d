"""The playground's search and its grammar editor."""

from browser import copied_call_sentences, labels, press, visit
from playwright.sync_api import expect

pytest_plugins = ["browser"]

TEXT = "The crew sold the old boat. It rained. We bought and painted a raft."
SUMS = "Sum -> Sum '+' Sum | '1'"


def test_semgrex_matches_are_marked_in_the_text_and_the_tree(page, url):
    visit(page, url, tool="search", text=TEXT, pattern="{lemma:sell} >obj {}=thing")
    expect(page.locator("#summary")).to_contain_text("1 match in 1 of 3 sentences")
    assert labels(page.locator("#matches mark")) == [("sold", None), ("boat", "thing")]
    expect(page.locator("#matches td")).to_have_text(["sold", "the old boat"])
    expect(page.locator("#matches text.marked")).to_have_text(["sold", "boat", "obj"])
    assert [len(sentence["matches"]) for sentence in copied_call_sentences(page)] == [1, 0, 0]


def test_the_enhanced_graph_can_be_searched(page, url):
    visit(page, url, tool="search", text=TEXT, pattern="{lemma:paint} >nsubj {}")
    expect(page.locator("#summary")).to_contain_text("0 matches")
    page.select_option("#syntax", "enhanced")
    expect(page.locator("#matches mark")).to_have_text(["painted"])
    expect(page.locator("#matches .number")).to_have_text("3")


def test_tregex_matches_nest(page, url):
    visit(page, url, tool="search", text=TEXT, syntax="tregex", pattern="VP < (NP=thing < (JJ < old=word))")
    expected = [("sold the old boat", None), ("the old boat", "thing"), ("old", "word")]
    assert labels(page.locator("#matches mark")) == expected
    expect(page.locator("#matches text.marked")).to_have_text(["VP", "NP", "old"])


def test_a_wide_tree_opens_at_its_match(page, url):
    visit(page, url, tool="search", text="We packed " + "a rope, " * 20 + "and a map.", pattern="{word:map}")
    page.locator("#matches figure").scroll_into_view_if_needed()
    expect(page.locator("#matches text.marked")).to_be_in_viewport()


def test_a_search_that_cannot_run_says_why(page, url):
    visit(page, url, tool="search", syntax="tregex", pattern="NP < (VP < NN")
    expect(page.locator("#error p")).to_contain_text("Pattern, column 14")
    assert page.text_content("#error pre") == "NP < (VP < NN\n             ^"
    page.fill("#pattern", "NP")
    page.select_option("#model", "fr")
    expect(page.locator("#error")).to_contain_text("gives no phrase trees")


def test_a_grammar_can_be_edited_and_a_mistake_is_marked_at_its_line(page, url):
    visit(page, url, tool="grammar")
    expect(page.locator("#parses svg")).to_have_count(2)
    expect(page.locator("#parses text.marked")).to_have_text(["NP"])
    page.fill("#sentence", "< go")
    page.fill("#rules", "S -> '<' Mod 'go' [1]\nMod -> [1]")
    expect(page.locator("#parses text")).to_have_text(["S", "<", "Mod", "ε", "go"])
    page.fill("#rules", "S -> 'go'\nS = 'stop'\n")
    expect(page.locator("#error")).to_contain_text("Rules, line 2")
    expect(page.locator("#line-numbers div")).to_have_text(["1", "2", "3"])
    expect(page.locator("#line-numbers .faulty")).to_have_text("2")


def test_line_numbers_scroll_with_the_rules(page, url):
    visit(page, url, tool="grammar", rules="S -> 'go'\n" * 40)
    page.locator("#rules").evaluate("rules => rules.scrollTo(0, rules.scrollHeight)")
    expect(page.locator("#line-numbers div").last).to_be_in_viewport()
    expect(page.locator("#line-numbers div").first).not_to_be_in_viewport()


def test_every_parse_can_be_reached(page, url):
    visit(page, url, tool="grammar", rules=SUMS, sentence=" + ".join("1" * 5))
    expect(page.locator("#summary")).to_have_text("14 parses")
    press(page, "Show all 14")
    expect(page.locator("#parses svg")).to_have_count(14)
    assert len(copied_call_sentences(page)[0]["parses"]) == 14
    page.fill("#sentence", " + ".join("1" * 7))
    expect(page.locator("#summary")).to_have_text("132 parses")
    press(page, "Show the best 100")
    expect(page.locator("#further")).to_contain_text("These are the best 100")


def test_the_chart_has_each_cell_and_marks_a_parse(page, url):
    visit(page, url, tool="grammar")
    first_row = page.locator("#chart tbody tr").first.locator("td")
    expect(first_row).to_have_text(["NP 0.3", "", "S 0.063", "", "S 0.0023"])
    noun_phrase = page.locator("#chart div div", has_text="NP 0.0072")
    expect(noun_phrase).not_to_have_class("used")
    page.get_by_role("button", name="Mark in the chart").last.click()
    expect(noun_phrase).to_have_class("used")
    page.fill("#sentence", "owls hunt")
    expect(page.locator("#summary")).to_have_text("No parse")
    expect(page.locator("#reason")).to_contain_text("does not span the sentence")
    expect(first_row).to_have_text(["NP 0.3", ""])


def test_a_word_is_never_taken_for_a_field_of_the_request(page, url):
    visit(page, url, tool="grammar", sentence="k")
    expect(page.locator("#reason")).to_have_text("The grammar has no rule for k")
