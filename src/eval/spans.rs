//! Labelled spans over the same words: brackets, as EVALB scores them with `COLLINS.prm`, and entities.

use std::collections::HashSet;

use super::{Mismatch, Report, Score};
use crate::doc::Sentence;
use crate::format::excerpt;

const PUNCTUATION: [&str; 5] = [",", ":", ".", "``", "''"];

pub(super) fn check_same_words(gold: &[Sentence], system: &[Sentence]) -> Result<(), Mismatch> {
    for (number, (gold, system)) in (1..).zip(gold.iter().zip(system)) {
        check_words(gold, system, number)?;
    }
    if gold.len() == system.len() { Ok(()) } else { Err(unequal_counts([gold.len(), system.len()])) }
}

pub(super) fn check_words(gold: &Sentence, system: &Sentence, number: usize) -> Result<(), Mismatch> {
    if gold.words.iter().map(|word| &word.form).eq(system.words.iter().map(|word| &word.form)) {
        return Ok(());
    }
    // A long sentence is quoted from a little before the difference.
    let common = gold.text.bytes().zip(system.text.bytes()).take_while(|(a, b)| a == b).count();
    let start = gold.text.floor_char_boundary(common.saturating_sub(100));
    let [gold, system] = [gold, system].map(|sentence| excerpt(&sentence.text[start..]));
    Err(Mismatch(format!("the words of sentence {number} differ: `{gold}` against `{system}`")))
}

pub(super) fn unequal_counts([gold, system]: [usize; 2]) -> Mismatch {
    Mismatch(format!("the gold file has {gold} sentences, and the system's {system}"))
}

/// The gold tags say what is punctuation on both sides, so that no sentence is left out for a wrong tag.
/// Phrases with an `ignored` label do not count.
pub(super) fn add_brackets(gold: &Sentence, system: &Sentence, ignored: &HashSet<&str>, report: &mut Report) {
    let mut counted_before = vec![0];
    for (index, word) in gold.words.iter().enumerate() {
        counted_before.push(counted_before[index] + usize::from(!PUNCTUATION.contains(&word.tree_tag())));
    }
    let spans = [gold, system].map(|tree| {
        let counted =
            tree.constituents.iter().flatten().filter(|phrase| !ignored.contains(phrase.label.as_str()));
        let spans = counted.map(|phrase| {
            let label = if phrase.label == "PRT" { "ADVP" } else { phrase.label.as_str() };
            (label, counted_before[phrase.first - 1], counted_before[phrase.last])
        });
        spans.filter(|(_, start, end)| start < end).collect()
    });
    report.add_spans(["Brackets", "Exact"], gold.words.len(), spans);
    let tags = [gold, system].map(|tree| {
        let counted = (0..).zip(&tree.words).filter(|&(at, _)| counted_before[at] < counted_before[at + 1]);
        counted.map(|(at, word)| (word.tree_tag(), at, at)).collect()
    });
    report.add_spans(["Tags", "TagsExact"], gold.words.len(), tags);
}

/// An entity is right if its label and both its ends are.
pub(super) fn add_entities(gold: &Sentence, system: &Sentence, report: &mut Report) {
    let entities = [gold, system].map(|sentence| sentence.entities.iter().flatten());
    let spans = entities
        .clone()
        .map(|entities| entities.map(|entity| (entity.label.as_str(), entity.first, entity.last)).collect());
    report.add_spans(["Entities", "Exact"], gold.words.len(), spans);
    let [gold, system] = entities.map(|entities| {
        let mut tags = vec![None; gold.words.len()];
        entities.for_each(|entity| {
            (entity.first..=entity.last)
                .for_each(|id| tags[id - 1] = Some((&entity.label, id == entity.first)))
        });
        tags
    });
    gold.iter().zip(&system).for_each(|(gold, system)| report.add("Tags", Score::one(gold == system)));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::score_brackets;
    use crate::format::brackets::read;

    #[test]
    fn follows_the_collins_conventions() {
        let gold =
            read("(ROOT (S (NP (NP (PRP We))) (VP (VBD gave) (PRT (RP up))) (. .)))".as_bytes()).unwrap();
        let system =
            read("(TOP (S (NP (PRP We)) (VP (VBD gave) (ADVP (RB up)) (X (SYM .)))))".as_bytes()).unwrap();
        let metrics = score_brackets(&gold, &system, &[]).unwrap().metrics;
        assert_eq!(metrics[0], ("Brackets", Score { gold: 5, system: 4, correct: 4 }));
        assert_eq!(metrics[2], ("Tags", Score { gold: 3, system: 3, correct: 2 }));
        assert_eq!(score_brackets(&gold, &system, &["NP".into()]).unwrap().get("Exact").unwrap().f1(), 1.0);
    }
}
