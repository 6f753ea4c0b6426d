//! What the segmenter learns from: the paragraphs of the corpora.

mod augmentation;
mod spacing;
mod typography;

use std::sync::Arc;

use anyhow::Result;
use augmentation::{Augmenter, SurfaceToken};
use rand::RngExt;
use rand::seq::IndexedRandom;
use spacing::Spacing;

use super::config::{Schedule, SegmenterConfig};
use super::corpus::Corpus;
use super::counts::store_features;
use super::fit::{Example, Objective};
use super::pretrained::Start;
use super::run::{Random, Run};
use super::{loss, noise};
use crate::doc::{Layer, Sentence};
use crate::model::segmenter::{
    Abbreviations, Breaks, CUTS, Cut, Expansions, Gap, Header, NAME, Network, SENTENCE_END, Units,
};
use crate::model::vocabulary::Pieces;
use crate::nn::{Layout, Tape, Tensors};

/// A longer paragraph makes several examples.
const MAX_SENTENCES: usize = 12;
/// How often a paragraph is shown as given tokens.
const SPACED: f64 = 0.06;
/// How often it is open to a change of letter case.
const RECASED: f32 = 0.04;
/// How often a sentence is swapped for another, to show more of the ways in which two can meet.
const SWAPPED: f64 = 0.15;
/// How often it is swapped for one of a single word, which is easily taken for an abbreviation.
const SHORTENED: f64 = 0.06;
/// What the recipe's typography lists counts as seen this often, so that it gets into the vocabulary.
const LISTED_COUNT: usize = 100;

pub struct SegmenterObjective<'a> {
    config: &'a SegmenterConfig,
    start: Start,
    description: Tensors,
    network: Network,
    paragraphs: Vec<Paragraph<'a>>,
    /// The sentences that end no paragraph, and the one-word sentences, by paragraph and position.
    inner: Vec<(usize, usize)>,
    short: Vec<(usize, usize)>,
    augmenter: Augmenter<'a>,
}

struct Paragraph<'a> {
    corpus: &'a Corpus,
    sentences: Vec<(&'a Sentence, Vec<SurfaceToken>)>,
    /// Trees split words by other rules than the corpora with text, so beside those they teach only full stops.
    teaches_all_cuts: bool,
}

/// Text with the right boundary on each of its units.
#[derive(Default)]
struct LabelledUnits {
    units: Units,
    cuts: Vec<Option<Cut>>,
    sentence_ends: Vec<bool>,
}

impl LabelledUnits {
    fn push(&mut self, paragraph: impl Iterator<Item = Vec<SurfaceToken>>, teaches_all_cuts: bool) {
        let origin = self.units.text.len();
        let mut text = String::new();
        let mut ends = Vec::new();
        for tokens in paragraph {
            for (index, token) in tokens.iter().enumerate() {
                text.push_str(&token.form);
                ends.push((origin + text.len(), token.cut, index + 1 == tokens.len()));
                text.extend(token.space_after.then_some(' '));
            }
        }
        self.units.push_text(&text, Breaks::Never, &Abbreviations::default());
        for unit in &self.units.list[self.cuts.len()..] {
            let end = ends.binary_search_by_key(&unit.span().end, |end| end.0).ok().map(|found| ends[found]);
            let cut = end.map_or(if unit.gap == Gap::None { Cut::Nothing } else { Cut::Word }, |end| end.1);
            self.cuts.push(
                (teaches_all_cuts || self.units.text[unit.span().end..].starts_with(". ")).then_some(cut),
            );
            self.sentence_ends.push(end.is_some_and(|end| end.2));
        }
    }
}

/// Trees do not mark their paragraphs. A sentence without a final mark is most often a heading, which ends one.
fn same_paragraph(corpus: &Corpus, sentence: &Sentence, next: &Sentence) -> bool {
    if corpus.has(Layer::Tokens) {
        !next.starts_paragraph()
    } else {
        !sentence.text.ends_with(char::is_alphanumeric)
    }
}

