//! The formats that carry annotations, for the commands and endpoints that take any of them.

use super::{ReadError, brackets, conllu, iob, without_bom};
use crate::doc::Sentence;

#[derive(Clone, Copy, PartialEq, serde::Deserialize, clap::ValueEnum, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum AnnotationFormat {
    Conllu,
    Brackets,
    Iob,
}

impl AnnotationFormat {
    /// The first that is no comment.
    pub fn first_line(file: &[u8]) -> &str {
        let text = file.utf8_chunks().next().map_or("", |chunk| without_bom(chunk.valid()));
        text.lines()
            .map(str::trim)
            .find(|line| !line.is_empty() && !line.starts_with('#'))
            .unwrap_or_default()
    }

    /// By the first line: a bracket starts a tree, and CoNLL-U has more columns than IOB.
    pub fn of(file: &[u8]) -> Self {
        match Self::first_line(file) {
            line if line.starts_with('(') => Self::Brackets,
            line if (1..=6).contains(&line.split_whitespace().count()) => Self::Iob,
            _ => Self::Conllu,
        }
    }

    /// Trees lose their traces and function tags.
    pub fn read(self, file: &[u8]) -> Result<Vec<Sentence>, ReadError> {
        match self {
            Self::Conllu => conllu::read(file),
            Self::Brackets => brackets::read_stripped(file),
            Self::Iob => iob::read(file),
        }
    }
}
