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
    /// The words, by head and then by position.
    by_position: Vec<usize>,
    /// The words, by head, relation and position.
    by_relation: Vec<usize>,
    breadth_first: Vec<usize>,
    partners: OnceCell<Vec<usize>>,
}

struct Entry<'a> {
    head: usize,
    relation: Relation,
    subtype: &'a str,
    upos: Upos,
    features: OnceCell<Features>,
    /// Where its dependents start in `by_position` and `by_relation`.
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
        let heads = sentence.tree()?;
        let words = (1..).zip(&sentence.words).zip(&heads).map(|((id, word), &head)| {
            Entry::new(id, head, word.deprel.as_deref().unwrap_or(""), word.upos.as_deref().unwrap_or(""))
        });
        let mut entries: Vec<_> = std::iter::once(Entry::new(0, 0, "", "")).chain(words).collect();
        for (id, &head) in (1..).zip(&heads) {
            entries[head].degree += 1;
            entries[head].relations_below |= entries[id].relation.bit();
        }
        // A counting sort, filled from the back.
        let mut end = 0;
        for entry in &mut entries {
            end += entry.degree;
            entry.start = end;
        }
        let mut by_position = vec![0; heads.len()];
        for (index, &head) in heads.iter().enumerate().rev() {
            entries[head].start -= 1;
            by_position[entries[head].start] = index + 1;
        }

        let mut by_relation = by_position.clone();
        let mut breadth_first = Vec::with_capacity(heads.len());
        breadth_first.push(by_position[0]);
        for next in 0..heads.len() {
            let Entry { start, degree, .. } = entries[breadth_first[next]];
            breadth_first.extend(by_position[start..start + degree].iter().copied());
            by_relation[start..start + degree].sort_by_key(|&id| entries[id].relation);
        }
        let lexicon = Lexicon::of(language);
        let mut tree = Self {
            lexicon,
            sentence,
            entries,
            by_position,
            by_relation,
            breadth_first,
            partners: OnceCell::new(),
        };
        tree.find_subtrees();
        Ok(tree)
    }

    pub fn len(&self) -> usize {
        self.breadth_first.len()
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
        self.breadth_first.iter().map(|&id| self.node(id))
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
        self.tree.by_position[self.entry().start..][..self.degree()].iter().map(|&id| self.tree.node(id))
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
        let sorted = &tree.by_relation[self.entry().start..][..degree];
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
