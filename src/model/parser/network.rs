//! The parser's layers and label sets, as both training and serving use them.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::transitions::{TransitionHead, TransitionShape};
use super::{Edit, RelationKind, english};
use crate::decode::Scores;
use crate::doc::{Text, Word};
use crate::model::entities::{self, EntityScores};
use crate::model::vocabulary::{Passage, Pieces, Position, Vocabulary};
use crate::nn::{
    Activation, Backend, Bags, Biaffine, Classifier, Encoder, EncoderShape, Init, Layout, Linear, Matrix,
    Param, Role, Sequences, TensorError, Tensors,
};
use crate::simd::LANES;

pub const NAME: &str = "parser";
const ENGLISH_CLITICS: &str = "parser.english_clitics";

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
    #[serde(default)]
    pub entities: Vec<Text>,
}

impl Labels {
    pub fn relation_kinds(&self) -> Vec<RelationKind> {
        self.relations.iter().map(|label| label.as_str().into()).collect()
    }

    /// The columns of the word scores that belong to each tag set, to the edits, and to the entities' tags.
    pub fn word_columns(&self) -> [Range<usize>; 5] {
        let mut start = 0;
        let [upos, xpos, feats] = self.tags.each_ref().map(Vec::len);
        [upos, xpos, feats, self.edit_classes, entities::tag_count(&self.entities)].map(|size| {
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
    /// With this, transitions build the dependency tree in place of arc scores.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transitions: Option<TransitionShape>,
}

pub struct Network {
    pub layout: Layout,
    pub labels: Labels,
    pub vocabulary: Vocabulary,
    pub encoder: Encoder,
    /// Whether a transformer reads `n't` and `'s` as touching the word before.
    english_clitics: bool,
    words: Option<Linear>,
    entity_transitions: Option<Param>,
    pub dependencies: Option<DependencyHeads>,
    pub transitions: Option<TransitionHead>,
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

/// The root, then the words. Given words have no spacing, so it is guessed for all alike.
pub fn positions(words: &[Word]) -> impl Iterator<Item = Position<'_>> {
    let words = words.iter().map(|word| Position {
        form: &word.form,
        context: 0,
        attached: word.form.starts_with(['.', ',', ';', ':', '!', '?', '%', ')']),
    });
    std::iter::once(Position { form: "", context: 1, attached: false }).chain(words)
}

/// One sentence's part of a [`Biaffine`]'s scores, divided by a temperature.
pub fn square(scores: &Matrix, rows: Range<usize>, temperature: f32) -> Scores {
    let mut square = Scores::filled(rows.len(), 0.0);
    let scale = temperature.recip();
    for (index, row) in rows.enumerate() {
        for (out, score) in square.row_mut(index).iter_mut().zip(scores.row(row)) {
            *out = f64::from(score * scale);
        }
    }
    square
}

impl Network {
    /// Goes before training, since it decides how the network reads its words.
    pub fn store_language(language: &str, tensors: &mut Tensors) {
        tensors.insert_json(ENGLISH_CLITICS, &(language.split(['-', '_']).next() == Some("en")));
    }

    pub fn load(tensors: &Tensors, pieces: Option<Arc<Pieces>>) -> Result<Self, TensorError> {
        let Header { encoder: shape, head_width, labels, transitions } = tensors.json(NAME)?;
        transitions
            .map_or(Ok(()), |shape| shape.check())
            .map_err(|cause| TensorError::invalid(NAME, cause))?;
        if !(1..=4096).contains(&head_width) || !head_width.is_multiple_of(LANES) {
            return Err(TensorError::invalid(NAME, "head_width must be a multiple of 16, up to 4096"));
        }
        let known =
            |bundle: &[usize; 3]| bundle.iter().zip(&labels.tags).all(|(&tag, set)| tag < set.len().max(1));
        if !labels.bundles.iter().all(known) || labels.edit_classes > labels.edits.len() {
            return Err(TensorError::invalid(NAME, "it refers to a label that it lacks"));
        }
        let vocabulary = Vocabulary::load(NAME, tensors, pieces)?;
        let mut layout = Layout::default();
        let encoder = vocabulary.encoder(&mut layout, NAME, shape)?;
        let width = shape.width;
        let word_outputs = labels.word_columns()[4].end;
        let words = (word_outputs > 0).then(|| layout.linear("parser.words", [width, word_outputs], 0.5));
        let relations = labels.relations.len();
        let transitions = transitions
            .filter(|_| relations > 0)
            .map(|shape| TransitionHead::new(&mut layout, shape, width, relations));
        let dependencies = (relations > 0 && transitions.is_none()).then(|| DependencyHeads {
            arcs: Biaffine::new(&mut layout, "parser.arcs", width, head_width),
            relations: Classifier::new(&mut layout, "parser.relations", width, head_width, relations),
        });
        let phrases = (!labels.phrases.is_empty()).then(|| PhraseHeads {
            gaps: layout.linear("parser.gaps", [2 * width, width], 1.0),
            spans: Biaffine::new(&mut layout, "parser.spans", width, head_width),
            labels: Classifier::new(&mut layout, "parser.phrases", width, head_width, labels.phrases.len()),
        });
        let tags = entities::tag_count(&labels.entities);
        let entity_transitions =
            (tags > 0).then(|| layout.param("parser.entities", [tags; 2], Role::Small, Init::Constant(0.0)));
        // A file that does not say was trained with them.
        let english_clitics =
            tensors.shape(ENGLISH_CLITICS).map_or(Ok(true), |_| tensors.json(ENGLISH_CLITICS))?;
        Ok(Self {
            english_clitics,
            layout,
            labels,
            vocabulary,
            encoder,
            words,
            entity_transitions,
            dependencies,
            transitions,
            phrases,
        })
    }

    pub fn passage<'a>(&self, sentences: impl Iterator<Item = &'a [Word]>) -> Passage<'a> {
        let mut passage = Passage::default();
        for words in sentences {
            passage.sequences.push(words.len() + 1);
            passage.positions.extend(positions(words));
        }
        for position in passage.positions.iter_mut().filter(|_| self.english_clitics) {
            position.attached |= english::is_clitic(position.form);
        }
        passage
    }

    /// Scores laid out as [`Labels::word_columns`].
    pub fn score_words<B: Backend>(&self, nn: &mut B, rows: &B::Rows) -> Option<B::Rows> {
        self.words.map(|layer| nn.linear(rows, layer, Activation::Identity))
    }

    /// The score of each entity tag after each.
    pub fn entity_transitions<B: Backend>(&self, nn: &mut B) -> Option<B::Rows> {
        self.entity_transitions
            .map(|table| nn.embed(table, &Bags::each_of(entities::tag_count(&self.labels.entities))))
    }

    /// For the sentence whose words have these rows of the word scores.
    pub fn entity_scores(
        &self,
        scores: &Matrix,
        rows: Range<usize>,
        transitions: &Matrix,
        temperature: f32,
    ) -> EntityScores {
        let [.., columns] = self.labels.word_columns();
        let scale = temperature.recip();
        let mut emissions = Vec::with_capacity(rows.len() * columns.len());
        rows.for_each(|row| {
            emissions.extend(scores.row(row)[columns.clone()].iter().map(|score| f64::from(score * scale)))
        });
        EntityScores::new(emissions, square(transitions, 0..columns.len(), temperature))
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
