//! Several patterns, run over sentences.

use std::cell::LazyCell;

use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::graph::DependencyGraph;
use super::pattern::{Allowance, Program};
use super::phrase_tree::PhraseTree;
use super::{Graph, Hit, Language, Match, Pattern};
use crate::doc::{Layer, Sentence, SentenceError};
use crate::format::conllu;
use crate::stage::{Cost, Size, Stage, Task};

/// The code of the error for a sentence on which a pattern was stopped.
pub const TOO_COSTLY: &str = "search_too_costly";

const NAME: &str = "matches";

/// The matches of one pattern in one sentence.
const MAX_BYTES: usize = 32 << 20;

/// In the time that [`Cost`] counts as one.
const STEPS_PER_UNIT: usize = 1500;

/// How many matches a node gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ways {
    /// One, without its names.
    First,
    /// One for each assignment of the names.
    Distinct,
    /// One for each assignment of all the pattern's nodes, named or not, as in CoreNLP.
    Every,
}

#[derive(Debug)]
pub struct Search {
    pub patterns: Vec<Pattern>,
    pub ways: Ways,
    /// Multiplies what each pattern may spend on a sentence.
    pub effort: usize,
    /// Those that the patterns look at, and any more that the caller will.
    pub layers: Vec<Layer>,
}

impl Search {
    pub fn new(patterns: Vec<Pattern>) -> Self {
        let mut layers: Vec<_> = patterns.iter().flat_map(Pattern::layers).copied().collect();
        // A word's `phrase` comes from the tree.
        let of_words = patterns.iter().any(|pattern| pattern.language() == Language::Semgrex);
        layers.extend(of_words.then_some(Layer::Dependency));
        layers.sort_by_key(|layer| layer.name());
        layers.dedup();
        Self { patterns, ways: Ways::Distinct, effort: 1, layers }
    }

    /// Gives a sentence from CoNLL-U those of the layers that it holds outside its columns, or can be derived.
    pub fn complete(&self, sentence: &mut Sentence, task: &Task) {
        let lacks = |layer| self.layers.contains(&layer) && !sentence.has_layer(layer);
        let entities = lacks(Layer::Entities);
        let enhanced = lacks(Layer::Enhanced) && sentence.words.iter().all(|word| word.deps.is_none());
        if (entities || lacks(Layer::Constituency))
            && let Err(error) = conllu::read_extras(sentence, entities)
        {
            let detail = format!("the tree in its `constituency` comment cannot be read: {}", error.cause);
            sentence.error = Some(SentenceError { code: "invalid_tree", detail });
        }
        if enhanced && sentence.has_layer(Layer::Dependency) {
            let rules =
                crate::syntax::STAGES.iter().filter(|rules| rules.provides().contains(&Layer::Enhanced));
            rules.for_each(|rules| rules.run(&mut [&mut *sentence], task));
        }
    }

    /// By pattern, and then in the order of the words or in pre-order. It leaves `:: uniq` and `:: sort` to the caller.
    pub fn find(&self, sentence: &Sentence) -> Result<Vec<Hit>, SentenceError> {
        let mut hits = Vec::new();
        if sentence.words.is_empty() {
            return Ok(hits);
        }
        let tree = LazyCell::new(|| PhraseTree::new(sentence));
        let graphs = [Graph::Basic, Graph::Enhanced].map(|graph| DependencyGraph::new(sentence, graph));
        for (index, pattern) in self.patterns.iter().enumerate() {
            check_trees(pattern, sentence)?;
            let allowance = self.allowance(pattern, Size::of(sentence));
            let found = |node, bound| hits.push(Hit { pattern: index, node, bound });
            let finished = match &pattern.program {
                Program::Phrases(condition) => pattern.find((&*tree, condition), self.ways, allowance, found),
                Program::Words(condition, graph) => {
                    pattern.find((&graphs[*graph as usize], condition), self.ways, allowance, found)
                }
            };
            finished.then_some(()).ok_or_else(|| self.too_costly(index))?;
        }
        Ok(hits)
    }

