//! Relative clauses, with their pronouns and the words that those stand for.

use super::subjects::{finite_verb, is_passive, own_subject};
use super::tree::{Node, Relation, Tree, Upos};

/// English nouns that are seldom the object of their relative clause, as in "the day we left".
const CIRCUMSTANCES: &[&str] = &[
    "time", "day", "night", "morning", "week", "month", "year", "moment", "minute", "way", "reason", "place",
    "point", "extent", "date",
];

/// The place in a relative clause without a pronoun that its noun fills.
#[derive(Clone, Copy)]
pub struct Gap<'t> {
    pub predicate: Node<'t>,
    pub noun: Node<'t>,
    /// `Nsubj`, `Obj`, `Obl` or `Advmod`.
    pub relation: Relation,
    /// As in "the room we slept in".
    pub stranded_adposition: Option<Node<'t>>,
}

impl<'t> Gap<'t> {
    pub fn subject_of(self, clause: Node) -> Option<Node<'t>> {
        (self.relation == Relation::Nsubj && self.predicate.id == clause.id).then_some(self.noun)
    }
}

/// Its tables are empty in a sentence where no clause modifies a word.
#[derive(Default)]
pub struct Relatives<'t> {
    /// For the head of each clause that modifies a word, and for its conjuncts, that word.
    modified: Vec<Option<Node<'t>>>,
    /// For the head of each clause, its relative pronoun.
    pronouns: Vec<Option<Node<'t>>>,
    antecedents: Vec<Option<Node<'t>>>,
}

impl<'t> Relatives<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        let is_relative = |node: Node| node.subtype() == "relcl";
        if !tree.has(Relation::Acl) && !tree.nodes().any(is_relative) {
            return Self::default();
        }
        let mut modified = tree.table(None);
        let mut pronouns = tree.table(None);
        let mut antecedents = tree.table(None);
        // The relative clause in which each word could be the pronoun.
        let mut clauses: Vec<Option<Node>> = tree.table(None);
        for node in tree.top_down() {
            let Some(head) = node.head() else { continue };
            let relative = is_relative(node);
            (modified[node.id], clauses[node.id]) = match node.relation() {
                Relation::Acl => (Some(head), (relative || may_be_relative(node)).then_some(node)),
                Relation::Advcl if relative => (Some(head), Some(node)),
                Relation::Conj if modified[head.id].is_some() => {
                    (modified[head.id], clauses[head.id].map(|_| node))
                }
                Relation::Parataxis | Relation::Reparandum => (None, None),
                _ => (None, clauses[head.id]),
            };
        }
        for node in tree.nodes() {
            if let Some(clause) = clauses[node.id]
                && pronouns[clause.id].is_none()
                && node.id <= clause.id
                && is_pronoun(node)
            {
                pronouns[clause.id] = Some(node);
                antecedents[node.id] = modified[clause.id];
            }
        }
        Self { modified, pronouns, antecedents }
    }

    pub fn modified_by(&self, clause: Node) -> Option<Node<'t>> {
        *self.modified.get(clause.id)?
    }

    pub fn pronoun_of(&self, clause: Node) -> Option<Node<'t>> {
        *self.pronouns.get(clause.id)?
    }

    pub fn antecedent(&self, pronoun: Node) -> Option<Node<'t>> {
        *self.antecedents.get(pronoun.id)?
    }

    pub fn gap(&self, clause: Node<'t>) -> Option<Gap<'t>> {
        let noun = self.modified_by(clause)?;
        let first = clause.first_conjunct().unwrap_or(clause);
        if first.subtype() != "relcl" || self.pronoun_of(clause).or(self.pronoun_of(first)).is_some() {
            return None;
        }
        let gap = |predicate, relation| Gap { predicate, noun, relation, stranded_adposition: None };
        if noun.upos() == Upos::Adv {
            return Some(gap(clause, Relation::Advmod));
        } else if !noun.is_nominal() && first.relation() == Relation::Advcl {
            return None;
        } else if lacks_subject(clause) && lacks_subject(first) {
            return Some(gap(clause, Relation::Nsubj));
        }
        // In "the bus that we plan to buy", the gap is in the lowest clause.
        let below = |verb: &Node<'t>| {
            verb.last(Relation::Xcomp).or(verb.last(Relation::Ccomp)).filter(|next| next.is_verb())
        };
        let verb = std::iter::successors(Some(clause), below).last()?;
        let is_stranded = |word: &Node| word.upos() == Upos::Adp && word.id > verb.id && word.degree() == 0;
        let stranded_adposition = verb.all(Relation::Obl).chain(verb.all(Relation::Case)).find(is_stranded);
        let takes_object = verb.upos() == Upos::Verb && !verb.has(Relation::Obj) && !is_passive(verb);
        if verb.relation() == Relation::Ccomp && lacks_subject(verb) {
            Some(gap(verb, Relation::Nsubj))
        } else if stranded_adposition.is_some() || noun.lemma_in(CIRCUMSTANCES) {
            Some(Gap { stranded_adposition, ..gap(verb, Relation::Obl) })
        } else {
            (takes_object && (clause == first || verb.id == clause.id && !first.has(Relation::Obj)))
                .then(|| gap(verb, Relation::Obj))
        }
    }
}

/// Several treebanks have plain `acl` for relative clauses. The English ones never do.
fn may_be_relative(clause: Node) -> bool {
    !clause.tree.lexicon.is_english() && !clause.has(Relation::Mark)
}

fn is_pronoun(node: Node) -> bool {
    use Relation::{Case, Cc, Fixed, Mark, Punct};
    if matches!(node.relation(), Case | Cc | Fixed | Mark | Punct)
        || node.is_verb()
        || node.upos() == Upos::Noun
    {
        return false;
    }
    let features = node.features();
    features.relative || (node.lemma_in(node.tree.lexicon.relatives) && !features.demonstrative)
}

fn lacks_subject(clause: Node) -> bool {
    let is_third_person = |verb: Node| verb.features().person.is_none_or(|person| person[0] == b'3');
    own_subject(clause).is_none()
        && !clause.has(Relation::Expl)
        && finite_verb(clause).is_none_or(is_third_person)
}
