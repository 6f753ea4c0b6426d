//! Labels are compared as they are written, so two files that differ in letter case would just score badly.

use std::collections::{BTreeMap, BTreeSet};

use super::Mismatch;
use crate::doc::{Sentence, Text};

/// Fails if one file always writes a label in another case than the other does.
pub fn check<'a, I: Iterator<Item = &'a Text>>(
    gold: &'a [Sentence],
    system: &'a [Sentence],
    labels: impl Fn(&'a Sentence) -> I,
) -> Result<(), Mismatch> {
    let [gold, system] = [gold, system].map(|sentences| {
        let mut seen = BTreeSet::new();
        seen.extend(sentences.iter().flat_map(&labels));
        seen
    });
    let only_gold: BTreeMap<_, _> =
        gold.difference(&system).map(|label| (label.to_lowercase(), label)).collect();
    let clash =
        system.difference(&gold).find_map(|label| Some((label, only_gold.get(&label.to_lowercase())?)));
    clash.map_or(Ok(()), |(system, gold)| {
        Err(Mismatch(format!(
            "the system writes `{system}` where the gold file writes `{gold}`; use the same letter case"
        )))
    })
}

#[cfg(test)]
mod tests {
    use crate::format::AnnotationFormat::{Brackets, Conllu, Iob};

    #[test]
    fn a_label_in_another_case_is_named() {
        let row = "1\tGo\t_\tVERB\t_\t_\t0\troot\t_\t_\n";
        for (format, gold, label, other) in [
            (Conllu, row, "root", "ROOT"),
            (Conllu, row, "VERB", "Verb"),
            (Iob, "Rex B-PER", "PER", "per"),
            (Brackets, "(VP (VB Go))", "VP", "vp"),
        ] {
            let [gold, system] =
                [gold, &gold.replace(label, other)].map(|text| format.read(text.as_bytes()).unwrap());
            let error = crate::eval::evaluate(format, &gold, &system, &[]).err().unwrap().to_string();
            assert!(error.contains(&format!("`{other}` where the gold file writes `{label}`")), "{error}");
        }
    }
}
