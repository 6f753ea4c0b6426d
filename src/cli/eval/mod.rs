//! `treeline eval`

mod unlabelled;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{annotated, print, read_bytes};
use crate::doc::Sentence;
use crate::engine::{Gold, WorkerPool, confidence_of_model, model_perplexity, score_model, score_pairs};
use crate::eval::{KINDS, Predictions, Report, Score, StreamError, check_gold, evaluate_streams, raw_text};
use crate::format::{self, AnnotatedFile, AnnotationFormat, FileError, pairs};

const NEEDS_MODEL: &str = "minimal pairs are judged by a `--model`, such as en-lm";

#[derive(clap::Args)]
pub struct Arguments {
    /// The right answers, as CoNLL-U, bracketed trees or IOB; or minimal pairs, as JSON lines
    gold: PathBuf,
    /// A system's answers for the same text; - is standard input
    #[arg(required_unless_present_any = ["model", "print_text"])]
    system: Option<PathBuf>,
    /// With --unlabelled: the trees of other runs of the same system
    #[arg(requires = "unlabelled")]
    other_runs: Vec<PathBuf>,
    /// Score this model or grammar instead: on the raw text of CoNLL-U, or on the words of trees or IOB
    #[arg(long, value_name = "NAME", conflicts_with = "system")]
    model: Option<String>,
    /// Give the model the gold sentences and words of CoNLL-U
    #[arg(long, requires = "model")]
    gold_words: bool,
    /// How many parses a transition model follows at once [default: the model's own]
    #[arg(long, value_name = "N", requires = "model", conflicts_with_all = ["calibration", "perplexity", "unlabelled"])]
    beam: Option<usize>,
    /// Join the gold words without spaces, for a treebank of Chinese or the like that does not mark its spacing
    #[arg(long)]
    unspaced: bool,
    /// Measure how honest the model's probabilities are, on the gold words
    #[arg(long, requires = "model", conflicts_with_all = ["json", "breakdown"])]
    calibration: bool,
    /// Measure the model's perplexity on the gold sentences
    #[arg(long, requires = "model", conflicts_with_all = ["breakdown", "calibration"])]
    perplexity: bool,
    /// Score phrase trees as grammar induction is scored, beside its baselines
    #[arg(long, conflicts_with_all = ["calibration", "breakdown", "ignore_labels", "print_text"])]
    unlabelled: bool,
    /// With --unlabelled: which tree an induced grammar gives [default: minimum_risk]
    #[arg(long, value_enum, ignore_case = true, requires_all = ["unlabelled", "model"])]
    decoder: Option<crate::stage::Decoder>,
    /// With --unlabelled: write a page of plots on what the grammar has learned
    #[arg(long, value_name = "FILE.html", requires = "unlabelled")]
    report: Option<PathBuf>,
    /// The files' format [default: by the look of the gold file]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<AnnotationFormat>,
    /// Phrase labels that do not count, such as NML
    #[arg(long, value_name = "LABELS", value_delimiter = ',')]
    ignore_labels: Vec<String>,
    /// Add scores by label and by the length of the sentence
    #[arg(long)]
    breakdown: bool,
    /// Print what /v1/evaluate gives, in place of a table
    #[arg(long)]
    json: bool,
    /// Print what a system is to be given: the raw text of CoNLL-U, or else a line of words for each sentence
    #[arg(long, conflicts_with_all = ["system", "model"])]
    print_text: bool,
    #[command(flatten)]
    engine: super::Engine,
}

pub fn run(arguments: Arguments) -> Result<()> {
    if let Some(report) = &arguments.report {
        let inputs = [&arguments.gold].into_iter().chain(&arguments.system).chain(&arguments.other_runs);
        let folders =
            [&arguments.engine.folders.models, &arguments.engine.folders.grammars].into_iter().flatten();
        let models =
            folders.flat_map(|folder| folder.read_dir()).flatten().flatten().map(|entry| entry.path());
        let models = models
            .filter(|path| path.file_stem().is_some_and(|stem| arguments.model.as_deref() == stem.to_str()));
        format::refuse_overwriting(
            report,
            inputs.cloned().chain(models).chain(arguments.model.iter().map(Into::into)),
        )?;
    }
    if let Some(system) = arguments.system.as_ref().filter(|_| !arguments.unlabelled) {
        return print_report(&arguments, &compare(&arguments, system)?);
    }
    let file = read_bytes(&arguments.gold)?;
    let pool = WorkerPool::new("score", arguments.engine.threads)?;
    if has_pairs(&arguments, &file) {
        return run_pairs(&arguments, &file, &pool);
    }
    let (mut gold, format) = annotated(&arguments.gold, &file, arguments.format)?;
    if arguments.unspaced {
        gold.iter_mut().for_each(Sentence::remove_spaces);
    }
    if !arguments.print_text {
        check_gold(&gold)?;
    }
    if arguments.unlabelled {
        ensure!(
            format == AnnotationFormat::Brackets,
            "`--unlabelled` scores phrase trees, and the gold file has none"
        );
        return unlabelled::run(&arguments, &gold, &pool);
    }
    let report = match &arguments.model {
        Some(name) => {
            let model = arguments.engine.folders.get(name)?;
            let gold = match format {
                _ if arguments.perplexity => {
                    let (perplexity, impossible) = model_perplexity(&pool, &model, &gold)?;
                    return print(match arguments.json {
                        true => format!(
                            "{:#}\n",
                            serde_json::json!({"perplexity": perplexity, "impossible": impossible})
                        ),
                        false => format!(
                            "Perplexity {perplexity:.2}, leaving out {impossible} sentences of probability zero\n"
                        ),
                    });
                }
                _ if arguments.calibration => {
                    return print(calibration_table(confidence_of_model(&pool, &model, &gold)?));
                }
                AnnotationFormat::Iob => Gold::Entities(&gold),
                AnnotationFormat::Brackets => Gold::Trees(&gold, &arguments.ignore_labels),
                AnnotationFormat::Conllu if arguments.gold_words => Gold::Words(&gold),
                AnnotationFormat::Conllu => Gold::Text(&gold),
            };
            ensure!(
                arguments.beam.is_none() || format == AnnotationFormat::Conllu,
                "`--beam` bears on dependency trees, and the gold file has none"
            );
            score_model(&pool, &model, gold, arguments.beam)?
        }
        None if format == AnnotationFormat::Conllu => return print(raw_text(&gold) + "\n"),
        None => return print(gold.iter().flat_map(|tree| [&tree.text, "\n"]).collect::<String>()),
    };
    print_report(&arguments, &report)
}

