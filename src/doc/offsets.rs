//! The units in which callers count text.

use serde::{Deserialize, Serialize};

/// The unit of `start` and `end`. Python counts code points, JavaScript and Java UTF-16, Rust and Go UTF-8.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum, utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum OffsetUnit {
    /// Unicode code points.
    #[default]
    Codepoint,
    /// Bytes.
    Utf8,
    /// UTF-16 code units.
    Utf16,
}

impl OffsetUnit {
    /// Of a text, in this unit.
    pub fn length(self, text: &str) -> usize {
        match self {
            Self::Codepoint => text.chars().count(),
            Self::Utf8 => text.len(),
            Self::Utf16 => text.encode_utf16().count(),
        }
    }

    /// A function from byte offsets in `text` to offsets in this unit, counted from `start`.
    pub(crate) fn converter(self, text: &str, start: usize) -> impl Fn(usize) -> usize + use<> {
        let mut table = Vec::new();
        if self != Self::Utf8 && !text.is_ascii() {
            let mut offset = 0;
            for character in text.chars() {
                table.extend(std::iter::repeat_n(offset, character.len_utf8()));
                offset += if self == Self::Utf16 { character.len_utf16() } else { 1 };
            }
            table.push(offset);
        }
        move |byte| start + table.get(byte).copied().unwrap_or(byte)
    }
}
