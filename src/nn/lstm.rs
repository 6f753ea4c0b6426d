//! One direction of an LSTM, and the largest value that each of its units takes over a sequence.

use rten_simd::SimdUnaryOp;
use rten_vecmath::{Sigmoid, Tanh};

use super::{Activation, Backend, Linear, Matrix, Sequences, Weights};
use crate::simd::{self, vectorized};

/// All that a run works out, with a row for each position.
#[cfg_attr(not(feature = "train"), expect(dead_code, reason = "only the backward pass reads it"))]
pub(super) struct Activations {
    /// For each time, the rows that are then read, each with the row before it.
    pub steps: Vec<Vec<(usize, Option<usize>)>>,
    /// The input, forget and output gates, and the candidate.
    pub gates: Matrix,
    pub cells: Matrix,
    /// The hyperbolic tangent of each cell.
    pub tanh_cells: Matrix,
    /// The state that each position was given.
    pub previous_states: Matrix,
    /// For each value of the output, the row that it came from.
    pub argmax: Vec<usize>,
}

/// `input` is each position's share of the gates, and `layer` gives the state's.
pub(super) fn run(
    mut weights: &Weights,
    input: &Matrix,
    layer: Linear,
    sequences: &Sequences,
    reversed: bool,
) -> (Matrix, Activations) {
    let width = input.cols() / 4;
    let mut steps = Vec::<Vec<_>>::new();
    for rows in sequences.iter() {
        steps.resize(steps.len().max(rows.len()), Vec::new());
        let row = |time: usize| if reversed { rows.end - 1 - time } else { rows.start + time };
        (0..rows.len()).for_each(|time| steps[time].push((row(time), time.checked_sub(1).map(row))));
    }
    let [mut cells, mut tanh_cells, mut previous_states, mut states] =
        [(); 4].map(|()| Matrix::zeros(input.rows(), width));
    let mut gates = input.clone();
    for step in &steps {
        for (row, earlier) in step.iter().filter_map(|&(row, earlier)| Some((row, earlier?))) {
            previous_states.row_mut(row).copy_from_slice(states.row(earlier));
            cells.data_mut().copy_within(earlier * width..(earlier + 1) * width, row * width);
        }
        let given =
            weights.gather(&previous_states, &step.iter().map(|&(row, _)| row).collect::<Vec<_>>(), 1);
        let shares = weights.linear(&given, layer, Activation::Identity);
        for (index, &(row, _)) in step.iter().enumerate() {
            simd::add_to(gates.row_mut(row), shares.row(index));
            let (open, candidate) = gates.row_mut(row).split_at_mut(3 * width);
            Sigmoid {}.map_mut(open);
            Tanh {}.map_mut(candidate);
            vectorized!({
                cells.row_mut(row).iter_mut().zip(&open[width..]).for_each(|(cell, forget)| *cell *= forget);
                simd::add_products(cells.row_mut(row), open, candidate);
            });
            tanh_cells.row_mut(row).copy_from_slice(cells.row(row));
            Tanh {}.map_mut(tanh_cells.row_mut(row));
            simd::add_products(states.row_mut(row), &open[2 * width..], tanh_cells.row(row));
        }
    }
    let mut argmax = Vec::new();
    let mut largest = Vec::new();
    for (rows, unit) in sequences.iter().flat_map(|rows| (0..width).map(move |unit| (rows.clone(), unit))) {
        let value = |row: usize| states.data()[row * width + unit];
        let best = rows.max_by(|&a, &b| value(a).total_cmp(&value(b))).expect("no sequence is empty");
        argmax.push(best);
        largest.push(value(best));
    }
    (
        Matrix::from_slice(largest.len() / width, width, &largest),
        Activations { steps, gates, cells, tanh_cells, previous_states, argmax },
    )
}

#[cfg(feature = "train")]
impl Activations {
    /// The gradient by every position's gates. `to_state` takes such rows back to the states that made them.
    pub fn backward(&self, grad: &Matrix, to_state: impl Fn(&Matrix) -> Matrix) -> Matrix {
        let rows = self.cells.rows();
        let width = self.cells.cols();
        let [mut grad_state, mut grad_cell] = [(); 2].map(|()| Matrix::zeros(rows, width));
        let mut grad_gates = Matrix::zeros(rows, 4 * width);
        for (index, (&row, &grad)) in self.argmax.iter().zip(grad.data()).enumerate() {
            grad_state.row_mut(row)[index % width] = grad;
        }
        let zeros = vec![0.0; width];
        for step in self.steps.iter().rev() {
            for &(row, earlier) in step {
                let gates = self.gates.row(row);
                let old = earlier.map_or(&zeros[..], |row| self.cells.row(row));
                let out = grad_gates.row_mut(row);
                let tanh_cells = self.tanh_cells.row(row);
                let grad_state = grad_state.row(row);
                let grad_own = grad_cell.row_mut(row);
                for unit in 0..width {
                    let [input, forget, output, candidate] =
                        [0, 1, 2, 3].map(|gate| gates[gate * width + unit]);
                    let cell = grad_own[unit] + grad_state[unit] * output * (1.0 - tanh_cells[unit].powi(2));
                    out[unit] = cell * candidate * input * (1.0 - input);
                    out[width + unit] = cell * old[unit] * forget * (1.0 - forget);
                    out[2 * width + unit] = grad_state[unit] * tanh_cells[unit] * output * (1.0 - output);
                    out[3 * width + unit] = cell * input * (1.0 - candidate.powi(2));
                    grad_own[unit] = cell * forget;
                }
                earlier.into_iter().for_each(|earlier| {
                    grad_cell.data_mut().copy_within(row * width..(row + 1) * width, earlier * width)
                });
            }
            let back = to_state(&super::kernels::gather(
                &grad_gates,
                &step.iter().map(|&(row, _)| row).collect::<Vec<_>>(),
                1,
            ));
            for (index, earlier) in
                step.iter().enumerate().filter_map(|(index, &(_, earlier))| Some((index, earlier?)))
            {
                simd::add_to(grad_state.row_mut(earlier), back.row(index));
            }
        }
        grad_gates
    }
}
