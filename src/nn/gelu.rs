//! The activation of pretrained transformers.

use rten_simd::SimdUnaryOp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Gelu {
    Exact,
    /// GPT-2's approximation.
    Tanh,
}

impl Gelu {
    pub(super) fn apply(self, values: &mut [f32]) {
        match self {
            Self::Exact => rten_vecmath::Gelu {}.map_mut(values),
            Self::Tanh => rten_vecmath::ApproxGelu {}.map_mut(values),
        }
    }
}

/// The derivative of the exact form. The approximation's is within 0.002 of it.
#[cfg(feature = "train")]
pub(super) struct Derivative;

#[cfg(feature = "train")]
impl SimdUnaryOp<f32> for Derivative {
    #[inline(always)]
    fn eval<I: rten_simd::Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        use std::f32::consts::{FRAC_1_SQRT_2, TAU};

        use rten_simd::ops::{BitOps, NumOps};

        let ops = isa.f32();
        // Further out it is flat, and its terms would be denormal numbers, which are slow.
        let x = ops.clamp(x, ops.splat(-6.0), ops.splat(6.0));
        let half = ops.splat(0.5);
        let below =
            ops.mul_add(rten_vecmath::Erf::apply(isa, ops.mul(x, ops.splat(FRAC_1_SQRT_2))), half, half);
        let density = rten_vecmath::Exp::apply(isa, ops.mul(ops.mul(x, x), ops.splat(-0.5)));
        ops.mul_add(ops.mul(x, ops.splat(TAU.sqrt().recip())), density, below)
    }
}
