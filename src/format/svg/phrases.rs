//! A phrase tree, from the top down. Each word has a column of its own, so no lines cross.

use super::canvas::{Canvas, Style, with_doubt};
use crate::doc::{Constituent, Sentence};

const LEVEL_HEIGHT: f32 = 38.0;
const COLUMN_GAP: f32 = 12.0;

struct Node {
    parent: Option<usize>,
    x: f32,
    level: usize,
}

impl Node {
    fn baseline(&self) -> f32 {
        11.0 + self.level as f32 * LEVEL_HEIGHT
    }
}

/// The phrases, and then the words.
fn arrange(sentence: &Sentence, phrases: &[Constituent]) -> Vec<Node> {
    let word_width =
        |word: &crate::doc::Word| Style::Word.width(&word.form).max(Style::Tag.width(word.tree_tag()));
    let mut widths: Vec<f32> = sentence.words.iter().map(word_width).collect();
    let mut parents: Vec<_> =
        phrases.iter().map(|phrase| phrase.parent).chain(widths.iter().map(|_| None)).collect();
    for (index, phrase) in phrases.iter().enumerate() {
        // Inner phrases come later, and take their words over.
        parents[phrases.len()..][phrase.first - 1..phrase.last].fill(Some(index));
        let share = Style::Phrase.width(&with_doubt(&phrase.label, phrase.prob))
            / (phrase.last + 1 - phrase.first) as f32;
        widths[phrase.first - 1..phrase.last].iter_mut().for_each(|width| *width = width.max(share));
    }
    let mut nodes: Vec<Node> = Vec::new();
    for parent in parents {
        nodes.push(Node { parent, x: 0.0, level: parent.map_or(0, |parent| nodes[parent].level + 1) });
    }
    let mut edge = 0.0;
    for (node, width) in nodes[phrases.len()..].iter_mut().zip(widths) {
        node.x = edge + width / 2.0;
        edge += width + COLUMN_GAP;
    }
    // A phrase stands midway between its outermost children.
    let mut reach = vec![(f32::INFINITY, 0f32); phrases.len()];
    for (index, node) in nodes.iter_mut().enumerate().rev() {
        if let Some((left, right)) = reach.get(index) {
            node.x = (left + right) / 2.0;
        }
        if let Some(parent) = node.parent {
            reach[parent] = (reach[parent].0.min(node.x), reach[parent].1.max(node.x));
        }
    }
    nodes
}

pub fn draw(sentence: &Sentence, phrases: &[Constituent]) -> Canvas {
    let nodes = arrange(sentence, phrases);
    let mut canvas = Canvas::default();
    for (index, node) in nodes.iter().enumerate() {
        let x = node.x;
        let y = node.baseline();
        if let Some(parent) = node.parent.map(|parent| &nodes[parent]) {
            canvas.line(format_args!(
                "M{:.1} {:.1}L{x:.1} {:.1}",
                parent.x,
                parent.baseline() + 5.0,
                y - 13.0
            ));
        }
        match index.checked_sub(phrases.len()).map(|word| &sentence.words[word]) {
            None => {
                canvas.text([x, y], Style::Phrase, &with_doubt(&phrases[index].label, phrases[index].prob))
            }
            Some(word) => {
                canvas.text([x, y], Style::Tag, word.tree_tag());
                canvas.text([x, y + 18.0], Style::Word, &word.form);
            }
        }
    }
    canvas.entities(sentence, |word| nodes[phrases.len() + word].x);
    canvas
}
