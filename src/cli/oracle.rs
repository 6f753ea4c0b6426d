//! `treeline oracle`

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::print;
use crate::doc::{SentenceError, TransitionSystem};
use crate::engine::{Coverage, Oracle};
use crate::format::{AnnotatedFile, AnnotationFormat};

#[derive(clap::Args)]
pub struct Arguments {
    /// Dependency trees, as CoNLL-U
    #[arg(default_value = "-")]
    file: PathBuf,
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    system: TransitionSystem,
    /// Lift crossing arcs first, and mark their relations
    #[arg(long)]
    pseudo_projective: bool,
    /// Count the trees and crossing arcs that come back, in place of a line of JSON for each tree
    #[arg(long)]
    summary: bool,
}

pub fn run(Arguments { file, system, pseudo_projective, summary }: Arguments) -> Result<()> {
    let oracle = Oracle { system, pseudo_projective };
    let mut coverage = Coverage::default();
    for (number, sentence) in (1..).zip(AnnotatedFile::open(&file)?.sentences(AnnotationFormat::Conllu)) {
        let sentence = sentence?;
        let named = |error: SentenceError| anyhow!("sentence {number}: {}", error.detail);
        match summary {
            true => oracle.measure(&sentence, &mut coverage).map_err(named)?,
            false => print(serde_json::to_string(&oracle.derive(&sentence).map_err(named)?)? + "\n")?,
        }
    }
    if summary { print(serde_json::to_string_pretty(&coverage)? + "\n") } else { Ok(()) }
}
