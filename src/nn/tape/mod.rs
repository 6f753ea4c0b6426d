//! The training back end: runs each operation on f32 weights, and records it for the backward pass.

mod backward;
mod dropout;
mod gradients;
#[cfg(test)]
mod tests;

pub use dropout::Dropout;
pub use gradients::{Gradient, Gradients};

use super::{Activation, Backend, Bags, Gelu, Linear, Matrix, Norm, Param, Sequences, Weights, lstm};

/// The output of a recorded operation. It is not `Copy`: `add` and `dropout` take over their inputs' memory.
pub struct Node(usize);

enum Operation {
    Embed(Param, Bags),
    Linear(usize, Linear, Activation),
    Norm(usize, Norm),
    Convolve(usize, Param, Sequences),
    Attend(usize, Param, Sequences),
    ScorePairs([usize; 2], Param, Sequences),
    Gather(usize, Vec<usize>),
    Summarise(usize, Linear, Box<lstm::Activations>),
    /// With the noise that was drawn.
    Gaussian(usize, Vec<f32>),
    Gelu(usize),
    Add(usize, usize),
    Dropout(usize, u64),
}

pub struct Tape<'a> {
    weights: &'a Weights,
    dropout: &'a Dropout,
    seed: u64,
    operations: Vec<Operation>,
    values: Vec<Matrix>,
    gradients: Vec<Option<Matrix>>,
}

impl<'a> Tape<'a> {
    pub fn new(weights: &'a Weights, dropout: &'a Dropout, seed: u64) -> Self {
        super::matrix::keep_large_buffers();
        Self { weights, dropout, seed, operations: Vec::new(), values: Vec::new(), gradients: Vec::new() }
    }

    /// With [`Self::values`], for looking ahead without recording.
    pub fn weights(&self) -> &'a Weights {
        self.weights
    }

    pub fn values(&self, node: &Node) -> &Matrix {
        &self.values[node.0]
    }

    /// A node's values, and the loss's gradient by them for the caller to add to.
    pub fn scores(&mut self, node: &Node) -> (&Matrix, &mut Matrix) {
        let value = &self.values[node.0];
        (value, self.gradients[node.0].get_or_insert_with(|| Matrix::zeros(value.rows(), value.cols())))
    }

    /// Each row of `input` is some means and then their log-variances. This draws from them, by standard `noise`.
    pub fn gaussian(&mut self, input: &Node, noise: Vec<f32>) -> Node {
        let values = &self.values[input.0];
        let width = self.values[input.0].cols() / 2;
        let mut drawn = Matrix::from_slice(values.rows(), width, &noise);
        for (row, unit) in (0..values.rows()).flat_map(|row| (0..width).map(move |unit| (row, unit))) {
            drawn.row_mut(row)[unit] =
                values.row(row)[unit] + (values.row(row)[width + unit] / 2.0).exp() * drawn.row(row)[unit];
        }
        self.record(Operation::Gaussian(input.0, noise), drawn)
    }

    fn record(&mut self, operation: Operation, value: Matrix) -> Node {
        self.operations.push(operation);
        self.values.push(value);
        self.gradients.push(None);
        Node(self.values.len() - 1)
    }

    /// A copy of a value that the backward pass will read, or else the value itself.
    fn consume(&mut self, node: &Node) -> Matrix {
        let read_later = self.operations[node.0 + 1..].iter().any(|operation| operation.reads(node.0));
        let value = &mut self.values[node.0];
        if read_later || matches!(self.operations[node.0], Operation::Linear(.., Activation::Relu)) {
            return Matrix::from_slice(value.rows(), value.cols(), value.data());
        }
        std::mem::take(value)
    }
}

impl Operation {
    fn reads(&self, node: usize) -> bool {
        match self {
            Self::Embed(..) | Self::Add(..) | Self::Dropout(..) => false,
            Self::ScorePairs(sides, ..) => sides.contains(&node),
            Self::Linear(input, ..)
            | Self::Norm(input, _)
            | Self::Convolve(input, ..)
            | Self::Attend(input, ..)
            | Self::Gelu(input)
            | Self::Summarise(input, ..)
            | Self::Gaussian(input, _)
            | Self::Gather(input, _) => *input == node,
        }
    }

