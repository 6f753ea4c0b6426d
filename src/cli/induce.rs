//! `treeline induce`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;

use super::train::Training;
use crate::model::induced::Form;

#[derive(clap::Args)]
pub struct Arguments {
    /// Plain text, or JSON lines if the name ends in .jsonl; unpacked if it ends in .gz
    files: Vec<PathBuf>,
    /// A TOML file of settings, and perhaps of more text
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    /// How sentences and words are found in the files
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    input: crate::engine::TextKind,
    /// The kind of grammar [default: neural]
    #[arg(long, value_enum, ignore_case = true)]
    form: Option<Form>,
    /// How many grammars to train, whose trees are then averaged [default: 4]
    #[arg(long, value_name = "N")]
    seeds: Option<NonZeroUsize>,
    /// Passes over the text for each seed [default: 5]
    #[arg(long, value_name = "N")]
    epochs: Option<NonZeroUsize>,
    #[command(flatten)]
    training: Training,
}

#[cfg(not(feature = "train"))]
pub fn run(_: Arguments) -> Result<()> {
    Err(super::needs_training("induce"))
}

#[cfg(feature = "train")]
pub fn run(Arguments { files, recipe, input, form, seeds, epochs, training }: Arguments) -> Result<()> {
    anyhow::ensure!(
        !files.is_empty() || recipe.is_some(),
        "give files of text, or a `--recipe` that lists some"
    );
    let files = files.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?;
    let mut config = crate::train::Config::for_induction(recipe.as_deref(), &files, input)?;
    let induction = &mut config.induction;
    induction.shape.form = form.unwrap_or(induction.shape.form);
    induction.seeds = seeds.map_or(induction.seeds, Into::into);
    induction.schedule.epochs = epochs.map_or(induction.schedule.epochs, Into::into);
    training.run(config, recipe.as_deref().unwrap_or("induced".as_ref()), None).map(drop)
}
