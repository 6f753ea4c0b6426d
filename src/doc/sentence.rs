//! Documents, sentences and words.

use std::ops::Range;

use super::{Constituent, Constraint, Derived, Inference, Tree, TreeFault, check_tree};

/// A string that stays off the heap while it is short, as words and labels are.
pub type Text = compact_str::CompactString;

/// Byte offsets into a sentence's text.
pub type Span = Range<usize>;

/// A sentence with its layers. One that was not computed is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sentence {
    /// Its slice of the document.
    pub text: String,
    /// Where `text` starts in its document, in the unit that the caller chose.
    pub start: usize,
    /// The number of its paragraph in the document, from 0.
    pub paragraph: usize,
    /// What its markup calls that paragraph.
    pub block: Option<Block>,
    /// Whether `text` has more than its tokens and white space, or a token differs from its slice of it.
    pub(crate) has_markup: bool,
    /// CoNLL-U comment lines, each with its `#`.
    pub comments: Vec<String>,
    /// Word `i` has the id `i + 1`.
    pub words: Vec<Word>,
    /// The written tokens that stand for several words.
    pub multiword_tokens: Vec<MultiwordToken>,
    pub(crate) empty_nodes: Vec<EmptyNode>,
    /// The phrases below the root, in pre-order. Tags belong to the words.
    pub constituents: Option<Vec<Constituent>>,
    /// A given tree as it was written, with what `constituents` cannot hold: empty nodes, and words without tags.
    pub(crate) written_tree: Option<Box<Tree>>,
    /// They do not overlap.
    pub entities: Option<Vec<Entity>>,
    /// The enhanced graph, by dependent and then by head.
    pub enhanced: Option<Vec<EnhancedArc>>,
    /// Noun chunks, clauses and the like.
    pub(crate) derived: Derived,
    pub(crate) constraints: Vec<Constraint>,
    pub(crate) inference: Option<Box<Inference>>,
    /// Why it has words but no analysis.
    pub error: Option<SentenceError>,
}

/// A syntactic word.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Word {
    /// The word as it was analysed.
    pub form: Text,
    /// Its bytes in the sentence's text.
    pub span: Span,
    /// Its dictionary form.
    pub lemma: Option<Text>,
    /// The universal part of speech.
    pub upos: Option<Text>,
    /// The language's own tag: for English, the Penn Treebank's.
    pub xpos: Option<Text>,
    /// As in CoNLL-U: `Number=Sing|Person=3`.
    pub feats: Option<Text>,
    /// A word id, from 1, or 0 for the root.
    pub head: Option<usize>,
    /// Its relation to its head.
    pub deprel: Option<Text>,
    /// The DEPS column of the CoNLL-U that it was read from.
    pub deps: Option<Text>,
    /// The MISC column of CoNLL-U.
    pub misc: Option<Text>,
    /// With `confidence`: the probability that its tag is right.
    pub upos_prob: Option<f32>,
    /// Likewise for its head.
    pub head_prob: Option<f32>,
    /// Likewise for its relation.
    pub deprel_prob: Option<f32>,
}

/// One written token that stands for the words `first..=last`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MultiwordToken {
    /// The id of its first word.
    pub first: usize,
    /// The id of its last word.
    pub last: usize,
    /// As it was written.
    pub form: Text,
    /// Its bytes in the sentence's text.
    pub span: Span,
    /// The FEATS column of CoNLL-U.
    pub feats: Option<Text>,
    /// The MISC column of CoNLL-U.
    pub misc: Option<Text>,
}

/// A name that spans the words `first..=last`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entity {
    /// Such as `PER`, `LOC` or `ORG`.
    pub label: Text,
    /// The id of its first word.
    pub first: usize,
    /// The id of its last word.
    pub last: usize,
    /// With `confidence`: the probability of exactly these words with this label.
    pub prob: Option<f32>,
    /// That of the caller's term that it is.
    pub id: Option<Text>,
}

/// An arc of the enhanced graph, between word ids. Head 0 is the root.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct EnhancedArc {
    /// A word's id.
    pub dependent: usize,
    /// A word's id, or 0.
    pub head: usize,
    /// With its subtype, as in `obl:in`.
    pub deprel: Text,
}

/// The part that a paragraph plays in Markdown or HTML.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Block {
    /// Running text.
    Paragraph,
    /// A heading.
    Heading,
    /// An item of a list.
    Item,
    /// A cell of a table.
    Cell,
    /// A block quotation.
    Quote,
}

/// A node of the enhanced graph. It is carried along, never analysed.
#[derive(Clone, Debug, PartialEq)]
pub struct EmptyNode {
    /// The id of the word that it follows.
    pub after: usize,
    /// Its CoNLL-U line.
    pub line: String,
}

