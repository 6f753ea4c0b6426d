//! Scores two files a stretch at a time, so that neither is ever in memory whole.

use std::borrow::Borrow;
use std::collections::HashSet;

use super::letter_case::Labels;
use super::{Mismatch, Report, alignment, conll, spans};
use crate::decode::cost::estimate;
use crate::doc::Sentence;
use crate::format::{AnnotationFormat, ReadError};
use crate::interrupt;
use crate::stage::Cost;

/// Short sentences of CoNLL-U are scored together, up to this many words.
const STRETCH_WORDS: usize = 500;

#[derive(Debug, thiserror::Error)]
pub enum StreamError<E = ReadError> {
    #[error("the gold file, {0}")]
    Gold(E),
    #[error("the system's file, {0}")]
    System(E),
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
}

/// The cost of [`evaluate_streams`] with its readers, for files of this many bytes together.
pub fn cost(bytes: usize, max_words: usize) -> Cost {
    let bytes = bytes as f64;
    let labels = (bytes / 4.0).min(2.0 * super::letter_case::MAX_LABELS as f64);
    let report = 4000.0 + 200.0 * labels + bytes;
    let sentences = (150.0 * bytes).min(4000.0 * (max_words + STRETCH_WORDS) as f64 + 4.0 * bytes);
    estimate(100.0 * bytes, 1e6 + sentences + 2.0 * report, report)
}

/// The metrics of the files' format, but for `ignored` phrase labels. Files of CoNLL-U must end a sentence at the same place at least once in `max_words` words.
pub fn evaluate_streams<E>(
    format: AnnotationFormat,
    [gold, system]: [&mut dyn Iterator<Item = Result<Sentence, E>>; 2],
    ignored: &[String],
    max_words: usize,
) -> Result<Report, StreamError<E>> {
    let mut gold = gold.map(|read| read.map_err(StreamError::Gold)).peekable();
    gold.peek().ok_or_else(Mismatch::no_gold)?;
    let mut system = system.map(|read| read.map_err(StreamError::System));
    run(format, [&mut gold, &mut system], ignored, max_words)
}

pub fn score(
    format: AnnotationFormat,
    gold: &[Sentence],
    system: &[Sentence],
    ignored: &[String],
) -> Result<Report, Mismatch> {
    run(format, [&mut gold.iter().map(Ok), &mut system.iter().map(Ok)], ignored, usize::MAX)
}

type Side<'a, S, E> = &'a mut dyn Iterator<Item = Result<S, E>>;

fn run<S: Borrow<Sentence>, E: From<Mismatch>>(
    format: AnnotationFormat,
    mut sides: [Side<S, E>; 2],
    ignored: &[String],
    max_words: usize,
) -> Result<Report, E> {
    let ignored: HashSet<&str> = ignored.iter().map(String::as_str).collect();
    let mut report = Report::default();
    let mut labels = Labels::default();
    let mut before = [0, 0];
    loop {
        interrupt::check();
        let stretch = match format {
            AnnotationFormat::Conllu => next_stretch(&mut sides, before, max_words)?,
            _ => next_pair(&mut sides, before[0])?,
        };
        let [gold, system] =
            stretch.each_ref().map(|side| side.iter().map(S::borrow).collect::<Vec<&Sentence>>());
        labels.add(format, [&gold, &system])?;
        match (format, &gold[..], &system[..]) {
            (AnnotationFormat::Conllu, ..) => conll::add([&gold, &system], before, &mut report)?,
            (AnnotationFormat::Brackets, [gold], [system]) => {
                spans::add_brackets(gold, system, &ignored, &mut report)
            }
            (AnnotationFormat::Iob, [gold], [system]) => spans::add_entities(gold, system, &mut report),
            _ => {}
        }
        if gold.is_empty() && system.is_empty() {
            labels.check()?;
            return Ok(report);
        }
        before = [before[0] + gold.len(), before[1] + system.len()];
    }
}

/// A sentence from each side, with the same words; or none from either.
fn next_pair<S: Borrow<Sentence>, E: From<Mismatch>>(
    sides: &mut [Side<S, E>; 2],
    before: usize,
) -> Result<[Vec<S>; 2], E> {
    match (sides[0].next().transpose()?, sides[1].next().transpose()?) {
        (Some(gold), Some(system)) => {
            spans::check_words(gold.borrow(), system.borrow(), before + 1)?;
            Ok([vec![gold], vec![system]])
        }
        (None, None) => Ok([Vec::new(), Vec::new()]),
        (gold, _) => {
            let longer = usize::from(gold.is_none());
            let mut counts = [before; 2];
            counts[longer] =
                (&mut sides[longer]).try_fold(before + 1, |count, read| read.map(|_| count + 1))?;
            Err(spans::unequal_counts(counts).into())
        }
    }
}

