//! Base noun phrases: a noun with the modifiers next to it, and no preposition, clause or second conjunct.

use super::rules::{Output, Rules, TooLarge};
use super::tree::{Node, Relation, Tree, Upos, Words};
use crate::doc::{Layer, WordSpan};

pub const RULES: Rules<Vec<WordSpan>> = Rules {
    layer: Layer::Derived("noun_chunks"),
    bytes_per_word: 192,
    copies_of_text: 2,
    derive: noun_chunks,
};

fn noun_chunks(tree: &Tree, output: &mut Output) -> Result<Vec<WordSpan>, TooLarge> {
    let mut chunks = Vec::with_capacity(tree.nodes().filter(|node| node.is_nominal()).count());
    let mut taken = tree.table(false);
    // The relation of each word's first conjunct.
    let mut roles = tree.table(Relation::Root);
    for node in tree.top_down() {
        roles[node.id] = node.first_conjunct().map_or(node.relation(), |first| roles[first.id]);
        if !taken[node.id] && heads_chunk(node, roles[node.id]) {
            let words = chunk(node);
            taken[words.first..=words.last].fill(true);
            chunks.push(output.span(words, node)?);
        }
    }
    chunks.sort_unstable_by_key(|chunk| chunk.first);
    Ok(chunks)
}

fn heads_chunk(node: Node, role: Relation) -> bool {
    use Relation::*;
    // A determiner that stands alone, as in "some of them", is a pronoun.
    if !node.is_nominal() && (node.upos() != Upos::Det || role == Det) {
        return false;
    } else if !node.tree.lexicon.is_english() {
        return !matches!(role, Expl | Fixed | Goeswith | Case | Mark | Cc | Punct | Cop | Clf);
    }
    match role {
        Nsubj | Obj | Iobj | Appos | Root | Xcomp | Parataxis | List | Orphan | Dislocated => true,
        // spaCy has no chunk for a noun that works as an adverb, as in "we left last week".
        Obl | Nmod => {
            node.has(Case)
                || !matches!(node.first_conjunct().unwrap_or(node).subtype(), "unmarked" | "tmod" | "npmod")
        }
        Expl => !node.lemma_in(&["there"]),
        _ => node.has(Cop) || node.has(Case),
    }
}

fn chunk(noun: Node) -> Words {
    let english = noun.tree.lexicon.is_english();
    noun.phrase(|dependent| {
        let before = dependent.id < noun.id;
        match dependent.relation() {
            Relation::Flat | Relation::Goeswith | Relation::Fixed if english => dependent.upos() != Upos::Num,
            Relation::Cc => dependent.subtype() == "preconj",
            Relation::Advmod if english => before && !noun.has(Relation::Cop),
            Relation::Amod | Relation::Compound | Relation::Det | Relation::Nummod | Relation::Nmod
                if english =>
            {
                before
            }
            // "una casa llena de libros" ends at the noun, but "die in Ulm gebaute Kirche" is one chunk.
            Relation::Amod | Relation::Compound | Relation::Flat => before || !has_phrase_below(dependent),
            Relation::Det | Relation::Nummod | Relation::Clf | Relation::Goeswith | Relation::Fixed => true,
            Relation::Nmod => {
                !dependent.has(Relation::Case)
                    && (before || dependent.subtype() == "poss")
                    && !has_phrase_below(dependent)
            }
            Relation::Acl => {
                before
                    && dependent.subtype() != "relcl"
                    && noun.first(Relation::Det).is_some_and(|det| det.id < dependent.id)
            }
            _ => false,
        }
    })
}

fn has_phrase_below(node: Node) -> bool {
    use Relation::*;
    [Obl, Obj, Acl, Advcl, Ccomp, Xcomp, Appos].into_iter().any(|relation| node.has(relation))
        || node.last(Nmod).is_some_and(|modifier| modifier.has(Case))
}
