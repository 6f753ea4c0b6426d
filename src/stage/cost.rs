//! What a stage's work on a sentence will take, before it is done.

use std::iter::Sum;
use std::ops::Add;

use crate::doc::Sentence;

/// What is known of a sentence before its words are built.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub words: usize,
    pub bytes: usize,
    /// Those of a tree that it was given with.
    pub phrases: usize,
    /// How many constraints the caller puts on its trees.
    pub constraints: usize,
}

impl Size {
    pub fn of(sentence: &Sentence) -> Self {
        Self {
            words: sentence.words.len(),
            bytes: sentence.text.len(),
            phrases: sentence.constituents.as_ref().map_or(0, Vec::len),
            constraints: sentence.constraints.iter().filter(|given| given.is_on_a_tree()).count(),
        }
    }
}

/// An upper estimate. The server admits work by it, so it may be too high, but not much too low.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    /// In words of ordinary text through the default model: about 6 microseconds each.
    pub time: usize,
    /// The bytes of charts and buffers, which are freed when the sentence is done.
    pub scratch: usize,
    /// The bytes of the answer, as data or written out, whichever is more.
    pub output: usize,
}

/// One piece of work after another.
impl Add for Cost {
    type Output = Self;

    fn add(self, next: Self) -> Self {
        Self {
            time: self.time.saturating_add(next.time),
            scratch: self.scratch.max(next.scratch),
            output: self.output.saturating_add(next.output),
        }
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), Add::add)
    }
}
