//! How often a model prefers the good sentence of a minimal pair. Every paradigm counts alike, whatever its size.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::format::pairs::Pair;

/// Shares from 0 to 1.
#[derive(Serialize)]
pub struct PairReport {
    pub accuracy: f64,
    pub by_phenomenon: BTreeMap<String, f64>,
    pub by_paradigm: BTreeMap<String, f64>,
}

fn means<'a>(values: impl Iterator<Item = (&'a str, f64)>) -> BTreeMap<String, f64> {
    let mut groups: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    values.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
        .into_iter()
        .map(|(key, values)| (key.into(), values.iter().sum::<f64>() / values.len() as f64))
        .collect()
}

pub fn report_pairs(pairs: &[Pair], right: &[bool]) -> PairReport {
    let by_paradigm =
        means(pairs.iter().zip(right).map(|(pair, &right)| (pair.paradigm.as_str(), f64::from(right))));
    let phenomena: BTreeMap<&str, &str> =
        pairs.iter().map(|pair| (pair.paradigm.as_str(), pair.phenomenon.as_str())).collect();
    PairReport {
        accuracy: by_paradigm.values().sum::<f64>() / by_paradigm.len().max(1) as f64,
        by_phenomenon: means(phenomena.into_values().zip(by_paradigm.values().copied())),
        by_paradigm,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_paradigm_counts_no_more_than_a_small_one() {
        let pair = |[paradigm, phenomenon]: [&str; 2]| Pair {
            good: "a".into(),
            bad: "b".into(),
            paradigm: paradigm.into(),
            phenomenon: phenomenon.into(),
        };
        let pairs = [["a", "x"], ["a", "x"], ["b", "x"], ["c", "y"]].map(pair);
        let report = report_pairs(&pairs, &[true, false, true, false]);
        assert_eq!((report.accuracy, report.by_phenomenon["x"], report.by_paradigm["a"]), (0.5, 0.75, 0.5));
    }
}
