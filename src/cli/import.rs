//! `treeline import`

use std::path::PathBuf;

use anyhow::Result;

use crate::nn::Precision;

#[derive(clap::Args)]
pub struct Arguments {
    /// A name on the Hugging Face hub, such as openai-community/gpt2, or a folder
    model: String,
    /// The file to write [default: the last part of the name, ending in .model]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// For the model's card
    #[arg(long, value_name = "CODE", default_value = "en")]
    language: String,
    /// For the model's card
    #[arg(long, value_name = "NAME", default_value = "")]
    licence: String,
    /// How the model file stores its weights. f32 is for measuring what int8 loses
    #[arg(long, value_enum, default_value_t)]
    precision: Precision,
}

#[cfg(not(feature = "train"))]
pub fn run(_: Arguments) -> Result<()> {
    Err(super::needs_training("import"))
}

#[cfg(feature = "train")]
pub fn run(Arguments { model, output, language, licence, precision }: Arguments) -> Result<()> {
    let name = std::path::Path::new(&model).file_name().unwrap_or("imported".as_ref());
    let output = output.unwrap_or_else(|| PathBuf::from(name).with_added_extension("model"));
    let inputs =
        ["config.json", "tokenizer.json", "model.safetensors"].map(|file| PathBuf::from(&model).join(file));
    crate::format::refuse_overwriting(&output, inputs)?;
    let description = format!("Imported from {}.", name.display());
    let card = crate::doc::Card { language, licence, description, ..Default::default() };
    super::save(&output, &crate::train::import(&model, precision, &card)?)
}
