//! Unlabelled F1, its baselines, and what else is told of a tree's spans.

use std::collections::{BTreeMap, BTreeSet};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde::Serialize;

use super::{comparable, symbols};
use crate::decode::Scores;
use crate::decode::spans::{Span, Spans};
use crate::doc::{Sentence, perplexity};
use crate::eval::{Mismatch, Score, ratio};

/// The longest sentences of each column.
pub const LENGTHS: [usize; 5] = [10, 20, 30, 40, usize::MAX];
const RECALLED_LABELS: usize = 8;

/// Shares from 0 to 1.
#[derive(Serialize)]
pub struct Unlabelled {
    /// The system's first, then each seed's, then the baselines.
    pub rows: Vec<Row>,
    /// The mean sentence-level F1 between each two seeds.
    pub self_f1: Option<f64>,
    /// Of the commonest gold labels, in that order.
    pub label_recall: Vec<(String, f64)>,
    /// The words whose gold tag is the one that their preterminal meets most.
    pub many_to_one: f64,
    /// With one more word for each sentence's end.
    pub perplexity: Option<f64>,
}

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    /// The mean F1 of the sentences of up to 10, 20, 30 and 40 words, and of all.
    pub sentence_f1: [f64; 5],
    pub corpus_f1: f64,
}

/// A sentence's length, and its spans but those of one word and the whole.
type Bracketing = (usize, Vec<Span>);

fn bracketing(words: usize, spans: impl IntoIterator<Item = Span>) -> Bracketing {
    (
        words,
        spans
            .into_iter()
            .filter(|(start, end)| (2..words).contains(&(end - start)))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect(),
    )
}

fn bracketings(trees: &[Sentence]) -> Vec<Bracketing> {
    let of = |tree: &Sentence| {
        bracketing(
            tree.words.len(),
            tree.constituents.iter().flatten().map(|phrase| (phrase.first - 1, phrase.last)),
        )
    };
    trees.iter().map(of).collect()
}

fn row(name: impl Into<String>, gold: &[Bracketing], system: &[Bracketing]) -> Row {
    let mut total = Score::default();
    let mut sums = [(0.0, 0); 5];
    for ((words, gold), (_, system)) in gold.iter().zip(system) {
        let score = Score::of_sets(gold, system);
        total += score;
        for (sum, _) in sums.iter_mut().zip(LENGTHS).filter(|(_, longest)| words <= longest) {
            *sum = (sum.0 + if gold.is_empty() && system.is_empty() { 1.0 } else { score.f1() }, sum.1 + 1);
        }
    }
    Row {
        name: name.into(),
        sentence_f1: sums.map(|(sum, count)| sum / f64::from(count.max(1))),
        corpus_f1: total.f1(),
    }
}

/// A binary tree, from the top down.
fn split_by(words: usize, mut gap: impl FnMut(Span) -> usize) -> Bracketing {
    let mut spans = vec![(0, words)];
    let mut next = 0;
    while let Some(&(start, end)) = spans.get(next) {
        let gap = gap((start, end));
        spans.extend([(start, gap), (gap, end)].into_iter().filter(|(start, end)| end - start > 1));
        next += 1;
    }
    bracketing(words, spans)
}

fn baselines(gold: &[Bracketing]) -> [Row; 4] {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let oracle = |(words, spans): &Bracketing| {
        let scores =
            Scores::from_fn(words + 1, |start, end| spans.binary_search(&(start, end)).is_ok().into());
        bracketing(*words, Spans::binary(scores).best().unwrap_or_default())
    };
    let each = |name: &str, tree: &mut dyn FnMut(&Bracketing) -> Bracketing| {
        row(name, gold, &gold.iter().map(tree).collect::<Vec<_>>())
    };
    [
        each("Left-branching", &mut |(words, _)| split_by(*words, |(_, end)| end - 1)),
        each("Right-branching", &mut |(words, _)| split_by(*words, |(start, _)| start + 1)),
        each("Random", &mut |(words, _)| {
            split_by(*words, |(start, end)| random.random_range(start + 1..end))
        }),
        each("Oracle", &mut { oracle }),
    ]
}

