//! The enhanced graph of Universal Dependencies, without empty nodes.

mod markers;

use markers::Markers;

use super::relatives::{Gap, Relatives};
use super::rules::{Annotation, Output, Rules, TooLarge};
use super::subjects::{Subject, is_passive, subjects};
use super::tree::{Node, Relation, Tree};
use crate::doc::{EnhancedArc, Layer, Sentence, Text};

pub const RULES: Rules<Graph> =
    Rules { layer: Layer::Enhanced, bytes_per_word: 8 * ARC_BYTES, copies_of_text: 0, derive: graph };

const ARC_BYTES: usize = size_of::<EnhancedArc>() + 8;

pub struct Graph(pub Vec<EnhancedArc>);

impl Annotation for Graph {
    fn store(self, _: Layer, sentence: &mut Sentence) {
        // These belong to the graph that came with the input.
        sentence.empty_nodes.clear();
        sentence.words.iter_mut().for_each(|word| word.deps = None);
        sentence.enhanced = Some(self.0);
    }
}

fn graph(tree: &Tree, output: &mut Output) -> Result<Graph, TooLarge> {
    let relatives = Relatives::new(tree);
    let subjects = subjects(tree, |clause, _| relatives.gap(clause)?.subject_of(clause));
    let mut builder = Builder {
        arcs: Vec::with_capacity(tree.len() * 5 / 4),
        relatives,
        markers: Markers::new(tree),
        pending: Vec::new(),
        output,
    };
    for node in tree.nodes() {
        builder.add_basic(node)?;
        if let Some(subject) = subjects[node.id].filter(|subject| subject.node.head() != Some(node)) {
            builder.add_subject(node, subject)?;
        }
        if node.has(Relation::Conj) {
            builder.share_dependents(node)?;
        }
        if let Some(gap) = builder.relatives.gap(node) {
            builder.fill_gap(gap)?;
        }
    }
    let mut arcs = builder.arcs;
    arcs.sort();
    arcs.dedup();
    Ok(Graph(arcs))
}

struct Builder<'t, 'o, 's> {
    arcs: Vec<EnhancedArc>,
    relatives: Relatives<'t>,
    markers: Markers<'t>,
    pending: Vec<Node<'t>>,
    output: &'o mut Output<'s>,
}

impl<'t> Builder<'t, '_, '_> {
    fn push(&mut self, head: usize, dependent: Node, deprel: Text) -> Result<(), TooLarge> {
        self.output.charge(ARC_BYTES + deprel.len().saturating_sub(size_of::<Text>()))?;
        if head != dependent.id {
            self.arcs.push(EnhancedArc { dependent: dependent.id, head, deprel });
        }
        Ok(())
    }

    /// An arc to `dependent` and to each of its conjuncts. A relative pronoun gives way to its antecedent.
    fn attach(
        &mut self,
        head: Node,
        dependent: Node<'t>,
        relation: Relation,
        deprel: &str,
    ) -> Result<(), TooLarge> {
        // A noun is the subject of its relative clause without the conjuncts that follow that clause.
        let end = if dependent.subtree().contains(head.id) { head.id } else { usize::MAX };
        let mut next = Some(dependent);
        while let Some(node) = next {
            let label = self.markers.label(deprel, relation, node);
            match self.relatives.antecedent(node) {
                Some(noun) if !node.has(Relation::Cop) => {
                    self.push(head.id, noun, in_place_of(node, noun, label))?
                }
                _ => self.push(head.id, node, label)?,
            }
            if node.has(Relation::Conj) && passes_to_conjuncts(relation) {
                self.pending.extend(node.all(Relation::Conj).take_while(|conjunct| conjunct.id < end));
            }
            next = self.pending.pop();
        }
        Ok(())
    }

    fn add_basic(&mut self, node: Node<'t>) -> Result<(), TooLarge> {
        let Some(head) = node.head() else { return self.push(0, node, "root".into()) };
        if let Some(noun) = self.relatives.antecedent(node) {
            self.push(noun.id, node, "ref".into())?;
        }
        self.attach(head, node, node.relation(), node.deprel())
    }

    fn add_subject(&mut self, predicate: Node, subject: Subject<'t>) -> Result<(), TooLarge> {
        let mut deprel =
            Text::from(if subject.node.relation() == Relation::Csubj { "csubj" } else { "nsubj" });
        if subject.controlled {
            deprel.push_str(":xsubj");
        } else if is_passive(predicate) {
            deprel.push_str(":pass");
        }
        self.attach(predicate, subject.node, Relation::Nsubj, &deprel)
    }

    fn share_dependents(&mut self, first: Node<'t>) -> Result<(), TooLarge> {
        let last = first.last(Relation::Conj).unwrap_or(first);
        for dependent in first.dependents().filter(|dependent| dependent.id > last.id) {
            if matches!(dependent.relation(), Relation::Obj | Relation::Ccomp | Relation::Xcomp) {
                for conjunct in first.all(Relation::Conj) {
                    self.attach(conjunct, dependent, dependent.relation(), dependent.deprel())?;
                }
            }
        }
        Ok(())
    }

    fn fill_gap(&mut self, gap: Gap) -> Result<(), TooLarge> {
        let deprel = match gap.relation {
            Relation::Nsubj if is_passive(gap.predicate) => "nsubj:pass",
            Relation::Nsubj => "nsubj",
            Relation::Obj => "obj",
            Relation::Advmod => "advmod",
            _ => "obl",
        };
        self.push(gap.predicate.id, gap.noun, deprel.into())
    }
}

fn passes_to_conjuncts(relation: Relation) -> bool {
    use Relation::*;
    !matches!(relation, Conj | Parataxis | Punct | Goeswith | Fixed | Reparandum)
}

/// A noun that stands in for "where" or "whose" is no adverb or determiner, and a clause no nominal subject.
fn in_place_of(pronoun: Node, antecedent: Node, label: Text) -> Text {
    match pronoun.relation() {
        Relation::Advmod => "obl".into(),
        Relation::Det => "nmod".into(),
        Relation::Nsubj if antecedent.is_verb() => label.replacen("nsubj", "csubj", 1).into(),
        _ => label,
    }
}
