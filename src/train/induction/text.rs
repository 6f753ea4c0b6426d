//! The sentences that a grammar is induced from. Only their words are read.

use anyhow::{Result, ensure};
use rand::SeedableRng;
use rand::seq::SliceRandom;

use crate::doc::Sentence;
use crate::model::induced::Header;
use crate::model::induced::words::{Lexicon, Seen, UNKNOWN, entries, kept_ids};
use crate::train::config::InductionConfig;
use crate::train::corpus::Corpus;
use crate::train::counts::Counts;
use crate::train::run::Random;

/// A twentieth of the sentences are held out, up to this many.
const MOST_HELD_OUT: usize = 500;
/// An unknown word's class needs this many words to get an entry.
const CLASS_WORDS: usize = 20;

pub struct Text<'a> {
    /// Those that are trained on, and then those held out.
    pub sentences: Vec<(&'a Corpus, Seen)>,
    pub trained: usize,
    pub header: Header,
}

impl<'a> Text<'a> {
    pub fn new(config: &InductionConfig, corpora: &'a [Corpus]) -> Result<Self> {
        let mut all: Vec<_> = Corpus::each_sentence(corpora).collect();
        let lone_share = (all.iter().filter(|(_, sentence)| kept_ids(sentence).len() == 1).count() + 1)
            as f64
            / (all.len() + 2) as f64;
        all.retain(|(_, sentence)| (2..=config.lengths[1]).contains(&kept_ids(sentence).len()));
        ensure!(
            all.len() >= 2,
            "induction needs at least two sentences of 2 to {} words, and the text has {}",
            config.lengths[1],
            all.len()
        );
        all.shuffle(&mut Random::seed_from_u64(0));
        let trained = all.len() - (all.len() / 20).clamp(1, MOST_HELD_OUT);

        let of_sentence = |(_, sentence): &(_, &'a Sentence)| {
            let sentence: &'a Sentence = sentence;
            kept_ids(sentence)
                .into_iter()
                .enumerate()
                .map(|(at, id)| entries(&sentence.words[id - 1].form, at == 0))
        };
        let seen = || all[..trained].iter().flat_map(of_sentence);
        // Words that are seen once stay unknown, or a small text would not show how likely a new word is.
        let common = seen().map(|[word, _]| word).collect::<Counts<_>>().repeated(config.words);
        let mut words: Vec<_> = [UNKNOWN.into()].into_iter().chain(common).collect();
        let known: rustc_hash::FxHashSet<_> = words.iter().cloned().collect();
        let classes: Counts<_> = seen()
            .filter(|[word, class]| config.word_classes && !known.contains(word) && class != UNKNOWN)
            .map(|[_, class]| class)
            .collect();
        words.extend(
            classes.ranked().into_iter().filter(|&(_, count)| count >= CLASS_WORDS).map(|(class, _)| class),
        );

        let lexicon = Lexicon::new(&words);
        let mut counts = vec![0; words.len()];
        let sentences: Vec<_> =
            all.iter().map(|&(corpus, sentence)| (corpus, lexicon.see(sentence))).collect();
        sentences.iter().flat_map(|(_, seen)| &seen.words).for_each(|&word| counts[word as usize] += 1);
        let header = Header {
            shape: config.shape,
            seeds: 0,
            words,
            counts,
            lone_share,
            bias: config.bias,
            votes: config.votes,
            samples: config.samples,
        };
        Ok(Self { sentences, trained, header })
    }
}
