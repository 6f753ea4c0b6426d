"""The CoreNLP protocol, through Stanza's own client."""

import importlib
import importlib.util
import sys

import pytest
from conftest import ROOT, serving

# Stanza is installed without its dependencies. Its client needs none of PyTorch, which `stanza/__init__.py` imports,
# so the package is entered without running that file.
sys.modules["stanza"] = importlib.util.module_from_spec(importlib.util.find_spec("stanza"))
corenlp = importlib.import_module("stanza.server")
Tree = importlib.import_module("stanza.models.constituency.parse_tree").Tree

# The client only warns of a reply that it cannot decode.
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def connect(url):
    return corenlp.CoreNLPClient(start_server=corenlp.StartServer.DONT_START, endpoint=f"{url}/corenlp")


@pytest.fixture
def client(url):
    return connect(url)


def edges(graph):
    return {(edge.source, edge.dep, edge.target) for edge in graph.edge}


def brackets(tree):
    return f"({tree.value} {' '.join(map(brackets, tree.child))})" if tree.child else tree.value


def test_the_default_reply_has_every_layer(client):
    text = "We saw 🦊 in a zoo.  Mary Smith bought and sold boats in Paris."
    document = client.annotate(text)
    assert document.IsInitialized() and document.text == text
    first, second = document.sentence
    assert corenlp.to_text(second) == "Mary Smith bought and sold boats in Paris."
    assert (second.sentenceIndex, second.tokenOffsetBegin, second.characterOffsetBegin) == (1, 7, 21)
    sold = second.token[4]
    assert (sold.word, sold.lemma, sold.pos, sold.ner, sold.tokenBeginIndex) == ("sold", "sell", "VBD", "O", 11)
    assert (sold.beginChar, sold.endChar) == (43, 47)
    assert brackets(first.parseTree).startswith("(ROOT (S (NP (PRP We)) (VP (VBD saw)")
    assert list(second.basicDependencies.root) == [3]
    assert {(3, "nsubj", 1), (3, "conj", 5)} <= edges(second.basicDependencies)
    assert {(5, "nsubj", 1), (3, "conj:and", 5)} <= edges(second.enhancedDependencies)
    assert second.enhancedPlusPlusDependencies == second.enhancedDependencies
    mentions = [(mention.entityMentionText, mention.entityType) for mention in second.mentions]
    assert mentions == [("Mary Smith", "PERSON"), ("Paris", "LOCATION")]
    assert document.mentions[-1] == second.mentions[-1]


def test_an_empty_text_gives_an_empty_document(client):
    document = client.annotate("")
    assert document.IsInitialized() and not document.sentence


def test_a_language_is_chosen_by_name():
    with serving("--models", ROOT / "models") as url:
        sentence = connect(url).annotate("Nous mangeons le pain.", properties="french").sentence[0]
    assert [token.pos for token in sentence.token] == ["PRON", "VERB", "DET", "NOUN", "PUNCT"]
    assert (2, "nsubj", 1) in edges(sentence.basicDependencies)


def test_update_adds_to_a_document_and_keeps_its_tags(client):
    document = client.annotate("We  left (early).", annotators="pos")
    document.sentence[0].token[3].pos = "JJ"
    sentence = client.update(document, annotators="depparse").sentence[0]
    assert [token.pos for token in sentence.token] == ["PRP", "VBD", "-LRB-", "JJ", "-RRB-", "."]
    assert sentence.token[1].beginChar == 4
    assert (2, "nsubj", 1) in edges(sentence.basicDependencies)


def test_semgrex_searches_the_enhanced_graph(client):
    text = "It rains. Mary bought and sold boats."
    pattern = "{} >/conj:and/ ({}=verb >nsubj {}=who)"
    found = {
        "text": "bought",
        "begin": 1,
        "end": 2,
        "$verb": {"text": "sold", "begin": 3, "end": 4},
        "$who": {"text": "Mary", "begin": 0, "end": 1},
    }
    assert client.semgrex(text, pattern) == {"sentences": [{"length": 0}, {"0": found, "length": 1}]}
    assert client.semgrex(text, pattern, filter=True) == {"sentences": [False, True]}
    with pytest.raises(corenlp.AnnotationException, match="column"):
        client.semgrex(text, "{} >nsubj")


def test_tregex_searches_text(client):
    nothing, matches = client.tregex("Go. We sold the  boat.", "VP < NP=object")["sentences"]
    assert nothing == {}
    assert matches["0"]["match"] == "(VP (VBD sold)\n  (NP (DT the) (NN boat)))\n"
    assert matches["0"]["sentIndex"] == 1
    offsets = {
        f"{unit}Offset{end}": at for unit in ["character", "codepoint"] for end, at in [("Begin", 12), ("End", 21)]
    }
    named = {"match": "(NP (DT the) (NN boat))\n", "spanString": "the  boat", **offsets}
    assert matches["0"]["namedNodes"] == [{"object": named}]


def test_tregex_searches_given_trees(client):
    tree = Tree("ROOT", [Tree("X", [Tree("A", [Tree("ice")]), Tree("Y", [Tree("B", [Tree("floats")])])])])
    (matches,) = client.tregex(pattern="Y $- A", trees=[tree])["sentences"]
    assert (matches["0"]["match"], matches["0"]["characterOffsetBegin"]) == ("(Y (B floats))\n", 4)


def test_a_key_is_the_password():
    with serving("--api-keys", "sesame") as url:
        with pytest.raises(corenlp.AnnotationException, match="key"):
            connect(url).annotate("Go.", username="me", password="wrong")
        assert connect(url).annotate("Go.", username="me", password="sesame").sentence
        assert connect(url.replace("//", "//me:sesame@")).semgrex("Go.", "{$}")["sentences"][0]["length"] == 1
