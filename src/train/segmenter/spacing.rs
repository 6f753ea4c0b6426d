//! Bracketed trees have lost their spacing. This puts it back, as the corpora that have theirs would.

use rustc_hash::FxHashMap;

use super::augmentation::SurfaceToken;
use crate::doc::Sentence;
use crate::model::segmenter::{Cut, Expansions};

#[derive(Clone, Copy, Default)]
struct AdjacencyCounts {
    seen: usize,
    touches_previous: usize,
    touches_next: usize,
}

impl AdjacencyCounts {
    /// In percent, for the word before and the word after.
    fn touching(self) -> [usize; 2] {
        [self.touches_previous, self.touches_next].map(|count| 100 * count / (self.seen + 1))
    }
}

pub struct Spacing<'a>(FxHashMap<&'a str, AdjacencyCounts>);

impl<'a> Spacing<'a> {
    pub fn learn(sentences: impl Iterator<Item = &'a Sentence>) -> Self {
        let mut counts: FxHashMap<&str, AdjacencyCounts> = FxHashMap::default();
        for words in sentences.map(|sentence| &sentence.words) {
            let touch = |first: usize| {
                words.get(first + 1).is_some_and(|next| words[first].span.end >= next.span.start)
            };
            for (index, word) in words.iter().enumerate() {
                // A word touches the mark beside it because of the mark.
                let own = |other: usize| {
                    !word.form.contains(char::is_alphanumeric)
                        || words[other].form.contains(char::is_alphanumeric)
                };
                let entry = counts.entry(&word.form).or_default();
                entry.seen += 1;
                entry.touches_previous += usize::from(index > 0 && touch(index - 1) && own(index - 1));
                entry.touches_next += usize::from(touch(index) && own(index + 1));
            }
        }
        Self(counts)
    }

    /// Whether the token touches the one before it, and the one after. `quoting` follows the straight quotes.
    fn leaning(&self, form: &str, quoting: &mut bool, last: bool) -> [bool; 2] {
        if form == "\"" {
            *quoting = !*quoting && !last;
            return [!*quoting, *quoting];
        }
        self.0.get(form).copied().unwrap_or_default().touching().map(|share| share > 60)
    }

    /// For tokens that are right, but were written with spaces between them all.
    pub fn close_up(&self, mut tokens: Vec<SurfaceToken>) -> Vec<SurfaceToken> {
        let mut quoting = false;
        for at in 0..tokens.len() {
            let last = at + 1 == tokens.len();
            let [leans_back, leans_on] = self.leaning(&tokens[at].form, &mut quoting, last);
            // An elided multiword token, such as Italian `dell'`, is no word of the corpora.
            let elided = tokens[at].cut == Cut::MultiwordToken && tokens[at].form.ends_with(['\'', '’']);
            tokens[at].space_after &= last || !(leans_on || elided);
            if leans_back && at > 0 {
                tokens[at - 1].space_after = false;
            }
        }
        tokens
    }

    pub fn restore(&self, sentence: &Sentence, expansions: &Expansions) -> Vec<SurfaceToken> {
        let mut tokens = Vec::<SurfaceToken>::new();
        let mut quoting = false;
        for (index, word) in sentence.words.iter().enumerate() {
            let form = word.form.as_str();
            let [leans_back, leans_on] = self.leaning(form, &mut quoting, index + 1 == sentence.words.len());
            match tokens.last_mut().filter(|_| leans_back) {
                Some(last)
                    if form.contains(char::is_alphabetic)
                        && expansions.expand(&(last.form.clone() + form)).is_some() =>
                {
                    (last.form, last.cut) = (last.form.clone() + form, Cut::MultiwordToken);
                    continue;
                }
                Some(last) => last.space_after = false,
                None => {}
            }
            tokens.push(SurfaceToken {
                form: form.into(),
                space_after: !leans_on || index + 1 == sentence.words.len(),
                cut: Cut::Word,
            });
        }
        tokens
    }
}
