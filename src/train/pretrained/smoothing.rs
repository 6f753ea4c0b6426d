//! Readies a pretrained transformer for eight bits. A few of its channels are far larger than the rest, and
//! would take all of a row's range. SmoothQuant (Xiao and others, 2023), with a migration strength of 0.5,
//! moves their scale into the next weights, and their mean moves into the next bias. That changes nothing in f32.

use super::import::Imported;
use crate::nn::{Linear, Matrix, Norm, Weights, Windows};
use crate::simd;

/// Each channel's mean and standard deviation.
pub struct ChannelStatistics(Vec<(f32, f32)>);

impl ChannelStatistics {
    fn of(rows: &Matrix) -> Self {
        let channel = |col: usize| {
            let values = (0..rows.rows()).map(|row| rows.row(row)[col]);
            let mean = values.clone().sum::<f32>() / rows.rows() as f32;
            (mean, (values.map(|value| (value - mean).powi(2)).sum::<f32>() / rows.rows() as f32).sqrt())
        };
        let mut channels: Vec<_> = (0..rows.cols()).map(channel).collect();
        // A channel that was still in the sample may not be on other text.
        let least = 0.3 * geometric_mean(channels.iter().map(|channel| channel.1));
        channels.iter_mut().for_each(|channel| channel.1 = channel.1.max(least));
        Self(channels)
    }

    /// Makes `norm` give `(value - mean) / divisor` in each channel.
    fn shrink(&self, weights: &mut Weights, norm: Norm, divisors: &[f32]) {
        for (col, ((mean, _), divisor)) in self.0.iter().zip(divisors).enumerate() {
            weights.floats_mut(norm.gain).data_mut()[col] /= divisor;
            let bias = &mut weights.floats_mut(norm.bias).data_mut()[col];
            *bias = (*bias - mean) / divisor;
        }
    }

    /// Shares each channel's size evenly between `norm`, which this describes, and the layer that reads it.
    pub fn balance(&self, weights: &mut Weights, norm: Norm, reader: Linear) {
        let weight = weights.floats_mut(reader.weight);
        let size = |row: usize| simd::dot(weight.row(row), weight.row(row)).sqrt().max(1e-6);
        let mut divisors: Vec<f32> =
            self.0.iter().enumerate().map(|(row, (_, deviation))| (deviation / size(row)).sqrt()).collect();
        let typical = geometric_mean(divisors.iter().copied());
        let mut shift = vec![0.0; weight.cols()];
        for (row, ((mean, _), divisor)) in self.0.iter().zip(&mut divisors).enumerate() {
            *divisor /= typical;
            for (value, shift) in weight.row_mut(row).iter_mut().zip(&mut shift) {
                (*shift, *value) = (*shift + mean * *value, *value * *divisor);
            }
        }
        simd::add_to(weights.floats_mut(reader.bias).data_mut(), &shift);
        self.shrink(weights, norm, &divisors);
    }
}

fn geometric_mean(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len() as f32;
    (values.map(|value| value.max(1e-6).ln()).sum::<f32>() / count).exp()
}

impl Imported {
    /// Measures the channels on these sequences of pieces, and returns the statistics of the output.
    pub fn smooth(&mut self, sample: Vec<Vec<u32>>) -> ChannelStatistics {
        let mut windows = Windows::default();
        let mut statistics = Vec::new();
        sample
            .into_iter()
            .for_each(|pieces| windows.push(pieces.into_iter().take(self.transformer.shape.window)));
        let output = self
            .transformer
            .encode(&mut &self.weights, &windows, |rows| statistics.push(ChannelStatistics::of(rows)));
        for (sublayer, statistics) in self.transformer.sublayers.iter().zip(statistics) {
            statistics.balance(&mut self.weights, sublayer.norm, sublayer.input);
        }
        ChannelStatistics::of(&output)
    }

    /// For an output that only new layers will read.
    pub fn standardise_output(&mut self, statistics: &ChannelStatistics) {
        let deviations: Vec<f32> = statistics.0.iter().map(|channel| channel.1).collect();
        statistics.shrink(&mut self.weights, self.transformer.norm, &deviations);
    }
}
