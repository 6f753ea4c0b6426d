//! Runs plain loops with the widest vector instructions that the processor has.

use rten_simd::{Isa, SimdOp};

/// The f32 values in the widest vector.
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

/// Reads a byte of each line of cache in the rows. With so little else to do, many waits for memory overlap.
pub fn warm<'a>(rows: impl Iterator<Item = &'a [u8]>) {
    const LINE: usize = 64;
    let seen = rows
        .fold(0, |seen, row| row.iter().step_by(LINE).chain(row.last()).fold(seen, |seen, byte| seen ^ byte));
    std::hint::black_box(seen);
}

/// Unlike `f32::max`, this is one instruction: it does not look for NaN.
#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b.as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        add_products(&mut lanes, a, b);
    }
    // Adding halves keeps the sum in vector registers.
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] += lanes[lane + half];
        }
    }
    a_rest.iter().zip(b_rest).fold(lanes[0], |sum, (a, b)| sum + a * b)
}

/// Floats whose bits can be made to sort as integers. An integer maximum can be taken in any order, so the
/// compiler vectorises it.
pub trait Ranked: Copy {
    type Rank: Ord + Copy;
    const LOWEST: Self::Rank;
    fn rank(self) -> Self::Rank;
}

macro_rules! ranked {
    ($($float:ty => $signed:ty),*) => {$(
        impl Ranked for $float {
            type Rank = $signed;
            const LOWEST: $signed = <$signed>::MIN;

            #[inline(always)]
            fn rank(self) -> $signed {
                let bits = self.to_bits() as $signed;
                if bits < 0 { bits ^ <$signed>::MAX } else { bits }
            }
        }
    )*};
}
ranked!(f32 => i32, f64 => i64);

/// The index of the first largest value; 0 if there is none.
#[inline(always)]
pub fn argmax<T: Ranked>(values: &[T]) -> usize {
    let mut best = T::LOWEST;
    for value in values {
        best = best.max(value.rank());
    }
    // A search that stops at its find would be mispredicted nearly every time.
    let mut first = u32::MAX;
    for (index, value) in (0..values.len() as u32).zip(values) {
        first = first.min(if value.rank() == best { index } else { u32::MAX });
    }
    if values.is_empty() { 0 } else { first as usize }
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
