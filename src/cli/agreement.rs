//! `treeline agreement`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::print;
use crate::engine::{DEFAULT_SCORER, WorkerPool, score_agreement};
use crate::eval::agreement::{Accuracy, MOST_ATTRACTORS, draw_tests};
use crate::format::{self, conllu};

#[derive(clap::Args)]
pub struct Arguments {
    /// Universal Dependencies trees with lemmas and features, as CoNLL-U
    #[arg(required = true)]
    treebank: Vec<PathBuf>,
    /// A model or grammar that scores sentences
    #[arg(long, value_name = "NAME", default_value = DEFAULT_SCORER)]
    model: String,
    /// Replace the content words by others with the same tags and features
    #[arg(long)]
    nonce: bool,
    /// Chooses those words
    #[arg(long, requires = "nonce")]
    seed: Option<u64>,
    /// Print the counts as JSON, in place of a table
    #[arg(long)]
    json: bool,
    /// Print the tests as minimal pairs, which `treeline eval` reads, and score nothing
    #[arg(long, conflicts_with_all = ["json", "model"])]
    print_pairs: bool,
    #[command(flatten)]
    engine: super::Engine,
}

pub fn run(Arguments { treebank, model, nonce, seed, json, print_pairs, engine }: Arguments) -> Result<()> {
    let mut sentences = Vec::new();
    for path in &treebank {
        sentences.extend(format::read_file(path, conllu::read)?);
    }
    let tests = draw_tests(&sentences, nonce.then(|| seed.unwrap_or(1)));
    ensure!(
        !tests.is_empty(),
        "the treebank has no noun that is the subject of a later verb whose lemma it has in both numbers; \
         it needs lemmas, UPOS, `Number` features and `nsubj`"
    );
    if print_pairs {
        let line = |[good, bad]: [&String; 2]| {
            format!("{}\n", serde_json::json!({"sentence_good": good, "sentence_bad": bad}))
        };
        return print(
            tests
                .iter()
                .map(|test| line(test.sentences.each_ref().map(|sentence| &sentence.text)))
                .collect::<String>(),
        );
    }
    let report =
        score_agreement(&WorkerPool::new("score", engine.threads)?, &*engine.folders.get(&model)?, &tests)?;
    if json {
        return print(serde_json::to_string_pretty(&report)? + "\n");
    }
    let row = |name: String, Accuracy { tests, correct }| {
        format!("{name:11}|{tests:7} |{:9.1}\n", 100.0 * correct as f64 / tests as f64)
    };
    let name = |count: usize| format!("{count}{}", if count == MOST_ATTRACTORS { " or more" } else { "" });
    let rows: String =
        report.by_attractors.iter().map(|(&count, &accuracy)| row(name(count), accuracy)).collect();
    print(format!("Attractors |  Tests | Accuracy\n{rows}{}", row("All".into(), report.all)))
}
