//! The words of an argument, and of each of its conjuncts.

use super::Argument;
use super::negation::is_negator;
use crate::doc::Text;
use crate::syntax::rules::{Output, TooLarge};
use crate::syntax::tree::{Node, Relation, Upos, Words};

/// The word that fills a role.
#[derive(Clone, Copy)]
pub struct Filler<'t> {
    pub node: Node<'t>,
    pub kind: Kind,
    /// The first word of its adposition.
    pub marker: Option<Node<'t>>,
}

/// Which of a word's dependents belong to the argument.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// All but its adpositions.
    Nominal,
    /// A noun inside its own relative clause: those nearer than that clause, whose head has this id.
    Antecedent(usize),
    /// What follows a copula, without the rest of the clause that it heads.
    Predicative,
    Clausal,
    /// The clause after the copula that has this id.
    Inner(usize),
}

pub struct Phrase<'t> {
    head: Node<'t>,
    words: Words,
    marker: Option<Node<'t>>,
    conjunction: Option<Node<'t>>,
}

impl<'t> Filler<'t> {
    pub fn new(node: Node<'t>, kind: Kind) -> Self {
        Self { node, kind, marker: node.first(Relation::Case) }
    }

    fn belongs(self, dependent: Node) -> bool {
        use Relation::*;
        let relation = dependent.relation();
        let heads_clause = self.node.has(Cop) || self.node.has(Nsubj);
        match (self.kind, relation) {
            (_, Cc) => dependent.subtype() == "preconj" && self.kind != Kind::Predicative,
            (Kind::Clausal, _) => true,
            (Kind::Inner(copula), _) => {
                dependent.id > copula
                    && !(dependent.id == copula + 1 && is_negator(dependent) && relation == Advmod)
            }
            (Kind::Nominal, _) => relation != Case,
            (Kind::Antecedent(clause), _) if dependent.subtree().contains(clause) => false,
            (Kind::Antecedent(_), Case) | (Kind::Predicative, Conj) => false,
            (Kind::Antecedent(_), _) if self.node.is_verb() => true,
            (Kind::Antecedent(clause), Conj) => !heads_clause && clause > self.node.id,
            (_, Advmod) => !self.node.is_nominal() && !is_negator(dependent),
            _ => matches!(
                relation,
                Acl | Amod
                    | Appos
                    | Case
                    | Ccomp
                    | Clf
                    | Compound
                    | Det
                    | Fixed
                    | Flat
                    | Goeswith
                    | Nmod
                    | Nummod
                    | Xcomp
            ),
        }
    }

    pub fn whole(self) -> Phrase<'t> {
        let words = self.node.phrase(|dependent| self.belongs(dependent));
        Phrase { head: self.node, words, marker: self.marker, conjunction: None }
    }

    /// The argument, or with `divide` each conjunct that can stand alone.
    pub fn add_phrases(
        self,
        divide: bool,
        phrases: &mut Vec<Phrase<'t>>,
        output: &mut Output,
    ) -> Result<(), TooLarge> {
        // A shared argument is walked again for each predicate.
        let subtree = self.node.subtree();
        output.charge(self.node.degree() + subtree.last - subtree.first)?;
        let whole = self.whole();
        let conjuncts = self.node.all(Relation::Conj).filter(|conjunct| whole.words.contains(conjunct.id));
        let conjunction = conjuncts.clone().next_back().and_then(|last| last.last(Relation::Cc));
        if !divide || conjunction.is_none_or(|conjunction| !self.divides(&whole, conjunction)) {
            phrases.push(whole);
            return Ok(());
        }
        let alone = |dependent: Node| !matches!(dependent.relation(), Relation::Conj | Relation::Cc);
        let words = self.node.phrase(|dependent| alone(dependent) && self.belongs(dependent));
        phrases.push(Phrase { words, conjunction, ..whole });
        phrases.extend(conjuncts.map(|conjunct| {
            let phrase = Self::new(conjunct, Kind::Nominal).whole();
            Phrase { marker: phrase.marker.or(self.marker), conjunction, ..phrase }
        }));
        Ok(())
    }

    /// Not "Smith & Sons", "between Oslo and Bergen", or "the sale and delivery of the boat".
    fn divides(self, whole: &Phrase, conjunction: Node) -> bool {
        let is_inside =
            |dependent: &Node| whole.words.contains(dependent.id) && dependent.relation() != Relation::Punct;
        let stands_alone = |node: Node| node.is_nominal() || node.upos() == Upos::Num;
        self.kind != Kind::Clausal
            && conjunction.form() != "&"
            && !self.marker.is_some_and(|marker| marker.lemma_in(self.node.tree.lexicon.between))
            && self.node.dependents().rfind(is_inside).is_some_and(|last| last.relation() == Relation::Conj)
            && stands_alone(self.node)
            && self.node.all(Relation::Conj).filter(is_inside).all(stands_alone)
    }
}

impl Phrase<'_> {
    pub fn write(&self, with_marker: bool, output: &mut Output) -> Result<Argument, TooLarge> {
        let marker = self.marker.filter(|_| with_marker).map(marker_text);
        let conjunction = self.conjunction.map(|word| lower_case(word, word.subtree()));
        let own_bytes = size_of::<Argument>() - size_of::<crate::doc::WordSpan>();
        output.charge(own_bytes + marker.iter().chain(&conjunction).map(Text::len).sum::<usize>())?;
        Ok(Argument { span: output.span(self.words, self.head)?, marker, conjunction })
    }
}

/// With the rest of a fixed expression, and a second adposition, as in "because of" and "from behind".
fn marker_text(marker: Node) -> Text {
    let mut words = marker.phrase(|dependent| dependent.relation() == Relation::Fixed);
    let is_next = |second: &Node| second.id == words.last + 1;
    if let Some(second) = marker.head().and_then(|noun| noun.all(Relation::Case).nth(1)).filter(is_next) {
        words.last = second.subtree().last;
    }
    lower_case(marker, words)
}

fn lower_case(word: Node, words: Words) -> Text {
    let mut text = Text::default();
    for id in words.first..=words.last {
        let form = word.tree.node(id).form();
        let is_spaced = |character: Option<char>| {
            character.is_some_and(|letter| letter.is_lowercase() || letter.is_uppercase())
        };
        text.extend((is_spaced(text.chars().next_back()) && is_spaced(form.chars().next())).then_some(' '));
        text.extend(form.chars().flat_map(char::to_lowercase));
    }
    text
}
