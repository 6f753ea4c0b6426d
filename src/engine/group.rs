//! The text of all the sources that have one pipeline, cut into units.

use std::ops::Range;
use std::sync::Arc;

use super::text_options::TextSettings;
use super::{Content, EngineError, Pipeline, SentenceMode};
use crate::doc::Sentence;
use crate::markup::{Markup, Paragraph, Prose, SourceMap, read_plain};
use crate::model::segmenter::{Boundary, Breaks, Conventions, Cut, Ends, Gap, TermMatch, Units, adjust_ends};

/// The units whose boundaries one task predicts.
pub(super) const WINDOW: usize = 4096;

pub(super) struct Group {
    pub pipeline: Arc<Pipeline>,
    pub conventions: &'static Conventions,
    pub units: Units,
    /// For each source that differs from what is analysed, its bytes in the units' text and the way back.
    pub maps: Vec<(Range<usize>, SourceMap)>,
    pub terms: Vec<TermMatch>,
    needs_segmenter: bool,
}

/// Where one source is in its group.
#[derive(Default)]
pub(super) struct Placed {
    pub bytes: Range<usize>,
    pub units: Range<usize>,
    pub map: Option<usize>,
    /// Where sentences may end, if they are to be found.
    pub ends: Option<Ends>,
    /// Their offsets count from the first of `bytes`.
    pub paragraphs: Vec<Paragraph>,
    /// Whether the first goes on from the stretch before.
    pub mid_paragraph: bool,
    pub given: Vec<Sentence>,
}

impl Placed {
    pub fn memory(&self) -> usize {
        self.paragraphs.capacity() * size_of::<Paragraph>()
    }
}

impl Group {
    pub fn new(pipeline: Arc<Pipeline>) -> Self {
        let conventions = Conventions::of(&pipeline.task.language);
        let units = Units::default();
        Self { pipeline, conventions, units, maps: Vec::new(), terms: Vec::new(), needs_segmenter: false }
    }

    pub fn memory(&self) -> usize {
        let maps = self.maps.iter().map(|(_, map)| size_of::<SourceMap>() + map.memory());
        self.units.text.capacity() + self.terms.capacity() * size_of::<TermMatch>() + maps.sum::<usize>()
    }

    /// The text that a source's offsets refer to.
    pub fn source(&self, placed: &Placed) -> &str {
        placed.map.map_or(&self.units.text[placed.bytes.clone()], |map| &self.maps[map].1.source)
    }

    pub fn push(
        &mut self,
        text: &TextSettings,
        content: Content,
        mid_paragraph: bool,
    ) -> Result<Placed, EngineError> {
        let first_byte = self.units.text.len();
        let first_unit = self.units.list.len();
        let is_raw = matches!(content, Content::Text(_) | Content::Prose(_));
        if !is_raw && text.markup.is_some_and(|markup| markup != Markup::Plain) {
            return Err(EngineError::invalid(
                "markup",
                "only raw text has markup, and here the words are given",
            ));
        }
        let mut placed = match content {
            Content::Text(source) => {
                // The stretch before ended with a line, so one more line end leaves a blank line.
                let space = &source[..source.len() - source.trim_start().len()];
                let mid_paragraph = mid_paragraph && !space.contains('\n');
                let segmenter = self.pipeline.model.segmenter.as_ref();
                let prose =
                    read_plain(source, text.newlines, &|word| segmenter.is_some_and(|own| own.knows(word)));
                Placed { mid_paragraph, ..self.push_prose(text, prose, Ends::Anywhere) }
            }
            Content::Prose(prose) => self.push_prose(text, *prose, Ends::MostlyPunctuated),
            Content::Tokens(sentences) => {
                self.push_tokens(text, &sentences)?;
                Placed { ends: text.ends(None), ..Placed::default() }
            }
            Content::Sentences(_) if text.sentences.is_some_and(|mode| mode != SentenceMode::Lines) => {
                return Err(EngineError::invalid("sentences", "CoNLL-U input keeps its own sentences"));
            }
            Content::Sentences(mut given) => {
                given.iter_mut().for_each(|sentence| find_terms_in_given(text, sentence));
                Placed { given, ..Placed::default() }
            }
        };
        let Pipeline { model, .. } = &*self.pipeline;
        if model.segmenter.is_none() && self.units.list.len() > first_unit {
            let cause = format!("`{}` finds no words itself, and `en` is not there to find them", model.name);
            return Err(EngineError::invalid("model", cause));
        }
        placed.bytes = first_byte..self.units.text.len();
        placed.units = first_unit..self.units.list.len();
        self.needs_segmenter |= is_raw || placed.ends.is_some();
        self.terms.extend(self.units.find_terms(placed.units.clone(), &text.terms, is_raw));
        Ok(placed)
    }

