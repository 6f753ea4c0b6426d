//! Dependency trees: the best, the next best, and how likely their arcs are.

use std::ops::Range;

use super::labeller::{self, Labeller};
use super::network::{DependencyHeads, square};
use super::relations::ROOT;
use super::rules::{Traits, Written};
use super::search::{Budget, Labelled, Problem, Search, relations_of};
use super::{Encoded, Parser, Task, unsatisfiable};
use crate::decode::trees::{self, Rules};
use crate::decode::{FORBIDDEN, Scores, log_sum};
use crate::doc::{Column, Constraint, DependencyParse, Layer, Sentence, Target, Text};
use crate::nn::Matrix;
use crate::simd;

/// Heads less likely than this are left out of a relation's probability.
const NEGLIGIBLE: f64 = 0.01;

/// One sentence's arcs. Each scores with its best allowed relation.
struct Arcs<'a> {
    parser: &'a Parser,
    network: &'a DependencyHeads,
    encoded: &'a Encoded,
    origin: usize,
    /// In the order of their words.
    constraints: Vec<Constraint>,
    scores: Scores,
    rules: Rules,
}

impl Parser {
    /// Returns each sentence's heads, where there are any, whether or not the task wants them written.
    pub(super) fn add_dependencies(
        &self,
        encoded: &Encoded,
        traits: &[Traits],
        sentences: &mut [&mut Sentence],
        task: &Task,
    ) -> Vec<Option<Vec<usize>>> {
        let network =
            match (&self.network.dependencies, &self.network.transitions, task.keeps(Column::Deprel)) {
                (Some(network), _, false) => network,
                (_, Some(head), false) => return self.add_by_transitions(head, encoded, sentences, task),
                _ => return sentences.iter().map(|sentence| task.kept_heads(sentence)).collect(),
            };
        let scores = network.arcs.score(&mut &self.weights, &encoded.rows, &encoded.sequences);
        let mut found = Vec::new();
        let mut pairs = Vec::with_capacity(encoded.rows.rows());
        for (sentence, rows) in sentences.iter().zip(encoded.sequences.iter()) {
            let mut arcs = Arcs::new(self, network, encoded, &scores, rows, task.projective);
            arcs.constrain(&sentence.constraints);
            let heads = if task.keeps(Column::Head) {
                sentence.heads()
            } else {
                trees::best(&arcs.scores, arcs.rules)
            };
            pairs.extend(
                (1..)
                    .zip(heads.iter().flatten())
                    .map(|(word, head)| [arcs.origin + word, arcs.origin + head]),
            );
            found.push((arcs, heads));
        }
        let labels = network.relations.score(&mut &self.weights, &encoded.rows, &pairs);
        let mut rows = labels.data().chunks_exact(labels.cols());
        let finish = |(sentence, (arcs, heads)): (&mut &mut Sentence, (Arcs, Option<Vec<usize>>))| {
            let labels: Vec<_> = rows.by_ref().take(heads.as_ref().map_or(0, Vec::len)).collect();
            let traits = traits.get(arcs.origin + 1..arcs.origin + arcs.scores.size()).unwrap_or_default();
            let mut ranked = heads.map_or_else(Vec::new, |heads| arcs.settle(heads, &labels, traits, task));
            if ranked.is_empty() {
                sentence.error = Some(unsatisfiable("no dependency tree"));
                return None;
            }
            if task.wants(Layer::Dependency) {
                arcs.write(&ranked, sentence, task);
            }
            Some(ranked.swap_remove(0).heads)
        };
        sentences.iter_mut().zip(found).map(finish).collect()
    }

    /// The log-probability of the sentence's own tree, or why it is zero. A word without a relation may have any.
    pub(super) fn score_dependencies(&self, encoded: &Encoded, sentence: &Sentence) -> Result<f64, String> {
        let network = self.network.dependencies.as_ref().ok_or("the model has no dependency trees")?;
        let heads = sentence.tree().map_err(|fault| fault.to_string())?;
        let scores = network.arcs.score(&mut &self.weights, &encoded.rows, &encoded.sequences);
        let mut arcs = Arcs::new(self, network, encoded, &scores, 0..heads.len() + 1, false);
        let mut total = trees::score(&arcs.scores, &heads) - arcs.log_partition();
        let mut unknown = None;
        arcs.constraints = (1..)
            .zip(&sentence.words)
            .map(|(word, given)| Constraint {
                target: Target::Arc { word, head: None, deprel: given.deprel.clone() },
                forbid: false,
            })
            .collect();
        arcs.for_each_label(&arcs_of(&heads), |[word, head], labels| {
            total += log_sum(labels.iter().copied());
            unknown = unknown.or((labeller::best(labels) == FORBIDDEN).then_some((word, head)));
        });
        unknown.map_or(Ok(total), |(word, head)| {
            let relation = sentence.words[word - 1].deprel.as_deref().unwrap_or_default();
            Err(format!("the model never gives `{relation}` to a word with head {head}, as word {word} has"))
        })
    }
}

