//! The transformer of the BERT and GPT-2 families, over word pieces.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Activation::{Identity, Relu};
use super::{Backend, Bags, DISTANCES, Gelu, Init, Layout, Linear, Norm, Param, Role, Sequences};
use crate::simd::LANES;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TransformerShape {
    pub pieces: usize,
    pub width: usize,
    pub layers: usize,
    pub hidden: usize,
    pub heads: usize,
    /// The most positions that it sees at once.
    pub window: usize,
    /// Otherwise it knows order by the attention's bias alone.
    pub absolute_positions: bool,
    /// Whether a position sees only those before it.
    pub causal: bool,
    /// Whether the residual path is normalised too, as in BERT.
    pub post_norm: bool,
    /// Otherwise ReLU.
    pub gelu: Option<Gelu>,
    pub epsilon: f32,
}

impl TransformerShape {
    pub const MAX_PIECES: usize = 1 << 22;

    pub fn check(&self) -> Result<(), &'static str> {
        if !(1..=4096).contains(&self.width) || !(1..=16384).contains(&self.hidden) || self.layers > 64 {
            Err("width must be from 1 to 4096, hidden from 1 to 16384 and layers at most 64")
        } else if !(1..=64).contains(&self.heads) || !self.width.is_multiple_of(LANES * self.heads) {
            Err("width must be a multiple of 16 times heads")
        } else if !(8..=1 << 16).contains(&self.window) || !(1..=Self::MAX_PIECES).contains(&self.pieces) {
            Err("the window must be from 8 to 65536 positions, and the pieces from 1 to 4 million")
        } else if !(f32::MIN_POSITIVE..=1.0).contains(&self.epsilon) {
            Err("epsilon must be above 0 and at most 1")
        } else {
            Ok(())
        }
    }
}

/// Sequences of pieces, none longer than the window.
#[derive(Default)]
pub struct Windows {
    pieces: Bags,
    positions: Bags,
    sequences: Sequences,
}

impl Windows {
    pub fn rows(&self) -> usize {
        self.pieces.len()
    }

    pub fn push(&mut self, pieces: impl IntoIterator<Item = u32>) {
        let start = self.rows();
        for (position, piece) in (0..).zip(pieces) {
            self.pieces.push([piece]);
            self.positions.push([position]);
        }
        self.sequences.push(self.rows() - start);
    }

    /// Covers `0..count` with stretches, each with the wider range of at most `room` that is seen around it.
    /// A quarter of a range is context, on the left alone if `causal`.
    pub fn cover(count: usize, room: usize, causal: bool) -> impl Iterator<Item = [Range<usize>; 2]> {
        let [before, after] = if causal { [room / 4, 0] } else { [room / 8; 2] };
        let mut next = Some(0usize);
        std::iter::from_fn(move || {
            let start = next?;
            let from = start.saturating_sub(before);
            let to = count.min(from + room);
            let end = if to == count { to } else { to - after };
            next = (end < count).then_some(end);
            Some([start..end, from..to])
        })
    }
}

/// Attention or a feed-forward network, with its residual path.
pub struct Sublayer {
    pub norm: Norm,
    /// The same normalisation with a gain of its own, which leaves `norm` free to tame outlying channels.
    residual: Option<Norm>,
    pub input: Linear,
    /// With this bias it attends.
    attention: Option<Param>,
    pub output: Linear,
}

pub struct Transformer {
    pub shape: TransformerShape,
    pieces: Param,
    positions: Option<Param>,
    pub sublayers: Vec<Sublayer>,
    pub norm: Norm,
}

