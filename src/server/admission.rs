//! How much work the service has in hand. What does not fit is refused, never kept waiting.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use prometheus_client::metrics::gauge::Gauge;

use super::problem::{Code, Problem};

pub struct Budget {
    limit: usize,
    used: AtomicUsize,
    gauge: Gauge,
}

/// A share of a budget, given back when it is dropped.
pub struct Ticket {
    budget: Arc<Budget>,
    cost: usize,
}

impl Budget {
    pub fn new(limit: usize, gauge: Gauge) -> Arc<Self> {
        Arc::new(Self { limit, used: AtomicUsize::new(0), gauge })
    }

    pub fn ticket(self: &Arc<Self>, cost: usize) -> Result<Ticket, Problem> {
        let mut ticket = Ticket { budget: self.clone(), cost: 0 };
        ticket.resize(cost).map(|()| ticket)
    }
}

impl Ticket {
    /// For memory that is already in use, and so must really fit. The ticket never shrinks.
    pub fn require(&mut self, bytes: usize) -> Result<(), Problem> {
        if bytes > self.budget.limit {
            let limit = self.budget.limit >> 20;
            let detail = format!(
                "the request and its reply would hold more than {limit} MB; send less, or ask for less"
            );
            return Err(Code::ReplyTooLarge.problem(detail));
        }
        self.resize(bytes.max(self.cost))
    }

    /// A cost above the whole budget counts as the whole budget, so any request can run alone.
    pub fn resize(&mut self, cost: usize) -> Result<(), Problem> {
        let budget = &self.budget;
        let cost = cost.min(self.budget.limit);
        let swap = |used: usize| (used - self.cost).checked_add(cost).filter(|&used| used <= budget.limit);
        if budget.used.fetch_update(Relaxed, Relaxed, swap).is_err() {
            return Err(Code::Overloaded
                .problem("the queue is full; send the request again after `Retry-After` seconds"));
        }
        budget.gauge.inc_by(cost as i64 - self.cost as i64);
        self.cost = cost;
        Ok(())
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.cost, Relaxed);
        self.budget.gauge.dec_by(self.cost as i64);
    }
}

/// A request's place in a queue, which it keeps until the last of its reply has been sent.
pub struct Admission {
    work: Mutex<Ticket>,
    memory: Mutex<Ticket>,
}

impl Admission {
    pub fn new(work: Ticket, memory: Ticket) -> Arc<Self> {
        Arc::new(Self { work: work.into(), memory: memory.into() })
    }

    pub fn work(&self) -> MutexGuard<'_, Ticket> {
        self.work.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn memory(&self) -> MutexGuard<'_, Ticket> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tickets_share_the_budget_and_give_it_back() {
        let budget = Budget::new(10, Gauge::default());
        let mut first = budget.ticket(6).unwrap();
        assert!(budget.ticket(5).is_err());
        let second = budget.ticket(4).unwrap();
        assert!(first.resize(7).is_err());
        drop(second);
        first.resize(1000).unwrap();
        assert_eq!(budget.gauge.get(), 10);
        assert_eq!(first.require(11).unwrap_err().code, Code::ReplyTooLarge);
        drop(first);
        assert_eq!((budget.used.load(Relaxed), budget.gauge.get()), (0, 0));
    }
}
