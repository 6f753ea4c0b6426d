//! Counts the steps of a search, so that it stops at its planned cost.

/// A step is the work of looking at one node: a few nanoseconds.
pub struct Budget {
    /// Until the next check for an interruption.
    ready: usize,
    reserve: usize,
    exhausted: bool,
}

impl Budget {
    const STEPS_BETWEEN_CHECKS: usize = 1 << 16;

    pub fn new(steps: usize) -> Self {
        Self { ready: 0, reserve: steps, exhausted: false }
    }

    /// False once the budget is exhausted.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> bool {
        match self.ready.checked_sub(steps) {
            Some(left) => self.ready = left,
            None => self.spend_from_reserve(steps),
        }
        !self.exhausted
    }

    #[cold]
    fn spend_from_reserve(&mut self, steps: usize) {
        crate::interrupt::check();
        match (self.ready + self.reserve).checked_sub(steps) {
            Some(left) => {
                self.ready = left.min(Self::STEPS_BETWEEN_CHECKS);
                self.reserve = left - self.ready;
            }
            None => self.exhaust(),
        }
    }

    pub fn exhaust(&mut self) {
        self.exhausted = true;
    }

    pub fn is_exhausted(&self) -> bool {
        self.exhausted
    }
}
