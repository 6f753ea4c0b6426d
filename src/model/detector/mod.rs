//! Tells which language a text is in: by its script, and within a script by a small classifier.

mod classifier;
mod common_words;
mod languages;
#[cfg(feature = "train")]
mod learn;
mod script;
#[cfg(test)]
mod tests;
mod words;

use languages::{CLASSES, ENGLISH};
#[cfg(feature = "train")]
pub use learn::learn;
use script::Script;
use words::{Sample, Word};

/// How much a word counts if it is capitalised, if it is so but comes first, and if it is quoted.
const NAME_WEIGHT: f32 = 0.4;
const FIRST_WEIGHT: f32 = 0.7;
const QUOTE_WEIGHT: f32 = 0.4;

/// In log-odds, the head start of English; the same in a text of names alone; and that of a language with no model.
const ENGLISH_PRIOR: f32 = 4.0;
const NAMES_PRIOR: f32 = 8.0;
const UNSUPPORTED_PRIOR: f32 = -4.0;
/// With this lead for each word, English wins on whole words, and n-grams are not read.
const SURE_LEAD: f32 = 0.4;
/// A language with no model must lead English by this.
const LEAD_FOR_A_REFUSAL: f32 = 12.0;
/// A text is refused only on this many words that are no names.
const WORDS_FOR_A_REFUSAL: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Language {
    /// Of ISO 639-1.
    pub code: &'static str,
    /// In English.
    pub name: &'static str,
}

/// `None` for doubt. It reads at most 1,280 bytes of the text.
pub fn detect(text: &str) -> Option<Language> {
    let sample = Sample::of(text);
    let (script, is_clear) = main_script(&sample)?;
    match script {
        Script::Of(language) => (is_clear || language.code == "ko").then_some(language),
        Script::Han | Script::Kana => Some(chinese_or_japanese(&sample)),
        Script::Latin | Script::Cyrillic | Script::Arabic => classify(&sample, script, is_clear),
    }
}

/// Each word with how much it counts. Names and quotations are often in another language than their text.
fn with_weights(sample: &Sample) -> impl Iterator<Item = (&Word, f32)> {
    let has_frame = sample.words.iter().filter(|word| !word.quoted).nth(1).is_some();
    sample.words.iter().map(move |word| {
        let name = if !word.capitalised {
            1.0
        } else if word.first {
            FIRST_WEIGHT
        } else {
            NAME_WEIGHT
        };
        (word, if word.quoted && has_frame { name * QUOTE_WEIGHT } else { name })
    })
}

fn weighted(sample: &Sample, script: Script) -> impl Iterator<Item = (&[char], f32)> {
    with_weights(sample)
        .filter(move |(word, _)| word.script == script)
        .map(|(word, weight)| (sample.letters(word), weight))
}

/// The script of most words, and whether they are enough to refuse the text on.
fn main_script(sample: &Sample) -> Option<(Script, bool)> {
    let mut counts = Vec::<(Script, f32)>::new();
    for (word, weight) in with_weights(sample) {
        let script = if word.script == Script::Kana { Script::Han } else { word.script };
        let count = weight * script.words_in(sample.letters(word).len());
        match counts.iter_mut().find(|entry| entry.0 == script) {
            Some(entry) => entry.1 += count,
            None => counts.push((script, count)),
        }
    }
    let total: f32 = counts.iter().map(|entry| entry.1).sum();
    let (script, count) =
        counts.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|entry| entry.1 > 0.0)?;
    // One character is a symbol, or part of a face.
    let is_symbol = script == Script::Han && count < 1.0;
    (!is_symbol).then_some((script, count >= WORDS_FOR_A_REFUSAL && count >= 0.6 * total))
}

/// Chinese quotes a Japanese name now and then, but hardly any Japanese does without kana.
fn chinese_or_japanese(sample: &Sample) -> Language {
    let letters = |script| weighted(sample, script).map(|(letters, _)| letters.len()).sum::<usize>();
    match 8 * letters(Script::Kana) > letters(Script::Han) {
        true => Language { code: "ja", name: "Japanese" },
        false => Language { code: "zh", name: "Chinese" },
    }
}

fn classify(sample: &Sample, script: Script, is_clear: bool) -> Option<Language> {
    if script == Script::Latin {
        let scores = classifier::score(weighted(sample, script), false);
        let words = sample.words.len() as f32;
        if scores[1..CLASSES.len()].iter().all(|other| scores[ENGLISH] - other > SURE_LEAD * (words + 2.0)) {
            return Some(CLASSES[ENGLISH].language);
        }
    }
    if let Some(language) = is_clear.then(|| common_words::language(sample)).flatten() {
        return Some(language);
    }
    let scores = classifier::score(weighted(sample, script), true);
    let only_names = sample.words.iter().all(|word| word.capitalised || sample.letters(word).len() == 1);
    let prior = |class: usize| match class {
        ENGLISH if only_names => NAMES_PRIOR,
        ENGLISH => ENGLISH_PRIOR,
        _ if CLASSES[class].supported => 0.0,
        _ => UNSUPPORTED_PRIOR,
    };
    let classes = (0..CLASSES.len()).filter(|&class| CLASSES[class].script == script);
    let best = classes.max_by(|&a, &b| (scores[a] + prior(a)).total_cmp(&(scores[b] + prior(b))))?;
    let is_far_from_english = script != Script::Latin || scores[best] - scores[ENGLISH] > LEAD_FOR_A_REFUSAL;
    (CLASSES[best].supported || (is_clear && is_far_from_english)).then_some(CLASSES[best].language)
}
