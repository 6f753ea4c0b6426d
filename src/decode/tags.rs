//! A linear chain of tags: Viterbi, and forward-backward. Scores are `emissions[word][tag]` and
//! `transitions[[from, to]]`, and the emissions' rows lie end to end.

use super::circuit::{Circuit, Kind, ONE, Products, Step};
use super::{Marginals, Pace, Scores, log_sum};

pub struct Chain {
    circuit: Circuit,
    tags: usize,
    words: usize,
}

/// A word's rows: its emissions, the paths that reach each tag, and the two together.
const ROWS: usize = 3;

impl Chain {
    pub fn new(emissions: &[f64], transitions: &Scores) -> Self {
        let tags = transitions.size();
        let words = emissions.len() / transitions.size().max(1);
        let mut chain = Self { circuit: Circuit::new(2 + tags + ROWS * words, tags), tags, words };
        let stride = chain.circuit.stride;
        let none = Products::default();
        for from in 0..tags {
            chain.circuit.cells[(1 + from) * stride..][..tags].copy_from_slice(transitions.row(from));
        }
        let mut paths = None;
        let mut pace = Pace::default();
        for (word, scores) in emissions.chunks_exact(tags.max(1)).enumerate() {
            pace.advance(ROWS * stride);
            let emitted = chain.emissions(word);
            let reached = emitted + stride;
            let out = emitted + 2 * stride;
            chain.circuit.cells[emitted..][..tags].copy_from_slice(scores);
            if let Some(before) = paths.replace(out) {
                let steps = Products { starts: [before, stride], strides: [1, stride as isize], count: tags };
                chain.circuit.push(Step {
                    out: reached,
                    width: tags,
                    kind: Kind::SharedLeft,
                    terms: [steps, none],
                });
            }
            chain.circuit.push(Step {
                out,
                width: tags,
                kind: Kind::Sum,
                terms: [Products::single(reached, emitted), none],
            });
        }
        if let Some(paths) = paths {
            let ends = Products { starts: [paths, ONE], strides: [1, 0], count: tags };
            chain.circuit.push(Step {
                out: chain.emissions(words),
                width: 1,
                kind: Kind::Sum,
                terms: [ends, none],
            });
        }
        chain
    }

    fn emissions(&self, word: usize) -> usize {
        (1 + self.tags + ROWS * word) * self.circuit.stride
    }

    /// The best sequence and its score.
    pub fn best(&mut self) -> Option<(f64, Vec<usize>)> {
        let first = self.emissions(0);
        let per_word = ROWS * self.circuit.stride;
        let tags = self.tags;
        let mut path = vec![0; self.words];
        let (score, cells) = self.circuit.ranked(1).next()?;
        for cell in cells.filter_map(|cell| cell.checked_sub(first)).filter(|cell| cell % per_word < tags) {
            path[cell / per_word] = cell % per_word;
        }
        Some((score, path))
    }

    pub fn log_partition(&mut self) -> f64 {
        self.circuit.log_partition()
    }

    /// For each word, the log-partition of the chain that ends with it.
    pub fn prefix_totals(&mut self) -> Vec<f64> {
        self.log_partition();
        let paths = |word| &self.circuit.cells[self.emissions(word) + 2 * self.circuit.stride..][..self.tags];
        (0..self.words).map(|word| log_sum(paths(word).iter().copied())).collect()
    }

    /// A row for each word.
    pub fn marginals(&mut self) -> Option<Marginals<Vec<Vec<f64>>>> {
        self.expectations().map(|(marginals, _)| marginals)
    }

    /// The marginals, and how often each transition is expected.
    pub fn expectations(&mut self) -> Option<(Marginals<Vec<Vec<f64>>>, Scores)> {
        let Marginals { log_partition, parts } = self.circuit.marginals()?;
        let mut steps = Scores::filled(self.tags, 0.0);
        for from in 0..self.tags {
            steps.row_mut(from).copy_from_slice(&parts[(1 + from) * self.circuit.stride..][..self.tags]);
        }
        let row =
            |word| parts[self.emissions(word)..][..self.tags].iter().map(|share| share.min(1.0)).collect();
        Some((Marginals { log_partition, parts: (0..self.words).map(row).collect() }, steps))
    }
}