/// How far one side has been read.
#[derive(Clone, Copy, Default)]
struct Progress {
    words: usize,
    /// Without spaces.
    bytes: usize,
    /// Those of the last token, if it is one word.
    last_bytes: Option<usize>,
    ended: bool,
}

/// The sentences up to a place where both sides end one.
fn next_stretch<S: Borrow<Sentence>, E: From<Mismatch>>(
    sides: &mut [Side<S, E>; 2],
    before: [usize; 2],
    max_words: usize,
) -> Result<[Vec<S>; 2], E> {
    let mut stretch = [Vec::new(), Vec::new()];
    let mut progress = [Progress::default(); 2];
    let mut words_in_step = 0;
    loop {
        let [gold, system] = progress;
        let words = gold.words.max(system.words);
        let side = usize::from(gold.ended || (!system.ended && system.bytes < gold.bytes));
        if gold.bytes == system.bytes {
            // After any other ending, the official alignment may pair words across the boundary.
            let settled = gold.last_bytes.is_some() && gold.last_bytes == system.last_bytes;
            if (gold.ended && system.ended) || (words >= STRETCH_WORDS && (settled || words >= max_words)) {
                return Ok(stretch);
            }
            words_in_step = words;
        } else if progress[usize::from(system.bytes < gold.bytes)].ended {
            // One text is longer, which the alignment will report.
            return Ok(stretch);
        } else if words - words_in_step > max_words {
            let [gold, system] =
                stretch.each_ref().map(|side| side.iter().map(S::borrow).collect::<Vec<&Sentence>>());
            alignment::check_common_start([&gold, &system], before)?;
            let cause = format!("the files end no sentence at the same place within {max_words} words");
            return Err(Mismatch(cause).into());
        }
        let Some(sentence) = sides[side].next().transpose()? else {
            progress[side].ended = true;
            continue;
        };
        for token in sentence.borrow().tokens() {
            let bytes = alignment::unspaced(token.form).map(str::len).sum();
            progress[side].bytes += bytes;
            progress[side].last_bytes = (token.words.len() == 1).then_some(bytes);
        }
        progress[side].words += sentence.borrow().words.len();
        stretch[side].push(sentence);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::doc::Word;
    use crate::format::AnnotationFormat::{Conllu, Iob};

    /// The words `w0`, `w1` and so on, in sentences of one length.
    fn file(words: std::ops::Range<usize>, length: usize) -> Vec<Sentence> {
        let words: Vec<_> = words.map(|number| Word::new(format!("w{number}"))).collect();
        words.chunks(length).map(|words| Sentence::from_words(words.into())).collect()
    }

    fn streamed(
        format: AnnotationFormat,
        files: [Vec<Sentence>; 2],
        max_words: usize,
    ) -> Result<Report, String> {
        let [mut gold, mut system] = files.map(|file| file.into_iter().map(Ok::<_, ReadError>));
        evaluate_streams(format, [&mut gold, &mut system], &[], max_words).map_err(|error| error.to_string())
    }

    #[test]
    fn stretches_add_up_to_the_whole() {
        let files = [file(0..3001, 2), file(0..3001, 3)];
        let mut whole = Report::default();
        let [gold, system] = files.each_ref().map(|file| file.iter().collect::<Vec<_>>());
        conll::add([&gold, &system], [0, 0], &mut whole).unwrap();
        let report = streamed(Conllu, files, 10).unwrap();
        assert_eq!((&report.metrics, &report.by_length), (&whole.metrics, &whole.by_length));
        assert_eq!(report.get("Words").unwrap().correct, 3001);
    }

    #[test]
    fn a_difference_is_named_wherever_it_lies() {
        let error =
            |format, system, max_words| streamed(format, [file(0..3000, 2), system], max_words).unwrap_err();
        assert!(
            error(Conllu, file(0..2998, 2), 10)
                .contains("`w2998w2999` in sentence 1500, where the system's ends")
        );
        assert!(error(Conllu, file(0..9000, 2), 10).contains("the gold file ends"));
        let skipping = [file(0..2000, 2), file(2001..3000, 2)].concat();
        assert!(error(Conllu, skipping, 10).contains("in sentence 1001"));
        assert!(error(Conllu, file(0..3000, 301), 100).contains("within 100 words"));
        assert!(error(Iob, file(0..3010, 2), 10).contains("1500 sentences, and the system's 1505"));
    }
}
