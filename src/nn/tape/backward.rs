//! The derivative of each operation. In names here, `grad` is the loss's gradient by an output.

use rten_simd::{SimdOp, SimdUnaryOp};

use super::{Gradients, Operation, Tape};
use crate::nn::attention::{Pairs, for_each_tile, padded_transpose, sequence_pairs};
use crate::nn::int8::{Epilogue, Packed};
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
            if let Some(grad) = self.gradients.pop().flatten().filter(|_| learns[self.values.len()]) {
                self.backward_op(operation, &output, grad, params);
            }
        }
    }

    fn backward_op(
        &mut self,
        operation: Operation,
        output: &Matrix,
        mut grad: Matrix,
        params: &mut Gradients,
    ) {
        let zeros_like = |node: usize| Matrix::zeros(self.values[node].rows(), self.values[node].cols());
        match operation {
            Operation::Embed(table, bags) => vectorized!({
                for (row, bag) in bags.iter().enumerate() {
                    for &entry in bag {
                        simd::add_to(params.0[table.0].row_mut(entry as usize), grad.row(row));
                    }
                }
            }),
            Operation::Linear(node, layer, activation) => {
                activation_backward(&mut grad, output, activation);
                self.add_layer_gradient(layer, &self.values[node], &grad, params);
                self.pass(node, self.layer_backward(layer, &grad));
            }
            Operation::Summarise(node, layer, run) => {
                let grad_gates = run.backward(&grad, |grad_gates| self.layer_backward(layer, grad_gates));
                self.add_layer_gradient(layer, &run.previous_states, &grad_gates, params);
                self.pass(node, grad_gates);
            }
            Operation::Gaussian(node, noise) => {
                let mut by_input = zeros_like(node);
                let width = grad.cols();
                for (index, (grad, noise)) in grad.data().iter().zip(noise).enumerate() {
                    let row = index / width;
                    let log_variance = width + index % width;
                    by_input.row_mut(row)[index % width] = *grad;
                    by_input.row_mut(row)[log_variance] =
                        grad * noise * (self.values[node].row(row)[log_variance] / 2.0).exp() / 2.0;
                }
                self.pass(node, by_input);
            }
            Operation::Norm(node, layer) => {
                norm_backward(
                    &mut grad,
                    &self.values[node],
                    self.weights.floats(layer.gain).data(),
                    layer,
                    params,
                );
                self.pass(node, grad);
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
                                simd::add_products(by_input.row_mut(source), grad.row(row), kernel.row(tap));
                                simd::add_products(by_kernel.row_mut(tap), grad.row(row), input.row(source));
                            }
                        }
                    }
                });
                self.pass(node, by_input);
            }
            Operation::Attend(node, bias, sequences) => {
                let grad_bias = params.0[bias.0].whole_mut();
                let bias = self.weights.floats(bias);
                let by_input = attention_backward(&grad, &self.values[node], bias, &sequences, grad_bias);
                self.pass(node, by_input);
            }
            Operation::ScorePairs([left, right], bias, sequences) => {
                let mut by_left = zeros_like(left);
                let mut by_right = zeros_like(right);
                for rows in sequences.iter() {
                    let table = self.weights.floats(bias);
                    let pairs = sequence_pairs(&self.values[left], &self.values[right], table, rows.clone());
                    let grad = grad.block(rows.clone(), 0..rows.len());
                    pairs.add_left_gradient(grad, by_left.corner_mut(rows.start, 0));
                    pairs.add_right_gradient(grad, by_right.corner_mut(rows.start, 0));
                    pairs.add_bias_gradient(grad, params.0[bias.0].row_mut(0));
                }
                self.pass(left, by_left);
                self.pass(right, by_right);
            }
            Operation::Gather(node, rows) => {
                let mut by_input = zeros_like(node);
                for (part, source) in grad.data().chunks_exact(by_input.cols()).zip(rows) {
                    simd::add_to(by_input.row_mut(source), part);
                }
                self.pass(node, by_input);
            }
            Operation::Gelu(node) => {
                let mut rates = std::mem::take(&mut self.values[node]);
                gelu::Derivative.map_mut(rates.data_mut());
                vectorized!({
                    grad.data_mut().iter_mut().zip(rates.data()).for_each(|(grad, rate)| *grad *= rate)
                });
                self.pass(node, grad);
            }
            Operation::Add(left, right) => {
                self.pass(right, Matrix::from_slice(grad.rows(), grad.cols(), grad.data()));
                self.pass(left, grad);
            }
            Operation::Dropout(node, seed) => {
                self.dropout.apply(&mut grad, seed);
                self.pass(node, grad);
            }
        }
    }

    fn add_layer_gradient(&self, layer: Linear, input: &Matrix, grad: &Matrix, params: &mut Gradients) {
        let grad_bias = params.0[layer.bias.0].row_mut(0);
        vectorized!({
            (0..grad.rows()).for_each(
                #[inline(always)]
                |row| simd::add_to(grad_bias, grad.row(row)),
            )
        });
        let by_weight = params.0[layer.weight.0].whole_mut();
        match self.weights.0[layer.weight.0].transposed {
            Some(_) => Packed::add_outer_products(by_weight, input, grad),
            None => dense_product(by_weight, input.view().transposed(), grad.view(), true),
        }
    }

    fn layer_backward(&self, layer: Linear, grad: &Matrix) -> Matrix {
        let weight = &self.weights.0[layer.weight.0];
        let mut by_input = Matrix::scratch(grad.rows(), weight.floats.rows());
        match &weight.transposed {
            Some(transposed) => transposed.multiply::<true>(grad, &mut by_input, Epilogue::PLAIN),
            None => dense_product(&mut by_input, grad.view(), weight.floats.view().transposed(), false),
        }
        by_input
    }

    fn pass(&mut self, node: usize, grad: Matrix) {
        match &mut self.gradients[node] {
            Some(total) => vectorized!({ simd::add_to(total.data_mut(), grad.data()) }),
            none => *none = Some(grad),
        }
    }
}

