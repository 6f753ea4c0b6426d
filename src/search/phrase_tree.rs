//! A sentence's phrase tree as Tregex sees it: `ROOT`, the phrases, the tags and the words, numbered in pre-order.
//!
//! Building it is most of a search's work, so each node's number is computed, and no loop follows the tree's shape.

use std::cell::OnceCell;
use std::hint::{black_box, select_unpredictable};
use std::iter::successors;

use super::value::signature;
use super::{Node, NodeKind};
use crate::doc::{Constituent, Sentence};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub fn opposite(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }
}

#[derive(Clone, Copy, Default)]
struct Entry {
    /// The first node after its descendants.
    end: u32,
    /// The id of its first word.
    first: u32,
    signature: u8,
}

/// The root is no node's child or sibling, so 0 means none. It is its own parent.
#[derive(Clone, Copy, Default)]
struct Links {
    parent: u32,
    left_sibling: u32,
    last_child: u32,
}

pub struct PhraseTree<'a> {
    sentence: &'a Sentence,
    phrases: &'a [Constituent],
    entries: Vec<Entry>,
    /// These three are built when a pattern first needs them.
    links: OnceCell<Vec<Links>>,
    head_children: OnceCell<Vec<OnceCell<u32>>>,
    escaped_words: OnceCell<Vec<String>>,
}

/// Before a node come the root, some phrases, and a tag and a leaf for each earlier word.
fn number(phrases_before: usize, first_word: usize) -> usize {
    phrases_before + 2 * first_word - 1
}

fn is_bracket(byte: u8) -> bool {
    matches!(byte, b'(' | b')')
}

/// A word as a bracketed tree writes it.
fn escaped(form: &str) -> String {
    form.replace('(', "-LRB-").replace(')', "-RRB-")
}

impl<'a> PhraseTree<'a> {
    pub fn new(sentence: &'a Sentence) -> Self {
        let phrases = sentence.constituents.as_deref().unwrap_or_default();
        let entry =
            |end: usize, first: usize, signature| Entry { end: end as u32, first: first as u32, signature };
        let size = number(phrases.len(), sentence.words.len() + 1);
        let mut entries = vec![entry(size, 1, signature("ROOT")); size];
        // In loops this short the waits for memory overlap, which they do not in those below.
        let labels = phrases.iter().map(|phrase| phrase.label.len() + phrase.first);
        let forms = sentence
            .words
            .iter()
            .map(|word| usize::from(signature(&word.form)) + usize::from(word.xpos.is_some()));
        black_box(labels.sum::<usize>() + forms.sum::<usize>());
        // How many phrases start at each word or before it.
        let mut opened = vec![0; sentence.words.len() + 1];
        (1..).zip(phrases).for_each(|(count, phrase)| opened[phrase.first] = count);
        for (id, word) in (1..).zip(&sentence.words) {
            opened[id] = opened[id].max(opened[id - 1]);
            let tag = number(opened[id], id);
            let form = word.form.as_bytes();
            let leaf = match form
                .first()
                .is_some_and(|&first| is_bracket(first) | is_bracket(form[usize::from(form.len() > 1)]))
            {
                true => signature(&escaped(&word.form)),
                false => signature(&word.form),
            };
            entries[tag] = entry(tag + 2, id, signature(word.tree_tag()));
            entries[tag + 1] = entry(tag + 2, id, leaf);
        }
        for (index, phrase) in phrases.iter().enumerate() {
            let end = number(opened[phrase.last], phrase.last + 1);
            entries[number(index, phrase.first)] = entry(end, phrase.first, signature(&phrase.label));
        }
        Self {
            sentence,
            phrases,
            entries,
            links: OnceCell::new(),
            head_children: OnceCell::new(),
            escaped_words: OnceCell::new(),
        }
    }

    #[inline]
    fn links(&self, node: usize) -> Links {
        self.links.get_or_init(|| {
            // The last entry takes the writes that do not apply.
            let spare = self.len();
            let mut links = vec![Links::default(); spare + 1];
            for node in 1..spare {
                let parent = links[node].parent;
                let end = self.end(node);
                links[parent as usize].last_child = node as u32;
                links[select_unpredictable(end > node + 1, node + 1, spare)].parent = node as u32;
                let sibling = &mut links[select_unpredictable(end < self.end(parent as usize), end, spare)];
                sibling.parent = parent;
                sibling.left_sibling = node as u32;
            }
            links
        })[node]
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn end(&self, node: usize) -> usize {
        self.entries[node].end as usize
    }

    pub fn is_leaf(&self, node: usize) -> bool {
        self.end(node) == node + 1
    }

    #[inline]
    fn kind(&self, node: usize) -> NodeKind {
        match self.end(node) - node {
            _ if node == 0 => NodeKind::Root,
            1 => NodeKind::Leaf,
            2 => NodeKind::Tag,
            _ => NodeKind::Phrase(node - number(0, self.entries[node].first as usize)),
        }
    }

    pub fn node(&self, node: usize) -> Node {
        let [first, last] = [node, self.end(node) - 1].map(|node| self.entries[node].first as usize);
        Node { kind: self.kind(node), first, last }
    }

    #[inline(always)]
    pub fn label_signature(&self, node: usize) -> u8 {
        self.entries[node].signature
    }

    #[inline]
    pub fn label(&self, node: usize) -> &str {
        let words = &self.sentence.words;
        let word = self.entries[node].first as usize - 1;
        match self.kind(node) {
            NodeKind::Root => "ROOT",
            NodeKind::Phrase(index) => &self.phrases[index].label,
            NodeKind::Tag => words[word].tree_tag(),
            _ if !words[word].form.bytes().any(is_bracket) => &words[word].form,
            _ => &self.escaped_words.get_or_init(|| words.iter().map(|word| escaped(&word.form)).collect())
                [word],
        }
    }

    pub fn parent(&self, node: usize) -> Option<usize> {
        (node != 0).then(|| self.links(node).parent as usize)
    }

    pub fn sibling(&self, node: usize, side: Side) -> Option<usize> {
        let links = self.links(node);
        match side {
            Side::Left => Some(links.left_sibling as usize).filter(|&sibling| sibling != 0),
            Side::Right => Some(self.end(node)).filter(|&next| next < self.end(links.parent as usize)),
        }
    }

    pub fn outer_child(&self, node: usize, side: Side) -> Option<usize> {
        (!self.is_leaf(node))
            .then(|| if side == Side::Left { node + 1 } else { self.links(node).last_child as usize })
    }

    /// Starting on that side.
    #[inline]
    pub fn children(&self, node: usize, from: Side) -> impl Iterator<Item = usize> {
        let end = self.end(node);
        successors(self.outer_child(node, from), move |&child| match from {
            Side::Left => Some(self.end(child)).filter(|&next| next < end),
            Side::Right => self.sibling(child, Side::Left),
        })
    }

    /// `find` is called once for each node.
    pub fn head_child(&self, node: usize, find: impl FnOnce() -> usize) -> usize {
        let known = self.head_children.get_or_init(|| vec![OnceCell::new(); self.len()]);
        *known[node].get_or_init(|| find() as u32) as usize
    }
}
