//! A model's segmenter, and the stages that the asked layers need, in order.

use std::sync::Arc;

use super::{EngineError, Options};
use crate::doc::{Column, Layer, Sentence, SentenceError, Span};
use crate::format::conllu;
use crate::model::Model;
use crate::stage::{Cost, Size, Stage, Task};
use crate::syntax;

/// Alternatives repeat a sentence's text, and one word can be megabytes of it.
const MAX_OUTPUT_BYTES: usize = 256 << 20;

pub struct Pipeline {
    pub model: Arc<Model>,
    pub task: Task,
    /// The model's own, if it has work to do.
    annotator: Option<Arc<dyn Stage>>,
    rules: Vec<&'static dyn Stage>,
    callers: Vec<Arc<dyn Stage>>,
}

impl Pipeline {
    pub(super) fn new(model: Arc<Model>, options: &Options) -> Result<Self, EngineError> {
        if let Some(layer) = options.scored_trees.filter(|layer| !model.layers().contains(layer)) {
            return Err(EngineError::MissingLayer { model: model.name.to_string(), layer });
        }
        let abilities = model.abilities();
        if let Some((_, field, lack)) =
            options.task.abilities().find(|(ability, ..)| !abilities.contains(ability))
        {
            let cause = format!("`{}` {lack}; `/v1/models` lists what each model can do", model.name);
            return Err(EngineError::invalid(field, cause));
        }
        let (layers, rules) = if options.annotated { Default::default() } else { resolve(&model, options)? };
        let language = model.card.language.as_str().into();
        let task = Task { layers, language, offsets: options.text.offsets, ..options.task.clone() };
        if task.k.is_some() && !task.wants(Layer::Dependency) && !task.wants(Layer::Constituency) {
            let cause = "only trees have alternatives; ask for `dependency` or `constituency`";
            return Err(EngineError::invalid("k", cause));
        } else if task.trace && (!task.wants(Layer::Dependency) || task.keeps(Column::Head)) {
            let cause = "only a predicted `dependency` layer has one; `/v1/oracle` traces a given tree";
            return Err(EngineError::invalid("trace", cause));
        }
        let predicts = Layer::PREDICTED.into_iter().any(|layer| task.wants(layer));
        let busy = predicts || task.likelihood || task.tree_score || task.latent;
        let annotator = model.annotator.clone().filter(|_| busy).map(|annotator| annotator as Arc<dyn Stage>);
        Ok(Self { model, task, annotator, rules, callers: options.stages.clone() })
    }

    fn stages(&self) -> impl Iterator<Item = &dyn Stage> {
        let callers = self.callers.iter().map(|stage| &**stage);
        self.annotator.as_deref().into_iter().chain(self.rules.iter().copied()).chain(callers)
    }

    /// The words of a sentence as the first stage wants them, where that is not as the segmenter finds them.
    pub(super) fn tokenize(&self, text: &str) -> Option<Vec<Span>> {
        self.stages().next()?.tokenize(text)
    }

    /// Of a sentence's words, and of each stage that will take it.
    pub(super) fn cost(&self, size: Size) -> Cost {
        let mut planned = self.stages().map_while(|stage| self.plan(stage, size).ok()).peekable();
        // A refused sentence gets no alternatives.
        let alternatives = planned.peek().and(self.task.k);
        let cost = self.cost_of_words(size, alternatives) + planned.sum();
        Cost { time: cost.time.max(size.words), ..cost }
    }

    /// Their text is written as words, lemmas, a sentence and a tree, and once more for each alternative.
    fn cost_of_words(&self, Size { words, bytes, .. }: Size, alternatives: Option<usize>) -> Cost {
        let copies = 4 + alternatives.unwrap_or(0);
        let output = (words + 2) * (80 + 30 * self.task.layers.len()) + 2 * copies * bytes;
        Cost { time: bytes / 200, scratch: 0, output }
    }

