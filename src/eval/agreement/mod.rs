//! Subject-verb number agreement, drawn from a treebank (Linzen, Dupoux and Goldberg 2016), and the same with nonce
//! content words (Gulordava et al. 2018).

mod forms;

use std::collections::BTreeMap;

use forms::{Forms, Number, feature};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde::Serialize;

use crate::doc::{Likelihood, Sentence, Word, dependents};

/// The last group has this many attractors or more.
pub const MOST_ATTRACTORS: usize = 4;

pub struct AgreementTest {
    /// The sentence as it is, and with its verb in the other number.
    pub sentences: [Sentence; 2],
    /// An index into their words.
    verb: usize,
    /// The nouns between the subject and the verb whose number is not the subject's.
    attractors: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Accuracy {
    pub tests: usize,
    pub correct: usize,
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct AgreementReport {
    #[serde(flatten)]
    pub all: Accuracy,
    pub by_attractors: BTreeMap<usize, Accuracy>,
}

/// A test for each noun that is the subject of a later verb with a form for each number. With a `nonce` seed, the
/// content words are replaced at random.
pub fn draw_tests(treebank: &[Sentence], nonce: Option<u64>) -> Vec<AgreementTest> {
    let forms = Forms::new(treebank);
    let mut random = nonce.map(Xoshiro256PlusPlus::seed_from_u64);
    let mut tests = Vec::new();
    for sentence in treebank {
        for (verb, attractors) in agreements(sentence) {
            // The words of a multiword token are spelled by it.
            let mut alone = vec![true; sentence.words.len()];
            sentence.multiword_tokens.iter().for_each(|token| alone[token.first - 1..token.last].fill(false));
            if !alone[verb] || forms.other_number(&sentence.words[verb]).is_none() {
                continue;
            }
            let mut words: Vec<&Word> = sentence.words.iter().collect();
            if let Some(random) = &mut random {
                for (index, word) in words.iter_mut().enumerate().filter(|&(index, _)| alone[index]) {
                    *word = forms.substitute(
                        word,
                        |new| index != verb || forms.other_number(new).is_some(),
                        random,
                    );
                }
            }
            let sentences = [None, forms.other_number(words[verb])].map(|changed| {
                let word = |(index, (new, old)): (usize, (&&Word, &Word))| Word {
                    misc: old.misc.clone(),
                    ..Word::new(changed.filter(|_| index == verb).unwrap_or(&new.form))
                };
                let words = words.iter().zip(&sentence.words).enumerate().map(word).collect();
                let mut test = Sentence {
                    words,
                    multiword_tokens: sentence.multiword_tokens.clone(),
                    ..Sentence::default()
                };
                test.rebuild_text();
                test
            });
            tests.push(AgreementTest { sentences, verb, attractors });
        }
    }
    tests
}

/// The index of each verb that agrees with a noun before it, and the attractors between them.
fn agreements(sentence: &Sentence) -> Vec<(usize, usize)> {
    let Ok(heads) = sentence.tree() else { return Vec::new() };
    let dependents = dependents(&heads);
    let word = |id: usize| &sentence.words[id - 1];
    let is_noun = |word: &Word| matches!(word.upos.as_deref(), Some("NOUN" | "PROPN"));
    let has_relation = |id: usize, relations: &[&str]| {
        let relation = word(id).deprel.as_deref().unwrap_or_default();
        !relation.ends_with(":outer") && relations.contains(&relation.split(':').next().unwrap_or_default())
    };
    let agreement = |(subject, &head): (usize, &usize)| {
        let number = Number::of(word(subject))
            .filter(|_| is_noun(word(subject)) && has_relation(subject, &["nsubj"]))?;
        // Conjuncts are plural together, whatever each is.
        let coordinated = dependents[subject].iter().any(|&own| has_relation(own, &["conj"]));
        let auxiliaries = dependents[head].iter().copied().filter(|&own| has_relation(own, &["aux", "cop"]));
        let is_finite =
            |&id: &usize| id > 0 && feature(word(id), "VerbForm").is_none_or(|form| form == "Fin");
        let verb = auxiliaries
            .chain([head])
            .filter(is_finite)
            .find(|&id| matches!(word(id).upos.as_deref(), Some("VERB" | "AUX")))?;
        (!coordinated && subject < verb && Number::of(word(verb)) == Some(number)).then(|| {
            let between = sentence.words[subject..verb - 1].iter().filter(|word| is_noun(word));
            (verb - 1, between.filter(|noun| Number::of(noun).is_some_and(|own| own != number)).count())
        })
    };
    (1..).zip(&heads).filter_map(agreement).collect()
}

/// `likelihoods` has those of each test's two sentences. A model that reads left to right is judged at the verb, by the
/// words before it alone, and any other on the whole sentence. A tie is not correct.
pub fn report(tests: &[AgreementTest], likelihoods: &[Likelihood]) -> AgreementReport {
    let mut report = AgreementReport::default();
    for (test, [good, bad]) in tests.iter().zip(likelihoods.as_chunks().0) {
        let correct = match good.surprisals.as_ref().zip(bad.surprisals.as_ref()) {
            Some((good, bad)) => good[test.verb] < bad[test.verb],
            None => good.is_above(bad),
        };
        let group = report.by_attractors.entry(test.attractors.min(MOST_ATTRACTORS)).or_default();
        for accuracy in [group, &mut report.all] {
            accuracy.tests += 1;
            accuracy.correct += usize::from(correct);
        }
    }
    report
}
