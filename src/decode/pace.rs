//! Looks for an interruption about once a millisecond, in loops whose turns may be too short to look at each.

use crate::interrupt;

const STEPS_BETWEEN_CHECKS: usize = 1 << 18;

#[derive(Default)]
pub struct Pace(usize);

impl Pace {
    /// A step is a few nanoseconds' work at most.
    #[inline(always)]
    pub fn advance(&mut self, steps: usize) {
        self.0 += steps;
        if self.0 >= STEPS_BETWEEN_CHECKS {
            self.0 = 0;
            interrupt::check();
        }
    }
}
