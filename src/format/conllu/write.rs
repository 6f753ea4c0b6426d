//! Writes CoNLL-U that the official validator accepts.

use unicode_normalization::UnicodeNormalization;

use super::extras::{DEPREL_PROB, ENTITY, ENTITY_PROB, ERROR, HEAD_PROB, PHRASE_TREE, PROJECTIVE, UPOS_PROB};
use crate::doc::{EnhancedArc, Entity, OffsetUnit, Sentence, Span, Text, Word};
use crate::format::{brackets, is_separator};

/// Appends a sentence. `number` becomes its `sent_id` unless it has one.
pub fn write(out: &mut String, sentence: &Sentence, number: usize) {
    write_with_ranges(out, sentence, number, None);
}

/// With a unit, each token's MISC has its offsets in the document, as UDPipe writes them.
pub fn write_with_ranges(out: &mut String, sentence: &Sentence, number: usize, unit: Option<OffsetUnit>) {
    let offset = unit.map(|unit| unit.converter(&sentence.text, sentence.start));
    let range = |span: &Span| offset.as_ref().map(|offset| [offset(span.start), offset(span.end)]);
    let projective = sentence.derived.get::<bool>();
    let mut digits = itoa::Buffer::new();
    let outdated = |comment: &&String| {
        let fresh = [
            (PHRASE_TREE, sentence.constituents.is_some()),
            (PROJECTIVE, projective.is_some()),
            (ERROR, sentence.error.is_some()),
        ];
        fresh.into_iter().any(|(start, fresh)| fresh && comment.starts_with(start))
    };
    for comment in sentence.comments.iter().filter(|comment| !outdated(comment)) {
        out.extend(comment.chars().map(|character| if breaks_line(character) { ' ' } else { character }));
        out.push('\n');
    }
    if let Some(projective) = projective {
        out.extend([PROJECTIVE, &projective.to_string(), "\n"]);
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
        out.extend([ERROR, error.code, ": ", &error.detail.replace(breaks_line, " "), "\n"]);
    }
    let mut multiword = sentence.multiword_tokens.iter().peekable();
    let mut empty_nodes = sentence.empty_nodes.iter().peekable();
    let mut push_empty_nodes = |out: &mut String, after: usize| {
        while let Some(node) = empty_nodes.next_if(|node| node.after == after) {
            out.extend([&node.line, "\n"]);
        }
    };
    push_empty_nodes(out, 0);
    let mut arcs = sentence.enhanced.as_deref();
    let mut in_token_until = 0;
    for ((id, word), entity) in (1..).zip(&sentence.words).zip(sentence.entities_by_word()) {
        if let Some(token) = multiword.next_if(|token| token.first == id) {
            out.extend([digits.format(id), "-"]);
            out.extend([digits.format(token.last), "\t"]);
            push_text(out, &token.form);
            push_columns(out, [&None, &None, &None, &token.feats, &None, &None, &None]);
            push_misc(out, &token.misc, range(&token.span), None);
            in_token_until = token.last;
            out.push('\n');
        }
        out.extend([digits.format(id), "\t"]);
        push_text(out, &word.form);
        out.push('\t');
        push_text(out, word.lemma.as_deref().unwrap_or("_"));
        push_columns(out, [&word.upos, &word.xpos, &word.feats]);
        out.extend(["\t", word.head.map_or("_", |head| digits.format(head))]);
        push_columns(out, [&word.deprel]);
        match &mut arcs {
            Some(arcs) => push_deps(out, arcs.split_off(..arcs.partition_point(|arc| arc.dependent <= id))),
            None => push_columns(out, [&word.deps]),
        }
        let entity = entity.map(|entity| (entity, entity.first == id));
        push_misc(out, &word.misc, range(&word.span).filter(|_| id > in_token_until), Some((word, entity)));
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

fn push_deps(out: &mut String, arcs: Option<&[EnhancedArc]>) {
    let arcs = arcs.unwrap_or_default();
    for (index, EnhancedArc { head, deprel, .. }) in arcs.iter().enumerate() {
        out.extend([if index == 0 { "\t" } else { "|" }, itoa::Buffer::new().format(*head), ":", deprel]);
    }
    out.extend(arcs.is_empty().then_some("\t_"));
}

/// An entity that a word is in, and whether it begins there.
type Membership<'a> = Option<(&'a Entity, bool)>;

/// MISC with a token's offsets, and a word's probabilities and its place in an entity.
fn push_misc(
    out: &mut String,
    misc: &Option<Text>,
    range: Option<[usize; 2]>,
    word: Option<(&Word, Membership)>,
) {
    const RANGE: &str = "TokenRange=";
    out.push('\t');
    let start = out.len();
    let mut push = |parts: &[&str]| {
        out.extend((out.len() > start).then_some('|'));
        out.extend(parts.iter().copied());
    };
    let given = misc.iter().flat_map(|misc| misc.split('|'));
    given.filter(|item| range.is_none() || !item.starts_with(RANGE)).for_each(|item| push(&[item]));
    if let Some([start, end]) = range {
        push(&[RANGE, itoa::Buffer::new().format(start), ":", itoa::Buffer::new().format(end)]);
    }
    if let Some((word, entity)) = word {
        if let Some((entity, begins)) = entity {
            push(&[ENTITY, if begins { "B-" } else { "I-" }, &entity.label]);
        }
        let probabilities = [
            (UPOS_PROB, word.upos_prob),
            (HEAD_PROB, word.head_prob),
            (DEPREL_PROB, word.deprel_prob),
            (ENTITY_PROB, entity.filter(|&(_, begins)| begins).and_then(|(entity, _)| entity.prob)),
        ];
        for (name, prob) in probabilities {
            prob.into_iter().for_each(|prob| push(&[name, &format!("{prob:.4}")]));
        }
    }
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
