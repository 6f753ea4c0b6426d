//! Finds tokens and sentences. Text is cut into units, which are never split; a small network then says
//! what ends after each. It sees only a fixed distance, so any stretch of units can be judged on its own.
//! What must not depend on the network's luck is settled by rule: tokens before it runs, and ends after.

mod abbreviations;
mod addresses;
mod conventions;
mod ends;
mod multiword;
mod prose;
mod sentences;
mod stops;
mod terms;
mod tokens;
mod units;

use std::ops::Range;
use std::sync::Arc;

pub use abbreviations::Abbreviations;
pub use conventions::Conventions;
pub use ends::{Ends, adjust_ends};
pub use multiword::Expansions;
pub use sentences::find_sentences;
use serde::{Deserialize, Serialize};
pub use terms::{Term, TermError, TermMatch, Terms};
pub use units::{Breaks, Gap, Unit, Units};

use super::vocabulary::{Pieces, Vocabulary};
use crate::doc::{Constraint, MultiwordToken, NO_SPACE_AFTER, Sentence, Target, Word};
use crate::nn::{
    Activation, Backend, Encoder, EncoderShape, Layout, Linear, TensorError, Tensors, Weights, Windows,
};
use crate::simd;

pub const NAME: &str = "segmenter";
/// The network's outputs: a score for each [`Cut`], then the log-odds that a sentence ends.
pub const CUTS: Range<usize> = 0..3;
pub const SENTENCE_END: usize = 3;

/// Inline code stands as a name does, even where it is `?` or `if`.
const NOT_CODE: [&str; 8] = ["PUNCT", "ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"];

/// What ends with a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cut {
    Nothing,
    Word,
    MultiwordToken,
}

#[derive(Clone, Copy)]
pub struct Boundary {
    pub cut: Cut,
    pub sentence_end: f32,
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub encoder: EncoderShape,
    pub expansions: Expansions,
}

pub struct Network {
    pub layout: Layout,
    header: Header,
    pub vocabulary: Vocabulary,
    pub encoder: Encoder,
    output: Linear,
}

impl Network {
    pub fn load(tensors: &Tensors, pieces: Option<Arc<Pieces>>) -> Result<Self, TensorError> {
        let header: Header = tensors.json(NAME)?;
        if header.encoder.heads > 0 {
            return Err(TensorError::invalid(NAME, "a segmenter has no attention heads"));
        }
        let vocabulary = Vocabulary::load(NAME, tensors, pieces)?;
        let mut layout = Layout::default();
        let encoder = vocabulary.encoder(&mut layout, NAME, header.encoder)?;
        let output = layout.linear("segmenter.output", [header.encoder.width, SENTENCE_END + 1], 0.5);
        Ok(Self { layout, header, vocabulary, encoder, output })
    }

    /// A row of scores for each of the encoder's rows.
    pub fn score<B: Backend>(&self, nn: &mut B, rows: &B::Rows) -> B::Rows {
        nn.linear(rows, self.output, Activation::Identity)
    }
}

pub struct Segmenter {
    network: Network,
    weights: Weights,
}

impl Segmenter {
    pub fn load(tensors: &Tensors, pieces: Option<Arc<Pieces>>) -> Result<Self, TensorError> {
        let network = Network::load(tensors, pieces)?;
        Ok(Self { weights: Weights::load(&network.layout, tensors)?, network })
    }

    /// Whether the word is a common one in the model's language.
    pub fn knows(&self, word: &str) -> bool {
        self.network.vocabulary.knows(word)
    }

