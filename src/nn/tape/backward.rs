//! The derivative of each operation. In names here, `slope` is the loss's gradient by an output.

use rten_simd::{SimdOp, SimdUnaryOp};

use super::{Gradients, Operation, Tape};
use crate::nn::attention::{Pairs, for_each_tile, padded_transpose, sequence_pairs};
use crate::nn::int8::{Finish, Packed};
use crate::nn::matrix::Block;
use crate::nn::product::SmallProduct;
use crate::nn::{Activation, Linear, Matrix, Norm, Sequences, dense_product, gelu, kernels};
use crate::simd::{self, vectorized};

impl Tape<'_> {
    /// Adds to `params` the gradient of the loss that was given through [`Tape::scores`].
    pub fn backward(mut self, params: &mut Gradients) {
        // Nothing is passed back through what depends only on frozen parameters.
        let mut learns: Vec<bool> = Vec::with_capacity(self.operations.len());
        for (nodes, param) in self.operations.iter().map(Operation::sources) {
            let own = param.is_some_and(|param| params.0[param.0].values.rows() > 0);
            learns.push(own || nodes.into_iter().flatten().any(|node| learns[node]));
        }
        while let (Some(operation), Some(output)) = (self.operations.pop(), self.values.pop()) {
            if let Some(slope) = self.gradients.pop().flatten().filter(|_| learns[self.values.len()]) {
                self.step_back(operation, &output, slope, params);
            }
        }
    }

    fn step_back(
        &mut self,
        operation: Operation,
        output: &Matrix,
        mut slope: Matrix,
        params: &mut Gradients,
    ) {
        let zeros_like = |node: usize| Matrix::zeros(self.values[node].rows(), self.values[node].cols());
        match operation {
            Operation::Embed(table, bags) => vectorized!({
                for (row, bag) in bags.iter().enumerate() {
                    for &entry in bag {
                        simd::add_to(params.0[table.0].row_mut(entry as usize), slope.row(row));
                    }
                }
            }),
            Operation::Linear(node, layer, activation) => {
                through_activation(&mut slope, output, activation);
                self.add_to_layer(layer, &self.values[node], &slope, params);
                self.pass(node, self.through_layer(layer, &slope));
            }
            Operation::Summarise(node, layer, run) => {
                let by_gates = run.backward(&slope, |by_gates| self.through_layer(layer, by_gates));
                self.add_to_layer(layer, &run.before, &by_gates, params);
                self.pass(node, by_gates);
            }
            Operation::Gaussian(node, noise) => {
                let mut by_input = zeros_like(node);
                let width = slope.cols();
                for (index, (slope, noise)) in slope.data().iter().zip(noise).enumerate() {
                    let row = index / width;
                    let spread = width + index % width;
                    by_input.row_mut(row)[index % width] = *slope;
                    by_input.row_mut(row)[spread] =
                        slope * noise * (self.values[node].row(row)[spread] / 2.0).exp() / 2.0;
                }
                self.pass(node, by_input);
            }
            Operation::Norm(node, layer) => {
                through_norm(
                    &mut slope,
                    &self.values[node],
                    self.weights.floats(layer.gain).data(),
                    layer,
                    params,
                );
                self.pass(node, slope);
            }
            Operation::Convolve(node, kernel, sequences) => {
                let mut by_input = zeros_like(node);
                let by_kernel = params.0[kernel.0].whole_mut();
                let input = &self.values[node];
                let kernel = self.weights.floats(kernel);
                vectorized!({
                    for sequence in sequences.iter() {
                        for row in sequence.clone() {
                            for (tap, source) in kernels::taps(kernel, row, &sequence) {
                                simd::add_products(by_input.row_mut(source), slope.row(row), kernel.row(tap));
                                simd::add_products(by_kernel.row_mut(tap), slope.row(row), input.row(source));
                            }
                        }
                    }
                });
                self.pass(node, by_input);
            }
            Operation::Attend(node, bias, sequences) => {
                let by_bias = params.0[bias.0].whole_mut();
                let bias = self.weights.floats(bias);
                let by_input = through_attention(&slope, &self.values[node], bias, &sequences, by_bias);
                self.pass(node, by_input);
            }
            Operation::ScorePairs([left, right], bias, sequences) => {
                let mut by_left = zeros_like(left);
                let mut by_right = zeros_like(right);
                for rows in sequences.iter() {
                    let table = self.weights.floats(bias);
                    let pairs = sequence_pairs(&self.values[left], &self.values[right], table, rows.clone());
                    let slope = slope.block(rows.clone(), 0..rows.len());
                    pairs.add_left_gradient(slope, by_left.corner_mut(rows.start, 0));
                    pairs.add_right_gradient(slope, by_right.corner_mut(rows.start, 0));
                    pairs.add_bias_gradient(slope, params.0[bias.0].row_mut(0));
                }
                self.pass(left, by_left);
                self.pass(right, by_right);
            }
            Operation::Gather(node, rows) => {
                let mut by_input = zeros_like(node);
                for (part, source) in slope.data().chunks_exact(by_input.cols()).zip(rows) {
                    simd::add_to(by_input.row_mut(source), part);
                }
                self.pass(node, by_input);
            }
            Operation::Gelu(node) => {
                let mut rates = std::mem::take(&mut self.values[node]);
                gelu::Derivative.map_mut(rates.data_mut());
                vectorized!({
                    slope.data_mut().iter_mut().zip(rates.data()).for_each(|(slope, rate)| *slope *= rate)
                });
                self.pass(node, slope);
            }
            Operation::Add(left, right) => {
                self.pass(right, Matrix::from_slice(slope.rows(), slope.cols(), slope.data()));
                self.pass(left, slope);
            }
            Operation::Dropout(node, seed) => {
                self.dropout.apply(&mut slope, seed);
                self.pass(node, slope);
            }
        }
    }

    fn add_to_layer(&self, layer: Linear, input: &Matrix, slope: &Matrix, params: &mut Gradients) {
        let by_bias = params.0[layer.bias.0].row_mut(0);
        vectorized!({
            (0..slope.rows()).for_each(
                #[inline(always)]
                |row| simd::add_to(by_bias, slope.row(row)),
            )
        });
        let by_weight = params.0[layer.weight.0].whole_mut();
        match self.weights.0[layer.weight.0].transposed {
            Some(_) => Packed::add_outer_products(by_weight, input, slope),
            None => dense_product(by_weight, input.view().transposed(), slope.view(), true),
        }
    }

    fn through_layer(&self, layer: Linear, slope: &Matrix) -> Matrix {
        let weight = &self.weights.0[layer.weight.0];
        let mut by_input = Matrix::scratch(slope.rows(), weight.floats.rows());
        match &weight.transposed {
            Some(transposed) => transposed.multiply::<true>(slope, &mut by_input, Finish::PLAIN),
            None => dense_product(&mut by_input, slope.view(), weight.floats.view().transposed(), false),
        }
        by_input
    }

    fn pass(&mut self, node: usize, slope: Matrix) {
        match &mut self.gradients[node] {
            Some(total) => vectorized!({ simd::add_to(total.data_mut(), slope.data()) }),
            none => *none = Some(slope),
        }
    }
}

