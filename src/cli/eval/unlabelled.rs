//! `treeline eval --unlabelled`

use std::path::Path;

use anyhow::{Context, Result};

use super::Arguments;
use crate::cli::print;
use crate::doc::Sentence;
use crate::engine::{WorkerPool, parse_by_seed};
use crate::eval::induction::{LENGTHS, Unlabelled, page, score_unlabelled};
use crate::format::{self, brackets, write_whole};

pub fn run(arguments: &Arguments, gold: &[Sentence], pool: &WorkerPool) -> Result<()> {
    let model = arguments.model.as_ref().map(|name| arguments.engine.folders.get(name)).transpose()?;
    let (system, seeds) = match &model {
        Some(model) => parse_by_seed(pool, model, gold, arguments.decoder, arguments.perplexity)?,
        None => {
            let runs = arguments
                .system
                .iter()
                .chain(&arguments.other_runs)
                .map(|path| read(path))
                .collect::<Result<Vec<_>>>()?;
            (
                runs.first().context("give a system's trees, or a `--model`")?.clone(),
                if runs.len() > 1 { runs } else { Vec::new() },
            )
        }
    };
    let report = score_unlabelled(gold, &system, &seeds)?;
    if let Some(path) = &arguments.report {
        let (name, card) = model
            .map_or(("System".into(), Default::default()), |model| (model.name.clone(), model.card.clone()));
        write_whole(path, page(&name, &card, gold, &system, &report)?.as_bytes())?;
    }
    print(if arguments.json { serde_json::to_string_pretty(&report)? + "\n" } else { table(&report) })
}

/// Only a tree with a treebank's markup is stripped, since the `12` of an induced `T-12` is no function tag.
fn read(path: &Path) -> Result<Vec<Sentence>> {
    let mut trees = format::read_file(path, brackets::read)?;
    let marked_up =
        |tree: &&mut Sentence| tree.words.iter().any(|word| matches!(word.tree_tag(), "-NONE-" | "CODE"));
    trees.iter_mut().filter(marked_up).for_each(Sentence::strip_treebank_markup);
    Ok(trees)
}

fn table(report: &Unlabelled) -> String {
    let mut text = format!(
        "{:18}{}|    All | Corpus\n",
        "Sentence-level F1",
        LENGTHS[..4].iter().map(|longest| format!("|  <= {longest} ")).collect::<String>()
    );
    for row in &report.rows {
        let figures: String = row
            .sentence_f1
            .iter()
            .chain([&row.corpus_f1])
            .map(|share| format!(" |{:7.2}", 100.0 * share))
            .collect();
        text += &format!("{:17}{figures}\n", row.name);
    }
    text.push('\n');
    text.extend(report.other_figures().map(|(name, figure)| format!("{name:17} |{figure:7.2}\n")));
    text
}
