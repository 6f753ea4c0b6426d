//! UDPipe's output formats, and its record of the exact spacing in MISC.

use serde_json::{Map, Value, json};

use super::input::{Tokenizer, split_options};
use super::lacking;
use crate::doc::{NO_SPACE_AFTER, OffsetUnit, Sentence, Text, Token};
use crate::format::conllu;
use crate::server::problem::Problem;

const ESCAPES: [(char, char); 6] =
    [(' ', 's'), ('\t', 't'), ('\r', 'r'), ('\n', 'n'), ('|', 'p'), ('\\', '\\')];

fn escape(spaces: &str) -> String {
    let escaped = |space| {
        ESCAPES
            .iter()
            .find(|pair| pair.0 == space)
            .map_or([None, Some(space)], |pair| [Some('\\'), Some(pair.1)])
    };
    spaces.chars().flat_map(escaped).flatten().collect()
}

fn unescape(spaces: &str) -> String {
    let mut characters = spaces.chars();
    let next = || match characters.next()? {
        '\\' => characters
            .next()
            .map(|code| ESCAPES.iter().find(|pair| pair.1 == code).map_or(code, |pair| pair.0)),
        other => Some(other),
    };
    std::iter::from_fn(next).collect()
}

fn misc_value<'a>(misc: Option<&'a str>, name: &str) -> Option<&'a str> {
    misc?.split('|').map(split_options).find(|item| item.0 == name).map(|item| item.1)
}

pub fn mark_paragraphs(sentences: &mut [Sentence], starts: &[bool]) {
    for (sentence, &starts) in sentences.iter_mut().zip(starts) {
        if starts && sentence.comment("newpar").is_none() {
            sentence.comments.push("# newpar".into());
        }
    }
}

/// The sentences' offsets must be in bytes of `text`.
pub fn record_spacing(sentences: &mut [Sentence], text: &str, tokenizer: Tokenizer) {
    let offset = OffsetUnit::Codepoint.converter(text, 0);
    let starts = sentences
        .iter()
        .flat_map(|sentence| sentence.tokens().map(|token| sentence.start + token.span.start));
    let mut next_starts = starts.skip(1).collect::<Vec<_>>().into_iter();
    for (index, sentence) in sentences.iter_mut().enumerate() {
        let describe = |token: Token| {
            let start = sentence.start + token.span.start;
            let end = sentence.start + token.span.end;
            let after = text.get(end..next_starts.next().unwrap_or(text.len())).unwrap_or_default();
            let exact = !tokenizer.normalized_spaces;
            let first = index == 0 && token.words.start == 0;
            let items = [
                after.is_empty().then(|| NO_SPACE_AFTER.to_owned()),
                (exact && !matches!(after, "" | " ")).then(|| format!("SpacesAfter={}", escape(after))),
                (exact && first && start > 0).then(|| format!("SpacesBefore={}", escape(&text[..start]))),
                tokenizer.ranges.then(|| format!("TokenRange={}:{}", offset(start), offset(end))),
            ];
            let misc = items.into_iter().flatten().collect::<Vec<_>>().join("|");
            (token.words, &text[start..end], (!misc.is_empty()).then(|| Text::from(misc)))
        };
        let described: Vec<_> = sentence.tokens().map(describe).collect();
        let mut multiword = sentence.multiword_tokens.iter_mut();
        for (words, written, misc) in described {
            let word = &mut sentence.words[words.start];
            let (form, own_misc) = match (words.len() > 1).then(|| multiword.next()).flatten() {
                Some(token) => (&mut token.form, &mut token.misc),
                None => (&mut word.form, &mut word.misc),
            };
            *own_misc = misc;
            // UDPipe gives tokens as they were written, with their ligatures and soft hyphens.
            if !written.contains(char::is_whitespace) {
                *form = written.into();
            }
        }
    }
}

#[derive(Clone, Copy)]
pub enum Output {
    Conllu,
    Words { vertical: bool, paragraphs: bool },
    Plain { normalized: bool },
    Epe,
}

impl Output {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        Ok(match split_options(text) {
            ("conllu", "" | "v2") => Self::Conllu,
            (name @ ("horizontal" | "vertical"), option @ ("" | "paragraphs")) => {
                Self::Words { vertical: name == "vertical", paragraphs: !option.is_empty() }
            }
            ("plaintext", option @ ("" | "normalized_spaces")) => {
                Self::Plain { normalized: !option.is_empty() }
            }
            ("epe", "") => Self::Epe,
            _ => {
                return Err(lacking(
                    "output format",
                    text,
                    "conllu, horizontal, vertical, plaintext and epe",
                ));
            }
        })
    }

    pub fn write(self, sentences: &[Sentence]) -> String {
        let mut out = String::new();
        for (number, sentence) in (1..).zip(sentences) {
            let parted =
                matches!(self, Self::Words { paragraphs: true, .. } | Self::Plain { normalized: true });
            out.extend((parted && number > 1 && sentence.starts_paragraph()).then_some('\n'));
            let forms = sentence.words.iter().map(|word| word.form.as_str());
            match self {
                Self::Conllu => conllu::write(&mut out, sentence, number),
                Self::Words { vertical: true, .. } => {
                    out.extend(forms.flat_map(|form| [form, "\n"]).chain(["\n"]))
                }
                Self::Words { .. } => {
                    out +=
                        &(forms.map(|form| form.replace(' ', "\u{a0}")).collect::<Vec<_>>().join(" ") + "\n")
                }
                Self::Plain { normalized: true } => {
                    out += &(sentence.text.split_whitespace().collect::<Vec<_>>().join(" ") + "\n")
                }
                Self::Plain { .. } => {
                    for token in sentence.tokens() {
                        let [before, after] = ["SpacesBefore", "SpacesAfter"]
                            .map(|name| misc_value(token.misc, name).map(unescape));
                        let usual = if token.space_after { " " } else { "" };
                        out.extend([
                            before.as_deref().unwrap_or(""),
                            token.form,
                            after.as_deref().unwrap_or(usual),
                        ]);
                    }
                }
                Self::Epe => out += &format!("{}\n", json!({"id": number, "nodes": epe_nodes(sentence)})),
            }
        }
        out
    }
}

fn epe_nodes(sentence: &Sentence) -> Vec<Value> {
    let mut nodes = Vec::new();
    for token in sentence.tokens() {
        let range = misc_value(token.misc, "TokenRange").and_then(|range| range.split_once(':'));
        for word in &sentence.words[token.words] {
            let tags = [("lemma", &word.lemma), ("upos", &word.upos), ("xpos", &word.xpos)];
            let tags = tags.into_iter().filter_map(|(name, value)| Some((name, value.as_deref()?)));
            let features = word.feats.iter().flat_map(|feats| feats.split('|')).map(split_options);
            let properties: Map<_, _> =
                tags.chain(features).map(|(name, value)| (name.to_owned(), value.into())).collect();
            let mut node = json!({"id": nodes.len() + 1, "form": word.form, "properties": properties});
            if let Some((Ok(start), Ok(end))) =
                range.map(|(start, end)| (start.parse::<usize>(), end.parse::<usize>()))
            {
                (node["start"], node["end"]) = (start.into(), end.into());
            }
            nodes.push(node);
        }
    }
    for (id, word) in (1..).zip(&sentence.words) {
        let edge = json!({"label": word.deprel, "target": id});
        match word.head {
            Some(0) => nodes[id - 1]["top"] = true.into(),
            Some(head) => match &mut nodes[head - 1]["edges"] {
                Value::Array(edges) => edges.push(edge),
                none => *none = json!([edge]),
            },
            None => {}
        }
    }
    nodes
}
