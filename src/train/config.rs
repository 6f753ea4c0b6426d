//! The training recipe. `docs/training.md` describes each key.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::doc::Layer;
use crate::engine::TextKind;
use crate::grammar::annotation::Annotation;
use crate::model::induced::Shape;
use crate::model::induced::words::Bias;
use crate::nn::{EncoderShape, Precision};

/// What a recipe gets for each key that it leaves out.
const DEFAULTS: &str = include_str!("defaults.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub language: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub licence: String,
    pub kind: Kind,
    pub seed: u64,
    pub calibrate: bool,
    pub pretrained: Option<Pretrained>,
    pub segmenter: SegmenterConfig,
    pub parser: ParserConfig,
    pub language_model: LanguageModelConfig,
    pub induction: InductionConfig,
    /// With this, a grammar is trained in place of a model.
    pub grammar: Option<GrammarConfig>,
    #[serde(default)]
    pub train: Vec<Source>,
    #[serde(default)]
    pub dev: Vec<Source>,
    #[serde(default)]
    pub test: Vec<Source>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Neural,
    LanguageModel,
    Induced,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LanguageModelConfig {
    pub pieces: usize,
    pub width: usize,
    pub layers: usize,
    pub hidden: usize,
    pub heads: usize,
    pub schedule: Schedule,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pretrained {
    pub model: String,
    pub width: usize,
    /// How many pieces to keep, at most.
    pub pieces: Option<usize>,
    pub credit: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TransformerConfig {
    pub model: String,
    /// How many of its layers to keep, from the first.
    pub layers: Option<usize>,
    /// How many of those are not trained.
    #[serde(default)]
    pub frozen: usize,
    pub credit: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SegmenterConfig {
    pub transformer: Option<TransformerConfig>,
    pub features: usize,
    pub encoder: EncoderShape,
    pub schedule: Schedule,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ParserConfig {
    pub transformer: Option<TransformerConfig>,
    /// The share of sentences that are shown as if carelessly typed.
    pub noise: f32,
    pub features: usize,
    pub head_width: usize,
    pub arc_loss: Loss,
    pub span_loss: Loss,
    pub encoder: EncoderShape,
    pub schedule: Schedule,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct GrammarConfig {
    parent: bool,
    horizontal: Option<usize>,
    splits: bool,
    pub latent_rounds: usize,
    pub start: Option<PathBuf>,
    pub sentences: Option<PathBuf>,
    pub iterations: usize,
}

impl Default for GrammarConfig {
    fn default() -> Self {
        Self {
            parent: false,
            horizontal: None,
            splits: false,
            latent_rounds: 0,
            start: None,
            sentences: None,
            iterations: 30,
        }
    }
}

impl GrammarConfig {
    /// Subcategories need rules with at most two children, and no cycles.
    pub fn annotation(&self) -> Annotation {
        let latent = self.latent_rounds > 0;
        Annotation {
            parent: self.parent,
            horizontal: self.horizontal.or(latent.then_some(0)),
            splits: self.splits,
            unary_height: latent,
        }
    }

    fn check(&self) -> Result<()> {
        ensure!(self.iterations > 0, "`iterations` must be at least 1");
        ensure!(
            self.sentences.is_none() || self.latent_rounds == 0,
            "subcategories cannot be re-estimated from `sentences`"
        );
        let annotated = self.parent || self.splits || self.horizontal.is_some();
        ensure!(
            self.start.is_none() || (self.sentences.is_some() && !annotated),
            "`start` goes with `sentences`, and with no annotation of trees"
        );
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Loss {
    /// Each word's head, or each span, is a decision of its own.
    Local,
    /// The probability of the whole tree among all trees.
    TreeCrf,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    pub epochs: usize,
    #[serde(alias = "batch_sentences")]
    pub batch_words: usize,
    pub learning_rate: f32,
    pub embedding_rate: f32,
    #[serde(default)]
    pub pretrained_rate: f32,
    pub weight_decay: f32,
    pub dropout: f32,
    #[serde(default)]
    pub word_dropout: f32,
    #[serde(default)]
    pub piece_dropout: f32,
    pub products: Precision,
    #[serde(default)]
    pub adam: Adam,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Adam {
    pub betas: [f32; 2],
    /// The longest that the mean gradient may be.
    pub clip: f32,
    /// Keeps the rates as they are, with no warm-up and no decay.
    pub steady: bool,
}

impl Default for Adam {
    fn default() -> Self {
        Self { betas: [0.9, 0.98], clip: 2.0, steady: false }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InductionConfig {
    pub shape: Shape,
    pub words: usize,
    pub word_classes: bool,
    /// The most words in a sentence of the first epoch, and of any. The limit rises by one an epoch.
    pub lengths: [usize; 2],
    pub seeds: usize,
    pub bias: Bias,
    pub parse_bias: Bias,
    /// What a span of the seeds' average tree gains in the training of the focused seeds.
    pub focus: f64,
    pub focused_seeds: usize,
    pub focused_epochs: usize,
    pub samples: usize,
    pub schedule: Schedule,
}

impl InductionConfig {
    fn check(&self) -> Result<()> {
        self.shape.check().map_err(anyhow::Error::msg)?;
        ensure!(![self.words, self.seeds, self.focused_epochs, self.samples].contains(&0), "`words`, `seeds`, `focused_epochs` and `samples` must be at least 1");
        ensure!(self.lengths.iter().all(|length| (2..=100).contains(length)), "`lengths` must be from 2 to 100");
        let weights = [self.bias, self.parse_bias].into_iter().flat_map(|bias| [bias.crossing, bias.between, bias.rightward]);
        ensure!(weights.chain([self.focus]).all(|weight| weight.abs() <= 20.0), "biases and `focus` must be from -20 to 20");
        self.schedule.check()
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub name: Option<String>,
    pub credit: Option<String>,
    pub conllu: Option<PathBuf>,
    pub trees: Option<PathBuf>,
    pub entities: Option<PathBuf>,
    pub text: Option<PathBuf>,
    #[serde(default)]
    pub input: TextKind,
    /// How much of `text` to take.
    pub words: Option<usize>,
    /// Longer sentences are left out.
    pub longest: Option<usize>,
    pub repeat: Option<f32>,
    #[serde(default)]
    pub ignore: Vec<Layer>,
    #[serde(default)]
    pub relabel: BTreeMap<String, String>,
}

impl Source {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.conllu, &self.trees, &self.entities, &self.text].into_iter().flatten()
    }

    fn check(&self) -> Result<()> {
        let annotated = self.paths().count() > usize::from(self.text.is_some());
        ensure!(annotated != self.text.is_some(), "a corpus needs any of `conllu`, `trees` and `entities`, or else `text`");
        ensure!(self.words.is_none_or(|words| words > 0 && !annotated), "`words` goes with `text`, and must be at least 1");
        ensure!(annotated || (self.ignore.is_empty() && self.relabel.is_empty()), "`text` has no labels to `ignore` or `relabel`");
        ensure!(self.repeat.is_none_or(|repeat| repeat > 0.0 && repeat <= 1000.0), "`repeat` must be above 0 and at most 1000");
        Ok(())
    }
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(DEFAULTS, &read_text(path)?, Vec::new()).with_context(|| format!("in {}", path.display()))
    }

    /// The `files` are raw text, added to any that the recipe has.
    pub fn for_induction(recipe: Option<&Path>, files: &[PathBuf], input: TextKind) -> Result<Self> {
        let sources = files.iter().map(|path| Source { text: Some(path.clone()), input, ..Source::default() }).collect();
        let text = recipe.map(read_text).transpose()?.unwrap_or_default();
        let config = Self::parse(&format!("language = ''\n{DEFAULTS}"), &text, sources);
        Ok(Self { kind: Kind::Induced, ..config.with_context(|| format!("in {}", recipe.unwrap_or("the settings".as_ref()).display()))? })
    }

    fn parse(defaults: &str, text: &str, more: Vec<Source>) -> Result<Self> {
        let mut table = defaults.parse()?;
        overlay(&mut table, text.parse()?);
        let mut config: Self = table.try_into()?;
        config.train.extend(more);
        let start = config.grammar.as_ref().and_then(|grammar| grammar.start.as_ref());
        ensure!(
            config.train.is_empty() == start.is_some(),
            "give either corpora in `train` or a `grammar.start`"
        );
        config.grammar.as_ref().map_or(Ok(()), GrammarConfig::check).context("in `grammar`")?;
        config.segmenter.schedule.check().context("in `segmenter.schedule`")?;
        config.parser.schedule.check().context("in `parser.schedule`")?;
        config.induction.check().context("in `induction`")?;
        config.language_model.schedule.check().context("in `language_model.schedule`")?;
        ensure!(config.language_model.pieces > 256, "`language_model.pieces` must be above 256, since each byte is one");
        ensure!((0.0..=1.0).contains(&config.parser.noise), "`parser.noise` must be from 0 to 1");
        config.train.iter().chain(&config.dev).chain(&config.test).try_for_each(Source::check)?;
        Ok(config)
    }
}

impl Schedule {
    fn check(&self) -> Result<()> {
        ensure!(self.epochs > 0 && self.batch_words > 0, "`epochs` and `batch_words` must be at least 1");
        let rates = [
            self.learning_rate,
            self.embedding_rate,
 self.pretrained_rate,
            self.weight_decay,
            self.dropout,
            self.word_dropout,
            self.piece_dropout,
 self.adam.betas[0], self.adam.betas[1],
        ];
        ensure!(
            rates.iter().all(|rate| (0.0..1.0).contains(rate)),
            "rates, dropouts and betas must be from 0 to below 1"
        );
 ensure!(self.adam.clip > 0.0, "`clip` must be above 0");
        Ok(())
    }
}

fn read_text(path: &Path) -> Result<String> {
 std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

fn overlay(base: &mut toml::Table, changes: toml::Table) {
    for (key, value) in changes {
        match (base.get_mut(&key), value) {
            (Some(toml::Value::Table(base)), toml::Value::Table(changes)) => overlay(base, changes),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEAST: &str = "\u{feff}language = 'xx'\r\ntrain = [{ conllu = 'a' }]\r\n";

    #[test]
    fn a_recipe_overrides_single_keys() {
        let config = Config::parse(DEFAULTS, &format!("{LEAST}parser.encoder.blocks = 1"), Vec::new()).unwrap();
        assert_eq!((config.parser.encoder.blocks, config.parser.encoder.width), (1, 192));
    }

    #[test]
    fn a_mistake_is_named() {
        let error = |line: &str| format!("{:#}", Config::parse(DEFAULTS, &format!("{LEAST}{line}"), Vec::new()).err().unwrap());
        assert!(error("parser.schedule.epoch = 1").contains("unknown field `epoch`"));
        assert!(error("parser.schedule.dropout = 1.5").contains("parser.schedule"));
        assert!(error("seed = = 1").contains("line 3"));
    }
}
