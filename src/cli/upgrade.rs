//! `treeline upgrade`

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::format;
use crate::model;
use crate::nn::Tensors;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .model or .grammar file of any version
    file: PathBuf,
    /// The file to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
}

pub fn run(Arguments { file, output }: Arguments) -> Result<()> {
    format::refuse_overwriting(&output, [&file])?;
    let upgraded = Tensors::open_stored(&super::read_bytes(&file)?.into())
        .and_then(|(tensors, card)| model::store(tensors, &card));
    super::save(&output, &upgraded.with_context(|| format!("cannot load {}", file.display()))?)
}