fn through_activation(slope: &mut Matrix, output: &Matrix, activation: Activation) {
    vectorized!({
        if activation == Activation::Relu {
            for (slope, &output) in slope.data_mut().iter_mut().zip(output.data()) {
                *slope = if output > 0.0 { *slope } else { 0.0 };
            }
        }
    });
}

fn through_norm(slope: &mut Matrix, input: &Matrix, gain: &[f32], layer: Norm, params: &mut Gradients) {
    let mut standard = vec![0.0; input.cols()];
    let moments = kernels::moments(input, layer.epsilon);
    let ones = vec![1.0; input.cols()];
    vectorized!({
        for (row, (mean, scale)) in moments.into_iter().enumerate() {
            let slope = slope.row_mut(row);
            for (standard, value) in standard.iter_mut().zip(input.row(row)) {
                *standard = (value - mean) * scale;
            }
            simd::add_to(params.0[layer.bias.0].row_mut(0), slope);
            simd::add_products(params.0[layer.gain.0].row_mut(0), slope, &standard);
            for (slope, gain) in slope.iter_mut().zip(gain) {
                *slope *= gain;
            }
            let count = standard.len() as f32;
            let shift = simd::dot(slope, &ones) / count;
            let stretch = simd::dot(slope, &standard) / count;
            for (slope, standard) in slope.iter_mut().zip(&standard) {
                *slope = (*slope - shift - standard * stretch) * scale;
            }
        }
    });
}

