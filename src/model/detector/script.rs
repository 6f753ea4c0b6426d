//! Writing systems, which alone tell many languages.

use std::ops::RangeInclusive;

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use super::Language;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Script {
    Latin,
    Cyrillic,
    Arabic,
    Han,
    Kana,
    /// One whose text is nearly always in this language.
    Of(Language),
}

const fn of(code: &'static str, name: &'static str) -> Script {
    Script::Of(Language { code, name })
}

/// Unicode's blocks, in order.
const BLOCKS: &[(RangeInclusive<char>, Script)] = &[
    ('A'..='\u{2af}', Script::Latin),
    ('\u{370}'..='\u{3ff}', of("el", "Greek")),
    ('\u{400}'..='\u{52f}', Script::Cyrillic),
    ('\u{530}'..='\u{58f}', of("hy", "Armenian")),
    ('\u{590}'..='\u{5ff}', of("he", "Hebrew")),
    ('\u{600}'..='\u{6ff}', Script::Arabic),
    ('\u{900}'..='\u{97f}', of("hi", "Hindi")),
    ('\u{980}'..='\u{9ff}', of("bn", "Bengali")),
    ('\u{a00}'..='\u{a7f}', of("pa", "Punjabi")),
    ('\u{a80}'..='\u{aff}', of("gu", "Gujarati")),
    ('\u{b00}'..='\u{b7f}', of("or", "Odia")),
    ('\u{b80}'..='\u{bff}', of("ta", "Tamil")),
    ('\u{c00}'..='\u{c7f}', of("te", "Telugu")),
    ('\u{c80}'..='\u{cff}', of("kn", "Kannada")),
    ('\u{d00}'..='\u{d7f}', of("ml", "Malayalam")),
    ('\u{d80}'..='\u{dff}', of("si", "Sinhala")),
    ('\u{e00}'..='\u{e7f}', of("th", "Thai")),
    ('\u{e80}'..='\u{eff}', of("lo", "Lao")),
    ('\u{f00}'..='\u{fff}', of("bo", "Tibetan")),
    ('\u{1000}'..='\u{109f}', of("my", "Burmese")),
    ('\u{10a0}'..='\u{10ff}', of("ka", "Georgian")),
    ('\u{1100}'..='\u{11ff}', of("ko", "Korean")),
    ('\u{1200}'..='\u{137f}', of("am", "Amharic")),
    ('\u{1780}'..='\u{17ff}', of("km", "Khmer")),
    ('\u{1e00}'..='\u{1eff}', Script::Latin),
    ('\u{1f00}'..='\u{1fff}', of("el", "Greek")),
    ('\u{3040}'..='\u{30ff}', Script::Kana),
    ('\u{3130}'..='\u{318f}', of("ko", "Korean")),
    ('\u{3400}'..='\u{9fff}', Script::Han),
    ('\u{ac00}'..='\u{d7af}', of("ko", "Korean")),
    ('\u{fb50}'..='\u{fdff}', Script::Arabic),
    ('\u{fe70}'..='\u{fefc}', Script::Arabic),
    ('\u{ff66}'..='\u{ff9f}', Script::Kana),
];

impl Script {
    /// About how many words a run of letters is. A lone letter of another alphabet may be a symbol.
    pub fn words_in(self, letters: usize) -> f32 {
        match self {
            Self::Han | Self::Kana => letters as f32 / 1.5,
            Self::Of(Language { code: "th" | "lo" | "km" | "my", .. }) => letters as f32 / 6.0,
            Self::Latin | Self::Of(Language { code: "ko", .. }) => 1.0,
            _ => f32::from(letters > 1),
        }
    }

    /// `None` for what is no letter.
    pub fn of(character: char) -> Option<Self> {
        if character.is_ascii() {
            return character.is_ascii_alphabetic().then_some(Self::Latin);
        }
        let (block, script) = BLOCKS.get(BLOCKS.partition_point(|(block, _)| *block.end() < character))?;
        // Many of these scripts write vowels and tones as marks.
        let is_letter =
            character.is_alphabetic() || character.general_category_group() == GeneralCategoryGroup::Mark;
        (block.contains(&character) && is_letter).then_some(*script)
    }
}