    fn allowance(&self, pattern: &Pattern, size: Size) -> Allowance {
        let Allowance { steps, bytes } = pattern.allowance(size, self.ways);
        Allowance {
            steps: steps.saturating_mul(self.effort),
            bytes: bytes.saturating_mul(self.effort).min(MAX_BYTES * self.effort.min(16)),
        }
    }

    fn too_costly(&self, index: usize) -> SentenceError {
        let which = if self.patterns.len() == 1 { "the pattern".into() } else { format!("pattern {index}") };
        let detail = format!(
            "{which} was stopped, as it has too many ways to match this sentence; name fewer nodes, or describe \
             them more narrowly"
        );
        SentenceError { code: TOO_COSTLY, detail }
    }

    fn matches(&self, sentence: &Sentence, task: &Task) -> Result<Vec<Match>, SentenceError> {
        let hits = self.find(sentence)?;
        let describe = Match::describer(sentence, task.offsets);
        let mut matches = Vec::with_capacity(hits.len());
        for own in hits.chunk_by(|a, b| a.pattern == b.pattern) {
            let pattern = &self.patterns[own[0].pattern];
            let mut arranger = pattern.arranger();
            let mut kept: Vec<_> =
                own.iter().filter_map(|hit| arranger.push(pattern.key(hit, sentence), hit)).collect();
            kept.extend(arranger.finish());
            let mut left = self.allowance(pattern, Size::of(sentence)).bytes;
            for hit in kept {
                crate::interrupt::check();
                let described = describe(pattern, hit);
                left = left.checked_sub(described.bytes()).ok_or_else(|| self.too_costly(hit.pattern))?;
                matches.push(described);
            }
        }
        Ok(matches)
    }
}

/// A sentence without the kind of tree that a pattern looks at would seem to have no match.
fn check_trees(pattern: &Pattern, sentence: &Sentence) -> Result<(), SentenceError> {
    let lacks = |layer| pattern.layers().contains(&layer) && !sentence.has_layer(layer);
    let detail = if lacks(Layer::Constituency) {
        "the sentence has no phrase tree; give Tregex bracketed trees or text, or use Semgrex"
    } else if lacks(Layer::Enhanced) && sentence.words.iter().all(|word| word.deps.is_none()) {
        "the sentence has no enhanced graph; give Semgrex CoNLL-U with heads or DEPS, or text"
    } else if lacks(Layer::Dependency) && !pattern.layers().contains(&Layer::Enhanced) {
        "the sentence has no dependency tree; give Semgrex CoNLL-U with heads or text, or use Tregex"
    } else {
        return Ok(());
    };
    Err(SentenceError { code: "missing_tree", detail: detail.into() })
}

impl Stage for Search {
    fn provides(&self) -> Vec<Layer> {
        vec![Layer::Derived(NAME)]
    }

    fn requires(&self) -> Vec<Layer> {
        self.layers.clone()
    }

    fn plan(&self, size: Size, _: &Task) -> Result<Cost, SentenceError> {
        let cost = |pattern: &Pattern| {
            let Allowance { steps, bytes } = self.allowance(pattern, size);
            // The index of the tree, and for each part its remembered answers and its neighbours.
            let scratch = (3 * size.words + size.phrases) * (32 + 17 * pattern.parts());
            Cost { time: steps.div_ceil(STEPS_PER_UNIT), scratch, output: bytes }
        };
        Ok(self.patterns.iter().map(cost).sum())
    }

    fn run(&self, sentences: &mut [&mut Sentence], task: &Task) {
        for sentence in sentences {
            self.complete(sentence, task);
            match sentence.error.take().map_or_else(|| self.matches(sentence, task), Err) {
                Ok(matches) => sentence.derived.insert(NAME, matches),
                Err(error) => sentence.error = Some(error),
            }
        }
    }

    fn schema(&self, components: &mut Vec<(String, RefOr<Schema>)>) -> Option<RefOr<Schema>> {
        components.push((Match::name().into(), Match::schema()));
        Match::schemas(components);
        Some(utoipa::openapi::Ref::from_schema_name(Match::name()).to_array_builder().into())
    }
}
