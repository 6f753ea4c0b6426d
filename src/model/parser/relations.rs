//! Chooses relations that give no head two subjects or two objects.

use crate::decode::transitions::lifting;
use crate::simd;

pub const ROOT: &str = "root";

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
        let relation = lifting::plain(relation);
        match relation.split_once(':').unwrap_or((relation, "")) {
            ("nsubj" | "csubj", "outer") => OuterSubject,
            ("nsubj" | "csubj" | "nsubjpass" | "csubjpass", _) => Subject,
            ("obj" | "dobj", _) => Object,
            _ => Other,
        }
    }
}

/// The heads that have two subjects or two objects.
fn clashes(
    relations: &[usize],
    heads: &[usize],
    kinds: &[RelationKind],
) -> impl Iterator<Item = usize> + use<> {
    let mut counts = vec![[0u32; 4]; heads.len() + 1];
    for (&head, &relation) in heads.iter().zip(relations) {
        counts[head][kinds[relation] as usize] += 1;
    }
    (1..counts.len())
        .filter(move |&head| counts[head][Subject as usize].max(counts[head][Object as usize]) > 1)
}

pub fn has_clash(relations: &[usize], heads: &[usize], kinds: &[RelationKind]) -> bool {
    clashes(relations, heads, kinds).next().is_some()
}

/// The best legal relations. If forbidden scores leave none, a forbidden one is among them.
pub fn choose_relations(scores: &[&[f64]], heads: &[usize], kinds: &[RelationKind]) -> Vec<usize> {
    let mut chosen: Vec<usize> = scores.iter().map(|scores| simd::argmax(scores)).collect();
    // Differences between infinities mean nothing.
    let finite = |word: usize, relation: usize| scores[word][relation].max(-1e9);
    for head in clashes(&chosen, heads, kinds) {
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
                    .map(|new| (finite(word, new) - finite(word, chosen[word]), Some((word, new))))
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
            let kinds = ["nsubj", "csubj:pass", "obj", "obl"].map(RelationKind::from);
            let scores = scores.map(|row| row.map(f64::from));
            let legal = |chosen: &[usize]| [Subject, Object].iter().all(|kind| chosen.iter().filter(|&&relation| kinds[relation] == *kind).count() < 2);
            let total = |chosen: &[usize]| chosen.iter().zip(&scores).map(|(&relation, row)| row[relation]).sum::<f64>();
            let all = (0..256).map(|code| [0, 2, 4, 6].map(|shift| code >> shift & 3));
            let best = all.filter(|chosen| legal(chosen)).map(|chosen| total(&chosen)).reduce(f64::max);

            let rows = [&scores[0][..], &scores[1], &scores[2], &scores[3], &[0.0; 4]];
            let chosen = &choose_relations(&rows, &[5, 5, 5, 5, 0], &kinds)[..4];
            prop_assert!(legal(chosen));
            prop_assert_eq!(Some(total(chosen)), best);
        }
    }
}
