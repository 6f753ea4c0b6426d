//! `treeline parse`

use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};

use super::print;
use super::stream::Inputs;
use crate::doc::{Document, Part};
use crate::engine::{Input, Job, Options};
use crate::format::{Format, FormatOptions, Output, Table, documents};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    format: FormatOptions,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    engine: super::Engine,
}

pub fn run(Arguments { inputs, format, mut options, engine }: Arguments) -> Result<()> {
    let models = engine.folders.registry(options.model.as_mut())?;
    inputs.fit(&mut options.text)?;
    if format.format == Format::Brackets {
        options.layers.get_or_insert_default().push(crate::doc::Layer::Constituency);
    }
    options.fit(format.format, inputs.input == Input::Conllu)?;
    let fields = inputs.fields.keep_fields.clone();
    ensure!(
        fields.is_empty() || matches!(format.format, Format::Json | Format::Tsv),
        "only `--format json` and `tsv` have a place for `--keep-fields`"
    );
    let output = Output::new(format, true, Table { fields, ..options.table() });
    let job = Job::new(&models, options)?;
    match output {
        Some(output) => inputs.print(&job, engine.threads, output),
        None => print_documents(inputs, &job, engine.threads, format.format),
    }
}

/// spaCy's JSON has a line for each document. A picture has them all.
fn print_documents(inputs: Inputs, job: &Arc<Job>, threads: NonZeroUsize, format: Format) -> Result<()> {
    let write = |parts: Vec<Part>| {
        let bytes = documents::write(format, &Document::from_parts(parts), false)
            .map_err(|error| anyhow!(error.detail))?;
        print(bytes).and_then(|()| print(if format == Format::Spacy { "\n" } else { "" }))
    };
    let mut held = Vec::new();
    let outcome = inputs.analyze(job, threads, std::convert::identity, |parts| {
        parts.into_iter().try_for_each(|part| {
            let whole = part.closes && format == Format::Spacy;
            held.push(part);
            if whole { write(std::mem::take(&mut held)) } else { Ok(()) }
        })
    });
    if format == Format::Svg && !held.is_empty() {
        write(held)?;
    }
    outcome
}
