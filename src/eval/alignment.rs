//! Pairs the words of two segmentations of one text, by the rules of the CoNLL 2018 shared task.

use super::Mismatch;
use crate::doc::{Sentence, Word};
use crate::interrupt;

/// Aligning the words within multiword tokens takes the square of their number.
const MAX_STRETCH: usize = 200;

/// Offsets into the text with its spaces removed.
type Extent = (usize, usize);

/// The words of some sentences as one list.
#[derive(Default)]
pub struct Flat<'a> {
    characters: String,
    /// How many of the file's sentences come before these.
    before: usize,
    pub sentences: Vec<Extent>,
    pub tokens: Vec<Extent>,
    pub words: Vec<Placed<'a>>,
}

pub struct Placed<'a> {
    pub word: &'a Word,
    /// The index of the first word of its sentence.
    pub first: usize,
    /// The length of its sentence.
    pub words: usize,
    token: Extent,
    in_multiword: bool,
}

pub fn unspaced(form: &str) -> impl Iterator<Item = &str> {
    form.split_whitespace()
}

impl<'a> Flat<'a> {
    pub fn new(sentences: &[&'a Sentence], before: usize) -> Self {
        let mut flat = Self { before, ..Self::default() };
        for sentence in sentences {
            let first = flat.words.len();
            let sentence_start = flat.characters.len();
            for token in sentence.tokens() {
                let start = flat.characters.len();
                flat.characters.extend(unspaced(token.form));
                let extent = (start, flat.characters.len());
                let in_multiword = token.words.len() > 1;
                flat.tokens.push(extent);
                let words = sentence.words[token.words].iter();
                flat.words.extend(words.map(|word| Placed {
                    word,
                    first,
                    words: sentence.words.len(),
                    token: extent,
                    in_multiword,
                }));
            }
            flat.sentences.push((sentence_start, flat.characters.len()));
        }
        flat
    }

    fn excerpt(&self, at: usize) -> String {
        let sentence = self.before + self.sentences.partition_point(|&(_, end)| end <= at) + 1;
        match self.characters[at..].chars().take(20).collect::<String>() {
            rest if rest.is_empty() => "ends".into(),
            rest => format!("has `{rest}` in sentence {sentence}"),
        }
    }
}

/// The bytes with which both texts start.
fn common_start(gold: &Flat, system: &Flat) -> usize {
    let common = gold.characters.chars().zip(system.characters.chars()).take_while(|(a, b)| a == b);
    common.map(|(character, _)| character.len_utf8()).sum()
}

fn difference(gold: &Flat, system: &Flat) -> Mismatch {
    let at = common_start(gold, system);
    let gold = gold.excerpt(at);
    let system = system.excerpt(at);
    Mismatch(format!("the texts differ: the gold file {gold}, where the system's {system}"))
}

/// Fails unless one text is the start of the other.
pub fn check_common_start(sides: [&[&Sentence]; 2], before: [usize; 2]) -> Result<(), Mismatch> {
    let [gold, system] = [0, 1].map(|side| Flat::new(sides[side], before[side]));
    let shorter = gold.characters.len().min(system.characters.len());
    if common_start(&gold, &system) == shorter { Ok(()) } else { Err(difference(&gold, &system)) }
}

/// Pairs of indices into the gold and system words.
pub fn align(gold: &Flat, system: &Flat) -> Result<Vec<[usize; 2]>, Mismatch> {
    if gold.characters != system.characters {
        return Err(difference(gold, system));
    }
    let sides = [&gold.words[..], &system.words[..]];
    let mut next = [0, 0];
    let mut pairs = Vec::new();
    while let (Some(gold), Some(system)) = (sides[0].get(next[0]), sides[1].get(next[1])) {
        if gold.in_multiword || system.in_multiword {
            interrupt::check();
            let start = pass_multiword_stretch(sides, &mut next);
            if (next[0] - start[0]).max(next[1] - start[1]) > MAX_STRETCH {
                return Err(Mismatch(format!(
                    "more than {MAX_STRETCH} words lie in overlapping multiword tokens"
                )));
            }
            let forms = [0, 1].map(|side| {
                sides[side][start[side]..next[side]]
                    .iter()
                    .map(|placed| placed.word.form.to_lowercase())
                    .collect::<Vec<_>>()
            });
            pairs.extend(
                common_subsequence(&forms[0], &forms[1])
                    .into_iter()
                    .map(|[g, s]| [start[0] + g, start[1] + s]),
            );
        } else if gold.token == system.token {
            pairs.push(next);
            next = next.map(|index| index + 1);
        } else {
            next[usize::from(gold.token.0 > system.token.0)] += 1;
        }
    }
    Ok(pairs)
}

/// Moves `next` past the shortest stretch that holds whole multiword tokens on both sides, and returns its start.
fn pass_multiword_stretch(sides: [&[Placed]; 2], next: &mut [usize; 2]) -> [usize; 2] {
    let lead = usize::from(!sides[0][next[0]].in_multiword);
    let (start, mut end) = sides[lead][next[lead]].token;
    let other = &sides[1 - lead][next[1 - lead]];
    if !other.in_multiword && other.token.0 < start {
        next[1 - lead] += 1;
    }
    let first = *next;
    loop {
        let words = [0, 1].map(|side| sides[side].get(next[side]));
        let inside =
            |word: &&Placed| if word.in_multiword { word.token.0 < end } else { word.token.1 <= end };
        if !words.iter().flatten().any(inside) {
            return first;
        }
        let starts = words.map(|word| word.map_or(usize::MAX, |word| word.token.0));
        let side = usize::from(starts[0] > starts[1]);
        if let Some(word) = words[side].filter(|word| word.in_multiword) {
            end = end.max(word.token.1);
        }
        next[side] += 1;
    }
}

fn common_subsequence<T: PartialEq>(gold: &[T], system: &[T]) -> Vec<[usize; 2]> {
    let mut lengths = vec![vec![0u32; system.len() + 1]; gold.len() + 1];
    for g in (0..gold.len()).rev() {
        for s in (0..system.len()).rev() {
            let matched = if gold[g] == system[s] { 1 + lengths[g + 1][s + 1] } else { 0 };
            lengths[g][s] = matched.max(lengths[g + 1][s]).max(lengths[g][s + 1]);
        }
    }
    let mut g = 0;
    let mut s = 0;
    let mut pairs = Vec::new();
    while g < gold.len() && s < system.len() {
        if gold[g] == system[s] {
            pairs.push([g, s]);
            (g, s) = (g + 1, s + 1);
        } else if lengths[g][s] == lengths[g + 1][s] {
            g += 1;
        } else {
            s += 1;
        }
    }
    pairs
}
