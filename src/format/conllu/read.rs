//! Reads CoNLL-U a sentence at a time.

use std::io::Read;

use super::plus;
use crate::doc::{EmptyNode, MultiwordToken, Sentence, Text, Word};
use crate::format::lines::until_error;
use crate::format::{Lines, ReadError, excerpt};

pub fn read(reader: impl Read) -> Result<Vec<Sentence>, ReadError> {
    sentences(Lines::new(reader)).collect()
}

pub fn sentences(mut lines: Lines<impl Read>) -> impl Iterator<Item = Result<Sentence, ReadError>> {
    until_error(move || next_sentence(&mut lines))
}

pub fn next_sentence(lines: &mut Lines<impl Read>) -> Result<Option<Sentence>, ReadError> {
    let mut sentence = Sentence::default();
    // The highest word id that a head or a multiword token points to, and the error if it never comes.
    let mut furthest = (0, 0, "");
    let mut last_comment = 0;
    while lines.advance()? {
        let line = lines.row()?;
        if line.is_empty() {
            // Comments that a blank line parts from their sentence still belong to it.
            if sentence.words.is_empty() {
                continue;
            }
            break;
        } else if line.starts_with('#') {
            if !sentence.words.is_empty() {
                return Err(lines.error("a comment stands among words; end the sentence with a blank line"));
            }
            match plus::declared_columns(line) {
                Some(names) => lines.columns = names.map_err(|cause| lines.error(cause))?,
                None => sentence.comments.push(line.to_owned()),
            }
            last_comment = lines.number();
        } else {
            let added = match &lines.columns[..] {
                [] => add_row(&mut sentence, line),
                names => plus::standard_row(names, line, sentence.words.len() + 1)
                    .and_then(|line| add_row(&mut sentence, &line)),
            };
            let (id, subject) = added.map_err(|cause| lines.error(cause))?;
            if id > furthest.0 {
                furthest = (id, lines.number(), subject);
            }
        }
        let others = sentence.comments.len() + sentence.empty_nodes.len();
        lines.check_size(sentence.words.len(), others, "comments and empty nodes")?;
    }
    let (id, line, subject) = furthest;
    let count = sentence.words.len();
    if id > count {
        return Err(ReadError {
            line,
            cause: format!("{subject} {id}, past the sentence's {count} words; a blank line ends it"),
        });
    }
    if count == 0 {
        return match sentence == Sentence::default() {
            true => Ok(None),
            false => {
                Err(ReadError { line: last_comment.max(1), cause: "the last sentence has no words".into() })
            }
        };
    }
    sentence.rebuild_text();
    Ok(Some(sentence))
}

/// Returns the word id that the row points to, and how to speak of it.
fn add_row(sentence: &mut Sentence, line: &str) -> Result<(usize, &'static str), String> {
    let columns = columns(line)?;
    let [id, form, lemma, upos, xpos, feats, head, deprel, deps, misc] = columns;
    if form.is_empty() {
        return Err("FORM is empty".into());
    }
    let next = sentence.words.len() + 1;
    if id.parse() != Ok(next) {
        return add_other_row(sentence, columns);
    }
    let head = match head {
        "_" | "" => None,
        head => Some(head.parse().map_err(|_| format!("HEAD `{}` is not a word id", excerpt(head)))?),
    };
    sentence.words.push(Word {
        lemma: value(lemma),
        upos: value(upos),
        xpos: value(xpos),
        feats: value(feats),
        head,
        deprel: value(deprel),
        deps: value(deps),
        misc: value(misc),
        ..Word::new(form)
    });
    Ok((head.unwrap_or(0), "HEAD is"))
}

/// A multiword token or an empty node.
fn add_other_row(sentence: &mut Sentence, columns: [&str; 10]) -> Result<(usize, &'static str), String> {
    let [id, form, _, _, _, feats, .., misc] = columns;
    let id = excerpt(id);
    let next = sentence.words.len() + 1;
    if let Some((first, last)) = id.split_once('-') {
        let free = sentence.multiword_tokens.last().is_none_or(|token| token.last < next);
        let last = last.parse().ok().filter(|&last| free && first.parse() == Ok(next) && last > next);
        let last = last.ok_or_else(|| format!("the multiword token {id} must span words from {next} on"))?;
        let feats = value(feats);
        let misc = value(misc);
        let token = MultiwordToken { first: next, last, form: form.into(), span: 0..0, feats, misc };
        sentence.multiword_tokens.push(token);
        return Ok((last, "the multiword token ends at word"));
    }
    if let Some((after, index)) = id.split_once('.') {
        if after.parse() != Ok(next - 1) || index.parse::<usize>().is_err() {
            return Err(format!("the empty node {id} must be numbered after word {}", next - 1));
        }
        sentence.empty_nodes.push(EmptyNode { after: next - 1, line: columns.join("\t") });
        return Ok((0, ""));
    }
    Err(format!("expected word {next}, found the ID `{id}`; a blank line ends each sentence"))
}

#[inline]
fn columns(line: &str) -> Result<[&str; 10], String> {
    let mut columns = [""; 10];
    let mut count = 0;
    let mut start = 0;
    for end in memchr::memchr_iter(b'\t', line.as_bytes()).chain([line.len()]) {
        if let Some(column) = columns.get_mut(count) {
            *column = trimmed(&line[start..end]);
        }
        count += 1;
        start = end + 1;
    }
    if count == 10 {
        Ok(columns)
    } else {
        Err(format!("expected 10 columns separated by tabs, found {count}"))
    }
}

/// As `trim`, but quicker where there is plainly nothing to trim.
#[inline(always)]
fn trimmed(column: &str) -> &str {
    let plain = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    if plain(column.as_bytes().first()) && plain(column.as_bytes().last()) { column } else { column.trim() }
}

#[inline(always)]
fn value(column: &str) -> Option<Text> {
    (!matches!(column, "_" | "")).then(|| column.into())
}
