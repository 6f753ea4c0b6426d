//! Random trees and graphs, with every relation as a table made from its definition.

use super::brute_force::{Choices, World};
use super::*;
use crate::doc::EnhancedArc;

type Table = Vec<Vec<bool>>;

fn table(size: usize, related: impl Fn(usize, usize) -> bool) -> Table {
    (0..size).map(|a| (0..size).map(|b| related(a, b)).collect()).collect()
}

fn inverse(step: &Table) -> Table {
    table(step.len(), |a, b| step[b][a])
}

fn then(first: &Table, second: &Table) -> Table {
    table(first.len(), |a, b| (0..first.len()).any(|between| first[a][between] && second[between][b]))
}

/// One or more steps, with only such nodes between them as `via` accepts.
fn closure(step: &Table, via: impl Fn(usize) -> bool) -> Table {
    let through = |reached: Table, node: usize| {
        table(step.len(), |a, b| reached[a][b] || reached[a][node] && reached[node][b])
    };
    (0..step.len()).filter(|&node| via(node)).fold(step.clone(), through)
}

/// A node of a phrase tree, with the place of each of its ancestors among its siblings.
struct Placed {
    label: &'static str,
    path: Vec<usize>,
    node: Node,
}

/// Appends a subtree in pre-order.
fn grow(choices: &mut Choices, path: Vec<usize>, nodes: &mut Vec<Placed>, text: &mut String) {
    let count =
        |nodes: &[Placed], kind: fn(NodeKind) -> bool| nodes.iter().filter(|n| kind(n.node.kind)).count();
    let words = |nodes: &[Placed]| count(nodes, |kind| kind == NodeKind::Leaf);
    let first = words(nodes) + 1;
    let (label, kind) = match path.len() {
        0 => ("ROOT", NodeKind::Root),
        depth if depth > 3 || nodes.len() > 14 || choices.below(3) == 0 => {
            (choices.pick(&["a", "b"]), NodeKind::Tag)
        }
        _ => {
            let index = count(nodes, |kind| matches!(kind, NodeKind::Phrase(_)));
            (choices.pick(&["a", "b", "a-1"]), NodeKind::Phrase(index))
        }
    };
    let own = nodes.len();
    nodes.push(Placed { label, path: path.clone(), node: Node { kind, first, last: first } });
    text.push_str(&format!("({label} "));
    if kind == NodeKind::Tag {
        let label = choices.pick(&["a", "b", "c"]);
        let node = Node { kind: NodeKind::Leaf, first, last: first };
        nodes.push(Placed { label, path: [path, vec![0]].concat(), node });
        text.push_str(label);
    } else {
        (0..=choices.below(3)).for_each(|place| grow(choices, [&path[..], &[place]].concat(), nodes, text));
    }
    text.push(')');
    nodes[own].node.last = words(nodes);
}

