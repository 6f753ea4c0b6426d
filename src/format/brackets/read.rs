//! Reads bracketed trees one at a time, however they are laid out in lines.

use std::io::Read;

use crate::doc::{Sentence, Tree, TreeBuilder};
use crate::format::lines::until_error;
use crate::format::{Lines, ReadError, excerpt, without_bom};
use crate::interrupt;

const ESCAPES: [(&str, &str); 6] =
    [("-LRB-", "("), ("-RRB-", ")"), ("-LSB-", "["), ("-RSB-", "]"), ("-LCB-", "{"), ("-RCB-", "}")];
/// Each line of the copyright notice in the Penn Treebank's `.mrg` files starts so.
pub const BANNER: &str = "*x*";

/// A treebank's trees as they stand, with their traces and function tags. A top node that is `ROOT`, `TOP` or
/// unlabelled is no constituent.
pub fn sentences(lines: Lines<impl Read>) -> impl Iterator<Item = Result<Sentence, ReadError>> {
    each_tree(lines, true).map(|tree| Ok(tree?.to_sentence()))
}

/// Trees in which words need no tags and nodes may be empty, as a grammar's may.
pub fn trees(lines: Lines<impl Read>) -> impl Iterator<Item = Result<Tree, ReadError>> {
    each_tree(lines, false)
}

pub fn read(reader: impl Read) -> Result<Vec<Sentence>, ReadError> {
    sentences(Lines::new(reader)).collect()
}

/// Reads trees as training and scoring want them: see [`Sentence::strip_treebank_markup`].
pub fn read_stripped(reader: impl Read) -> Result<Vec<Sentence>, ReadError> {
    let mut trees = read(reader)?;
    trees.iter_mut().for_each(Sentence::strip_treebank_markup);
    Ok(trees)
}

fn each_tree(mut lines: Lines<impl Read>, tagged: bool) -> impl Iterator<Item = Result<Tree, ReadError>> {
    let mut unread = 0;
    until_error(move || next_tree(&mut lines, &mut unread, tagged))
}

/// `unread` is how many bytes are left of the current line.
pub fn next_tree(
    lines: &mut Lines<impl Read>,
    unread: &mut usize,
    tagged: bool,
) -> Result<Option<Tree>, ReadError> {
    let mut reader = TreeReader { builder: TreeBuilder::default(), tagged, words: 0, nodes: 0 };
    let mut first_line = 0;
    loop {
        let line = lines.line();
        let mut rest = &line[line.len() - *unread..];
        while let Some(piece) = next_piece(&mut rest) {
            if reader.builder.open.is_empty() {
                first_line = lines.number();
            }
            if let Some(tree) = reader.push(piece).map_err(|cause| lines.error(cause))? {
                *unread = rest.len();
                return Ok(Some(tree));
            }
            lines.check_size(reader.words, reader.nodes, "pairs of brackets")?;
        }
        *unread = 0;
        let missing = reader.builder.open.len();
        if !lines.advance()? {
            let cause = format!("the tree lacks {missing} closing `)`");
            return if missing == 0 { Ok(None) } else { Err(ReadError { line: first_line, cause }) };
        } else if missing > 0 || !lines.record().starts_with(BANNER) {
            *unread = without_bom(lines.line()).len();
        } else {
            // With bare CRs, the whole file would pass for one line of the banner.
            lines.row()?;
        }
    }
}

/// Takes a bracket, a label or a word off the front.
#[inline(always)]
fn next_piece<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let text = rest.trim_start();
    let length = match text.as_bytes().first()? {
        b'(' | b')' => 1,
        _ => text.find(|c: char| matches!(c, '(' | ')') || c.is_whitespace()).unwrap_or(text.len()),
    };
    let (piece, after) = text.split_at(length);
    *rest = after;
    Some(piece)
}

struct TreeReader {
    builder: TreeBuilder,
    /// Whether each word must have a tag of its own, and each node a word.
    tagged: bool,
    words: usize,
    nodes: usize,
}

impl TreeReader {
    /// Gives a tree when one ends.
    fn push(&mut self, piece: &str) -> Result<Option<Tree>, String> {
        match (piece, &mut self.builder.open[..]) {
            ("(", [.., node]) if self.tagged && node.word().is_some() => {
                let label = excerpt(&node.label);
                return Err(format!(
                    "expected `)` after the word under `{label}`; in a word, write `(` as -LRB-"
                ));
            }
            ("(", [_, .., node]) if node.label.is_empty() => {
                return Err("a phrase inside the tree has no label".into());
            }
            ("(", _) => {
                interrupt::check();
                self.nodes += 1;
                self.builder.open("");
            }
            (")", []) => return Err("a `)` closes nothing; in a word, write it as -RRB-".into()),
            (")", [.., node]) if self.tagged && node.children.is_empty() => {
                return Err(format!("the node `({})` has no word", excerpt(&node.label)));
            }
            (")", _) => return Ok(self.builder.close()),
            (_, []) => return Err(format!("`{}` stands outside any tree", excerpt(piece))),
            (_, [.., node]) if node.label.is_empty() && node.children.is_empty() => node.label = piece.into(),
            (_, [.., node]) if self.tagged && !node.children.is_empty() => {
                return Err(format!("the word `{}` has no tag of its own; write (TAG word)", excerpt(piece)));
            }
            _ => {
                self.words += 1;
                match piece.contains('-') && piece.contains("B-") {
                    true => self.builder.word(&unescape(piece)),
                    false => self.builder.word(piece),
                }
            }
        }
        Ok(None)
    }
}

fn unescape(word: &str) -> String {
    ESCAPES.iter().fold(word.to_owned(), |word, (escape, bracket)| word.replace(escape, bracket))
}
