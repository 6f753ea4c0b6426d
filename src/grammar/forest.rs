//! The inside pass of CKY, and its chart seen as a forest of derivations.

use super::chart::{Chart, Item};
use super::closure::Weights;
use super::lexicon::Token;
use super::normal::NormalForm;
use super::semirings::Semiring;
use crate::simd::vectorized;

#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    /// An index into the word's token.
    Word(usize),
    /// `split` is the length of the first child.
    Production { production: usize, split: usize },
}

pub struct Inside<'a, W> {
    pub normal: &'a NormalForm,
    pub weights: &'a Weights<W>,
    pub tokens: &'a [Token],
    pub chart: Chart<W>,
}

impl<'a, W: Semiring> Inside<'a, W> {
    pub fn new(normal: &'a NormalForm, weights: &'a Weights<W>, tokens: &'a [Token]) -> Self {
        let mut chart = Chart::new(normal.symbols, tokens.len());
        for (start, token) in tokens.iter().enumerate() {
            for emission in token {
                chart.add_to_cell(emission.symbol, 1, start, &emission.weight(), &W::one());
            }
        }
        vectorized!({
            for length in 1..=tokens.len() {
                let mut sums = vec![W::zero(); chart.width(length)];
                for pair in &normal.pairs {
                    if chart.join(pair.children, length, &mut sums) {
                        for &(parent, production) in &pair.parents {
                            let weight = &weights.productions[production as usize];
                            chart.add_to_row(parent, length, weight, &sums);
                        }
                    }
                }
                weights.close(normal, &mut chart, length);
            }
        });
        Self { normal, weights, tokens, chart }
    }

    pub fn whole(&self, symbol: u32) -> Item {
        Item { symbol, start: 0, length: self.tokens.len() }
    }

    pub fn weight(&self, Item { symbol, start, length }: Item) -> W {
        if length == 0 {
            self.weights.empty[symbol as usize].clone()
        } else {
            self.chart.get(symbol, length, start)
        }
    }

    pub fn items_below(&self, item: Item, edge: Edge) -> [Option<Item>; 2] {
        let Edge::Production { production, split } = edge else { return [None; 2] };
        let [left, right] = self.normal.productions[production].children;
        [
            left.map(|symbol| Item { symbol, start: item.start, length: split }),
            right.map(|symbol| Item { symbol, start: item.start + split, length: item.length - split }),
        ]
    }

    /// Visits each way to make the item, with the weight of all its derivations.
    pub fn each_edge(&self, item: Item, mut visit: impl FnMut(Edge, W)) {
        if item.length == 1 {
            let emissions = self.tokens[item.start]
                .iter()
                .enumerate()
                .filter(|(_, emission)| emission.symbol == item.symbol);
            emissions.for_each(|(index, emission)| visit(Edge::Word(index), emission.weight()));
        }
        let one = W::one();
        for &production in &self.normal.by_parent[item.symbol as usize] {
            let weight = &self.weights.productions[production];
            let empty = |symbol: u32| &self.weights.empty[symbol as usize];
            let cell = |symbol, length, start| self.chart.row(symbol, length).map(|row| &row[start]);
            let whole = |symbol| {
                if item.length == 0 { Some(empty(symbol)) } else { cell(symbol, item.length, item.start) }
            };
            let mut offer = |split, below: [Option<&W>; 2]| match below {
                [Some(left), Some(right)] if !left.is_zero() && !right.is_zero() => {
                    visit(Edge::Production { production, split }, weight.times(left).times(right));
                }
                _ => {}
            };
            match self.normal.productions[production].children {
                [None, _] => offer(0, [(item.length == 0).then_some(&one); 2]),
                [Some(only), None] => offer(item.length, [whole(only), Some(&one)]),
                [Some(left), Some(right)] => {
                    if item.length > 0 && !empty(left).is_zero() {
                        offer(0, [Some(empty(left)), whole(right)]);
                    }
                    for split in self.chart.splits([left, right], item.length) {
                        if let Some(first) = cell(left, split, item.start).filter(|first| !first.is_zero()) {
                            offer(split, [Some(first), cell(right, item.length - split, item.start + split)]);
                        }
                    }
                    if !empty(right).is_zero() {
                        offer(item.length, [whole(left), Some(empty(right))]);
                    }
                }
            }
        }
    }
}
