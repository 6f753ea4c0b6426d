//! The parser's layers and label sets, as both training and serving use them.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Edit;
use crate::decode::Scores;
use crate::doc::{Text, Word};
use crate::model::vocabulary::{Hidden, Pieces, Spelling, Vocabulary};
use crate::nn::{
    Activation, Backend, Biaffine, Classifier, Encoder, EncoderInput, EncoderShape, Layout, Linear, Matrix,
    Sequences, TensorError, Tensors,
};
use crate::simd::LANES;

pub const NAME: &str = "parser";

/// An empty set means that the model lacks the layer.
#[derive(Default, Serialize, Deserialize)]
pub struct Labels {
    /// UPOS tags, XPOS tags and bundles of features.
    pub tags: [Vec<Text>; 3],
    /// The combinations of those three that the corpora have.
    pub bundles: Vec<[usize; 3]>,
    /// Ways from a form to its lemma. The network chooses among the first `edit_classes`.
    pub edits: Vec<Edit>,
    pub edit_classes: usize,
    /// All but `root`, which follows from the head.
    pub relations: Vec<Text>,
    /// The chains of labels over one span, outermost first.
    pub phrases: Vec<Vec<Text>>,
}

impl Labels {
    /// The columns of the word scores that belong to each tag set, and then to the edits.
    pub fn word_columns(&self) -> [Range<usize>; 4] {
        let mut start = 0;
        let [upos, xpos, feats] = self.tags.each_ref().map(Vec::len);
        [upos, xpos, feats, self.edit_classes].map(|size| {
            start += size;
            start - size..start
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub encoder: EncoderShape,
    pub head_width: usize,
    pub labels: Labels,
}

pub struct Network {
    pub layout: Layout,
    pub labels: Labels,
    vocabulary: Vocabulary,
    encoder: Encoder,
    words: Option<Linear>,
    pub dependencies: Option<DependencyHeads>,
    pub phrases: Option<PhraseHeads>,
}

pub struct DependencyHeads {
    /// Indexed by dependent, then head.
    pub arcs: Biaffine,
    /// Takes a dependent and its head.
    pub relations: Classifier,
}

/// These read the gaps between words, not the words.
pub struct PhraseHeads {
    gaps: Linear,
    pub spans: Biaffine,
    pub labels: Classifier,
}

/// The form and context of each position of a sentence: the root, then its words.
pub fn word_features(words: &[Word]) -> impl Iterator<Item = (&str, u8)> {
    std::iter::once(("", 1)).chain(words.iter().map(|word| (word.form.as_str(), 0)))
}

/// One sentence's part of a [`Biaffine`]'s scores, divided by a temperature.
pub fn square(scores: &Matrix, rows: Range<usize>, temperature: f32) -> Scores {
    let (mut square, scale) = (Scores::filled(rows.len(), 0.0), temperature.recip());
    for (index, row) in rows.enumerate() {
        for (out, score) in square.row_mut(index).iter_mut().zip(scores.row(row)) {
            *out = f64::from(score * scale);
        }
    }
    square
}

impl Network {
    pub fn load(tensors: &Tensors, pieces: Option<Arc<Pieces>>) -> Result<Self, TensorError> {
        let Header { encoder: shape, head_width, labels } = tensors.json(NAME)?;
        if !(1..=4096).contains(&head_width) || !head_width.is_multiple_of(LANES) {
            return Err(TensorError::invalid(NAME, "head_width must be a multiple of 16, up to 4096"));
        }
        let known =
            |bundle: &[usize; 3]| bundle.iter().zip(&labels.tags).all(|(&tag, set)| tag < set.len().max(1));
        if !labels.bundles.iter().all(known) || labels.edit_classes > labels.edits.len() {
            return Err(TensorError::invalid(NAME, "it refers to a label that it lacks"));
        }
        let (vocabulary, mut layout) = (Vocabulary::load(NAME, tensors, pieces)?, Layout::default());
        let encoder = vocabulary.encoder(&mut layout, NAME, shape)?;
        let (width, word_outputs) = (shape.width, labels.word_columns()[3].end);
        let words = (word_outputs > 0).then(|| layout.linear("parser.words", [width, word_outputs], 0.5));
        let dependencies = (!labels.relations.is_empty()).then(|| DependencyHeads {
            arcs: Biaffine::new(&mut layout, "parser.arcs", width, head_width),
            relations: Classifier::new(
                &mut layout,
                "parser.relations",
                width,
                head_width,
                labels.relations.len(),
            ),
        });
        let phrases = (!labels.phrases.is_empty()).then(|| PhraseHeads {
            gaps: layout.linear("parser.gaps", [2 * width, width], 1.0),
            spans: Biaffine::new(&mut layout, "parser.spans", width, head_width),
            labels: Classifier::new(&mut layout, "parser.phrases", width, head_width, labels.phrases.len()),
        });
        Ok(Self { layout, labels, vocabulary, encoder, words, dependencies, phrases })
    }

    pub fn encode<'a, B: Backend>(
        &self,
        nn: &mut B,
        sentences: impl Iterator<Item = &'a [Word]>,
        mut hide: impl FnMut() -> Hidden,
    ) -> (B::Rows, Sequences) {
        let (mut input, mut spelling) = (EncoderInput::default(), Spelling::default());
        for words in sentences {
            input.sequences.push(words.len() + 1);
            for (form, context) in word_features(words) {
                spelling.set(form);
                self.vocabulary.push(&mut input, &mut spelling, context, hide());
            }
        }
        (self.encoder.encode(nn, &input), input.sequences)
    }

    /// Scores laid out as [`Labels::word_columns`].
    pub fn score_words<B: Backend>(&self, nn: &mut B, rows: &B::Rows) -> Option<B::Rows> {
        self.words.map(|layer| nn.linear(rows, layer, Activation::Identity))
    }
}

impl PhraseHeads {
    /// A sentence has as many gaps as positions: gap `i` follows word `i`. The root stands in at both ends.
    pub fn gaps<B: Backend>(&self, nn: &mut B, rows: &B::Rows, sequences: &Sequences) -> B::Rows {
        let neighbours = |rows: Range<usize>| {
            rows.clone().map(move |row| [row, if row + 1 < rows.end { row + 1 } else { rows.start }])
        };
        let joined = nn.join(rows, &sequences.iter().flat_map(neighbours).collect::<Vec<_>>());
        nn.linear(&joined, self.gaps, Activation::Relu)
    }
}
