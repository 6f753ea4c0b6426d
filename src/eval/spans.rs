//! Labelled spans over the same words: brackets, as EVALB scores them with `COLLINS.prm`, and entities.

use super::{Mismatch, Report, Score, letter_case};
use crate::doc::Sentence;

const PUNCTUATION: [&str; 5] = [",", ":", ".", "``", "''"];

pub(super) fn check_same_words(gold: &[Sentence], system: &[Sentence]) -> Result<(), Mismatch> {
    for (number, (gold, system)) in (1..).zip(gold.iter().zip(system)) {
        if !gold.words.iter().map(|word| &word.form).eq(system.words.iter().map(|word| &word.form)) {
            return Err(Mismatch(format!(
                "the words of sentence {number} differ: `{}` against `{}`",
                gold.text, system.text
            )));
        }
    }
    match gold.len() == system.len() {
        true => Ok(()),
        false => Err(Mismatch(format!(
            "the gold file has {} sentences, and the system's {}",
            gold.len(),
            system.len()
        ))),
    }
}

/// The trees must be stripped of markup. The gold tags say what is punctuation on both sides, so that no
/// sentence is left out for a wrong tag. Phrases with an `ignored` label do not count.
pub fn score_brackets(
    gold: &[Sentence],
    system: &[Sentence],
    ignored: &[String],
) -> Result<Report, Mismatch> {
    check_same_words(gold, system)?;
    letter_case::check(gold, system, |tree| tree.constituents.iter().flatten().map(|phrase| &phrase.label))?;
    let mut report = Report::default();
    let ignored = ignored.iter().map(String::as_str).collect::<std::collections::HashSet<_>>();
    for (gold, system) in gold.iter().zip(system) {
        let keep: Vec<bool> = gold.words.iter().map(|word| !PUNCTUATION.contains(&word.tree_tag())).collect();
        let mut trees = [gold.clone(), system.clone()];
        trees.iter_mut().for_each(|tree| tree.retain_words(&keep));
        let spans = trees.each_ref().map(|tree| {
            let counted =
                tree.constituents.iter().flatten().filter(|phrase| !ignored.contains(phrase.label.as_str()));
            counted
                .map(|phrase| {
                    (
                        if phrase.label == "PRT" { "ADVP" } else { phrase.label.as_str() },
                        phrase.first,
                        phrase.last,
                    )
                })
                .collect()
        });
        report.add_spans(["Brackets", "Exact"], keep.len(), spans);
        let tags = trees
            .each_ref()
            .map(|tree| (0..).zip(&tree.words).map(|(at, word)| (word.tree_tag(), at, at)).collect());
        report.add_spans(["Tags", "TagsExact"], keep.len(), tags);
    }
    Ok(report)
}

/// An entity is right if its label and both its ends are.
pub fn score_entities(gold: &[Sentence], system: &[Sentence]) -> Result<Report, Mismatch> {
    check_same_words(gold, system)?;
    letter_case::check(gold, system, |sentence| {
        sentence.entities.iter().flatten().map(|entity| &entity.label)
    })?;
    let mut report = Report::default();
    for (gold, system) in gold.iter().zip(system) {
        let entities = [gold, system].map(|sentence| sentence.entities.iter().flatten());
        let spans = entities.clone().map(|entities| {
            entities.map(|entity| (entity.label.as_str(), entity.first, entity.last)).collect()
        });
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
    Ok(report)
}

#[cfg(test)]
mod tests {
    use super::*;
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
