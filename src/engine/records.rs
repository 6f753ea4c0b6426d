//! Documents as JSON lines.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::{Content, Source};
use crate::format::{Id, read_line, without_place};

/// Which fields of a record are read.
#[derive(Clone, PartialEq, clap::Args)]
pub struct RecordFields {
    /// The field of JSON lines that has the text
    #[arg(long, value_name = "NAME", default_value = "text")]
    text_field: String,
    /// Fields of JSON lines to carry through to the output, as `fields`
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub keep_fields: Vec<String>,
}

impl Default for RecordFields {
    fn default() -> Self {
        Self { text_field: "text".into(), keep_fields: Vec::new() }
    }
}

impl RecordFields {
    pub fn read(&self, line: &str) -> Result<Source, String> {
        let text_field = self.text_field.as_str();
        let record: BTreeMap<String, &RawValue> = read_line(line, &format!("`{text_field}`"))?;
        let field = |name: &str| record.get(name).copied().filter(|value| value.get() != "null");
        let string = |name: &str| {
            let read = field(name).map(|value| serde_json::from_str::<String>(value.get()));
            read.transpose().map_err(|error| format!("{name}: {}", without_place(&error)))
        };
        let text = string(text_field)?
            .ok_or_else(|| format!("missing field `{text_field}`; `--text-field` names another"))?;
        let id = field("id").map(|value| serde_json::from_str::<Id>(value.get()));
        let id = id.transpose().map_err(|_| "`id` must be a string or a number")?;
        let kept: BTreeMap<_, _> =
            self.keep_fields.iter().filter_map(|name| record.get_key_value(name)).collect();
        let fields = (!self.keep_fields.is_empty()).then(|| serde_json::to_string(&kept));
        Ok(Source {
            model: string("model")?,
            language: string("language")?,
            fields: fields.transpose().map_err(|error| error.to_string())?,
            ..Source::whole(id.map(|id| id.0), Content::Text(text))
        })
    }
}
