//! Neural layers. A network is written once against [`Backend`]; [`Weights`] runs it, in int8 or f32,
//! and the training [`Tape`] runs it through the same kernels while recording how to take its gradient.
//!
//! A batch is never padded: its sequences lie end to end, a row for each position.

mod attention;
mod backend;
mod components;
mod encoder;
mod gelu;
mod int8;
mod kernels;
mod layout;
mod lstm;
mod matrix;
mod product;
mod stored;
#[cfg(feature = "train")]
mod tape;
mod tensors;
mod transformer;
mod weights;

pub use backend::{Activation, Backend, Bags, Sequences};
pub use components::principal_components;
pub use encoder::{Biaffine, Classifier, Encoder, EncoderInput, EncoderShape, PIECE_TABLE, PieceEncoding};
pub use gelu::Gelu;
pub use layout::{Init, Layout, Linear, Norm, Origin, Param, Role, Spec};
pub use matrix::Matrix;
pub use product::{SmallProduct, dense_product, keep_products_on_this_thread};
#[cfg(feature = "train")]
pub use tape::{Dropout, Gradient, Gradients, Node, Tape};
pub use tensors::{TensorError, Tensors};
pub use transformer::{Transformer, TransformerShape, Windows};
pub use weights::{Precision, Weights};

/// Attention has a bias for each distance up to 16 either way. Positions further apart share the last.
const DISTANCES: usize = 33;
