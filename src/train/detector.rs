//! Fits the language detector. Each corpus's `name` is its language.

use anyhow::{Context, Result, bail};

use super::run::{Run, Trained};
use super::text;
use crate::format::{self, conllu};
use crate::model::detector;

pub fn train(run: &Run) -> Result<Trained> {
    let mut texts = Vec::new();
    for source in &run.config.train {
        let language = source.name.as_deref().context("each corpus needs its language as its `name`")?;
        let paragraphs = match (&source.text, &source.conllu) {
            (Some(path), _) => text::sample(&run.data.join(path), source.input, source.words)?,
            (_, Some(path)) => {
                let sentences = format::read_file(&run.data.join(path), conllu::read)?;
                sentences.into_iter().map(|sentence| sentence.text).collect()
            }
            _ => bail!("the detector learns from `text` or `conllu`"),
        };
        texts.push((language, paragraphs));
    }
    Ok(Trained { extension: "bin", file: detector::learn(&texts).map_err(anyhow::Error::msg)? })
}
