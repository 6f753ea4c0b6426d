"""The drop-in protocols and formats, through the libraries that read them."""

import pytest
import requests
import spacy
from nltk.parse.corenlp import CoreNLPDependencyParser, CoreNLPParser
from spacy.tokens import Doc


def test_nltk_constituency_parser(url):
    parser = CoreNLPParser(f"{url}/corenlp")
    tree = next(parser.raw_parse("The ferry (an old one) left."))
    assert (tree.label(), tree[0].label()) == ("ROOT", "S")
    assert tree.leaves() == ["The", "ferry", "-LRB-", "an", "old", "one", "-RRB-", "left", "."]
    trees = [next(parses) for parses in parser.parse_sents([["We", "left", ".", "Go", "."], ["a", "\\"]])]
    assert [tree.leaves() for tree in trees] == [["We", "left", ".", "Go", "."], ["a", "\\"]]
    assert len(list(parser.parse_text("We left. They stayed."))) == 2
    assert list(parser.tokenize("Rent isn't 7%.")) == ["Rent", "is", "n't", "7", "%", "."]


def test_nltk_tagger(url):
    assert CoreNLPParser(f"{url}/corenlp", tagtype="pos").tag(["We", "left"]) == [("We", "PRP"), ("left", "VBD")]


def test_nltk_dependency_parser(url):
    graph = next(CoreNLPDependencyParser(f"{url}/corenlp").raw_parse("The children sold boats."))
    assert graph.root["lemma"] == "sell"
    assert (("sold", "VBD"), "nsubj", ("children", "NNS")) in graph.triples()


def spacy_doc(url, path, **body):
    reply = requests.post(f"{url}/v1/{path}?format=spacy", json=body, timeout=60)
    reply.raise_for_status()
    return Doc(spacy.blank("en").vocab).from_json(reply.json(), validate=True)


def test_spacy_reads_every_layer(url):
    doc = spacy_doc(url, "analyze", text="The children didn't sell boats.\n\nWe left.")
    assert [sentence.root.lemma_ for sentence in doc.sents] == ["sell", "leave"]
    assert (doc[1].dep_, doc[1].head.text, doc[1].morph.get("Number")) == ("nsubj", "sell", ["Plur"])
    assert ("NP", "The children") in [(span.label_, span.text) for span in doc.spans["constituents"]]
    assert spacy_doc(url, "analyze", tokens=[["New York", "sleeps"]])[0].text == "New York"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("markdown", "# Notes\n\n**Mary** sold the *old* boat &amp; left.\n\n```\ncode  here\n```\n"),
        ("html", "<h1>Notes</h1> <p><b>Mary</b> sold the <i>o</i>ld boat &amp; left.</p><script>x</script>"),
        ("plain", "> Notes\n>\n> Mary sold the old\n> boat & left.\n"),
    ],
)
def test_spacy_reads_text_with_markup(url, markup, text):
    doc = spacy_doc(url, "analyze", text=text, markup=markup)
    assert doc.text == text
    words = [token for token in doc if token.tag_ not in ("_MARKUP", "_SP")]
    assert [token.lemma_ for token in words[1:6]] == ["Mary", "sell", "the", "old", "boat"]
    assert (words[1].text, words[1].head.text, len(words)) == ("Mary", "sold", 9)
    assert "Mary" in [chunk.text for chunk in doc.spans["noun_chunks"]]
    assert spacy_doc(url, "analyze", text="<br>", markup="html").text == "<br>"


def test_spacy_gets_chunks_ids_and_its_own_entity_labels(url):
    body = {"texts": ["Mary Smith gave the old boat to a friend in Paris."], "ids": ["first"]}
    (reply,) = requests.post(f"{url}/v1/analyze?format=spacy", json=body, timeout=60).json()
    doc = Doc(spacy.blank("en").vocab).from_json(reply, validate=True)
    doc.noun_chunks_iterator = lambda doc: ((span.start, span.end, span.label) for span in doc.spans["noun_chunks"])
    assert [chunk.text for chunk in doc.noun_chunks] == ["Mary Smith", "the old boat", "a friend", "Paris"]
    assert [chunk.text for chunk in doc[2:6].noun_chunks] == ["the old boat"]
    assert reply["id"] == "first"
    assert [entity.label_ for entity in doc.ents] == ["PER", "LOC"]
    doc.ents = doc.spans["ents"]
    assert [entity.label_ for entity in doc.ents] == ["PERSON", "LOC"]


@pytest.mark.parametrize("path", ["tokenize", "tag", "analyze"])
@pytest.mark.parametrize("text", ["", " ", "\n 🦊  ran\thome\u00a0now \x1c a\x1fb. \r\n\r\nGo. ", "Go.  "])
def test_spacy_gets_the_text_back(url, path, text):
    assert spacy_doc(url, path, text=text).text == text
