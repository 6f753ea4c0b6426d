//! Starting values, and AdamW. Only the rows that have a gradient are updated.

use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::config::Schedule;
use super::fit::Random;
use crate::nn::{
    Gradient, Gradients, Init, Layout, Matrix, Precision, Role, Spec, TensorError, Tensors, Weights,
};
use crate::simd::vectorized;

const MOMENTUM: f32 = 0.9;
const SMOOTHING: f32 = 0.98;
/// The longest that the gradient for a word may be.
const CLIP: f32 = 2.0;
/// The share of training over which the rate rises. It then falls straight to zero.
const WARM_UP: f32 = 0.05;
const STEPS: &str = "optimizer.steps";

pub struct Optimizer {
    pub weights: Weights,
    /// The running means of each parameter's gradient and of its square.
    moments: Vec<[Matrix; 2]>,
    steps: i32,
}

fn initial(spec: &Spec, pretrained: &Tensors, random: &mut Random) -> Result<Matrix, TensorError> {
    let [rows, cols] = spec.shape;
    if spec.init == Init::Frozen {
        return Ok(Matrix::from_slice(rows, cols, &pretrained.floats(&spec.name, &spec.shape)?));
    }
    let value = |index: usize| {
        let (row, col, noise) = (index / cols, index % cols, random.sample::<f32, _>(StandardNormal));
        match spec.init {
            Init::Constant(value) => value,
            Init::Normal { deviation } => deviation * noise,
            Init::Kernel => 0.25 * noise + f32::from(row == rows / 2) * 0.7,
            Init::Slopes => {
                let (centre, slope) = [(1.0, 1.0), (-1.0, 1.0), (0.0, 0.3), (0.0, 0.08)][row % 4];
                -slope * (col as f32 - (cols / 2) as f32 - centre).abs()
            }
            Init::Frozen => unreachable!("returned above"),
        }
    };
    Ok(Matrix::from_slice(rows, cols, &(0..rows * cols).map(value).collect::<Vec<_>>()))
}

fn moment_names(spec: &Spec) -> [String; 2] {
    ["mean", "square"].map(|moment| format!("optimizer.{}.{moment}", spec.name))
}

impl Optimizer {
    pub fn new(layout: &Layout, pretrained: &Tensors, random: &mut Random) -> Result<Self, TensorError> {
        let params: Vec<_> =
            layout.specs.iter().map(|spec| initial(spec, pretrained, random)).collect::<Result<_, _>>()?;
        let zeros = |gradient: Gradient| [gradient.values.clone(), gradient.values];
        let moments = Gradients::new(layout).0.into_iter().map(zeros).collect();
        Ok(Self { weights: Weights::from_floats(params), moments, steps: 0 })
    }

    pub fn store(&self, layout: &Layout, tensors: &mut Tensors) {
        self.weights.store(layout, Precision::F32, tensors);
        tensors.insert_json(STEPS, &self.steps);
        for (name, moment) in layout.specs.iter().flat_map(moment_names).zip(self.moments.as_flattened()) {
            tensors.insert_list(&name, moment.data());
        }
    }

    pub fn restore(&mut self, layout: &Layout, tensors: &Tensors) -> Result<(), TensorError> {
        (self.weights, self.steps) = (Weights::load(layout, tensors)?, tensors.json(STEPS)?);
        for (name, moment) in layout.specs.iter().flat_map(moment_names).zip(self.moments.as_flattened_mut())
        {
            let values = tensors.floats(&name, &[moment.data().len()])?;
            moment.data_mut().copy_from_slice(&values);
        }
        Ok(())
    }

    /// Applies and clears the sum of the `shares`. `progress` runs from 0 to 1 over the whole of training.
    pub fn step(&mut self, layout: &Layout, shares: &mut [Gradients], schedule: &Schedule, progress: f32) {
        let Some((Gradients(total), others)) = shares.split_first_mut() else { return };
        for other in others {
            total.par_iter_mut().zip(&mut other.0).for_each(|(total, other)| total.absorb(other));
        }
        let squares: Vec<f32> = total.par_iter().map(|gradient| gradient.squared_norm()).collect();
        let scale = (CLIP / squares.iter().sum::<f32>().sqrt()).min(1.0 / schedule.batch_words as f32);
        self.steps += 1;
        let pace = (progress / WARM_UP).min((1.0 - progress) / (1.0 - WARM_UP));
        let unbias = (1.0 - SMOOTHING.powi(self.steps)).sqrt() / (1.0 - MOMENTUM.powi(self.steps));

        let params: Vec<_> =
            self.weights.floats_mut().zip(&mut self.moments).zip(total).zip(&layout.specs).collect();
        params.into_par_iter().for_each(|(((values, [means, squares]), gradient), spec)| {
            let rate = pace
                * if spec.role == Role::Table { schedule.embedding_rate } else { schedule.learning_rate };
            let shrink = if spec.role == Role::Small { 1.0 } else { 1.0 - rate * schedule.weight_decay };
            vectorized!({
                for &row in &gradient.rows {
                    let state = means.row_mut(row).iter_mut().zip(squares.row_mut(row));
                    for ((value, (mean, square)), slope) in
                        values.row_mut(row).iter_mut().zip(state).zip(gradient.values.row(row))
                    {
                        // The small constants keep idle moments clear of denormal numbers.
                        *mean = MOMENTUM * *mean + (1.0 - MOMENTUM) * slope * scale + 1e-25;
                        *square = SMOOTHING * *square + (1.0 - SMOOTHING) * (slope * scale).powi(2) + 1e-25;
                        *value = *value * shrink - rate * unbias * *mean / (square.sqrt() + 1e-8);
                    }
                }
            });
            gradient.clear();
        });
    }
}
