//! Activations as unsigned bytes, scaled by row.

use super::{dither, nearest_byte, step};
use crate::nn::Matrix;
use crate::simd::vectorized;

/// A code stands for `(code - zero) * step`. `zero` is a whole number, so zeros stay exact.
#[derive(Clone, Copy, Default)]
pub struct Range {
    pub zero: f32,
    pub step: f32,
}

/// Gives each row of `values` its range, and its codes in a row of `codes`.
pub fn quantize<const DITHER: bool>(values: &[f32], ranges: &mut [Range], codes: &mut Matrix) {
    let (depth, stride) = (values.len() / ranges.len(), codes.cols() * size_of::<f32>());
    let codes: &mut [u8] = bytemuck::cast_slice_mut(codes.data_mut());
    vectorized!({
        // Three loops, so that no row waits for its own range.
        for (row, range) in values.chunks_exact(depth).zip(&mut *ranges) {
            (range.zero, range.step) = extremes(row);
        }
        for range in &mut *ranges {
            let step = step(range.step - range.zero, 254.0);
            *range = Range { zero: (-range.zero / step).ceil(), step };
        }
        for ((row, codes), range) in
            values.chunks_exact(depth).zip(codes.chunks_exact_mut(stride)).zip(&*ranges)
        {
            let inverse = range.step.recip();
            let noise = if DITHER { dither(inverse, depth) } else { row };
            for ((code, value), noise) in codes.iter_mut().zip(row).zip(noise) {
                *code = nearest_byte(value * inverse + if DITHER { range.zero + noise } else { range.zero })
                    as u8;
            }
        }
    });
}

/// The lowest and the highest of the values and zero.
#[inline(always)]
fn extremes(row: &[f32]) -> (f32, f32) {
    // As a signed integer the highest float is the largest, and as an unsigned one the lowest is. Integer
    // maxima can be taken in any order, so the compiler vectorises them.
    let (mut highest, mut lowest) = (0, (-0f32).to_bits());
    for value in row {
        highest = highest.max(value.to_bits() as i32);
        lowest = lowest.max(value.to_bits());
    }
    (f32::from_bits(lowest), f32::from_bits(highest as u32))
}
