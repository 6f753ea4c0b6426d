//! `/tregex` and `/semgrex`.

use std::collections::HashSet;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::input::Original;
use super::output::Offsets;
use super::settings::{Properties, Settings};
use crate::doc::{Constituent, Sentence, depths};
use crate::format::brackets;
use crate::search::{Graph, Language, Match, Node, NodeKind, Pattern, Search, Ways};
use crate::server::problem::{Code, Problem};
use crate::stage::Size;

/// What to make of the matches.
pub struct Query {
    language: Language,
    /// Only whether the pattern matches at the root.
    filter: bool,
    /// One match for each node.
    unique: bool,
    /// The pattern puts its matches in order itself.
    arranged: bool,
}

/// The most that a reply may have for a sentence, on average. Each Tregex match holds its subtree.
pub fn reply_limit(size: Size) -> usize {
    (16 << 10) + 4000 * size.words + 64 * size.bytes
}

impl Query {
    pub fn read(language: Language, given: &mut Properties) -> Result<(Self, Search), Problem> {
        let source =
            given.take("pattern").ok_or_else(|| Code::InvalidRequest.problem("`pattern` is missing"))?;
        let graph = match given.choice("dependenciesType", &["enhancedPlusPlus", "enhanced", "basic"])? {
            2 => Graph::Basic,
            _ => Graph::Enhanced,
        };
        let pattern = Pattern::parse(language, &source, graph)
            .map_err(|error| Code::InvalidRequest.problem(format!("`pattern`, {error}")))?;
        let query = Self {
            language,
            filter: given.flag("filter")?,
            unique: given.flag("unique")?,
            arranged: pattern.is_arranged(),
        };
        Ok((query, Search { ways: Ways::Every, ..Search::new(vec![pattern]) }))
    }

    pub fn write(
        &self,
        original: &Original,
        sentences: &[Sentence],
        settings: &Settings,
    ) -> Result<Vec<u8>, Problem> {
        let offsets = Offsets::converter(&original.text, settings);
        let limit: usize = sentences.iter().map(|sentence| reply_limit(Size::of(sentence))).sum();
        let mut written = 0;
        let mut entries = Vec::new();
        for (index, sentence) in sentences.iter().enumerate() {
            let matches = self.matches(sentence);
            if self.filter && self.language == Language::Semgrex {
                let is_root = |found: &&Match| sentence.words[found.matched.node.first - 1].head == Some(0);
                entries.push(Entry::Filtered(matches.iter().any(is_root)));
                continue;
            }
            let mut describe = |node: Node| {
                crate::interrupt::check();
                let span = original.span(sentence, node.first, node.last);
                let text = &original.text[span.clone()];
                let tree = (self.language == Language::Tregex).then(|| subtree(sentence, node));
                written += NODE_BYTES + text.len() + tree.as_ref().map_or(0, String::len);
                if written > limit {
                    let detail = format!(
                        "the matches would take over {limit} bytes; describe the nodes more narrowly"
                    );
                    return Err(Code::ReplyTooLarge.problem(detail));
                }
                let Some(tree) = tree else {
                    let word = &sentence.words[node.first - 1].form;
                    return Ok(json!({"text": word, "begin": node.first - 1, "end": node.last}));
                };
                let mut described = json!(offsets(span));
                described["match"] = tree.into();
                described["spanString"] = text.into();
                Ok(described)
            };
            let matches = matches.into_iter().map(|found| {
                let mut described = describe(found.matched.node)?;
                let mut named = Vec::new();
                for (name, span) in &found.nodes {
                    match self.language {
                        Language::Semgrex => described[format!("${name}")] = describe(span.node)?,
                        Language::Tregex => named.push(json!({name: describe(span.node)?})),
                    }
                }
                if self.language == Language::Tregex {
                    described["sentIndex"] = index.into();
                    described["namedNodes"] = Value::Array(named);
                }
                Ok(to_raw_value(&described).expect("plain data serialises"))
            });
            let matches = matches.collect::<Result<_, Problem>>()?;
            entries.push(Entry::Matches { matches, with_length: self.language == Language::Semgrex });
        }
        Ok(settings.json(&Results { sentences: entries }))
    }

    fn matches<'a>(&self, sentence: &'a Sentence) -> Vec<&'a Match> {
        let mut seen = HashSet::new();
        let all = sentence.derived.get::<Vec<Match>>().into_iter().flatten();
        let mut matches: Vec<_> =
            all.filter(|found| !self.unique || seen.insert(found.matched.node)).collect();
        if self.language == Language::Semgrex
            && !self.arranged
            && let Some(depths) = sentence.heads().and_then(|heads| depths(&heads))
        {
            // Semgrex tries heads before their dependents.
            matches.sort_by_key(|found| depths[found.matched.node.first - 1]);
        }
        matches
    }
}

/// A node's fields, without its text.
const NODE_BYTES: usize = 200;

#[derive(Serialize)]
struct Results {
    sentences: Vec<Entry>,
}

enum Entry {
    Filtered(bool),
    /// An object with the keys `"0"`, `"1"` and so on, in that order.
    Matches {
        matches: Vec<Box<RawValue>>,
        with_length: bool,
    },
}

impl Serialize for Entry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Filtered(found) => serializer.serialize_bool(*found),
            Self::Matches { matches, with_length } => {
                let mut map = serializer.serialize_map(None)?;
                matches
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, found)| map.serialize_entry(&index, found))?;
                if *with_length {
                    map.serialize_entry("length", &matches.len())?;
                }
                map.end()
            }
        }
    }
}

/// In the indented form, with a line end.
fn subtree(sentence: &Sentence, node: Node) -> String {
    let phrases = sentence.constituents.as_deref().unwrap_or_default();
    let below = match node.kind {
        NodeKind::Root => return brackets::to_indented(sentence) + "\n",
        NodeKind::Word | NodeKind::Leaf => return format!("{}\n", sentence.words[node.first - 1].form),
        NodeKind::Phrase(index) => &phrases[index..],
        NodeKind::Tag => &[],
    };
    let shift = |phrase: &Constituent| Constituent {
        first: phrase.first + 1 - node.first,
        last: phrase.last + 1 - node.first,
        ..phrase.clone()
    };
    let part = Sentence {
        words: sentence.words[node.first - 1..node.last].to_vec(),
        constituents: Some(below.iter().take_while(|phrase| phrase.first <= node.last).map(shift).collect()),
        ..Sentence::default()
    };
    let wrapped = brackets::to_indented(&part);
    wrapped["(ROOT".len()..wrapped.len() - 1].trim_start().replace("\n  ", "\n") + "\n"
}
