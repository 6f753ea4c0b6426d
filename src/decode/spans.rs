//! CKY: trees as sets of spans that do not cross. Scores are indexed `[start, end]` by the gaps between words.
//! Every tree has the span of the whole sentence, and lists its spans in pre-order.

use super::circuit::{ONE, Products};
use super::intervals::Intervals;
use super::{FORBIDDEN, Marginals, Scores};

pub type Span = (usize, usize);

/// The score of a span as a phrase; two children or more; one child.
const PHRASE_SCORE: usize = 0;
const CHILDREN: usize = 1;
const CHILD: usize = 2;
/// Only for flat trees: the score of a stretch of children that is no phrase, and a phrase's last children.
const OPEN_SCORE: usize = 3;
const REST: usize = 4;

#[derive(Clone)]
pub struct Spans {
    pub phrases: Scores,
    binary: bool,
    required: Vec<Span>,
}

pub fn crosses((a, b): Span, (c, d): Span) -> bool {
    (a < c && c < b && b < d) || (c < a && a < d && d < b)
}

impl Spans {
    /// Each word is a phrase, and each longer phrase has two children.
    pub fn binary(phrases: Scores) -> Self {
        Self { phrases, binary: true, required: Vec::new() }
    }

    /// A phrase has any number of children, and a word need not be a phrase.
    pub fn flat(phrases: Scores) -> Self {
        Self { phrases, binary: false, required: Vec::new() }
    }

    pub fn require(&mut self, span: Span) {
        self.required.push(span);
    }

    fn words(&self) -> usize {
        self.phrases.size() - 1
    }

    pub fn score(&self, tree: &[Span]) -> f64 {
        tree.iter().map(|&(start, end)| self.phrases[[start, end]]).sum()
    }

    fn chart(&self) -> Intervals {
        let words = self.words();
        let rest = if self.binary { CHILD } else { REST };
        let mut chart = Intervals::new(rest + 1, words);
        for length in 1..=words {
            let phrase = chart.give(PHRASE_SCORE, length, |start, end| self.phrases[[start, end]]);
            let open = (!self.binary).then(|| chart.cell(OPEN_SCORE, length, 0));
            for &(first, last) in &self.required {
                chart.pace.advance(words);
                for start in
                    (0..=words - length).filter(|&start| crosses((start, start + length), (first, last)))
                {
                    open.into_iter()
                        .chain([phrase])
                        .for_each(|row| chart.circuit.cells[row + start] = FORBIDDEN);
                }
                if let Some(open) = open.filter(|_| last - first == length) {
                    chart.circuit.cells[open + first] = FORBIDDEN;
                }
            }
            let inside = match length {
                1 => ONE,
                _ => chart.define(CHILDREN, length, 0, &[chart.splits([CHILD, rest], length, 1..length, 0)]),
            };
            // With its score before its children, a derivation lists its phrases in pre-order.
            let either = [phrase, open.unwrap_or(ONE)].map(|score| Products::single(score, inside));
            let may_stay_open = !self.binary && length < words;
            if may_stay_open {
                chart.define(REST, length, 0, &either);
            }
            // A bare word can be any child. A longer bare stretch can only be the rest of them.
            chart.define(CHILD, length, 0, &either[..1 + usize::from(may_stay_open && length == 1)]);
        }
        chart
    }

    /// The best `limit` trees in order, with their scores.
    pub fn ranked(&self, limit: usize) -> Vec<(f64, Vec<Span>)> {
        let mut chart = self.chart();
        let locate = chart.locator();
        let trees = chart.circuit.ranked(limit).map(|(score, cells)| {
            let mut tree = Vec::with_capacity(2 * self.words());
            tree.extend(
                cells.map(&locate).filter(|cell| cell.0 == PHRASE_SCORE).map(|(_, start, end)| (start, end)),
            );
            (score, tree)
        });
        trees.collect()
    }

    pub fn marginals(&self) -> Option<Marginals<Scores>> {
        let mut chart = self.chart();
        let Marginals { log_partition, parts } = chart.circuit.marginals()?;
        let span = |start, end| {
            if start < end { parts[chart.cell(PHRASE_SCORE, end - start, start)].min(1.0) } else { 0.0 }
        };
        Some(Marginals { log_partition, parts: Scores::from_fn(self.phrases.size(), span) })
    }

    pub fn best(&self) -> Option<Vec<Span>> {
        if self.binary || !self.required.is_empty() || self.words() == 0 {
            return self.ranked(1).pop().map(|(_, tree)| tree);
        }
        // A span that gains nothing is left out, and one that gains and crosses no other such is taken.
        // Only the gaps of the remainder, which are few, need a chart.
        let (mut tree, crossing) = self.positive();
        if !crossing.is_empty() {
            let mut gaps: Vec<usize> = crossing.iter().flat_map(|&(start, end)| [start, end]).collect();
            gaps.sort_unstable();
            gaps.dedup();
            let place = |gap: usize| gaps.partition_point(|&other| other < gap);
            let mut scores = Scores::filled(gaps.len(), FORBIDDEN);
            scores[[0, gaps.len() - 1]] = 0.0;
            crossing
                .iter()
                .for_each(|&(start, end)| scores[[place(start), place(end)]] = self.phrases[[start, end]]);
            let (_, chosen) = Self::flat(scores).ranked(1).pop()?;
            tree.extend(chosen[1..].iter().map(|&(start, end)| (gaps[start], gaps[end])));
            in_preorder(&mut tree);
        }
        (self.phrases[[0, self.words()]] > FORBIDDEN).then_some(tree)
    }

    /// The whole and the positive spans that cross no other, in pre-order, and then those that do.
    fn positive(&self) -> (Vec<Span>, Vec<Span>) {
        let words = self.words();
        let mut spans = vec![(0, words)];
        let mut latest_end = vec![0; words + 1];
        let mut earliest_start = vec![words; words + 1];
        for (start, latest_end) in latest_end.iter_mut().enumerate() {
            for (end, &score) in self.phrases.row(start).iter().enumerate().skip(start + 1) {
                if score > 0.0 && end - start < words {
                    spans.push((start, end));
                    (*latest_end, earliest_start[end]) = (end, earliest_start[end].min(start));
                }
            }
        }
        let mut free = Vec::with_capacity(spans.len());
        let mut crossing = Vec::new();
        for run in spans.chunk_by(|a, b| a.0 == b.0 && a.1 < b.1) {
            // How far the spans that start or end inside this one reach, kept up as it grows.
            let mut gap = run[0].0 + 1;
            let mut reach = (words, 0);
            for &(start, end) in run {
                while gap < end {
                    (reach, gap) =
                        ((reach.0.min(earliest_start[gap]), reach.1.max(latest_end[gap])), gap + 1);
                }
                if reach.0 < start || reach.1 > end {
                    crossing.push((start, end))
                } else {
                    free.push((start, end))
                }
            }
        }
        in_preorder(&mut free);
        (free, crossing)
    }
}

fn in_preorder(spans: &mut [Span]) {
    spans.sort_unstable_by_key(|&(start, end)| (start, std::cmp::Reverse(end)));
}
