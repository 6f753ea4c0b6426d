//! A network's parameters, and the back end that runs on them.

use super::int8::{self, Packed, Table};
use super::{
    Activation, Backend, Bags, Layout, Linear, Matrix, Norm, Param, Role, Sequences, Spec, TensorError,
    Tensors, attention, kernels,
};
use crate::simd::{self, vectorized};

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Precision {
    #[default]
    Int8,
    F32,
}

enum Values {
    Floats(Matrix),
    Table(Table),
    Packed(Packed),
}

pub struct Weights(Vec<Values>);

fn scale_name(spec: &Spec) -> String {
    format!("{}.scale", spec.name)
}

impl Weights {
    pub fn from_floats(params: impl IntoIterator<Item = Matrix>) -> Self {
        Self(params.into_iter().map(Values::Floats).collect())
    }

    /// Each weight and table runs in the precision that it is stored in.
    pub fn load(layout: &Layout, tensors: &Tensors) -> Result<Self, TensorError> {
        let load = |spec: &Spec| {
            let [rows, cols] = spec.shape;
            if spec.role == Role::Small || !tensors.holds::<i8>(&spec.name) {
                return Ok(Values::Floats(Matrix::from_slice(
                    rows,
                    cols,
                    &tensors.floats(&spec.name, &spec.shape)?,
                )));
            }
            let codes = tensors.bytes::<i8>(&spec.name, Some(&spec.shape))?;
            Ok(if spec.role == Role::Table {
                Values::Table(Table {
                    codes,
                    scales: tensors.floats(&scale_name(spec), &[rows])?,
                    width: cols,
                })
            } else {
                Values::Packed(Packed::new(
                    bytemuck::cast_slice(&codes),
                    tensors.floats(&scale_name(spec), &[cols])?,
                ))
            })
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

    pub(super) fn floats(&self, param: Param) -> &Matrix {
        match &self.0[param.0] {
            Values::Floats(values) => values,
            _ => unreachable!("small parameters, and all parameters in training, are f32"),
        }
    }

    /// The parameters that are in f32, in the layout's order.
    pub fn floats_mut(&mut self) -> impl Iterator<Item = &mut Matrix> {
        self.0.iter_mut().filter_map(|values| match values {
            Values::Floats(values) => Some(values),
            _ => None,
        })
    }
}

impl Backend for &Weights {
    type Rows = Matrix;

    fn embed(&mut self, table: Param, bags: &Bags) -> Matrix {
        match &self.0[table.0] {
            Values::Table(table) => table.embed(bags),
            _ => kernels::embed(self.floats(table), bags),
        }
    }

    fn linear(&mut self, input: &Matrix, layer: Linear, activation: Activation) -> Matrix {
        let bias = self.floats(layer.bias).data();
        match &self.0[layer.weight.0] {
            Values::Packed(weight) => weight.linear(input, bias, activation),
            _ => kernels::linear(input, self.floats(layer.weight), bias, activation),
        }
    }

    fn norm(&mut self, input: &Matrix, layer: Norm) -> Matrix {
        kernels::norm(input, self.floats(layer.gain).data(), self.floats(layer.bias).data())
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

    fn join(&mut self, input: &Matrix, pairs: &[[usize; 2]]) -> Matrix {
        kernels::join(input, pairs)
    }

    fn add(&mut self, mut left: Matrix, right: Matrix) -> Matrix {
        vectorized!({ simd::add_to(left.data_mut(), right.data()) });
        left
    }

    fn dropout(&mut self, input: Matrix) -> Matrix {
        input
    }
}
