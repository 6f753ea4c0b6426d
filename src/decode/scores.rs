//! A square table of scores.

use std::ops::{Index, IndexMut};

#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    size: usize,
    values: Vec<f64>,
}

impl Scores {
    pub fn filled(size: usize, value: f64) -> Self {
        Self { size, values: vec![value; size * size] }
    }

    pub fn from_fn(size: usize, mut score: impl FnMut(usize, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(size * size);
        (0..size).for_each(|row| values.extend((0..size).map(|col| score(row, col))));
        Self { size, values }
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        self.size
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.size..][..self.size]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.values[row * self.size..][..self.size]
    }

    #[inline(always)]
    pub(super) fn two_rows_mut(&mut self, rows: [usize; 2]) -> [&mut [f64]; 2] {
        let ranges = rows.map(|row| row * self.size..(row + 1) * self.size);
        self.values.get_disjoint_mut(ranges).expect("the rows differ")
    }
}

impl Index<[usize; 2]> for Scores {
    type Output = f64;

    #[inline(always)]
    fn index(&self, [row, col]: [usize; 2]) -> &f64 {
        &self.values[row * self.size + col]
    }
}

impl IndexMut<[usize; 2]> for Scores {
    #[inline(always)]
    fn index_mut(&mut self, [row, col]: [usize; 2]) -> &mut f64 {
        &mut self.values[row * self.size + col]
    }
}
