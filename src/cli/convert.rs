//! `treeline convert`

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::print;
use crate::engine::to_dependencies;
use crate::format::{AnnotatedFile, conllu};

/// Output is printed once there is this much.
const BUFFER_BYTES: usize = 1 << 16;

#[derive(clap::Args)]
pub struct Arguments {
    /// Bracketed trees, or CoNLL-U whose trees are only to be checked
    #[arg(default_value = "-")]
    file: PathBuf,
}

pub fn run(Arguments { file }: Arguments) -> Result<()> {
    let mut text = String::new();
    let file = AnnotatedFile::open(&file)?;
    let format = file.guess();
    for (number, sentence) in (1..).zip(file.sentences(format)) {
        let mut sentence = sentence?;
        let projective =
            to_dependencies(&mut sentence).map_err(|error| anyhow!("sentence {number}: {}", error.detail))?;
        sentence.derived.insert("projective", projective);
        conllu::write(&mut text, &sentence, number);
        if text.len() >= BUFFER_BYTES {
            print(std::mem::take(&mut text))?;
        }
    }
    print(text)
}