    fn push_prose(&mut self, text: &TextSettings, prose: Prose, ends: Ends) -> Placed {
        let start = self.units.push_prose(&prose, text.breaks(), &text.abbreviations, self.conventions);
        let map = (prose.text != prose.map.source).then(|| {
            self.maps.push((start..self.units.text.len(), prose.map));
            self.maps.len() - 1
        });
        Placed { map, ends: text.ends(Some(ends)), paragraphs: prose.paragraphs, ..Placed::default() }
    }

    fn push_tokens(&mut self, text: &TextSettings, sentences: &[Vec<String>]) -> Result<(), EngineError> {
        for (index, words) in sentences.iter().enumerate() {
            if words.is_empty() {
                return Err(EngineError::invalid(
                    format!("tokens[{index}]"),
                    "a sentence needs at least one word",
                ));
            }
            let ends = index + 1 == sentences.len() || text.sentences != Some(SentenceMode::Single);
            for (position, word) in words.iter().enumerate() {
                if word.trim().is_empty() {
                    return Err(EngineError::invalid(
                        format!("tokens[{index}][{position}]"),
                        "a word cannot be blank",
                    ));
                }
                let gap = if ends && position + 1 == words.len() { Gap::Break } else { Gap::Space };
                self.units.push_word(word, gap, &text.abbreviations);
            }
        }
        Ok(())
    }

    pub fn predict(&self, start: usize) -> Vec<Boundary> {
        let window = start..self.units.list.len().min(start + WINDOW);
        if let Some(segmenter) = self.pipeline.model.segmenter.as_ref().filter(|_| self.needs_segmenter) {
            return segmenter.predict(&self.units, window);
        }
        let cuts = self.units.list[window].iter().map(|unit| unit.given_cut.unwrap_or(Cut::Word));
        cuts.map(|cut| Boundary { cut, sentence_end: 0.0 }).collect()
    }
}

fn find_terms_in_given(text: &TextSettings, sentence: &mut Sentence) {
    if !text.terms.is_empty() {
        let mut units = Units::default();
        units.push_text(&sentence.text, Breaks::Never, &text.abbreviations);
        for found in units.find_terms(0..units.list.len(), &text.terms, false) {
            found.constrain(&text.terms, sentence, 0);
        }
    }
}

/// A byte offset late in a paragraph at which a sentence most likely starts, for streaming a huge one.
pub(super) fn late_sentence_start(text: &TextSettings, pipeline: Arc<Pipeline>, paragraph: &str) -> usize {
    let from = paragraph.floor_char_boundary(paragraph.len().saturating_sub(WINDOW));
    let mut group = Group::new(pipeline);
    let Ok(placed) = group.push(text, Content::Text(paragraph[from..].into()), false) else {
        return paragraph.len();
    };
    let Group { units, conventions, .. } = &group;
    let mut boundaries = group.predict(0);
    adjust_ends(units, &mut boundaries, placed.units, placed.ends.unwrap_or(Ends::Anywhere), conventions);
    let odds = |&index: &usize| match units.list[index].gap {
        Gap::Break => f32::MAX,
        _ if boundaries[index].cut == Cut::Nothing => f32::MIN,
        _ => boundaries[index].sentence_end,
    };
    // The units at either edge lack their full context.
    let inner = units.list.len() / 4..units.list.len() * 3 / 4;
    let Some(last) = inner.max_by(|a, b| odds(a).total_cmp(&odds(b))) else { return paragraph.len() };
    let start = units.list[last + 1].span().start;
    let start = from + placed.map.map_or(start, |map| group.maps[map].1.start(start));
    // A line keeps its indent and its marks of quotation.
    let before = paragraph[..start].trim_end_matches([' ', '\t', '>']);
    if before.ends_with('\n') { before.len() } else { start }
}
