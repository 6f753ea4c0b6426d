//! A linear chain of tags: Viterbi, and forward-backward. Scores are `emissions[word][tag]` and
//! `transitions[[from, to]]`, and the emissions' rows lie end to end.

use super::circuit::{Circuit, Kind, ONE, Products, Step};
use super::{FORBIDDEN, Marginals, Pace, Scores, log_sum};
use crate::simd::vectorized;

const LANES: usize = 8;

pub struct Chain<'a> {
    emissions: &'a [f64],
    transitions: &'a Scores,
}

impl<'a> Chain<'a> {
    pub fn new(emissions: &'a [f64], transitions: &'a Scores) -> Self {
        Self { emissions, transitions }
    }

    /// The best sequence and its score. A chain may be far longer than a sentence, so this keeps one score for
    /// each word and tag, where a circuit would take eight times the memory.
    pub fn best(&self) -> Option<(f64, Vec<usize>)> {
        let tags = self.transitions.size();
        let words = self.emissions.len() / tags.max(1);
        if words == 0 {
            return Some((0.0, Vec::new()));
        }
        // For each few tags, the transitions into them from each tag.
        let into = |first: usize, from: usize| -> [f64; LANES] {
            std::array::from_fn(|lane| {
                self.transitions.row(from).get(first + lane).copied().unwrap_or(FORBIDDEN)
            })
        };
        let columns: Vec<_> =
            (0..tags).step_by(LANES).flat_map(|first| (0..tags).map(move |from| into(first, from))).collect();
        let mut paths = self.emissions.to_vec();
        let mut pace = Pace::default();
        vectorized!({
            for word in 1..words {
                pace.advance(LANES * columns.len());
                let (before, row) = paths[(word - 1) * tags..][..2 * tags].split_at_mut(tags);
                for (row, column) in row.chunks_mut(LANES).zip(columns.chunks_exact(tags)) {
                    let mut best = [FORBIDDEN; LANES];
                    for (path, steps) in before.iter().zip(column) {
                        for lane in 0..LANES {
                            let score = path + steps[lane];
                            best[lane] = if best[lane] > score { best[lane] } else { score };
                        }
                    }
                    row.iter_mut().zip(best).for_each(|(path, best)| *path += best);
                }
            }
        });
        let mut sequence = vec![0; words];
        let mut total = FORBIDDEN;
        for word in (0..words).rev() {
            pace.advance(tags);
            let next = sequence.get(word + 1).copied();
            let mut best = FORBIDDEN;
            for (tag, path) in paths[word * tags..][..tags].iter().enumerate() {
                let score = path + next.map_or(0.0, |next| self.transitions[[tag, next]]);
                if score > best {
                    (best, sequence[word]) = (score, tag);
                }
            }
            total = if next.is_none() { best } else { total };
        }
        (total > FORBIDDEN).then_some((total, sequence))
    }

    pub fn log_partition(&self) -> f64 {
        Lattice::new(self).circuit.log_partition()
    }

    /// For each word, the log-partition of the chain that ends with it.
    pub fn prefix_totals(&self) -> Vec<f64> {
        let mut lattice = Lattice::new(self);
        lattice.circuit.log_partition();
        let Circuit { cells, stride, .. } = &lattice.circuit;
        let paths = |word| &cells[lattice.emissions(word) + 2 * stride..][..lattice.tags];
        (0..lattice.words).map(|word| log_sum(paths(word).iter().copied())).collect()
    }

    /// A row for each word.
    pub fn marginals(&mut self) -> Option<Marginals<Vec<Vec<f64>>>> {
        self.expectations().map(|(marginals, _)| marginals)
    }

    /// The marginals, and how often each transition is expected.
    pub fn expectations(&self) -> Option<(Marginals<Vec<Vec<f64>>>, Scores)> {
        Lattice::new(self).expectations()
    }
}

/// The chain as a circuit, for its sums.
struct Lattice {
    circuit: Circuit,
    tags: usize,
    words: usize,
}

/// A word's rows: its emissions, the paths that reach each tag, and the two together.
const ROWS: usize = 3;

impl Lattice {
    fn new(&Chain { emissions, transitions }: &Chain) -> Self {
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

    fn expectations(&mut self) -> Option<(Marginals<Vec<Vec<f64>>>, Scores)> {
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
