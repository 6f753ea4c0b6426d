//! Pictures of trees. They use plain SVG shapes and no style sheet, so editors and converters agree on them.

mod arcs;
mod canvas;
mod phrases;

use canvas::Canvas;
pub use canvas::escape;

use crate::doc::Sentence;

const MARGIN: f32 = 12.0;
const BETWEEN_FIGURES: f32 = 30.0;
const STROKE: &str = r#"fill="none" stroke="currentColor" stroke-width="0.9""#;

/// At least the bytes that a sentence adds to a picture with both its trees and its entities, if labels have at
/// most 20 bytes and there are at most two phrases for each word.
pub fn max_bytes(words: usize, text_bytes: usize) -> usize {
    // Each figure has the text as its title and as its words, and XML takes up to six bytes for one.
    words.saturating_mul(1300).saturating_add(text_bytes.saturating_mul(24)).saturating_add(600)
}

/// The sentences one below another, each with the trees that it has, or else with its words and tags.
pub fn draw<'a>(sentences: impl IntoIterator<Item = &'a Sentence>) -> String {
    let mut body = String::new();
    let mut width = 0f32;
    let mut top = MARGIN;
    for sentence in sentences {
        let phrases =
            sentence.constituents.as_ref().map(|tree| ("constituency", phrases::draw(sentence, tree)));
        let arcs =
            (phrases.is_none() || sentence.heads().is_some()).then(|| ("dependency", arcs::draw(sentence)));
        for (kind, canvas) in arcs.into_iter().chain(phrases) {
            let Canvas { shapes, lines, size: [figure_width, height] } = canvas;
            let title = escape(&sentence.text);
            body += &format!(
                r#"<g class="{kind}" transform="translate({MARGIN} {top:.0})"><title>{title}</title><g {STROKE}>{lines}</g>{shapes}</g>"#
            );
            (width, top) = (width.max(figure_width), top + height + BETWEEN_FIGURES);
        }
    }
    let width = (width + 2.0 * MARGIN).ceil();
    let height = (top - BETWEEN_FIGURES + MARGIN).max(2.0 * MARGIN).ceil();
    let start = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"Helvetica, Arial, sans-serif\" text-anchor=\"middle\" \
         fill=\"currentColor\">"
    );
    body.insert_str(0, &start);
    body + "</svg>\n"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::doc::{Constituent, Entity, Word, link_parents};

    #[test]
    fn the_estimate_is_above_a_crowded_pictures_size_and_near_it() {
        let label = || "M".repeat(20).into();
        let doubt = Some(0.5);
        for words in [1, 2000] {
            let word = Word {
                upos: Some(label()),
                deprel: Some(label()),
                head: Some(1),
                head_prob: doubt,
                ..Word::new("\"")
            };
            let mut sentence = Sentence::from_words(vec![word; words]);
            let phrase =
                |first| Constituent { label: label(), first, last: words, prob: doubt, ..Default::default() };
            let mut phrases: Vec<_> = (1..=words).flat_map(|id| [phrase(id), phrase(id)]).collect();
            link_parents(&mut phrases);
            sentence.constituents = Some(phrases);
            let entity = |id| Entity { label: label(), first: id, last: id, prob: doubt, id: None };
            sentence.entities = Some((1..=words).map(entity).collect());
            let bytes = draw([&sentence]).len();
            assert!((bytes..2 * bytes).contains(&max_bytes(words, sentence.text.len())), "{bytes}");
        }
    }
}
