//! Activations as unsigned bytes, scaled by row.

use rten_simd::ops::{BitOps, FloatOps, NarrowSaturate, NumOps};
use rten_simd::{Isa, SimdOp};

use super::{dither, nearest_byte, step};
use crate::nn::Matrix;

/// A code stands for `(code - zero) * step`. `zero` is a whole number, so zeros stay exact.
#[derive(Clone, Copy, Default)]
pub struct Quantization {
    pub zero: f32,
    pub step: f32,
}

/// Gives each row of `values` its range, and its codes in a row of `codes`.
pub fn quantize<const DITHER: bool>(values: &[f32], quantizations: &mut [Quantization], codes: &mut Matrix) {
    Quantize::<DITHER> { values, quantizations, codes }.dispatch();
}

struct Quantize<'a, const DITHER: bool> {
    values: &'a [f32],
    quantizations: &'a mut [Quantization],
    codes: &'a mut Matrix,
}

impl<const DITHER: bool> SimdOp for Quantize<'_, DITHER> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        /// These stay in the nearest cache between the loops, which are three so that no row waits for its own range.
        const ROWS: usize = 16;
        let Self { values, quantizations, codes } = self;
        let depth = values.len() / quantizations.len();
        let stride = codes.cols() * size_of::<f32>();
        let codes: &mut [u8] = bytemuck::cast_slice_mut(codes.data_mut());
        for ((values, quantizations), codes) in values
            .chunks(ROWS * depth)
            .zip(quantizations.chunks_mut(ROWS))
            .zip(codes.chunks_mut(ROWS * stride))
        {
            for (row, range) in values.chunks_exact(depth).zip(&mut *quantizations) {
                (range.zero, range.step) = extremes(row);
            }
            for range in &mut *quantizations {
                let step = step(range.step - range.zero, 254.0);
                *range = Quantization { zero: (-range.zero / step).ceil(), step };
            }
            for ((row, codes), range) in
                values.chunks_exact(depth).zip(codes.chunks_exact_mut(stride)).zip(&*quantizations)
            {
                encode::<I, DITHER>(isa, row, *range, codes);
            }
        }
    }
}

#[inline(always)]
fn encode<I: Isa, const DITHER: bool>(
    isa: I,
    row: &[f32],
    Quantization { zero, step }: Quantization,
    codes: &mut [u8],
) {
    let ops = isa.f32();
    let inverse = step.recip();
    let group = isa.u8().len();
    let noise = if DITHER { dither(inverse, row.len()) } else { row };
    let whole = row.len() / group * group;
    for ((values, noise), codes) in
        row.chunks_exact(group).zip(noise.chunks_exact(group)).zip(codes.chunks_exact_mut(group))
    {
        let values = ops.load_many::<4>(values);
        let noise = ops.load_many::<4>(noise);
        let mut ints = [isa.i32().zero(); 4];
        for part in 0..4 {
            let offset = if DITHER { ops.add(ops.splat(zero), noise[part]) } else { ops.splat(zero) };
            ints[part] = ops.to_int_round(ops.mul_add(values[part], ops.splat(inverse), offset));
        }
        let halves =
            [isa.i32().narrow_saturate(ints[0], ints[1]), isa.i32().narrow_saturate(ints[2], ints[3])];
        isa.u8().store(isa.i16().narrow_saturate(halves[0], halves[1]), codes);
    }
    for ((code, value), noise) in codes[whole..].iter_mut().zip(&row[whole..]).zip(&noise[whole..]) {
        *code = nearest_byte(value * inverse + if DITHER { zero + noise } else { zero }) as u8;
    }
}

/// The lowest and the highest of the values and zero.
#[inline(always)]
fn extremes(row: &[f32]) -> (f32, f32) {
    // As a signed integer the highest float is the largest, and as an unsigned one the lowest is. Integer
    // maxima can be taken in any order, so the compiler vectorises them.
    let mut highest = 0;
    let mut lowest = (-0f32).to_bits();
    for value in row {
        highest = highest.max(value.to_bits() as i32);
        lowest = lowest.max(value.to_bits());
    }
    (f32::from_bits(lowest), f32::from_bits(highest as u32))
}
