//! A grammar's answers for the sentences of a job.

use super::Job;
use crate::doc::{Likelihood, PhraseParse, Sentence, SentenceError, is_projective};
use crate::grammar::{Answer, Grammar, Query, add_heads};

/// How the words of a sentence are matched against a grammar's.
#[derive(Clone, Copy, Default)]
pub struct Matching {
    pub lowercase: bool,
    pub ignore_punctuation: bool,
}

impl Matching {
    /// The ids of the words that the grammar sees.
    pub fn ids(self, sentence: &Sentence) -> Vec<usize> {
        let seen = (1..)
            .zip(&sentence.words)
            .filter(|(_, word)| !self.ignore_punctuation || word.form.contains(char::is_alphanumeric));
        seen.map(|(id, _)| id).collect()
    }
}

impl Job {
    pub fn ask_grammar(
        &self,
        grammar: &Grammar,
        sentence: &Sentence,
        matching: Matching,
        query: Query,
    ) -> Result<Answer, SentenceError> {
        let leaves: Vec<&str> =
            matching.ids(sentence).into_iter().map(|id| sentence.words[id - 1].form.as_str()).collect();
        if let Some(detail) = grammar.over_budget(leaves.len(), query.count).filter(|_| !self.unbudgeted) {
            return Err(SentenceError { code: "over_budget", detail });
        }
        let words: Vec<String> = leaves
            .iter()
            .map(|&leaf| if matching.lowercase { leaf.to_lowercase() } else { leaf.into() })
            .collect();
        let answer = grammar.parse(&words.iter().map(String::as_str).collect::<Vec<_>>(), &leaves, query);
        answer.map_err(|error| SentenceError { code: "invalid_grammar", detail: error.to_string() })
    }

    /// Gives the sentence its tags and phrases, or its likelihood, as a model would.
    pub(super) fn parse_with(&self, grammar: &Grammar, sentence: &mut Sentence) -> Result<(), SentenceError> {
        let answer = self.ask_grammar(grammar, sentence, Matching::default(), self.grammar_query())?;
        if self.task.likelihood {
            let log_prob = answer.log_prob.ok_or(answer.reason.clone().unwrap_or_default());
            sentence.inference_mut().likelihood =
                Some(Likelihood { log_prob, words: sentence.words.len(), surprisals: None });
        }
        if self.grammar_query().parses == 0 {
            return Ok(());
        }
        let Some(best) = answer.parses.first().map(|parse| parse.tree.to_sentence()) else {
            return Err(SentenceError { code: "no_parse", detail: answer.reason.unwrap_or_default() });
        };
        sentence.words.iter_mut().zip(best.words).for_each(|(word, tagged)| word.xpos = tagged.xpos);
        sentence.constituents = best.constituents;
        // The head rules know only a treebank's labels.
        if grammar.treebank.is_some() {
            add_heads(sentence);
        }
        for phrase in sentence.constituents.iter_mut().flatten() {
            let same = answer.spans.iter().flatten().find(|span| {
                (span.start + 1, span.end, &span.label) == (phrase.first, phrase.last, &phrase.label)
            });
            phrase.prob =
                self.task.confidence.then(|| same.map_or(0.0, |span| span.expected.min(1.0) as f32));
        }
        if self.task.k.is_some() {
            let readings = answer.parses.iter().map(|parse| {
                let tree = parse.tree.to_sentence();
                let tags = Some(tree.words.iter().map(|word| word.tree_tag().into()).collect());
                PhraseParse {
                    constituents: tree.constituents.unwrap_or_default(),
                    tags,
                    log_prob: parse.log_prob,
                }
            });
            sentence.inference_mut().alternatives.get_or_insert_default().constituency =
                Some(readings.collect());
        }
        Ok(())
    }
}

/// Gives a sentence that has a phrase tree its dependencies, by head rules, and says whether its dependency
/// tree is projective.
pub fn to_dependencies(sentence: &mut Sentence) -> Result<bool, SentenceError> {
    if sentence.constituents.is_some() {
        for (head, word) in add_heads(sentence).into_iter().zip(&mut sentence.words) {
            (word.head, word.deprel) = (Some(head), Some(if head == 0 { "root" } else { "dep" }.into()));
        }
    }
    Ok(is_projective(&sentence.tree()?))
}
