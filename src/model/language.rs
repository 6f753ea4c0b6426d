//! A left-to-right language model: how probable a sentence is, and how surprising each of its words.

use std::ops::Range;

use rten_simd::SimdOp;
use rten_vecmath::Softmax;
use serde::{Deserialize, Serialize};

use super::Annotator;
use super::annotator::passes;
use super::subwords::Subwords;
use crate::doc::{Layer, Likelihood, Sentence, SentenceError, plain_quote};
use crate::nn::{
    Activation, Backend, Encoder, Layout, Linear, TensorError, Tensors, Transformer, Weights, Windows,
};
use crate::simd::{self, vectorized};
use crate::stage::{Ability, Cost, MAX_WORDS, Size, Stage, Task, limit_words};

pub const NAME: &str = "language_model";
/// Rows scored at once. Each has a score for every piece, so this bounds the memory.
const PASS_ROWS: usize = 192;
/// One word can be any number of pieces, so the limit on words does not bound the work.
const MAX_SENTENCE_BYTES: usize = 1 << 15;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Header {
    /// The piece that comes before a sentence.
    pub first_piece: u32,
    /// Whether it reads each word alone, as [`plain_word`] gives it. Otherwise it reads the text as written.
    pub by_word: bool,
}

/// In lower case, with straight quotes, after a space.
pub fn plain_word(form: &str) -> String {
    std::iter::once(' ').chain(form.chars().map(plain_quote).flat_map(char::to_lowercase)).collect()
}

pub struct Network {
    pub layout: Layout,
    header: Header,
    subwords: Subwords,
    pub transformer: Transformer,
    pub output: Linear,
}

/// A sentence's pieces, and the stretch of them that each word is. A piece can be shared, so ends are fractions.
pub struct Pieces {
    pub ids: Vec<u32>,
    words: Vec<Range<f32>>,
}

/// Pieces to score, after some that are only read.
pub struct Stretch<'a> {
    context: &'a [u32],
    scored: &'a [u32],
}

impl Network {
    pub fn load(tensors: &Tensors) -> Result<Self, TensorError> {
        let header: Header = tensors.json(NAME)?;
        let mut layout = Layout::default();
        let fits = |subwords: &Subwords| {
            subwords.shape.causal && (header.first_piece as usize) < subwords.shape.pieces
        };
        let subwords = Subwords::load(NAME, tensors)?.filter(fits);
        let subwords = subwords.ok_or_else(|| {
            TensorError::invalid(NAME, "it needs a causal transformer that knows its first piece")
        })?;
        let transformer = Transformer::new(&mut layout, &Encoder::transformer_name(NAME), subwords.shape);
        let output =
            layout.linear("language_model.output", [subwords.shape.width, subwords.shape.pieces], 0.3);
        Ok(Self { layout, header, subwords, transformer, output })
    }

    pub fn pieces(&self, sentence: &Sentence) -> Pieces {
        let mut ids = Vec::new();
        let mut ends = Vec::with_capacity(sentence.words.len());
        if self.header.by_word {
            for word in &sentence.words {
                ids.extend(self.subwords.split(&plain_word(&word.form)));
                ends.push(ids.len() as f32);
            }
        } else {
            let (text, bytes) = single_spaced(sentence);
            ids = self.subwords.split(&text);
            let mut lengths = ids.iter().map(|&piece| self.subwords.length(piece) as f32).peekable();
            let mut whole = 0.0;
            let mut passed = 0.0;
            for end in bytes {
                while let Some(length) = lengths.next_if(|length| passed + length <= end) {
                    (whole, passed) = (whole + 1.0, passed + length);
                }
                ends.push(whole + lengths.peek().map_or(0.0, |length| (end - passed) / length));
            }
            ends.last_mut().into_iter().for_each(|last| *last = ids.len() as f32);
        }
        let starts = std::iter::once(0.0).chain(ends.iter().copied());
        Pieces { ids, words: starts.zip(&ends).map(|(start, &end)| start..end).collect() }
    }

    /// One for a sentence that fits the window, and else several that overlap.
    pub fn stretches<'a>(&self, ids: &'a [u32]) -> impl Iterator<Item = Stretch<'a>> + use<'a> {
        let cover =
            Windows::cover(ids.len(), self.subwords.shape.window, true).filter(|[own, _]| !own.is_empty());
        cover.map(|[own, seen]| Stretch { context: &ids[seen.start..own.start], scored: &ids[own] })
    }

    /// The states; the rows that predict the scored pieces; and those pieces.
    pub fn encode<B: Backend>(&self, nn: &mut B, stretches: &[Stretch]) -> (B::Rows, Vec<usize>, Vec<u32>) {
        let mut windows = Windows::default();
        let mut rows = Vec::new();
        let mut pieces = Vec::new();
        for &Stretch { context, scored } in stretches {
            rows.extend((windows.rows() + context.len()..).take(scored.len()));
            pieces.extend(scored);
            windows.push([&[self.header.first_piece], context, &scored[..scored.len() - 1]].concat());
        }
        (self.transformer.encode(nn, &windows, |_| {}), rows, pieces)
    }
}

