//! A row of words with their tags, and dependency arcs above it.

use super::canvas::{Canvas, Style, with_doubt};
use crate::doc::{Sentence, Word};

const LEVEL_HEIGHT: f32 = 21.0;
const WORD_GAP: f32 = 16.0;
const CORNER: f32 = 6.0;
/// The arcs that leave one side of a word stand this far apart, within `FAN_WIDTH`.
const FAN_STEP: f32 = 4.5;
const FAN_WIDTH: f32 = 22.0;

/// Positions are indices of words.
struct Arc {
    head: usize,
    dependent: usize,
    label: String,
    level: usize,
    /// How far from the head's centre it starts.
    fan: f32,
}

impl Arc {
    fn ends(&self) -> (usize, usize) {
        (self.head.min(self.dependent), self.head.max(self.dependent))
    }
}

/// An arc is as doubtful as the less likely of its head and its relation.
fn label(word: &Word) -> String {
    let unnamed = if word.head == Some(0) { "root" } else { "" };
    let probability = word.head_prob.into_iter().chain(word.deprel_prob).reduce(f32::min);
    with_doubt(word.deprel.as_deref().unwrap_or(unnamed), probability)
}

/// Shorter arcs lie lower, and start further from their head's centre, so that nested arcs never touch.
fn arrange(sentence: &Sentence) -> Vec<Arc> {
    let arcs = sentence.words.iter().enumerate().filter_map(|(dependent, word)| {
        let head = word.head?.checked_sub(1).filter(|&head| head != dependent)?;
        Some(Arc { head, dependent, label: label(word), level: 0, fan: 0.0 })
    });
    let mut arcs: Vec<Arc> = arcs.collect();
    arcs.sort_by_key(|arc| arc.head.abs_diff(arc.dependent));
    let side = |arc: &Arc| 2 * arc.head + usize::from(arc.dependent > arc.head);
    let mut heights = vec![0; sentence.words.len()];
    let mut leaving = vec![0.0; 2 * sentence.words.len()];
    arcs.iter().for_each(|arc| leaving[side(arc)] += 1.0);
    let mut outside = leaving.clone();
    for arc in &mut arcs {
        let covered = &mut heights[arc.ends().0..arc.ends().1];
        arc.level = covered.iter().max().map_or(1, |level| level + 1);
        covered.fill(arc.level);
        arc.fan = 2.0 + outside[side(arc)] * FAN_STEP.min(FAN_WIDTH / leaving[side(arc)]);
        outside[side(arc)] -= 1.0;
    }
    arcs
}

/// The centre of each word, far enough from the others for the words and the labels between them.
fn centres(sentence: &Sentence, arcs: &[Arc]) -> Vec<f32> {
    let mut ending: Vec<Vec<&Arc>> = vec![Vec::new(); sentence.words.len()];
    arcs.iter().for_each(|arc| ending[arc.ends().1].push(arc));
    let mut centres = Vec::<f32>::new();
    let mut edge = 0.0;
    for (word, arcs) in sentence.words.iter().zip(ending) {
        let above = if word.head == Some(0) { Style::Relation.width(&label(word)) } else { 0.0 };
        let below = Style::Tag.width(word.upos.as_deref().unwrap_or(""));
        let half = Style::Word.width(&word.form).max(above).max(below).max(22.0) / 2.0;
        let room = |arc: &Arc| {
            centres[arc.ends().0] + arc.fan + Style::Relation.width(&arc.label) + 2.0 * CORNER + 8.0
        };
        let centre = arcs.into_iter().map(room).fold(edge + half, f32::max);
        centres.push(centre);
        edge = centre + half + WORD_GAP;
    }
    centres
}

pub fn draw(sentence: &Sentence) -> Canvas {
    let arcs = arrange(sentence);
    let mut canvas = Canvas::default();
    let centres = centres(sentence, &arcs);
    let rooted = sentence.words.iter().any(|word| word.head == Some(0));
    let levels = arcs.iter().map(|arc| arc.level).max().unwrap_or(0);
    let base = if rooted || levels > 0 { (levels + 1) as f32 * LEVEL_HEIGHT + 10.0 } else { 0.0 };
    for (word, &x) in sentence.words.iter().zip(&centres) {
        canvas.text([x, base + 16.0], Style::Word, &word.form);
        if let Some(tag) = &word.upos {
            canvas.text([x, base + 33.0], Style::Tag, tag);
        }
        if word.head == Some(0) {
            canvas.text([x, 9.0], Style::Relation, &label(word));
            canvas.line(format_args!("M{x:.1} 13V{:.1}", base - 5.0));
            canvas.arrowhead([x, base]);
        }
    }
    for arc in &arcs {
        let to = centres[arc.dependent];
        let y = base - arc.level as f32 * LEVEL_HEIGHT;
        let direction = (to - centres[arc.head]).signum();
        let from = centres[arc.head] + direction * arc.fan;
        let middle = (from + to) / 2.0;
        let gap = Style::Relation.width(&arc.label) / 2.0 + 2.0;
        // The line breaks for its label, which then needs no backing colour.
        for (x, foot, inwards) in [(from, base, direction), (to, base - 5.0, -direction)] {
            let turn = inwards * CORNER;
            let stop = middle - inwards * gap;
            canvas.line(format_args!(
                "M{x:.1} {foot:.1}V{:.1}q0 -{CORNER} {turn} -{CORNER}H{stop:.1}",
                y + CORNER
            ));
        }
        canvas.arrowhead([to, base]);
        canvas.text([middle, y + 3.5], Style::Relation, &arc.label);
    }
    canvas.entities(sentence, |word| centres[word]);
    canvas
}
