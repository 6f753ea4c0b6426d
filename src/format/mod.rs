//! Readers and writers. Every reader's error names its line.

mod annotated;
pub mod brackets;
mod choice;
pub mod conllu;
pub mod documents;
mod files;
pub mod iob;
pub mod json;
mod json_input;
mod lines;
mod output;
pub mod pairs;
pub mod scores;
pub mod spacy;
pub mod svg;
mod table;

pub use annotated::{AnnotatedFile, AnnotationFormat};
pub use choice::{Format, FormatOptions};
pub use files::{
    FileError, Reader, is_json_lines, is_packed, open, read_file, refuse_overwriting, write_whole,
};
pub use json_input::{Id, read_line, whole_number, whole_numbers, without_place};
pub use lines::{Lines, ReadError, excerpt, without_bom};
pub use output::{Failure, Output, Written, json_frame, push_json};
pub use table::{Table, push_cell};

/// White space to any common reader of our output: Python also splits at U+001C to U+001F.
pub fn is_separator(character: char) -> bool {
    character.is_whitespace() || ('\u{1c}'..='\u{1f}').contains(&character)
}
