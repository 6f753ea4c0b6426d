//! Runs plain loops with the widest vector instructions that the processor has.

use rten_simd::{Isa, SimdOp};

/// Reductions keep this many partial results, so that their order is the same on every processor.
pub const LANES: usize = 16;

/// Compiles the block once for each instruction set and picks one at run time.
/// Functions that it calls must be `#[inline(always)]` to benefit.
macro_rules! vectorized {
    ($body:block) => {
        $crate::simd::dispatch(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use vectorized;

/// The `FnOnce` bound matters: any other closure is called through a shim that is compiled only once.
#[inline(always)]
pub fn dispatch<T>(body: impl FnOnce() -> T) -> T {
    Vectorized(body).dispatch()
}

struct Vectorized<F>(F);

impl<T, F: FnOnce() -> T> SimdOp for Vectorized<F> {
    type Output = T;

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> T {
        (self.0)()
    }
}

/// Unlike `f32::max`, this is one instruction: it does not look for NaN.
#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Combines `term(a[i], b[i])` over two slices of one length.
#[inline(always)]
pub fn reduce(
    a: &[f32],
    b: &[f32],
    identity: f32,
    term: impl Fn(f32, f32) -> f32,
    combine: impl Fn(f32, f32) -> f32,
) -> f32 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut total = identity;
    if !a_chunks.is_empty() {
        let mut lanes = [identity; LANES];
        for (a, b) in a_chunks.iter().zip(b_chunks) {
            for lane in 0..LANES {
                lanes[lane] = combine(lanes[lane], term(a[lane], b[lane]));
            }
        }
        // Without the barrier the compiler shapes the loop above after the narrow steps below.
        let mut lanes = std::hint::black_box(lanes);
        for half in [8, 4, 2, 1] {
            for lane in 0..half {
                lanes[lane] = combine(lanes[lane], lanes[lane + half]);
            }
        }
        total = lanes[0];
    }
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        total = combine(total, term(a, b));
    }
    total
}

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    reduce(a, b, 0.0, |a, b| a * b, |a, b| a + b)
}

#[inline(always)]
pub fn sum(values: &[f32]) -> f32 {
    reduce(values, values, 0.0, |a, _| a, |a, b| a + b)
}

#[inline(always)]
pub fn largest(values: &[f32]) -> f32 {
    // Flipping a negative float's other bits makes floats sort as integers, whose maximum vectorises.
    let flip = |bits: i32| bits ^ ((bits >> 31) as u32 >> 1) as i32;
    let mut best = flip(f32::NEG_INFINITY.to_bits() as i32);
    for value in values {
        best = best.max(flip(value.to_bits() as i32));
    }
    f32::from_bits(flip(best) as u32)
}

/// The index of the first largest value; 0 if there is none.
#[inline(always)]
pub fn argmax(values: &[f32]) -> usize {
    let best = largest(values);
    values.iter().position(|&value| value == best).unwrap_or(0)
}

#[inline(always)]
pub fn add_to(target: &mut [f32], values: &[f32]) {
    for (target, value) in target.iter_mut().zip(values) {
        *target += value;
    }
}

/// `target += a * b`, element by element.
#[inline(always)]
pub fn add_products(target: &mut [f32], a: &[f32], b: &[f32]) {
    for ((target, a), b) in target.iter_mut().zip(a).zip(b) {
        *target += a * b;
    }
}
