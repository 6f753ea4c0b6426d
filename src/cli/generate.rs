//! `treeline generate`

use anyhow::Result;

use super::print;
use crate::engine::{GenerateOptions, Generation};

#[derive(clap::Args)]
pub struct Arguments {
    /// A grammar's name, or its file
    #[arg(long, value_name = "NAME", visible_alias = "model")]
    grammar: String,
    #[command(flatten)]
    options: GenerateOptions,
    #[arg(long, value_enum, ignore_case = true, default_value = "json")]
    format: Format,
    #[command(flatten)]
    folders: super::Folders,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// What /v1/generate gives
    Json,
    /// A sentence on each line
    Sentences,
    /// A tree on each line
    Brackets,
}

pub fn run(Arguments { mut grammar, options, format, folders }: Arguments) -> Result<()> {
    let generation = Generation::new(folders.registry(Some(&mut grammar))?.grammar(&grammar)?, options);
    generation.plan()?;
    let mut text = String::new();
    match format {
        Format::Json => return print(generation.to_json()?).and_then(|()| print("\n")),
        Format::Sentences => generation.for_each(|sentence| text.extend([&sentence.text, "\n"]))?,
        Format::Brackets => generation.for_each(|sentence| text.extend([&sentence.brackets, "\n"]))?,
    }
    print(text)
}