/// Why one sentence has words but no analysis.
#[derive(Clone, Debug, PartialEq)]
pub struct SentenceError {
    /// A stable name for the kind of error, such as `sentence_too_long`.
    pub code: &'static str,
    /// The cause, and how to mend it.
    pub detail: String,
}

impl From<TreeFault> for SentenceError {
    fn from(fault: TreeFault) -> Self {
        Self { code: "invalid_tree", detail: fault.to_string() }
    }
}

impl Word {
    pub(crate) fn new(form: impl Into<Text>) -> Self {
        Self { form: form.into(), ..Self::default() }
    }

    /// The tag that stands above the word in a phrase tree.
    pub(crate) fn tree_tag(&self) -> &str {
        self.xpos.as_deref().or(self.upos.as_deref()).unwrap_or("X")
    }
}

impl Sentence {
    pub(crate) fn from_words(words: Vec<Word>) -> Self {
        let mut sentence = Self { words, ..Self::default() };
        sentence.rebuild_text();
        sentence
    }

    /// About how many bytes of memory it holds, as it was read from a file.
    pub(crate) fn memory(&self) -> usize {
        let lines = self.comments.iter().chain(self.empty_nodes.iter().map(|node| &node.line));
        let columns = self.words.iter().flat_map(|word| [&word.lemma, &word.feats, &word.deps, &word.misc]);
        size_of::<Self>()
            + 2 * self.text.len()
            + lines.map(|line| 2 * size_of::<String>() + line.len()).sum::<usize>()
            + columns.flatten().filter(|text| text.is_heap_allocated()).map(Text::len).sum::<usize>()
            + self.words.capacity() * size_of::<Word>()
            + self.multiword_tokens.capacity() * size_of::<MultiwordToken>()
            + self.constituents.as_ref().map_or(0, Vec::capacity) * size_of::<Constituent>()
            + self.entities.as_ref().map_or(0, Vec::capacity) * size_of::<Entity>()
            + self.written_tree.as_ref().map_or(0, |tree| tree.nodes.capacity())
                * 3
                * size_of::<Constituent>()
    }

    /// The n-best trees, if `k` was given.
    pub fn alternatives(&self) -> Option<&super::Alternatives> {
        self.inference.as_ref()?.alternatives.as_ref()
    }

    pub(crate) fn inference_mut(&mut self) -> &mut Inference {
        self.inference.get_or_insert_default()
    }

    pub(crate) fn latent(&self) -> Option<&[f32]> {
        self.inference.as_ref()?.latent.as_deref()
    }

    pub(crate) fn likelihood(&self) -> Option<&super::Likelihood> {
        self.inference.as_ref()?.likelihood.as_ref()
    }

    /// The value of the comment `# key = value`; empty for a bare `# key`.
    pub fn comment(&self, key: &str) -> Option<&str> {
        self.comment_pairs().find_map(|(name, value)| (name == key).then_some(value))
    }

    fn comment_pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.comments.iter().map(|line| {
            let line = line.trim_start_matches('#');
            let (name, value) = line.split_once('=').unwrap_or((line, ""));
            (name.trim(), value.trim())
        })
    }

    pub(crate) fn starts_paragraph(&self) -> bool {
        let keys = ["newpar", "newpar id", "newdoc", "newdoc id"];
        self.comment_pairs().any(|(name, _)| keys.iter().any(|key| key.eq_ignore_ascii_case(name)))
    }

    /// The heads, if they make a tree.
    pub(crate) fn tree(&self) -> Result<Vec<usize>, TreeFault> {
        let heads = self.heads().ok_or(TreeFault::Headless)?;
        check_tree(&heads).map(|()| heads)
    }

    /// From the start of the word with the id `first` to the end of `last`.
    pub fn span_of(&self, first: usize, last: usize) -> Span {
        self.words[first - 1].span.start..self.words[last - 1].span.end
    }

    /// For each word, the entity that it is in.
    pub(crate) fn entities_by_word(&self) -> impl Iterator<Item = Option<&Entity>> {
        let mut rest = self.entities.as_deref().unwrap_or_default();
        (1..=self.words.len()).map(move |id| {
            rest = &rest[usize::from(rest.first().is_some_and(|entity| entity.last < id))..];
            rest.first().filter(|entity| entity.first <= id)
        })
    }

    /// Each word's relation, which is `dep` where it has none.
    pub(crate) fn relations(&self) -> Vec<Text> {
        self.words.iter().map(|word| word.deprel.clone().unwrap_or("dep".into())).collect()
    }

    /// Every word's head, if all have one.
    pub fn heads(&self) -> Option<Vec<usize>> {
        self.words.iter().map(|word| word.head).collect()
    }
}

/// Typographic quotes become typewriter ones.
pub fn plain_quote(character: char) -> char {
    match character {
        '‘' | '’' | '‚' | '`' | '´' | 'ʼ' => '\'',
        '“' | '”' | '„' => '"',
        _ => character,
    }
}
