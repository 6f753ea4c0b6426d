//! Labels are compared as they are written, so two files that differ in letter case would just score badly.

use std::collections::{BTreeMap, HashSet};

use super::Mismatch;
use crate::doc::{Sentence, Text};
use crate::format::{AnnotationFormat, excerpt};

/// Of one kind in one file. The report has a row for each, and no tag set comes near this.
pub const MAX_LABELS: usize = 50_000;

/// The labels that each side has used: the tags or phrase labels whose case matters, the relations, and the other tags.
#[derive(Default)]
pub struct Labels([[HashSet<Text>; 3]; 2]);

impl Labels {
    pub fn add(&mut self, format: AnnotationFormat, sides: [&[&Sentence]; 2]) -> Result<(), Mismatch> {
        for (seen, sentences) in self.0.iter_mut().zip(sides) {
            let mut note = |kind: usize, label: &Text| {
                if !seen[kind].contains(label) {
                    seen[kind].insert(label.clone());
                }
            };
            for sentence in sentences {
                for word in &sentence.words {
                    word.xpos.iter().for_each(|tag| note(2, tag));
                    if format == AnnotationFormat::Conllu {
                        word.upos.iter().for_each(|tag| note(0, tag));
                        word.deprel.iter().for_each(|relation| note(1, relation));
                    }
                }
                match format {
                    AnnotationFormat::Conllu => {}
                    AnnotationFormat::Brackets => {
                        sentence.constituents.iter().flatten().for_each(|phrase| note(0, &phrase.label))
                    }
                    AnnotationFormat::Iob => {
                        sentence.entities.iter().flatten().for_each(|entity| note(0, &entity.label))
                    }
                }
            }
            if seen.iter().any(|labels| labels.len() > MAX_LABELS) {
                return Err(Mismatch(format!(
                    "a file has more than {MAX_LABELS} different labels; check its columns"
                )));
            }
        }
        Ok(())
    }

    /// Fails if one file always writes a label in another case than the other does.
    pub fn check(&self) -> Result<(), Mismatch> {
        for (gold, system) in self.0[0].iter().zip(&self.0[1]).take(2) {
            let mut only_gold: Vec<_> = gold.difference(system).collect();
            only_gold.sort_unstable();
            let only_gold: BTreeMap<_, _> =
                only_gold.into_iter().map(|label| (label.to_lowercase(), label)).collect();
            let clashes = system
                .difference(gold)
                .filter_map(|label| Some((label, only_gold.get(&label.to_lowercase())?)));
            if let Some((system, gold)) = clashes.min() {
                let [system, gold] = [system, gold].map(|label| excerpt(label));
                return Err(Mismatch(format!(
                    "the system writes `{system}` where the gold file writes `{gold}`; use the same letter case"
                )));
            }
        }
        Ok(())
    }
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
