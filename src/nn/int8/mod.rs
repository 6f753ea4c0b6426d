//! Weights, tables and products in eight bits.
//!
//! Weights are scaled by output column and activations by row, and integer sums are exact. A row's result
//! therefore cannot depend on the rows beside it.

mod columns;
mod processors;
mod product;
mod rows;
mod table;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

pub use columns::Packed;
pub use product::Epilogue;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
pub use table::Table;

use super::Matrix;
use crate::simd;

/// Without VNNI, two u8 x i8 products are summed in 16 bits. Seven-bit weights cannot overflow them.
const WEIGHT_LIMIT: f32 = 63.0;
const BYTE_LIMIT: f32 = 127.0;
/// A layer with more outputs than this is trained in f32.
pub const WIDEST_TRAINED: usize = 1 << 16;

pub fn fit_seven_bits(codes: &[i8]) -> bool {
    // From -64 to 63, the two highest bits are equal. A fold vectorises, where `all` would not.
    codes.iter().fold(0, |differences, code| differences | (code ^ (code << 1))) >= 0
}

/// The nearest whole number, in the low byte. Adding 1.5 times 2^23 leaves it in a float's low bits.
#[inline(always)]
fn nearest_byte(value: f32) -> u32 {
    (value + (3 << 22) as f32).to_bits() & 0xff
}

/// Noise from -0.5 to 0.5, a stretch of which is added before gradients are rounded. Their many small values
/// would otherwise all round to zero.
#[inline(always)]
fn dither(seed: f32, length: usize) -> &'static [f32] {
    static NOISE: LazyLock<Vec<f32>> = LazyLock::new(|| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        (0..WIDEST_TRAINED + (1 << 12)).map(|_| random.random_range(-0.499..0.499)).collect()
    });
    &NOISE[(seed.to_bits().wrapping_mul(0x9e37_79b9) >> 20) as usize..][..length]
}

/// The step that lets `limit` steps reach `largest`. It is never so small that dividing by it overflows.
#[inline(always)]
fn step(largest: f32, limit: f32) -> f32 {
    simd::max(largest * limit.recip(), 1e-15)
}

#[inline(always)]
fn largest_magnitude(row: &[f32]) -> f32 {
    // Integer maxima can be taken in any order, so the compiler vectorises them.
    let mut largest = 0;
    for value in row {
        largest = largest.max(value.abs().to_bits());
    }
    f32::from_bits(largest)
}

/// Codes and scales: a scale for each row of a table, or for each column of a weight.
pub fn quantize(matrix: &Matrix, by_row: bool) -> (Vec<i8>, Vec<f32>) {
    let rows = || matrix.data().chunks_exact(matrix.cols());
    let scales = match by_row {
        true => rows().map(|row| step(largest_magnitude(row), BYTE_LIMIT)).collect(),
        false => columns::scales(matrix, WEIGHT_LIMIT),
    };
    let mut codes = Vec::with_capacity(matrix.data().len());
    for (index, row) in rows().enumerate() {
        let code = |(col, value)| nearest_byte(value / scales[if by_row { index } else { col }]) as i8;
        codes.extend(row.iter().enumerate().map(code));
    }
    (codes, scales)
}
