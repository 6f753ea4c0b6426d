//! Eisner's algorithm: the best projective tree with one root, in cubic time.

use super::chart::{Chart, Splits};
use super::{FORBIDDEN, Square};
use crate::simd::{self, vectorized};

/// What an interval of words is, named by the way that its arcs point.
#[derive(Clone, Copy)]
enum Item {
    /// The first word heads all the others.
    RightTree,
    /// The last word heads all the others.
    LeftTree,
    /// An arc from the first word to the last, and what lies under it.
    RightArc,
    LeftArc,
}
use Item::*;

struct Charts([Chart; 4]);

impl Charts {
    #[inline(always)]
    fn splits(&self, item: Item, start: usize, end: usize) -> Splits<'_> {
        let [right_tree, left_tree, right_arc, left_arc] = &self.0;
        let (early, late) = (start..end, start + 1..end + 1);
        match item {
            RightArc | LeftArc => Splits(right_tree.around(start, early), left_tree.around(end, late)),
            RightTree => Splits(right_arc.around(start, late.clone()), right_tree.around(end, late)),
            LeftTree => Splits(left_tree.around(start, early.clone()), left_arc.around(end, early)),
        }
    }
}

pub fn eisner(scores: Square) -> Option<Vec<usize>> {
    let words = scores.size.saturating_sub(1);
    if words == 0 {
        return Some(Vec::new());
    }
    let mut charts = Charts(std::array::from_fn(|_| Chart::new(scores.size)));
    vectorized!({
        for start in (1..words).rev() {
            for end in start + 1..=words {
                let under = charts.splits(RightArc, start, end).best_score();
                charts.0[RightArc as usize].set(start, end, under + scores.row(end)[start]);
                charts.0[LeftArc as usize].set(start, end, under + scores.row(start)[end]);
                for item in [RightTree, LeftTree] {
                    let best = charts.splits(item, start, end).best_score();
                    charts.0[item as usize].set(start, end, best);
                }
            }
        }
    });

    let [right_tree, left_tree, ..] = &charts.0;
    let total = |root| scores.row(root)[0] + left_tree.get(1, root) + right_tree.get(root, words);
    let totals: Vec<f32> = (1..=words).map(total).collect();
    let root = simd::argmax(&totals) + 1;
    if totals[root - 1] == FORBIDDEN {
        return None;
    }
    let mut heads = vec![0; words];
    let mut pending = vec![(LeftTree, 1, root), (RightTree, root, words)];
    while let Some((item, start, end)) = pending.pop() {
        if start == end {
            continue;
        }
        let split = start + charts.splits(item, start, end).best_index();
        match item {
            RightArc => heads[end - 1] = start,
            LeftArc => heads[start - 1] = end,
            RightTree | LeftTree => {}
        }
        pending.extend(match item {
            RightArc | LeftArc => [(RightTree, start, split), (LeftTree, split + 1, end)],
            RightTree => [(RightArc, start, split + 1), (RightTree, split + 1, end)],
            LeftTree => [(LeftTree, start, split), (LeftArc, split, end)],
        });
    }
    Some(heads)
}
