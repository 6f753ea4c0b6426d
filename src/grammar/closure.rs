//! A grammar's weights in one semiring, with all chains and cycles of unary and empty rules summed up.

use super::chart::Chart;
use super::normal::{Component, NormalForm, Unit};
use super::semirings::Semiring;
use super::{GrammarError, Rules};
use crate::decode::Pace;
use crate::interrupt;

/// Each round takes in trees whose empty parts branch one level more, which is far beyond any real grammar.
pub const MAX_ROUNDS: usize = 100;

pub struct Weights<W> {
    pub productions: Vec<W>,
    /// Each symbol's weight over no words.
    pub empty: Vec<W>,
    components: Vec<ComponentWeights<W>>,
}

struct ComponentWeights<W> {
    entering: Vec<W>,
    /// For each two members, all the chains from the second up to the first; empty if there are none.
    chains: Vec<W>,
}

impl<W: Semiring> Weights<W> {
    /// The weights over no words solve quadratic equations. Newton's method does that in any semiring: the
    /// equations' derivative is the matrix of units, and what a step leaves over is its own square.
    pub fn new(rules: &Rules, normal: &NormalForm) -> Result<Self, GrammarError> {
        let weight = |source: Option<usize>| {
            source.map_or_else(W::one, |rule| {
                W::rule(rules.probabilistic.then_some(rules.list[rule].probability))
            })
        };
        let productions: Vec<W> =
            normal.productions.iter().map(|production| weight(production.source)).collect();
        let mut weights =
            Self { productions, empty: vec![W::zero(); normal.symbols], components: Vec::new() };
        let mut step: Option<Chart<W>> = None;
        for _ in 0..MAX_ROUNDS {
            weights.components = normal
                .components
                .iter()
                .map(|component| weights.of_component(rules, normal, component))
                .collect::<Result<_, _>>()?;
            let mut next = Chart::new(normal.symbols, 0);
            for (production, weight) in normal.productions.iter().zip(&weights.productions) {
                next.pace.advance(W::STEPS);
                let left_over = match (production.children, &step) {
                    ([None, _], None) => W::one(),
                    ([Some(left), Some(right)], Some(step)) => {
                        step.get(left, 0, 0).times(&step.get(right, 0, 0))
                    }
                    _ => continue,
                };
                next.add_to_cell(production.parent, 0, 0, weight, &left_over);
            }
            weights.close(normal, &mut next, 0);
            let mut settled = true;
            for (symbol, total) in (0..).zip(&mut weights.empty) {
                settled &= total.absorbs(&next.get(symbol, 0, 0));
                total.add_product(&next.get(symbol, 0, 0), &W::one());
            }
            if settled {
                weights.components = normal
                    .components
                    .iter()
                    .map(|component| weights.of_component(rules, normal, component))
                    .collect::<Result<_, _>>()?;
                return Ok(weights);
            }
            step = Some(next);
        }
        let line = rules.list.iter().find(|rule| rule.right.is_empty()).map_or(1, |rule| rule.line);
        Err(GrammarError { line, cause: format!("trees of empty rules branch more than {MAX_ROUNDS} deep") })
    }

    pub fn unit(&self, unit: &Unit) -> W {
        let weight = &self.productions[unit.production];
        unit.empty_sibling
            .map_or_else(|| weight.clone(), |sibling| weight.times(&self.empty[sibling as usize]))
    }

    /// The chains come from Kleene's algorithm.
    fn of_component(
        &self,
        rules: &Rules,
        normal: &NormalForm,
        component: &Component,
    ) -> Result<ComponentWeights<W>, GrammarError> {
        interrupt::check();
        let mut pace = Pace::default();
        let size = if component.inner.is_empty() { 0 } else { component.members.len() };
        let place =
            |symbol| component.members.iter().position(|&member| member == symbol).unwrap_or_default();
        let mut chains = vec![W::zero(); size * size];
        for unit in &component.inner {
            pace.advance(size + W::STEPS);
            chains[place(unit.parent) * size + place(unit.child)].add_product(&self.unit(unit), &W::one());
        }
        for through in 0..size {
            let endless = || {
                normal.fault(
                    rules,
                    component,
                    "is in a cycle of unary or empty rules whose probabilities add up to 1 or more",
                )
            };
            let loops = chains[through * size + through].star().ok_or_else(endless)?;
            let onwards: Vec<W> =
                chains[through * size..][..size].iter().map(|chain| loops.times(chain)).collect();
            for row in chains.chunks_exact_mut(size).filter(|row| !row[through].is_zero()) {
                pace.advance(size * W::STEPS);
                let reach = row[through].clone();
                row.iter_mut().zip(&onwards).for_each(|(chain, onward)| chain.add_product(&reach, onward));
            }
        }
        Ok(ComponentWeights {
            entering: component.entering.iter().map(|unit| self.unit(unit)).collect(),
            chains,
        })
    }

    /// Passes the weights of one length's spans up through the units.
    #[inline(always)]
    pub fn close(&self, normal: &NormalForm, chart: &mut Chart<W>, length: usize) {
        for (component, weights) in normal.components.iter().zip(&self.components) {
            for (unit, weight) in component.entering.iter().zip(&weights.entering) {
                chart.pass(unit.child, unit.parent, length, weight);
            }
            follow_chains(component, &weights.chains, [component.members.len(), 1], chart, length);
        }
    }

    /// The same in reverse, for the outside weights.
    #[inline(always)]
    pub fn open(&self, normal: &NormalForm, chart: &mut Chart<W>, length: usize) {
        for (component, weights) in normal.components.iter().zip(&self.components).rev() {
            follow_chains(component, &weights.chains, [1, component.members.len()], chart, length);
            for (unit, weight) in component.entering.iter().zip(&weights.entering) {
                chart.pass(unit.parent, unit.child, length, weight);
            }
        }
    }
}

/// `strides` are those of `chains` by the member that receives and the member that gives.
#[inline(always)]
fn follow_chains<W: Semiring>(
    component: &Component,
    chains: &[W],
    strides: [usize; 2],
    chart: &mut Chart<W>,
    length: usize,
) {
    if chains.is_empty() {
        return;
    }
    let before: Vec<_> =
        component.members.iter().map(|&member| chart.row(member, length).map(<[W]>::to_vec)).collect();
    for (from, row) in before.iter().enumerate() {
        for (to, &member) in component.members.iter().enumerate() {
            if let Some(row) = row {
                chart.add_to_row(member, length, &chains[to * strides[0] + from * strides[1]], row);
            }
        }
    }
}
