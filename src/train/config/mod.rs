//! The training recipe. `docs/training.md` describes each key.

mod classic;
mod fine_tuning;
mod grammars;
mod inheritance;
mod networks;
mod schedule;
mod source;
mod treebank;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
pub use classic::{CrfConfig, TransitionConfig};
pub use grammars::{GrammarConfig, InductionConfig};
pub use networks::{
    LanguageModelConfig, Loss, ParserConfig, Pretrained, SegmenterConfig, TransformerConfig, Typography,
};
pub use schedule::{Adam, Schedule};
use serde::Deserialize;
pub use source::{Source, Split};

use crate::engine::TextKind;

/// What a recipe gets for each key that it leaves out.
const DEFAULTS: &str = include_str!("../defaults.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub language: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub licence: String,
    /// For the card, beside those of the corpora.
    #[serde(default)]
    pub credits: Vec<String>,
    pub kind: Kind,
    pub seed: u64,
    pub calibrate: bool,
    /// Otherwise the model borrows the default one's.
    pub own_segmenter: bool,
    /// The treebank whose conventions the parser follows, where the corpora name several.
    pub treebank: Option<String>,
    /// Whether a teacher also gives the annotated corpora the layers that they lack.
    pub fill: bool,
    /// Lines of a form, its lemma and its UPOS, for the lemmatiser.
    pub word_list: Option<PathBuf>,
    /// A model to fine-tune, in place of training a new one.
    #[serde(skip)]
    pub from: Option<PathBuf>,
    /// The share of the change in the weights that fine-tuning keeps.
    #[serde(skip)]
    pub blend: Option<f32>,
    /// A model of this recipe whose networks are kept, in place of training them.
    #[serde(skip)]
    pub refresh: Option<PathBuf>,
    /// A model whose weights the networks start from.
    pub warm_start: Option<PathBuf>,
    #[serde(default)]
    pub typography: Typography,
    pub pretrained: Option<Pretrained>,
    pub segmenter: SegmenterConfig,
    pub parser: ParserConfig,
    pub transition: TransitionConfig,
    pub crf: CrfConfig,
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
    Transition,
    Crf,
    Hmm,
    LanguageModel,
    Induced,
    Detector,
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        let config = Self::from_table(DEFAULTS, inheritance::read(path)?, Vec::new());
        let mut config = config.with_context(|| format!("in {}", path.display()))?;
        config.warm_start = config.warm_start.map(|model| path.with_file_name(model));
        Ok(config)
    }

    /// Every file that training with it reads, where the corpora's paths start from `data`.
    pub fn inputs(&self, data: &Path) -> Vec<PathBuf> {
        let corpora = self.train.iter().chain(&self.dev).chain(&self.test).flat_map(Source::paths);
        let start = self.grammar.as_ref().and_then(|grammar| grammar.start.as_ref());
        let models = [&self.warm_start, &self.from, &self.refresh].into_iter().flatten().cloned();
        corpora.chain(start).chain(&self.word_list).map(|path| data.join(path)).chain(models).collect()
    }

    /// The `files` are raw text, added to any that the recipe has.
    pub fn for_induction(recipe: Option<&Path>, files: &[PathBuf], input: TextKind) -> Result<Self> {
        let sources = files
            .iter()
            .map(|path| Source { text: Some(path.clone()), input, ..Source::default() })
            .collect();
        let text = recipe.map(read_text).transpose()?.unwrap_or_default();
        let config = Self::parse_any_language(&text, sources);
        Ok(Self {
            kind: Kind::Induced,
            ..config.with_context(|| format!("in {}", recipe.unwrap_or("the settings".as_ref()).display()))?
        })
    }

    /// Unlike a recipe for `train`, these settings need not name a language.
    fn parse_any_language(text: &str, more: Vec<Source>) -> Result<Self> {
        Self::parse(&format!("language = ''\n{DEFAULTS}"), text, more)
    }

    fn parse(defaults: &str, text: &str, more: Vec<Source>) -> Result<Self> {
        Self::from_table(defaults, text.parse()?, more)
    }

    fn from_table(defaults: &str, recipe: toml::Table, more: Vec<Source>) -> Result<Self> {
        let mut table = defaults.parse()?;
        inheritance::overlay(&mut table, recipe);
        inheritance::expand_corpora(&mut table)?;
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
        config.typography.check().context("in `typography`")?;
        config.transition.check().context("in `transition`")?;
        config.crf.schedule.check().context("in `crf.schedule`")?;
        config.induction.check().context("in `induction`")?;
        config.language_model.schedule.check().context("in `language_model.schedule`")?;
        ensure!(
            config.language_model.pieces > 256,
            "`language_model.pieces` must be above 256, since each byte is one"
        );
        ensure!((0.0..=1.0).contains(&config.parser.noise), "`parser.noise` must be from 0 to 1");
        config.train.iter().chain(&config.dev).chain(&config.test).try_for_each(Source::check)?;
        Ok(config)
    }
}

fn read_text(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEAST: &str = "\u{feff}language = 'xx'\r\ntrain = [{ conllu = 'a' }]\r\n";

    #[test]
    fn a_recipe_overrides_single_keys() {
        let config =
            Config::parse(DEFAULTS, &format!("{LEAST}parser.encoder.blocks = 1"), Vec::new()).unwrap();
        assert_eq!((config.parser.encoder.blocks, config.parser.encoder.width), (1, 192));
    }

    #[test]
    fn every_shipped_recipe_is_read() {
        for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("recipes").read_dir().unwrap() {
            let path = entry.unwrap().path();
            // These settings are for `induce`, which is given its text.
            if !path.ends_with("induction-paper.toml") && !path.ends_with("languages.toml") {
                Config::read(&path).unwrap();
            }
        }
    }

    #[test]
    fn a_corpus_takes_the_keys_of_the_one_that_it_is_like() {
        let recipe = "language = 'xx'\ncorpora.news = { text = '{language}.txt', words = 9 }\n\
                      train = [{ like = 'news', words = 5 }]";
        let source = Config::parse(DEFAULTS, recipe, Vec::new()).unwrap().train.remove(0);
        assert_eq!((source.text, source.words), (Some("xx.txt".into()), Some(5)));
    }

    #[test]
    fn a_mistake_is_named() {
        let error = |line: &str| {
            format!("{:#}", Config::parse(DEFAULTS, &format!("{LEAST}{line}"), Vec::new()).err().unwrap())
        };
        assert!(error("parser.schedule.epoch = 1").contains("unknown field `epoch`"));
        assert!(error("parser.schedule.dropout = 1.5").contains("parser.schedule"));
        assert!(error("seed = = 1").contains("line 3"));
    }
}