/// The dependent, if the constraint is on an arc.
fn word_of(constraint: &Constraint) -> Option<usize> {
    match constraint.target {
        Target::Arc { word, .. } => Some(word),
        _ => None,
    }
}

fn arcs_of(heads: &[usize]) -> Vec<[usize; 2]> {
    (1..).zip(heads).map(|(word, &head)| [word, head]).collect()
}

impl<'a> Arcs<'a> {
    fn new(
        parser: &'a Parser,
        network: &'a DependencyHeads,
        encoded: &'a Encoded,
        scores: &Matrix,
        rows: Range<usize>,
        projective: bool,
    ) -> Self {
        let origin = rows.start;
        let rules = Rules::one_root(projective);
        Self {
            parser,
            network,
            encoded,
            origin,
            constraints: Vec::new(),
            scores: square(scores, rows, parser.temperatures.heads),
            rules,
        }
    }

    fn name(&self, [_, head]: [usize; 2], relation: usize) -> &str {
        if head == 0 { ROOT } else { &self.parser.network.labels.relations[relation] }
    }

    /// An arc from the root has one relation, which stands in the place of the first.
    fn for_each_label(&self, pairs: &[[usize; 2]], mut visit: impl FnMut([usize; 2], &[f64])) {
        let constraints = |[word, _]: [usize; 2]| {
            let start = self.constraints.partition_point(|constraint| word_of(constraint) < Some(word));
            let rest = &self.constraints[start..];
            &rest[..rest.partition_point(|constraint| word_of(constraint) == Some(word))]
        };
        let allows =
            |constraint: &Constraint, pair, relation| constraint.allows_arc(pair, self.name(pair, relation));
        let labeller = Labeller {
            classifier: &self.network.relations,
            weights: &self.parser.weights,
            rows: &self.encoded.rows,
            origin: self.origin,
            temperature: self.parser.temperatures.relations,
            constraints,
            allows,
        };
        labeller.for_each(pairs, |pair, labels| match pair {
            [_, 0] if constraints(pair).iter().all(|constraint| allows(constraint, pair, 0)) => {
                visit(pair, &[0.0])
            }
            [_, 0] => visit(pair, &[FORBIDDEN]),
            _ => visit(pair, labels),
        });
    }

    fn all_heads(&self, word: usize) -> impl Iterator<Item = [usize; 2]> + use<> {
        (0..self.scores.size()).filter(move |&head| head != word).map(move |head| [word, head])
    }

    /// The scores, with those of `pairs` raised by what `gain` makes of their labels.
    fn adjusted(&self, pairs: &[[usize; 2]], gain: fn(&[f64]) -> f64) -> Scores {
        let mut scores = self.scores.clone();
        self.for_each_label(pairs, |pair, labels| scores[pair] += gain(labels));
        scores
    }

    fn constrain(&mut self, constraints: &[Constraint]) {
        self.constraints =
            constraints.iter().filter(|constraint| word_of(constraint).is_some()).cloned().collect();
        if !self.constraints.is_empty() {
            self.constraints.sort_by_key(word_of);
            let mut words: Vec<usize> = self.constraints.iter().filter_map(word_of).collect();
            words.dedup();
            let pairs: Vec<_> = words.into_iter().flat_map(|word| self.all_heads(word)).collect();
            self.scores = self.adjusted(&pairs, labeller::best);
        }
    }

    /// Over labelled trees.
    fn log_partition(&self) -> f64 {
        let pairs: Vec<_> = (1..self.scores.size()).flat_map(|word| self.all_heads(word)).collect();
        trees::marginals(&self.adjusted(&pairs, labeller::beyond_best), self.rules)
            .map_or(FORBIDDEN, |all| all.log_partition)
    }

