//! Starting values, and AdamW. Only the rows that have a gradient are updated.

use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::config::{Adam, Schedule};
use super::run::Random;
use crate::nn::{
    Gradient, Gradients, Init, Layout, Matrix, Origin, Precision, Role, Spec, TensorError, Tensors, Weights,
};
use crate::simd::vectorized;

/// The share of training over which the rate rises. It then falls straight to zero.
const WARM_UP: f32 = 0.05;
const STEPS: &str = "optimizer.steps";

pub struct Optimizer {
    pub weights: Weights,
    schedule: Schedule,
    /// The running means of each parameter's gradient and of its square.
    moments: Vec<[Matrix; 2]>,
    steps: i32,
}

/// Far below any score, and out of training's reach.
const SHUT_OUT: f32 = -1e9;

/// A parameter that `start` has begins with those values.
pub fn initial(spec: &Spec, start: &Tensors, random: &mut Random) -> Result<Matrix, TensorError> {
    let [rows, cols] = spec.shape;
    if start.shape(&spec.name).is_some() {
        return Ok(Matrix::from_slice(rows, cols, &start.floats(&spec.name, &spec.shape)?));
    }
    let value = |index: usize| {
        let (row, col, noise) = (index / cols, index % cols, random.sample::<f32, _>(StandardNormal));
        match spec.init {
            Init::Constant(value) => value,
            Init::Normal { deviation } => deviation * noise,
            Init::Uniform { limit } => random.random_range(-limit..limit),
            Init::Kernel => 0.25 * noise + f32::from(row == rows / 2) * 0.7,
            Init::Attention { causal: true, .. } if col < cols / 2 => SHUT_OUT,
            Init::Attention { sloped: false, .. } => 0.0,
            Init::Attention { causal, .. } => {
                // Around the previous position, the next, and two wider windows.
                let (centre, slope) =
                    [(1.0, 1.0), (if causal { 1.5 } else { -1.0 }, 1.0), (0.0, 0.3), (0.0, 0.08)][row % 4];
                -slope * (col as f32 - (cols / 2) as f32 - centre).abs()
            }
        }
    };
    Ok(Matrix::from_slice(rows, cols, &(0..rows * cols).map(value).collect::<Vec<_>>()))
}

fn state_names(spec: &Spec) -> [String; 3] {
    ["value", "mean", "square"].map(|part| format!("optimizer.{}.{part}", spec.name))
}

impl Optimizer {
    pub fn new(
        layout: &Layout,
        start: &Tensors,
        schedule: Schedule,
        random: &mut Random,
    ) -> Result<Self, TensorError> {
        let params: Vec<_> =
            layout.specs.iter().map(|spec| initial(spec, start, random)).collect::<Result<_, _>>()?;
        let zeros = |gradient: Gradient| [gradient.values.clone(), gradient.values];
        let moments = Gradients::new(layout).0.into_iter().map(zeros).collect();
        let mut optimizer = Self { weights: Weights::from_floats(params), schedule, moments, steps: 0 };
        optimizer.pack(layout);
        Ok(optimizer)
    }

    fn pack(&mut self, layout: &Layout) {
        let packed =
            self.weights.0.iter_mut().zip(&layout.specs).filter(|(_, spec)| self.schedule.packs(spec));
        packed.for_each(|(values, _)| values.pack());
    }

    /// All that training changes, by name.
    fn state(&mut self, layout: &Layout) -> impl Iterator<Item = (String, &mut Matrix)> {
        let params = layout.specs.iter().zip(&mut self.weights.0).zip(&mut self.moments);
        params.filter(|((spec, _), _)| spec.origin != Origin::Frozen).flat_map(
            |((spec, values), [means, squares])| {
                state_names(spec).into_iter().zip([&mut values.floats, means, squares])
            },
        )
    }

    pub fn store(&mut self, layout: &Layout, tensors: &mut Tensors) {
        tensors.insert_json(STEPS, &self.steps);
        self.state(layout).for_each(|(name, values)| tensors.insert_list(&name, values.data()));
    }

    pub fn restore(&mut self, layout: &Layout, tensors: &Tensors) -> Result<(), TensorError> {
        self.steps = tensors.json(STEPS)?;
        for (name, values) in self.state(layout) {
            let stored = tensors.floats(&name, &[values.data().len()])?;
            values.data_mut().copy_from_slice(&stored);
        }
        self.pack(layout);
        Ok(())
    }

    /// Applies and clears the sum of the `shares`. `progress` runs from 0 to 1 over the whole of training.
    pub fn step(&mut self, layout: &Layout, shares: &mut [Gradients], progress: f32) {
        let (Some((Gradients(total), others)), schedule) = (shares.split_first_mut(), self.schedule) else {
            return;
        };
        for other in others {
            total.par_iter_mut().zip(&mut other.0).for_each(|(total, other)| total.absorb(other));
        }
        let squares: Vec<f32> = total.par_iter().map(|gradient| gradient.squared_norm()).collect();
        let Adam { betas: [momentum, smoothing], clip, steady } = schedule.adam;
        let scale = (clip / squares.iter().sum::<f32>().sqrt()).min(1.0 / schedule.batch_words as f32);
        self.steps += 1;
        let pace = if steady { 1.0 } else { (progress / WARM_UP).min((1.0 - progress) / (1.0 - WARM_UP)) };
        let unbias = (1.0 - smoothing.powi(self.steps)).sqrt() / (1.0 - momentum.powi(self.steps));

        let params: Vec<_> =
            self.weights.0.iter_mut().zip(&mut self.moments).zip(total).zip(&layout.specs).collect();
        params.into_par_iter().for_each(|(((values, [means, squares]), gradient), spec)| {
            let changed = !gradient.rows.is_empty();
            let rate = pace * schedule.rate(spec);
            let shrink = if spec.role == Role::Small { 1.0 } else { 1.0 - rate * schedule.weight_decay };
            vectorized!({
                gradient.drain(
                    #[inline(always)]
                    |row, grads| {
                        let state = means.row_mut(row).iter_mut().zip(squares.row_mut(row));
                        for ((value, (mean, square)), grad) in
                            values.floats.row_mut(row).iter_mut().zip(state).zip(grads)
                        {
                            // The small constants keep idle moments clear of denormal numbers.
                            *mean = momentum * *mean + (1.0 - momentum) * grad * scale + 1e-25;
                            *square =
                                smoothing * *square + (1.0 - smoothing) * (grad * scale).powi(2) + 1e-25;
                            *value = *value * shrink - rate * unbias * *mean / (square.sqrt() + 1e-8);
                        }
                    },
                )
            });
            if changed && schedule.packs(spec) {
                values.pack();
            }
        });
    }
}

impl Schedule {
    fn packs(&self, spec: &Spec) -> bool {
        self.products == Precision::Int8 && spec.role == Role::Weight
    }

    fn rate(&self, spec: &Spec) -> f32 {
        match (spec.origin, spec.role) {
            (Origin::Fresh, Role::Table) => self.embedding_rate,
            (Origin::Fresh, _) => self.learning_rate,
            _ => self.pretrained_rate,
        }
    }
}
