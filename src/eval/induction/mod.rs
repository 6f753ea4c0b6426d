//! The measures of grammar induction, as Kim, Dyer and Rush (2019) take them.

mod measures;
mod page;
mod plots;
mod symbols;
mod vectors;

pub use measures::{LENGTHS, Unlabelled, score_unlabelled};
pub use page::page;

use super::Mismatch;
use super::spans::check_same_words;
use crate::doc::{Sentence, Word};

const WORD_TAGS: [&str; 36] = [
    "CC", "CD", "DT", "EX", "FW", "IN", "JJ", "JJR", "JJS", "LS", "MD", "NN", "NNS", "NNP", "NNPS", "PDT",
    "POS", "PRP", "PRP$", "RB", "RBR", "RBS", "RP", "SYM", "TO", "UH", "VB", "VBD", "VBG", "VBN", "VBP",
    "VBZ", "WDT", "WP", "WP$", "WRB",
];

/// The system's trees without what the gold trees call punctuation, and without the sentences that then have
/// under two words. Where the tags are not the Penn Treebank's, a word is what has a letter or a digit.
fn comparable(gold: &[Sentence], system: &[Sentence]) -> Result<Vec<Sentence>, Mismatch> {
    check_same_words(gold, system)?;
    let words = gold.iter().flat_map(|sentence| &sentence.words);
    let penn = |word: &Word| WORD_TAGS.contains(&word.tree_tag());
    let by_tag = 2 * words.clone().filter(|word| penn(word)).count() > words.count();
    let stripped = gold.iter().zip(system).map(|(gold, system)| {
        let mut tree = Sentence { multiword_tokens: Vec::new(), ..system.clone() };
        tree.retain_words(
            &gold
                .words
                .iter()
                .map(|word| if by_tag { penn(word) } else { word.form.contains(char::is_alphanumeric) })
                .collect::<Vec<_>>(),
        );
        tree
    });
    Ok(stripped.filter(|tree| tree.words.len() > 1).collect())
}