    /// The nodes and the parameter that its result depends on. A layer's bias is trained with its weight.
    fn sources(&self) -> ([Option<usize>; 2], Option<Param>) {
        match *self {
            Self::Embed(table, _) => ([None; 2], Some(table)),
            Self::Linear(input, Linear { weight: param, .. }, _)
            | Self::Summarise(input, Linear { weight: param, .. }, _)
            | Self::Norm(input, Norm { gain: param, .. })
            | Self::Convolve(input, param, _)
            | Self::Attend(input, param, _) => ([Some(input), None], Some(param)),
            Self::ScorePairs(sides, param, _) => (sides.map(Some), Some(param)),
            Self::Add(left, right) => ([Some(left), Some(right)], None),
            Self::Gather(input, _)
            | Self::Gaussian(input, _)
            | Self::Gelu(input)
            | Self::Dropout(input, _) => ([Some(input), None], None),
        }
    }
}

impl Backend for Tape<'_> {
    type Rows = Node;

    fn embed(&mut self, table: Param, bags: &Bags) -> Node {
        let value = self.weights.embed(table, bags);
        self.record(Operation::Embed(table, bags.clone()), value)
    }

    fn linear(&mut self, input: &Node, layer: Linear, activation: Activation) -> Node {
        let value = self.weights.linear(&self.values[input.0], layer, activation);
        self.record(Operation::Linear(input.0, layer, activation), value)
    }

    fn norm(&mut self, input: &Node, layer: Norm) -> Node {
        let value = self.weights.norm(&self.values[input.0], layer);
        self.record(Operation::Norm(input.0, layer), value)
    }

    fn convolve(&mut self, input: &Node, kernel: Param, sequences: &Sequences) -> Node {
        let value = self.weights.convolve(&self.values[input.0], kernel, sequences);
        self.record(Operation::Convolve(input.0, kernel, sequences.clone()), value)
    }

    fn attend(&mut self, input: &Node, bias: Param, sequences: &Sequences) -> Node {
        let value = self.weights.attend(&self.values[input.0], bias, sequences);
        self.record(Operation::Attend(input.0, bias, sequences.clone()), value)
    }

    fn score_pairs(&mut self, sides: [&Node; 2], bias: Param, sequences: &Sequences) -> Node {
        let sides = sides.map(|side| side.0);
        let value = self.weights.score_pairs(sides.map(|side| &self.values[side]), bias, sequences);
        self.record(Operation::ScorePairs(sides, bias, sequences.clone()), value)
    }

    fn summarise(&mut self, input: &Node, layer: Linear, sequences: &Sequences, reversed: bool) -> Node {
        let (value, run) = lstm::run(self.weights, &self.values[input.0], layer, sequences, reversed);
        self.record(Operation::Summarise(input.0, layer, Box::new(run)), value)
    }

    fn gather(&mut self, input: &Node, rows: &[usize], together: usize) -> Node {
        let value = self.weights.gather(&self.values[input.0], rows, together);
        self.record(Operation::Gather(input.0, rows.into()), value)
    }

    fn add(&mut self, left: Node, right: Node) -> Node {
        let first = self.consume(&left);
        let second = self.consume(&right);
        let value = self.weights.add(first, second);
        self.record(Operation::Add(left.0, right.0), value)
    }

    fn add_linear(&mut self, state: Node, input: &Node, layer: Linear) -> Node {
        let mut change = self.linear(input, layer, Activation::Identity);
        change = self.dropout(change);
        self.add(state, change)
    }

    fn gelu(&mut self, input: Node, kind: Gelu) -> Node {
        let values = &self.values[input.0];
        let value = self.weights.gelu(Matrix::from_slice(values.rows(), values.cols(), values.data()), kind);
        self.record(Operation::Gelu(input.0), value)
    }

    fn dropout(&mut self, input: Node) -> Node {
        if self.dropout.is_off() {
            return input;
        }
        let mut value = self.consume(&input);
        let seed = self.seed.wrapping_add(input.0 as u64);
        self.dropout.apply(&mut value, seed);
        self.record(Operation::Dropout(input.0, seed), value)
    }
}
