//! What a CoreNLP request asks for. A property that would change the result and that we lack is refused.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{lacking, properties};
use crate::doc::Layer;
use crate::server::problem::Problem;

/// A request that names none gets those of them that its model has.
const ANNOTATORS: &str = "tokenize,ssplit,mwt,pos,lemma,ner,parse,depparse";
/// Clients send these unasked, and they bear only on things that we lack, such as normalised dates.
const IGNORED: [&str; 4] = ["resetDefault", "serializer", "ner.useSUTime", "enforceRequirements"];

/// Where sentences may end.
#[derive(Clone, Copy, PartialEq)]
pub enum Splitting {
    Anywhere,
    WithinParagraphs,
    WithinLines,
    Lines,
    None,
}

pub struct Settings {
    /// A language or a model, or empty.
    pub language: String,
    /// Those that the annotators name.
    pub layers: Vec<Layer>,
    /// Those that come too, where the model has them.
    pub implied_layers: Vec<Layer>,
    pub splitting: Splitting,
    pub whitespace_tokens: bool,
    pub serialized_input: bool,
    pub serialized_output: bool,
    pub charset: Option<String>,
    pub codepoints: bool,
    pub pretty: bool,
    pub include_text: bool,
    pub one_line_trees: bool,
    pub date: Option<String>,
    pub timeout: Option<Duration>,
}

/// Each is removed as it is read, so those that remain are unknown.
pub struct Properties(BTreeMap<String, String>);

impl Properties {
    pub fn read(query: &str) -> Result<Self, Problem> {
        let mut given = Self(form_urlencoded::parse(query.as_bytes()).into_owned().collect());
        for map in ["props", "properties"].map(|name| given.take(name)).into_iter().flatten() {
            given.0.extend(properties::parse(&properties::url_decode(&map).unwrap_or(map))?);
        }
        Ok(given)
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        self.0.remove(name)
    }

    /// The index of the property's value among `values`; the first is the default.
    pub fn choice(&mut self, name: &str, values: &[&str]) -> Result<usize, Problem> {
        let Some(value) = self.take(name) else { return Ok(0) };
        let found = values.iter().position(|known| known.eq_ignore_ascii_case(&value));
        found.ok_or_else(|| lacking("setting", &format!("{name}={value}"), &values.join(", ")))
    }

    /// A name without a value is true.
    pub fn flag(&mut self, name: &str) -> Result<bool, Problem> {
        let is_bare = self.0.get(name).is_some_and(String::is_empty) && self.take(name).is_some();
        Ok(is_bare || self.choice(name, &["false", "true"])? == 1)
    }
}

/// The layers that the annotators name, and those that they imply.
fn layers(annotators: &str) -> Result<[Vec<Layer>; 2], Problem> {
    let mut named = Vec::new();
    let mut implied = Vec::new();
    for name in annotators.split([',', ' ', '\t']) {
        let (layer, others): (_, &[_]) = match name {
            "" | "tokenize" | "ssplit" | "mwt" => continue,
            "pos" => (Layer::Xpos, &[]),
            "lemma" => (Layer::Lemma, &[Layer::Xpos]),
            "ner" => (Layer::Entities, &[Layer::Xpos, Layer::Lemma]),
            "depparse" => (Layer::Dependency, &[Layer::Xpos]),
            "parse" => (Layer::Constituency, &[Layer::Xpos, Layer::Dependency]),
            _ => return Err(lacking("annotator", name, ANNOTATORS)),
        };
        named.push(layer);
        implied.extend(others);
    }
    Ok([named, implied])
}

impl Settings {
    pub fn new(mut given: Properties) -> Result<Self, Problem> {
        given.choice("parse.maxlen", &["-1"])?;
        let [layers, implied_layers] = match given.take("annotators") {
            Some(annotators) => layers(&annotators)?,
            None => [Vec::new(), layers(ANNOTATORS)?.concat()],
        };
        let tokenizer =
            given.take("tokenize.language").filter(|name| !name.eq_ignore_ascii_case("unspecified"));
        let by_whitespace = tokenizer.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("whitespace"));
        let pretokenized = given.flag("preTokenized")?;
        let newlines = given.choice("ssplit.newlineIsSentenceBreak", &["never", "two", "always"])?;
        let mut is_false = |name| given.choice(name, &["true", "false"]).map(|choice| choice == 1);
        let compact = is_false("output.prettyPrint")? | is_false("prettyPrint")?;
        let settings = Self {
            language: given
                .take("pipelineLanguage")
                .or(tokenizer.filter(|_| !by_whitespace))
                .unwrap_or_default(),
            layers,
            implied_layers,
            splitting: match (
                given.flag("ssplit.eolonly")? || pretokenized,
                given.flag("ssplit.isOneSentence")?,
            ) {
                (true, _) => Splitting::Lines,
                (_, true) => Splitting::None,
                _ => [Splitting::Anywhere, Splitting::WithinParagraphs, Splitting::WithinLines][newlines],
            },
            whitespace_tokens: given.flag("tokenize.whitespace")? || by_whitespace || pretokenized,
            serialized_input: given.choice("inputFormat", &["text", "serialized"])? == 1,
            serialized_output: given.choice("outputFormat", &["json", "serialized"])? == 1,
            charset: given.take("charset"),
            codepoints: given.flag("tokenize.codepoint")?,
            pretty: !compact,
            include_text: given.flag("output.includeText")?,
            one_line_trees: given.choice("output.constituencyTree", &["penn", "oneline"])? == 1,
            date: given.take("date"),
            timeout: given
                .take("timeout")
                .and_then(|milliseconds| milliseconds.parse().ok())
                .map(Duration::from_millis),
        };
        match given.0.keys().find(|name| !IGNORED.contains(&name.as_str())) {
            Some(name) => Err(lacking("property", name, "those that its manual lists under CoreNLP")),
            None => Ok(settings),
        }
    }

    pub fn json(&self, value: &impl serde::Serialize) -> Vec<u8> {
        let json = if self.pretty { serde_json::to_vec_pretty(value) } else { serde_json::to_vec(value) };
        json.expect("plain data serialises")
    }
}
