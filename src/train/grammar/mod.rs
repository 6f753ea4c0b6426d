//! Estimates a grammar: from treebanks, from plain sentences, or from both.

mod counting;
mod plain;
mod split_merge;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::config::GrammarConfig;
use super::corpus::Corpus;
use super::run::{Run, Trained};
use crate::engine::WorkerPool;
use crate::grammar::Grammar;
use crate::nn::Tensors;

pub fn train(run: &Run, config: &GrammarConfig, corpora: &[Corpus], scored: &[&Corpus]) -> Result<Trained> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(run.threads.get()).build()?;
    let (mut grammar, mut counts) = match &config.start {
        Some(path) => {
            let path = run.data.join(path);
            let text =
                std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
            (Grammar::from_text(&text).with_context(|| path.display().to_string())?, None)
        }
        None => {
            if let Some(corpus) = corpora.iter().find(|corpus| !corpus.has(crate::doc::Layer::Constituency)) {
                bail!("{} has no `trees` to read a grammar from", corpus.name);
            }
            let sentences: Vec<_> = corpora.iter().flat_map(|corpus| &corpus.sentences).collect();
            let trees: Vec<_> =
                sentences.iter().map(|sentence| config.annotation().apply(sentence)).collect();
            let (mut grammar, counts) = counting::estimate(&trees, config.annotation())?;
            if config.latent_rounds > 0 {
                let graphs = trees
                    .par_iter()
                    .map(|tree| grammar.graph_of(tree))
                    .collect::<Result<Vec<_>, _>>()
                    .map_err(anyhow::Error::msg)?;
                grammar.levels = split_merge::learn(run, &pool, &grammar, &graphs, config);
            }
            (grammar, Some(counts))
        }
    };
    if let Some(path) = &config.sentences {
        grammar =
            plain::re_estimate(run, &pool, grammar, counts.take(), &run.data.join(path), config.iterations)?;
    }
    run.progress.report(&format!(
        "{} rules, {} nonterminals",
        grammar.rules.list.len(),
        grammar.rules.nonterminals.list.len()
    ));
    let Some(file) = grammar.to_file() else {
        ensure!(scored.is_empty(), "only a grammar from a treebank can be scored on `dev` and `test`");
        return Ok(Trained { extension: "pcfg", file: grammar.to_text().into() });
    };

    // The scores are those of the grammar as its file gives it back.
    let (tensors, card) = Tensors::open_stored(&file.into())?;
    let analyser = crate::model::Model::from_tensors(&tensors, card)?;
    let card = super::card(run, &WorkerPool::new("score", run.threads)?, &analyser, scored)?;
    Ok(Trained { extension: "grammar", file: crate::model::store(tensors, &card)? })
}
