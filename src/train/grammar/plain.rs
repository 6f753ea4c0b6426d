//! Inside-outside EM: re-estimates a grammar's probabilities from sentences that have no trees.

use std::path::Path;

use anyhow::{Result, ensure};
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::format::{Lines, read_file};
use crate::grammar::{Grammar, GrammarError};
use crate::train::run::Run;

/// `treebank` holds the counts that the grammar came from, if any, and they stay in every estimate.
pub fn re_estimate(
    run: &Run,
    pool: &ThreadPool,
    grammar: Grammar,
    treebank: Option<Vec<f64>>,
    path: &Path,
    iterations: usize,
) -> Result<Grammar> {
    let lines = read_file(path, |reader| {
        let mut lines = Lines::new(reader);
        let mut all = Vec::new();
        while lines.advance()? {
            all.extend(lines.record().split('\r').map(str::to_owned));
        }
        Ok(all)
    })?;
    let sentences: Vec<Vec<&str>> = lines
        .iter()
        .map(|line| line.split_whitespace().collect::<Vec<_>>())
        .filter(|words| !words.is_empty())
        .collect();
    ensure!(!sentences.is_empty(), "{} has no sentences", path.display());
    // A grammar without probabilities starts with each symbol's rules equally likely.
    let mut rules = grammar.rules.clone();
    rules.normalise();
    let mut grammar = Grammar::new(rules, grammar.treebank)?;
    for iteration in 1..=iterations {
        let expect = |sentences: &[Vec<&str>]| {
            let mut counts = vec![0.0; grammar.rules.list.len()];
            let mut log_probs = Vec::new();
            for words in sentences.iter().filter(|words| grammar.over_budget(words.len(), false).is_none()) {
                log_probs.extend(grammar.add_expected_counts(words, &mut counts)?);
            }
            Ok::<_, GrammarError>((counts, log_probs))
        };
        let shares: Vec<_> = pool.install(|| {
            sentences.par_chunks(sentences.len().div_ceil(16)).map(expect).collect::<Result<_, _>>()
        })?;
        let log_probs: Vec<f64> = shares.iter().flat_map(|share| share.1.iter().copied()).collect();
        ensure!(!log_probs.is_empty(), "the grammar parses none of the sentences in {}", path.display());
        let total = log_probs.iter().sum::<f64>();
        let left_out = sentences.len() - log_probs.len();
        run.progress.advance("grammar", iteration as f32 / iterations as f32);
        run.progress.report(&format!("iteration {iteration}: log-likelihood {total:.4}; {left_out} sentences have no parse or are too long"));

        let mut rules = grammar.rules.clone();
        for (number, rule) in rules.list.iter_mut().enumerate() {
            // A trace of the old value keeps a symbol that no sentence used as it was.
            let before =
                treebank.as_ref().map_or(1e-12 * rule.probability.max(1e-6), |counts| counts[number]);
            rule.probability = before + shares.iter().map(|share| share.0[number]).sum::<f64>();
        }
        rules.normalise();
        grammar = Grammar::new(rules, grammar.treebank)?;
    }
    Ok(grammar)
}
