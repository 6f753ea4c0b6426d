//! A dynamic program as data: rows of cells, and steps that fill a row with sums of products of earlier cells.
//!
//! Each recurrence only lists its steps. The best structure, the next best, the log-partition and the
//! marginals then all come from here. The cells of a row are independent, so they fill a vector at a time.

use super::ranked::{Forest, derivations};
use super::semiring::{Best, Semiring, Terms, Total};
use super::{FORBIDDEN, Marginals, Pace};
use crate::simd::vectorized;

const NARROW: usize = 8;
/// Taking more of a long row at once makes better use of each line of cache.
const WIDE: usize = 32;
/// The first row is left at 0, the semirings' one.
pub const ONE: usize = 0;

/// `count` products. For the first cell of a step, product `i` is of the cells `start + i * stride` on
/// each side, and each further cell of the step moves both sides along by one.
#[derive(Clone, Copy, Default)]
pub struct Products {
    pub starts: [usize; 2],
    pub strides: [isize; 2],
    pub count: usize,
}

impl Products {
    pub fn single(left: usize, right: usize) -> Self {
        Self { starts: [left, right], strides: [0, 0], count: 1 }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Sum,
    /// A sum whose left sides do not move along.
    SharedLeft,
    /// One over a single product.
    Inverse,
}

#[derive(Clone, Copy, Default)]
pub struct Step {
    pub out: usize,
    pub width: usize,
    pub kind: Kind,
    pub terms: [Products; 2],
}

impl Step {
    #[inline(always)]
    fn work(&self) -> usize {
        (self.width + NARROW) * (self.terms[0].count + self.terms[1].count + 1)
    }

    /// The two cells of one term of the cell `lane` places into the step.
    #[inline(always)]
    fn factors(&self, products: &Products, term: usize, lane: usize) -> [usize; 2] {
        let at =
            |side: usize| products.starts[side].wrapping_add_signed(term as isize * products.strides[side]);
        [at(0) + if self.kind == Kind::SharedLeft { 0 } else { lane }, at(1) + lane]
    }

    #[inline(always)]
    fn for_each_term(&self, lane: usize, mut visit: impl FnMut([usize; 2])) {
        for products in &self.terms {
            for term in 0..products.count {
                visit(self.factors(products, term, lane));
            }
        }
    }
}

/// The terms of `N` neighbouring cells. Those past the step's width are read and thrown away.
struct Block<'a> {
    cells: &'a [f64],
    step: &'a Step,
    lane: usize,
}

impl<const N: usize> Terms<N> for Block<'_> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.step.terms[0].count + self.step.terms[1].count
    }

    #[inline(always)]
    fn for_each(&self, mut visit: impl FnMut([f64; N])) {
        self.step.for_each_term(
            self.lane,
            #[inline(always)]
            |[left, right]| {
                let mut term = if self.step.kind == Kind::SharedLeft {
                    [self.cells[left]; N]
                } else {
                    load(self.cells, left)
                };
                let right: [f64; N] = load(self.cells, right);
                for lane in 0..N {
                    term[lane] += right[lane];
                }
                visit(term);
            },
        );
    }
}

#[inline(always)]
fn load<const N: usize>(cells: &[f64], at: usize) -> [f64; N] {
    cells[at..at + N].try_into().expect("the slice has N cells")
}

#[inline(always)]
fn add(cells: &mut [f64], at: usize, values: [f64; NARROW]) {
    let mut sums: [f64; NARROW] = load(cells, at);
    for lane in 0..NARROW {
        sums[lane] += values[lane];
    }
    cells[at..at + NARROW].copy_from_slice(&sums);
}

pub struct Circuit {
    /// The length of a row, with room for a step to write a vector past its width.
    pub stride: usize,
    /// The caller fills the rows that no step does.
    pub cells: Vec<f64>,
    steps: Vec<Step>,
    step_of_row: Vec<Option<u32>>,
}

impl Circuit {
    /// The first row is [`ONE`].
    pub fn new(rows: usize, width: usize) -> Self {
        let stride = width + NARROW;
        let cells = vec![0.0; (rows + 1) * stride];
        Self { stride, cells, steps: Vec::with_capacity(rows), step_of_row: vec![None; rows] }
    }

    /// Steps come in the order of their evaluation, and the first cell of the last is the goal.
    /// No later row may be read by an earlier step.
    pub fn push(&mut self, step: Step) {
        self.step_of_row[step.out / self.stride] = Some(self.steps.len() as u32);
        self.steps.push(step);
    }

    fn goal(&self) -> usize {
        self.steps.last().map_or(ONE, |step| step.out)
    }

