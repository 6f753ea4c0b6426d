//! Text and lines, for one figure.

use std::fmt::Write;

use unicode_width::UnicodeWidthChar;

use crate::doc::Sentence;
use crate::interrupt;

#[derive(Clone, Copy)]
pub enum Style {
    Word,
    Tag,
    Relation,
    Phrase,
    Entity,
}

impl Style {
    fn size(self) -> f32 {
        match self {
            Self::Word => 15.0,
            Self::Phrase => 13.0,
            Self::Tag | Self::Relation | Self::Entity => 11.0,
        }
    }

    fn attributes(self) -> &'static str {
        match self {
            Self::Word => r#"class="word""#,
            Self::Tag => r#"class="tag" fill-opacity="0.7""#,
            Self::Relation => r#"class="relation""#,
            Self::Entity => r#"class="entity" font-weight="bold""#,
            Self::Phrase => r#"class="phrase" font-weight="bold""#,
        }
    }

    /// A little over the text's width in Helvetica, since the viewer chooses the font.
    pub fn width(self, text: &str) -> f32 {
        let ems = text.chars().map(|character| match character {
            'i' | 'j' | 'l' | 'f' | 't' | 'r' | 'I' | '.' | ',' | ':' | ';' | '\'' | '!' | '(' | ')'
            | ' ' => 0.33,
            'm' | 'w' | 'M' | 'W' | '@' | '%' | '—' | '…' => 0.95,
            _ if character.is_uppercase() => 0.74,
            _ => 0.58 * character.width().unwrap_or(1) as f32,
        });
        ems.sum::<f32>() * self.size()
    }
}

/// A label, with its probability if that is known and leaves real doubt.
pub fn with_doubt(label: &str, probability: Option<f32>) -> String {
    probability
        .filter(|&probability| probability < 0.95)
        .map_or(label.into(), |probability| format!("{label} {:.0}%", 100.0 * probability))
}

pub fn escape(text: &str) -> String {
    // XML has no way to write most control characters.
    let writable = |c: char| !(c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'));
    let shown = text.chars().map(|c| {
        if c.is_whitespace() {
            ' '
        } else if writable(c) {
            c
        } else {
            '\u{fffd}'
        }
    });
    quick_xml::escape::escape(shown.collect::<String>()).into_owned()
}

#[derive(Default)]
pub struct Canvas {
    pub shapes: String,
    /// Paths that share their stroke.
    pub lines: String,
    pub size: [f32; 2],
}

impl Canvas {
    /// `y` is the baseline.
    pub fn text(&mut self, [x, y]: [f32; 2], style: Style, text: &str) {
        interrupt::check();
        let size = style.size();
        let attributes = style.attributes();
        let escaped = escape(text);
        self.push(format_args!(
            r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" {attributes}>{escaped}</text>"#
        ));
        self.size = [self.size[0].max(x + style.width(text) / 2.0), self.size[1].max(y + size / 3.0)];
    }

    pub fn line(&mut self, path: std::fmt::Arguments) {
        write!(self.lines, r#"<path d="{path}"/>"#).expect("a string takes anything");
    }

    /// A bracket with a label under the words of each entity, below all else.
    pub fn entities(&mut self, sentence: &Sentence, centre: impl Fn(usize) -> f32) {
        let y = self.size[1] + 8.0;
        for entity in sentence.entities.iter().flatten() {
            let edge = |id: usize, side: f32| {
                centre(id - 1) + side * Style::Word.width(&sentence.words[id - 1].form) / 2.0
            };
            let left = edge(entity.first, -1.0);
            let right = edge(entity.last, 1.0);
            let label = with_doubt(&entity.label, entity.prob);
            self.line(format_args!("M{left:.1} {:.1}v4H{right:.1}v-4", y - 4.0));
            self.text(
                [((left + right) / 2.0).max(Style::Entity.width(&label) / 2.0), y + 13.0],
                Style::Entity,
                &label,
            );
        }
    }

    /// An arrowhead that points down.
    pub fn arrowhead(&mut self, [x, y]: [f32; 2]) {
        self.push(format_args!(r#"<path d="M{x:.1} {y:.1}l-2.8 -7h5.6z"/>"#));
    }

    fn push(&mut self, shape: std::fmt::Arguments) {
        self.shapes.write_fmt(shape).expect("a string takes anything");
    }
}
