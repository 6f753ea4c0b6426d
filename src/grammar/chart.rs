//! A chart of any semiring. A row holds one symbol's weights over all the spans of one length, so the inner
//! loops run along the sentence in vectors, and a symbol that spans nothing of some length costs nothing there.

use std::ops::RangeInclusive;

use super::semirings::Semiring;
use crate::decode::Pace;
use crate::interrupt;

pub const LANES: usize = 8;
const ABSENT: u32 = u32::MAX;

/// A symbol over some words, or over none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Item {
    pub symbol: u32,
    pub start: usize,
    pub length: usize,
}

pub struct Chart<W> {
    pub words: usize,
    /// Where each symbol's row for each length starts in `cells`.
    starts: Vec<u32>,
    /// The shortest and longest that each symbol has a row for.
    lengths: Vec<[u32; 2]>,
    cells: Vec<W>,
    pub pace: Pace,
}

/// `sums += left * right` along rows, for as many whole vectors as `sums` has.
#[inline(always)]
pub fn add_products<W: Semiring>(sums: &mut [W], left: &[W], right: &[W]) {
    let factors = left.as_chunks::<LANES>().0.iter().zip(right.as_chunks::<LANES>().0);
    for (sums, (left, right)) in sums.as_chunks_mut::<LANES>().0.iter_mut().zip(factors) {
        add_vector(sums, |lane| (&left[lane], &right[lane]));
    }
}

#[inline(always)]
pub fn add_scaled<W: Semiring>(sums: &mut [W], weight: &W, values: &[W]) {
    for (sums, values) in sums.as_chunks_mut::<LANES>().0.iter_mut().zip(values.as_chunks::<LANES>().0) {
        add_vector(sums, |lane| (weight, &values[lane]));
    }
}

/// Works on a copy, since the compiler will not vectorise stores that might change what it has yet to load.
#[inline(always)]
fn add_vector<'a, W: Semiring + 'a>(sums: &mut [W; LANES], factors: impl Fn(usize) -> (&'a W, &'a W)) {
    let mut copy = std::mem::replace(sums, std::array::from_fn(|_| W::zero()));
    for (lane, sum) in copy.iter_mut().enumerate() {
        let (left, right) = factors(lane);
        sum.add_product(left, right);
    }
    *sums = copy;
}

impl<W: Semiring> Chart<W> {
    pub fn new(symbols: usize, words: usize) -> Self {
        Self {
            words,
            starts: vec![ABSENT; symbols * (words + 1)],
            lengths: vec![[u32::MAX, 0]; symbols],
            cells: Vec::new(),
            pace: Pace::default(),
        }
    }

    /// The spans of a length, rounded up to whole vectors.
    #[inline(always)]
    pub fn width(&self, length: usize) -> usize {
        (self.words + 1 - length).next_multiple_of(LANES)
    }

    /// A row has a vector of zeros after its spans, so that it can be read from any of them.
    #[inline(always)]
    fn stored_width(&self, length: usize) -> usize {
        self.words + 1 - length + LANES
    }

    #[inline(always)]
    fn start(&self, symbol: u32, length: usize) -> Option<usize> {
        Some(self.starts[symbol as usize * (self.words + 1) + length])
            .filter(|&start| start != ABSENT)
            .map(|start| start as usize)
    }

    #[inline(always)]
    pub fn row(&self, symbol: u32, length: usize) -> Option<&[W]> {
        Some(&self.cells[self.start(symbol, length)?..][..self.stored_width(length)])
    }

    #[inline(always)]
    pub fn row_mut(&mut self, symbol: u32, length: usize) -> &mut [W] {
        let width = self.stored_width(length);
        self.pace.advance(width * W::STEPS);
        let start = self.start(symbol, length).unwrap_or_else(|| self.add_row(symbol, length));
        &mut self.cells[start..][..width]
    }

    fn add_row(&mut self, symbol: u32, length: usize) -> usize {
        let start = self.cells.len();
        let [shortest, longest] = self.lengths[symbol as usize];
        self.cells.resize(start + self.stored_width(length), W::zero());
        self.starts[symbol as usize * (self.words + 1) + length] =
            u32::try_from(start).expect("the budget bounds a chart");
        self.lengths[symbol as usize] = [shortest.min(length as u32), longest.max(length as u32)];
        start
    }

    pub fn get(&self, symbol: u32, length: usize, start: usize) -> W {
        self.row(symbol, length).map_or_else(W::zero, |row| row[start].clone())
    }

    /// The items of one length, and of the first `symbols` symbols, that have any weight.
    pub fn items(&self, symbols: usize, length: usize) -> impl Iterator<Item = (Item, &W)> {
        let rows = (0..symbols as u32).filter_map(move |symbol| Some((symbol, self.row(symbol, length)?)));
        rows.flat_map(move |(symbol, row)| {
            interrupt::check();
            let cells =
                row[..=self.words - length].iter().enumerate().filter(|(_, weight)| !weight.is_zero());
            cells.map(move |(start, weight)| (Item { symbol, start, length }, weight))
        })
    }

    pub fn add_to_cell(&mut self, symbol: u32, length: usize, start: usize, left: &W, right: &W) {
        if !left.is_zero() && !right.is_zero() {
            self.row_mut(symbol, length)[start].add_product(left, right);
        }
    }

    #[inline(always)]
    pub fn add_to_row(&mut self, symbol: u32, length: usize, weight: &W, values: &[W]) {
        if !weight.is_zero() {
            add_scaled(self.row_mut(symbol, length), weight, values);
        }
    }

    /// Adds one symbol's row, times a weight, to another's.
    #[inline(always)]
    pub fn pass(&mut self, from: u32, to: u32, length: usize, weight: &W) {
        let Some(source) = self.start(from, length).filter(|_| !weight.is_zero()) else { return };
        let target = self.start(to, length).unwrap_or_else(|| self.add_row(to, length));
        let width = self.width(length);
        self.pace.advance(width * W::STEPS);
        let [target, source] = self
            .cells
            .get_disjoint_mut([target..target + width, source..source + width])
            .expect("the symbols differ");
        add_scaled(target, weight, source);
    }

    /// The lengths of the left child that can make up `length` with the right one, neither being empty.
    #[inline(always)]
    pub fn splits(&self, children: [u32; 2], length: usize) -> RangeInclusive<usize> {
        let [left, right] = children.map(|child| self.lengths[child as usize].map(|length| length as usize));
        left[0].max(length.saturating_sub(right[1])).max(1)
            ..=left[1].min(length.saturating_sub(right[0].max(1)))
    }

    /// Sets `sums` to the weights of the two children side by side. False if they never are.
    #[inline(always)]
    pub fn join(&mut self, children: [u32; 2], length: usize, sums: &mut [W]) -> bool {
        let splits = self.splits(children, length);
        let mut joined = false;
        let steps = sums.len() * W::STEPS;
        // Cheap products are counted together, which keeps the count out of the innermost loop.
        self.pace.advance(1 + steps * (splits.end() + 1).saturating_sub(*splits.start()));
        for split in *splits.start()..splits.end() + 1 {
            if W::STEPS > 1 {
                self.pace.advance(steps);
            }
            if let (Some(left), Some(right)) =
                (self.row(children[0], split), self.row(children[1], length - split))
            {
                if !std::mem::replace(&mut joined, true) {
                    sums.fill(W::zero());
                }
                add_products(sums, left, &right[split..]);
            }
        }
        joined && sums.iter().any(|sum| !sum.is_zero())
    }
}
