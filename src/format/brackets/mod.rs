//! Bracketed trees in the manner of the Penn Treebank.

mod read;

pub(crate) use read::BANNER;
pub use read::{next_tree, read, read_stripped, sentences, trees};

use super::is_separator;
use crate::doc::{Sentence, Step, Tree};

/// Appends the sentence's tree under `ROOT`, on one line and without a line end.
pub fn write(out: &mut String, sentence: &Sentence) {
    write_laid_out(out, sentence, false);
}

/// The tree with each phrase on a line of its own, as the Penn Treebank prints it.
pub fn to_indented(sentence: &Sentence) -> String {
    let mut out = String::new();
    write_laid_out(&mut out, sentence, true);
    out
}

fn write_laid_out(out: &mut String, sentence: &Sentence, indented: bool) {
    /// Deeper phrases are indented no further, which keeps the text linear in the tree's size.
    const MAX_INDENT: usize = 40;
    let open = |out: &mut String, label: &str, new_line: bool, depth: usize| {
        if indented && new_line {
            out.push('\n');
            out.extend(std::iter::repeat_n("  ", (depth + 1).min(MAX_INDENT)));
        } else {
            out.push(' ');
        }
        out.push('(');
        push_escaped(out, label);
    };
    let mut phrases = sentence.constituents.iter().flatten().peekable();
    let mut open_until = Vec::new();
    let mut after_phrase = false;
    out.push_str("(ROOT");
    for (id, word) in (1..).zip(&sentence.words) {
        while let Some(phrase) = phrases.next_if(|phrase| phrase.first == id) {
            open(out, &phrase.label, true, open_until.len());
            open_until.push(phrase.last);
            after_phrase = false;
        }
        open(out, word.tree_tag(), std::mem::take(&mut after_phrase), open_until.len());
        out.push(' ');
        push_escaped(out, &word.form);
        // NLTK would read `\)` as part of the word.
        out.push_str(if word.form.ends_with('\\') { " )" } else { ")" });
        while open_until.pop_if(|last| *last == id).is_some() {
            out.push(')');
            after_phrase = true;
        }
    }
    out.push(')');
}

pub fn to_string(sentence: &Sentence) -> String {
    let mut out = String::with_capacity(sentence.text.len() + 12 * sentence.words.len());
    write(&mut out, sentence);
    out
}

/// A tree of any shape, as NLTK prints it on one line.
pub fn tree_to_string(tree: &Tree) -> String {
    let mut out = String::new();
    tree.walk(|step| match step {
        Step::Open(node) => {
            out.push_str(if out.is_empty() { "(" } else { " (" });
            push_escaped(&mut out, &node.label);
        }
        Step::Word(word) => {
            out.push(' ');
            push_escaped(&mut out, word);
        }
        Step::Close(node) => {
            out.push_str(if node.children.is_empty() || out.ends_with('\\') { " )" } else { ")" })
        }
    });
    out
}

fn push_escaped(out: &mut String, text: &str) {
    for character in text.chars() {
        match character {
            '(' => out.push_str("-LRB-"),
            ')' => out.push_str("-RRB-"),
            _ if is_separator(character) => out.push('_'),
            _ => out.push(character),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::doc::Word;

    #[test]
    fn reads_any_layout_and_keeps_the_annotation() {
        let text = "\u{feff}( (S (NP-SBJ-1 (NN cat-LRB-s-RRB-))\r\n\n  (VP(VBD sat) (NP (-NONE- *-1))) ) )(TOP (UH Hi))";
        let trees = read(text.as_bytes()).unwrap();
        assert_eq!(trees[0].words[0].form, "cat(s)");
        let expected = "(ROOT (S (NP-SBJ-1 (NN cat-LRB-s-RRB-)) (VP (VBD sat) (NP (-NONE- *-1)))))";
        assert_eq!(trees.iter().map(to_string).collect::<Vec<_>>(), [expected, "(ROOT (UH Hi))"]);
    }

    #[test]
    fn passes_over_the_penn_treebanks_banner() {
        let text = "*x*x*x*\r\n*x*  Copyright (C) 1995  *x*\r\n\r\n( (S (SYM\n*x*)\u{a0}(NN é)))";
        assert_eq!(
            read(text.as_bytes()).unwrap().iter().map(|tree| &tree.text).collect::<Vec<_>>(),
            ["*x* é"]
        );
    }

    #[test]
    fn strips_traces_markup_and_function_tags() {
        let text = "(ROOT (S (NP-SBJ (-NONE- *)) (CODE <b>) (VP=2 (VB Go) (CODE -LRB-) (RB-TMP now))))";
        let mut tree = read(text.as_bytes()).unwrap().remove(0);
        tree.strip_treebank_markup();
        assert_eq!(to_string(&tree), "(ROOT (S (VP (VB Go) (-LRB- -LRB-) (RB now))))");
        assert_eq!(tree.constituents.unwrap()[1].parent, Some(0));
    }

    #[test]
    fn words_cannot_break_out_of_a_tree() {
        let sentence = Sentence::from_words(["a) (b", "\\"].map(Word::new).into());
        assert_eq!(to_string(&sentence), "(ROOT (X a-RRB-_-LRB-b) (X \\ ))");
    }

    #[test]
    fn names_the_line_and_cause_of_a_mistake() {
        for (text, expected) in [
            ("(A b)\n(S (A b)\n\n", "line 2: the tree lacks 1"),
            ("*x*x*\r(A b)", "line 1: lines end in a bare CR"),
            ("(A b))", "line 1: a `)` closes nothing"),
            ("\nword", "line 2: `word` stands outside"),
            ("(S (A b) c)", "line 1: the word `c` has no tag"),
            ("(S (A))", "line 1: the node `(A)` has no word"),
        ] {
            let error = read(text.as_bytes()).unwrap_err().to_string();
            assert!(error.starts_with(expected), "{error}");
        }
    }

    #[test]
    fn depth_does_not_overflow_the_stack() {
        let text = format!("(ROOT {}(A b){}", "(S ".repeat(100_000), ")".repeat(100_001));
        assert_eq!(to_string(&read(text.as_bytes()).unwrap()[0]), text);
    }
}
