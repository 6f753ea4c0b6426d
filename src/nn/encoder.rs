//! The encoder, and the two kinds of head that read it.

use serde::{Deserialize, Serialize};

use super::Activation::{Identity, Relu};
use super::{
    Backend, Bags, DISTANCES, Init, Layout, Linear, Norm, Param, Role, Sequences, Transformer,
    TransformerShape,
};
use crate::simd::LANES;

/// The pretrained vectors of word pieces. All the encoders of a model share them.
pub const PIECE_TABLE: &str = "pieces";

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EncoderShape {
    pub width: usize,
    pub blocks: usize,
    /// The width of the feed-forward layers.
    pub hidden: usize,
    /// How many positions a convolution spans.
    pub kernel: usize,
    /// With no attention heads, a position sees only those within [`Self::reach`].
    pub heads: usize,
    /// So many of the first blocks have no attention.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub local_blocks: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl EncoderShape {
    pub fn check(&self) -> Result<(), &'static str> {
        if !(1..=4096).contains(&self.width) || !(1..=16384).contains(&self.hidden) || self.blocks > 64 {
            Err("width must be from 1 to 4096, hidden from 1 to 16384 and blocks at most 64")
        } else if self.heads > 64 || !self.width.is_multiple_of(LANES * self.heads.max(1)) {
            Err("width must be a multiple of 16 times heads")
        } else if self.kernel.is_multiple_of(2) || self.kernel > 31 {
            Err("kernel must be odd and at most 31")
        } else {
            Ok(())
        }
    }

    pub fn reach(&self) -> usize {
        self.blocks * (self.kernel / 2)
    }
}

#[derive(Default)]
pub struct EncoderInput {
    pub sequences: Sequences,
    /// A bag for each position.
    pub features: Bags,
    /// For a table, two bags for each position: its first piece and its last. For a transformer, one bag of all.
    pub pieces: Bags,
}

/// What an encoder makes of a word's pieces.
#[derive(Clone, Copy)]
pub enum PieceEncoding {
    /// Looks them up in [`PIECE_TABLE`], which has this shape.
    Table([usize; 2]),
    /// Reads them in their sequence, which starts and ends with these marks.
    Transformer(TransformerShape, [u32; 2]),
}

enum PieceEncoder {
    Table(Param),
    Transformer(Transformer, [u32; 2]),
}

pub struct Encoder {
    pub width: usize,
    features: Param,
    pieces: Option<(PieceEncoder, Linear)>,
    blocks: Vec<(ConvolutionBlock, Option<Attention>)>,
    norm: Norm,
}

struct ConvolutionBlock {
    norm: Norm,
    kernel: Param,
    up: Linear,
    down: Linear,
}

struct Attention {
    norm: Norm,
    input: Linear,
    bias: Param,
    output: Linear,
}

impl Encoder {
    pub fn new(
        layout: &mut Layout,
        name: &str,
        shape: EncoderShape,
        features: usize,
        pieces: Option<PieceEncoding>,
    ) -> Self {
        let EncoderShape { width, hidden, .. } = shape;
        let init = Init::Normal { deviation: 0.1 };
        let features = layout.param(format!("{name}.features"), [features, width], Role::Table, init);
        let pieces = pieces.map(|encoding| {
            let (reader, read) = match encoding {
                PieceEncoding::Table(table) => {
                    (PieceEncoder::Table(layout.param(PIECE_TABLE, table, Role::Table, init)), table[1])
                }
                PieceEncoding::Transformer(shape, marks) => {
                    let transformer = Transformer::new(layout, &Self::transformer_name(name), shape);
                    (PieceEncoder::Transformer(transformer, marks), shape.width)
                }
            };
            (reader, layout.linear(&format!("{name}.pieces"), [2 * read, width], 0.5))
        });
        let block = |index| {
            let name = |part| format!("{name}.{index}.{part}");
            let local = ConvolutionBlock {
                norm: layout.norm(&name("local.norm"), width),
                kernel: layout.param(name("local.kernel"), [shape.kernel, width], Role::Small, Init::Kernel),
                up: layout.linear(&name("local.up"), [width, hidden], 0.6),
                down: layout.linear(&name("local.down"), [hidden, width], 0.4),
            };
            let attention = (shape.heads > 0 && index >= shape.local_blocks).then(|| Attention {
                norm: layout.norm(&name("attention.norm"), width),
                input: layout.linear(&name("attention.input"), [width, 3 * width], 0.6),
                bias: layout.param(
                    name("attention.bias"),
                    [shape.heads, DISTANCES],
                    Role::Small,
                    Init::Attention { sloped: true, causal: false },
                ),
                output: layout.linear(&name("attention.output"), [width, width], 0.4),
            });
            (local, attention)
        };
        let blocks = (0..shape.blocks).map(block).collect();
        Self { width, features, pieces, blocks, norm: layout.norm(&format!("{name}.norm"), width) }
    }