fn has_pairs(arguments: &Arguments, start: &[u8]) -> bool {
    let json =
        format::is_json_lines(&arguments.gold) || AnnotationFormat::first_line(start).starts_with("{\"");
    json && arguments.format.is_none()
}

/// Reads the gold file and the system's side by side.
fn compare(arguments: &Arguments, system: &Path) -> Result<Report> {
    ensure!(arguments.gold != Path::new("-") || system != "-", "only one of the files can be standard input");
    let gold = AnnotatedFile::open(&arguments.gold)?;
    ensure!(!has_pairs(arguments, &gold.start), NEEDS_MODEL);
    let format = arguments.format.unwrap_or_else(|| gold.guess());
    let mut gold = gold.sentences(format).map(|mut read| {
        read.iter_mut().filter(|_| arguments.unspaced).for_each(Sentence::remove_spaces);
        read
    });
    let mut system = AnnotatedFile::open(system)?.sentences(format);
    let report = evaluate_streams(format, [&mut gold, &mut system], &arguments.ignore_labels, usize::MAX);
    report.map_err(|error| match error {
        StreamError::Gold(error) | StreamError::System(error) => error.into(),
        StreamError::Mismatch(mismatch) => mismatch.into(),
    })
}

fn print_report(arguments: &Arguments, report: &Report) -> Result<()> {
    print(if arguments.json {
        serde_json::to_string_pretty(&report.to_json())? + "\n"
    } else {
        tables(report, arguments.breakdown)
    })
}

fn run_pairs(arguments: &Arguments, file: &[u8], pool: &WorkerPool) -> Result<()> {
    let flags = [
        ("beam", arguments.beam.is_some()),
        ("gold-words", arguments.gold_words),
        ("unspaced", arguments.unspaced),
        ("calibration", arguments.calibration),
        ("perplexity", arguments.perplexity),
        ("unlabelled", arguments.unlabelled),
        ("ignore-labels", !arguments.ignore_labels.is_empty()),
    ];
    if let Some((flag, _)) = flags.into_iter().find(|&(_, given)| given) {
        bail!("`--{flag}` has no bearing on minimal pairs");
    }
    let pairs = pairs::read(file).map_err(|cause| FileError::Read(arguments.gold.clone(), cause))?;
    let name = arguments.model.as_deref().context(NEEDS_MODEL)?;
    let report = score_pairs(pool, &*arguments.engine.folders.get(name)?, &pairs)?;
    if arguments.json {
        return print(serde_json::to_string_pretty(&report)? + "\n");
    }
    let parts = if arguments.breakdown { &report.by_paradigm } else { &report.by_phenomenon };
    let rows = parts.iter().filter(|(name, _)| !name.is_empty()).map(|(name, share)| (name.as_str(), share));
    print(
        rows.chain([("All", &report.accuracy)])
            .map(|(name, share)| format!("{:6.2}  {name}\n", 100.0 * share))
            .collect::<String>(),
    )
}

fn table<'a>(title: &str, rows: impl Iterator<Item = (&'a str, &'a Score)>) -> String {
    let mut table = format!(
        "{title:11}| Precision |    Recall |  F1 Score\n-----------+-----------+-----------+----------\n"
    );
    for (name, score) in rows {
        let [precision, recall, f1] =
            [score.precision(), score.recall(), score.f1()].map(|share| 100.0 * share);
        table += &format!("{name:11}|{precision:10.2} |{recall:10.2} |{f1:10.2}\n");
    }
    table
}

fn tables(report: &Report, breakdown: bool) -> String {
    let mut text = table("Metric", report.metrics.iter().map(|(name, score)| (*name, score)));
    for (title, all) in
        [("Label", &report.by_label), ("Words", &report.by_length)].into_iter().filter(|_| breakdown)
    {
        for (metric, rows) in all {
            text += &format!(
                "\n{metric}\n{}",
                table(title, rows.iter().map(|(name, score)| (name.as_str(), score)))
            );
        }
    }
    text
}

fn calibration_table(kinds: [Predictions; 5]) -> String {
    let mut table = "Kind         | Calibration error | Right | Right among the surest 70%\n".to_owned();
    for (name, kind) in KINDS.iter().zip(kinds).filter(|(_, kind)| !kind.0.is_empty()) {
        let [all, surest] = [1.0, 0.7].map(|share| 100.0 * kind.accuracy_of_surest(share));
        table += &format!("{name:13}|{:18.4} |{all:6.2} |{surest:7.2}\n", kind.calibration_error());
    }
    table
}