    /// The answer and its alternatives, given the best heads and their labels' scores. Usually it is just those.
    fn settle(&self, heads: Vec<usize>, labels: &[&[f32]], traits: &[Traits], task: &Task) -> Vec<Labelled> {
        let Parser { rules, relations, .. } = self.parser;
        let k = task.k.filter(|_| task.wants(Layer::Dependency));
        if self.constraints.is_empty() && k.is_none() {
            let labels: Vec<usize> = labels.iter().map(|scores| simd::argmax(scores)).collect();
            if rules.violations(traits, &heads, &relations_of(&heads, &labels, relations)).is_empty() {
                return vec![Labelled { heads, relations: labels, score: 0.0 }];
            }
        }
        // What the caller says of a word's relation beats its tags.
        let mut traits = traits.to_vec();
        for constraint in self.constraints.iter().filter(|_| rules.universal) {
            if let Target::Arc { word, deprel: Some(_), .. } = constraint.target {
                traits[word - 1].permitted = Traits::FREE.permitted;
            }
        }
        let problem = Problem {
            arcs: &self.scores,
            score_labels: &|pairs, visit| self.for_each_label(pairs, visit),
            shape: self.rules,
            rules,
            traits: &traits,
            relations,
            kept: task.keeps(Column::Head).then_some(&heads[..]),
        };
        let budget = Budget::new(heads.len(), task.projective, !self.constraints.is_empty());
        let search = |rules| Search::ranked(Problem { rules, ..problem }, budget, k.map_or(1, Into::into));
        let binding = rules.binding();
        Some(search(rules)).filter(|found| !found.is_empty()).unwrap_or_else(|| search(&binding))
    }

    fn deprels(&self, tree: &Labelled) -> impl Iterator<Item = Text> {
        tree.heads.iter().zip(&tree.relations).map(|(&head, &relation)| self.name([0, head], relation).into())
    }

    fn write(&self, ranked: &[Labelled], sentence: &mut Sentence, task: &Task) {
        let tree = &ranked[0];
        for ((word, &head), deprel) in sentence.words.iter_mut().zip(&tree.heads).zip(self.deprels(tree)) {
            (word.head, word.deprel) = (Some(head), Some(deprel));
        }
        let is_written = |layer, column| task.wants(layer) && !task.keeps(column);
        let written = Written {
            lemma: is_written(Layer::Lemma, Column::Lemma),
            features: is_written(Layer::Feats, Column::Feats),
        };
        let relations = relations_of(&tree.heads, &tree.relations, &self.parser.relations);
        self.parser.rules.mark(&mut sentence.words, &tree.heads, &relations, written);
        if let Some(arcs) =
            task.confidence.then(|| trees::marginals(&self.scores, self.rules)).flatten().map(|all| all.parts)
        {
            let likely =
                |&[word, head]: &[usize; 2]| arcs[[word, head]] > NEGLIGIBLE || head == tree.heads[word - 1];
            let pairs: Vec<_> =
                (1..arcs.size()).flat_map(|word| self.all_heads(word)).filter(likely).collect();
            // A relation can be right under a wrong head, so its probability sums over the heads.
            let mut sums = vec![[0.0; 2]; tree.heads.len()];
            self.for_each_label(&pairs, |pair @ [word, head], labels| {
                let same = |relation| {
                    (head == 0) == (tree.heads[word - 1] == 0)
                        && (head == 0 || relation == tree.relations[word - 1])
                };
                sums[word - 1] = [
                    sums[word - 1][0] + arcs[pair] * labeller::share(labels, same),
                    sums[word - 1][1] + arcs[pair],
                ];
            });
            for ((word, pair), [right, all]) in sentence.words.iter_mut().zip(arcs_of(&tree.heads)).zip(sums)
            {
                (word.head_prob, word.deprel_prob) =
                    (Some(arcs[pair].min(1.0) as f32), Some((right / all.max(f64::MIN_POSITIVE)) as f32));
            }
        }
        if task.k.is_some() {
            let total = self.log_partition();
            let parse = |tree: &Labelled| DependencyParse {
                heads: tree.heads.clone(),
                deprels: self.deprels(tree).collect(),
                log_prob: (tree.score - total).min(0.0),
            };
            sentence.inference_mut().alternatives.get_or_insert_default().dependency =
                Some(ranked.iter().map(parse).collect());
        }
    }
}
