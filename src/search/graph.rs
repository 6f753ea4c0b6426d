//! A sentence's dependency tree or enhanced graph, as Semgrex sees it. A given one may have cycles.

use std::cell::OnceCell;
use std::iter::successors;

use super::attribute::Attribute;
use super::budget::Budget;
use super::matcher::{Neighbour, Structure};
use super::phrase_tree::Side;
use super::value::ValueTest;
use super::{Graph, Node, NodeKind};
use crate::doc::Sentence;

/// Along an arc, or against it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Down,
    Up,
}

/// Where the second word of a relation is, seen from the first.
#[derive(Debug)]
pub enum WordRelation {
    /// At the other end of an arc, in any of these directions.
    Arc {
        directions: &'static [Direction],
        side: Option<Side>,
        label: ValueTest,
    },
    /// At the end of a path of `min..=max` arcs, whose last has the label.
    Path {
        direction: Direction,
        min: usize,
        max: usize,
        label: ValueTest,
    },
    Order {
        side: Side,
        adjacent: bool,
        sibling: bool,
    },
    Same,
    Anywhere,
}

const NONE: u32 = u32::MAX;

/// Each word's arcs in each direction are a linked list, in the order of the words that they lead to.
struct Arcs<'a> {
    first: Vec<[u32; 2]>,
    arcs: Vec<Arc<'a>>,
}

struct Arc<'a> {
    label: &'a str,
    /// By direction: the word that it leads to, and the next arc of the word that it leaves.
    to: [u32; 2],
    next: [u32; 2],
}

pub struct DependencyGraph<'a> {
    sentence: &'a Sentence,
    graph: Graph,
    /// Not built for a sentence in which no word passes the pattern's first test.
    arcs: OnceCell<Arcs<'a>>,
    ids: OnceCell<Vec<String>>,
}

impl<'a> DependencyGraph<'a> {
    pub fn new(sentence: &'a Sentence, graph: Graph) -> Self {
        Self { sentence, graph, arcs: OnceCell::new(), ids: OnceCell::new() }
    }

    /// Calls `visit` with the id of each of a word's heads, from the last, and the relation. Arcs from empty nodes
    /// are left out.
    #[inline]
    fn for_each_head(&self, word: usize, mut visit: impl FnMut(usize, &'a str)) {
        let own = &self.sentence.words[word];
        match (self.graph, &self.sentence.enhanced) {
            (Graph::Basic, _) => {
                own.head.into_iter().for_each(|head| visit(head, own.deprel.as_deref().unwrap_or("dep")))
            }
            (Graph::Enhanced, Some(arcs)) => {
                let through = &arcs[..arcs.partition_point(|arc| arc.dependent <= word + 1)];
                let own = through.iter().rev().take_while(|arc| arc.dependent == word + 1);
                own.for_each(|arc| visit(arc.head, &arc.deprel));
            }
            (Graph::Enhanced, None) => {
                let pairs =
                    own.deps.iter().flat_map(|deps| deps.rsplit('|')).filter_map(|arc| arc.split_once(':'));
                pairs
                    .filter_map(|(head, label)| Some((head.parse().ok()?, label)))
                    .for_each(|(head, label)| visit(head, label));
            }
        }
    }

    fn arcs(&self) -> &Arcs<'a> {
        self.arcs.get_or_init(|| {
            let size = self.size();
            let mut first = vec![[NONE; 2]; size];
            let mut arcs = Vec::with_capacity(size);
            for dependent in (0..size).rev() {
                self.for_each_head(dependent, |head, label| {
                    if let Some(head) = head.checked_sub(1).filter(|&head| head < size) {
                        let next =
                            [(head, Direction::Down), (dependent, Direction::Up)].map(|(word, way)| {
                                std::mem::replace(&mut first[word][way as usize], arcs.len() as u32)
                            });
                        arcs.push(Arc { label, to: [dependent as u32, head as u32], next });
                    }
                });
            }
            Arcs { first, arcs }
        })
    }

    fn follow(&self, word: usize, direction: Direction) -> impl Iterator<Item = Neighbour> {
        let Arcs { first, arcs } = self.arcs();
        let way = direction as usize;
        let link = |arc: u32| (arc != NONE).then_some(arc as usize);
        successors(link(first[word][way]), move |&arc| link(arcs[arc].next[way]))
            .map(move |arc| Neighbour { node: arcs[arc].to[way] as usize, arc })
    }

