//! The subject of each predicate: its own, that of the conjunct before it, or its controller.

use super::tree::{Node, Relation, Tree, Upos, VerbForm};

#[derive(Clone, Copy)]
pub struct Subject<'t> {
    pub node: Node<'t>,
    /// Whether it comes from the word above an `xcomp`.
    pub controlled: bool,
}

/// By word id. `understood` is asked about any other word without a subject, and is given that of its head.
pub fn subjects<'t>(
    tree: &'t Tree,
    understood: impl Fn(Node<'t>, Option<Node<'t>>) -> Option<Node<'t>>,
) -> Vec<Option<Subject<'t>>> {
    let mut subjects: Vec<Option<Subject>> = tree.table(None);
    // For each word, the subject of its latest conjunct so far.
    let mut latest = if tree.has(Relation::Conj) { tree.table(None) } else { Vec::new() };
    for node in tree.top_down() {
        let inherited = |head: Node<'t>| match node.relation() {
            Relation::Conj if shares_subject(head, node) => latest[head.id],
            Relation::Xcomp => {
                let node = controlling_object(head).or(subjects[head.id].map(|subject| subject.node))?;
                Some(Subject { node, controlled: true })
            }
            _ => {
                let node = understood(node, subjects[head.id].map(|subject| subject.node))?;
                Some(Subject { node, controlled: false })
            }
        };
        let own = own_subject(node).map(|node| Subject { node, controlled: false });
        let subject = own.or_else(|| inherited(node.head()?));
        subjects[node.id] = subject;
        if node.has(Relation::Conj) {
            latest[node.id] = subject;
        }
        if let Some(head) = node.first_conjunct().filter(|_| own.is_some()) {
            latest[head.id] = own;
        }
    }
    subjects
}

/// That of the inner clause, where there is an outer one too.
pub fn own_subject(node: Node) -> Option<Node> {
    let is_inner = |subject: &Node| subject.subtype() != "outer";
    node.last(Relation::Nsubj).filter(is_inner).or_else(|| node.last(Relation::Csubj).filter(is_inner))
}

fn controlling_object(verb: Node) -> Option<Node> {
    let object = verb.first(Relation::Obj).or_else(|| verb.first(Relation::Iobj));
    object.filter(|_| !verb.lemma_in(verb.tree.lexicon.promise))
}

fn shares_subject(first: Node, conjunct: Node) -> bool {
    if conjunct.has(Relation::Expl) && conjunct.tree.lexicon.is_english() || conjunct.has(Relation::Orphan) {
        return false;
    }
    let is_predicate = conjunct.is_verb()
        || conjunct.has(Relation::Cop)
        || conjunct.upos() == Upos::Adj
        || first.has(Relation::Cop)
        || first.relation() == Relation::Xcomp;
    let Some(verb) = finite_verb(conjunct) else { return is_predicate };
    let Some(first_verb) = finite_verb(first) else { return is_predicate };
    let [ours, theirs] = [verb, first_verb].map(Node::features);
    let differ = |a: Option<_>, b: Option<_>| a.zip(b).is_some_and(|(a, b)| a != b);
    let disagrees = differ(ours.person, theirs.person) || differ(ours.number, theirs.number);
    is_predicate
        && ours.imperative == theirs.imperative
        && !(disagrees && conjunct.tree.lexicon.drops_subjects)
}

/// The word of a clause that shows its mood and person.
pub fn finite_verb(predicate: Node) -> Option<Node> {
    let verbs = [predicate.first(Relation::Aux), predicate.first(Relation::Cop), Some(predicate)];
    verbs.into_iter().flatten().find(|verb| verb.features().verb_form == VerbForm::Finite)
}

pub fn is_passive(predicate: Node) -> bool {
    let is_pass = |node: Node| node.subtype() == "pass";
    let makes_passive = |auxiliary: Node| {
        is_pass(auxiliary)
            || auxiliary.lemma_in(predicate.tree.lexicon.passive_auxiliaries)
                && matches!(predicate.features().verb_form, VerbForm::PastParticiple | VerbForm::Unknown)
    };
    let is_english_active = predicate.tree.lexicon.is_english()
        && predicate.has(Relation::Nsubj)
        && !predicate.has(Relation::Aux);
    // No clause has more than a few auxiliaries.
    predicate.all(Relation::Aux).take(4).any(makes_passive)
        || own_subject(predicate).is_some_and(is_pass)
        || predicate.first(Relation::Expl).is_some_and(is_pass)
        || predicate.features().passive && !predicate.has(Relation::Cop) && !is_english_active
}