fn label_recall(gold: &[Sentence], system: &[Bracketing]) -> Vec<(String, f64)> {
    let mut labels: BTreeMap<&str, [usize; 2]> = BTreeMap::new();
    for (tree, (words, spans)) in gold.iter().zip(system) {
        for phrase in tree
            .constituents
            .iter()
            .flatten()
            .filter(|phrase| (2..*words).contains(&(phrase.last + 1 - phrase.first)))
        {
            let [all, found] = labels.entry(&phrase.label).or_default();
            (*all, *found) =
                (*all + 1, *found + usize::from(spans.contains(&(phrase.first - 1, phrase.last))));
        }
    }
    let mut labels = Vec::from_iter(labels);
    labels.sort_by_key(|(_, [all, _])| std::cmp::Reverse(*all));
    labels
        .into_iter()
        .take(RECALLED_LABELS)
        .map(|(label, [all, found])| (label.into(), ratio(found, all)))
        .collect()
}

/// `seeds` are the trees of other runs, or of the system's own seeds one by one.
pub fn score_unlabelled(
    gold: &[Sentence],
    system: &[Sentence],
    seeds: &[Vec<Sentence>],
) -> Result<Unlabelled, Mismatch> {
    let trees = comparable(gold, gold)?;
    let system = comparable(gold, system)?;
    let seeds: Vec<_> =
        seeds.iter().map(|seed| Ok(bracketings(&comparable(gold, seed)?))).collect::<Result<_, _>>()?;
    let gold = bracketings(&trees);
    let own = bracketings(&system);
    let each = (1..).zip(&seeds).map(|(number, seed)| row(format!("Seed {number}"), &gold, seed));
    let pairs = (0..seeds.len()).flat_map(|later| (0..later).map(move |earlier| [earlier, later]));
    let agreement: Vec<f64> = pairs.map(|[a, b]| row("", &seeds[a], &seeds[b]).sentence_f1[4]).collect();
    let scored = system
        .iter()
        .filter_map(|tree| tree.likelihood())
        .filter_map(|likelihood| Some((*likelihood.log_prob.as_ref().ok()?, likelihood.words + 1)));
    Ok(Unlabelled {
        rows: [row("System", &gold, &own)].into_iter().chain(each).chain(baselines(&gold)).collect(),
        self_f1: (!agreement.is_empty()).then(|| agreement.iter().sum::<f64>() / agreement.len() as f64),
        label_recall: label_recall(&trees, &own),
        many_to_one: symbols::of_words(&trees, &system).purity(),
        perplexity: scored
            .reduce(|a, b| (a.0 + b.0, a.1 + b.1))
            .map(|(log_prob, words)| perplexity(log_prob, words)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::brackets;

    #[test]
    fn follows_the_papers_rules() {
        let read = |text: &str| brackets::read(text.as_bytes()).unwrap();
        // A unary chain counts once, punctuation and the lone word not at all, and two words are always right.
        let gold = read(
            "(S (NP (NP (DT a) (NN b))) (VP (VB c) (, ,) (NN d) (NN e))) (S (NN a) (. .)) (S (NN a) (VB b))",
        );
        let system =
            read("(X (T a) (X (T b) (X (X (T c) (T ,)) (X (T d) (T e))))) (X (T a) (T .)) (X (T a) (T b))");
        let report = score_unlabelled(&gold, &system, &[system.clone(), gold.clone()]).unwrap();
        let figures: Vec<_> =
            report.rows.iter().map(|row| (row.name.as_str(), row.sentence_f1[4], row.corpus_f1)).collect();
        assert_eq!(figures[..3], [("System", 0.7, 0.4), ("Seed 1", 0.7, 0.4), ("Seed 2", 1.0, 1.0)]);
        assert_eq!(
            [figures[3], figures[4], figures[6]],
            [("Left-branching", 0.7, 0.4), ("Right-branching", 0.7, 0.4), ("Oracle", 0.9, 0.8)]
        );
        assert_eq!(
            (report.self_f1, report.label_recall),
            (Some(0.7), vec![("NP".into(), 0.0), ("VP".into(), 1.0)])
        );
        assert_eq!(report.many_to_one, 4.0 / 7.0);
    }
}
