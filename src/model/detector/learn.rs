//! Fits the classifier by AdaGrad, on runs of a few words.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::classifier::{LANES, ROWS, SCALE, features};
use super::languages::{CLASSES, ENGLISH};
use super::weighted;
use super::words::Sample;

const EXAMPLES: usize = 6_000_000;
const LEARNING_RATE: f32 = 0.15;
/// In words.
const LONGEST_EXAMPLE: usize = 4;
/// English is drawn as often as this many other classes.
const ENGLISH_SHARES: usize = 7;

/// Returns the contents of `weights.bin`. Each corpus is a language's code and paragraphs, and each class needs one.
pub fn learn(corpora: &[(&str, Vec<String>)]) -> Result<Vec<u8>, String> {
    if let Some((code, _)) =
        corpora.iter().find(|corpus| CLASSES.iter().all(|class| class.language.code != corpus.0))
    {
        return Err(format!("the detector has no class for the language `{code}`"));
    }
    let mut texts = Vec::new();
    for class in &CLASSES {
        let own = corpora.iter().filter(|corpus| corpus.0 == class.language.code);
        let tokens = own.map(|(_, paragraphs)| {
            Vec::from_iter(paragraphs.iter().flat_map(|text| text.split_whitespace()))
        });
        texts.push(Vec::from_iter(tokens.filter(|tokens| !tokens.is_empty())));
        if texts.last().is_some_and(Vec::is_empty) {
            return Err(format!(
                "the detector needs text in {} (`{}`)",
                class.language.name, class.language.code
            ));
        }
    }
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut weights = vec![[0.0f32; LANES]; ROWS];
    let mut squares = vec![1.0f32; ROWS];
    let mut rows = Vec::new();
    for _ in 0..EXAMPLES {
        let class = Some(random.random_range(0..CLASSES.len() + ENGLISH_SHARES - 1))
            .filter(|&class| class < CLASSES.len())
            .unwrap_or(ENGLISH);
        // A small corpus counts as much as a large one, for the sake of its genre.
        let tokens = &texts[class][random.random_range(0..texts[class].len())];
        let rest = &tokens[random.random_range(0..tokens.len())..];
        let sample = Sample::of(&rest[..random.random_range(1..=LONGEST_EXAMPLE).min(rest.len())].join(" "));
        // Words must be of use alone too, since they settle most English texts.
        let ngrams = random.random_range(0..8) > 0;
        rows.clear();
        for (letters, weight) in weighted(&sample, CLASSES[class].script) {
            features(letters, ngrams, |row| rows.push((row, weight)));
        }
        let mut gradient = [0.0; LANES];
        for &(row, weight) in &rows {
            gradient.iter_mut().zip(&weights[row]).for_each(|(score, own)| *score += weight * own);
        }
        softmax_gradient(&mut gradient, class);
        let square: f32 = gradient.iter().map(|value| value * value).sum();
        for &(row, weight) in &rows {
            squares[row] += square * weight * weight;
            let step = LEARNING_RATE * weight / squares[row].sqrt();
            weights[row].iter_mut().zip(&gradient).for_each(|(own, value)| *own -= step * value);
        }
    }
    Ok(weights.iter().flatten().map(|weight| (weight * SCALE).round() as i8 as u8).collect())
}

/// Turns scores into the gradient of the cross-entropy, among the classes of the right one's script.
fn softmax_gradient(scores: &mut [f32; LANES], right: usize) {
    let competes =
        |class: usize| CLASSES.get(class).is_some_and(|class| class.script == CLASSES[right].script);
    let best =
        (0..LANES).filter(|&class| competes(class)).map(|class| scores[class]).fold(f32::MIN, f32::max);
    for (class, score) in scores.iter_mut().enumerate() {
        *score = if competes(class) { (*score - best).exp() } else { 0.0 };
    }
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    scores[right] -= 1.0;
}
