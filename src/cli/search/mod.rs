//! `treeline search`

mod blocks;
mod columns;
mod concordance;
mod printer;
mod rows;
mod treebanks;

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use clap::ColorChoice;

use super::stream::Inputs;
use crate::doc::{Layer, Part, Sentence, SentenceError};
use crate::engine::{Job, Options, TextOptions};
use crate::search::{Graph, Language, Pattern, Search, Ways};
use crate::stage::{Cost, Size, Stage, Task};
use columns::Column;
use printer::Printer;
use rows::{Finder, View};

/// A command shares its processor with no other caller, so a pattern may spend this many times what it may in the service.
const EFFORT: usize = 32;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("pattern").required(true))]
pub struct Arguments {
    /// A pattern over dependencies, such as '{lemma:buy} >obj {}=thing'
    #[arg(long, value_name = "PATTERN", group = "pattern")]
    semgrex: Option<String>,
    /// A pattern over phrases, such as 'NP < PP=modifier'
    #[arg(long, value_name = "PATTERN", group = "pattern", allow_hyphen_values = true)]
    tregex: Option<String>,
    /// What Semgrex searches
    #[arg(long, value_enum, ignore_case = true, default_value_t, conflicts_with = "tregex")]
    graph: Graph,
    #[arg(long, value_enum, ignore_case = true, default_value = "kwic")]
    format: Format,
    /// Print two numbers: the sentences with a match, and the nodes that match the pattern's first node
    #[arg(long, conflicts_with_all = ["format", "count_by"])]
    count: bool,
    /// Print how many matches have each value, as with v.lemma or v.lemma,o.upos. `match` is the first node
    #[arg(long, value_name = "NAME.ATTRIBUTE", value_delimiter = ',', conflicts_with = "format")]
    count_by: Vec<String>,
    /// The columns of context on each side of a match in a concordance
    #[arg(long, value_name = "N", default_value_t = 40)]
    width: u16,
    /// When to colour a concordance
    #[arg(long, alias = "colour", value_name = "WHEN", ignore_case = true, default_value_t)]
    color: ColorChoice,
    /// Let the pattern take this many times as long on a sentence before it is stopped
    #[arg(long, value_name = "N", default_value = "1")]
    effort: NonZeroUsize,
    #[command(flatten)]
    inputs: Inputs,
    /// The model or grammar that parses text [default: the model of each document's language]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// An ISO 639-1 code [default: auto, which detects each document's language]
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
    #[command(flatten)]
    text: TextOptions,
    #[command(flatten)]
    engine: super::Engine,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A concordance: each match in the middle of a line, with its context
    Kwic,
    /// A header, and a row for each match with its named nodes
    Tsv,
    /// A line for each document, in the shape of the service's reply, with the sentences that have a match
    Json,
}

impl Arguments {
    fn pattern(&self) -> Result<Pattern> {
        let (language, flag, source) = match (&self.semgrex, &self.tregex) {
            (Some(source), _) => (Language::Semgrex, "--semgrex", source.as_str()),
            (_, source) => (Language::Tregex, "--tregex", source.as_deref().unwrap_or_default()),
        };
        Pattern::parse(language, source, self.graph)
            .map_err(|error| anyhow!("`{flag}`, {error}\n{}", error.excerpt))
    }

    fn view(&self, pattern: &Pattern) -> Result<View> {
        if !self.count_by.is_empty() {
            let columns = self.count_by.iter().map(|column| Column::parse(column, pattern));
            return columns.collect::<Result<_>>().map(View::Frequencies);
        }
        let on_terminal = std::io::stdout().is_terminal()
            && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && std::env::var_os("TERM").is_none_or(|terminal| terminal != "dumb");
        let coloured = self.color == ColorChoice::Always || self.color == ColorChoice::Auto && on_terminal;
        Ok(match self.format {
            _ if self.count => View::Count,
            Format::Kwic => View::Concordance(concordance::Style { width: self.width.into(), coloured }),
            Format::Tsv => View::Table,
            Format::Json => View::Json,
        })
    }

    fn finder(&self) -> Result<Finder> {
        let pattern = self.pattern()?;
        let view = self.view(&pattern)?;
        let ways = if self.count && !pattern.is_arranged() { Ways::First } else { Ways::Distinct };
        let effort = EFFORT.saturating_mul(self.effort.get());
        let mut search = Search { ways, effort, ..Search::new(vec![pattern]) };
        match &view {
            View::Frequencies(columns) => search.layers.extend(columns.iter().flat_map(Column::layers)),
            View::Json => search.layers.extend(Layer::TAGS),
            _ => {}
        }
        Ok(Finder { search, view, task: Task { offsets: self.text.offsets, ..Task::default() } })
    }
}

pub fn run(arguments: Arguments) -> Result<()> {
    let finder = Arc::new(arguments.finder()?);
    let Arguments { inputs, mut model, language, mut text, engine, .. } = arguments;
    inputs.fit(&mut text)?;
    ensure!(
        inputs.fields.keep_fields.is_empty() || matches!(finder.view, View::Json),
        "only `--format json` has a place for `--keep-fields`"
    );
    let mut printer = Printer::new(&finder);
    if let Some(treebanks) = treebanks::among(&inputs)? {
        ensure!(model.is_none(), "given trees are searched as they are; leave out `--model`, or give text");
        treebanks.search(&finder, engine.threads, |found| printer.take(found))?;
        return printer.finish();
    }
    let models = engine.folders.registry(model.as_mut())?;
    let stages = vec![Arc::new(Requirements(finder.search.requires())) as Arc<dyn Stage>];
    let job = Job::new(
        &models,
        Options { model, language, text, stages, ..Options::with_layers([Layer::Tokens]) },
    )?;
    let own = finder.clone();
    // A sentence that could not be parsed is reported, and the rest goes on.
    let find = move |parts: Vec<Part>| -> Vec<_> {
        parts
            .into_iter()
            .map(|part| own.find(part.metadata, part.sentences.into_iter().map(Ok), part.closes))
            .collect()
    };
    let mut stopped = false;
    let outcome = inputs.analyze(&job, engine.threads, find, |found| {
        found.into_iter().try_for_each(|found| printer.take(found)).inspect_err(|_| stopped = true)
    });
    if !stopped && printer.has_begun() || outcome.is_ok() {
        printer.finish()?;
    }
    outcome
}

/// Has the model predict these layers, but for tags that its language lacks.
struct Requirements(Vec<Layer>);

impl Stage for Requirements {
    fn provides(&self) -> Vec<Layer> {
        Vec::new()
    }

    fn requires(&self) -> Vec<Layer> {
        self.0.clone()
    }

    fn plan(&self, _: Size, _: &Task) -> Result<Cost, SentenceError> {
        Ok(Cost::default())
    }

    fn run(&self, _: &mut [&mut Sentence], _: &Task) {}
}
