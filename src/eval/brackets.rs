//! Labelled bracket scores, as EVALB gives them with `COLLINS.prm`.

use super::{Metrics, Mismatch, Score};
use crate::doc::{Sentence, Text};

const PUNCTUATION: [&str; 5] = [",", ":", ".", "``", "''"];

/// The trees must be stripped of markup. The gold tags say what is punctuation on both sides, so that no
/// sentence is left out for a wrong tag. Phrases with an `ignored` label do not count.
pub fn score_brackets(
    gold: &[Sentence],
    system: &[Sentence],
    ignored: &[String],
) -> Result<Metrics, Mismatch> {
    if gold.len() != system.len() {
        return Err(Mismatch(format!(
            "the gold file has {} trees, and the system's {}",
            gold.len(),
            system.len()
        )));
    }
    let [mut brackets, mut exact, mut tags] = [Score::default(); 3];
    for (number, (gold, system)) in (1..).zip(gold.iter().zip(system)) {
        if !gold.words.iter().map(|word| &word.form).eq(system.words.iter().map(|word| &word.form)) {
            let (gold, system) = (&gold.text, &system.text);
            return Err(Mismatch(format!("the words of tree {number} differ: `{gold}` against `{system}`")));
        }
        let keep: Vec<bool> = gold.words.iter().map(|word| !PUNCTUATION.contains(&word.tree_tag())).collect();
        let [gold, system] = [gold, system].map(|tree| {
            let mut tree = tree.clone();
            tree.retain_words(&keep);
            tree
        });
        let [gold_spans, system_spans] = [&gold, &system].map(|tree| labelled_spans(tree, ignored));
        brackets.add_sorted(&gold_spans, &system_spans);
        exact.add_sorted(&[gold_spans], &[system_spans]);
        for (gold, system) in gold.words.iter().zip(&system.words) {
            tags.add_sorted(&[gold.tree_tag()], &[system.tree_tag()]);
        }
    }
    Ok(vec![("Brackets", brackets), ("Exact", exact), ("Tags", tags)])
}

fn labelled_spans(tree: &Sentence, ignored: &[String]) -> Vec<(usize, usize, Text)> {
    let counted = tree
        .constituents
        .iter()
        .flatten()
        .filter(|phrase| !ignored.iter().any(|label| *label == phrase.label));
    let label = |label: &Text| if label == "PRT" { "ADVP".into() } else { label.clone() };
    let mut spans: Vec<_> = counted.map(|phrase| (phrase.first, phrase.last, label(&phrase.label))).collect();
    spans.sort_unstable();
    spans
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
        let metrics = score_brackets(&gold, &system, &[]).unwrap();
        assert_eq!(metrics[0], ("Brackets", Score { gold: 5, system: 4, correct: 4 }));
        assert_eq!(metrics[2], ("Tags", Score { gold: 3, system: 3, correct: 2 }));
        assert_eq!(score_brackets(&gold, &system, &["NP".into()]).unwrap()[1].1.f1(), 1.0);
    }
}