    fn evaluate<S: Semiring>(&mut self) -> Option<f64> {
        let cells = &mut self.cells[..];
        let mut pace = Pace::default();
        vectorized!({
            for step in &self.steps {
                pace.advance(step.work());
                let mut lane = 0;
                while lane + WIDE <= step.width {
                    lane += fill::<S, WIDE>(cells, step, lane);
                }
                while lane < step.width {
                    lane += fill::<S, NARROW>(cells, step, lane);
                }
            }
        });
        Some(self.cells[self.goal()]).filter(|&total| total > FORBIDDEN)
    }

    /// The best `limit` structures in order: each one's score, and the given cells that it is made of.
    pub fn ranked(&mut self, limit: usize) -> impl Iterator<Item = (f64, impl Iterator<Item = usize>)> {
        let best = self.evaluate::<Best>();
        let found = derivations(&*self, self.goal(), if best.is_some() { limit } else { 0 }, usize::MAX);
        found.into_iter().flatten().map(move |(loss, choices)| {
            let given = choices.into_iter().filter(|(_, term)| term.is_none()).map(|(cell, _)| cell);
            (best.unwrap_or(FORBIDDEN) - loss, given)
        })
    }

    pub fn log_partition(&mut self) -> f64 {
        self.evaluate::<Total>().unwrap_or(FORBIDDEN)
    }

    /// The derivative of the log-partition by each cell. For a given cell, that is its part's probability.
    pub fn marginals(&mut self) -> Option<Marginals<Vec<f64>>> {
        let log_partition = self.evaluate::<Total>()?;
        let mut adjoints = vec![0.0; self.cells.len()];
        let mut weights = Vec::new();
        adjoints[self.goal()] = 1.0;
        let mut pace = Pace::default();
        vectorized!({
            for step in self.steps.iter().rev() {
                pace.advance(step.work());
                for lane in (0..step.width).step_by(NARROW) {
                    backpropagate(&Block { cells: &self.cells, step, lane }, &mut adjoints, &mut weights);
                }
            }
        });
        Some(Marginals { log_partition, parts: adjoints })
    }
}

#[inline(always)]
fn fill<S: Semiring, const N: usize>(cells: &mut [f64], step: &Step, lane: usize) -> usize {
    let mut sums = S::sum::<N>(&Block { cells, step, lane }, step.width - lane);
    if step.kind == Kind::Inverse {
        sums[0] = -sums[0];
    }
    cells[step.out + lane..][..N].copy_from_slice(&sums);
    N
}

/// Passes the adjoints of some cells to their terms, in proportion to the terms' weights.
#[inline(always)]
fn backpropagate(block: &Block, adjoints: &mut [f64], weights: &mut Vec<[f64; NARROW]>) {
    let step = block.step;
    let mut own: [f64; NARROW] = load(adjoints, block.step.out + block.lane);
    weights.clear();
    // The weights are summed afresh: with huge scores, a stored total has lost all but its largest term.
    let totals = match Terms::<NARROW>::count(block) {
        1 => *weights.push_mut([1.0; NARROW]),
        _ => Total::weigh(
            block,
            #[inline(always)]
            |weight| weights.push(weight),
        )[0],
    };
    let sign = if step.kind == Kind::Inverse { -1.0 } else { 1.0 };
    for lane in 0..NARROW {
        let counts = block.lane + lane < step.width && totals[lane] > 0.0;
        own[lane] = if counts { sign * own[lane] / totals[lane] } else { 0.0 };
    }
    let mut term = 0;
    step.for_each_term(
        block.lane,
        #[inline(always)]
        |[left, right]| {
            let mut share = weights[term];
            for lane in 0..NARROW {
                share[lane] *= own[lane];
            }
            term += 1;
            add(adjoints, right, share);
            match step.kind {
                Kind::SharedLeft => adjoints[left] += share.iter().sum::<f64>(),
                _ => add(adjoints, left, share),
            }
        },
    );
}

/// After [`Best`] has been evaluated.
impl Forest for Circuit {
    type Node = usize;
    type Edge = [usize; 2];

    fn best_edge(&self, cell: usize) -> Option<[usize; 2]> {
        let step = &self.steps[self.step_of_row[cell / self.stride]? as usize];
        step.terms.iter().find_map(|products| {
            let mut terms = (0..products.count).map(|term| step.factors(products, term, cell - step.out));
            terms.find(|&[left, right]| self.cells[left] + self.cells[right] == self.cells[cell])
        })
    }

    fn for_each_edge(&self, cell: usize, mut visit: impl FnMut([usize; 2], f64)) {
        if let Some(step) = self.step_of_row[cell / self.stride].map(|step| &self.steps[step as usize]) {
            step.for_each_term(cell - step.out, |[left, right]| {
                visit([left, right], self.cells[cell] - (self.cells[left] + self.cells[right]));
            });
        }
    }

    fn children(&self, _: usize, factors: [usize; 2]) -> [Option<usize>; 2] {
        factors.map(|cell| (cell >= self.stride).then_some(cell))
    }
}
