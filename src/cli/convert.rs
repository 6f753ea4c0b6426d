//! `treeline convert`

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::{print, read_annotated};
use crate::engine::to_dependencies;
use crate::format::conllu;

#[derive(clap::Args)]
pub struct Arguments {
    /// Bracketed trees, or CoNLL-U whose trees are only to be checked
    #[arg(default_value = "-")]
    file: PathBuf,
}

pub fn run(Arguments { file }: Arguments) -> Result<()> {
    let mut text = String::new();
    for (number, mut sentence) in (1..).zip(read_annotated(&file, None)?.0) {
        let projective =
            to_dependencies(&mut sentence).map_err(|error| anyhow!("sentence {number}: {}", error.detail))?;
        sentence.derived.insert("projective", projective);
        conllu::write(&mut text, &sentence, number);
    }
    print(text)
}