    /// Breadth first. A word may be passed at each depth below `min`, but only once from there on.
    fn paths(
        &self,
        word: usize,
        direction: Direction,
        depths: [usize; 2],
        budget: &mut Budget,
    ) -> Vec<Neighbour> {
        let [min, max] = depths;
        let mut ends = Vec::new();
        let mut passed_at = vec![0; self.size()];
        let mut queue = std::collections::VecDeque::from([(word, 1)]);
        while let Some((word, depth)) =
            queue.pop_front().filter(|&(_, depth)| depth <= max && budget.spend(2))
        {
            for next in self.follow(word, direction) {
                budget.spend(1);
                ends.extend((depth >= min).then_some(next));
                if std::mem::replace(&mut passed_at[next.node], depth.min(min)) < depth.min(min) {
                    queue.push_back((next.node, depth + 1));
                }
            }
        }
        ends
    }
}

impl Structure for DependencyGraph<'_> {
    type Relation = WordRelation;

    fn size(&self) -> usize {
        self.sentence.words.len()
    }

    fn is_root(&self, word: usize) -> bool {
        let mut root = false;
        self.for_each_head(word, |head, _| root |= head == 0);
        root
    }

    #[inline(always)]
    fn value(&self, word: usize, attribute: Attribute) -> Option<&str> {
        match attribute {
            Attribute::Index => {
                Some(&self.ids.get_or_init(|| (1..=self.size()).map(|id| id.to_string()).collect())[word])
            }
            _ => attribute.of_word(self.sentence, word),
        }
    }

    fn neighbours(
        &self,
        word: usize,
        relation: &WordRelation,
        out: &mut Vec<Neighbour>,
        budget: &mut Budget,
    ) {
        let is_on = |side: Side, other: usize| if side == Side::Left { other < word } else { other > word };
        match *relation {
            WordRelation::Arc { directions, side, ref label } => {
                for &direction in directions {
                    for next in self.follow(word, direction) {
                        let placed = budget.spend(1) && side.is_none_or(|side| is_on(side, next.node));
                        out.extend(
                            (placed && label.accepts(self.arc_label(next.arc), budget)).then_some(next),
                        );
                    }
                }
            }
            WordRelation::Path { direction, .. } if self.follow(word, direction).next().is_none() => {}
            WordRelation::Path { direction, min, max, ref label } => {
                budget.spend(self.size() / 8);
                let mut ends = self.paths(word, direction, [min, max], budget);
                let mut given = vec![false; self.size()];
                ends.retain(|end| {
                    label.accepts(self.arc_label(end.arc), budget)
                        && !std::mem::replace(&mut given[end.node], true)
                });
                out.extend(ends);
            }
            WordRelation::Order { side, adjacent, sibling } => {
                let reach = if adjacent { 1 } else { self.size() };
                let words = match side {
                    Side::Left => word.saturating_sub(reach)..word,
                    Side::Right => word + 1..self.size().min(word + 1 + reach),
                };
                let heads = |word| self.follow(word, Direction::Up).map(|head| head.node);
                let mut shares_head =
                    |other| heads(word).any(|own| heads(other).any(|head| budget.spend(1) && head == own));
                out.extend(words.filter(|&other| !sibling || shares_head(other)).map(Neighbour::from));
            }
            WordRelation::Same => out.push(word.into()),
            WordRelation::Anywhere => out.extend((0..self.size()).map(Neighbour::from)),
        }
    }

    fn arc_label(&self, arc: usize) -> &str {
        self.arcs().arcs[arc].label
    }

    fn locate(&self, word: usize) -> Node {
        Node { kind: NodeKind::Word, first: word + 1, last: word + 1 }
    }
}

/// For each word, the ids of the first and the last word of its subtree in the basic tree.
pub fn subtree_extents(sentence: &Sentence) -> Vec<[usize; 2]> {
    let words = &sentence.words;
    let mut extents = vec![[0; 2]; words.len()];
    for step in 1..=words.len() {
        for (end, id) in [step, words.len() + 1 - step].into_iter().enumerate() {
            let mut above = id;
            while let Some(extent) = extents.get_mut(above.wrapping_sub(1)).filter(|extent| extent[end] == 0)
            {
                extent[end] = id;
                above = words[above - 1].head.unwrap_or(0);
            }
        }
    }
    extents
}