    fn plan(&self, stage: &dyn Stage, size: Size) -> Result<Cost, SentenceError> {
        let cost = stage.plan(size, &self.task)?;
        if (cost + self.cost_of_words(size, self.task.k)).output > MAX_OUTPUT_BYTES {
            let limit = MAX_OUTPUT_BYTES >> 20;
            let detail = format!(
                "the sentence's analysis would be larger than {limit} MB; divide it, or ask for less"
            );
            return Err(SentenceError { code: "over_budget", detail });
        }
        Ok(cost)
    }

    /// A sentence that a stage refuses keeps what it has, and gets an error.
    pub(super) fn run(&self, mut sentences: Vec<&mut Sentence>) {
        for stage in self.stages() {
            let stale = stage.invalidates(&self.task);
            sentences.retain_mut(|sentence| {
                if sentence.error.is_none() {
                    let planned = self.plan(stage, Size::of(sentence));
                    sentence.error = planned.and_then(|_| self.check(sentence)).err();
                }
                sentence.error.is_none() && !sentence.words.is_empty()
            });
            sentences.iter_mut().for_each(|sentence| conllu::forget(sentence, &stale));
            stage.run(&mut sentences, &self.task);
        }
    }

    /// Whether what the caller has fixed fits the sentence.
    fn check(&self, sentence: &Sentence) -> Result<(), SentenceError> {
        let words = sentence.words.len();
        if let Some(word) =
            sentence.constraints.iter().map(|given| given.last_word()).find(|&word| word > words)
        {
            let detail = format!("a constraint names word {word}, and the sentence has {words} words");
            return Err(SentenceError { code: "unsatisfiable_constraints", detail });
        }
        match self.task.keeps(Column::Head).then(|| sentence.tree()) {
            Some(Err(fault)) => Err(SentenceError {
                code: "invalid_tree",
                detail: format!("the heads cannot be kept: {fault}"),
            }),
            _ => Ok(()),
        }
    }
}

/// The asked layers with those that they need, and the stages of rules that provide any of them.
fn resolve(model: &Model, options: &Options) -> Result<(Vec<Layer>, Vec<&'static dyn Stage>), EngineError> {
    let available = model.layers();
    let mut layers = options.layers.clone().unwrap_or_else(|| {
        let defaults = &options.default_layers;
        let has_tree =
            [&defaults.wanted, &defaults.required].iter().any(|layers| layers.contains(&Layer::Dependency));
        let derivable = |layer: &Layer| {
            matches!(layer, Layer::Derived(_)) && has_tree && available.contains(&Layer::Dependency)
        };
        let offered = defaults.wanted.iter().filter(|layer| available.contains(layer) || derivable(layer));
        let layers: Vec<_> = offered.chain(&defaults.required).copied().collect();
        // Asking for a layer that the model lacks gets the caller the right error.
        if layers.is_empty() { defaults.wanted.iter().copied().take(1).collect() } else { layers }
    });
    let require = |layers: &mut Vec<Layer>, stage: &dyn Stage| {
        // Not every language's treebank has every column, and stages do without those that it lacks.
        let needed = |layer: &Layer| available.contains(layer) || !Layer::TAGS.contains(layer);
        layers.extend(stage.requires().into_iter().filter(needed));
    };
    options.stages.iter().for_each(|stage| require(&mut layers, &**stage));
    let mut rules = Vec::new();
    for &stage in syntax::STAGES.iter().rev() {
        if stage.provides().iter().any(|layer| layers.contains(layer)) {
            require(&mut layers, stage);
            rules.insert(0, stage);
        }
    }
    let derived = |layer: &Layer| rules.iter().any(|stage| stage.provides().contains(layer));
    if let Some(&layer) = layers.iter().find(|layer| !available.contains(layer) && !derived(layer)) {
        return Err(EngineError::MissingLayer { model: model.name.to_string(), layer });
    }
    if layers.contains(&Layer::Constituency) {
        // A phrase tree's leaves carry tags.
        layers.extend([Layer::Xpos, Layer::Upos].into_iter().find(|tags| available.contains(tags)));
    }
    layers.sort_by_key(|layer| layer.name());
    layers.dedup();
    Ok((layers, rules))
}