pub fn phrase_world(choices: &mut Choices) -> World {
    let mut all = Vec::new();
    let mut text = String::new();
    grow(choices, Vec::new(), &mut all, &mut text);
    let size = all.len();
    let any = |_| true;
    let is_a = |node: usize| all[node].label == "a";
    let is_leaf = |node: usize| all[node].node.kind == NodeKind::Leaf;
    let child = table(size, |a, b| all[b].path.split_last().is_some_and(|(_, above)| above == all[a].path));
    let width = |node: usize| child[node].iter().filter(|&&is| is).count();
    let placed = |wanted: fn(usize, usize) -> bool| {
        table(size, |a, b| child[a][b] && wanted(all[b].path[all[a].path.len()], width(a)))
    };
    let first = placed(|place, _| place == 0);
    let last = placed(|place, width| place + 1 == width);
    let only = placed(|_, width| width == 1);
    let below = closure(&child, any);
    let sibling = then(&inverse(&child), &child);
    let later = table(size, |a, b| all[a].node.last < all[b].node.first);
    let next = table(size, |a, b| all[a].node.last + 1 == all[b].node.first);
    let both = |x: &Table, y: &Table| table(size, |a, b| x[a][b] && y[a][b]);
    let mirrored = [
        ("<", ">", child.clone()),
        ("<2", ">2", placed(|place, _| place == 1)),
        ("<-2", ">-2", placed(|place, width| place + 2 == width)),
        ("<<,", ">>,", closure(&first, any)),
        ("<<-", ">>-", closure(&last, any)),
        ("<<:", ">>:", closure(&only, any)),
        // These labels have no head rule, so the first child is the head.
        ("<#", ">#", first.clone()),
        ("<<#", ">>#", closure(&first, any)),
        ("<,", ">,", first.clone()),
        ("<-", ">-", last),
        ("<:", ">:", only),
        ("<<", ">>", below.clone()),
        ("<+(a)", ">+(a)", closure(&child, is_a)),
        ("<+(!a)", ">+(!a)", closure(&child, |node| !is_a(node))),
        ("$++", "$--", both(&sibling, &later)),
        ("$+", "$-", both(&sibling, &next)),
        ("..", ",,", later),
        (".", ",", next.clone()),
    ];
    // The highest node that ends where this one starts, and those on its left edge.
    let highest = table(size, |a, b| next[b][a] && !(0..size).any(|above| below[above][b] && next[above][a]));
    let left_edge = closure(&first, any);
    let back = then(&highest, &table(size, |a, b| a == b || left_edge[a][b]));
    let within = |a: usize, b: usize| is_leaf(b) && (a == b || below[a][b]);
    let mut relations = vec![
        ("$", table(size, |a, b| a != b && sibling[a][b])),
        ("==", table(size, |a, b| a == b)),
        ("<=", table(size, |a, b| a == b || child[a][b])),
        (":", table(size, |_, _| true)),
        (".+(a)", closure(&next, is_a)),
        (",+(a)", closure(&back, is_a)),
        ("<<<", table(size, |a, b| a != b && within(a, b))),
        ("<<<2", table(size, |a, b| within(a, b) && all[b].node.first == all[a].node.first + 1)),
        ("<<<-1", table(size, |a, b| within(a, b) && all[b].node.last == all[a].node.last)),
    ];
    relations
        .extend(mirrored.into_iter().flat_map(|(down, up, table)| [(up, inverse(&table)), (down, table)]));
    World {
        language: Language::Tregex,
        sentence: phrase_tree(&text),
        nodes: all.iter().map(|placed| (placed.label, placed.node)).collect(),
        relations,
    }
}

/// Its graph may have cycles, and words with several heads or none.
pub fn dependency_world(choices: &mut Choices) -> World {
    let size = 1 + choices.below(7);
    let forms: Vec<_> = (0..size).map(|_| choices.pick(&["a", "b", "a-1"])).collect();
    let mut labels = vec![vec![""; size]; size];
    let mut arcs = Vec::new();
    for [dependent, head] in (0..size * size).map(|pair| [pair / size, pair % size]) {
        if head != dependent && choices.below(size) == 0 {
            let label = choices.pick(&["x", "y:z"]);
            labels[head][dependent] = label;
            arcs.push(EnhancedArc { dependent: dependent + 1, head: head + 1, deprel: label.into() });
        }
    }
    let down = table(size, |a, b| !labels[a][b].is_empty());
    let down_x = table(size, |a, b| labels[a][b] == "x");
    let (up, up_x) = (inverse(&down), inverse(&down_x));
    let sibling = then(&up, &down);
    let either = |x: Table, y: Table| table(size, |a, b| x[a][b] || y[a][b]);
    let reached = |step: &Table, last: &Table| either(last.clone(), then(&closure(step, |_| true), last));
    let mut relations = vec![
        ("==", table(size, |a, b| a == b)),
        (">>", reached(&down, &down)),
        (">>x", reached(&down, &down_x)),
        ("<<x", reached(&up, &up_x)),
        ("1,2>>", either(down.clone(), then(&down, &down))),
        ("2,3<<", either(then(&up, &up), then(&then(&up, &up), &up))),
        ("3>>", then(&then(&down, &down), &down)),
    ];
    let mirrored = [
        (">++", "<--", table(size, |a, b| down[a][b] && a < b)),
        (">--", "<++", table(size, |a, b| down[a][b] && a > b)),
        (">y:z", "</y.+/", table(size, |a, b| labels[a][b] == "y:z")),
        (">x", "<x", down_x),
        (">", "<", down),
        (".", "-", table(size, |a, b| a + 1 == b)),
        ("..", "--", table(size, |a, b| a < b)),
        ("$+", "$-", table(size, |a, b| sibling[a][b] && a + 1 == b)),
        ("$++", "$--", table(size, |a, b| sibling[a][b] && a < b)),
    ];
    relations.extend(
        mirrored.into_iter().flat_map(|(there, back, table)| [(back, inverse(&table)), (there, table)]),
    );
    let word = |(id, &form)| (form, Node { kind: NodeKind::Word, first: id, last: id });
    let words = forms.iter().map(|&form| Word::new(form)).collect();
    World {
        language: Language::Semgrex,
        sentence: Sentence { enhanced: Some(arcs), ..Sentence::from_words(words) },
        nodes: (1..).zip(&forms).map(word).collect(),
        relations,
    }
}
