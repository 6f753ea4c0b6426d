//! What a CoreNLP request asks for. A property that would change the result and that we lack is refused.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{lacking, properties};
use crate::doc::Layer;
use crate::engine::DEFAULT_MODEL;
use crate::server::problem::Problem;

/// Those that run when a request names none.
const ANNOTATORS: &str = "tokenize,ssplit,mwt,pos,lemma,parse,depparse";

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
    pub model: String,
    pub layers: Vec<Layer>,
    pub splitting: Splitting,
    pub whitespace_tokens: bool,
    pub codepoints: bool,
    pub pretty: bool,
    pub include_text: bool,
    pub one_line_trees: bool,
    pub date: Option<String>,
    pub timeout: Option<Duration>,
}

/// Each is removed as it is read, so those that remain are unknown.
struct Properties(BTreeMap<String, String>);

impl Properties {
    /// The index of the property's value among `values`; the first is the default.
    fn choice(&mut self, name: &str, values: &[&str]) -> Result<usize, Problem> {
        let Some(value) = self.0.remove(name) else { return Ok(0) };
        let found = values.iter().position(|known| known.eq_ignore_ascii_case(&value));
        found.ok_or_else(|| lacking("setting", &format!("{name}={value}"), &values.join(", ")))
    }

    fn flag(&mut self, name: &str) -> Result<bool, Problem> {
        Ok(self.choice(name, &["false", "true"])? == 1)
    }

    fn layers(&mut self) -> Result<Vec<Layer>, Problem> {
        let names = self.0.remove("annotators").unwrap_or(ANNOTATORS.into());
        let mut layers = Vec::new();
        for name in names.split([',', ' ', '\t']) {
            layers.extend_from_slice(match name {
                "" | "tokenize" | "ssplit" | "mwt" => &[],
                "pos" => &[Layer::Xpos],
                "lemma" => &[Layer::Xpos, Layer::Lemma],
                "ner" => &[Layer::Xpos, Layer::Lemma, Layer::Entities],
                "depparse" => &[Layer::Xpos, Layer::Dependency],
                "parse" => &[Layer::Xpos, Layer::Dependency, Layer::Constituency],
                _ => return Err(lacking("annotator", name, &format!("{ANNOTATORS},ner"))),
            });
        }
        Ok(layers)
    }
}

impl Settings {
    pub fn read(query: &str) -> Result<Self, Problem> {
        let mut given = Properties(form_urlencoded::parse(query.as_bytes()).into_owned().collect());
        for map in ["props", "properties"].map(|name| given.0.remove(name)).into_iter().flatten() {
            given.0.extend(properties::parse(&properties::url_decode(&map).unwrap_or(map))?);
        }
        given.choice("outputFormat", &["json"])?;
        given.choice("inputFormat", &["text"])?;
        given.choice("parse.maxlen", &["-1"])?;
        let newlines = given.choice("ssplit.newlineIsSentenceBreak", &["never", "two", "always"])?;
        let language =
            given.0.remove("pipelineLanguage").filter(|language| !language.eq_ignore_ascii_case("english"));
        let settings = Self {
            model: language.unwrap_or(DEFAULT_MODEL.into()),
            layers: given.layers()?,
            splitting: match (given.flag("ssplit.isOneSentence")?, given.flag("ssplit.eolonly")?) {
                (true, _) => Splitting::None,
                (_, true) => Splitting::Lines,
                _ => [Splitting::Anywhere, Splitting::WithinParagraphs, Splitting::WithinLines][newlines],
            },
            whitespace_tokens: given.flag("tokenize.whitespace")?,
            codepoints: given.flag("tokenize.codepoint")?,
            pretty: given.choice("output.prettyPrint", &["true", "false"])? == 0,
            include_text: given.flag("output.includeText")?,
            one_line_trees: given.choice("output.constituencyTree", &["penn", "oneline"])? == 1,
            date: given.0.remove("date"),
            timeout: given
                .0
                .remove("timeout")
                .and_then(|milliseconds| milliseconds.parse().ok())
                .map(Duration::from_millis),
        };
        // Clients send these unasked, and they bear only on things that we lack, such as dates.
        given.0.retain(|name, _| !["resetDefault", "serializer", "ner.useSUTime"].contains(&name.as_str()));
        match given.0.keys().next() {
            Some(name) => Err(lacking("property", name, "those that its manual lists under CoreNLP")),
            None => Ok(settings),
        }
    }
}
