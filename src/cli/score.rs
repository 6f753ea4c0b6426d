//! `treeline score`

use anyhow::Result;

use super::stream::Inputs;
use crate::doc::Layer;
use crate::engine::{Input, Job, Options, TextOptions};
use crate::format::Output;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// A model or a grammar [default: en-lm for text, and en for the trees of --input conllu or brackets]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    #[command(flatten)]
    text: TextOptions,
    #[command(flatten)]
    engine: super::Engine,
}

pub fn run(Arguments { inputs, mut model, mut text, engine }: Arguments) -> Result<()> {
    let models = engine.folders.registry(model.as_mut())?;
    inputs.fit(&mut text)?;
    let trees = match inputs.input {
        Input::Conllu => Some(Layer::Dependency),
        Input::Brackets => Some(Layer::Constituency),
        _ => None,
    };
    let job = Job::new(&models, Options { model, text, ..Options::default() }.scores(trees))?;
    inputs.print(&job, engine.threads, Output::scores(true))
}