fn through_attention(
    slope: &Matrix,
    input: &Matrix,
    bias: &Matrix,
    sequences: &Sequences,
    by_bias: &mut Matrix,
) -> Matrix {
    let mut by_input = Matrix::zeros(input.rows(), input.cols());
    for_each_tile(input, bias, sequences, |tile| {
        let [query, key, value] = tile.columns;
        let keys = tile.keys.len();
        let queries = tile.queries.len();
        // Working the weights out again is cheaper than keeping them.
        let weights = tile.pairs.softmax_columns();
        let slope = slope.block(tile.queries.clone(), query..query + tile.values.cols);
        let out = by_input.corner_mut(tile.keys.start, value);
        let a = weights.block(0..keys, 0..queries);
        SmallProduct { out, a, b: slope, scale: 1.0, accumulate: true }.dispatch();

        let mut by_score = Matrix::scratch(keys, weights.cols());
        let slope = padded_transpose(slope);
        let out = by_score.corner_mut(0, 0);
        let b = slope.block(0..slope.rows(), 0..slope.cols());
        SmallProduct { out, a: tile.values, b, scale: 1.0, accumulate: false }.dispatch();
        let mut expected = Matrix::zeros(1, weights.cols());
        vectorized!({
            for row in 0..keys {
                simd::add_products(expected.data_mut(), by_score.row(row), weights.row(row));
            }
            for row in 0..keys {
                for ((slope, weight), mean) in
                    by_score.row_mut(row).iter_mut().zip(weights.row(row)).zip(expected.data())
                {
                    *slope = weight * (*slope - mean);
                }
            }
        });
        let by_score = by_score.block(0..keys, 0..queries);
        tile.pairs.add_left_gradient(by_score, by_input.corner_mut(tile.keys.start, key));
        tile.pairs.add_right_gradient(by_score, by_input.corner_mut(tile.queries.start, query));
        tile.pairs.add_bias_gradient(by_score, by_bias.row_mut(tile.head));
    });
    by_input
}

impl Pairs<'_> {
    fn add_left_gradient(&self, slope: Block, out: (&mut [f32], usize)) {
        SmallProduct { out, a: slope, b: self.right, scale: self.scale(), accumulate: true }.dispatch();
    }

    fn add_right_gradient(&self, slope: Block, out: (&mut [f32], usize)) {
        SmallProduct { out, a: slope.transposed(), b: self.left, scale: self.scale(), accumulate: true }
            .dispatch();
    }

    fn add_bias_gradient(&self, slope: Block, by_bias: &mut [f32]) {
        // Summing the diagonals first keeps the inner loop contiguous.
        let mut diagonals = vec![0.0; slope.rows + slope.cols];
        for row in 0..slope.rows {
            simd::add_to(
                &mut diagonals[slope.rows - row..],
                &slope.data[row * slope.row_stride..][..slope.cols],
            );
        }
        for (col, total) in diagonals.into_iter().enumerate() {
            by_bias[self.bias_index(slope.rows, col)] += total;
        }
    }
}
