//! Chooses heads and relations.

use super::{Encoded, Parser, Task};
use crate::decode::{self, Square};
use crate::doc::{Column, Sentence};
use crate::simd;

/// Universal Dependencies allows a head one subject and one object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RelationKind {
    Subject,
    Object,
    /// The subject of a clause that is itself a predicate. It may stand beside another.
    OuterSubject,
    Other,
}
use RelationKind::*;

impl From<&str> for RelationKind {
    fn from(relation: &str) -> Self {
        match relation.split_once(':').unwrap_or((relation, "")) {
            ("nsubj" | "csubj", "outer") => OuterSubject,
            ("nsubj" | "csubj" | "nsubjpass" | "csubjpass", _) => Subject,
            ("obj" | "dobj", _) => Object,
            _ => Other,
        }
    }
}

impl Parser {
    /// Each sentence's heads, if the model has dependencies.
    pub(super) fn find_heads(
        &self,
        encoded: &Encoded,
        sentences: &[&mut Sentence],
        task: &Task,
    ) -> Option<Vec<Vec<usize>>> {
        if task.keeps(Column::Head) {
            return sentences.iter().map(|sentence| sentence.heads()).collect();
        }
        let scores = self.network.dependencies.as_ref()?.arcs.score(
            &mut &self.weights,
            &encoded.rows,
            &encoded.sequences,
        );
        let trees = encoded.sequences.iter().map(|rows| {
            decode::best_tree(Square::within(scores.data(), scores.cols(), rows), task.projective)
                .expect("no arc is forbidden")
        });
        Some(trees.collect())
    }

    pub(super) fn add_dependencies(
        &self,
        encoded: &Encoded,
        sentences: &mut [&mut Sentence],
        heads: &[Vec<usize>],
        task: &Task,
    ) {
        let (Some(network), false) = (&self.network.dependencies, task.keeps(Column::Deprel)) else { return };
        let mut pairs = Vec::with_capacity(encoded.rows.rows());
        for (heads, rows) in heads.iter().zip(encoded.sequences.iter()) {
            pairs.extend((1..).zip(heads).map(|(word, head)| [rows.start + word, rows.start + head]));
        }
        let scores = network.relations.score(&mut &self.weights, &encoded.rows, &pairs);
        let mut rows = scores.data().chunks_exact(scores.cols());
        for (sentence, heads) in sentences.iter_mut().zip(heads) {
            let scores: Vec<_> = rows.by_ref().take(heads.len()).collect();
            let chosen = choose_relations(&scores, heads, &self.relations);
            for ((word, &head), relation) in sentence.words.iter_mut().zip(heads).zip(chosen) {
                word.head = Some(head);
                word.deprel = Some(if head == 0 {
                    "root".into()
                } else {
                    self.network.labels.relations[relation].clone()
                });
            }
        }
    }
}

/// The best relations that give no head two subjects or two objects.
fn choose_relations(scores: &[&[f32]], heads: &[usize], kinds: &[RelationKind]) -> Vec<usize> {
    let mut chosen: Vec<usize> = scores.iter().map(|scores| simd::argmax(scores)).collect();
    let mut counts = vec![[0; 4]; heads.len() + 1];
    for (&head, &relation) in heads.iter().zip(&chosen) {
        counts[head][kinds[relation] as usize] += 1;
    }
    for head in (1..counts.len())
        .filter(|&head| counts[head][Subject as usize].max(counts[head][Object as usize]) > 1)
    {
        // An outer subject stays one, but is no way out for a second subject.
        let free = |&word: &usize| heads[word] == head && kinds[chosen[word]] != OuterSubject;
        let dependents: Vec<usize> = (0..heads.len()).filter(free).collect();
        let best = |word: usize, kind: RelationKind| {
            let relations = (0..kinds.len()).filter(|&relation| kinds[relation] == kind);
            relations.max_by(|&a, &b| scores[word][a].total_cmp(&scores[word][b]))
        };
        for &word in &dependents {
            chosen[word] = best(word, Other).unwrap_or(chosen[word]);
        }
        // Only the two words that gain most from a role can hold it in the best answer.
        let [subjects, objects] = [Subject, Object].map(|kind| {
            let claim = |&word: &usize| {
                best(word, kind)
                    .map(|new| (scores[word][new] - scores[word][chosen[word]], Some((word, new))))
            };
            let mut claims: Vec<_> = dependents.iter().filter_map(claim).collect();
            claims.sort_by(|a, b| b.0.total_cmp(&a.0));
            claims.into_iter().take(2).chain([(0.0, None)]).collect::<Vec<_>>()
        });
        let pairs = subjects.iter().flat_map(|subject| {
            objects.iter().map(move |object| (subject.0 + object.0, [subject.1, object.1]))
        });
        let distinct =
            pairs.filter(|(_, [subject, object])| subject.zip(*object).is_none_or(|(a, b)| a.0 != b.0));
        for (word, relation) in
            distinct.max_by(|a, b| a.0.total_cmp(&b.0)).into_iter().flat_map(|(_, roles)| roles).flatten()
        {
            chosen[word] = relation;
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_relabelling_is_the_cheapest(scores in prop::array::uniform4(prop::array::uniform4(-9..9i8))) {
            let (kinds, scores) = (["nsubj", "csubj:pass", "obj", "obl"].map(RelationKind::from), scores.map(|row| row.map(f32::from)));
            let legal = |chosen: &[usize]| [Subject, Object].iter().all(|kind| chosen.iter().filter(|&&relation| kinds[relation] == *kind).count() < 2);
            let total = |chosen: &[usize]| chosen.iter().zip(&scores).map(|(&relation, row)| row[relation]).sum::<f32>();
            let all = (0..256).map(|code| [0, 2, 4, 6].map(|shift| code >> shift & 3));
            let best = all.filter(|chosen| legal(chosen)).map(|chosen| total(&chosen)).reduce(f32::max);

            let rows = [&scores[0][..], &scores[1], &scores[2], &scores[3], &[0.0; 4]];
            let chosen = &choose_relations(&rows, &[5, 5, 5, 5, 0], &kinds)[..4];
            prop_assert!(legal(chosen));
            prop_assert_eq!(Some(total(chosen)), best);
        }
    }
}
