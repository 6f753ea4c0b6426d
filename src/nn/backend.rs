//! The operations that networks are written in.

use std::ops::Range;

use super::{Gelu, Linear, Norm, Param};

pub trait Backend {
    /// A matrix with a row for each position.
    type Rows;

    /// The sum of each bag's rows of the table.
    fn embed(&mut self, table: Param, bags: &Bags) -> Self::Rows;
    fn linear(&mut self, input: &Self::Rows, layer: Linear, activation: Activation) -> Self::Rows;
    fn norm(&mut self, input: &Self::Rows, layer: Norm) -> Self::Rows;
    fn convolve(&mut self, input: &Self::Rows, kernel: Param, sequences: &Sequences) -> Self::Rows;
    /// Self-attention over rows that hold a query, a key and a value, with a bias by head and distance.
    fn attend(&mut self, input: &Self::Rows, bias: Param, sequences: &Sequences) -> Self::Rows;
    /// Column `j` of a row scores it, on the left, against position `j` of its own sequence on the right.
    fn score_pairs(&mut self, sides: [&Self::Rows; 2], bias: Param, sequences: &Sequences) -> Self::Rows;
    /// For each pair of row numbers, the two rows end to end.
    fn join(&mut self, input: &Self::Rows, pairs: &[[usize; 2]]) -> Self::Rows {
        self.gather(input, pairs.as_flattened(), 2)
    }
    /// The rows with these numbers, `together` at a time end to end.
    fn gather(&mut self, input: &Self::Rows, rows: &[usize], together: usize) -> Self::Rows;
    /// Runs an LSTM over each sequence, and gives a row of the largest value that each unit takes. `input` is
    /// each position's share of the gates, and `layer` gives the state's.
    fn summarise(
        &mut self,
        input: &Self::Rows,
        layer: Linear,
        sequences: &Sequences,
        reversed: bool,
    ) -> Self::Rows;
    fn gelu(&mut self, input: Self::Rows, kind: Gelu) -> Self::Rows;
    fn add(&mut self, left: Self::Rows, right: Self::Rows) -> Self::Rows;
    /// The end of a residual branch: `state + dropout(linear(input))`.
    fn add_linear(&mut self, state: Self::Rows, input: &Self::Rows, layer: Linear) -> Self::Rows;
    /// Does nothing outside training.
    fn dropout(&mut self, input: Self::Rows) -> Self::Rows;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Activation {
    Identity,
    Relu,
}

impl Activation {
    #[inline(always)]
    pub(super) fn floor(self) -> f32 {
        if self == Self::Relu { 0.0 } else { f32::NEG_INFINITY }
    }
}

/// The rows of each sequence in a batch.
#[derive(Clone, Default)]
pub struct Sequences(Vec<Range<usize>>);

impl Sequences {
    pub fn push(&mut self, length: usize) {
        let start = self.0.last().map_or(0, |last| last.end);
        self.0.push(start..start + length);
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().cloned()
    }
}

impl FromIterator<usize> for Sequences {
    fn from_iter<I: IntoIterator<Item = usize>>(lengths: I) -> Self {
        let mut sequences = Self::default();
        lengths.into_iter().for_each(|length| sequences.push(length));
        sequences
    }
}

/// For each position, some rows of a table.
#[derive(Clone, Default)]
pub struct Bags {
    entries: Vec<u32>,
    bags: Sequences,
}

impl Bags {
    pub fn with_capacity(bags: usize, each: usize) -> Self {
        Self { entries: Vec::with_capacity(bags * each), bags: Sequences(Vec::with_capacity(bags)) }
    }

    /// Each of a table's first rows alone.
    pub fn each_of(rows: usize) -> Self {
        Self { entries: (0..rows as u32).collect(), bags: std::iter::repeat_n(1, rows).collect() }
    }

    pub fn push(&mut self, entries: impl IntoIterator<Item = u32>) {
        let start = self.entries.len();
        self.entries.extend(entries);
        self.bags.push(self.entries.len() - start);
    }

    /// It does not branch on whether an entry was found, so the next lookup need not wait for this one.
    #[inline(always)]
    pub fn push_found(&mut self, entries: impl Iterator<Item = Option<u32>>) {
        let start = self.entries.len();
        entries.for_each(
            #[inline(always)]
            |entry| {
                let kept = self.entries.len() + usize::from(entry.is_some());
                self.entries.push(entry.unwrap_or(0));
                self.entries.truncate(kept);
            },
        );
        self.bags.push(self.entries.len() - start);
    }

    pub(super) fn entries(&self) -> &[u32] {
        &self.entries
    }

    pub(super) fn len(&self) -> usize {
        self.bags.0.len()
    }

    #[inline(always)]
    pub(super) fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.bags.iter().map(|bag| &self.entries[bag])
    }
}
