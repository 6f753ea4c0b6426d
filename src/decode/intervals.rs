//! A circuit whose cells are intervals: a row for each length and kind of item, and a column for each start.

use std::ops::Range;

use super::Pace;
use super::circuit::{Circuit, Products, Step};

pub struct Intervals {
    pub circuit: Circuit,
    items: usize,
    longest: usize,
    pub pace: Pace,
}

impl Intervals {
    /// Intervals of length 0 are one.
    pub fn new(items: usize, longest: usize) -> Self {
        Self { circuit: Circuit::new(items * (longest + 1), longest), items, longest, pace: Pace::default() }
    }

    pub fn cell(&self, item: usize, length: usize, start: usize) -> usize {
        (length * self.items + item) * self.circuit.stride + start
    }

    /// The item, start and end of a cell.
    pub fn locator(&self) -> impl Fn(usize) -> (usize, usize, usize) + use<> {
        let items = self.items as u32;
        let stride = self.circuit.stride as u32;
        move |cell| {
            let row = cell as u32 / stride;
            let start = cell as u32 % stride;
            ((row % items) as usize, start as usize, (start + row / items) as usize)
        }
    }

    /// Fills an item's row from each interval's start and end.
    pub fn give(&mut self, item: usize, length: usize, score: impl Fn(usize, usize) -> f64) -> usize {
        let row = self.cell(item, length, 0);
        self.pace.advance(self.longest);
        for (start, cell) in self.circuit.cells[row..=row + self.longest - length].iter_mut().enumerate() {
            *cell = score(start, start + length);
        }
        row
    }

    /// Every way to cover `length` with a left item of one of `left_lengths`, a `gap`, and a right item.
    pub fn splits(
        &self,
        [left, right]: [usize; 2],
        length: usize,
        left_lengths: Range<usize>,
        gap: usize,
    ) -> Products {
        let first = left_lengths.start;
        let longer = (self.items * self.circuit.stride) as isize;
        let starts = [self.cell(left, first, 0), self.cell(right, length - first - gap, first + gap)];
        Products { starts, strides: [longer, 1 - longer], count: left_lengths.len() }
    }

    /// Makes an item the sum of one or two sets of products, from the interval at `first` on.
    pub fn define(&mut self, item: usize, length: usize, first: usize, sums: &[Products]) -> usize {
        let mut terms = [Products::default(); 2];
        for (term, products) in terms.iter_mut().zip(sums) {
            *term = Products { starts: products.starts.map(|start| start + first), ..*products };
        }
        let out = self.cell(item, length, first);
        let width = self.longest + 1 - length - first;
        self.circuit.push(Step { out, width, terms, ..Step::default() });
        out
    }
}
