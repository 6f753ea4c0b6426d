//! Reads CoNLL-U a sentence at a time.

use std::io::Read;

use crate::doc::{EmptyNode, MultiwordToken, Sentence, Text, Word};
use crate::format::{Lines, ReadError};

pub fn read(reader: impl Read) -> Result<Vec<Sentence>, ReadError> {
    let mut lines = Lines::new(reader);
    std::iter::from_fn(|| next_sentence(&mut lines).transpose()).collect()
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
            sentence.comments.push(line.to_owned());
            last_comment = lines.number();
        } else {
            let (id, subject) = add_row(&mut sentence, line).map_err(|cause| lines.error(cause))?;
            if id > furthest.0 {
                furthest = (id, lines.number(), subject);
            }
        }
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
    let columns: Vec<&str> = line.split('\t').map(str::trim).collect();
    let [id, form, lemma, upos, xpos, feats, head, deprel, deps, misc] = columns[..] else {
        return Err(format!("expected 10 columns separated by tabs, found {}", columns.len()));
    };
    if form.is_empty() {
        return Err("FORM is empty".into());
    }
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
    if id.parse() != Ok(next) {
        return Err(format!("expected word {next}, found the ID `{id}`; a blank line ends each sentence"));
    }
    let head = value(head).map(|head| head.parse().map_err(|_| format!("HEAD `{head}` is not a word id")));
    let head = head.transpose()?;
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

fn value(column: &str) -> Option<Text> {
    (!matches!(column, "_" | "")).then(|| column.into())
}
