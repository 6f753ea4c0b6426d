//! A context-free grammar as a model: it gives tags and phrases, and with probabilities it scores.

use std::sync::Arc;

use super::Annotator;
use crate::doc::{Card, Layer, Likelihood, PhraseParse, Sentence, SentenceError, Span};
use crate::grammar::{Answer, Grammar, Query, add_heads};
use crate::nn::{TensorError, Tensors};
use crate::stage::{Ability, Cost, Size, Stage, Task};

pub const NAME: &str = "grammar";
/// Without probabilities, and with them.
pub const KINDS: [&str; 2] = ["cfg", "pcfg"];

pub struct GrammarParser(pub Arc<Grammar>);

/// What is asked of the chart, if anything is.
fn query(task: &Task) -> Option<Query> {
    let parses = if task.wants(Layer::Xpos) { task.k.unwrap_or(1) } else { 0 };
    let query = Query { parses, log_prob: task.likelihood, marginals: task.confidence, ..Query::default() };
    (parses > 0 || task.likelihood).then_some(query)
}

impl GrammarParser {
    pub fn load(tensors: &Tensors) -> Result<Self, TensorError> {
        let grammar = Grammar::from_tensors(tensors, Card::default())?;
        grammar.check().map_err(|error| TensorError::invalid(NAME, error))?;
        Ok(Self(Arc::new(grammar)))
    }

    fn parse(&self, sentence: &mut Sentence, query: Query, task: &Task) -> Result<(), SentenceError> {
        let words: Vec<&str> = sentence.words.iter().map(|word| word.form.as_str()).collect();
        let answer = self.0.parse(&words, &words, query)?;
        if task.likelihood {
            let log_prob = answer.log_prob.ok_or(answer.reason.clone().unwrap_or_default());
            sentence.inference_mut().likelihood =
                Some(Likelihood { log_prob, words: sentence.words.len(), surprisals: None });
        }
        if query.parses > 0 { self.add_trees(sentence, answer, task) } else { Ok(()) }
    }

    fn add_trees(&self, sentence: &mut Sentence, answer: Answer, task: &Task) -> Result<(), SentenceError> {
        let Some(best) = answer.parses.first().map(|parse| parse.tree.to_sentence()) else {
            return Err(SentenceError { code: "no_parse", detail: answer.reason.unwrap_or_default() });
        };
        sentence.words.iter_mut().zip(best.words).for_each(|(word, tagged)| word.xpos = tagged.xpos);
        sentence.constituents = best.constituents;
        // The head rules know only a treebank's labels.
        if self.0.treebank.is_some() {
            add_heads(sentence);
        }
        if let Some(spans) = &answer.spans {
            let expected: rustc_hash::FxHashMap<_, _> = spans
                .iter()
                .map(|span| ((span.start + 1, span.end, span.label.clone()), span.expected))
                .collect();
            for phrase in sentence.constituents.iter_mut().flatten() {
                let found = expected.get(&(phrase.first, phrase.last, phrase.label.clone()));
                phrase.prob = Some(found.map_or(0.0, |expected| expected.min(1.0) as f32));
            }
        }
        if task.k.is_some() {
            let parses = answer.parses.iter().map(|parse| {
                let tree = parse.tree.to_sentence();
                let tags = Some(tree.words.iter().map(|word| word.tree_tag().into()).collect());
                PhraseParse {
                    constituents: tree.constituents.unwrap_or_default(),
                    tags,
                    log_prob: parse.log_prob,
                }
            });
            sentence.inference_mut().alternatives.get_or_insert_default().constituency =
                Some(parses.collect());
        }
        Ok(())
    }
}

/// A sentence's words by the grammar's own terminals, where it has no treebank's tokeniser to agree with.
pub fn words_by_terminals(grammar: &Grammar, text: &str, lowercase: bool) -> Option<Vec<Span>> {
    // A text that cannot be split keeps the segmenter's words, and its plan then refuses it.
    grammar.splits_text().then(|| grammar.split(text, lowercase).ok())?
}

/// The cost of [`words_by_terminals`], which is done once to plan and once to run.
pub fn plan_words(grammar: &Grammar, size: Size) -> Result<Cost, SentenceError> {
    let once = if grammar.splits_text() { grammar.plan_split(size.bytes)? } else { Cost::default() };
    Ok(once + once)
}

impl Annotator for GrammarParser {
    fn kind(&self) -> &'static str {
        KINDS[usize::from(self.0.rules.probabilistic)]
    }

    fn grammar(&self) -> Option<&Arc<Grammar>> {
        Some(&self.0)
    }
}

impl Stage for GrammarParser {
    fn provides(&self) -> Vec<Layer> {
        vec![Layer::Xpos, Layer::Constituency]
    }

    fn tokenize(&self, text: &str) -> Option<Vec<Span>> {
        words_by_terminals(&self.0, text, false)
    }

    fn abilities(&self) -> Vec<Ability> {
        match self.0.rules.probabilistic {
            true => vec![Ability::Confidence, Ability::K, Ability::SentenceScores, Ability::TreeScores],
            false => vec![Ability::K],
        }
    }

    fn plan(&self, size: Size, task: &Task) -> Result<Cost, SentenceError> {
        let parsing = match query(task) {
            // Scoring a tree visits each of its nodes, for each of their subcategories.
            None => {
                let nodes = size.words + size.phrases;
                let weight = 1 + 8 * self.0.levels.len();
                return Ok(Cost { time: nodes * weight, scratch: 2000 * nodes, output: 0 });
            }
            Some(query) if task.unbudgeted => self.0.cost(size, query),
            Some(query) => self.0.plan(size, query)?,
        };
        Ok(plan_words(&self.0, size)? + parsing)
    }

    fn run(&self, sentences: &mut [&mut Sentence], task: &Task) {
        for sentence in sentences {
            if let Some(tree) = sentence.written_tree.as_ref().filter(|_| task.tree_score) {
                let log_prob = self.0.score_tree(tree);
                sentence.inference_mut().tree_log_prob = Some(log_prob);
            }
            if let Some(query) = query(task) {
                sentence.error = self.parse(sentence, query, task).err();
            }
        }
    }
}
