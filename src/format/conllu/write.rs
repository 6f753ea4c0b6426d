//! Writes CoNLL-U that the official validator accepts.

use unicode_normalization::UnicodeNormalization;

use super::extras::{ENTITY, PHRASE_TREE};
use crate::doc::{Entity, Sentence, Text, Word};
use crate::format::{brackets, is_separator};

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
    for ((id, word), entity) in (1..).zip(&sentence.words).zip(sentence.entities_by_word()) {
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
        push_columns(out, [&word.deprel, &word.deps]);
        out.push('\t');
        push_misc(out, word, sentence.entities.is_some(), entity.map(|entity| (entity, entity.first == id)));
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

/// MISC with the word's probabilities and its place in an entity, in place of any from an earlier run.
fn push_misc(out: &mut String, word: &Word, has_entities: bool, entity: Option<(&Entity, bool)>) {
    const ENTITY_PROB: &str = "NERProb=";
    let probabilities = [
        ("UposProb=", word.upos_prob),
        ("HeadProb=", word.head_prob),
        ("DeprelProb=", word.deprel_prob),
        (ENTITY_PROB, entity.filter(|&(_, begins)| begins).and_then(|(entity, _)| entity.prob)),
    ];
    let fresh = probabilities.iter().filter_map(|&(name, prob)| Some((name, prob?)));
    let outdated = |item: &str| {
        fresh.clone().any(|(name, _)| item.starts_with(name))
            || (has_entities && (item.starts_with(ENTITY) || item.starts_with(ENTITY_PROB)))
    };
    let start = out.len();
    let mut push = |parts: &[&str]| {
        out.extend((out.len() > start).then_some('|'));
        out.extend(parts.iter().copied());
    };
    word.misc
        .iter()
        .flat_map(|misc| misc.split('|'))
        .filter(|item| !outdated(item))
        .for_each(|item| push(&[item]));
    if let Some((entity, begins)) = entity {
        push(&[ENTITY, if begins { "B-" } else { "I-" }, &entity.label]);
    }
    fresh.clone().for_each(|(name, prob)| push(&[name, &format!("{prob:.4}")]));
    out.extend((out.len() == start).then_some('_'));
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
