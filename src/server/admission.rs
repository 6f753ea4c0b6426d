//! How much work the service has in hand. What does not fit is refused, never kept waiting.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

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
        drop(first);
        assert_eq!((budget.used.load(Relaxed), budget.gauge.get()), (0, 0));
    }
}
