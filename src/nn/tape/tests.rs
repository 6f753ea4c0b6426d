//! Holds the gradient to finite differences, and the int8 path to the f32 one.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::nn::{
    Biaffine, Classifier, Encoder, EncoderInput, EncoderShape, Init, Layout, PieceEncoding, Precision, Role,
    Tensors, TransformerShape,
};
use crate::simd::dot;

/// Uses every operation, on sequences shorter than a vector and longer than a tile of queries.
struct Network {
    layout: Layout,
    encoder: Encoder,
    pairs: Biaffine,
    labels: Classifier,
    lstm: Linear,
    input: EncoderInput,
}

impl Network {
    fn both() -> [Self; 2] {
        let shape = TransformerShape {
            pieces: 5,
            width: 32,
            layers: 1,
            hidden: 24,
            heads: 2,
            window: 40,
            absolute_positions: true,
            causal: false,
            post_norm: true,
            gelu: Some(Gelu::Exact),
            epsilon: 1e-12,
        };
        [PieceEncoding::Table([5, 8]), PieceEncoding::Transformer(shape, [0, 1])].map(Self::new)
    }

    fn new(encoding: PieceEncoding) -> Self {
        let mut layout = Layout::default();
        let shape = EncoderShape { width: 32, blocks: 2, hidden: 24, kernel: 3, heads: 2, local_blocks: 0 };
        let encoder = Encoder::new(&mut layout, "encoder", shape, 7, Some(encoding));
        let pairs = Biaffine::new(&mut layout, "pairs", 32, 16);
        let labels = Classifier::new(&mut layout, "labels", 32, 16, 3);
        let lstm = layout.linear("lstm", [8, 32], 1.0);
        let mut input =
            EncoderInput { sequences: [1, 4, 67].into_iter().collect(), ..EncoderInput::default() };
        for position in 0..72 {
            input.features.push([position % 7, position * position % 7]);
            if let PieceEncoding::Table(_) = encoding {
                input.pieces.push([position % 5]);
            }
            input.pieces.push((0..position % 3).map(|piece| (position + piece) % 4));
        }
        Self { layout, encoder, pairs, labels, lstm, input }
    }

    fn weights(&self, seed: u64) -> Weights {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Weights::from_floats(self.layout.specs.iter().map(|spec| {
            let [rows, cols] = spec.shape;
            let centre = if spec.init == Init::Constant(1.0) { 1.0 } else { 0.0 };
            let values: Vec<f32> =
                (0..rows * cols).map(|_| centre + random.random_range(-0.3..0.3)).collect();
            Matrix::from_slice(rows, cols, &values)
        }))
    }

    fn run<B: Backend>(&self, nn: &mut B) -> [B::Rows; 3] {
        let rows = self.encoder.encode(nn, &self.input);
        [
            self.pairs.score(nn, &rows, &self.input.sequences),
            self.labels.score(nn, &rows, &[[0, 3], [9, 3], [70, 70]]),
            nn.summarise(&rows, self.lstm, &[2, 3, 5].into_iter().collect(), true),
        ]
    }

    /// The cells of each output that mean something.
    fn cells(&self) -> [Vec<(usize, usize)>; 3] {
        let square = |rows: std::ops::Range<usize>| {
            (0..rows.len().pow(2)).map(move |cell| (rows.start + cell / rows.len(), cell % rows.len()))
        };
        [
            self.input.sequences.iter().flat_map(square).collect(),
            square(0..3).collect(),
            square(0..3).collect(),
        ]
    }

    /// Half the mean square of each output.
    fn loss(&self, weights: &Weights, gradients: &mut Gradients) -> f64 {
        let dropout = Dropout::new(0.2);
        let mut tape = Tape::new(weights, &dropout, 5);
        let mut loss = 0.0;
        let [pairs, labels, summary] = self.run(&mut tape);
        let drawn = tape.gaussian(&summary, (0..12).map(|index| index as f32 - 5.0).collect());
        for (node, cells) in [pairs, labels, drawn].iter().zip(self.cells()) {
            let (values, grad) = tape.scores(node);
            for &(row, col) in &cells {
                loss += f64::from(values.row(row)[col]).powi(2) / 2.0 / cells.len() as f64;
                grad.row_mut(row)[col] = values.row(row)[col] / cells.len() as f32;
            }
        }
        tape.backward(gradients);
        loss
    }
}

#[test]
fn every_parameters_gradient_matches_finite_differences() {
    Network::both().into_iter().for_each(check_gradients);
}