/// The text with one space wherever it has white space between tokens, and the byte at which each word ends.
/// The words of a multiword token share it by their lengths.
fn single_spaced(sentence: &Sentence) -> (String, Vec<f32>) {
    let mut text = String::new();
    let mut ends = Vec::new();
    let mut last_end = 0;
    for token in sentence.tokens() {
        text.extend((std::mem::replace(&mut last_end, token.span.end) < token.span.start).then_some(' '));
        let lengths = sentence.words[token.words].iter().map(|word| word.form.len());
        let mut passed = 0;
        let total = lengths.clone().sum::<usize>().max(1) as f32;
        for length in lengths {
            passed += length;
            ends.push(text.len() as f32 + (token.form.len() * passed) as f32 / total);
        }
        text.push_str(token.form);
    }
    (text, ends)
}

pub struct LanguageModel {
    network: Network,
    weights: Weights,
}

impl LanguageModel {
    pub fn load(tensors: &Tensors) -> Result<Self, TensorError> {
        let network = Network::load(tensors)?;
        Ok(Self { weights: Weights::load(&network.layout, tensors)?, network })
    }

    /// Of every scored piece, end to end.
    fn surprisals(&self, stretches: &[Stretch]) -> Vec<f32> {
        let (states, rows, pieces) = self.network.encode(&mut &self.weights, stretches);
        let mut surprisals = Vec::new();
        for (rows, pieces) in rows.chunks(PASS_ROWS).zip(pieces.chunks(PASS_ROWS)) {
            let chosen = (&self.weights).gather(&states, rows, 1);
            let mut scores = (&self.weights).linear(&chosen, self.network.output, Activation::Identity);
            for (row, &piece) in pieces.iter().enumerate() {
                // The piece's own probability can underflow, and the likeliest piece's cannot.
                let scores = scores.row_mut(row);
                let top = vectorized!({ simd::argmax(scores) });
                let shortfall = scores[top] - scores[piece as usize];
                surprisals.push(shortfall - Softmax::new_mut(scores).dispatch()[top].ln());
            }
        }
        surprisals
    }
}

impl Annotator for LanguageModel {
    fn kind(&self) -> &'static str {
        NAME
    }
}

impl Stage for LanguageModel {
    fn provides(&self) -> Vec<Layer> {
        Vec::new()
    }

    fn abilities(&self) -> Vec<Ability> {
        vec![Ability::SentenceScores]
    }

    fn plan(&self, Size { words, bytes, .. }: Size, _: &Task) -> Result<Cost, SentenceError> {
        limit_words(words, MAX_WORDS, "")?;
        if bytes > MAX_SENTENCE_BYTES {
            let detail = format!(
                "the sentence has {bytes} bytes and the limit for a language model is {MAX_SENTENCE_BYTES}; divide it"
            );
            return Err(SentenceError { code: "sentence_too_long", detail });
        }
        // At worst each byte is a piece.
        let pieces = words.max(bytes / 3);
        let shape = self.network.subwords.shape;
        let scores = PASS_ROWS * shape.pieces;
        let states = bytes.min(shape.window).max(PASS_ROWS) * (16 * shape.width + shape.window);
        let scratch = size_of::<f32>() * (scores + states);
        Ok(Cost { time: pieces * self.network.layout.effort(), scratch, output: 0 })
    }

    fn run(&self, sentences: &mut [&mut Sentence], _: &Task) {
        let split: Vec<_> =
            sentences.iter_mut().map(|sentence| (self.network.pieces(sentence), sentence)).collect();
        let mut stretches: Vec<_> =
            split.iter().flat_map(|(pieces, _)| self.network.stretches(&pieces.ids)).collect();
        let all: Vec<f32> =
            passes(&mut stretches, PASS_ROWS, |stretch| stretch.context.len() + stretch.scored.len())
                .flat_map(|pass| self.surprisals(pass))
                .collect();
        let mut rest = &all[..];
        for (pieces, sentence) in split {
            let own = rest.split_off(..pieces.ids.len()).unwrap_or_default();
            let of_word = |word: &Range<f32>| {
                let share = |piece: usize| word.end.min(piece as f32 + 1.0) - word.start.max(piece as f32);
                (word.start as usize..word.end.ceil() as usize).map(|piece| own[piece] * share(piece)).sum()
            };
            sentence.inference_mut().likelihood =
                Some(Likelihood::from_surprisals(pieces.words.iter().map(of_word).collect()));
        }
    }
}