    pub fn transformer_name(network: &str) -> String {
        format!("{network}.transformer")
    }

    pub fn encode<B: Backend>(&self, nn: &mut B, input: &EncoderInput) -> B::Rows {
        let state = self.embed(nn, input);
        self.refine(nn, state, &input.sequences)
    }

    /// The first layer. Without a transformer, a row depends on its own position alone.
    pub fn embed<B: Backend>(&self, nn: &mut B, input: &EncoderInput) -> B::Rows {
        let mut state = nn.embed(self.features, &input.features);
        if let Some((reader, projection)) = &self.pieces {
            let ends = match reader {
                PieceEncoder::Table(table) => {
                    let pairs: Vec<_> = (0..input.features.len()).map(|row| [2 * row, 2 * row + 1]).collect();
                    let pieces = nn.embed(*table, &input.pieces);
                    nn.join(&pieces, &pairs)
                }
                PieceEncoder::Transformer(transformer, marks) => {
                    transformer.encode_words(nn, &input.pieces, &input.sequences, *marks)
                }
            };
            let projected = nn.linear(&ends, *projection, Identity);
            state = nn.add(state, projected);
        }
        state
    }

    pub fn refine<B: Backend>(&self, nn: &mut B, state: B::Rows, sequences: &Sequences) -> B::Rows {
        let mut state = nn.dropout(state);
        for (local, attention) in &self.blocks {
            let mut change = nn.norm(&state, local.norm);
            change = nn.convolve(&change, local.kernel, sequences);
            change = nn.linear(&change, local.up, Relu);
            state = nn.add_linear(state, &change, local.down);
            if let Some(attention) = attention {
                let mut change = nn.norm(&state, attention.norm);
                change = nn.linear(&change, attention.input, Identity);
                change = nn.attend(&change, attention.bias, sequences);
                state = nn.add_linear(state, &change, attention.output);
            }
        }
        let output = nn.norm(&state, self.norm);
        nn.dropout(output)
    }
}

/// Scores every pair of positions in a sequence.
pub struct Biaffine {
    left: Linear,
    form: Linear,
    right: Linear,
    bias: Param,
}

impl Biaffine {
    pub fn new(layout: &mut Layout, name: &str, inputs: usize, width: usize) -> Self {
        Self {
            left: layout.linear(&format!("{name}.left"), [inputs, width], 1.0),
            form: layout.linear(&format!("{name}.form"), [width, width], 0.5),
            right: layout.linear(&format!("{name}.right"), [inputs, width], 1.0),
            bias: layout.param(format!("{name}.distance"), [1, DISTANCES], Role::Small, Init::Constant(0.0)),
        }
    }

    pub fn score<B: Backend>(&self, nn: &mut B, input: &B::Rows, sequences: &Sequences) -> B::Rows {
        let mut left = nn.linear(input, self.left, Relu);
        left = nn.dropout(left);
        left = nn.linear(&left, self.form, Identity);
        let mut right = nn.linear(input, self.right, Relu);
        right = nn.dropout(right);
        nn.score_pairs([&left, &right], self.bias, sequences)
    }
}

/// Scores the labels of chosen pairs of positions.
pub struct Classifier {
    hidden: Linear,
    output: Linear,
}

impl Classifier {
    pub fn new(layout: &mut Layout, name: &str, inputs: usize, width: usize, labels: usize) -> Self {
        Self {
            hidden: layout.linear(&format!("{name}.hidden"), [2 * inputs, width], 1.0),
            output: layout.linear(&format!("{name}.output"), [width, labels], 0.5),
        }
    }

    pub fn score<B: Backend>(&self, nn: &mut B, input: &B::Rows, pairs: &[[usize; 2]]) -> B::Rows {
        let mut rows = nn.join(input, pairs);
        rows = nn.linear(&rows, self.hidden, Relu);
        nn.linear(&rows, self.output, Identity)
    }
}
