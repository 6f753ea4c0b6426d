//! Writes CoNLL-U that the official validator accepts.

use unicode_normalization::UnicodeNormalization;

use crate::doc::{Sentence, Text, Word};
use crate::format::{brackets, is_separator};

/// The comment in which Stanza too keeps a phrase tree.
const PHRASE_TREE: &str = "# constituency = ";

/// Appends a sentence. `number` becomes its `sent_id` unless it has one.
pub fn write(out: &mut String, sentence: &Sentence, number: usize) {
    let mut digits = itoa::Buffer::new();
    let outdated = |comment: &&String| sentence.constituents.is_some() && comment.starts_with(PHRASE_TREE);
    for comment in sentence.comments.iter().filter(|comment| !outdated(comment)) {
        out.extend(comment.chars().map(|character| if breaks_line(character) { ' ' } else { character }));
        out.push('\n');
    }
    if sentence.comment("sent_id").is_none() {
        out.extend(["# sent_id = ", digits.format(number), "\n"]);
    }
    if sentence.comment("text").is_none() {
        out.push_str("# text = ");
        for token in sentence.tokens() {
            push_text(out, token.form);
            if token.space_after && token.words.end < sentence.words.len() {
                out.push(' ');
            }
        }
        out.push('\n');
    }
    if sentence.constituents.is_some() {
        out.push_str(PHRASE_TREE);
        let tree = brackets::to_string(sentence);
        if tree.is_ascii() {
            out.push_str(&tree)
        } else {
            out.extend(tree.nfc())
        }
        out.push('\n');
    }
    if let Some(error) = &sentence.error {
        out.extend(["# error = ", error.code, ": ", &error.detail, "\n"]);
    }
    let mut multiword = sentence.multiword_tokens.iter().peekable();
    let mut empty_nodes = sentence.empty_nodes.iter().peekable();
    let mut push_empty_nodes = |out: &mut String, after: usize| {
        while let Some(node) = empty_nodes.next_if(|node| node.after == after) {
            out.extend([&node.line, "\n"]);
        }
    };
    push_empty_nodes(out, 0);
    for (id, word) in (1..).zip(&sentence.words) {
        if let Some(token) = multiword.next_if(|token| token.first == id) {
            out.extend([digits.format(id), "-"]);
            out.extend([digits.format(token.last), "\t"]);
            push_text(out, &token.form);
            push_columns(out, [&None, &None, &None, &token.feats, &None, &None, &None, &token.misc]);
            out.push('\n');
        }
        out.extend([digits.format(id), "\t"]);
        push_text(out, &word.form);
        out.push('\t');
        push_text(out, word.lemma.as_deref().unwrap_or("_"));
        push_columns(out, [&word.upos, &word.xpos, &word.feats]);
        out.extend(["\t", word.head.map_or("_", |head| digits.format(head))]);
        let misc = word.upos_prob.or(word.head_prob).map(|_| with_probabilities(word));
        push_columns(out, [&word.deprel, &word.deps, misc.as_ref().unwrap_or(&word.misc)]);
        out.push('\n');
        push_empty_nodes(out, id);
    }
    out.push('\n');
}

fn push_columns<const N: usize>(out: &mut String, columns: [&Option<Text>; N]) {
    for column in columns {
        out.push('\t');
        out.push_str(column.as_deref().unwrap_or("_"));
    }
}

fn breaks_line(character: char) -> bool {
    (character.is_control() && character != '\t' && is_separator(character))
        || matches!(character, '\u{2028}' | '\u{2029}')
}

/// The visible sign for a control character.
fn picture(control: char) -> char {
    char::from_u32(0x2400 + control as u32).unwrap_or(control)
}

/// MISC with the word's probabilities, in place of any from an earlier run.
fn with_probabilities(word: &Word) -> Option<Text> {
    let known =
        [("UposProb=", word.upos_prob), ("HeadProb=", word.head_prob), ("DeprelProb=", word.deprel_prob)];
    let fresh = known.iter().filter_map(|&(name, prob)| Some((name, prob?)));
    let kept = word
        .misc
        .iter()
        .flat_map(|misc| misc.split('|'))
        .filter(|item| !fresh.clone().any(|(name, _)| item.starts_with(name)));
    let items: Vec<String> =
        kept.map(str::to_owned).chain(fresh.clone().map(|(name, prob)| format!("{name}{prob:.4}"))).collect();
    Some(items.join("|").into())
}

/// The format wants NFC, and allows no white space in a field but single inner spaces.
fn push_text(out: &mut String, text: &str) {
    if text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return out.push_str(text);
    }
    for (index, part) in text.split_whitespace().enumerate() {
        if index > 0 {
            out.push(' ');
        }
        out.extend(
            part.nfc().map(|character| if is_separator(character) { picture(character) } else { character }),
        );
    }
}
