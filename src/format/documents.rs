//! The formats that are written from whole documents.

use super::{Format, push_json, spacy, svg};
use crate::doc::{Document, SentenceError};

/// Given trees can be longer than parsed ones, and laying out arcs takes the square of their number.
const MAX_DRAWN_WORDS: usize = 2000;

/// With `many`, spaCy's documents are a list even if there is one.
pub fn write(format: Format, documents: &[Document], many: bool) -> Result<Vec<u8>, SentenceError> {
    if format == Format::Svg {
        let sentences = documents.iter().flat_map(|document| &document.sentences);
        if let Some(words) =
            sentences.clone().map(|sentence| sentence.words.len()).find(|&words| words > MAX_DRAWN_WORDS)
        {
            let detail = format!(
                "the sentence has {words} words and the limit for a picture is {MAX_DRAWN_WORDS}; divide it"
            );
            return Err(SentenceError { code: "sentence_too_long", detail });
        }
        return Ok(svg::draw(sentences).into());
    }
    let mut json = Vec::from_iter(many.then_some(b'['));
    for (index, document) in documents.iter().enumerate() {
        json.extend((index > 0).then_some(b','));
        push_json(&mut json, &spacy::Doc::new(document));
    }
    json.extend(many.then_some(b']'));
    Ok(json)
}