fn activation_backward(grad: &mut Matrix, output: &Matrix, activation: Activation) {
    vectorized!({
        if activation == Activation::Relu {
            for (grad, &output) in grad.data_mut().iter_mut().zip(output.data()) {
                *grad = if output > 0.0 { *grad } else { 0.0 };
            }
        }
    });
}

fn norm_backward(grad: &mut Matrix, input: &Matrix, gain: &[f32], layer: Norm, params: &mut Gradients) {
    let mut standard = vec![0.0; input.cols()];
    let moments = kernels::moments(input, layer.epsilon);
    let ones = vec![1.0; input.cols()];
    vectorized!({
        for (row, (mean, scale)) in moments.into_iter().enumerate() {
            let grad = grad.row_mut(row);
            for (standard, value) in standard.iter_mut().zip(input.row(row)) {
                *standard = (value - mean) * scale;
            }
            simd::add_to(params.0[layer.bias.0].row_mut(0), grad);
            simd::add_products(params.0[layer.gain.0].row_mut(0), grad, &standard);
            for (grad, gain) in grad.iter_mut().zip(gain) {
                *grad *= gain;
            }
            let count = standard.len() as f32;
            let shift = simd::dot(grad, &ones) / count;
            let stretch = simd::dot(grad, &standard) / count;
            for (grad, standard) in grad.iter_mut().zip(&standard) {
                *grad = (*grad - shift - standard * stretch) * scale;
            }
        }
    });
}

fn attention_backward(
    grad: &Matrix,
    input: &Matrix,
    bias: &Matrix,
    sequences: &Sequences,
    grad_bias: &mut Matrix,
) -> Matrix {
    let mut by_input = Matrix::zeros(input.rows(), input.cols());
    for_each_tile(input, bias, sequences, |tile| {
        let [query, key, value] = tile.columns;
        let keys = tile.keys.len();
        let queries = tile.queries.len();
        // Working the weights out again is cheaper than keeping them.
        let weights = tile.pairs.softmax_columns();
        let grad = grad.block(tile.queries.clone(), query..query + tile.values.cols);
        let out = by_input.corner_mut(tile.keys.start, value);
        let a = weights.block(0..keys, 0..queries);
        SmallProduct { out, a, b: grad, scale: 1.0, accumulate: true }.dispatch();

        let mut by_score = Matrix::scratch(keys, weights.cols());
        let grad = padded_transpose(grad);
        let out = by_score.corner_mut(0, 0);
        let b = grad.block(0..grad.rows(), 0..grad.cols());
        SmallProduct { out, a: tile.values, b, scale: 1.0, accumulate: false }.dispatch();
        let mut expected = Matrix::zeros(1, weights.cols());
        vectorized!({
            for row in 0..keys {
                simd::add_products(expected.data_mut(), by_score.row(row), weights.row(row));
            }
            for row in 0..keys {
                for ((grad, weight), mean) in
                    by_score.row_mut(row).iter_mut().zip(weights.row(row)).zip(expected.data())
                {
                    *grad = weight * (*grad - mean);
                }
            }
        });
        let by_score = by_score.block(0..keys, 0..queries);
        tile.pairs.add_left_gradient(by_score, by_input.corner_mut(tile.keys.start, key));
        tile.pairs.add_right_gradient(by_score, by_input.corner_mut(tile.queries.start, query));
        tile.pairs.add_bias_gradient(by_score, grad_bias.row_mut(tile.head));
    });
    by_input
}

impl Pairs<'_> {
    fn add_left_gradient(&self, grad: Block, out: (&mut [f32], usize)) {
        SmallProduct { out, a: grad, b: self.right, scale: self.scale(), accumulate: true }.dispatch();
    }

    fn add_right_gradient(&self, grad: Block, out: (&mut [f32], usize)) {
        SmallProduct { out, a: grad.transposed(), b: self.left, scale: self.scale(), accumulate: true }
            .dispatch();
    }

    fn add_bias_gradient(&self, grad: Block, grad_bias: &mut [f32]) {
        // Summing the diagonals first keeps the inner loop contiguous.
        let mut diagonals = vec![0.0; grad.rows + grad.cols];
        for row in 0..grad.rows {
            simd::add_to(&mut diagonals[grad.rows - row..], &grad.data[row * grad.row_stride..][..grad.cols]);
        }
        for (col, total) in diagonals.into_iter().enumerate() {
            grad_bias[self.bias_index(grad.rows, col)] += total;
        }
    }
}
