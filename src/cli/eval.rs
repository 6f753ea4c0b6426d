//! `treeline eval`

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Map, json};

use super::print;
use crate::doc::Sentence;
use crate::engine::{Gold, Lane, Models, score_model};
use crate::eval::{raw_text, score_brackets, score_conll};
use crate::format::{self, FileError, brackets, conllu, without_bom};

#[derive(clap::Args)]
pub struct Arguments {
    /// The right answers, as CoNLL-U or bracketed trees
    gold: PathBuf,
    /// A system's answers for the same text; - is standard input
    #[arg(required_unless_present_any = ["model", "print_text"])]
    system: Option<PathBuf>,
    /// Score this model instead: on the raw text of CoNLL-U, or on the words of trees
    #[arg(long, value_name = "NAME", conflicts_with = "system")]
    model: Option<String>,
    /// Give the model the gold sentences and words of CoNLL-U
    #[arg(long, requires = "model")]
    gold_words: bool,
    /// The files' format [default: brackets if the gold file starts with one, else conllu]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Phrase labels that do not count, such as NML
    #[arg(long, value_name = "LABELS", value_delimiter = ',')]
    ignore_labels: Vec<String>,
    /// Print JSON, with scores from 0 to 1, in place of a table
    #[arg(long)]
    json: bool,
    /// Print what a system is to be given: the raw text of CoNLL-U, or a line of words for each tree
    #[arg(long, conflicts_with_all = ["system", "model"])]
    print_text: bool,
    #[command(flatten)]
    engine: super::Engine,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Conllu,
    Brackets,
}

fn read(path: &Path, format: Option<Format>) -> Result<(Vec<Sentence>, Format)> {
    let mut bytes = Vec::new();
    format::open(path)?.read_to_end(&mut bytes).with_context(|| format!("cannot read {}", path.display()))?;
    let bracketed = bytes
        .utf8_chunks()
        .next()
        .is_some_and(|text| without_bom(text.valid()).trim_start().starts_with('('));
    let format = format.unwrap_or(if bracketed { Format::Brackets } else { Format::Conllu });
    let sentences =
        if format == Format::Conllu { conllu::read(&bytes[..]) } else { brackets::read_stripped(&bytes[..]) };
    Ok((sentences.map_err(|cause| FileError::Read(path.into(), cause))?, format))
}

pub fn run(arguments: Arguments) -> Result<()> {
    let (gold, format) = read(&arguments.gold, arguments.format)?;
    let metrics = match (&arguments.system, &arguments.model) {
        (Some(system), _) if format == Format::Conllu => score_conll(&gold, &read(system, Some(format))?.0)?,
        (Some(system), _) => score_brackets(&gold, &read(system, Some(format))?.0, &arguments.ignore_labels)?,
        (None, Some(name)) => {
            let gold = match format {
                Format::Brackets => Gold::Trees(&gold, &arguments.ignore_labels),
                Format::Conllu if arguments.gold_words => Gold::Words(&gold),
                Format::Conllu => Gold::Text(&gold),
            };
            let models = Models::load(arguments.engine.models.as_deref())?;
            score_model(&Lane::new("score", arguments.engine.threads)?, name, models.get(name)?, gold)?
        }
        (None, None) if format == Format::Conllu => return print(raw_text(&gold) + "\n"),
        (None, None) => return print(gold.iter().flat_map(|tree| [&tree.text, "\n"]).collect::<String>()),
    };
    if arguments.json {
        let scores = metrics.iter().map(|(name, score)| {
            (
                name.to_string(),
                json!({"precision": score.precision(), "recall": score.recall(), "f1": score.f1()}),
            )
        });
        return print(format!("{:#}\n", json!({"metrics": scores.collect::<Map<_, _>>()})));
    }
    let mut table =
        "Metric     | Precision |    Recall |  F1 Score\n-----------+-----------+-----------+----------\n"
            .to_owned();
    for (name, score) in metrics {
        let [precision, recall, f1] =
            [score.precision(), score.recall(), score.f1()].map(|share| 100.0 * share);
        table += &format!("{name:11}|{precision:10.2} |{recall:10.2} |{f1:10.2}\n");
    }
    print(table)
}
