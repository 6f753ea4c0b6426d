//! Phrase trees: first the spans, then labels for those spans alone.

use std::collections::BTreeMap;
use std::ops::Range;

use super::labeller::{self, Labeller};
use super::network::{PhraseHeads, square};
use super::{Encoded, Parser, Task, unsatisfiable};
use crate::decode::FORBIDDEN;
use crate::decode::spans::{Span, Spans};
use crate::doc::{Constituent, Constraint, PhraseParse, Sentence, Target, depths, link_parents};
use crate::nn::Matrix;
use crate::simd;

/// One sentence's spans. Each scores with its best allowed chain of labels.
struct Phrases<'a> {
    parser: &'a Parser,
    network: &'a PhraseHeads,
    gaps: &'a Matrix,
    origin: usize,
    /// By the span that they are on.
    constraints: BTreeMap<[usize; 2], Vec<Constraint>>,
    spans: Spans,
}

impl Parser {
    pub(super) fn add_phrases(
        &self,
        encoded: &Encoded,
        sentences: &mut [&mut Sentence],
        heads: &[Option<Vec<usize>>],
        task: &Task,
    ) {
        let (Some(network), nn) = (&self.network.phrases, &mut &self.weights) else { return };
        let gaps = network.gaps(nn, &encoded.rows, &encoded.sequences);
        let scores = network.spans.score(nn, &gaps, &encoded.sequences);
        let mut found = Vec::new();
        let mut pairs = Vec::new();
        for (sentence, rows) in sentences.iter().zip(encoded.sequences.iter()) {
            let mut phrases = Phrases::new(self, network, &gaps, &scores, rows);
            phrases.constrain(&sentence.constraints);
            let tree = phrases.spans.best().unwrap_or_default();
            pairs.extend(tree.iter().map(|(start, end)| [phrases.origin + start, phrases.origin + end]));
            found.push((phrases, tree));
        }
        let labels = network.labels.score(nn, &gaps, &pairs);
        let mut rows = labels.data().chunks_exact(labels.cols());
        for ((sentence, (phrases, tree)), heads) in sentences.iter_mut().zip(found).zip(heads) {
            let chains: Vec<usize> = rows.by_ref().take(tree.len()).map(simd::argmax).collect();
            if tree.is_empty() {
                sentence.error = Some(unsatisfiable("no phrase tree"));
                continue;
            }
            let chains = if phrases.constraints.is_empty() { chains } else { phrases.best_chains(&tree) };
            phrases.write(&tree, &chains, sentence, task);
            if let Some(depths) = heads.as_deref().and_then(depths) {
                for phrase in sentence.constituents.iter_mut().flatten() {
                    phrase.head = (phrase.first..=phrase.last).min_by_key(|word| depths[word - 1]);
                }
            }
        }
    }

    /// The log-probability of the sentence's own phrases, or why it is zero. Its tags do not count.
    pub(super) fn score_phrases(&self, encoded: &Encoded, sentence: &Sentence) -> Result<f64, String> {
        let network = self.network.phrases.as_ref().ok_or("the model has no phrase trees")?;
        let nn = &mut &self.weights;
        let chains = sentence.chains().unwrap_or_default();
        if !chains.contains_key(&[0, sentence.words.len()]) {
            return Err("the model's trees have one phrase over all the words".into());
        }
        let gaps = network.gaps(nn, &encoded.rows, &encoded.sequences);
        let scores = network.spans.score(nn, &gaps, &encoded.sequences);
        let phrases = Phrases::new(self, network, &gaps, &scores, 0..sentence.words.len() + 1);
        let mut total = Ok(-phrases.log_partition());
        let pairs = chains.keys().copied().collect::<Vec<_>>();
        phrases.for_each_label(&pairs, |pair, labels| {
            match self.network.labels.phrases.iter().position(|known| *known == chains[&pair]) {
                Some(chain) => {
                    total.iter_mut().for_each(|total| *total += phrases.spans.phrases[pair] + labels[chain])
                }
                None => {
                    total =
                        Err(format!("the model has no phrase labelled `{}`", chains[&pair].join(" over ")))
                }
            }
        });
        total
    }
}

fn pairs_of(tree: &[Span]) -> Vec<[usize; 2]> {
    tree.iter().map(|&span| span.into()).collect()
}

