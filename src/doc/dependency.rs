//! Properties of dependency trees. `heads[i]` is the head of word `i + 1`, and 0 is the root.

/// Why some heads make no tree.
#[derive(Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each has its message")]
pub enum TreeFault {
    #[error("a word has no head")]
    Headless,
    #[error("word {word} has head {head}, which is not in the sentence")]
    HeadOutside { word: usize, head: usize },
    #[error("{0} words have head 0, and a tree has exactly one")]
    Roots(usize),
    #[error("the heads form a cycle")]
    Cycle,
}

/// Whether the heads make a tree with one root. `heads[i]` is the head of word `i + 1`, and 0 is the root.
pub fn check_tree(heads: &[usize]) -> Result<(), TreeFault> {
    if let Some(index) = heads.iter().position(|&head| head > heads.len()) {
        return Err(TreeFault::HeadOutside { word: index + 1, head: heads[index] });
    }
    match heads.iter().filter(|&&head| head == 0).count() {
        1 => depths(heads).map(drop).ok_or(TreeFault::Cycle),
        roots => Err(TreeFault::Roots(roots)),
    }
}

/// How many arcs lie between each word and the root, or `None` if the heads form a cycle.
pub fn depths(heads: &[usize]) -> Option<Vec<usize>> {
    let mut depths = vec![0; heads.len()];
    for start in 1..=heads.len() {
        let mut word = start;
        let mut steps = 0;
        while word != 0 && depths[word - 1] == 0 {
            (word, steps) = (heads[word - 1], steps + 1);
            if steps > heads.len() {
                return None;
            }
        }
        let known = if word == 0 { 0 } else { depths[word - 1] };
        word = start;
        for depth in (known + 1..=known + steps).rev() {
            depths[word - 1] = depth;
            word = heads[word - 1];
        }
    }
    Some(depths)
}

/// Whether no two arcs cross, counting the arc from the root.
pub fn is_projective(heads: &[usize]) -> bool {
    let mut arcs: Vec<_> = (1..).zip(heads).map(|(word, &head)| (head.min(word), head.max(word))).collect();
    arcs.sort_unstable_by_key(|&(start, end)| (start, std::cmp::Reverse(end)));
    let mut open: Vec<usize> = Vec::new();
    arcs.into_iter().all(|(start, end)| {
        while open.pop_if(|outer| *outer <= start).is_some() {}
        let inside = open.last().is_none_or(|&outer| end <= outer);
        open.push(end);
        inside
    })
}

/// The dependents of the root and of each word, from left to right.
pub fn dependents(heads: &[usize]) -> Vec<Vec<usize>> {
    let mut dependents = vec![Vec::new(); heads.len() + 1];
    (1..).zip(heads).for_each(|(word, &head)| dependents[head].push(word));
    dependents
}

/// The words of a tree whose arc passes over a word that is not below its head.
pub fn unprojective_words(heads: &[usize]) -> Vec<usize> {
    if is_projective(heads) {
        return Vec::new();
    }
    // In pre-order, the words below a head come together.
    let dependents = dependents(heads);
    let mut order = Vec::new();
    let mut pending = vec![0];
    let mut places = vec![0; heads.len() + 1];
    let mut sizes = vec![1; heads.len() + 1];
    while let Some(word) = pending.pop() {
        places[word] = order.len();
        order.push(word);
        pending.extend(&dependents[word]);
    }
    order[1..].iter().rev().for_each(|&word| sizes[heads[word - 1]] += sizes[word]);
    let passes_another = |&word: &usize| {
        let (head, below) = (heads[word - 1], |head: usize| places[head]..places[head] + sizes[head]);
        places[word.min(head)..word.max(head)].iter().any(|place| !below(head).contains(place))
    };
    (1..=heads.len()).filter(passes_another).collect()
}

/// Each two words whose arcs cross.
pub fn crossings(heads: &[usize]) -> impl Iterator<Item = [usize; 2]> {
    let ends = |word: usize| (word.min(heads[word - 1]), word.max(heads[word - 1]));
    let pairs =
        (1..=heads.len()).flat_map(|first| (first + 1..=heads.len()).map(move |second| [first, second]));
    pairs.filter(move |pair| {
        let [first, second] = pair.map(ends);
        let left = first.min(second);
        let right = first.max(second);
        left.0 < right.0 && right.0 < left.1 && left.1 < right.1
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_what_is_wrong_with_a_tree() {
        assert_eq!(check_tree(&[2, 0, 2]), Ok(()));
        assert_eq!(check_tree(&[0, 0]), Err(TreeFault::Roots(2)));
        assert_eq!(check_tree(&[0, 3, 2]), Err(TreeFault::Cycle));
        assert_eq!(check_tree(&[0, 9]), Err(TreeFault::HeadOutside { word: 2, head: 9 }));
    }

    #[test]
    fn finds_depths_and_crossings() {
        assert_eq!(depths(&[2, 3, 0, 5, 3]), Some(vec![3, 2, 1, 3, 2]));
        assert!(is_projective(&[2, 3, 0, 5, 3, 8, 8, 3]));
        let hearing = [2, 4, 4, 0, 7, 7, 2, 4];
        assert!(!is_projective(&hearing));
        assert_eq!(unprojective_words(&hearing), [7]);
        assert_eq!(crossings(&hearing).collect::<Vec<_>>(), [[4, 7], [7, 8]]);
    }
}
