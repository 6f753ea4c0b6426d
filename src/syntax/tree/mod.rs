//! A sentence's dependency tree, indexed so that no question about a word walks its dependents.

mod labels;
mod phrases;

use std::cell::OnceCell;

pub use labels::{Features, Relation, Upos, VerbForm};
pub use phrases::Words;

use super::lexicon::Lexicon;
use crate::doc::{Sentence, TreeFault, Word};

pub struct Tree<'a> {
    pub lexicon: &'static Lexicon,
    sentence: &'a Sentence,
    /// By word id. Entry 0 stands above the root.
    entries: Vec<Entry<'a>>,
    /// The words three times over: by head and position; by head, relation and position; and breadth first.
    orders: Vec<usize>,
    relations: u64,
    partners: OnceCell<Vec<usize>>,
}

struct Entry<'a> {
    head: usize,
    relation: Relation,
    subtype: &'a str,
    upos: Upos,
    features: OnceCell<Features>,
    /// Where its dependents start in the first two `orders`.
    start: usize,
    degree: usize,
    /// A bit for the relation of each dependent.
    relations_below: u64,
    subtree: Words,
}

impl<'a> Entry<'a> {
    fn new(id: usize, head: usize, deprel: &'a str, upos: &str) -> Self {
        let (relation, subtype) = deprel.split_at(deprel.bytes().take_while(|&byte| byte != b':').count());
        Self {
            head,
            relation: if head == 0 { Relation::Root } else { Relation::parse(relation) },
            subtype: subtype.get(1..).unwrap_or(""),
            upos: Upos::parse(upos),
            features: OnceCell::new(),
            start: 0,
            degree: 0,
            relations_below: 0,
            subtree: Words::only(id),
        }
    }
}

impl<'a> Tree<'a> {
    pub fn new(sentence: &'a Sentence, language: &str) -> Result<Self, TreeFault> {
        Self::index(sentence, language).ok_or_else(|| sentence.tree().err().unwrap_or(TreeFault::Cycle))
    }

    /// `None` if the heads make no tree.
    fn index(sentence: &'a Sentence, language: &str) -> Option<Self> {
        let words = sentence.words.len();
        let mut entries = Vec::with_capacity(words + 1);
        entries.push(Entry::new(0, 0, "", ""));
        for (id, word) in (1..).zip(&sentence.words) {
            let [deprel, upos] = [&word.deprel, &word.upos].map(|label| label.as_deref().unwrap_or(""));
            entries.push(Entry::new(id, word.head.filter(|&head| head <= words)?, deprel, upos));
        }
        let mut relations = 0;
        for id in 1..=words {
            let Entry { head, relation, .. } = entries[id];
            entries[head].degree += 1;
            entries[head].relations_below |= relation.bit();
            relations |= relation.bit();
        }
        if entries[0].degree != 1 {
            return None;
        }
        // A counting sort, filled from the back.
        let mut end = 0;
        for entry in &mut entries {
            end += entry.degree;
            entry.start = end;
        }
        let mut orders = Vec::with_capacity(3 * words);
        orders.resize(words, 0);
        for id in (1..=words).rev() {
            let head = entries[id].head;
            entries[head].start -= 1;
            orders[entries[head].start] = id;
        }

        orders.extend_from_within(..);
        orders.push(orders[0]);
        for next in 2 * words..3 * words {
            // The words of a cycle are never reached.
            let Entry { start, degree, .. } = entries[*orders.get(next)?];
            if degree > 0 {
                orders.extend_from_within(start..start + degree);
                orders[words + start..][..degree].sort_by_key(|&id| entries[id].relation);
            }
        }
        let lexicon = Lexicon::of(language);
        let mut tree = Self { lexicon, sentence, entries, orders, relations, partners: OnceCell::new() };
        tree.find_subtrees();
        Some(tree)
    }

    fn breadth_first(&self) -> &[usize] {
        &self.orders[2 * self.len()..]
    }

    /// Whether any word has this relation.
    pub fn has(&self, relation: Relation) -> bool {
        self.relations & relation.bit() != 0
    }

