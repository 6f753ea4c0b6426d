//! A row for each word, with tabs between the cells and quotes as in RFC 4180.

use std::fmt::Write;

use crate::doc::{OffsetUnit, Part};

const COLUMNS: &str = "document\tlanguage\tparagraph\tsentence\tid\ttext\tstart\tend\tlemma\tupos\txpos\tfeats\thead\tdeprel\tentity";
const PROBABILITIES: [&str; 3] = ["upos_prob", "head_prob", "deprel_prob"];

#[derive(Clone, Default)]
pub struct Table {
    pub probabilities: bool,
    pub enhanced: bool,
    /// The names of the fields that documents carry through.
    pub fields: Vec<String>,
}

impl Table {
    pub fn header(&self) -> String {
        let mut out = COLUMNS.to_owned();
        let extra = self.enhanced.then_some("deps").into_iter();
        let extra = extra.chain(PROBABILITIES.into_iter().filter(|_| self.probabilities));
        extra.chain(self.fields.iter().map(String::as_str)).for_each(|name| push_cell(&mut out, name));
        out + "\n"
    }

    /// A document without an id has its number, from 0.
    pub fn write(&self, out: &mut String, part: &Part, unit: OffsetUnit) {
        let mut document = String::new();
        push_cell(
            &mut document,
            &part.metadata.id.clone().unwrap_or_else(|| part.place.documents.to_string()),
        );
        push_cell(&mut document, &part.metadata.language);
        let fields = self.field_cells(part.metadata.fields.as_deref());
        for (number, sentence) in (part.place.sentences_in_document..).zip(&part.sentences) {
            let offset = unit.converter(&sentence.text, sentence.start);
            let mut arcs = sentence.enhanced.iter().flatten().peekable();
            for ((id, word), entity) in (1..).zip(&sentence.words).zip(sentence.entities_by_word()) {
                out.push_str(&document[1..]);
                [sentence.paragraph, number, id]
                    .into_iter()
                    .for_each(|number| push_number(out, Some(number)));
                push_cell(out, &word.form);
                [word.span.start, word.span.end]
                    .into_iter()
                    .for_each(|byte| push_number(out, Some(offset(byte))));
                for tag in [&word.lemma, &word.upos, &word.xpos, &word.feats] {
                    push_cell(out, tag.as_deref().unwrap_or_default());
                }
                push_number(out, word.head);
                push_cell(out, word.deprel.as_deref().unwrap_or_default());
                let tag = entity
                    .map(|entity| format!("{}-{}", if entity.first == id { 'B' } else { 'I' }, entity.label));
                push_cell(out, tag.as_deref().unwrap_or(if sentence.entities.is_some() { "O" } else { "" }));
                if self.enhanced {
                    let own = std::iter::from_fn(|| arcs.next_if(|arc| arc.dependent == id));
                    push_cell(
                        out,
                        &own.map(|arc| format!("{}:{}", arc.head, arc.deprel)).collect::<Vec<_>>().join("|"),
                    );
                }
                for prob in [word.upos_prob, word.head_prob, word.deprel_prob]
                    .into_iter()
                    .filter(|_| self.probabilities)
                {
                    out.push('\t');
                    prob.into_iter()
                        .for_each(|prob| write!(out, "{prob:.4}").expect("a string takes anything"));
                }
                out.extend([&fields, "\n"]);
            }
        }
    }

    /// A string is its text, and any other value its JSON.
    fn field_cells(&self, fields: Option<&str>) -> String {
        let values: std::collections::BTreeMap<String, &serde_json::value::RawValue> =
            fields.and_then(|fields| serde_json::from_str(fields).ok()).unwrap_or_default();
        let mut cells = String::new();
        for name in &self.fields {
            let json =
                values.get(name).map(|value| value.get()).filter(|json| *json != "null").unwrap_or_default();
            push_cell(&mut cells, serde_json::from_str::<String>(json).as_deref().unwrap_or(json));
        }
        cells
    }
}

fn push_number(out: &mut String, number: Option<usize>) {
    out.push('\t');
    let mut digits = itoa::Buffer::new();
    out.push_str(number.map_or("", |number| digits.format(number)));
}

/// Whether a spreadsheet would compute the text, once any apostrophes before it are gone.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches(['\'', '\t', '\r', '\n', ' ']);
    text.strip_prefix(['=', '+', '-', '@']).is_some_and(|rest| {
        let is_number = !text.starts_with(['=', '@'])
            && rest.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','));
        !is_number && rest.contains(char::is_alphanumeric)
    })
}

/// Appends a tab and a cell. A formula gets an apostrophe before it, which makes it text.
pub fn push_cell(out: &mut String, text: &str) {
    let guard = if is_formula(text) { "'" } else { "" };
    match text.bytes().any(|byte| matches!(byte, b'"' | b'\t' | b'\n' | b'\r')) {
        true => out.extend(["\t\"", guard, &text.replace('"', "\"\""), "\""]),
        false => out.extend(["\t", guard, text]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_stay_text() {
        for (text, expected) in [
            ("a\"b", "\"a\"\"b\""),
            ("a\tb", "\"a\tb\""),
            ("=1+1", "'=1+1"),
            ("'=A1", "''=A1"),
            ("-2+3", "'-2+3"),
            ("@SUM(1)", "'@SUM(1)"),
            ("-2.5", "-2.5"),
            ("--", "--"),
            ("'s", "'s"),
        ] {
            let mut cell = String::new();
            push_cell(&mut cell, text);
            assert_eq!(&cell[1..], expected);
        }
    }
}
