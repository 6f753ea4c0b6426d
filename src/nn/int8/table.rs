//! An embedding table, read in place from the model file.

use bytes::Bytes;

use crate::nn::{Bags, Matrix};
use crate::simd::{self, LANES, vectorized};

pub struct Table {
    pub codes: Bytes,
    pub scales: Vec<f32>,
    pub width: usize,
}

impl Table {
    pub fn embed(&self, bags: &Bags) -> Matrix {
        simd::warm(
            bags.entries().iter().map(|&entry| &self.codes[entry as usize * self.width..][..self.width]),
        );
        let mut out = Matrix::scratch(bags.len(), self.width);
        vectorized!({
            for (row, bag) in bags.iter().enumerate() {
                let out = out.row_mut(row);
                let mut col = 0;
                while col < self.width {
                    col += match self.width - col {
                        64.. => self.sum::<64>(bag, col, out),
                        17.. => self.sum::<32>(bag, col, out),
                        _ => self.sum::<LANES>(bag, col, out),
                    };
                }
            }
        });
        out
    }

    /// Fills up to `N` columns from `col` on, and returns `N`. Past a row's end it reads on, and keeps nothing.
    #[inline(always)]
    fn sum<const N: usize>(&self, bag: &[u32], col: usize, out: &mut [f32]) -> usize {
        let mut sums = [0.0; N];
        let mut padded = [0; N];
        for &entry in bag {
            let rest = &self.codes[entry as usize * self.width + col..];
            let scale = self.scales[entry as usize];
            let codes = match rest.first_chunk::<N>() {
                Some(codes) => codes,
                None => {
                    padded[..rest.len()].copy_from_slice(rest);
                    &padded
                }
            };
            for lane in 0..N {
                sums[lane] += f32::from(codes[lane] as i8) * scale;
            }
        }
        match out[col..].first_chunk_mut() {
            Some(out) => *out = sums,
            None => out[col..].iter_mut().zip(sums).for_each(|(out, sum)| *out = sum),
        }
        N
    }
}