    pub fn len(&self) -> usize {
        self.sentence.words.len()
    }

    pub fn node(&self, id: usize) -> Node<'_> {
        Node { tree: self, id }
    }

    /// From left to right.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        (1..self.entries.len()).map(|id| self.node(id))
    }

    /// Each word comes after its head, and after its head's earlier dependents.
    pub fn top_down(&self) -> impl DoubleEndedIterator<Item = Node<'_>> {
        self.breadth_first().iter().map(|&id| self.node(id))
    }

    /// A value for each word id.
    pub fn table<T: Clone>(&self, value: T) -> Vec<T> {
        vec![value; self.entries.len()]
    }
}

/// A word in its tree.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    pub tree: &'t Tree<'t>,
    pub id: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'t> Node<'t> {
    fn entry(self) -> &'t Entry<'t> {
        &self.tree.entries[self.id]
    }

    fn word(self) -> &'t Word {
        &self.tree.sentence.words[self.id - 1]
    }

    pub fn form(self) -> &'t str {
        &self.word().form
    }

    /// The form, where there is no lemma.
    pub fn lemma(self) -> &'t str {
        self.word().lemma.as_deref().unwrap_or(self.form())
    }

    pub fn lemma_in(self, lemmas: &[&str]) -> bool {
        let mut own = self.lemma();
        if self.tree.lexicon.language == "ko" {
            // A Korean lemma lists the word's morphemes.
            own = own.split('+').next().unwrap_or(own);
        }
        lemmas.iter().any(|lemma| lemma.eq_ignore_ascii_case(own))
    }

    pub fn upos(self) -> Upos {
        self.entry().upos
    }

    pub fn features(self) -> &'t Features {
        self.entry().features.get_or_init(|| Features::parse(self.word().feats.as_deref().unwrap_or("")))
    }

    /// With its subtype.
    pub fn deprel(self) -> &'t str {
        self.word().deprel.as_deref().unwrap_or("dep")
    }

    pub fn relation(self) -> Relation {
        self.entry().relation
    }

    pub fn subtype(self) -> &'t str {
        self.entry().subtype
    }

    pub fn head(self) -> Option<Self> {
        Some(self.tree.node(self.entry().head)).filter(|head| head.id > 0)
    }

    /// Its head, if it is a later conjunct.
    pub fn first_conjunct(self) -> Option<Self> {
        self.head().filter(|_| self.relation() == Relation::Conj)
    }

    pub fn degree(self) -> usize {
        self.entry().degree
    }

    /// From left to right.
    pub fn dependents(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        self.tree.orders[self.entry().start..][..self.degree()].iter().map(|&id| self.tree.node(id))
    }

    pub fn has(self, relation: Relation) -> bool {
        self.entry().relations_below & relation.bit() != 0
    }

    /// The dependents with this relation, from left to right.
    pub fn all(self, relation: Relation) -> impl DoubleEndedIterator<Item = Self> + Clone {
        self.all_after(relation, 0)
    }

    pub fn all_after(self, relation: Relation, word: usize) -> impl DoubleEndedIterator<Item = Self> + Clone {
        let tree = self.tree;
        let degree = if self.has(relation) { self.degree() } else { 0 };
        let sorted = &tree.orders[tree.len() + self.entry().start..][..degree];
        let start = sorted.partition_point(|&id| (tree.entries[id].relation, id) <= (relation, word));
        let end = sorted.partition_point(|&id| tree.entries[id].relation <= relation);
        sorted[start..end].iter().map(|&id| tree.node(id))
    }

    pub fn first(self, relation: Relation) -> Option<Self> {
        self.has(relation).then(|| self.all(relation).next())?
    }

    pub fn last(self, relation: Relation) -> Option<Self> {
        self.has(relation).then(|| self.all(relation).next_back())?
    }

    pub fn is_nominal(self) -> bool {
        matches!(self.upos(), Upos::Noun | Upos::Propn | Upos::Pron)
    }

    pub fn is_verb(self) -> bool {
        matches!(self.upos(), Upos::Verb | Upos::Aux)
    }
}
