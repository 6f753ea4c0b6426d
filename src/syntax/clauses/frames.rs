//! Finds the predicates, and the word that fills each of their roles.

use std::collections::BTreeMap;

use super::arguments::{Filler, Kind};
use super::negation::{is_negated, is_negative_argument};
use crate::syntax::relatives::{Gap, Relatives};
use crate::syntax::rules::{Output, TooLarge};
use crate::syntax::subjects::{Subject, finite_verb, is_passive, own_subject, subjects};
use crate::syntax::tree::{Node, Relation, Tree, Upos, VerbForm};

pub struct Frame<'t> {
    /// The verb, the copula, or the predicate of a clause with neither.
    pub verb: Node<'t>,
    pub subject: Option<Filler<'t>>,
    pub object: Option<Filler<'t>>,
    pub indirect_object: Option<Filler<'t>>,
    pub complement: Option<Filler<'t>>,
    pub obliques: Vec<Filler<'t>>,
    pub negated: bool,
    pub passive: bool,
}

/// What a later conjunct may take from the first.
#[derive(Clone, Copy)]
struct Predicate<'t> {
    copula: Option<Node<'t>>,
    negated: bool,
    passive: bool,
}

struct Analysis<'t> {
    relatives: Relatives<'t>,
    subjects: Vec<Option<Subject<'t>>>,
    /// By the id of the predicate that has the gap.
    gaps: BTreeMap<usize, Gap<'t>>,
}

/// From left to right.
pub fn frames<'t>(tree: &'t Tree, output: &mut Output) -> Result<Vec<Frame<'t>>, TooLarge> {
    let relatives = Relatives::new(tree);
    let gaps = tree.nodes().filter_map(|node| relatives.gap(node)).map(|gap| (gap.predicate.id, gap));
    let gaps: BTreeMap<_, _> = gaps.collect();
    let subjects = subjects(tree, |node, above| match gaps.get(&node.id) {
        Some(gap) => gap.subject_of(node),
        None => understood_subject(node, above),
    });
    let analysis = Analysis { relatives, subjects, gaps };
    let mut predicates = tree.table(None);
    for node in tree.top_down() {
        let first = node.first_conjunct().and_then(|first| Some((first, predicates[first.id]?)));
        predicates[node.id] = predicate(node, first);
    }
    let mut frames = Vec::with_capacity(predicates.iter().flatten().count());
    for (node, predicate) in tree.nodes().filter_map(|node| Some((node, predicates[node.id]?))) {
        frames.extend(analysis.outer_frame(node));
        frames.push(analysis.frame(node, predicate, output)?);
    }
    frames.sort_by_key(|frame| frame.verb.id);
    Ok(frames)
}

/// The noun in "the boat sold by Mara", and the main subject in "Mara left after selling the boat".
fn understood_subject<'t>(node: Node<'t>, above: Option<Node<'t>>) -> Option<Node<'t>> {
    if !matches!(node.relation(), Relation::Acl | Relation::Amod | Relation::Advcl) || !has_verb(node) {
        return None;
    }
    let head = node.head()?;
    let form = node.features().verb_form;
    if node.relation() != Relation::Advcl {
        let is_participle = form != VerbForm::Infinitive && finite_verb(node).is_none();
        return (is_participle && !node.has(Relation::Mark) && !node.has(Relation::Case)).then_some(head);
    }
    let is_controlled = finite_verb(node).is_none()
        && !node.has(Relation::Expl)
        && !head.has(Relation::Expl)
        // In "the boat was sold to pay the debt", the boat does not pay.
        && (is_passive(node) || !is_passive(head) && head.is_verb());
    above.filter(|subject| is_controlled && subject.relation() != Relation::Csubj)
}

fn has_verb(node: Node) -> bool {
    node.is_verb() || node.has(Relation::Cop) || node.has(Relation::Aux)
}

fn predicate<'t>(node: Node<'t>, first: Option<(Node<'t>, Predicate<'t>)>) -> Option<Predicate<'t>> {
    use Relation::*;
    let has_arguments = node.has(Nsubj) || node.has(Csubj) || node.has(Aux) || node.has(Cop);
    // As in "did not sign or return it" and "is old and slow".
    let sharing = first.filter(|_| !has_arguments && !node.has(Orphan) && finite_verb(node).is_none());
    let shared_copula = sharing.and_then(|(_, first)| first.copula).filter(|_| !node.is_verb());
    let outer = outer_clause(node).map(|(_, copula)| copula);
    let copula = node.last(Cop).filter(|&copula| Some(copula) != outer && !node.is_verb()).or(shared_copula);
    let is_predicate = match node.relation() {
        Aux | Cop | Case | Mark | Cc | Fixed | Flat | Goeswith | Punct | Reparandum => false,
        _ if has_arguments || copula.is_some() => !node.has(Orphan),
        Amod | Compound | Discourse | Advmod => node.is_verb() && (node.has(Obj) || node.has(Obl)),
        Conj if first.is_none() => node.is_verb() && (node.has(Obj) || finite_verb(node).is_some()),
        _ => node.is_verb(),
    };
    if !is_predicate {
        return None;
    }
    let features = node.features();
    let is_participle = features.verb_form == VerbForm::PastParticiple && !features.active && !has_arguments;
    let passive = is_passive(node)
        || is_participle && !node.has(Obj) && matches!(node.relation(), Acl | Amod)
        || is_participle && sharing.is_some_and(|(_, first)| first.passive);
    let contrasts = node.last(Cc).is_some_and(|word| word.lemma_in(node.tree.lexicon.but));
    let shares_negation = sharing.is_some_and(|(head, first)| {
        first.negated && !contrasts && (shared_copula.is_some() || finite_verb(head) != Some(head))
    });
    Some(Predicate {
        copula,
        negated: is_negated(node, |word| outer.is_none_or(|copula| word.id > copula.id + 1))
            || shares_negation,
        passive,
    })
}