impl<'a> SegmenterObjective<'a> {
    pub fn new(run: &Run<'a>, corpora: &'a [Corpus], pieces: Option<Arc<Pieces>>) -> Result<Self> {
        let config = &run.config.segmenter;
        let mut description = Tensors::default();
        let with_text =
            || Corpus::label_sources(corpora, Layer::Tokens).into_iter().flat_map(|corpus| &corpus.sentences);
        let expansions = Expansions::learn(with_text());
        let natural =
            Corpus::label_sources(corpora, Layer::Tokens).into_iter().filter(|corpus| !corpus.pretokenized);
        let spacing = Spacing::learn(natural.flat_map(|corpus| &corpus.sentences));
        let mut paragraphs = Vec::new();
        // The lines of a file of entities are often whole messages, not sentences.
        let divided = |corpus: &&Corpus| {
            corpus.has(Layer::Tokens)
                || (corpus.has(Layer::Constituency) && !corpus.silver.contains(&Layer::Constituency))
        };
        let any_divided = corpora.iter().any(|corpus| divided(&corpus));
        for corpus in corpora.iter().filter(|corpus| !any_divided || divided(corpus)) {
            let typed = |sentence| {
                (
                    sentence,
                    if corpus.pretokenized {
                        spacing.close_up(augmentation::as_written(sentence))
                    } else if corpus.has(Layer::Tokens) {
                        augmentation::as_written(sentence)
                    } else {
                        spacing.restore(sentence, &expansions)
                    },
                )
            };
            let teaches_all_cuts = corpus.has(Layer::Tokens) || with_text().next().is_none();
            let whole = corpus.sentences.chunk_by(|sentence, next| same_paragraph(corpus, sentence, next));
            for sentences in whole.flat_map(|paragraph| paragraph.chunks(MAX_SENTENCES)) {
                paragraphs.push(Paragraph {
                    corpus,
                    sentences: sentences.iter().map(typed).collect(),
                    teaches_all_cuts,
                });
            }
        }
        let mut labelled_units = LabelledUnits::default();
        for paragraph in &paragraphs {
            labelled_units.push(paragraph.sentences.iter().map(|(_, tokens)| tokens.clone()), true);
        }
        let listed: Vec<_> = run.config.typography.forms().map(SurfaceToken::word).collect();
        labelled_units.push(std::iter::repeat_n(listed, LISTED_COUNT), true);
        store_features(
            NAME,
            (0..labelled_units.cuts.len()).map(|index| labelled_units.units.position(index)),
            config.features,
            &[],
            &mut description,
        );
        description.insert_json(NAME, &Header { encoder: config.encoder, expansions });
        let start = Start::new(NAME, config.transformer.as_ref(), run.data, corpora, &mut description)?;
        let mut network = Network::load(&description, pieces)?;
        start.mark_origins(&mut network.layout);
        let labelled = corpora.iter().filter(|corpus| !corpus.silver.contains(&Layer::Tokens));
        let augmenter = Augmenter::new(labelled.flat_map(|corpus| &corpus.sentences), &run.config.typography);
        let mut inner = Vec::new();
        let mut short = Vec::new();
        for (number, paragraph) in
            paragraphs.iter().enumerate().filter(|(_, paragraph)| paragraph.teaches_all_cuts)
        {
            for (index, (_, tokens)) in paragraph.sentences.iter().enumerate() {
                inner.extend((index + 1 < paragraph.sentences.len()).then_some((number, index)));
                short.extend(
                    matches!(&tokens[..], [word, mark] if word.is_word() && !mark.is_word())
                        .then_some((number, index)),
                );
            }
        }
        Ok(Self { config, start, network, description, paragraphs, inner, short, augmenter })
    }
}

impl Objective for SegmenterObjective<'_> {
    fn name(&self) -> &'static str {
        NAME
    }

    fn schedule(&self) -> Schedule {
        self.config.schedule
    }

    fn variant(&self) -> String {
        format!("{:?} {:?}", self.config.transformer, self.augmenter.typography)
    }

    fn start(&self) -> Tensors {
        self.start.values.clone()
    }

    fn description(&self) -> &Tensors {
        &self.description
    }

    fn layout(&self) -> &Layout {
        &self.network.layout
    }

    fn examples(&self) -> Vec<Example<'_>> {
        let words = |paragraph: &Paragraph| paragraph.sentences.iter().map(|(_, tokens)| tokens.len()).sum();
        self.paragraphs
            .iter()
            .map(|paragraph| Example { corpus: paragraph.corpus, words: words(paragraph) })
            .collect()
    }

    fn loss(&self, tape: &mut Tape, examples: &[usize], random: &mut Random) -> f32 {
        let mut labelled_units = LabelledUnits::default();
        for paragraph in examples.iter().map(|&example| &self.paragraphs[example]) {
            let spaced = random.random_bool(SPACED);
            let case = noise::case(random.random::<f32>() / RECASED);
            let typed = paragraph.sentences.iter().enumerate().map(|(index, own)| {
                let pool = match random.random::<f64>() {
                    // The last sentence shows how paragraphs end.
                    _ if index + 1 == paragraph.sentences.len() => &[][..],
                    chance if chance < SHORTENED => &self.short,
                    chance if chance < SHORTENED + SWAPPED => &self.inner,
                    _ => &[],
                };
                let (sentence, tokens) = pool
                    .choose(random)
                    .map_or(own, |&(paragraph, index)| &self.paragraphs[paragraph].sentences[index]);
                let mut tokens = if spaced { augmentation::spaced(sentence) } else { tokens.clone() };
                self.augmenter.vary(&mut tokens, random);
                if let Some(change) = case {
                    tokens.iter_mut().for_each(|token| token.form = change(&token.form));
                }
                tokens
            });
            labelled_units.push(typed, paragraph.teaches_all_cuts);
        }
        let input =
            self.network.vocabulary.input(labelled_units.units.passage(0..labelled_units.cuts.len()), || {
                self.config.schedule.hide(random)
            });
        let rows = self.network.encoder.encode(tape, &input);
        let node = self.network.score(tape, &rows);
        let (scores, grad) = tape.scores(&node);
        let mut total = 0.0;
        for (row, unit) in labelled_units.units.list.iter().enumerate() {
            let scores = scores.row(row);
            let grad = grad.row_mut(row);
            if let Some(cut) = labelled_units.cuts[row] {
                total += loss::choice(&scores[CUTS], &mut grad[CUTS], cut as usize);
            }
            if unit.gap != Gap::Break {
                total += loss::decisions(
                    &scores[SENTENCE_END..],
                    &mut grad[SENTENCE_END..],
                    labelled_units.sentence_ends[row].then_some(0),
                );
            }
        }
        total
    }
}
