mod brute_force;
mod examples;
mod mistakes;
mod relations;

use super::*;
use crate::doc::{Sentence, Word};

fn search(language: Language, source: &str) -> Search {
    let pattern = Pattern::parse(language, source, Graph::Basic);
    Search::new(vec![pattern.unwrap_or_else(|error| panic!("{error}\n{}", error.excerpt))])
}

fn phrase_tree(brackets: &str) -> Sentence {
    crate::format::brackets::read(brackets.as_bytes()).unwrap().remove(0)
}

/// From words written `form/lemma/UPOS/head/deprel`, each with its features after one more slash.
fn dependency_tree(words: &str) -> Sentence {
    let word = |word: &str| {
        let columns: Vec<_> = word.split('/').collect();
        Word {
            lemma: Some(columns[1].into()),
            upos: Some(columns[2].into()),
            head: columns[3].parse().ok(),
            deprel: Some(columns[4].into()),
            feats: columns.get(5).map(|&feats| feats.into()),
            ..Word::new(columns[0])
        }
    };
    Sentence::from_words(words.split_whitespace().map(word).collect())
}
