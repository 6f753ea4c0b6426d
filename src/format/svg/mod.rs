//! Pictures of trees. They use plain SVG shapes and no style sheet, so editors and converters agree on them.

mod arcs;
mod canvas;
mod phrases;

use canvas::Canvas;
pub use canvas::escape;

use crate::doc::Sentence;

const MARGIN: f32 = 12.0;
const BETWEEN_FIGURES: f32 = 30.0;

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
            let Canvas { shapes, size: [figure_width, height] } = canvas;
            let title = escape(&sentence.text);
            body += &format!(
                r#"<g class="{kind}" transform="translate({MARGIN} {top:.0})"><title>{title}</title>{shapes}</g>"#
            );
            (width, top) = (width.max(figure_width), top + height + BETWEEN_FIGURES);
        }
    }
    let width = (width + 2.0 * MARGIN).ceil();
    let height = (top - BETWEEN_FIGURES + MARGIN).max(2.0 * MARGIN).ceil();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"Helvetica, Arial, sans-serif\" text-anchor=\"middle\" \
         fill=\"currentColor\">{body}</svg>\n"
    )
}
