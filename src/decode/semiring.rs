//! The two ways to add up scores. In both, multiplying is `+`, one is 0 and zero is [`FORBIDDEN`].

use super::FORBIDDEN;

/// The terms of `N` sums, side by side.
pub trait Terms<const N: usize> {
    fn count(&self) -> usize;
    fn for_each(&self, visit: impl FnMut([f64; N]));
}

pub trait Semiring {
    /// Only the first `wanted` sums need be right.
    fn sum<const N: usize>(terms: &impl Terms<N>, wanted: usize) -> [f64; N];
}

/// The score of the best structure.
pub struct Best;

/// The log-partition.
pub struct Total;

impl Semiring for Best {
    #[inline(always)]
    fn sum<const N: usize>(terms: &impl Terms<N>, _: usize) -> [f64; N] {
        let mut best = [FORBIDDEN; N];
        terms.for_each(
            #[inline(always)]
            |term| {
                for lane in 0..N {
                    best[lane] = if best[lane] > term[lane] { best[lane] } else { term[lane] };
                }
            },
        );
        best
    }
}

impl Total {
    /// Visits each term's weight beside the largest term's, and returns their sum with that largest term.
    #[inline(always)]
    pub fn weigh<const N: usize>(terms: &impl Terms<N>, mut visit: impl FnMut([f64; N])) -> [[f64; N]; 2] {
        let best = Best::sum(terms, N);
        let mut total = [0.0; N];
        terms.for_each(
            #[inline(always)]
            |mut term| {
                for lane in 0..N {
                    term[lane] = exp(term[lane] - best[lane]);
                    total[lane] += term[lane];
                }
                visit(term);
            },
        );
        [total, best]
    }
}

impl Semiring for Total {
    #[inline(always)]
    fn sum<const N: usize>(terms: &impl Terms<N>, wanted: usize) -> [f64; N] {
        if terms.count() == 1 {
            return Best::sum(terms, wanted);
        }
        let [total, mut sums] = Self::weigh(terms, drop);
        for (sum, total) in sums.iter_mut().zip(total).take(wanted) {
            *sum += total.ln();
        }
        sums
    }
}

/// `ln(sum(exp(scores)))`, without overflow.
pub fn log_sum(scores: impl Iterator<Item = f64> + Clone) -> f64 {
    let best = scores.clone().fold(FORBIDDEN, f64::max);
    best + scores.map(|score| exp(score - best)).sum::<f64>().ln()
}

/// The exponential of `x <= 0`, within 1e-14 of it in proportion, and 0 for NaN or below -600.
/// The standard one cannot be vectorised, and the vector libraries have only f32.
#[inline(always)]
fn exp(x: f64) -> f64 {
    /// Adding this leaves a number's nearest integer in its low bits.
    const ROUND: f64 = 1.5 * (1u64 << 52) as f64;
    /// ln 2 in two parts, of which the first has so few bits that its multiples are exact.
    const LN_2: [f64; 2] = [0.693_145_751_953_125, 1.428_606_820_309_417_3e-6];
    const FACTORIALS: [f64; 12] =
        [1., 1., 2., 6., 24., 120., 720., 5040., 40320., 362880., 3628800., 39916800.];
    let kept = if x > -600.0 { x } else { 0.0 };
    let shifted = kept * std::f64::consts::LOG2_E + ROUND;
    let rest = kept - (shifted - ROUND) * LN_2[0] - (shifted - ROUND) * LN_2[1];
    let mut series = 0.0;
    for factorial in FACTORIALS.into_iter().rev() {
        series = series * rest + 1.0 / factorial;
    }
    let value = f64::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 52));
    if x > -600.0 { value } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_keeps_its_stated_bound() {
        for x in (0..100_000).map(|step| f64::from(step) * -0.005_99) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-14, "{x}");
        }
        assert_eq!([0.0, -601.0, FORBIDDEN, f64::NAN].map(exp), [1.0, 0.0, 0.0, 0.0]);
    }
}