impl Transformer {
    pub fn new(layout: &mut Layout, name: &str, shape: TransformerShape) -> Self {
        let TransformerShape { width, hidden, epsilon, .. } = shape;
        let init = Init::Normal { deviation: 0.3 };
        let pieces = layout.param(format!("{name}.pieces"), [shape.pieces, width], Role::Table, init);
        let positions = shape
            .absolute_positions
            .then(|| layout.param(format!("{name}.positions"), [shape.window, width], Role::Small, init));
        let bias = Init::Attention { causal: shape.causal, sloped: !shape.absolute_positions };
        let sublayer = |index: usize| {
            let attends = index.is_multiple_of(2);
            let name =
                |part| format!("{name}.{}.{}.{part}", index / 2, if attends { "attention" } else { "feed" });
            let [inner, outer] = if attends { [3 * width, width] } else { [hidden; 2] };
            Sublayer {
                norm: Norm { epsilon, ..layout.norm(&name("norm"), width) },
                residual: shape.post_norm.then(|| Norm { epsilon, ..layout.norm(&name("residual"), width) }),
                input: layout.linear(&name("input"), [width, inner], 0.6),
                attention: attends
                    .then(|| layout.param(name("bias"), [shape.heads, DISTANCES], Role::Small, bias)),
                output: layout.linear(&name("output"), [outer, width], 0.2),
            }
        };
        let sublayers = (0..2 * shape.layers).map(sublayer).collect();
        Self {
            shape,
            pieces,
            positions,
            sublayers,
            norm: Norm { epsilon, ..layout.norm(&format!("{name}.norm"), width) },
        }
    }

    /// `watch` sees what each sublayer's first product is given.
    pub fn encode<B: Backend>(
        &self,
        nn: &mut B,
        input: &Windows,
        mut watch: impl FnMut(&B::Rows),
    ) -> B::Rows {
        let mut state = nn.embed(self.pieces, &input.pieces);
        if let Some(table) = self.positions {
            let positions = nn.embed(table, &input.positions);
            state = nn.add(state, positions);
        }
        for sublayer in &self.sublayers {
            let mut change = nn.norm(&state, sublayer.norm);
            watch(&change);
            if let Some(norm) = sublayer.residual {
                state = nn.norm(&state, norm);
            }
            let plain = sublayer.attention.is_some() || self.shape.gelu.is_some();
            change = nn.linear(&change, sublayer.input, if plain { Identity } else { Relu });
            change = match (sublayer.attention, self.shape.gelu) {
                (Some(bias), _) => nn.attend(&change, bias, &input.sequences),
                (None, Some(kind)) => nn.gelu(change, kind),
                (None, None) => change,
            };
            state = nn.add_linear(state, &change, sublayer.output);
        }
        nn.norm(&state, self.norm)
    }

    /// For each word, the states of its first piece and its last, end to end. Each sequence is read between the
    /// two `marks`, and a word without pieces gets the first mark's state.
    pub fn encode_words<B: Backend>(
        &self,
        nn: &mut B,
        words: &Bags,
        sequences: &Sequences,
        marks: [u32; 2],
    ) -> B::Rows {
        let mut windows = Windows::default();
        let mut ends = Vec::with_capacity(words.len());
        let mut bags = words.iter();
        for sequence in sequences.iter() {
            let words: Vec<&[u32]> = bags.by_ref().take(sequence.len()).collect();
            let pieces = words.concat();
            let origin = windows.rows();
            let mut rows = Vec::new();
            for [own, seen] in Windows::cover(pieces.len(), self.shape.window - marks.len(), false) {
                rows.extend(own.map(|piece| windows.rows() + 1 + piece - seen.start));
                windows.push([marks[0]].into_iter().chain(pieces[seen].iter().copied()).chain([marks[1]]));
            }
            let mut rest = &rows[..];
            for word in words {
                let own = rest.split_off(..word.len()).unwrap_or_default();
                ends.push([own.first(), own.last()].map(|row| row.copied().unwrap_or(origin)));
            }
        }
        let states = self.encode(nn, &windows, |_| {});
        nn.join(&states, &ends)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_cover_everything_once_and_fit() {
        for (count, causal) in (0..100).flat_map(|count| [(count, false), (count, true)]) {
            let cover: Vec<_> = Windows::cover(count, 16, causal).collect();
            assert!(cover.iter().flat_map(|[own, _]| own.clone()).eq(0..count));
            assert_eq!(cover.len() == 1, count <= 16);
            for [own, seen] in cover {
                assert!(
                    seen.len() <= 16 && seen.end >= own.end && own.start - seen.start >= own.start.min(2)
                );
            }
        }
    }
}
