//! From plain text, Markdown or HTML to blocks of text, with offsets into the source.

mod blocks;
mod html;
mod layout;
mod lines;
mod markdown;
mod plain;
mod prose;

use blocks::Blocks;
pub use lines::is_final_mark;
pub use plain::read_plain;
pub use prose::{Cue, LineEnd, Paragraph, Prose, SourceMap};
use serde::{Deserialize, Serialize};

/// Browsers stop nesting elements at the same depth.
pub const MAX_DEPTH: usize = 512;

/// What the text is written in. Markup, code blocks, scripts and styles give no words.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum, utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Markup {
    #[default]
    Plain,
    Markdown,
    Html,
}

/// What a single line break means in plain text: `auto` judges each, `space` ignores them, and `break` ends a
/// sentence at each.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum, utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Newlines {
    #[default]
    Auto,
    Space,
    Break,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("the markup nests more than {MAX_DEPTH} blocks deep")]
pub struct TooDeep;

/// Reads one document of Markdown or HTML, whole or a stretch at a time.
#[derive(Clone)]
pub struct MarkupReader {
    blocks: Blocks,
    /// HTML needs no more state than the open blocks.
    markdown: Option<markdown::State>,
}

impl Markup {
    /// By the ending of a file's name, before any `.gz`.
    pub fn of_file(path: &std::path::Path) -> Self {
        let name = path.to_string_lossy().to_ascii_lowercase();
        match name.trim_end_matches(".gz").rsplit_once('.') {
            Some((_, "md" | "markdown")) => Self::Markdown,
            Some((_, "html" | "htm" | "xhtml")) => Self::Html,
            _ => Self::Plain,
        }
    }
}

impl MarkupReader {
    /// Plain text has [`read_plain`].
    pub fn new(markup: Markup) -> Option<Self> {
        let markdown = (markup == Markup::Markdown).then(markdown::State::default);
        (markup != Markup::Plain).then(|| Self { blocks: Blocks::default(), markdown })
    }

    /// Reads the rest of the document.
    pub fn finish(&mut self, source: String) -> Result<Prose, TooDeep> {
        match &mut self.markdown {
            Some(state) => state.read(&source, &mut self.blocks, true)?,
            None => html::read(&source, 0, &mut self.blocks)?,
        }
        Ok(self.blocks.take(source))
    }

    /// Takes from `pending` the blocks that no later text can change, if they have any words.
    pub fn take_complete(&mut self, pending: &mut String) -> Result<Option<Prose>, TooDeep> {
        let length = match &mut self.markdown {
            Some(state) => state.complete_length(pending),
            None => html::complete_length(pending),
        };
        if length == 0 {
            return Ok(None);
        }
        let mut next = self.clone();
        match &mut next.markdown {
            Some(state) => state.read(&pending[..length], &mut next.blocks, false)?,
            None => html::read(&pending[..length], 0, &mut next.blocks)?,
        }
        let mut prose = next.blocks.take(String::new());
        if prose.paragraphs.is_empty() {
            return Ok(None);
        }
        let rest = pending.split_off(length);
        prose.map.source = std::mem::replace(pending, rest);
        *self = next;
        Ok(Some(prose))
    }
}

#[cfg(test)]
mod tests;