fn check_gradients(network: Network) {
    const RANDOM_DIRECTIONS: usize = 3;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    let mut gradients = Gradients::new(&network.layout);
    let mut unused = Gradients::new(&network.layout);
    network.loss(&network.weights(1), &mut gradients);
    for (index, (spec, gradient)) in network.layout.specs.iter().zip(&gradients.0).enumerate() {
        let gradient = gradient.values.data();
        let length = dot(gradient, gradient).sqrt();
        // The first direction is the gradient's own. The others are random, and find a part of it that is missing.
        for probe in 0..=RANDOM_DIRECTIONS {
            let mut direction: Vec<f32> = gradient
                .iter()
                .map(|&grad| if probe == 0 { grad } else { random.random_range(-1.0..1.0) })
                .collect();
            let norm = dot(&direction, &direction).sqrt();
            direction.iter_mut().for_each(|value| *value /= norm);
            let step = if probe == 0 { 2e-3 } else { 1e-2 };
            let [ahead, behind] = [step, -step].map(|step| {
                let mut weights = network.weights(1);
                let values = weights.0[index].floats.data_mut();
                values.iter_mut().zip(&direction).for_each(|(value, along)| *value += step * along);
                network.loss(&weights, &mut unused)
            });
            let measured = (ahead - behind) as f32 / (2.0 * step);
            let expected = dot(gradient, &direction);
            // A random direction's derivative is smaller by the root of the number of values.
            let tolerance =
                if probe == 0 { 0.02 * length } else { 0.1 * length / (gradient.len() as f32).sqrt() };
            assert!(
                (measured - expected).abs() < tolerance,
                "{}, {probe}: {measured} against {expected}",
                spec.name
            );
        }
    }
}

#[test]
fn a_stored_weight_must_fit_in_seven_bits() {
    let mut layout = Layout::default();
    layout.linear("layer", [1, 2], 1.0);
    let floats =
        Weights::from_floats(layout.specs.iter().map(|spec| Matrix::zeros(spec.shape[0], spec.shape[1])));
    let mut tensors = Tensors::default();
    floats.store(&layout, Precision::Int8, &mut tensors);
    let weight = layout.specs.iter().find(|spec| spec.role == Role::Weight).unwrap();
    for code in i8::MIN..=i8::MAX {
        tensors.insert(&weight.name, &weight.shape, &[0, code]);
        let refusal = Weights::load(&layout, &tensors).err().map(|error| error.to_string());
        assert_eq!(refusal.is_some_and(|cause| cause.contains("seven bits")), !(-64..64).contains(&code));
    }
}

/// The stored weights as floats.
fn rounded(layout: &Layout, tensors: &Tensors) -> Weights {
    Weights::from_floats(layout.specs.iter().map(|spec| {
        let [rows, cols] = spec.shape;
        let scales = tensors.list::<f32>(&format!("{}.scale", spec.name));
        let Ok(scales) = scales else {
            return Matrix::from_slice(rows, cols, &tensors.list(&spec.name).unwrap());
        };
        let scale = |index: usize| scales[if spec.role == Role::Table { index / cols } else { index % cols }];
        let codes = tensors.list::<i8>(&spec.name).unwrap().into_iter().enumerate();
        Matrix::from_slice(
            rows,
            cols,
            &codes.map(|(index, code)| f32::from(code) * scale(index)).collect::<Vec<_>>(),
        )
    }))
}

/// What rounding the weights costs varies sevenfold among random networks, so it is held to its mean. What the
/// products add to it is held in each.
#[test]
fn int8_stays_close_to_the_training_pass() {
    const NETWORKS: u64 = 12;
    let [network, _] = Network::both();
    let dropout = Dropout::new(0.0);
    let mut means = [0.0; 3];
    for seed in 0..NETWORKS {
        let floats = network.weights(seed);
        let mut tensors = Tensors::default();
        floats.store(&network.layout, Precision::Int8, &mut tensors);
        let served = network.run(&mut &Weights::load(&network.layout, &tensors).unwrap());
        let errors = |weights: &Weights| -> [f32; 3] {
            let mut tape = Tape::new(weights, &dropout, 0);
            let nodes = network.run(&mut tape);
            let cells = network.cells();
            std::array::from_fn(|output| {
                let exact = tape.values(&nodes[output]);
                let cells = cells[output].iter();
                let error = cells
                    .clone()
                    .map(|&(row, col)| (exact.row(row)[col] - served[output].row(row)[col]).abs());
                error.sum::<f32>() / cells.map(|&(row, col)| exact.row(row)[col].abs()).sum::<f32>()
            })
        };
        let of_products = errors(&rounded(&network.layout, &tensors));
        assert!(
            of_products.iter().all(|&error| error > 0.0 && error < 0.025),
            "seed {seed}: {of_products:?}"
        );
        means.iter_mut().zip(errors(&floats)).for_each(|(mean, error)| *mean += error / NETWORKS as f32);
    }
    assert!(means.iter().all(|&mean| mean < 0.05), "{means:?}");
}
