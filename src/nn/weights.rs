//! A network's parameters, and the back end that runs on them.

use super::int8::{self, Epilogue, Packed, Table};
use super::{
    Activation, Backend, Bags, Gelu, Layout, Linear, Matrix, Norm, Param, Role, Sequences, Spec, TensorError,
    Tensors, attention, kernels,
};
use crate::simd::{self, vectorized};

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    #[default]
    Int8,
    F32,
}

/// One parameter, in any of the forms that it runs in.
#[derive(Default)]
pub struct Values {
    /// Empty where it was stored in eight bits.
    pub floats: Matrix,
    table: Option<Table>,
    packed: Option<Packed>,
    #[cfg(feature = "train")]
    pub(super) transposed: Option<Packed>,
}

#[cfg(feature = "train")]
impl Values {
    /// Makes the products of a weight, forward and backward, run on an eight-bit copy of its present floats.
    pub fn pack(&mut self) {
        if self.floats.cols() > int8::WIDEST_TRAINED {
            return;
        }
        // Each is freed first, so that the new one gets its memory.
        self.packed = None;
        self.packed = Some(Packed::new(&self.floats));
        self.transposed = None;
        self.transposed = Some(Packed::transposed(&self.floats));
    }
}

pub struct Weights(pub Vec<Values>);

fn scale_name(spec: &Spec) -> String {
    format!("{}.scale", spec.name)
}

impl Weights {
    pub fn from_floats(params: impl IntoIterator<Item = Matrix>) -> Self {
        Self(params.into_iter().map(|floats| Values { floats, ..Values::default() }).collect())
    }

    /// Each weight and table runs in the precision that it is stored in.
    pub fn load(layout: &Layout, tensors: &Tensors) -> Result<Self, TensorError> {
        let load = |spec: &Spec| {
            let [rows, cols] = spec.shape;
            let mut values = Values::default();
            if spec.role == Role::Small || !tensors.holds::<i8>(&spec.name) {
                let floats = tensors.floats(&spec.name, &spec.shape)?;
                values.floats = Matrix::from_slice(rows, cols, &floats);
                return Ok(values);
            }
            let codes = tensors.bytes::<i8>(&spec.name, Some(&spec.shape))?;
            if spec.role == Role::Table {
                values.table =
                    Some(Table { codes, scales: tensors.floats(&scale_name(spec), &[rows])?, width: cols });
            } else {
                if !int8::fit_seven_bits(bytemuck::cast_slice(&codes)) {
                    return Err(TensorError::invalid(&spec.name, "a weight does not fit in seven bits"));
                }
                let scales = tensors.floats(&scale_name(spec), &[cols])?;
                values.packed = Some(Packed::from_codes(bytemuck::cast_slice(&codes), scales));
            }
            Ok(values)
        };
        layout.specs.iter().map(load).collect::<Result<_, _>>().map(Self)
    }

    /// Stores weights that are in f32.
    pub fn store(&self, layout: &Layout, precision: Precision, tensors: &mut Tensors) {
        for (index, spec) in layout.specs.iter().enumerate() {
            let values = self.floats(Param(index));
            if precision == Precision::F32 || spec.role == Role::Small {
                tensors.insert(&spec.name, &spec.shape, values.data());
            } else {
                let (codes, scales) = int8::quantize(values, spec.role == Role::Table);
                tensors.insert(&spec.name, &spec.shape, &codes);
                tensors.insert_list(&scale_name(spec), &scales);
            }
        }
    }

    /// Small parameters, and all parameters in training, are in f32.
    pub fn floats(&self, param: Param) -> &Matrix {
        &self.0[param.0].floats
    }

    pub fn floats_mut(&mut self, param: Param) -> &mut Matrix {
        &mut self.0[param.0].floats
    }
}

impl Backend for &Weights {
    type Rows = Matrix;

    fn embed(&mut self, table: Param, bags: &Bags) -> Matrix {
        match &self.0[table.0].table {
            Some(table) => table.embed(bags),
            None => kernels::embed(self.floats(table), bags),
        }
    }

    fn linear(&mut self, input: &Matrix, layer: Linear, activation: Activation) -> Matrix {
        let bias = self.floats(layer.bias).data();
        let Some(weight) = &self.0[layer.weight.0].packed else {
            return kernels::linear(input, self.floats(layer.weight), bias, activation);
        };
        let mut out = Matrix::scratch(input.rows(), bias.len());
        weight.multiply::<false>(
            input,
            &mut out,
            Epilogue { bias, floor: activation.floor(), accumulate: false },
        );
        out
    }

    fn add_linear(&mut self, mut state: Matrix, input: &Matrix, layer: Linear) -> Matrix {
        let Some(weight) = &self.0[layer.weight.0].packed else {
            let change = self.linear(input, layer, Activation::Identity);
            return self.add(state, change);
        };
        let bias = self.floats(layer.bias).data();
        weight.multiply::<false>(input, &mut state, Epilogue { bias, accumulate: true, ..Epilogue::PLAIN });
        state
    }

    fn norm(&mut self, input: &Matrix, layer: Norm) -> Matrix {
        kernels::norm(input, self.floats(layer.gain).data(), self.floats(layer.bias).data(), layer.epsilon)
    }

    fn gelu(&mut self, mut input: Matrix, kind: Gelu) -> Matrix {
        kind.apply(input.data_mut());
        input
    }

    fn convolve(&mut self, input: &Matrix, kernel: Param, sequences: &Sequences) -> Matrix {
        kernels::convolve(input, self.floats(kernel), sequences)
    }

    fn attend(&mut self, input: &Matrix, bias: Param, sequences: &Sequences) -> Matrix {
        attention::attend(input, self.floats(bias), sequences)
    }

    fn score_pairs(&mut self, [left, right]: [&Matrix; 2], bias: Param, sequences: &Sequences) -> Matrix {
        attention::score_pairs(left, right, self.floats(bias), sequences)
    }

    fn summarise(&mut self, input: &Matrix, layer: Linear, sequences: &Sequences, reversed: bool) -> Matrix {
        super::lstm::run(self, input, layer, sequences, reversed).0
    }

    fn gather(&mut self, input: &Matrix, rows: &[usize], together: usize) -> Matrix {
        kernels::gather(input, rows, together)
    }

    fn add(&mut self, mut left: Matrix, right: Matrix) -> Matrix {
        vectorized!({ simd::add_to(left.data_mut(), right.data()) });
        left
    }

    fn dropout(&mut self, input: Matrix) -> Matrix {
        input
    }
}