impl<'a> Phrases<'a> {
    fn new(
        parser: &'a Parser,
        network: &'a PhraseHeads,
        gaps: &'a Matrix,
        scores: &Matrix,
        rows: Range<usize>,
    ) -> Self {
        let origin = rows.start;
        let spans = Spans::flat(square(scores, rows, parser.temperatures.phrases));
        Self { parser, network, gaps, origin, constraints: BTreeMap::new(), spans }
    }

    fn for_each_label(&self, pairs: &[[usize; 2]], visit: impl FnMut([usize; 2], &[f64])) {
        let chains = &self.parser.network.labels.phrases;
        let labeller = Labeller {
            classifier: &self.network.labels,
            weights: &self.parser.weights,
            rows: self.gaps,
            origin: self.origin,
            temperature: self.parser.temperatures.phrases,
            constraints: |pair| self.constraints.get(&pair).map_or(&[][..], Vec::as_slice),
            allows: |constraint: &Constraint, pair, chain: usize| {
                constraint.allows_phrase(pair, &chains[chain])
            },
        };
        labeller.for_each(pairs, visit);
    }

    /// The spans, with the scores of `pairs` raised by what `gain` makes of their labels.
    fn adjusted(&self, pairs: &[[usize; 2]], gain: fn(&[f64]) -> f64) -> Spans {
        let mut spans = self.spans.clone();
        self.for_each_label(pairs, |pair, labels| spans.phrases[pair] += gain(labels));
        spans
    }

    fn constrain(&mut self, constraints: &[Constraint]) {
        for constraint in constraints {
            if let Target::Phrase { first, last, .. } = constraint.target {
                self.constraints.entry([first - 1, last]).or_default().push(constraint.clone());
                if !constraint.forbid {
                    self.spans.require((first - 1, last));
                }
            }
        }
        if !self.constraints.is_empty() {
            self.spans = self.adjusted(&Vec::from_iter(self.constraints.keys().copied()), labeller::best);
        }
    }

    /// Over labelled trees.
    fn log_partition(&self) -> f64 {
        let size = self.spans.phrases.size();
        let pairs: Vec<_> =
            (0..size).flat_map(|start| (start + 1..size).map(move |end| [start, end])).collect();
        self.adjusted(&pairs, labeller::beyond_best).marginals().map_or(FORBIDDEN, |all| all.log_partition)
    }

    fn best_chains(&self, tree: &[Span]) -> Vec<usize> {
        let mut chains = Vec::with_capacity(tree.len());
        self.for_each_label(&pairs_of(tree), |_, labels| chains.push(simd::argmax(labels)));
        chains
    }

    fn constituents(&self, tree: &[Span], chains: &[usize]) -> Vec<Constituent> {
        let mut phrases = Vec::with_capacity(tree.len() + 4);
        for (&(start, last), &chain) in tree.iter().zip(chains) {
            let labels = self.parser.network.labels.phrases[chain].iter().cloned();
            phrases.extend(labels.map(|label| Constituent {
                label,
                first: start + 1,
                last,
                ..Constituent::default()
            }));
        }
        link_parents(&mut phrases);
        phrases
    }

    fn write(&self, tree: &[Span], chains: &[usize], sentence: &mut Sentence, task: &Task) {
        let mut phrases = self.constituents(tree, chains);
        if let Some(spans) = task.confidence.then(|| self.spans.marginals()).flatten() {
            let known = &self.parser.network.labels.phrases;
            let mut rest = phrases.iter_mut().peekable();
            self.for_each_label(&pairs_of(tree), |pair, labels| {
                while let Some(phrase) = rest.next_if(|phrase| [phrase.first - 1, phrase.last] == pair) {
                    let labelled = labeller::share(labels, |chain| known[chain].contains(&phrase.label));
                    phrase.prob = Some((spans.parts[pair] * labelled) as f32);
                }
            });
        }
        sentence.constituents = Some(phrases);
        if let Some(k) = task.k {
            let total = self.log_partition();
            let parse = |(score, tree): (f64, Vec<Span>)| PhraseParse {
                constituents: self.constituents(&tree, &self.best_chains(&tree)),
                tags: None,
                log_prob: Some((score - total).min(0.0)),
            };
            sentence.inference_mut().alternatives.get_or_insert_default().constituency =
                Some(self.spans.ranked(k).into_iter().map(parse).collect());
        }
    }
}