    /// Stretches that cover `range`, each with the units that are seen to judge it.
    fn passes(&self, units: &Units, range: Range<usize>) -> Vec<[Range<usize>; 2]> {
        /// Few enough rows to stay in the cache.
        const PASS: usize = 512;
        if !self.network.vocabulary.has_transformer() {
            let reach = self.network.header.encoder.reach();
            let pass = |start: usize| {
                let end = range.end.min(start + PASS);
                [start..end, start.saturating_sub(reach)..units.list.len().min(end + reach)]
            };
            return range.clone().step_by(PASS).map(pass).collect();
        }
        // A transformer sees all that it is given, so a paragraph is always divided in the same places.
        let mut start = units.list[..range.start]
            .iter()
            .rposition(|unit| unit.gap == Gap::Break)
            .map_or(0, |last| last + 1);
        let mut passes: Vec<[Range<usize>; 2]> = Vec::new();
        for paragraph in units.list[start..].split_inclusive(|unit| unit.gap == Gap::Break) {
            for pass in Windows::cover(paragraph.len(), PASS / 2, false) {
                let [own, seen] = pass.map(|part| start + part.start..start + part.end);
                match passes.last_mut() {
                    _ if own.end <= range.start => {}
                    _ if own.start >= range.end => return passes,
                    // Short paragraphs share a pass, in which each is a sequence of its own.
                    Some([shared, all]) if own.start == start && all.len() + seen.len() <= PASS / 2 => {
                        (shared.end, all.end) = (own.end, seen.end)
                    }
                    _ => passes.push([own, seen]),
                }
            }
            start += paragraph.len();
        }
        passes
    }

    /// The boundaries on the units in `range`, which do not depend on where the range starts or ends.
    pub fn predict(&self, units: &Units, range: Range<usize>) -> Vec<Boundary> {
        let mut boundaries = Vec::with_capacity(range.len());
        for [own, seen] in self.passes(units, range.clone()) {
            let start = own.start.max(range.start);
            let end = own.end.min(range.end);
            let rows = self.network.vocabulary.encode(
                &self.network.encoder,
                &self.weights,
                units.passage(seen.clone()),
            );
            let scores = self.network.score(&mut &self.weights, &rows);
            boundaries.extend((start..end).map(|index| {
                let unit = units.list[index];
                let scores = scores.row(index - seen.start);
                // White space always ends a token.
                let first = usize::from(unit.gap != Gap::None);
                let best = [Cut::Nothing, Cut::Word, Cut::MultiwordToken]
                    [first + simd::argmax(&scores[first..CUTS.end])];
                Boundary { cut: unit.given_cut.unwrap_or(best), sentence_end: scores[SENTENCE_END] }
            }));
        }
        boundaries
    }

    /// The sentence made of the units in `range`.
    pub fn sentence(&self, units: &Units, boundaries: &[Boundary], range: Range<usize>) -> Sentence {
        let origin = units.list[range.start].span().start;
        let text = &units.text[origin..units.list[range.end - 1].span().end];
        let mut sentence =
            Sentence { text: text.into(), words: Vec::with_capacity(range.len()), ..Sentence::default() };
        let mut first = range.start;
        for last in range.filter(|&index| boundaries[index].cut != Cut::Nothing) {
            let span = units.list[first].span().start - origin..units.list[last].span().end - origin;
            let form = &text[span.clone()];
            let misc = (units.list[last].gap == Gap::None).then(|| NO_SPACE_AFTER.into());
            let multiword = boundaries[last].cut == Cut::MultiwordToken;
            match multiword.then(|| self.network.header.expansions.expand(form)).flatten() {
                None => sentence.words.push(Word { span, misc, ..Word::new(form) }),
                Some(forms) => {
                    let before = sentence.words.len();
                    sentence.words.extend(forms.into_iter().map(Word::new));
                    Sentence::place_words(&mut sentence.words[before..], form, span.start);
                    let first = before + 1;
                    let last = sentence.words.len();
                    sentence.multiword_tokens.push(MultiwordToken {
                        first,
                        last,
                        form: form.into(),
                        span,
                        feats: None,
                        misc,
                    });
                }
            }
            if first == last && units.list[last].kind == units::Kind::Code {
                let targets =
                    NOT_CODE.map(|upos| Target::Tag { word: sentence.words.len(), upos: upos.into() });
                sentence.constraints.extend(targets.map(|target| Constraint { target, forbid: true }));
            }
            first = last + 1;
        }
        sentence
    }
}
