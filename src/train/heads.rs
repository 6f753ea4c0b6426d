//! The loss of each of the parser's heads.

use super::config::{Loss, ParserConfig};
use super::labels::Targets;
use super::run::Random;
use super::{loss, transitions};
use crate::decode::spans::Spans;
use crate::decode::trees::{self, Rules};
use crate::model::parser::{Network, RelationKind, square};
use crate::nn::{Classifier, Node, Sequences, Tape};

/// Encoded sentences, with the first row and the targets of each.
pub struct Encoded {
    pub rows: Node,
    pub sequences: Sequences,
    pub targets: Vec<(usize, Targets)>,
}

pub struct Heads<'a> {
    pub config: &'a ParserConfig,
    pub network: &'a Network,
    pub kinds: &'a [RelationKind],
    /// With a dynamic oracle, how often a transition parser follows its own choice.
    pub exploration: Option<f32>,
}

impl Heads<'_> {
    pub fn loss(&self, tape: &mut Tape, encoded: &Encoded, random: &mut Random) -> f32 {
        self.word_loss(tape, encoded)
            + self.dependency_loss(tape, encoded, random)
            + self.phrase_loss(tape, encoded)
    }

    fn word_loss(&self, tape: &mut Tape, encoded: &Encoded) -> f32 {
        let Some(node) = self.network.score_words(tape, &encoded.rows) else { return 0.0 };
        let mut total = self.entity_loss(tape, encoded, &node);
        let (scores, grad) = tape.scores(&node);
        let columns = self.network.labels.word_columns();
        for (row, golds) in
            encoded.targets.iter().flat_map(|(root, targets)| (root + 1..).zip(&targets.words))
        {
            for (columns, gold) in
                columns.iter().zip(golds).filter_map(|(columns, gold)| Some((columns, (*gold)?)))
            {
                total += loss::choice(
                    &scores.row(row)[columns.clone()],
                    &mut grad.row_mut(row)[columns.clone()],
                    gold,
                );
            }
        }
        total
    }

    fn entity_loss(&self, tape: &mut Tape, encoded: &Encoded, words: &Node) -> f32 {
        let Some(node) = self.network.entity_transitions(tape) else { return 0.0 };
        let transitions = tape.scores(&node).0.clone();
        let [.., columns] = self.network.labels.word_columns();
        let mut total = 0.0;
        for (root, targets) in &encoded.targets {
            let Some(gold) = &targets.entities else { continue };
            let scores = self.network.entity_scores(
                tape.values(words),
                root + 1..root + 1 + gold.len(),
                &transitions,
                1.0,
            );
            total += loss::chain(
                tape,
                [words, &node],
                [root + 1, columns.start],
                &scores.emissions,
                &scores.transitions,
                loss::Path { tags: gold, unmarked: &targets.unmarked },
            );
        }
        total
    }

    fn dependency_loss(&self, tape: &mut Tape, encoded: &Encoded, random: &mut Random) -> f32 {
        let mut trees = encoded
            .targets
            .iter()
            .filter_map(|(root, targets)| Some((*root, targets.arcs.as_ref()?)))
            .peekable();
        if let (Some(head), Some(_)) = (&self.network.transitions, trees.peek()) {
            return transitions::loss(
                tape,
                (head, self.kinds),
                &encoded.rows,
                trees,
                self.exploration,
                random,
            );
        }
        let any = trees.peek().is_some()
            || encoded.targets.iter().any(|(_, targets)| !targets.partial_arcs.is_empty());
        let Some(heads) = self.network.dependencies.as_ref().filter(|_| any) else { return 0.0 };
        let node = heads.arcs.score(tape, &encoded.rows, &encoded.sequences);
        let (scores, grad) = tape.scores(&node);
        let mut total = 0.0;
        let mut labelled = Vec::new();
        for (root, arcs) in trees {
            if self.config.arc_loss == Loss::TreeCrf {
                let square = square(scores, root..root + arcs.len() + 1, 1.0);
                let gold = (1..).zip(arcs).map(|(word, arc)| [word, arc.0]);
                total +=
                    loss::tree(&square, trees::marginals(&square, Rules::one_root(false)), gold, grad, root);
            }
            for (row, &(head, relation)) in (root + 1..).zip(arcs) {
                if self.config.arc_loss == Loss::Local {
                    total += loss::choice(
                        &scores.row(row)[..=arcs.len()],
                        &mut grad.row_mut(row)[..=arcs.len()],
                        head,
                    );
                }
                labelled.extend(relation.map(|relation| ([row, root + head], relation)));
            }
        }
        for (root, targets) in &encoded.targets {
            for &(id, (head, relation)) in &targets.partial_arcs {
                let candidates = ..=targets.words.len();
                total += loss::choice(
                    &scores.row(root + id)[candidates],
                    &mut grad.row_mut(root + id)[candidates],
                    head,
                );
                labelled.extend(relation.map(|relation| ([root + id, root + head], relation)));
            }
        }
        total + label_loss(tape, &heads.relations, &encoded.rows, labelled)
    }

    fn phrase_loss(&self, tape: &mut Tape, encoded: &Encoded) -> f32 {
        let mut trees = encoded
            .targets
            .iter()
            .filter_map(|(root, targets)| Some((*root, targets.words.len(), targets.spans.as_ref()?)))
            .peekable();
        let (Some(heads), Some(_)) = (&self.network.phrases, trees.peek()) else { return 0.0 };
        let gaps = heads.gaps(tape, &encoded.rows, &encoded.sequences);
        let node = heads.spans.score(tape, &gaps, &encoded.sequences);
        let (scores, grad) = tape.scores(&node);
        let mut total = 0.0;
        let mut labelled = Vec::new();
        for (root, words, spans) in trees {
            if self.config.span_loss == Loss::TreeCrf {
                // Every tree that is served has the whole span, even where the corpus's lacks it.
                let gold =
                    spans.iter().map(|span| span.0).filter(|&span| span != [0, words]).chain([[0, words]]);
                let all = Spans::flat(square(scores, root..root + words + 1, 1.0));
                total += loss::tree(&all.phrases, all.marginals(), gold, grad, root);
            }
            for start in (0..words).filter(|_| self.config.span_loss == Loss::Local) {
                let row = root + start;
                let ends = start + 1..words + 1;
                let gold =
                    spans.iter().filter(|(span, _)| span[0] == start).map(|(span, _)| span[1] - ends.start);
                total += loss::decisions(
                    &scores.row(row)[ends.clone()],
                    &mut grad.row_mut(row)[ends.clone()],
                    gold,
                );
            }
            labelled
                .extend(spans.iter().filter_map(|&(span, label)| Some((span.map(|gap| root + gap), label?))));
        }
        total + label_loss(tape, &heads.labels, &gaps, labelled)
    }
}

fn label_loss(
    tape: &mut Tape,
    classifier: &Classifier,
    rows: &Node,
    labelled: Vec<([usize; 2], usize)>,
) -> f32 {
    let (pairs, golds): (Vec<_>, Vec<_>) = labelled.into_iter().unzip();
    let node = classifier.score(tape, rows, &pairs);
    let (scores, grad) = tape.scores(&node);
    golds
        .into_iter()
        .enumerate()
        .map(|(row, gold)| loss::choice(scores.row(row), grad.row_mut(row), gold))
        .sum()
}
