//! A tree of any shape: words may stand beside phrases, and a node may be empty, as a grammar allows.

use super::{Constituent, Sentence, Text, Word, link_parents};

#[derive(Clone, Debug, PartialEq)]
pub enum Child {
    Word(Text),
    /// An index into the tree's nodes.
    Node(usize),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub label: Text,
    pub children: Vec<Child>,
}

/// Each node comes after its children, so the root is last and no walk needs recursion.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tree {
    pub nodes: Vec<Node>,
}

pub enum Step<'a> {
    Open(&'a Node),
    Word(&'a Text),
    Close(&'a Node),
}

impl Node {
    /// Its word, if it is a tag.
    pub fn word(&self) -> Option<&Text> {
        if let [Child::Word(word)] = &self.children[..] { Some(word) } else { None }
    }

    pub fn child_nodes(&self) -> impl Iterator<Item = usize> + Clone {
        self.children
            .iter()
            .filter_map(|child| if let &Child::Node(child) = child { Some(child) } else { None })
    }

    /// Whether it is the kind of top node that treebanks wrap their trees in.
    pub fn is_wrapper(&self) -> bool {
        ["", "ROOT", "TOP"].iter().any(|label| label.eq_ignore_ascii_case(&self.label))
            && self.word().is_none()
    }
}

impl Tree {
    /// In reading order.
    pub fn walk<'a>(&'a self, mut visit: impl FnMut(Step<'a>)) {
        let mut open = Vec::new();
        let mut next = self.nodes.last();
        loop {
            if let Some(node) = next.take() {
                visit(Step::Open(node));
                open.push((node, node.children.iter()));
            }
            let Some((node, children)) = open.last_mut() else { return };
            match children.next() {
                Some(Child::Word(word)) => visit(Step::Word(word)),
                Some(&Child::Node(child)) => next = Some(&self.nodes[child]),
                None => {
                    visit(Step::Close(node));
                    open.pop();
                }
            }
        }
    }

    /// Tags go to their words. Empty nodes and the wrapper are no constituents.
    pub fn to_sentence(&self) -> Sentence {
        let mut words = Vec::new();
        let mut phrases = Vec::new();
        let mut open = Vec::new();
        let mut tag = None;
        self.walk(|step| match step {
            Step::Open(node) if node.word().is_some() => tag = Some(node.label.clone()),
            Step::Open(node) if phrases.is_empty() && node.is_wrapper() => {}
            Step::Open(node) => {
                open.push(phrases.len());
                phrases.push(Constituent {
                    label: node.label.clone(),
                    first: words.len() + 1,
                    ..Constituent::default()
                });
            }
            Step::Word(word) => words.push(Word { xpos: tag.take(), ..Word::new(word.clone()) }),
            Step::Close(node) if node.word().is_some() => {}
            Step::Close(_) => open.pop().into_iter().for_each(|index| phrases[index].last = words.len()),
        });
        phrases.retain(|phrase| phrase.first <= phrase.last);
        link_parents(&mut phrases);
        Sentence { constituents: Some(phrases), ..Sentence::from_words(words) }
    }
}

#[derive(Default)]
pub struct TreeBuilder {
    tree: Tree,
    /// The nodes that have been opened and not closed, outermost first.
    pub open: Vec<Node>,
}

impl TreeBuilder {
    pub fn open(&mut self, label: &str) {
        self.open.push(Node { label: label.into(), children: Vec::new() });
    }

    pub fn word(&mut self, word: &str) {
        self.open.last_mut().into_iter().for_each(|node| node.children.push(Child::Word(word.into())));
    }

    /// Gives the tree once its root is closed.
    pub fn close(&mut self) -> Option<Tree> {
        self.tree.nodes.extend(self.open.pop());
        match self.open.last_mut() {
            Some(parent) => parent.children.push(Child::Node(self.tree.nodes.len() - 1)),
            None => return Some(std::mem::take(&mut self.tree)),
        }
        None
    }
}

impl Sentence {
    /// Its phrases and tags under `ROOT`.
    pub(crate) fn to_tree(&self) -> Tree {
        let mut builder = TreeBuilder::default();
        let mut phrases = self.constituents.iter().flatten().peekable();
        let mut open_until = Vec::new();
        builder.open("ROOT");
        for (id, word) in (1..).zip(&self.words) {
            while let Some(phrase) = phrases.next_if(|phrase| phrase.first == id) {
                builder.open(&phrase.label);
                open_until.push(phrase.last);
            }
            builder.open(word.tree_tag());
            builder.word(&word.form);
            builder.close();
            while open_until.pop_if(|last| *last == id).is_some() {
                builder.close();
            }
        }
        builder.close().unwrap_or_default()
    }
}
