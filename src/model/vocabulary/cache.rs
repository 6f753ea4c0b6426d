//! The first layer's result for the words that a model has met. It depends on the word alone, and is the same
//! whether it is remembered or worked out.
//!
//! Only words of the model's own vocabulary are kept, so nothing that is particular to a caller's text stays.

use std::sync::RwLock;

use rustc_hash::FxHashMap;

use super::{Hidden, Position, Vocabulary};
use crate::nn::{Encoder, EncoderInput, Matrix, Weights};

/// With this many, it starts afresh. The common words soon come back.
const CAPACITY: usize = 1 << 14;

/// A form's bytes, then zeros, its length and its context.
type Key = [u64; 2];

fn key(Position { form, context, .. }: Position) -> Option<Key> {
    let mut bytes = [0; size_of::<Key>()];
    let [text @ .., length, own] = &mut bytes;
    text.get_mut(..form.len())?.copy_from_slice(form.as_bytes());
    (*length, *own) = (form.len() as u8, context);
    Some(bytemuck::cast(bytes))
}

#[derive(Default)]
struct Rows {
    numbers: FxHashMap<Key, u32>,
    values: Vec<f32>,
}

/// Threads share it, and take its lock once for many words.
#[derive(Default)]
pub struct EmbeddingCache(RwLock<Rows>);

impl EmbeddingCache {
    /// What `encoder.embed` gives for the positions.
    pub fn embed(
        &self,
        vocabulary: &Vocabulary,
        encoder: &Encoder,
        weights: &Weights,
        positions: &[Position],
    ) -> Matrix {
        let keys: Vec<_> = positions.iter().map(|&position| key(position)).collect();
        let width = encoder.width;
        let mut out = Matrix::scratch(keys.len(), width);
        let mut new = Vec::new();
        match self.0.read() {
            Ok(known) => {
                let numbers: Vec<_> =
                    keys.iter().map(|key| known.numbers.get(key.as_ref()?).copied()).collect();
                let row = |number: u32| &known.values[number as usize * width..][..width];
                crate::simd::warm(numbers.iter().flatten().map(|&number| bytemuck::cast_slice(row(number))));
                for (at, number) in numbers.into_iter().enumerate() {
                    match number {
                        Some(number) => out.row_mut(at).copy_from_slice(row(number)),
                        None => new.push(at),
                    }
                }
            }
            Err(_) => new.extend(0..keys.len()),
        }
        if new.is_empty() {
            return out;
        }

        let mut input = EncoderInput::default();
        let mut spelling = Default::default();
        let listed: Vec<_> = new
            .iter()
            .map(|&at| {
                vocabulary.push(
                    &mut input,
                    &mut spelling,
                    positions[at],
                    vocabulary.treebank,
                    Hidden::default(),
                )
            })
            .collect();
        let rows = encoder.embed(&mut { weights }, &input);
        let mut known = self.0.try_write().ok();
        for ((at, listed), row) in new.into_iter().zip(listed).zip(rows.data().chunks_exact(width)) {
            out.row_mut(at).copy_from_slice(row);
            if let (Some(known), Some(key), true) =
                (&mut known, keys[at], listed && !positions[at].form.contains(char::is_numeric))
            {
                known.add(key, row);
            }
        }
        out
    }
}

impl Rows {
    fn add(&mut self, key: Key, row: &[f32]) {
        if self.numbers.len() == CAPACITY {
            self.numbers.clear();
            self.values.clear();
        }
        // Reserving touches no memory, and growing by steps would touch twice as much.
        self.values.reserve_exact(CAPACITY * row.len() - self.values.len());
        let next = self.numbers.len() as u32;
        if *self.numbers.entry(key).or_insert(next) == next {
            self.values.extend_from_slice(row);
        }
    }
}
