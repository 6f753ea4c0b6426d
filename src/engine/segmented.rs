//! Text whose boundaries are known, and the sentences that are built from it.

use std::ops::Range;

use super::Job;
use super::group::Group;
use super::text_options::TextSettings;
use crate::doc::{Constraint, NO_SPACE_AFTER, Sentence, Span, Target, Word};
use crate::markup::SourceMap;
use crate::model::entities;
use crate::model::segmenter::{Boundary, Cut};
use crate::stage::Size;

pub(super) struct Segmented {
    pub group: Group,
    pub boundaries: Vec<Boundary>,
}

impl Segmented {
    fn bytes(&self, units: &Range<usize>) -> Range<usize> {
        let list = &self.group.units.list;
        list[units.start].span().start..list[units.end - 1].span().end
    }

    fn text(&self, units: &Range<usize>) -> &str {
        &self.group.units.text[self.bytes(units)]
    }

    /// The way back from these bytes, and where they start in its prose.
    fn map(&self, bytes: &Range<usize>) -> Option<(&SourceMap, usize)> {
        let maps = &self.group.maps;
        let (own, map) = maps.get(maps.partition_point(|(own, _)| own.end <= bytes.start))?;
        bytes.start.checked_sub(own.start).map(|start| (map, start))
    }

    /// Given tokens stay as they are.
    fn own_words(&self, units: &Range<usize>) -> Option<Vec<Span>> {
        let given = self.group.units.list[units.clone()].iter().all(|unit| unit.given_cut.is_some());
        (!given).then(|| self.group.pipeline.tokenize(self.text(units)))?
    }

    pub fn size(&self, units: Range<usize>) -> Size {
        let words_of = |boundary: &Boundary| match boundary.cut {
            Cut::Nothing => 0,
            Cut::Word => 1,
            Cut::MultiwordToken => 2,
        };
        let found = || self.boundaries[units.clone()].iter().map(words_of).sum();
        let words = self.own_words(&units).map_or_else(found, |words| words.len());
        let bytes = self.bytes(&units);
        let source = self.map(&bytes).map_or(0, |(map, start)| map.span(start..start + bytes.len()).len());
        Size { words, bytes: bytes.len().max(source), ..Size::default() }
    }

    /// With its terms, and with the text and spans that it has in its source.
    pub fn sentence(&self, text: &TextSettings, units: Range<usize>) -> Option<Sentence> {
        let bytes = self.bytes(&units);
        let mut sentence = self.words(units)?;
        let terms = &self.group.terms;
        let terms = &terms[terms.partition_point(|term| term.bytes.start < bytes.start)..];
        let terms = &terms[..terms.partition_point(|term| term.bytes.end <= bytes.end)];
        let on_code = std::mem::take(&mut sentence.constraints);
        terms.iter().for_each(|term| term.constrain(&text.terms, &mut sentence, bytes.start));
        // A term's tag beats the rule for inline code.
        let tagged = sentence.constraints.iter().filter(|given| matches!(given.target, Target::Tag { .. }));
        let tagged: Vec<_> = tagged.map(Constraint::last_word).collect();
        sentence
            .constraints
            .extend(on_code.into_iter().filter(|rule| tagged.binary_search(&rule.last_word()).is_err()));
        let map = self.map(&bytes);
        if map.is_some() || !terms.is_empty() {
            // A term or inline code may be one word across two lines.
            for word in &mut sentence.words {
                if word.form.contains(['\n', '\r', '\t']) || word.form.contains("  ") {
                    word.form = word.form.split_whitespace().collect::<Vec<_>>().join(" ").into();
                    sentence.has_markup = true;
                }
            }
        }
        if let Some((map, start)) = map {
            map.restore(&mut sentence, start);
        }
        Some(sentence)
    }

    fn words(&self, units: Range<usize>) -> Option<Sentence> {
        let Some(spans) = self.own_words(&units) else {
            return Some(self.group.pipeline.model.segmenter.as_ref()?.sentence(
                &self.group.units,
                &self.boundaries,
                units,
            ));
        };
        let text = self.text(&units);
        let word = |span: Span| {
            let touches = text[span.end..].starts_with(|next: char| !next.is_whitespace());
            Word {
                misc: touches.then(|| NO_SPACE_AFTER.into()),
                span: span.clone(),
                ..Word::new(&text[span])
            }
        };
        Some(Sentence {
            text: text.into(),
            words: spans.into_iter().map(word).collect(),
            ..Sentence::default()
        })
    }
}

/// The parser obeys terms as it decodes. Other models get them laid over their results.
pub(super) fn impose_terms(job: &Job, sentence: &mut Sentence) {
    if sentence.error.is_some() {
        return;
    } else if job.labels_entities {
        sentence.entities.get_or_insert_default();
        entities::impose(sentence);
    }
    for constraint in
        sentence.constraints.iter().filter(|given| !given.forbid && job.options.task.keep.is_empty())
    {
        let (predicted, given) = match &constraint.target {
            Target::Lemma { word, lemma } => {
                (sentence.words.get_mut(word - 1).map(|word| &mut word.lemma), lemma)
            }
            Target::Tag { word, upos } => (sentence.words.get_mut(word - 1).map(|word| &mut word.upos), upos),
            _ => continue,
        };
        predicted.into_iter().flatten().for_each(|predicted| predicted.clone_from(given));
    }
}
