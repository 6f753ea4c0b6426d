//! Punctuation must be attached projectively, and must make no other arc non-projective.

use std::iter::{once, successors};

use crate::doc::is_projective;

/// For each offending mark, the words whose arcs together make it offend. The mark comes first.
pub fn crossings(heads: &[usize], is_punctuation: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
    if is_projective(heads) {
        return Vec::new();
    }
    let crossing = |mark: usize| {
        let parent = heads[mark - 1];
        let is_between = |word: usize| mark.min(parent) < word && word < mark.max(parent);
        let is_past_mark = |word: usize| if parent < mark { word > mark } else { word < mark };
        let upwards = |word| successors(Some(word), |&word| Some(heads[word - 1]).filter(|&head| head > 0));
        let crosses = |&word: &usize| match (heads[word - 1], is_between(word)) {
            (head, true) if head == mark || head == parent || is_between(head) => false,
            (head, true) => is_past_mark(head) || upwards(word).all(|above| above != parent),
            (head, false) => is_past_mark(word) && is_between(head),
        };
        let word = (1..=heads.len()).find(crosses)?;
        // An arc over the parent offends only for where its path leads.
        let passes_parent = is_between(word) && !is_past_mark(heads[word - 1]);
        Some(once(mark).chain(upwards(word).take(if passes_parent { usize::MAX } else { 1 })).collect())
    };
    (1..=heads.len())
        .filter(|&word| is_punctuation(word) && heads[word - 1] > 0)
        .filter_map(crossing)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_arc_over_the_mark_or_a_gap_offends() {
        let last = |heads: &[usize]| crossings(heads, |word| word == heads.len());
        // "What do you want to do ?": the first word's arc passes over the mark's head alone.
        assert!(last(&[6, 4, 4, 0, 6, 4, 4]).is_empty());
        // The mark's arc passes over the root word.
        assert_eq!(last(&[2, 0, 1]), [[3, 2]]);
        // The last word's arc passes over the mark, which hangs from further away.
        assert_eq!(crossings(&[0, 1, 1, 2], |word| word == 3), [[3, 4]]);
    }
}
