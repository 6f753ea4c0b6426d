//! What a chart can add up: the best derivation, the total probability, or the number of derivations.

use num_bigint::BigUint;

pub trait Semiring: Clone {
    /// The most steps of a [`crate::decode::Pace`] that one product takes.
    const STEPS: usize = 1;

    fn zero() -> Self;
    fn one() -> Self;
    /// `None` in a grammar without probabilities.
    fn rule(probability: Option<f64>) -> Self;
    fn is_zero(&self) -> bool;
    fn add_product(&mut self, left: &Self, right: &Self);
    /// `1 + x + x² + ...`, if that has a value.
    fn star(&self) -> Option<Self>;
    /// Whether adding `step` would change nothing that matters.
    fn absorbs(&self, step: &Self) -> bool;

    fn times(&self, other: &Self) -> Self {
        let mut product = Self::zero();
        product.add_product(self, other);
        product
    }
}

/// The log-probability of the best derivation. Without probabilities, the one with the fewest nodes is best.
#[derive(Clone, Copy)]
pub struct Best(pub f64);

impl Semiring for Best {
    fn zero() -> Self {
        Self(f64::NEG_INFINITY)
    }

    fn one() -> Self {
        Self(0.0)
    }

    fn rule(probability: Option<f64>) -> Self {
        Self(probability.map_or(-1.0, f64::ln))
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        self.0 == f64::NEG_INFINITY
    }

    #[inline(always)]
    fn add_product(&mut self, left: &Self, right: &Self) {
        let product = left.0 + right.0;
        self.0 = if self.0 > product { self.0 } else { product };
    }

    fn star(&self) -> Option<Self> {
        (self.0 < 0.0).then(Self::one)
    }

    fn absorbs(&self, step: &Self) -> bool {
        step.0 <= self.0
    }
}

/// `mantissa * 2^exponent`, which cannot underflow and, unlike a logarithm, is quick to add.
#[derive(Clone, Copy)]
pub struct Probability {
    mantissa: f64,
    exponent: i64,
}

const MANTISSA_BITS: u32 = 52;
const BIAS: i64 = 1023;
const ZERO_EXPONENT: i64 = i64::MIN / 4;

/// 2 to a power of at most 0; 0 once that is negligible.
#[inline(always)]
fn power_of_two(power: i64) -> f64 {
    if power < -200 { 0.0 } else { f64::from_bits(((power + BIAS) as u64) << MANTISSA_BITS) }
}

impl Probability {
    /// Moves the mantissa's own exponent over.
    #[inline(always)]
    fn new(mantissa: f64, exponent: i64) -> Self {
        let bits = mantissa.to_bits();
        let exponent = exponent + (bits >> MANTISSA_BITS) as i64 - BIAS;
        let fraction = f64::from_bits(bits & ((1 << MANTISSA_BITS) - 1) | (BIAS as u64) << MANTISSA_BITS);
        let vanishes = bits == 0 || exponent < ZERO_EXPONENT / 2;
        Self {
            mantissa: if vanishes { 0.0 } else { fraction },
            exponent: if vanishes { ZERO_EXPONENT } else { exponent.min(-ZERO_EXPONENT / 2) },
        }
    }

    pub fn ln(self) -> f64 {
        self.mantissa.ln() + self.exponent as f64 * std::f64::consts::LN_2
    }

    /// `self / total`, as a plain number.
    pub fn over(self, total: Self) -> f64 {
        let power = self.exponent - total.exponent;
        self.mantissa / total.mantissa * if power <= 0 { power_of_two(power) } else { (power as f64).exp2() }
    }
}

impl Semiring for Probability {
    fn zero() -> Self {
        Self::new(0.0, 0)
    }

    fn one() -> Self {
        Self::new(1.0, 0)
    }

    fn rule(probability: Option<f64>) -> Self {
        // Scaling up first makes even a denormal number normal.
        Self::new(probability.unwrap_or(1.0) * 2f64.powi(64), -64)
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        self.mantissa == 0.0
    }

    #[inline(always)]
    fn add_product(&mut self, left: &Self, right: &Self) {
        let mantissa = left.mantissa * right.mantissa;
        let exponent = left.exponent + right.exponent;
        let top = self.exponent.max(exponent);
        *self = Self::new(
            self.mantissa * power_of_two(self.exponent - top) + mantissa * power_of_two(exponent - top),
            top,
        );
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        Self::new(self.mantissa * other.mantissa, self.exponent + other.exponent)
    }

    fn star(&self) -> Option<Self> {
        let rest = 1.0 - self.over(Self::one());
        (rest > 1e-9).then(|| Self::new(1.0 / rest, 0))
    }

    fn absorbs(&self, step: &Self) -> bool {
        step.is_zero() || step.over(*self) < 1e-7
    }
}

/// A number of derivations.
#[derive(Clone, Debug, PartialEq)]
pub enum Count {
    Exactly(BigUint),
    /// Finite, with more than 1,200 digits. Empty rules can square a count at every level.
    Vast,
    Infinite,
}

pub const MAX_COUNT_BITS: u64 = 4096;

impl Semiring for Count {
    const STEPS: usize = 128;

    fn zero() -> Self {
        Self::Exactly(BigUint::ZERO)
    }

    fn one() -> Self {
        Self::Exactly(1u8.into())
    }

    fn rule(_: Option<f64>) -> Self {
        Self::one()
    }

    fn is_zero(&self) -> bool {
        matches!(self, Self::Exactly(count) if count.bits() == 0)
    }

    fn add_product(&mut self, left: &Self, right: &Self) {
        match (&mut *self, left, right) {
            _ if left.is_zero() || right.is_zero() => {}
            (Self::Infinite, ..) | (_, Self::Infinite, _) | (.., Self::Infinite) => *self = Self::Infinite,
            (Self::Exactly(sum), Self::Exactly(left), Self::Exactly(right))
                if left.bits() + right.bits() <= MAX_COUNT_BITS =>
            {
                *sum += left * right
            }
            _ => *self = Self::Vast,
        }
    }

    fn star(&self) -> Option<Self> {
        Some(if self.is_zero() { Self::one() } else { Self::Infinite })
    }

    fn absorbs(&self, step: &Self) -> bool {
        step.is_zero()
            || matches!((self, step), (Self::Infinite, _) | (Self::Vast, Self::Vast | Self::Exactly(_)))
    }
}
