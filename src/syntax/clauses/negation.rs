//! Whether a clause is negated.

use crate::syntax::tree::{Node, Relation, Upos};

pub fn is_negator(word: Node) -> bool {
    word.lemma_in(word.tree.lexicon.negators) || word.features().negative
}

/// By the predicate itself, or by a dependent that is `in_clause`.
pub fn is_negated(predicate: Node, in_clause: impl Fn(&Node) -> bool) -> bool {
    let is_verbal = predicate.is_verb() || predicate.has(Relation::Aux) && !predicate.has(Relation::Cop);
    // The French "ne ... que" means "only".
    let restricts = || predicate.all(Relation::Advmod).any(|word| is_only(word) && word.features().negative);
    let negated = is_verbal && is_negator(predicate)
        || is_negative_argument(predicate) && in_clause(&predicate)
        || predicate.dependents().filter(in_clause).any(|word| negates(word, predicate));
    negated && !restricts()
}

fn negates(word: Node, predicate: Node) -> bool {
    let lexicon = word.tree.lexicon;
    match word.relation() {
        Relation::Advmod if is_negator(word) => {
            word.id == word.tree.len() || !is_only(word.tree.node(word.id + 1))
        }
        Relation::Advmod => {
            word.first(Relation::Advmod).is_some_and(|before| before.lemma_in(&["no"]))
                && word.lemma_in(&["long", "longer"])
        }
        Relation::Aux | Relation::Cop | Relation::Mark => is_negator(word),
        Relation::Flat => word.is_verb() && is_negator(word),
        Relation::Cc => is_negative_conjunction(word) && !word.lemma_in(lexicon.but),
        // "In no event shall the seller be liable".
        Relation::Obl => {
            let verb = predicate.first(Relation::Aux).or(predicate.first(Relation::Cop));
            verb.is_some_and(|verb| verb.id == word.subtree().last + 1) && is_negative_argument(word)
        }
        _ => false,
    }
}

fn is_only(word: Node) -> bool {
    word.lemma_in(word.tree.lexicon.only)
}

/// "Neither" or "nor", but not "not only".
fn is_negative_conjunction(word: Node) -> bool {
    is_negator(word) && word.degree() == 0
}

/// "Nobody", "no party" or "neither Tom nor Mara".
pub fn is_negative_argument(word: Node) -> bool {
    let is_pronoun = matches!(word.upos(), Upos::Pron | Upos::Det) || word.lemma_in(&["none"]);
    is_pronoun && is_negator(word)
        || word.first(Relation::Det).is_some_and(is_negator)
        || word
            .first(Relation::Cc)
            .is_some_and(|first| first.subtype() == "preconj" && is_negative_conjunction(first))
}
