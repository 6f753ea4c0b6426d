//! Chu-Liu-Edmonds for dense graphs: the best tree with one root, in quadratic time.
//!
//! An arc from the root is taken only by a group of words that no other arc can enter. That equals an
//! infinite penalty on root arcs, so the tree has as few as the scores allow, and is the best of those.

use super::{FORBIDDEN, Square};
use crate::doc::check_tree;
use crate::simd::{self, vectorized};

pub fn chu_liu_edmonds(scores: Square) -> Option<Vec<usize>> {
    if scores.size <= 1 {
        return Some(Vec::new());
    }
    vectorized!({
        // Each word's own best head usually makes a tree already.
        let mut greedy = Vec::with_capacity(scores.size);
        for word in 1..scores.size {
            let row = scores.row(word);
            let best = simd::max(simd::largest(&row[..word]), simd::largest(&row[word + 1..]));
            if best == FORBIDDEN {
                return None;
            }
            greedy.push((0..scores.size).find(|&head| row[head] == best && head != word)?);
        }
        if check_tree(&greedy).is_ok() {
            return Some(greedy);
        }
        let heads = Contraction::new(scores).run()?;
        check_tree(&heads).is_ok().then_some(heads)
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
    size: usize,
    /// For each row and head: the best score of an arc into the row's node, and the word that it enters.
    entering: Vec<f32>,
    entered: Vec<u32>,
    nodes: Vec<Node>,
    /// The outermost node around each word.
    outermost: Vec<usize>,
}

impl Contraction {
    #[inline(always)]
    fn new(scores: Square) -> Self {
        let size = scores.size;
        let (mut entering, mut entered) = (Vec::with_capacity(size * size), Vec::with_capacity(size * size));
        for word in 0..size {
            entering.extend_from_slice(scores.row(word));
            entering[word * size + word] = FORBIDDEN;
            entered.resize(entering.len(), word as u32);
        }
        let nodes = (0..size).map(|row| Node { row, reaches_root: row == 0, ..Node::default() }).collect();
        Self { size, entering, entered, nodes, outermost: (0..size).collect() }
    }

    /// Follows best arcs backwards from each word, contracting the cycles that it meets.
    #[inline(always)]
    fn run(mut self) -> Option<Vec<usize>> {
        let mut path = Vec::new();
        for word in 1..self.size {
            let mut node = self.outermost[word];
            while !self.nodes[node].reaches_root {
                if self.nodes[node].on_path {
                    let start = path.iter().rposition(|&member| member == node)?;
                    node = self.contract(&path[start..]);
                    path.truncate(start);
                }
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
        let row = &self.entering[node.row * self.size..][..self.size];
        let best_word = 1 + simd::argmax(&row[1..]);
        node.head = [best_word, 0].into_iter().find(|&head| row[head] > FORBIDDEN)?;
        node.dependent = self.entered[node.row * self.size + node.head] as usize;
        node.on_path = true;
        Some(node.head)
    }

    #[inline(always)]
    fn contract(&mut self, cycle: &[usize]) -> usize {
        let (id, size, row) = (self.nodes.len(), self.size, self.nodes[cycle[0]].row);
        let (mut best, mut entered) = (vec![FORBIDDEN; size], vec![0; size]);
        for &member in cycle {
            let member = &mut self.nodes[member];
            member.cycle = Some(id);
            let scores = &self.entering[member.row * size..][..size];
            let words = &self.entered[member.row * size..][..size];
            for head in 0..size {
                // Entering the cycle here gives up the member's own arc.
                let gain = scores[head] - scores[member.head];
                entered[head] = if gain > best[head] { words[head] } else { entered[head] };
                best[head] = simd::max(gain, best[head]);
            }
        }
        for (outermost, best) in self.outermost.iter_mut().zip(&mut best) {
            if self.nodes[*outermost].cycle.is_some() {
                (*outermost, *best) = (id, FORBIDDEN);
            }
        }
        self.entering[row * size..][..size].copy_from_slice(&best);
        self.entered[row * size..][..size].copy_from_slice(&entered);
        self.nodes.push(Node { row, ..Node::default() });
        id
    }

    /// From the outside in, each arc displaces those of the nodes between its dependent and its owner.
    fn expand(&self) -> Vec<usize> {
        let mut heads = vec![0; self.size - 1];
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