impl<'t> Analysis<'t> {
    fn frame(
        &self,
        node: Node<'t>,
        predicate: Predicate<'t>,
        output: &mut Output,
    ) -> Result<Frame<'t>, TooLarge> {
        let Predicate { copula, negated, passive } = predicate;
        let filler = |word: Node<'t>| self.filler(word, node);
        let argument = |relation| node.first(relation).or_else(|| shared(node, relation).next_back());
        let gap = |relation| self.gaps.get(&node.id).filter(|gap| gap.relation == relation);
        let subject = self.subjects[node.id].map(|subject| subject.node);
        let object = argument(Relation::Obj);
        let complement = argument(Relation::Ccomp).or_else(|| argument(Relation::Xcomp));
        let has_negative_argument = [subject, object].into_iter().flatten().any(|word| {
            is_negative_argument(word)
                && !word.subtree().contains(node.id)
                && (word.head() == Some(node) || node.relation() != Relation::Advcl)
        });
        let mut frame = Frame {
            verb: copula.unwrap_or(node),
            subject: subject.map(filler),
            object: object.or(gap(Relation::Obj).map(|gap| gap.noun)).map(filler),
            indirect_object: argument(Relation::Iobj).map(filler),
            complement: match copula {
                Some(_) if self.relatives.antecedent(node).is_some() => Some(filler(node)),
                Some(_) => Some(Filler::new(node, Kind::Predicative)),
                None => complement.map(|word| Filler::new(word, Kind::Clausal)),
            },
            obliques: Vec::new(),
            negated: negated || has_negative_argument,
            passive,
        };
        if passive {
            // "Tom was given a book" has its recipient first.
            let role = if frame.object.is_some() { &mut frame.indirect_object } else { &mut frame.object };
            *role = frame.subject.take().or(*role);
        }

        let stranded =
            gap(Relation::Obl).map(|gap| Filler { marker: gap.stranded_adposition, ..filler(gap.noun) });
        let obliques = node.all(Relation::Obl).chain(shared(node, Relation::Obl));
        let obliques = obliques.filter(|word| word.upos() != Upos::Adp).map(|word| (word, filler(word)));
        for (word, oblique) in obliques.chain(stranded.map(|filler| (filler.node, filler))) {
            output.charge(size_of::<Filler>())?;
            if passive && frame.subject.is_none() && is_agent(word, oblique.marker) {
                frame.subject = Some(oblique);
            } else if frame.indirect_object.is_none()
                && is_dative(word)
                && (word.subtype() == "arg" || frame.object.is_some())
            {
                frame.indirect_object = Some(oblique);
            } else {
                frame.obliques.push(oblique);
            }
        }
        Ok(frame)
    }

    /// That of "is" in "the problem is that nobody came".
    fn outer_frame(&self, node: Node<'t>) -> Option<Frame<'t>> {
        let (subject, copula) = outer_clause(node)?;
        Some(Frame {
            verb: copula,
            subject: Some(self.filler(subject, node)),
            object: None,
            indirect_object: None,
            complement: Some(Filler::new(node, Kind::Inner(copula.id))),
            obliques: Vec::new(),
            negated: is_negated(node, |word| word.id <= copula.id + 1) && !node.features().negative,
            passive: false,
        })
    }

    /// `word` as an argument of `predicate`. A relative pronoun gives way to its antecedent, and keeps its adposition.
    fn filler(&self, word: Node<'t>, predicate: Node) -> Filler<'t> {
        if let Some(noun) = self.relatives.antecedent(word) {
            return Filler {
                marker: word.first(Relation::Case),
                ..Filler::new(noun, Kind::Antecedent(word.id))
            };
        }
        let kind = match word.relation() {
            _ if word.subtree().contains(predicate.id) => Kind::Antecedent(predicate.id),
            Relation::Csubj => Kind::Clausal,
            _ => Kind::Nominal,
        };
        Filler::new(word, kind)
    }
}

/// The subject and copula of a clause whose predicate is the clause of `node`.
fn outer_clause(node: Node) -> Option<(Node, Node)> {
    let copula = node.first(Relation::Cop)?;
    let mut subjects =
        [Relation::Nsubj, Relation::Csubj].into_iter().filter_map(|relation| node.first(relation));
    Some((subjects.find(|subject| subject.subtype() == "outer")?, copula))
}

/// The dependents of a first conjunct that stand after the later one, as in "bought and sold the boat".
fn shared(conjunct: Node, relation: Relation) -> impl DoubleEndedIterator<Item = Node> {
    let first = conjunct.first_conjunct().filter(|_| own_subject(conjunct).is_none());
    first.into_iter().flat_map(move |first| first.all_after(relation, conjunct.id))
}

fn is_dative(oblique: Node) -> bool {
    !oblique.has(Relation::Case) && oblique.features().case == Some(*b"Dat")
}

fn is_agent(oblique: Node, marker: Option<Node>) -> bool {
    oblique.subtype() == "agent" || marker.is_some_and(|marker| marker.lemma_in(oblique.tree.lexicon.by))
}
