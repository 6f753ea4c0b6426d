//! Chu-Liu-Edmonds for dense graphs: the best tree, in quadratic time.
//!
//! For a single root, an arc from the root is taken only by a group of words that no other arc can enter.
//! That equals an infinite penalty on root arcs, so the tree has as few as the scores allow, and is the
//! best of those.

use super::{FORBIDDEN, Pace, Scores};
use crate::doc::depths;
use crate::simd::{self, vectorized};

pub fn chu_liu_edmonds(scores: &Scores, single_root: bool) -> Option<Vec<usize>> {
    let roots_fit = |heads: &[usize]| !single_root || heads.iter().filter(|&&head| head == 0).count() <= 1;
    vectorized!({
        // Each word's own best head usually makes a tree already.
        let mut greedy = Vec::with_capacity(scores.size());
        for word in 1..scores.size() {
            let row = scores.row(word);
            let mut head = simd::argmax(scores.row(word));
            if head == word {
                let before = simd::argmax(&row[..word]);
                let after = word + 1 + simd::argmax(&row[word + 1..]);
                head = if row.get(after).is_some_and(|&score| score > row[before]) { after } else { before };
            }
            if row[head] == FORBIDDEN {
                return None;
            }
            greedy.push(head);
        }
        if roots_fit(&greedy) && depths(&greedy).is_some() {
            return Some(greedy);
        }
        // Several roots are found much sooner, and there is often only one anyway.
        match Contraction::new(scores, false).run()? {
            heads if roots_fit(&heads) => Some(heads),
            _ => Contraction::new(scores, true).run().filter(|heads| roots_fit(heads)),
        }
    })
}

/// A word, or a cycle of nodes contracted into one.
#[derive(Clone, Copy, Default)]
struct Node {
    /// The row of `Contraction::entering` that it owns.
    row: usize,
    /// The best arc into it.
    head: usize,
    dependent: usize,
    cycle: Option<usize>,
    on_path: bool,
    reaches_root: bool,
}

struct Contraction {
    avoid_root: bool,
    /// For each row and head: the best score of an arc into the row's node, and the word that it enters.
    entering: Scores,
    entered: Vec<u32>,
    nodes: Vec<Node>,
    /// The outermost node around each word.
    outermost: Vec<usize>,
}

impl Contraction {
    #[inline(always)]
    fn new(scores: &Scores, avoid_root: bool) -> Self {
        let size = scores.size();
        let mut entering = scores.clone();
        let mut entered = Vec::with_capacity(size * size);
        let mut nodes = Vec::with_capacity(2 * size);
        for row in 0..size {
            entering[[row, row]] = FORBIDDEN;
            entered.resize(entered.len() + size, row as u32);
            nodes.push(Node { row, reaches_root: row == 0, ..Node::default() });
        }
        Self { avoid_root, entering, entered, nodes, outermost: (0..size).collect() }
    }

    /// Follows best arcs backwards from each word, contracting the cycles that it meets.
    #[inline(always)]
    fn run(mut self) -> Option<Vec<usize>> {
        let mut path = Vec::new();
        let mut pace = Pace::default();
        for word in 1..self.outermost.len() {
            let mut node = self.outermost[word];
            while !self.nodes[node].reaches_root {
                if self.nodes[node].on_path {
                    let start = path.iter().rposition(|&member| member == node)?;
                    node = self.contract(&path[start..]);
                    path.truncate(start);
                }
                pace.advance(self.outermost.len());
                path.push(node);
                let head = self.choose_arc(node)?;
                node = self.outermost[head];
            }
            for node in path.drain(..) {
                self.nodes[node].reaches_root = true;
            }
        }
        Some(self.expand())
    }

    #[inline(always)]
    fn choose_arc(&mut self, node: usize) -> Option<usize> {
        let node = &mut self.nodes[node];
        let first = usize::from(self.avoid_root);
        let row = self.entering.row(node.row);
        node.head =
            [first + simd::argmax(&row[first..]), 0].into_iter().find(|&head| row[head] > FORBIDDEN)?;
        node.dependent = self.entered[node.row * row.len() + node.head] as usize;
        node.on_path = true;
        Some(node.head)
    }

    /// The cycle takes over its first member's row.
    #[inline(always)]
    fn contract(&mut self, cycle: &[usize]) -> usize {
        let id = self.nodes.len();
        let size = self.outermost.len();
        let row = self.nodes[cycle[0]].row;
        for &member in cycle {
            let member = &mut self.nodes[member];
            member.cycle = Some(id);
            // Entering the cycle at a member gives up the member's own arc.
            let own = self.entering[[member.row, member.head]];
            if member.row == row {
                self.entering.row_mut(row).iter_mut().for_each(|score| *score -= own);
                continue;
            }
            let [best, scores] = self.entering.two_rows_mut([row, member.row]);
            let rows = [row, member.row].map(|row| row * size..(row + 1) * size);
            let [entered, words] =
                self.entered.get_disjoint_mut(rows).expect("members have rows of their own");
            for (((best, entered), score), word) in best.iter_mut().zip(entered).zip(scores).zip(words) {
                (*best, *entered) =
                    if *score - own > *best { (*score - own, *word) } else { (*best, *entered) };
            }
        }
        for (outermost, best) in self.outermost.iter_mut().zip(self.entering.row_mut(row)) {
            if self.nodes[*outermost].cycle.is_some() {
                (*outermost, *best) = (id, FORBIDDEN);
            }
        }
        self.nodes.push(Node { row, ..Node::default() });
        id
    }

    /// From the outside in, each arc displaces those of the nodes between its dependent and its owner.
    fn expand(&self) -> Vec<usize> {
        let mut heads = vec![0; self.outermost.len() - 1];
        let mut settled = vec![false; self.nodes.len()];
        for (id, node) in self.nodes.iter().enumerate().skip(1).rev() {
            if !settled[id] {
                heads[node.dependent - 1] = node.head;
                let outwards = std::iter::successors(Some(node.dependent), |&inner| self.nodes[inner].cycle);
                outwards.take_while(|&inner| inner != id).for_each(|inner| settled[inner] = true);
            }
        }
        heads
    }
}
