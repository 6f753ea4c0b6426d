//! Readers and writers. Every reader's error names its line.

mod annotated;
pub mod brackets;
pub mod conllu;
mod files;
pub mod iob;
pub mod json;
mod json_input;
mod lines;
mod output;
pub mod pairs;
pub mod spacy;
pub mod svg;

pub use annotated::AnnotationFormat;
pub use files::{FileError, Reader, is_json_lines, is_packed, open, read_file, write_whole};
pub use json_input::{read_line, whole_number, whole_numbers};
pub use lines::{Lines, ReadError, excerpt, without_bom};
pub use output::{Failure, Output, Writer, Written, json_frame, push_json, write_json_part};

/// White space to any common reader of our output: Python also splits at U+001C to U+001F.
pub fn is_separator(character: char) -> bool {
    character.is_whitespace() || ('\u{1c}'..='\u{1f}').contains(&character)
}
